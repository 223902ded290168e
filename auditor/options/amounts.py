"""A size of gap as people give it: a bare number in score units, or points, as 0.5pt or 0.5%."""

import re
from collections.abc import Collection
from decimal import Decimal
from typing import Any

from auditor.errors import OptionError
from auditor.options.values import flag, number

AMOUNT = re.compile(r"([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d{1,3})?)\s*(%|pp|pts?|points?)?", re.IGNORECASE)


class Points(float):
    """A gap that was given in points, as a share of the scale: 0.5pt is 0.005."""


def amount(name: str, value: Any) -> float:
    size = value
    if isinstance(value, str) and (typed := AMOUNT.fullmatch(value.strip())):
        size = Points(Decimal(typed[1]) / 100) if typed[2] else float(typed[1])
    if isinstance(size, str) or number(name, size) <= 0:
        raise OptionError(f"{flag(name)} must be above 0, in points, such as 0.5pt, or in score units, not {value!r}.")
    return size if isinstance(size, Points) else float(size)


def in_score_units(name: str, size: float, scales: Collection[float | None]) -> float:
    """`scales` has what 100 points are on each ranking, or None where its scores have no points."""
    if not isinstance(size, Points):
        return size
    scale, *others = set(scales)
    if scale is None or others:
        raise OptionError(
            f"{flag(name)} is in points, which need every score to be a share from 0 to 1, or a percentage with "
            f"--range 0 100. For ratings or other scores, give a bare number in their units, such as {100 * size:g}."
        )
    return float(Decimal(repr(float(size))) * Decimal(scale))
