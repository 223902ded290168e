"""Published figures as they are typed: their unit, their rounding and their stated errors."""

import re
from collections.abc import Sequence
from decimal import Decimal
from statistics import NormalDist
from typing import NamedTuple

from auditor_adapters.core.published import UNROUNDED
from auditor_adapters.support.errors import SourceError
from auditor_adapters.table.values import THOUSANDS

BLANKS = ("", "-", "--", "\N{EN DASH}", "\N{EM DASH}", "n/a", "na", "nan", "none", "null")
NUMBER = r"[-+]?(?:\d{1,18}\.?\d*|\.\d+)(?:e[-+]?\d{1,2})?"
PLUS_MINUS = re.compile(r"±|\+/?-")
# Bold, underlined or italic text, in LaTeX, Markdown or HTML.
EMPHASIS = re.compile(
    r"\\(?:text(?:bf|it|sc)|mathbf|bm|underline|uline|emph)\{([^{}]*)\}|\{\\(?:bf|it)\s([^{}]*)\}"
    r"|\*\*(.+?)\*\*|^__(.+)__$|^\*([^*]+)\*$|<(?:b|u|i|em|strong)>([^<>]*)</\w+>"
)
# What ends a cell in brackets, if it has a digit.
BRACKETS = re.compile(r"(.*?\S)\s*[(\[]([^()\[\]]*\d[^()\[\]]*)[)\]][\s*†‡]*")
# An interval is taken to be a 95% one.
Z = NormalDist().inv_cdf(0.975)
# A share with this many decimals was not rounded.
IN_FULL = 8


class Figure(NamedTuple):
    value: float
    decimals: int
    percent: bool = False

    @property
    def rounding(self) -> float:
        return 0.5 * 10.0**-self.decimals


def unstyled(text: str) -> str:
    while (bare := EMPHASIS.sub(lambda found: found[found.lastindex or 0], text)) != text:
        text = bare
    return text.strip()


class Parts(NamedTuple):
    """The texts in a score's cell."""

    score: str
    spread: str
    brackets: str


def parts_of(cell: str) -> Parts:
    """LaTeX's marks are passed over. A number that is set below the line counts as one in brackets."""
    text = unstyled(cell).replace(r"\pm", "±").replace(r"\%", "%")
    text = re.sub(rf"_\{{({NUMBER})\}}", r"(\1)", text)
    if "\\" in cell or "{" in cell or cell.count("$") > 1:
        text = re.sub(r"\\(?:d?dag(?:ger)?|ast|small|scriptsize|tiny|[,;])|[$^_{}~]", "", text)
    text, brackets = found.groups() if (found := BRACKETS.fullmatch(text)) else (text, "")
    score, *after = PLUS_MINUS.split(text, maxsplit=1)
    return Parts(score, "".join(after), brackets.strip())


def leading_figure(cell: str) -> Figure | None:
    """A cell's score, or None if it has none."""
    try:
        return figure(parts_of(cell).score, "")
    except SourceError:
        return None


def figure(cell: str, place: str) -> Figure | None:
    """None for a blank. Bold and footnote marks are passed over."""
    text = cell.lower().replace("\N{MINUS SIGN}", "-").strip(" *†‡\N{NO-BREAK SPACE}")
    if text in BLANKS:
        return None
    number = text.removesuffix("%").strip()
    if re.fullmatch(THOUSANDS, number):
        raise SourceError(f"{place}: the comma in {cell!r} could mark decimals or thousands. Use a decimal point only.")
    if not re.fullmatch(NUMBER, number := number.replace(",", ".")):
        raise SourceError(f"{place}: {cell[:40]!r} is not a number. Write one such as 85.2 or 0.852, or leave a blank.")
    # Arithmetic leaves 85.19999999999999 for 85.2.
    shown = Decimal(f"{float(number):.12g}" if len(number) > 14 else number)
    return Figure(float(shown), max(-int(shown.as_tuple().exponent), 0), text.endswith("%"))


def size(cell: str, place: str) -> int:
    """A number of items, or 0 for a blank."""
    if cell.lower() in BLANKS:
        return 0
    digits = re.sub(r"[, ](?=\d{3}\b)|\.0$", "", cell)
    if not re.fullmatch("[0-9]{1,9}", digits) or not int(digits):
        raise SourceError(f"{place}: {cell[:40]!r} is not a number of items. Write a whole number, such as 1319.")
    return int(digits)


def roundings(figures: Sequence[Figure], hundred_points: float | None) -> list[float]:
    """Spreadsheets drop trailing zeros, so beside 84.1 an 85 is 85.0. That is assumed to a tenth of a point only."""
    if hundred_points not in (1, 100):
        return [one.rounding for one in figures]
    shift = 2 if hundred_points == 100 else 0
    decimals = [one.decimals + shift for one in figures]
    if sum(own >= IN_FULL for own in decimals) >= 0.8 * len(decimals):
        return [UNROUNDED * hundred_points] * len(decimals)
    least = 3 if max(decimals) >= 3 else 2
    return [max(0.5 * 10.0 ** -max(own, least), UNROUNDED) * hundred_points for own in decimals]


def error_of_margin(cell: str, score: float, place: str) -> float | None:
    """Of a cell such as ±2, +2.1/-1.9, (-1.9, +2.1) or [80.7, 84.6]. The longer side counts."""
    typed = PLUS_MINUS.sub("", cell.replace("\N{MINUS SIGN}", "-")).strip(" ()[]")
    parts = re.split(r"\s*(?:/|;|,\s|,(?=[-+])|,(?=\d+\.)|\bto\b|\N{EN DASH}|(?<=[\d%])\s?-(?=\s?\d))\s*", typed)
    if len(parts) == 1 and cell.strip()[:1] in ("(", "["):
        parts = typed.split(",")
    found = [own for part in parts if (own := figure(part, place))]
    if not found:
        return None
    if len(found) == 1 or (len(found) == 2 and any(part.startswith("+") for part in parts)):
        return max(abs(own.value) + own.rounding for own in found) / Z
    return error_of_interval(found, score, place)


def error_of_interval(ends: Sequence[Figure], score: float, place: str) -> float:
    low, high = min(end.value - end.rounding for end in ends), max(end.value + end.rounding for end in ends)
    if len(ends) != 2 or not low <= score <= high:
        raise SourceError(f"{place}: the interval does not hold the score {score:g}. Give its two ends, in that unit.")
    return max(score - low, high - score) / Z
