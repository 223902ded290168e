"""A document as a piece of HTML, for a notebook or a report."""

import re
from html import escape

from auditor.output.page import Block, Bullets, Cell, Heading, Lines, Page, printable

# What sentences spell for a terminal. The patterns are narrow, since sentences also hold names.
_COMMAND = re.compile(r"`((?:auditor|inspect) [a-z -]+)`")
_RHO_SQUARED = re.compile(r"(?<!\S)rho\^2(?!\S)")


def to_html(document: Page) -> str:
    # The classes keep a notebook from reading dollar signs in names as mathematics.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(map(_block, document))}</div>'


def typeset(words: str) -> str:
    """Our own words as HTML, with commands as code and symbols as symbols."""
    return _RHO_SQUARED.sub("ρ²", _COMMAND.sub(r"<code>\1</code>", _text(words)))


def _text(cell: Cell) -> str:
    return escape(printable(str(cell)))


def _block(block: Block) -> str:
    if isinstance(block, Heading):
        return f"<h3>{_text(block.text)}</h3>"
    if isinstance(block, Lines):
        return f"<p>{' '.join(map(typeset, block.lines))}</p>" if block.lines else ""
    if isinstance(block, Bullets):
        label = "<b>Warning:</b> " if block.warning else ""
        items = "".join(f"<li>{label}{typeset(line)}</li>" for line in block.lines)
        return f"<ul>{items}</ul>" if items else ""
    sides = [' class="number"' if side == "r" else ' class="text" style="text-align:left"' for side in block.align]
    header = "".join(
        f'<th scope="col"{side}>{typeset(cell)}</th>' for cell, side in zip(block.header, sides, strict=True)
    )
    rows = (
        "".join(f"<td{side}>{_text(cell)}</td>" for cell, side in zip(row, sides, strict=True)) for row in block.rows
    )
    body = "".join(f"<tr>{row}</tr>" for row in rows)
    return (
        f'<div class="scroll" tabindex="0"><table><thead><tr>{header}</tr></thead><tbody>{body}</tbody></table></div>'
    )
