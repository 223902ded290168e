"""A page for a terminal of a given width."""

import textwrap
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from click import style
from rich.cells import cell_len, chop_cells

from auditor.output.page import Bullets, Cell, Heading, Lines, Page, PlainBlock, Table, plain, printable
from auditor.output.spans import Versus

GUTTER = 2
NARROWEST = 12


def to_terminal(page: Page, width: int) -> str:
    """The text carries bold and colour codes, which `click.echo` removes where they are not wanted."""
    text, previous = "", None
    for block in plain(page):
        if lines := list(_block(block, width)):
            joined = previous is None or (isinstance(previous, Heading) and not isinstance(block, Heading))
            text += ("" if joined else "\n") + "".join(f"{line}\n" for line in lines)
            previous = block
    return text


def _block(block: PlainBlock, width: int) -> Iterator[str]:
    if isinstance(block, Heading):
        yield from (style(line, bold=True) for line in _wrapped(block.text, width))
    elif isinstance(block, Lines) and block.unbroken:
        yield from map(printable, block.lines)
    elif isinstance(block, Lines):
        yield from (line for text in block.lines for line in _wrapped(text, width))
    elif isinstance(block, Bullets):
        mark = style("!", fg="yellow", bold=True) if block.warning else "-"
        for bullet in block.lines:
            yield from (f"{' ' if i else mark} {line}" for i, line in enumerate(_wrapped(bullet, width - 2)))
    else:
        yield from _table(block, width)


def _wrapped(words: Cell, width: int) -> list[str]:
    """Break at spaces. A name or a path stays whole, so that it can be copied."""
    text = printable(str(words))
    if cell_len(text) <= width:
        return [text]
    return textwrap.wrap(text, width, break_on_hyphens=False, break_long_words=False)


def _table(table: Table, width: int) -> Iterator[str]:
    rows = [table.header, *table.rows] if table.header else table.rows
    widths, stacked = _fit(rows, table.align, width)
    for number, row in enumerate(rows):
        cells = [_cell(cell, room, stacked) for cell, room in zip(row, widths, strict=True)]
        for parts in zip_longest(*cells, fillvalue=""):
            padding = [" " * (room - cell_len(part)) for part, room in zip(parts, widths, strict=True)]
            padded = (p + x if side == "r" else x + p for x, p, side in zip(parts, padding, table.align, strict=True))
            line = (" " + (" " * GUTTER).join(padded)).rstrip()
            yield style(line, bold=True) if table.header and not number else line


def _fit(rows: Sequence[Sequence[Cell]], align: str, width: int) -> tuple[list[int], bool]:
    """Column widths, and whether a pair's names go on two lines.

    Room is found in this order: pairs are stacked, headers are wrapped, and the widest text gives way.
    """
    room = width - 1 - GUTTER * (len(align) - 1)
    longest_words = [max(str(cell).split(), key=len, default="") for cell in rows[0]]
    for header, stacked in ((rows[0], False), (rows[0], True), (longest_words, True)):
        widths = [max(_width(cell, stacked) for cell in column) for column in zip(header, *rows[1:], strict=True)]
        if sum(widths) <= room:
            return widths, stacked
    # Names are worth more room than words, which wrap without loss.
    worth = {i: 2 if isinstance(rows[-1][i], Versus) else 1 for i, side in enumerate(align) if side == "w"}
    while sum(widths) > room and (yielding := [i for i in worth if widths[i] > NARROWEST]):
        widths[max(yielding, key=lambda i: widths[i] / worth[i])] -= 1
    return widths, True


def _width(cell: Cell, stacked: bool) -> int:
    if not isinstance(cell, Versus):
        return cell_len(printable(str(cell)))
    a, b = cell_len(printable(cell.a)), cell_len(printable(cell.b))
    return max(a, b + 2) if stacked else a + 3 + b


def _cell(cell: Cell, width: int, stacked: bool) -> list[str]:
    if not isinstance(cell, Versus):
        return [part for line in _wrapped(cell, width) for part in chop_cells(line, width or 1)] or [""]
    a, b = printable(cell.a), printable(cell.b)
    return [_shortened(a, width), f"/ {_shortened(b, width - 2)}"] if stacked else [f"{a} / {b}"]


def _shortened(name: str, width: int) -> str:
    """Keep both ends, since names that start alike differ in their size or version."""
    if cell_len(name) <= width:
        return name
    head = chop_cells(name, (width - 2) // 2)[0]
    return f"{head}..{chop_cells(name[::-1], width - 2 - cell_len(head))[0][::-1]}"
