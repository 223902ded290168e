"""Excel workbooks. Each worksheet with a table is written out as CSV, and read like any other."""

import csv
import re
import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import openpyxl

from auditor_adapters.containers import archives
from auditor_adapters.core.source import File
from auditor_adapters.support.errors import ContentError, SourceError
from auditor_adapters.support.names import suggest
from auditor_adapters.support.progress import stage
from auditor_adapters.table import delimited
from auditor_adapters.table.cells import Cells, EmptyTableError
from auditor_adapters.table.values import SPACES


def open_worksheets(file: File, wanted: str | None, test: delimited.HeaderTest, copy: Path) -> Iterator[Cells]:
    """Those whose header names a column. Where none does, the message about their columns is left to the caller."""
    with stage(f"Opening {file.name}"), _worksheets(file) as sheets:
        if wanted is not None and wanted not in sheets:
            raise SourceError(f"{file.name} has no worksheet {wanted!r}. {suggest(wanted, sheets)}")
        contents = {name: _rows(sheet) for name, sheet in sheets.items() if wanted in (None, name)}
    headers = {name: header for name, rows in contents.items() if (header := delimited.find_header(_start(rows), test))}
    tables = {name: header for name, header in headers.items() if header.names} or headers
    if not tables:
        raise EmptyTableError(file.name)
    for name, header in tables.items():
        body = contents[name][header.end :]
        end = delimited.table_end(body, len(header.cells), ended=True)
        with copy.open("w", encoding="utf-8", newline="") as target:
            csv.writer(target, quoting=csv.QUOTE_ALL).writerows([header.cells, *body[:end]])
        yield replace(
            delimited.cells_of(copy, header.cells, ",", skipped=0),
            header_row=header.end,
            worksheet=name if len(sheets) > 1 else None,
            has_siblings=len(tables) > 1,
            notices=delimited.notes_notice(file.name, body[end:]),
        )


@contextmanager
def _worksheets(file: File) -> Iterator[dict[str, Any]]:
    """Formulas give the values that were saved with them."""
    with archives.opened(file), file.fetch().open("rb") as stream, warnings.catch_warnings():
        # openpyxl warns of styles and validation rules that it cannot keep, and nothing is written back.
        warnings.simplefilter("ignore")
        try:
            with closing(openpyxl.load_workbook(stream, read_only=True, data_only=True)) as book:
                yield {sheet.title: sheet for sheet in book.worksheets}
        except (LookupError, ValueError, TypeError, SyntaxError) as error:
            raise ContentError(f"{file.name} is no workbook, or is damaged ({error}).", "Save it again.") from error


def _start(rows: list[list[str]]) -> list[list[str]]:
    """The rows that could be the header, with any empty ones above them."""
    filled = [number for number, row in enumerate(rows[:1000], 1) if any(row)]
    return rows[: max(filled[: delimited.MOST_TITLE_ROWS + 2], default=0)]


def _rows(sheet: Any) -> list[list[str]]:
    """All as wide as the widest, so that a column with no header is not lost."""
    # Some programs save a wrong size, beyond which rows would be lost.
    sheet.reset_dimensions()
    rows = [[_text(cell).strip(SPACES) for cell in row] for row in sheet.iter_rows()]
    width = max((i for row in rows for i, cell in enumerate(row, 1) if cell), default=0)
    return [(row + [""] * width)[:width] for row in rows]


def _text(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if cell.data_type != "n" or value % 1:
        return str(value)
    # An id such as 007 may be the number 7, formatted with leading zeros.
    digits = len(cell.number_format) if re.fullmatch("0+", cell.number_format or "") else 0
    return f"{int(value):0{digits}d}"
