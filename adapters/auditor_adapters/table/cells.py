"""What every file format is read as: a header, and rows that DuckDB can query."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from auditor_adapters.core.provenance import Notice
from auditor_adapters.core.scores import Scores
from auditor_adapters.support import sql
from auditor_adapters.support.errors import ContentError, SourceError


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

    def name(self, column: int) -> str:
        """A column with a blank header is called by its place."""
        return self.header[column] or f"column_{column + 1}"

    def with_column(self, name: str, expression: str) -> "Cells":
        header, columns, types = [*self.header, name], [*self.columns, expression], [*self.types, "VARCHAR"]
        return replace(self, header=header, columns=columns, types=types)

    def with_own_names(self, scores: Scores, names: str) -> "Cells":
        """Beside 'gpt', DuckDB calls 'GPT' 'GPT_1'. The query `names` gives the file's own."""
        folded = {name.lower() for name in self.header}
        stems = {name: stem for name in self.header if (stem := re.sub(r"(_\d+)+$", "", name)) != name}
        if not any(stem.lower() in folded for stem in stems.values()):
            return self
        own = {name for (name,) in scores.fetch(names)}
        return replace(self, header=[name if name in own else stems.get(name, name) for name in self.header])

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
