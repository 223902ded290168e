"""Refusing a column of numbers that cannot be read, or could be read in two ways."""

import math
from dataclasses import dataclass

from auditor_adapters.errors import SourceError
from auditor_adapters.scores import Scores
from auditor_adapters.table.values import is_number

# A cell such as 1,234 could be 1234 as well as 1.234.
THOUSANDS = r"-?[1-9]\d{0,2},\d{3}"


@dataclass(frozen=True)
class Numbers:
    """`rows` has `row`, the number in the column `role`, and in `typed_ROLE` the cell that it was read from.

    `header` is SQL for that cell's column name.
    """

    file: str
    rows: str
    role: str
    header: str

    def check(self, scores: Scores, fix: str) -> None:
        value, typed = self.role, f"typed_{self.role}"
        [kind] = scores.connection.sql(f"select {typed} from {self.rows}").types
        text = "''" if is_number(str(kind)) else f"{typed}::varchar"
        kinds = {
            "unreadable": f"not isfinite({value})",
            "comma": f"contains({text}, ',')",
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
            chosen = f"row, {self.header}, {typed}::varchar, {value}"
            return scores.fetch(f"select {chosen} from {self.rows} where {kinds[name]} order by 1, 2 limit 1")

        if "unreadable" in found:
            [(row, column, cell, number)] = first("unreadable")
            fault = "infinite" if math.isinf(number) else "not a number"
            raise SourceError(f"{self.file}, row {row}, column {column!r}: {cell[:40]!r} is {fault}. {fix}")
        # A comma is a decimal one if any cell shows it.
        if "comma" in found and "decimal comma" not in found:
            [(row, _, cell, _)] = first("comma")
            raise SourceError(
                f"{self.file}, row {row}: the comma in {cell!r} could mark decimals or thousands. "
                "Write scores with a decimal point and no thousands separator."
            )
        # Beside 85%, a bare 45 could be 45% as well as 45.
        for row, _, cell, _ in first("bare") if "percent" in found else ():
            raise SourceError(
                f"{self.file}, row {row}: {cell!r} has no %, though other scores do. Write them all in one way."
            )
