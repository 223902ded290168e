"""Confidence intervals for a mean and for a paired gap, at level 1 − α."""

import numpy as np
from scipy.special import ndtri, stdtrit

from auditor_stats.base.arrays import Bools, Floats, divide
from auditor_stats.paired.estimates import Estimate
from auditor_stats.paired.significance import t_test

Interval = tuple[Floats, Floats]
Bounds = tuple[float, float]
UNBOUNDED: Bounds = (-np.inf, np.inf)


def wilson(share: Floats, n: Floats, alpha: float) -> Interval:
    """Wilson's score interval for a proportion."""
    z = -ndtri(alpha / 2)
    centre = (n * share + z**2 / 2) / (n + z**2)
    half = z * np.sqrt(n * share * (1 - share) + z**2 / 4) / (n + z**2)
    return np.where(share == 0, 0.0, centre - half), np.where(share == 1, 1.0, centre + half)


def bonett_price_se(only_a: Floats, only_b: Floats, n: Floats) -> Floats:
    """The error of a paired gap after one more win for each side, which keeps it from 0 where wins are rare."""
    return np.sqrt(((only_a + only_b + 2) / (n + 2) - ((only_a - only_b) / (n + 2)) ** 2) / (n + 2))


def bonett_price(only_a: Floats, only_b: Floats, n: Floats, alpha: float) -> Interval:
    """Bonett and Price's interval for the gap between two paired proportions."""
    centre, half = (only_a - only_b) / (n + 2), -ndtri(alpha / 2) * bonett_price_se(only_a, only_b, n)
    return np.maximum(centre - half, -1), np.minimum(centre + half, 1)


def student(mean: Floats, se: Floats, df: Floats, alpha: float, bounds: Bounds) -> Interval:
    """Student's interval, clipped to the bounds."""
    half = -stdtrit(df, alpha / 2) * se
    return np.clip(mean - half, *bounds), np.clip(mean + half, *bounds)


def constant_limit(mean: Floats, n: Floats, alpha: float, bound: float) -> Floats:
    """Clopper and Pearson's limit gives the share of items that could differ from a constant sample, up to a bound."""
    return np.asarray(mean + (1 - (alpha / 2) ** divide(1, n)) * (bound - mean))


def mean_interval(estimate: Estimate, alpha: float, bounds: Bounds) -> Interval:
    """Student's interval, except that a constant sample gets its `constant_limit`s, which may be infinite."""
    ends = student(estimate.mean, estimate.unbiased_se, estimate.df, alpha, bounds)
    low, high = (
        np.where(estimate.variance == 0, constant_limit(estimate.mean, estimate.effective_n, alpha, bound), end)
        for bound, end in zip(bounds, ends, strict=True)
    )
    return low, high


def gap_interval(gap: Estimate, alpha: float, limit: float) -> Interval:
    """The interval of a gap within ±`limit`. It excludes zero exactly when `t_test` rejects."""
    p = t_test(gap.mean, gap.unbiased_se, gap.df)
    return reconciled(mean_interval(gap, alpha, (-limit, limit)), gap.mean, p, alpha, p <= alpha)


def reconciled(interval: Interval, gap: Floats, p: Floats, level: float, differs: Bools) -> Interval:
    """Where a test of the mean and an interval disagree about zero, move the limit that is nearer to it.

    The new limit is Miettinen's test-based one at `level`. If that still disagrees, which a stepwise correction
    can bring about, the limit is zero.
    """
    low, high = interval
    size, near = np.abs(gap), np.where(gap > 0, low, -high)
    by_test = size * (1 - divide(ndtri(level / 2), ndtri(np.maximum(p, 1e-300) / 2), 2.0))
    moved = np.where(differs, np.maximum(by_test, 0), np.clip(by_test, -size, 0))
    near = np.where(differs == (near > 0), near, moved)
    return np.where(gap > 0, near, low), np.where(gap < 0, 0.0 - near, high)
