"""One table's cells as checked rows of item scores."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from auditor_adapters import limits, sql
from auditor_adapters.errors import SourceError
from auditor_adapters.names import count
from auditor_adapters.provenance import Notice
from auditor_adapters.scores import Scores
from auditor_adapters.table import values
from auditor_adapters.table.cells import Cells, empty_error
from auditor_adapters.table.layout import TOTALS, Layout, plain
from auditor_adapters.table.numbers import Numbers

NUMBERS = ("score", "human", "second")
# In bytes. A wide table of this size has ten million scores.
LARGE = 20_000_000
# DuckDB takes buffers for every column that a query reads, so a wide table is read this many at a time.
COLUMNS_AT_ONCE = 800
LABEL_NAMES = ("human", "human_score", "human_label")


@dataclass(frozen=True)
class Table:
    """One table with its layout. `named_by_file` gives the roles that the file's name fills."""

    file: str
    cells: Cells
    layout: Layout
    named_by_file: Mapping[str, str]

    def mapping(self) -> dict[str, str]:
        """Which column each role was read from, for the user to check."""
        mapping = {role: self.cells.header[i] for role, i in self.layout.roles.items()}
        if self.layout.wide:
            mapping[self.layout.wide] = f"({count(len(self.layout.spread), 'column')})"
        return {**dict.fromkeys(self.named_by_file, "(file name)"), **mapping, **self.cells.place}

    def add_to(self, scores: Scores, *, in_place: bool) -> list[Notice]:
        rows, kinds = self._long_rows(scores)
        [(size,)] = scores.fetch(f"select count(*) from {rows}")
        limits.SCORES.check(size, self.file)
        numbers = [role for role in kinds if role in NUMBERS]
        rows = self._cleaned(scores, rows, kinds)
        for role in numbers:
            header = self.layout.wide or sql.literal(self.cells.header[self.layout.roles[role]])
            Numbers(self.file, rows, role, header).check(scores, self._fix())
        self._check_ending(scores, rows)
        columns = {name: name for name in (*kinds, "row", "facts")}
        columns |= {role: sql.literal(name) for role, name in self.named_by_file.items()}
        scores.add(self.file, rows, columns, in_place=in_place)
        return list(self._wide_cautions(scores, rows) if self.layout.wide else self._unused_labels())

    def _long_rows(self, scores: Scores) -> tuple[str, dict[str, str]]:
        """SQL for the numbered rows in long form, with a column for each role, and those columns' types."""
        cells, layout = self.cells, self.layout
        kinds = {role: cells.types[i] for role, i in layout.roles.items()}
        chosen = [f"{cells.columns[i]} as {role}" for role, i in layout.roles.items()]
        facts = f"[{', '.join(f'{cells.columns[i]}::varchar' for i in layout.facts)}]"
        if layout.facts:
            chosen.append(f"{facts} as facts")
        absent = "" if layout.facts else ", null as facts"
        if layout.wide:
            kind = "DOUBLE" if all(values.is_number(cells.types[i]) for i in layout.spread) else "VARCHAR"
            kinds |= {layout.wide: "VARCHAR", "score": kind}
            rows = " union all ".join(self._unpivoted(scores, chosen, kind))
        elif cells.row_number:
            rows = f"select {', '.join(chosen)}, {cells.row_number} as row from {cells.rows}"
        else:
            rows = self._copied(scores, chosen)
        return f"(select *{absent} from ({rows}))", kinds

    def _unpivoted(self, scores: Scores, ids: Sequence[str], kind: str) -> Iterator[str]:
        for part, start in enumerate(range(0, len(self.layout.spread), COLUMNS_AT_ONCE)):
            columns = self.layout.spread[start : start + COLUMNS_AT_ONCE]
            names = ", ".join(sql.literal(self.cells.header[i]) for i in columns)
            spread = ", ".join(f"{self.cells.columns[i]}::{kind}" for i in columns)
            chosen = [*ids, f"unnest([{names}]) as {self.layout.wide}", f"unnest([{spread}]) as score"]
            yield self._copied(scores, chosen, part, scores_in_row=len(columns))

    def _copied(self, scores: Scores, chosen: Sequence[str], part: int = 0, *, scores_in_row: int = 1) -> str:
        query = f"select {', '.join(chosen)} from {self.cells.rows}"
        copy = scores.copy(query, large=self.cells.size > LARGE, part=part)
        # A score's place in the copy gives its row, and costs no pass of its own.
        return f"select *, position // {scores_in_row} + {self.cells.header_row + 1} as row from {copy}"

    def _cleaned(self, scores: Scores, rows: str, kinds: Mapping[str, str]) -> str:
        """The rows with their ids as text and their numbers read, less empty rows and repeated headers."""
        ids = [role for role in kinds if role not in NUMBERS]
        untidy = [role for role in ids if self._is_untidy(scores, rows, role, kinds[role])]
        texts = {role: values.as_text(role, kinds[role]) if role in untidy else f"{role}::varchar" for role in ids}
        chosen = [f"{text} as {role}" for role, text in texts.items()]
        for role in (role for role in kinds if role in NUMBERS):
            number = values.as_score(role, kinds[role], decimal_comma=self.cells.decimal_comma)
            chosen += [f"{number} as {role}", f"{role} as typed_{role}"]
        rows = f"(select {', '.join(chosen)}, row, facts from {rows})"
        if required := [role for role in untidy if role != "cluster"]:
            filled = " or ".join(f"{role} is not null" for role in (*self.layout.roles, "score"))
            rows = f"(from {rows} where ({filled}) and not {self._is_header()})"
            self._check_ids(scores, rows, required)
        if not scores.fetch(f"select 1 from {rows} limit 1"):
            raise empty_error(self.file)
        return rows

    def _is_untidy(self, scores: Scores, rows: str, role: str, kind: str) -> bool:
        """Cleaning every cell costs more than reading it, so the distinct ones are looked at first."""
        text = values.as_text(role, kind)
        odd = f"{text} is null or {text} != {role}::varchar"
        if role in self.layout.roles:
            odd += f" or {self._is_own_name(role, text)}"
        # As a WHERE clause, the test would be moved ahead of the DISTINCT.
        return bool(scores.fetch(f"select bool_or({odd}) from (select distinct {role} from {rows})")[0][0])

    def _is_own_name(self, role: str, cell: str) -> str:
        # The second of two joined files may bring a byte-order mark along.
        name = self.cells.header[self.layout.roles[role]]
        return f"coalesce({cell}::varchar in ({sql.literal(name)}, {sql.literal(chr(0xFEFF) + name)}), false)"

    def _is_header(self) -> str:
        """The header comes again where files were joined end to end."""
        if not self.cells.header_row:
            return "false"
        same = [self._is_own_name(role, role) for role in self.layout.roles if role not in NUMBERS]
        score = self.layout.wide or sql.literal(self.cells.header[self.layout.roles["score"]])
        return f"({' and '.join(same)} and trim(typed_score, '{values.SPACES}\ufeff') is not distinct from {score})"

    def _check_ids(self, scores: Scores, rows: str, required: Sequence[str]) -> None:
        blank = " or ".join(f"{role} is null" for role in required)
        first = scores.fetch(f"select row, {', '.join(required)} from {rows} where {blank} order by 1 limit 1")
        for row, *ids in first:
            role = required[ids.index(None)]
            column = self.cells.header[self.layout.roles[role]]
            raise SourceError(
                f"{self.file}, row {row}: column {column!r} is blank. Fill in the {role}, or remove the row."
            )

    def _check_ending(self, scores: Scores, rows: str) -> None:
        """A file that was cut right after its last separator has all its cells, and one blank score."""
        last = len(self.cells.header) - 1
        if not self.cells.ends_open or last not in (self.layout.roles.get("score"), *self.layout.spread):
            return
        [(blanks, row, last_row)] = scores.fetch(
            f"select count(*) - count(score), max(row) filter (score is null), max(row) from {rows}"
        )
        if blanks == 1 and row == last_row:
            raise SourceError(
                f"{self.file}, row {row}: the file stops where its last score should be. If it was cut off, write it "
                "again. If that score is meant to be blank, end the line with a line break."
            )

    def _unused_labels(self) -> Iterator[Notice]:
        for i, name in enumerate(self.cells.header):
            if plain(name) in LABEL_NAMES and i not in self.layout.roles.values() and "human" not in self.layout.roles:
                message = (
                    f"The column {name!r} is not used. If the scores are a judge's, correct them with --human {name}."
                )
                yield Notice("labels_unused", message)

    def _wide_cautions(self, scores: Scores, rows: str) -> Iterator[Notice]:
        role = "item" if self.layout.wide == "model" else "model"
        [(row, last, binary)] = scores.fetch(
            f"select max(row), arg_max({role}, row), bool_and(score in (0, 1)) from {rows}"
        )
        if plain(last) in TOTALS:
            raise SourceError(
                f"{self.file}, row {row}: {last!r} sums up the other rows. Remove it, or rename that {role}."
            )
        if self.layout.wide == "item" and not binary:
            yield Notice(
                "columns_as_items",
                "Each column is read as one item. If the columns are averages over benchmarks, the audit says "
                "nothing of those benchmarks' errors: it needs the score of each question.",
            )

    def _fix(self) -> str:
        fix, wide = "Write a finite number there, or leave it blank if there is none for the item.", self.layout.wide
        if not wide:
            return fix
        return (
            f"{fix} The table was read as wide, with a column for each {wide}: remove any other column, or if it has a "
            f"row for each score, name its columns with --{wide}-column and --score-column. "
            "A table of averages cannot be audited."
        )
