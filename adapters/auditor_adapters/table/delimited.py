"""CSV and its kin, with the titles that people put above a header and the notes that they put below the last row.

The header decides the separator, and DuckDB reads strictly, so that no row is skipped or padded.
"""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice, pairwise
from pathlib import Path
from typing import NamedTuple

from auditor_adapters.core.provenance import Notice
from auditor_adapters.support import limits, sql
from auditor_adapters.support.errors import ContentError, SourceError
from auditor_adapters.support.files import last_bytes
from auditor_adapters.support.names import quoted
from auditor_adapters.table.cells import Cells, EmptyTableError
from auditor_adapters.table.values import SPACES, reads_as_score

# Where several fit, as in 'item;Llama 3,1', the comma is the likeliest to be text.
SEPARATORS = "\t;|,"
QUOTED = re.compile(r'"([^"]|"")*"')
Row = Sequence[str]
# How many of the names that a header should have stand in a row. It tells the header from title rows.
HeaderTest = Callable[[Row], int]
MOST_TITLE_ROWS = 10
MOST_NOTES = 12


class Header(NamedTuple):
    """`end` is how many rows stand above the first row of scores. `names` counts the expected ones in it."""

    cells: list[str]
    end: int
    names: int


def open_delimited(name: str, path: Path, test: HeaderTest, *, is_copy: bool) -> Cells:
    """Only a copy, which a small file has, is searched for notes and stray quotes."""
    _unended_line(name, path)
    separator, header = _separator_and_header(name, path, test)
    notices = _mend(name, path, separator, header) if is_copy else ()
    cells = cells_of(path, header.cells, separator, header.end - 1)
    return replace(cells, ends_open=_unended_line(name, path).endswith(separator.encode()), notices=notices)


def cells_of(path: Path, header: list[str], separator: str, skipped: int) -> Cells:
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
    found, start = [], "".join(lines)
    # All that do not occur split the lines alike, so one of them is enough.
    alike = [separator for separator in SEPARATORS if separator not in start][1:]
    for separator in (separator for separator in SEPARATORS if separator not in alike):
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
    if '"' not in text and not _may_be_a_note(last, width):
        return ()
    lines, notices = [f"{line}\n" for line in text.removesuffix("\n").split("\n")], []
    if stray := _stray_quote(lines, separator, header):
        lines[header.end :] = [_as_text(line, separator) for line in lines[header.end :]]
        message = f"{name}, line {stray} has a stray quote. Every line is a whole row, so the quote is read as text."
        notices.append(Notice("stray_quote", message))
    if _may_be_a_note(last, width):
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


def _unended_line(name: str, path: Path) -> bytes:
    """What follows a file's last line break. DuckDB would pass over it in silence if it were very long."""
    if last_bytes(path, 1) in (b"\n", b"\r"):
        return b""
    tail = last_bytes(path, limits.LINE.most + 1)
    line = tail[max(tail.rfind(b"\n"), tail.rfind(b"\r")) + 1 :]
    if len(line) > limits.LINE.most:
        raise limits.LINE.passed(name)
    return line


def find_header(rows: Sequence[Row], test: HeaderTest) -> Header | None:
    """The row with most of the expected names. Where none has any, it is the first with several cells."""
    several = [i for i, row in enumerate(rows) if _filled(row) > 1 and not _is_upper_level(row)]
    naming = [i for i, row in enumerate(rows) if test(row) and (i in several or not several or row[:-1] == [""])]
    candidates = naming or several[:1]
    if not candidates:
        return None
    # A title such as 'Model, gpt-4o' has one name too. The header has more cells, and a row of scores has numbers.
    first = candidates[0]
    rivals = [i for i in candidates if i == first or test(rows[i]) > 1 or not any(map(reads_as_score, rows[i]))]
    at = max(rivals, key=lambda i: (test(rows[i]), _filled(rows[i])))
    if at and _is_index_row(rows[at], rows[at - 1], test):
        at -= 1
    cells = list(rows[at])
    if at + 1 < len(rows) and _is_index_row(rows[at + 1], cells, test):
        names = _filled(rows[at + 1])
        cells, at = [*rows[at + 1][:names], *cells[names:]], at + 1
    return Header(cells, at + 1, test(cells))


def _is_upper_level(row: Row) -> bool:
    """Above the header of a pivot, pandas repeats the name of the values."""
    return len(row) > 2 and not row[0] and len(set(row) - {""}) == 1


def _is_index_row(row: Row, above: Row, test: HeaderTest) -> bool:
    """Below the header of a pivot, pandas names the index on a row of its own."""
    names = _filled(row)
    fits = len(row) == len(above) > names + 1 and all(above[names:]) and not any(above[1:names])
    return fits and all(row[:names]) and test(row) > 0


def _may_be_a_note(row: Row, width: int) -> bool:
    return width > 1 and (len(row) < width or not any(row[1:]) or row[0].endswith(":"))


def table_end(rows: Sequence[Row], width: int, *, ended: bool) -> int:
    """How many of these rows belong to the table. A short row that was cut off is no note, and stays to be refused."""
    start = len(rows)
    while start and _may_be_a_note(rows[start - 1], width):
        start -= 1
    spaced_ids = bool(start) and " " in rows[start - 1][0]
    for end in range(start, len(rows)):
        row = rows[end]
        first = row[0] if row else ""
        prose = first.startswith(("#", "*")) or first.endswith(":") or (" " in first and not spaced_ids)
        if not any(row) or (prose and (ended or len(row) >= width or ":" in first)):
            return end if end and sum(map(any, rows[end:])) <= MOST_NOTES else len(rows)
    return len(rows)


def notes_notice(file: str, rows: Sequence[Row]) -> tuple[Notice, ...]:
    notes = [", ".join(filter(None, row))[:60] for row in rows if any(row)]
    return (Notice("notes", f"{file}: passed over as notes under the table: {quoted(notes)}."),) if notes else ()


def _filled(row: Row) -> int:
    return sum(map(bool, row))
