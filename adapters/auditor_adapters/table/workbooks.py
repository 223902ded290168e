"""Excel workbooks. The worksheet with the table is written out as CSV, and read like any other."""

import csv
import re
import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import openpyxl

from auditor_adapters import archives
from auditor_adapters.errors import SourceError
from auditor_adapters.names import quoted, suggest
from auditor_adapters.progress import stage
from auditor_adapters.source import File
from auditor_adapters.table.cells import MOST_TITLE_ROWS, Cells, HeaderTest, empty_error
from auditor_adapters.table.delimited import delimited_cells
from auditor_adapters.table.values import SPACES

# A row's number, and its cells.
Row = tuple[int, list[str]]


def open_workbook(file: File, wanted: str | None, is_header: HeaderTest, copy: Path) -> Cells:
    with stage(f"Opening {file.name}"), _worksheets(file) as sheets:
        if wanted is not None and wanted not in sheets:
            raise SourceError(f"{file.name} has no worksheet {wanted!r}. {suggest(wanted, sheets)}")
        starts = {name: _start(sheet) for name, sheet in sheets.items() if wanted in (None, name)}
        name, (header_row, header) = _find_table(file.name, starts, is_header)
        with copy.open("w", encoding="utf-8", newline="") as target:
            # Rows keep their numbers, and take the header's width: a cell beyond it is in no column.
            padded = ((cells + [""] * len(header))[: len(header)] for _, cells in _rows(sheets[name]))
            csv.writer(target, quoting=csv.QUOTE_ALL).writerows(islice(padded, header_row - 1, None))
    cells = delimited_cells(copy, [cell.strip(SPACES) for cell in header], ",", skipped=0)
    # A number with a comma was typed as text, in a sheet that does not say what the comma means.
    return replace(cells, header_row=header_row, worksheet=name if len(sheets) > 1 else None, decimal_comma=True)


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
            raise SourceError(f"{file.name} is no workbook, or is damaged ({error}). Save it again.") from error


def _find_table(file: str, starts: dict[str, list[Row]], is_header: HeaderTest) -> tuple[str, Row]:
    """The one worksheet that has a header. Where none has, the message about its columns is left to the caller."""
    headed = {name: row for name, rows in starts.items() for row in reversed(rows) if is_header(row[1])}
    tables = headed or {name: rows[0] for name, rows in starts.items() if rows}
    if not tables:
        raise empty_error(file)
    if len(tables) > 1:
        raise SourceError(f"{file} has a table in the worksheets {quoted(tables)}. Choose one with --worksheet.")
    return tables.popitem()


def _start(sheet: Any) -> list[Row]:
    """The rows that could be the header."""
    filled = (row for row in _rows(sheet) if any(row[1]))
    return [row for row in islice(filled, MOST_TITLE_ROWS + 1) if sum(map(bool, row[1])) > 1]


def _rows(sheet: Any) -> Iterator[Row]:
    # Some programs save a wrong size, beyond which rows would be lost.
    sheet.reset_dimensions()
    for number, row in enumerate(sheet.iter_rows(), 1):
        yield number, [_text(cell) for cell in row]


def _text(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if cell.data_type != "n" or value % 1:
        return str(value)
    # An id such as 007 may be the number 7, formatted with leading zeros.
    digits = len(cell.number_format) if re.fullmatch("0+", cell.number_format or "") else 0
    return f"{int(value):0{digits}d}"
