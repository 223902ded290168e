"""Corrections for the family of all pairs of k models: Šidák's, Shaffer's, and Romano and Wolf's."""

import numpy as np

from auditor_stats.base.arrays import Floats, Ints, divide
from auditor_stats.base.resamples import canonical_order, resample_counts
from auditor_stats.base.rounding import centred, item_differences
from auditor_stats.paired.significance import sign_test_floor

ROMANO_WOLF_RESAMPLES = 10_000


def sidak_level(alpha: float, size: int) -> float:
    return float(-np.expm1(np.log1p(-alpha) / size))


def sidak(p: Floats) -> Floats:
    with np.errstate(divide="ignore"):
        return np.asarray(-np.expm1(len(p) * np.log1p(-p)))


def shaffer_multipliers(models: int) -> Ints:
    """At each step, the most pairs that can still be truly tied."""
    # Bit x of possible[k] is set when k models can have exactly x tied pairs.
    possible = [1]
    for count in range(1, models + 1):
        bits = 0
        for tied in range(1, count + 1):
            bits |= possible[count - tied] << (tied * (tied - 1) // 2)
        possible.append(bits)
    counts = np.flatnonzero([digit == "1" for digit in reversed(f"{possible[-1]:b}")])
    return np.asarray(counts[np.searchsorted(counts, np.arange(counts[-1], 0, -1), "right") - 1])


def shaffer(p: Floats, models: int) -> Floats:
    order, adjusted = np.argsort(p), np.empty_like(p)
    adjusted[order] = np.minimum(np.maximum.accumulate(p[order] * shaffer_multipliers(models)), 1)
    return adjusted


def romano_wolf(scores: Floats, a: Ints, b: Ints, seed: int) -> tuple[Floats, Floats]:
    """Plain and step-down p-values of studentised mean gaps, from one set of resamples of the items.

    A constant gap cannot be studentised, so it gets the exact sign test and Bonferroni's correction.
    """
    scores = scores[:, canonical_order(scores)]
    n = scores.shape[1]
    _, gap, deviations = centred(item_differences(scores[a], scores[b]))
    sd = np.sqrt((deviations**2).mean(axis=1))
    p = np.where(gap == 0, 1.0, sign_test_floor(n))
    adjusted = np.minimum(p * len(p), 1)
    t = divide(np.abs(gap), sd, 0.0)
    order = np.array([pair for pair in np.argsort(t, kind="stable") if sd[pair]], dtype=np.intp)
    standard = (deviations[order] / sd[order, None]).T
    squares, seen = standard**2, t[order] * (1 - 1e-9)
    alone, together = np.ones(len(order)), np.ones(len(order))
    for counts in resample_counts(n, ROMANO_WOLF_RESAMPLES, seed, len(order)):
        shift = counts @ standard / n
        spread = counts @ squares / n - shift**2
        # A resample that drew only ties keeps the sample's own spread.
        resampled = np.abs(shift) / np.sqrt(np.where(spread > 1e-12, spread, 1))
        alone += (resampled >= seen).sum(axis=0)
        together += (np.maximum.accumulate(resampled, axis=1) >= seen).sum(axis=0)
    p[order] = alone / (ROMANO_WOLF_RESAMPLES + 1)
    adjusted[order] = np.maximum.accumulate(together[::-1])[::-1] / (ROMANO_WOLF_RESAMPLES + 1)
    return p, adjusted
