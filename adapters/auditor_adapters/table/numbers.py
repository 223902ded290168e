"""Refusing a column of numbers that cannot be read, or could be read in two ways."""

import math
from dataclasses import dataclass

from auditor_adapters.errors import SourceError
from auditor_adapters.scores import Scores
from auditor_adapters.table.formats import Cells

# A cell such as 1,234 could be 1234 as well as 1.234.
THOUSANDS = r"-?[1-9]\d{0,2},\d{3}"


@dataclass(frozen=True)
class Numbers:
    """`rows` has `row`, the number in the column `role`, and in `typed_ROLE` the cell that it was read from.

    `header` is SQL for that cell's column name.
    """

    file: str
    cells: Cells
    rows: str
    role: str
    header: str

    def check(self, scores: Scores, fix: str) -> None:
        value, typed = self.role, f"typed_{self.role}::varchar"

        def first(condition: str) -> list[tuple[int, str, str, float]]:
            chosen = f"row, {self.header}, {typed}, {value}"
            return scores.fetch(f"select {chosen} from {self.rows} where {condition} order by 1, 2 limit 1")

        for row, column, cell, number in first(f"not isfinite({value})"):
            fault = "infinite" if math.isinf(number) else "not a number"
            raise SourceError(f"{self.file}, row {row}, column {column!r}: {cell[:40]!r} is {fault}. {fix}")
        # A comma is a decimal one if any cell shows it.
        commas = f"contains({typed}, ',')"
        if self.cells.decimal_comma and not first(f"{commas} and not regexp_full_match(trim({typed}), '{THOUSANDS}')"):
            for row, _, cell, _ in first(commas):
                raise SourceError(
                    f"{self.file}, row {row}: the comma in {cell!r} could mark decimals or thousands. "
                    "Write scores with a decimal point and no thousands separator."
                )
        # Beside 85%, a bare 45 could be 45% as well as 45.
        if not self.cells.row_number:
            for row, _, cell, _ in first(f"{value} > 1 and not contains({typed}, '%')"):
                if first(f"contains({typed}, '%')"):
                    raise SourceError(
                        f"{self.file}, row {row}: {cell!r} has no %, though other scores do. Write them all in one way."
                    )
