"""One table's cells as checked rows of item scores."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from auditor_adapters import sql
from auditor_adapters.errors import SourceError
from auditor_adapters.names import count
from auditor_adapters.provenance import Notice
from auditor_adapters.scores import Scores
from auditor_adapters.table import formats, values
from auditor_adapters.table.formats import Cells
from auditor_adapters.table.layout import TOTALS, Layout, plain
from auditor_adapters.table.numbers import Numbers

NUMBERS = ("score", "human", "second")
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
        if self.cells.skipped:
            mapping["header"] = f"(row {self.cells.skipped + 1})"
        return dict.fromkeys(self.named_by_file, "(file name)") | mapping

    def add_to(self, scores: Scores, *, in_place: bool) -> list[Notice]:
        rows, kinds = self._long_rows()
        numbers = [role for role in kinds if role in NUMBERS]
        ids = {role: values.as_text(role, kind) for role, kind in kinds.items() if role not in numbers}
        ids |= {role: sql.literal(name) for role, name in self.named_by_file.items()}
        cleaned = [f"{text} as {role}" for role, text in ids.items()]
        for role in numbers:
            number = values.as_score(role, kinds[role], decimal_comma=self.cells.decimal_comma)
            cleaned += [f"{number} as {role}", f"{role} as typed_{role}"]
        carried = ["facts"] * bool(self.layout.facts)
        numbered = self.cells.row_number or self.layout.wide
        query = f"select {', '.join([*cleaned, *carried, 'wanted', *['row'] * bool(numbered)])} from {rows}"
        if not (in_place and self.cells.row_number):
            scores.connection.execute(f"create or replace table cleaned as {query}")
            # A row's place in the copy is its number, and costs no pass of its own.
            query = "from cleaned" if numbered else f"select *, rowid + {self.cells.skipped + 1} as row from cleaned"
        # Spreadsheets leave rows with nothing in them.
        filled = " or ".join(f"{role} is not null" for role in (*self.layout.roles, "score"))
        rows = f"(from ({query}) where wanted and ({filled}))"
        self._check_ids(scores, rows, [role for role in ids if role != "cluster"])
        for role in numbers:
            header = self.layout.wide or sql.literal(self.cells.header[self.layout.roles[role]])
            Numbers(self.file, self.cells, rows, role, header).check(scores, self._fix())
        scores.add(self.file, rows, {name: name for name in (*ids, *numbers, *carried, "row")}, in_place=in_place)
        return list(self._wide_cautions(scores, rows) if self.layout.wide else self._unused_labels())

    def _long_rows(self) -> tuple[str, dict[str, str]]:
        """SQL for the table's rows in long form, with a column for each role, and those columns' types."""
        cells, layout = self.cells, self.layout
        kinds = {role: cells.types[i] for role, i in layout.roles.items()}
        chosen = [f"{cells.columns[i]} as {role}" for role, i in layout.roles.items()]
        chosen.append(f"{self._not_header()} as wanted")
        if layout.facts:
            chosen.append(f"[{', '.join(f'{cells.columns[i]}::varchar' for i in layout.facts)}] as facts")
        if cells.row_number or layout.wide:
            chosen.append(f"{cells.row_number or f'row_number() over () + {cells.skipped}'} as row")
        if layout.wide:
            kind = "DOUBLE" if all(values.is_number(cells.types[i]) for i in layout.spread) else "VARCHAR"
            names = ", ".join(sql.literal(cells.header[i]) for i in layout.spread)
            spread = ", ".join(f"{cells.columns[i]}::{kind}" for i in layout.spread)
            chosen += [f"unnest([{names}]) as {layout.wide}", f"unnest([{spread}]) as score"]
            kinds |= {layout.wide: "VARCHAR", "score": kind}
        return f"(select {', '.join(chosen)} from {cells.rows})", kinds

    def _not_header(self) -> str:
        """Tells data from the header, which comes again where files were joined end to end."""
        if not self.cells.holds_header:
            return "true"
        differs = (
            f"when not contains(coalesce({self.cells.columns[i]}, ''), {sql.literal(self.cells.header[i])}) then true"
            for i in (*self.layout.roles.values(), *self.layout.spread[:2])
        )
        # The second of two joined files may bring a byte-order mark along.
        i = next(iter(self.layout.roles.values()))
        first = f"trim({self.cells.columns[i]}, '{values.SPACES}\ufeff') != {sql.literal(self.cells.header[i])}"
        return f"(case {' '.join(differs)} else {first} end)"

    def _check_ids(self, scores: Scores, rows: str, required: Sequence[str]) -> None:
        if not scores.fetch(f"select 1 from {rows} limit 1"):
            raise formats.empty_error(self.file)
        blank = " or ".join(f"{role} is null" for role in required)
        for row, *ids in scores.fetch(
            f"select row, {', '.join(required)} from {rows} where {blank} order by 1 limit 1"
        ):
            role = required[ids.index(None)]
            column = self.cells.header[self.layout.roles[role]]
            raise SourceError(
                f"{self.file}, row {row}: column {column!r} is blank. Fill in the {role}, or remove the row."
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
