"""How many items a gap needs, and what a number of items can detect.

After Kotawala, "Resolution Diagnostics for Paired LLM Evaluation" (arXiv 2605.30315).
"""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr, ndtri, stdtrit

from auditor_stats.base.arrays import Floats, divide
from auditor_stats.base.least import MIN_ITEMS
from auditor_stats.paired.estimates import Estimate
from auditor_stats.paired.intervals import Interval


def critical_z(alpha: ArrayLike, df: Floats | None = None) -> Floats:
    """The two-sided normal quantile z_α. Here and below, `df` asks for Student's quantiles instead."""
    return -_quantile(np.asarray(alpha, dtype=float) / 2, df)


def size_constant(alpha: ArrayLike, power: float, df: Floats | None = None) -> Floats:
    """K = (z_α + z_β)², which is 7.84888 at α = 0.05 and power 0.8."""
    return np.asarray((critical_z(alpha, df) + _quantile(np.asarray(power), df)) ** 2)


def required_items(
    gap: ArrayLike, variance: ArrayLike, alpha: ArrayLike, power: float, df: Floats | None = None
) -> Floats:
    """N* = Kσ²/δ², unrounded and never below `MIN_ITEMS`. A zero gap needs infinitely many."""
    needed = divide(size_constant(alpha, power, df) * np.asarray(variance, dtype=float), np.square(gap), np.inf)
    return np.maximum(needed, MIN_ITEMS)


def detectable_gap(se: ArrayLike, alpha: float, power: float, df: Floats | None = None) -> Floats:
    """The minimum detectable effect, √K·se."""
    return np.asarray(np.multiply(np.sqrt(size_constant(alpha, power, df)), se))


def resolution_interval(gap: Estimate, alpha: float, power: float, df: Floats | None = None) -> Interval:
    """The interval of q = z²/K that follows from z's. It obeys the floor under N*, as q does."""
    z = divide(np.abs(gap.mean), gap.se, np.where(gap.mean == 0, 0.0, np.inf))
    k, margin, most = size_constant(alpha, power, df), critical_z(alpha, df), gap.n / MIN_ITEMS
    return np.minimum(np.maximum(z - margin, 0) ** 2 / k, most), np.minimum((z + margin) ** 2 / k, most)


def _quantile(share: Floats, df: Floats | None) -> Floats:
    return np.asarray(ndtri(share) if df is None else stdtrit(df, share))


def achieved_power(gap: float, variance: float, n: int, alpha: float) -> float:
    """The chance that a two-sided test on n items rejects, when the gap is real."""
    z = divide(abs(gap), np.sqrt(variance / n), np.inf if gap else 0.0)
    return float(ndtr(z - critical_z(alpha)) + ndtr(-z - critical_z(alpha)))
