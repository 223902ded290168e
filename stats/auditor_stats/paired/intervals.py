"""Confidence intervals for a mean and for a paired gap, at level 1 − α."""

import numpy as np
from scipy.special import ndtri, stdtrit

from auditor_stats.base.arrays import Floats, divide
from auditor_stats.paired.estimates import Estimate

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


def mean_interval(estimate: Estimate, alpha: float, bounds: Bounds) -> Interval:
    """Student's interval, except that a constant sample does not get one of no width.

    There Clopper and Pearson's limit gives the share of items that could still differ, and those may lie at
    either bound. Without bounds that interval is infinite.
    """
    mean, constant = estimate.mean, estimate.variance == 0
    low, high = student(mean, estimate.unbiased_se, estimate.df, alpha, bounds)
    unseen = 1 - (alpha / 2) ** divide(1, estimate.effective_n)
    return (
        np.where(constant, mean + unseen * (bounds[0] - mean), low),
        np.where(constant, mean + unseen * (bounds[1] - mean), high),
    )
