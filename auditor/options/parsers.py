"""Checking the reading options whose values have a form of their own."""

import math
import os
import re
from collections.abc import Mapping, Sequence
from itertools import pairwise
from numbers import Real
from pathlib import Path
from typing import Any, NamedTuple

from auditor.errors import OptionError
from auditor.options.values import (
    Names,
    PathLike,
    assignments,
    names,
)
from auditor_adapters.core.metrics import computed_name, one_at_a_time, passes
from auditor_adapters.core.source import FOR_ALL
from auditor_stats.base.choices import Correction as Correction

# As a correction needs. The statistics have it too, and are too heavy to import for --help.
LEAST_FIRST_ROUND = 15
# A smaller growth would spend α on a look that could hardly change the answer.
LEAST_GROWTH = 1.02


class Translations(NamedTuple):
    """The scores of words, and of codes that are numbers. None is a blank."""

    words: dict[str, float | None]
    codes: dict[float, float | None]


def sheets(name: str, value: PathLike | Sequence[PathLike]) -> tuple[PathLike, ...]:
    return tuple([value] if isinstance(value, str | os.PathLike) else value)


def rounds(name: str, value: Any) -> tuple[int, ...]:
    parts = [part.strip() for entry in names(value) for part in entry.split(",")]
    if not all(re.fullmatch("[0-9]{1,9}", part) for part in parts):
        raise OptionError(f"--rounds takes whole numbers, such as 30,60,120, not {','.join(parts)!r}.")
    totals = tuple(map(int, parts))
    if any(later < LEAST_GROWTH * earlier for earlier, later in pairwise(totals)):
        raise OptionError("--rounds takes running totals, each at least 2% above the last, such as 30,60,120.")
    if totals and totals[0] < LEAST_FIRST_ROUND:
        raise OptionError(f"--rounds must start at {LEAST_FIRST_ROUND} or more, since a correction needs that many.")
    return totals


def sizes(name: str, value: Any) -> dict[str, int]:
    found = {key: text.replace(",", "") for key, text in assignments(name, value, "[BENCHMARK=]N").items()}
    for text in found.values():
        if not re.fullmatch("[0-9]{1,9}", text) or not int(text):
            raise OptionError(f"--n takes a whole number of items, such as 1319 or gsm8k=1319, not {text!r}.")
    return {key: int(text) for key, text in found.items()}


def choices(name: str, value: Names | Mapping[str, str]) -> tuple[tuple[str, str], ...]:
    """(benchmark, choice) pairs. Several choices may stand for any benchmark: each takes the first that it has."""
    entries = [value] if isinstance(value, Mapping) else names(value)
    return tuple(pair for entry in entries for pair in assignments(name, entry, "[BENCHMARK=]NAME").items())


def metrics(name: str, value: Names | Mapping[str, str]) -> tuple[tuple[str, str], ...]:
    """A harness's own metric may have a comma in its name, so only a list of ours is refused here."""
    chosen = choices(name, value)
    for _, metric in chosen:
        if sum(bool(passes(part.strip()) or computed_name(part.strip())) for part in metric.split(",")) > 1:
            raise OptionError(one_at_a_time(metric))
    return chosen


def translations(name: str, value: Names | Mapping[Any, Any]) -> Translations:
    if isinstance(value, Mapping):
        value = [f"{text}={'' if score is None else score}" for text, score in value.items()]
    words: dict[str, float | None] = {}
    codes: dict[float, float | None] = {}
    for entry in names(value):
        text, _, given = (part.strip() for part in entry.rpartition("="))
        score, code = _finite(given), _finite(text)
        if not text or (given and score is None):
            raise OptionError(f"--value takes TEXT=NUMBER, or TEXT= for a blank, such as Correct=1, not {entry!r}.")
        if (words.setdefault(text.lower(), score) if code is None else codes.setdefault(code, score)) != score:
            raise OptionError(f"--value is given twice for {text!r}. Give it once.")
    for word, score in words.items():
        if score is not None and codes.get(score, score) != score:
            raise OptionError(f"--value reads {word!r} as {score:g}, and {score:g} as another. Give its final score.")
    return Translations(words, codes)


def _finite(text: str) -> float | None:
    try:
        parsed = float(text.replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        return None
    return parsed if math.isfinite(parsed) else None


def anchor(name: str, value: Names | Mapping[str, Any]) -> tuple[str, float]:
    given = list(assignments(name, value, "MODEL=RATING").items())
    if len(given) != 1 or (rating := _finite(given[0][1])) is None or abs(rating) > 1e6:
        raise OptionError("--anchor takes one MODEL=RATING, such as baseline=1000.")
    return given[0][0], rating


def encodings(name: str, value: Names | Mapping[str, str]) -> dict[str, str]:
    given = assignments(name, value, "[FILE=]NAME")
    for encoding in given.values():
        try:
            "a".encode(encoding)
        except (LookupError, ValueError):
            raise OptionError(
                f"--encoding cannot be {encoding!r}. Name one such as cp1252, latin-1 or utf-16."
            ) from None
    return {file if file == FOR_ALL else Path(file).as_posix(): encoding for file, encoding in given.items()}


def chance(name: str, value: Any) -> dict[str, float]:
    given = assignments(name, str(value) if isinstance(value, Real) else value, "[BENCHMARK=]SHARE")
    try:
        shares = {benchmark: float(share) for benchmark, share in given.items()}
        if all(0 <= share < 1 for share in shares.values()):
            return shares
    except ValueError:
        pass
    raise OptionError("--chance is the score of guessing, from 0 to below 1, such as 0.25.")
