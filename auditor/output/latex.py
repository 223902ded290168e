"""A table as LaTeX, for the package booktabs."""

import re
import unicodedata

from auditor.output.page import Cell, Table, printable
from auditor.output.spans import Span

# pdflatex stops at these, or has no glyph for them.
_MATH = {
    "↓⇓⬇▼": "downarrow",
    "↑⇑⬆▲": "uparrow",
    "→": "rightarrow",
    "←": "leftarrow",
    "↔": "leftrightarrow",
    "±": "pm",
    "≤": "leq",
    "≥": "geq",
    "≈": "approx",
    "∞": "infty",
    "★⋆": "star",
    "✓✔": "surd",
    **{sign: unicodedata.name(sign).split()[-1].lower() for sign in "αβγδεζηθικμνξπρστυφχψω"},
    **{sign: unicodedata.name(sign).split()[-1].capitalize() for sign in "ΓΔΘΞΠΣΦΨΩ"},
    "λ": "lambda",
    "Λ": "Lambda",
}
_SPELT = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
    "`": r"\textasciigrave{}",
    "†": r"\dag{}",
    "‡": r"\ddag{}",
    **{sign: f"$\\{name}$" for signs, name in _MATH.items() for sign in signs},
    "\N{MINUS SIGN}": "$-$",
    # At the start of a row, the line break before would take these as its own.
    "[": "{[}",
    "*": "{*}",
} | {sign: f"\\{sign}" for sign in "#$%&_{}"}
_LIGATURE = re.compile(r"([-',])(?=\1)")
# Each size, by about how many letters overfill a line in the size before.
_SMALLER = {70: "small", 80: "scriptsize", 92: "tiny"}
_RANGE = re.compile(r"(?<=\d)-(?=\d)")


def to_latex(table: Table) -> str:
    def row(cells: list[str]) -> str:
        return "  " + " & ".join(cells) + r" \\"

    lines = [row(list(map(_text, table.header))), r"  \midrule"]
    for number, cells in enumerate(table.rows):
        if table.starts_group(number):
            lines.append(r"  \addlinespace")
        lines.append(row([(_figure if side == "r" else _text)(c) for c, side in zip(cells, table.align, strict=True)]))
    return "\n".join(
        [
            r"% Needs \usepackage{booktabs}.",
            r"\begin{table}[t]",
            r"\centering",
            rf"\caption{{{_text(table.caption)}}}",
            *_size(table),
            rf"\begin{{tabular}}{{{''.join('r' if side == 'r' else 'l' for side in table.align)}}}",
            r"  \toprule",
            *lines,
            r"  \bottomrule",
            r"\end{tabular}",
            r"\end{table}",
            "",
        ]
    )


def _size(table: Table) -> list[str]:
    """Smaller type where the table would run off a page. Scaling it would need another package."""
    columns = zip(table.header, *table.rows, strict=True)
    letters = sum(max(len(str(cell)) for cell in column) + 2 for column in columns)
    sizes = [size for fitting, size in _SMALLER.items() if letters > fitting]
    return [rf"\{sizes[-1]}\setlength{{\tabcolsep}}{{3pt}}"] if sizes else []


def _text(cell: Cell) -> str:
    words = _LIGATURE.sub(r"\1{}", "".join(_SPELT.get(sign, sign) for sign in printable(str(cell))))
    return rf"\textbf{{{words}}}" if isinstance(cell, Span) and cell.style == "strong" else words


def _figure(cell: Cell) -> str:
    """A hyphen between numbers is a dash, and one before a number is a minus."""
    return re.sub(r"(?<![-\d])-(?=\d)", "$-$", _RANGE.sub("--", _text(cell)))
