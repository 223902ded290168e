"""What every file format is read as: a header, and rows that DuckDB can query."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from auditor_adapters import sql
from auditor_adapters.errors import SourceError
from auditor_adapters.scores import Scores

MOST_TITLE_ROWS = 10
# Tells a header from the title rows that may stand above it.
HeaderTest = Callable[[Sequence[str]], bool]


@dataclass(frozen=True)
class Cells:
    """A table before its columns have roles. `columns` are SQL expressions on `rows`, one for each header."""

    rows: str
    header: Sequence[str]
    columns: Sequence[str]
    types: Sequence[str]
    # About how many bytes it takes as text.
    size: int
    # The header's row, as a spreadsheet counts it; 0 where the format has no such row.
    header_row: int = 0
    worksheet: str | None = None
    decimal_comma: bool = False
    # The last line stops right after a separator, with no line break.
    ends_open: bool = False
    # Set where the rows can be read again as cheaply as a copy of them.
    row_number: str | None = None

    @classmethod
    def typed(cls, scores: Scores, rows: str, row_number: str | None = None) -> "Cells":
        """Of a table whose columns have types, and whose length is known without reading it."""
        relation = scores.connection.sql(f"from {rows}")
        columns = [sql.identifier(name) for name in relation.columns]
        [(length,)] = scores.fetch(f"select count(*) from {rows}")
        size = 8 * length * len(columns)
        return cls(rows, relation.columns, columns, [str(t) for t in relation.types], size, row_number=row_number)

    @property
    def place(self) -> Mapping[str, str]:
        """Where the table was found in its file, if that was not at the start."""
        place = {} if self.worksheet is None else {"worksheet": self.worksheet}
        return place | ({"header": f"(row {self.header_row})"} if self.header_row > 1 else {})


class EmptyTableError(SourceError):
    """A table with no rows."""


def empty_error(file: str) -> EmptyTableError:
    return EmptyTableError(f"{file} is empty: it has no scores. It needs rows with a model, an item and a score.")
