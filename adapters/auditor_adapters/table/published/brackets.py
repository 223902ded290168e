"""What stands in brackets after a published score: a spread, an interval, or a gain over some baseline."""

import re
from typing import NamedTuple

from auditor_adapters.support.errors import SourceError
from auditor_adapters.table.published import figures
from auditor_adapters.table.published.figures import Figure, Parts

UNSIGNED = r"(?:\d+(?:[.,]\d+)?|\.\d+)\s?%?"
GAIN = re.compile(rf"[-+↑↓▲▼]\s?{UNSIGNED}|{UNSIGNED}\s?[↑↓▲▼]")
MARGINS = re.compile(rf"\+{UNSIGNED}[/,;]\s?-{UNSIGNED}|-{UNSIGNED}[/,;]\s?\+{UNSIGNED}")
ENDS = re.compile(rf"-?{UNSIGNED}\s?(?:[-,;\N{{EN DASH}}]|to)\s?-?{UNSIGNED}")
AS_SPREAD = "read as a ± is: it can widen the error that the number of items allows, and never narrows it"


class Bracketed(NamedTuple):
    """`taken` says how it was read, unless it left no doubt."""

    spread: Figure | None = None
    error: float | None = None
    taken: str = ""


def bracketed(parts: Parts, score: Figure, place: str) -> Bracketed:
    text = re.sub(r"(?i)^(95\s?%\s?)?ci[\s:=,]*", "", parts.brackets.replace("\N{MINUS SIGN}", "-"))
    if not text:
        return Bracketed()
    if sign := figures.PLUS_MINUS.match(text):
        return Bracketed(figures.figure(text[sign.end() :], place))
    if GAIN.fullmatch(text):
        return Bracketed(taken="taken for a gain over another score, and not for an error, so it is not used")
    if re.fullmatch(UNSIGNED, text):
        # A whole number may be a count or a rank, and in '45 (75.0%)' the score is in the brackets.
        has_decimals = "." in text or ("," in text and "," in parts.score)
        if has_decimals and (score.decimals or score.percent or "%" not in text):
            return Bracketed(figures.figure(text, place), taken=AS_SPREAD)
    elif MARGINS.fullmatch(text) or ENDS.fullmatch(text):
        error = figures.error_of_margin(f"({text})", score.value, place)
        return Bracketed(error=error, taken="read as a 95% interval. If it is the range of some runs, write a ±")
    raise SourceError(
        f"{place}: it is not clear what ({parts.brackets[:40]}) after the score is. Write a spread after a ±, a "
        "standard error in a column se, and a number of items in a column n or with --n. Move anything else, such as "
        "a rank or a count, to a column of its own."
    )
