"""The records that reach users as they are: their fields are JSON keys. Nothing here loads NumPy.

A figure that does not apply or is not finite is None.
"""

import math
from dataclasses import dataclass
from typing import Any


def finite(value: Any) -> float | None:
    return float(value) if math.isfinite(value) else None


@dataclass(frozen=True)
class Method:
    """A choice, the reason for it in a sentence, and for a test the quantity that its p-value is about."""

    name: str
    reason: str
    tests: str | None = None


@dataclass(frozen=True)
class Methods:
    """A step that was not taken is None."""

    score_type: Method
    design: Method
    judge: Method | None = None
    mean_interval: Method | None = None
    pair_interval: Method | None = None
    test: Method | None = None
    correction: Method | None = None
    omnibus: Method | None = None


@dataclass(frozen=True)
class Omnibus:
    """A test that all models are alike. `df` has one number for a χ², two for an F, and none for the least p."""

    test: str
    tests: str | None
    statistic: float | None
    df: tuple[float | None, ...]
    p_value: float | None
    effect_size: float | None
    effect_name: str | None


@dataclass(frozen=True)
class Agreement:
    """One measure. It has no interval where every resample gives the same value. `wording` is set for a κ."""

    name: str
    value: float | None
    ci_low: float | None
    ci_high: float | None
    wording: str | None


@dataclass(frozen=True)
class RandomnessCheck:
    """`name` is `judge_scores`, `item_order` or `column`. A column that cannot be tested has no `p_value`."""

    name: str
    column: str | None
    test: str
    p_value: float | None
    flagged: bool


@dataclass(frozen=True)
class RaterAgreement:
    """On the `n` answers that two or more people labelled, and at most `raters`: one person's label against
    another's, and the judge's score against one person's.
    """

    raters: int
    n: int
    between: tuple[Agreement, ...]
    with_judge: tuple[Agreement, ...]
