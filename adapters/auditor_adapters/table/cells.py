"""What every file format is read as: a header, and rows that DuckDB can query."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from auditor_adapters.core.provenance import Notice
from auditor_adapters.core.scores import Scores
from auditor_adapters.support import sql
from auditor_adapters.support.errors import ContentError, SourceError

MOST_TITLE_ROWS = 10
# How many of the names that a header should have stand in a row. It tells the header from title rows.
HeaderTest = Callable[[Sequence[str]], int]


@dataclass(frozen=True)
class Cells:
    """A table before its columns have roles. `columns` are SQL expressions on `rows`, one for each header."""

    rows: str
    header: Sequence[str]
    columns: Sequence[str]
    types: Sequence[str]
    # About how many bytes it takes as text.
    size: int
    # The header's last row, as a spreadsheet counts it; 0 where the format has no such row.
    header_row: int = 0
    worksheet: str | None = None
    # Whether other worksheets of its workbook hold tables too.
    has_siblings: bool = False
    # It was made of one JSON object, as a config or a summary is too.
    from_object: bool = False
    # The last line stops right after a separator, with no line break.
    ends_open: bool = False
    # Set where the rows can be read again as cheaply as a copy of them.
    row_number: str | None = None
    notices: tuple[Notice, ...] = ()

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

    def name(self, column: int) -> str:
        """A column with a blank header is called by its place."""
        return self.header[column] or f"column_{column + 1}"

    def with_column(self, name: str, expression: str) -> "Cells":
        header, columns, types = [*self.header, name], [*self.columns, expression], [*self.types, "VARCHAR"]
        return replace(self, header=header, columns=columns, types=types)

    def texts(self, scores: Scores, columns: Sequence[int], most: int) -> dict[int, list[str]]:
        """The first cells of some columns, with '' for a blank."""
        chosen = ", ".join(f"trim(coalesce({self.columns[i]}::varchar, ''))[:2000]" for i in columns)
        rows = scores.fetch(f"select {chosen} from {self.rows} limit {most}")
        filled = [row for row in rows if any(row)]
        return {column: [row[i] for row in filled] for i, column in enumerate(columns)}


class LayoutError(SourceError):
    """It is not clear what a table's columns hold. In a folder, it may be no table of scores at all."""


class EmptyTableError(LayoutError):
    def __init__(self, file: str) -> None:
        super().__init__(f"{file} is empty: it has no scores. It needs rows with a model, an item and a score.")


def open_end_error(file: str, row: int, value: str) -> ContentError:
    """For cells that have `ends_open`, and no other blank."""
    return ContentError(
        f"{file}, row {row}: the file stops where its last {value} should be.",
        f"If it was cut off, write it again. If that {value} is meant to be blank, end the line with a line break.",
    )
