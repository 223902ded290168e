"""Sizes for a benchmark that has not been run, from two accuracies and their correlation."""

import math

from scipy.special import ndtri

from auditor_stats.base.least import MIN_ITEMS
from auditor_stats.paired.sample_size import critical_z, size_constant


def paired_variance(p_a: float, p_b: float, rho: float) -> float:
    """σ² of the difference between two 0/1 scores."""
    spread_a, spread_b = p_a * (1 - p_a), p_b * (1 - p_b)
    return max(spread_a + spread_b - 2 * rho * math.sqrt(spread_a * spread_b), 0.0)


def correlation_limits(p_a: float, p_b: float) -> tuple[float, float]:
    """Fréchet's bounds: the lowest and highest ρ that two 0/1 scores with these means can have."""
    scale = math.sqrt(p_a * (1 - p_a) * p_b * (1 - p_b))
    return (max(p_a + p_b - 1, 0) - p_a * p_b) / scale, (min(p_a, p_b) - p_a * p_b) / scale


def connor_items(gap: float, variance: float, alpha: float, power: float) -> float:
    """Connor's (1987) size, which has one variance under the null and another under the gap."""
    if gap == 0:
        return math.inf
    root = critical_z(alpha) * math.sqrt(variance + gap**2) + ndtri(power) * math.sqrt(variance)
    return max(float(root / gap) ** 2, MIN_ITEMS)


def shortcut_items(p_a: float, p_b: float, rho: float, alpha: float, power: float) -> float:
    """The shortcut (1 − ρ)K/h² with Cohen's h, which is about half of the size that is needed."""
    h = 2 * (math.asin(math.sqrt(p_a)) - math.asin(math.sqrt(p_b)))
    return (1 - rho) * float(size_constant(alpha, power)) / h**2 if h else math.inf


def shortcut_curvature(p: float, rho: float) -> float:
    """B of Kotawala's Lemma 1: shortcut / N* = 1/2 − δ²B/2 + O(δ⁴), around the mean accuracy p."""
    u = p * (1 - p)
    return (1 + rho) * (1 - 2 * p) ** 2 / (16 * (1 - rho) * u**2) - 1 / (6 * u)
