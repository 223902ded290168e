"""A page for a terminal of a given width."""

import shutil
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, zip_longest

from click import style
from rich.cells import cell_len, chop_cells

from auditor.output.names import shortened
from auditor.output.page import Bullets, Cell, Heading, Lines, Page, PlainBlock, Table, plain, printable
from auditor.output.spans import Versus

GUTTER = 2
NARROWEST = 12
NARROWEST_NAMES = 20


def terminal_width() -> int:
    return max(shutil.get_terminal_size().columns, 40)


def to_terminal(page: Page, width: int) -> str:
    """The text carries bold and colour codes, which `click.echo` removes where they are not wanted."""
    text, previous = "", None
    for block in plain(page):
        if lines := list(_block(block, width)):
            headed = isinstance(previous, Heading) and (previous.level > 1 or isinstance(block, Bullets))
            joined = previous is None or (headed and not isinstance(block, Heading))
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
    rows = [table.header, *table.rows] if table.header else list(table.rows)
    widths, stacked = _fit(rows, table.align, width)
    if (first := _columns_that_fit(table, widths, width)) < len(widths):
        yield from _in_two_parts(table, first, width)
        return
    rows = _with_short_names(rows, table.align, widths, stacked)
    for number, row in enumerate(rows, -bool(table.header)):
        if number > 0 and table.starts_group(number):
            yield ""
        cells = [_cell(cell, room, stacked) for cell, room in zip(row, widths, strict=True)]
        for parts in zip_longest(*cells, fillvalue=""):
            padding = [" " * (room - cell_len(part)) for part, room in zip(parts, widths, strict=True)]
            padded = (p + x if side == "r" else x + p for x, p, side in zip(parts, padding, table.align, strict=True))
            line = (" " + (" " * GUTTER).join(padded)).rstrip()
            yield style(line, bold=True) if number < 0 else line


def _columns_that_fit(table: Table, widths: Sequence[int], width: int) -> int:
    """Only a table with a column of names can be split, since each part repeats them."""
    fitting = sum(end <= width - 1 + GUTTER for end in accumulate(room + GUTTER for room in widths))
    return max(fitting, table.align.index("n") + 2) if "n" in table.align else len(widths)


def _in_two_parts(table: Table, first: int, width: int) -> Iterator[str]:
    def part(columns: Sequence[int]) -> Table:
        header, *rows = ([row[i] for i in columns] for row in (table.header, *table.rows))
        return replace(table, header=header, align="".join(table.align[i] for i in columns), rows=rows)

    yield from _table(part(range(first)), width)
    yield ""
    yield from _table(part([table.align.index("n"), *range(first, len(table.align))]), width)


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
    names = {i for i, side in enumerate(align) if side == "n" or isinstance(rows[-1][i], Versus)}
    worth = {i: 2 if i in names else 1 for i, side in enumerate(align) if side in "wn"}
    least = {i: NARROWEST_NAMES if align[i] == "n" else NARROWEST for i in worth}
    while sum(widths) > room and (yielding := [i for i in worth if widths[i] > least[i]]):
        widths[max(yielding, key=lambda i: widths[i] / worth[i])] -= 1
    return widths, True


def _with_short_names(
    rows: Sequence[Sequence[Cell]], align: str, widths: Sequence[int], stacked: bool
) -> list[Sequence[Cell]]:
    columns: list[Sequence[Cell]] = list(zip(*rows, strict=True))
    for i, column in enumerate(columns):
        if align[i] == "n":
            short = shortened((printable(str(cell)) for cell in column[1:]), widths[i])
            columns[i] = [column[0], *(short[printable(str(cell))] for cell in column[1:])]
        elif stacked and (pairs := [cell for cell in column if isinstance(cell, Versus)]):
            short = shortened((printable(name) for pair in pairs for name in (pair.a, pair.b)), widths[i] - 2)
            columns[i] = [
                Versus(short[printable(cell.a)], short[printable(cell.b)]) if isinstance(cell, Versus) else cell
                for cell in column
            ]
    return list(zip(*columns, strict=True))


def _width(cell: Cell, stacked: bool) -> int:
    if not isinstance(cell, Versus):
        return cell_len(printable(str(cell)))
    a, b = cell_len(printable(cell.a)), cell_len(printable(cell.b))
    return max(a, b) + 2 if stacked else a + 3 + b


def _cell(cell: Cell, width: int, stacked: bool) -> list[str]:
    texts = [cell.a, f"/ {cell.b}"] if stacked and isinstance(cell, Versus) else [cell]
    return [part for text in texts for line in _wrapped(text, width) for part in chop_cells(line, width or 1)] or [""]
