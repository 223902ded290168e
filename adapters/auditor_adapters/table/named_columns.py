"""Reading back a table that we wrote, however a spreadsheet or pandas has saved it since."""

from collections.abc import Sequence

from auditor_adapters.core.scores import Scores
from auditor_adapters.core.source import File, Request
from auditor_adapters.support.names import plain
from auditor_adapters.table import filetypes
from auditor_adapters.table.values import as_text


def read_columns(file: File, names: Sequence[str]) -> list[list[str]]:
    """The text of these columns in each row that has any. There are no rows if the table lacks one of them."""
    with Scores() as scores, filetypes.reading(file.name):
        tables = filetypes.open_tables(
            scores, file, Request().saved, lambda row: set(names) <= set(map(plain, row)), {}
        )
        cells = next(tables)
        header = list(map(plain, cells.header))
        if any(header.count(name) != 1 for name in names):
            return []
        own = [(cells.columns[i], cells.types[i]) for i in map(header.index, names)]
        texts = (f"coalesce({cell if kind == 'VARCHAR' else as_text(cell, kind)}, '')" for cell, kind in own)
        rows = scores.fetch(f"select {', '.join(texts)}, row_number() over () as row from {cells.rows} order by row")
    return [row for *row, _ in rows if any(row)]
