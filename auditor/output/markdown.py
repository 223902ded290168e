"""A page as Markdown."""

import html
import re

from auditor.output.page import Block, Bullets, Cell, Group, Heading, Lines, Page, PlainBlock, plain, printable

# An underscore inside a word means nothing to Markdown, and names are full of them.
_MARKUP = re.compile(r"[\\`*\[\]<>|&~$#@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.|:(?=\w+:)")
_STARTS_A_LIST = re.compile(r"^(\d*)([-+=]|(?<=\d)[.)](?=\s))")


def to_markdown(page: Page) -> str:
    return "\n\n".join(filter(None, map(_part, page))) + "\n"


def _part(block: Block) -> str:
    if isinstance(block, Group) and block.style == "folded":
        summary = html.escape(printable(str(block.heading)))
        return f"<details><summary>{summary}</summary>\n\n{to_markdown(block.blocks)}\n</details>"
    return "\n\n".join(filter(None, map(_block, plain([block]))))


def _text(text: Cell) -> str:
    return _MARKUP.sub(r"\\\g<0>", printable(str(text)))


def _line(text: Cell) -> str:
    return _STARTS_A_LIST.sub(r"\1\\\2", _text(text))


def _block(block: PlainBlock) -> str:
    if isinstance(block, Heading):
        return f"### {_text(block.text)}"
    if isinstance(block, Lines):
        return "\n".join(map(_line, block.lines))
    if isinstance(block, Bullets):
        return "\n".join(f"- {'**Warning:** ' if block.warning else ''}{_line(line)}" for line in block.lines)
    rule = ["--:" if side == "r" else ":--" for side in block.align]
    rows = [map(_text, block.header or [""] * len(block.align)), rule, *(map(_text, row) for row in block.rows)]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)
