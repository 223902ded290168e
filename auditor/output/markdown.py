"""A document as Markdown."""

import re

from auditor.output.page import Block, Bullets, Cell, Heading, Lines, Page, printable

# An underscore inside a word means nothing to Markdown, and names are full of them.
_MARKUP = re.compile(r"[\\`*\[\]<>|&~$#@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.|:(?=\w+:)")
_STARTS_A_LIST = re.compile(r"^(\d*)([-+=]|(?<=\d)[.)](?=\s))")


def to_markdown(document: Page) -> str:
    return "\n\n".join(filter(None, map(_block, document))) + "\n"


def _text(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", printable(text))


def _line(text: str) -> str:
    return _STARTS_A_LIST.sub(r"\1\\\2", _text(text))


def _cell(cell: Cell) -> str:
    return _text(str(cell))


def _block(block: Block) -> str:
    if isinstance(block, Heading):
        return f"### {_text(block.text)}"
    if isinstance(block, Lines):
        return "\n".join(map(_line, block.lines))
    if isinstance(block, Bullets):
        return "\n".join(f"- {'**Warning:** ' if block.warning else ''}{_line(line)}" for line in block.lines)
    rule = ["--:" if side == "r" else ":--" for side in block.align]
    rows = [map(_cell, block.header), rule, *(map(_cell, row) for row in block.rows)]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)
