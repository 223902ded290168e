"""Refusing a column of numbers that cannot be read, or could be read in two ways."""

import math
from dataclasses import dataclass

from auditor_adapters.core.scores import Scores
from auditor_adapters.core.verdicts import UNGRADED, are_choices, are_verdicts, value_options
from auditor_adapters.support.errors import ContentError, SourceError
from auditor_adapters.support.names import option, plain, quoted
from auditor_adapters.support.sql import literal
from auditor_adapters.table.headers import usual_names
from auditor_adapters.table.layout import fields_of
from auditor_adapters.table.values import as_number, is_number

# A cell such as 1,234 could be 1234 as well as 1.234.
THOUSANDS = r"-?[1-9]\d{0,2},\d{3}"


class NotANumberError(ContentError):
    """Some cell holds text."""


@dataclass(frozen=True)
class NumberColumn:
    """`rows` has `row`, the number in the column `role`, and in `typed_ROLE` the cell that it was read from.

    `header` is SQL for that cell's column name.
    """

    file: str
    rows: str
    role: str
    header: str

    def check(self, scores: Scores, fix: str | None = None) -> None:
        """`fix` takes the place of the options that would read a word."""
        value, typed = self.role, f"typed_{self.role}"
        [kind] = scores.connection.sql(f"select {typed} from {self.rows}").types
        text = "''" if is_number(str(kind)) else f"{typed}::varchar"
        kinds = {
            "unreadable": f"not isfinite({value})",
            "comma": f"contains({text}, ',') and regexp_matches({text}, '\\d,\\d')",
            "decimal comma": f"contains({text}, ',') and not regexp_full_match(trim({text}), '{THOUSANDS}')",
            "percent": f"contains({text}, '%')",
            "bare": f"{value} > 1 and not contains({text}, '%')",
        }
        # One pass finds which kinds of cell there are. Only a fault needs another, for its place.
        odd = " or ".join(kinds[name] for name in ("unreadable", "comma", "percent"))
        [seen] = scores.fetch(
            f"select {', '.join(f'bool_or({k})' for k in kinds.values())} from {self.rows} where {odd}"
        )
        found = {name for name, present in zip(kinds, seen, strict=True) if present}

        def first(name: str) -> list[tuple[int, str, str, float]]:
            chosen = f"row, {self.header}, trim({typed}::varchar), {value}"
            return scores.fetch(f"select {chosen} from {self.rows} where {kinds[name]} order by 1, 2 limit 1")

        if "unreadable" in found:
            [(row, column, cell, number)] = first("unreadable")
            said = f"{self.file}, row {row}, column {column!r}: {cell[:40]!r} is"
            if math.isinf(number):
                blank = (
                    fix or f"Read it as a blank with {option('--value', f'{cell}=')} or write a finite number there."
                )
                raise SourceError(f"{said} infinite. {blank}")
            listed, advice = ("", fix) if fix else self._advice(scores, column, cell, str(kind))
            raise NotANumberError(f"{said} not a number.", listed, advice)
        # A comma is a decimal one if any cell shows it.
        if "comma" in found and "decimal comma" not in found:
            [(row, _, cell, _)] = first("comma")
            raise ContentError(
                f"{self.file}, row {row}: the comma in {cell!r} could mark decimals or thousands.",
                "Write scores with a decimal point and no thousands separator.",
            )
        # Beside 85%, a bare 45 could be 45% as well as 45.
        for row, _, cell, _ in first("bare") if "percent" in found else ():
            raise ContentError(
                f"{self.file}, row {row}: {cell!r} has no %, though other scores do.", "Write them all in one way."
            )

    def _advice(self, scores: Scores, column: str, cell: str, kind: str) -> tuple[str, str]:
        """The column's words, which a stored warning must not quote, and the options that would read them."""
        typed = f"typed_{self.role}"
        if kind.startswith(("STRUCT", "MAP")):
            [(cell,)] = scores.fetch(f"select to_json({typed}) from {self.rows} where {typed} is not null limit 1")
        if fields := [name for name, text in fields_of(cell).items() if as_number(text) is not None]:
            field = max(fields, key=lambda name: plain(name.rpartition(".")[2]) in usual_names("score"))
            return "", f"Name one of its fields, such as {option('--score-column', f'{column}.{field}')}."
        if cell.startswith("[") and cell.endswith("]"):
            return "", "If such a list holds repeated runs of the item, add --repeats runs."
        found = scores.fetch(
            f"""select min(trim({typed}::varchar)) from {self.rows} where isnan({self.role})
            group by lower(trim({typed}::varchar)) order by count(*) desc, 1 limit 100"""
        )
        words = [word for (word,) in found]
        [(numbers, readable)] = scores.fetch(
            f"""select count(*) filter (isfinite(try_cast({typed}::varchar as double))), count(*)
            from {self.rows} where isfinite({self.role}) and {self.header} = {literal(column)}"""
        )
        listed = f"The words there are {quoted((word[:40] for word in words), 12)}." if len(words) > 1 else ""
        if not readable and are_choices(words):
            return listed, f"They look like answers, not scores. {UNGRADED}"
        if not readable and not are_verdicts(words):
            return listed, (
                f"Give each its score, as in {option('--value', f'{words[0][:40]}=NUMBER')}, or name another "
                "column with --score-column. If these are answers, they must be graded first."
            )
        flags = " ".join(value_options(words, beside_numbers=bool(numbers)))
        return listed, f"Say how to read it with {flags} (a number after the = is its score, or leave it blank)."
