"""What people put around a table: titles above its header, and notes below its last row."""

from collections.abc import Sequence
from typing import NamedTuple

from auditor_adapters.core.provenance import Notice
from auditor_adapters.support.names import quoted
from auditor_adapters.table.cells import HeaderTest
from auditor_adapters.table.values import reads_as_score

Row = Sequence[str]
MOST_NOTES = 12


class Header(NamedTuple):
    """`end` is how many rows stand above the first row of scores. `names` counts the expected ones in it."""

    cells: list[str]
    end: int
    names: int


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


def may_be_a_note(row: Row, width: int) -> bool:
    return width > 1 and (len(row) < width or not any(row[1:]) or row[0].endswith(":"))


def table_end(rows: Sequence[Row], width: int, *, ended: bool) -> int:
    """How many of these rows belong to the table. A short row that was cut off is no note, and stays to be refused."""
    start = len(rows)
    while start and may_be_a_note(rows[start - 1], width):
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
