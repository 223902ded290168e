"""CSV and its kin. The header decides the separator, and DuckDB reads strictly, so that no row is skipped or padded."""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice, pairwise
from pathlib import Path

from auditor_adapters.core.provenance import Notice
from auditor_adapters.support import limits, sql
from auditor_adapters.support.errors import ContentError, SourceError
from auditor_adapters.table.cells import MOST_TITLE_ROWS, Cells, EmptyTableError, HeaderTest
from auditor_adapters.table.text import unended_line
from auditor_adapters.table.titles_and_notes import Header, find_header, may_be_a_note, notes_notice, table_end
from auditor_adapters.table.values import SPACES, reads_as_score

# Where several fit, as in 'item;Llama 3,1', the comma is the likeliest to be text.
SEPARATORS = "\t;|,"
QUOTED = re.compile(r'"([^"]|"")*"')


def open_delimited(name: str, path: Path, test: HeaderTest, *, is_copy: bool) -> Cells:
    """Only a copy, which a small file has, is searched for notes and stray quotes."""
    unended_line(name, path)
    separator, header = _separator_and_header(name, path, test)
    notices = _mend(name, path, separator, header) if is_copy else ()
    cells = delimited_cells(path, header.cells, separator, header.end - 1)
    return replace(cells, ends_open=unended_line(name, path).endswith(separator.encode()), notices=notices)


def delimited_cells(path: Path, header: list[str], separator: str, skipped: int) -> Cells:
    columns = [f"column{i}" for i in range(len(header))]
    rows = f"""read_csv({sql.one_file(path)}, quote = '"', escape = '"', comment = '', hive_partitioning = false,
        max_line_size = {limits.LINE.most}, buffer_size = {2 * limits.LINE.most}, auto_detect = false,
        skip = {skipped}, header = true, delim = {sql.literal(separator)},
        columns = {dict.fromkeys(columns, "varchar")})"""
    return Cells(rows, header, columns, ["VARCHAR"] * len(header), path.stat().st_size, header_row=skipped + 1)


def _separator_and_header(name: str, path: Path, test: HeaderTest) -> tuple[str, Header]:
    with path.open(encoding="utf-8-sig", errors="surrogateescape", newline="") as stream:
        lines = list(islice(iter(lambda: stream.readline(limits.LINE.most), ""), 5 * MOST_TITLE_ROWS))
    if not "".join(lines).strip(SPACES + SEPARATORS + "\r\n"):
        raise EmptyTableError(name)
    if "\0" in lines[0]:
        raise SourceError(f"{name} is not UTF-8 text, and looks like Excel's Unicode text. Add --encoding utf-16.")
    found = []
    for separator in SEPARATORS:
        rows = list(islice(_rows(lines, separator), MOST_TITLE_ROWS + 3))
        if header := find_header(rows[:-1] or rows, test):
            even = all(len(row) == len(header.cells) for row in rows[header.end :][:2] if any(row))
            found.append(((len(header.cells) > 1, header.names, even), separator, header))
    if not found:
        raise ContentError(
            f"{name} has no header with several columns, or has a quote that is not closed.",
            "Its first row should be like: model,item,score",
        )
    _, separator, header = max(found, key=lambda one: one[0])
    # Bytes that are no UTF-8 were let through, and fail here.
    "".join(header.cells).encode()
    return separator, header


def _rows(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    """As far as Python's reader gets. It stops at a very long cell, which DuckDB takes."""
    with suppress(csv.Error):
        for row in csv.reader(lines, delimiter=separator):
            yield [cell.strip(SPACES) for cell in row]


def _mend(name: str, path: Path, separator: str, header: Header) -> tuple[Notice, ...]:
    """Rewrite the copy without the notes under its table, and with stray quotes as text."""
    text, width = path.read_text(encoding="utf-8", errors="surrogateescape"), len(header.cells)
    last = next(_rows([text.rstrip("\n").rpartition("\n")[2]], separator), [])
    if '"' not in text and not may_be_a_note(last, width):
        return ()
    lines, notices = [f"{line}\n" for line in text.removesuffix("\n").split("\n")], []
    if stray := _stray_quote(lines, separator, header):
        lines[header.end :] = [_as_text(line, separator) for line in lines[header.end :]]
        message = f"{name}, line {stray} has a stray quote. Every line is a whole row, so the quote is read as text."
        notices.append(Notice("stray_quote", message))
    if may_be_a_note(last, width):
        reader = csv.reader(lines, delimiter=separator)
        with suppress(csv.Error):
            rows, ends = zip(*(([cell.strip(SPACES) for cell in row], reader.line_num) for row in reader), strict=True)
            end = header.end + table_end(rows[header.end :], width, ended=text.endswith("\n"))
            notices += notes_notice(name, rows[end:])
            lines = lines[: ends[end - 1]]
    if stray or len(lines) < text.removesuffix("\n").count("\n") + 1:
        path.write_text("".join(lines), encoding="utf-8", errors="surrogateescape", newline="")
    return tuple(notices)


def _stray_quote(lines: list[str], separator: str, header: Header) -> int | None:
    """The line on which a quote opens a cell and does not close it, in a file that needs no quotes.

    The file's end is left alone, where such a quote shows a cut.
    """
    body = [(number, line) for number, line in enumerate(lines[header.end :], header.end + 1) if line != "\n"]
    if any(line.count(separator) != len(header.cells) - 1 for _, line in body):
        return None
    for (number, line), (_, following) in pairwise(body):
        if '"' in line:
            cells, after = (one[:-1].split(separator) for one in (line, following))
            opens = any(cell.startswith('"') and not QUOTED.fullmatch(cell.rstrip(SPACES)) for cell in cells)
            # The next line could also go on with a quoted text, but would then not have numbers in the same places.
            if opens and any(reads_as_score(a) and reads_as_score(b) for a, b in zip(cells, after, strict=True)):
                return number
    return None


def _as_text(line: str, separator: str) -> str:
    def escaped(cell: str) -> str:
        return cell if '"' not in cell or QUOTED.fullmatch(cell) else '"' + cell.replace('"', '""') + '"'

    return separator.join(map(escaped, line[:-1].split(separator))) + "\n"
