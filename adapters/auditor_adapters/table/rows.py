"""One table's cells as checked rows of item scores."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from auditor_adapters.core.provenance import Notice
from auditor_adapters.core.scores import Scores
from auditor_adapters.core.source import OTHER_WORDS, Request
from auditor_adapters.support import limits, sql
from auditor_adapters.support.errors import ContentError, SourceError
from auditor_adapters.support.names import count, listing, quoted
from auditor_adapters.table import values
from auditor_adapters.table.advice import NO_AVERAGES
from auditor_adapters.table.cells import Cells, EmptyTableError, open_end_error
from auditor_adapters.table.delimited import MOST_NOTES
from auditor_adapters.table.headers import kind_of
from auditor_adapters.table.layout import Layout, text_columns
from auditor_adapters.table.unused_columns import unused_columns

NUMBERS = ("score", "human", "second")
# In bytes. A wide table of this size has ten million scores.
LARGE = 20_000_000
# In bytes. Up to this size, planning the queries that check a table takes longer than reading it.
SMALL = 1_000_000
# Up to so many are cleaned once and kept, since planning that again for each query would take longer.
FEW_SCORES = 50_000
# DuckDB takes buffers for every column that a query reads, so a wide table is read this many at a time.
COLUMNS_AT_ONCE = 800
MOST_GRADES = 20


class TooFewColumnsError(Exception):
    """What looked like a wide table has under two columns of scores."""


class TableRows:
    """Turns one table into long rows, checks their ids and numbers, and adds them to `scores`."""

    def __init__(self, file: str, layout: Layout, request: Request, scores: Scores) -> None:
        self.file, self.request, self.scores = file, request, scores
        self.layout, self.cells = layout, layout.cells
        self.notices = list(layout.notices)
        self._spread = len(layout.spread)

    def mapping(self) -> dict[str, str]:
        """Which column each role was read from, for the user to check."""
        mapping = {role: self.cells.name(i) for role, i in self.layout.roles.items()}
        if self.layout.wide:
            mapping[self.layout.wide] = f"({count(self._spread, 'column')})"
            if self.layout.counted:
                mapping["label"] = self.cells.name(self.layout.counted[0])
        if self.request.match == "row" and self.layout.wide != "item":
            mapping["item"] = "(place in the file)"
        if self.cells.worksheet is not None:
            mapping["worksheet"] = self.cells.worksheet
        if self.cells.header_row > 1:
            mapping["header"] = f"(row {self.cells.header_row})"
        return mapping

    def add(self, given: Mapping[str, str], *, in_place: bool) -> None:
        """`given` are the roles that have one value for the whole table."""
        if not in_place and self._added_as_it_is(given):
            return
        # A score takes at least a byte. Counting rows is far quicker than turning all their cells into rows.
        if self.layout.wide and self.cells.size > limits.SCORES.most:
            [(length,)] = self.scores.fetch(f"select count(*) from {self.cells.rows}")
            limits.SCORES.check(length * self._spread, self.file)
        rows, kinds, carried = self._long_rows(self.cells)
        [(size,)] = self.scores.fetch(f"select count(*) from {rows}")
        limits.SCORES.check(size, self.file)
        try:
            rows = self._cleaned(rows, kinds, carried, few=size <= FEW_SCORES)
            rows = self._checked(rows, [role for role in kinds if kind_of(role) in NUMBERS])
        except values.NotANumberError as error:
            if self.layout.wide != "item":
                raise
            raise SourceError(f"{error} Each column is read as one item. {NO_AVERAGES}") from error
        self._check_ending(rows)
        if self.layout.wide:
            self.notices += self._averages(rows)
        else:
            self.notices += unused_columns(self.file, self.layout, self.request, self.scores)
        columns = {name: name for name in (*kinds, *carried)} | {role: sql.literal(v) for role, v in given.items()}
        if len(raters := [role for role in kinds if kind_of(role) == "human"]) > 1:
            columns["ratings"] = f"[{', '.join(raters)}]"
        self.scores.add(self.file, rows, columns, in_place=in_place)

    def _added_as_it_is(self, given: Mapping[str, str]) -> bool:
        """A small table that needs no cleaning takes one query and not ten, which tells in a folder of many."""
        cells, layout = self.cells, self.layout
        if layout.wide or cells.size > SMALL or cells.ends_open or self.request.exclude or self.request.words:
            return False
        numbered = replace(cells, row_number=cells.row_number or f"row_number() over () + {cells.header_row}")
        rows, kinds, carried = self._long_rows(numbered)
        ids = [role for role in kinds if role != "score"]
        # A repeated header must not pass for a row with a score.
        numeric_header = values.reads_as_score(cells.name(layout.roles["score"]))
        if numeric_header or any(kind_of(role) in NUMBERS or kinds[role] in values.FLOATING for role in ids):
            return False
        rows = f"(select *, {values.as_plain_score('score', kinds['score'])} as number from {rows})"
        tidy = " and ".join(["(score is null or isfinite(number))", *map(values.is_tidy_id, ids)])
        columns = {name: name for name in (*ids, *carried)} | {role: sql.literal(v) for role, v in given.items()}
        if added := self.scores.add_if_all(tidy, self.file, rows, columns | {"score": "number"}):
            self.notices += unused_columns(self.file, layout, self.request, self.scores)
        return added

    def _long_rows(self, cells: Cells) -> tuple[str, dict[str, str], list[str]]:
        """SQL for the numbered rows in long form, the types of the roles' columns, and the names of its others."""
        layout = self.layout
        kinds = {role: cells.types[i] for role, i in layout.roles.items()}
        chosen = {role: cells.columns[i] for role, i in layout.roles.items()}
        shown = layout.facts or (text_columns(layout) if self.request.texts and not layout.wide else ())
        if facts := (*shown, *layout.counted):
            texts = ("null" if i is None else cells.columns[i] for i in facts)
            chosen["facts"] = f"[{', '.join(f'{text}::varchar' for text in texts)}]"
        if layout.question is not None:
            chosen["digest"] = f"md5(nullif(trim({cells.columns[layout.question]}::varchar), ''))[:16]"
        carried = ["row", *(name for name in chosen if name not in kinds)]
        columns = [f"{expression} as {name}" for name, expression in chosen.items()]
        if layout.wide:
            kind = "DOUBLE" if all(values.is_number(cells.types[i]) for i in layout.spread) else "VARCHAR"
            kind = "VARCHAR" if layout.counted else kind
            kinds |= {layout.wide: "VARCHAR", "score": kind}
            rows, carried = " union all ".join(self._unpivoted(columns, kind)), [*carried, "col"]
            if layout.counted:
                rows = self._predicted(rows)
        elif cells.row_number:
            rows = f"select {', '.join(columns)}, {cells.row_number} as row from {cells.rows}"
        else:
            rows = self._copied(columns)
        if self.request.repeats and not values.is_number(kinds["score"]):
            text = "to_json(score)::varchar" if kinds["score"].endswith("]") else "score::varchar"
            runs = f"""coalesce(if(prefix({text}, '['), try(from_json({text}, '["varchar"]')), null), [{text}])"""
            rows, kinds["score"] = f"select * exclude score, unnest({runs}) as score from ({rows})", "VARCHAR"
        return f"({rows})", kinds, carried

    def _predicted(self, rows: str) -> str:
        """As in a long table, a prediction joins its label in the facts, and the score only holds its place."""
        facts = "[null, score, facts[1]]"
        # A blank stays one, and so does a repeated header.
        return f"select * replace ({facts} as facts, if(score != model, '0', score) as score) from ({rows})"

    def _unpivoted(self, ids: Sequence[str], kind: str) -> Iterator[str]:
        for part, start in enumerate(range(0, len(self.layout.spread), COLUMNS_AT_ONCE)):
            columns = self.layout.spread[start : start + COLUMNS_AT_ONCE]
            names = ", ".join(sql.literal(self.cells.name(i)) for i in columns)
            spread = ", ".join(f"{self.cells.columns[i]}::{kind}" for i in columns)
            chosen = [*ids, f"unnest([{names}]) as {self.layout.wide}", f"unnest([{spread}]) as score"]
            rows = self._copied(chosen, part, scores_in_row=len(columns))
            yield f"select *, position % {len(columns)} + {start} as col from ({rows})"

    def _copied(self, chosen: Sequence[str], part: int = 0, *, scores_in_row: int = 1) -> str:
        query = f"select {', '.join(chosen)} from {self.cells.rows}"
        copy = self.scores.copy(query, large=self.cells.size > LARGE, part=part)
        # A score's place in the copy gives its row, and costs no pass of its own.
        return f"select *, position // {scores_in_row} + {self.cells.header_row + 1} as row from {copy}"

    def _cleaned(self, rows: str, kinds: Mapping[str, str], carried: Sequence[str], *, few: bool) -> str:
        """The rows with their ids as text and their numbers read, less empty rows and repeated headers."""
        ids = [role for role in kinds if kind_of(role) not in NUMBERS]
        untidy = [role for role in ids if self._is_untidy(rows, role, kinds[role])]
        texts = {role: values.as_text(role, kinds[role]) if role in untidy else f"{role}::varchar" for role in ids}
        chosen = [f"{text} as {role}" for role, text in texts.items()]
        for role in (role for role in kinds if kind_of(role) in NUMBERS):
            number = values.as_score(role, kinds[role], {} if role == "second" else self.request.words)
            chosen += [f"{number} as {role}", f"{role} as typed_{role}"]
        rows = f"(select {', '.join([*chosen, *carried])} from {rows})"
        if few:
            rows = self.scores.copy(f"from {rows}", large=False, part="cleaned")
        for role in (role for role in ids if self.request.exclude and role in ("model", "item", "benchmark")):
            names = (name for (name,) in self.scores.fetch(f"select distinct {role} from {rows}") if name)
            if excluded := self.request.exclude.among(names, role):
                rows = f"(from {rows} where {role} is null or not {sql.among(role, excluded)})"
        if required := [role for role in untidy if role != "cluster"]:
            filled = " or ".join(f"{role} is not null" for role in (*self.layout.roles, "score"))
            rows = self._with_ids(f"(from {rows} where ({filled}) and not {self._is_header()})", required)
        if not self.scores.fetch(f"select 1 from {rows} limit 1"):
            raise EmptyTableError(self.file)
        return rows

    def _is_untidy(self, rows: str, role: str, kind: str) -> bool:
        """Cleaning every cell costs more than reading it, so the distinct ones are looked at first."""
        odd = f"tidy is null or tidy != {role}::varchar"
        if role in self.layout.roles:
            odd += f" or {self._is_own_name(role, 'tidy')}"
        cells = f"select *, {values.as_text(role, kind)} as tidy from (select distinct {role} from {rows})"
        # As a WHERE clause, the test would be moved ahead of the DISTINCT.
        return bool(self.scores.fetch(f"select bool_or({odd}) from ({cells})")[0][0])

    def _is_own_name(self, role: str, cell: str) -> str:
        name = self.cells.header[self.layout.roles[role]]
        # The second of two joined files may bring a byte-order mark along.
        names = {mark + spelt for mark in ("", "\ufeff") for spelt in (name, name.replace(",", "/"))}
        return f"coalesce({sql.among(f'{cell}::varchar', sorted(names))}, false)"

    def _is_header(self) -> str:
        """The header comes again where files were joined end to end."""
        if not self.cells.header_row:
            return "false"
        same = [self._is_own_name(role, role) for role in self.layout.roles if kind_of(role) not in NUMBERS]
        same.append(f"trim(typed_score, '{values.SPACES}\ufeff') is not distinct from {self._header('score')}")
        return f"({' and '.join(same)})"

    def _header(self, role: str) -> str:
        return self.layout.wide or sql.literal(self.cells.name(self.layout.roles[role]))

    def _with_ids(self, rows: str, required: Sequence[str]) -> str:
        """A row that lacks an id is refused, but for a few under the table, where totals and notes stand."""
        blank = " or ".join(f"{role} is null" for role in required)
        lacking = self.scores.fetch(
            f"select distinct row, {', '.join(required)} from {rows} where {blank} order by 1 limit {MOST_NOTES + 1}"
        )
        if not lacking:
            return rows
        [(last,)] = self.scores.fetch(f"select max(row) from {rows} where not ({blank})")
        row, *ids = lacking[0]
        role = required[ids.index(None)]
        column = self.cells.name(self.layout.roles[role])
        is_a_score = role == "model" and not self.layout.wide and ("item", None) not in zip(required, ids, strict=True)
        if last is None or row < last or len(lacking) > MOST_NOTES or is_a_score:
            said = f"{self.file}, row {row}: column {column!r} is blank."
            if not self.scores.fetch(f"select 1 from {rows} where row = {row} and isfinite(score)"):
                raise ContentError(said, "The row has no score either, so remove it.")
            if role == "model":
                raise ContentError(said, "Split any merged cells, or fill in the model.")
            way = {"item": "Pair items by their place with --match row"}
            fix = f"{way.get(role, f'Ignore that column with --{role}-column none')}, or fill in the {role}."
            raise SourceError(f"{said} {fix}")
        numbers = [str(row) for row, *_ in lacking]
        message = f"{self.file}: passed over under the table, with no {column!r}: row{'s' * (len(numbers) > 1)}"
        self.notices.append(Notice("notes", f"{message} {listing(numbers)}."))
        return f"(from {rows} where row <= {last})"

    def _checked(self, rows: str, numbers: Sequence[str]) -> str:
        """The rows, if all their numbers can be read. In a wide table, a column of text is no model or item."""
        catch_all = OTHER_WORDS in self.request.words
        if self.layout.wide and catch_all:
            rows = self._without_text_columns(rows)
        try:
            for role in numbers:
                values.check_numbers(self.scores, self.file, rows, role, self._header(role))
        except values.NotANumberError:
            if not self.layout.wide or rows == (fewer := self._without_text_columns(rows)):
                raise
            values.check_numbers(self.scores, self.file, rows := fewer, "score", self._header("score"))
        if catch_all:
            self.notices += self._other_words(rows)
        return rows

    def _without_text_columns(self, rows: str) -> str:
        """A column of words that other columns have too holds grades, or answers."""
        wide, number = self.layout.wide or "", self._named_score()
        found = self.scores.fetch(
            f"""select {wide} from (
                select *, count(*) over (partition by word) > 1 and word[1] not in ('[', '{{') as shared from (
                    select distinct {wide}, if(isnan({number}), lower(trim(typed_score::varchar)), null) as word
                    from {rows} where trim(typed_score::varchar) != ''))
            group by 1 having count(word) = count(*)
            and (count(*) > {MOST_GRADES} or 2 * count(*) filter (shared) < count(*))
            order by 1"""
        )
        if not (names := [name for (name,) in found]):
            return rows
        self._spread -= len(names)
        if self._spread < (1 if self.request.exclude else 2):
            raise TooFewColumnsError
        message = f"{self.file}: not read as {wide}s, since they hold text and no scores: {quoted(names)}."
        self.notices.append(Notice("text_columns", f"{message} If those words are scores, give them with --value."))
        return f"(from {rows} where not {sql.among(wide, names)})"

    def _named_score(self) -> str:
        """SQL for the score as it would be without --value *."""
        words = {word: score for word, score in self.request.words.items() if word != OTHER_WORDS}
        return values.as_score("typed_score", "VARCHAR", words)

    def _other_words(self, rows: str) -> Iterator[Notice]:
        number = self._named_score()
        found = self.scores.fetch(f"select distinct trim(typed_score::varchar)[:40] from {rows} where isnan({number})")
        if found:
            score = self.request.words[OTHER_WORDS]
            taken = "blanks" if score is None else f"{score:g}"
            yield Notice("other_words", f"--value * reads these as {taken}: {quoted(sorted(w for (w,) in found))}.")

    def _check_ending(self, rows: str) -> None:
        """A file that was cut right after its last separator has all its cells, and one blank score."""
        last = len(self.cells.header) - 1
        if not self.cells.ends_open or last not in (self.layout.roles.get("score"), *self.layout.spread):
            return
        [(blanks, row, last_row)] = self.scores.fetch(
            f"select count(*) - count(score), max(row) filter (score is null), max(row) from {rows}"
        )
        if blanks == 1 and row == last_row:
            raise open_end_error(self.file, row, "score")

    def _averages(self, rows: str) -> Iterator[Notice]:
        graded = f"select 1 from {rows} having avg((score not in (0, 1))::int) > 0.2"
        if self.layout.wide == "item" and self.scores.fetch(graded):
            yield Notice(
                "columns_as_items",
                "Each column is read as one item. If the columns are averages over benchmarks, the audit says "
                "nothing of those benchmarks' errors: give each one's number of items with --n BENCHMARK=N.",
            )
