"""Unbiased scores of an item from its runs: pass@k (Chen et al., 2021) and pass^k (Yao et al., 2024)."""

import math

import numpy as np

from auditor_stats.base.arrays import Floats, Ints


def pass_chance(passed: Ints, runs: Ints, k: int, *, every: bool) -> Floats:
    """The share of all sets of k runs in which one passes, or `every` one does. NaN with under k runs.

    >>> pass_chance(np.array([1, 3]), np.array([4, 4]), 2, every=False).tolist()
    [0.5, 1.0]
    """

    def exact(passes: int, n: int) -> float:
        sets = math.comb(n, k)
        return (math.comb(passes, k) if every else sets - math.comb(n - passes, k)) / sets if sets else math.nan

    base = int(runs.max()) + 1
    kinds, kind_of = np.unique(passed * base + runs, return_inverse=True)
    return np.array([exact(*divmod(kind, base)) for kind in kinds.tolist()])[kind_of]
