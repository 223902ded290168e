"""Lan and DeMets's α spending: a level for each look at a growing sample, so that all looks together err by α.

The sizes of the looks must not depend on the results. The test at each look is the ordinary one, taken as normal.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr, ndtri

from auditor_stats.base.arrays import Floats

LEAST_POINTS = 201
# Of α, for `repeated_p`. Under the first, a level is taken to be in proportion to α.
TABULATED = np.geomspace(1e-12, 1, 61)


@dataclass(frozen=True)
class Looks:
    """The growing sizes at which a test was looked at, and the share of α that is spent up to each."""

    sizes: tuple[int, ...]
    spent: tuple[float, ...]

    @classmethod
    def within_budget(cls, sizes: Sequence[int], budget: int) -> "Looks":
        """Each doubling gets as much as the first look, and a look at the `budget` has spent it all."""
        whole = 1 + math.log2(budget / sizes[0])
        return cls(tuple(sizes), tuple((1 + math.log2(size / sizes[0])) / whole for size in sizes))

    @classmethod
    def open_ended(cls, sizes: Sequence[int]) -> "Looks":
        """The first look gets half of α, and the rest lasts for any growth."""
        return cls(tuple(sizes), tuple(1 - math.sqrt(sizes[0] / size) / 2 for size in sizes))

    def levels(self, alpha: float) -> tuple[float, ...]:
        """The two-sided level of the test and the interval at each look."""
        return _levels(self, float(alpha))

    def level(self, alpha: float) -> float:
        """That of the latest look."""
        return self.levels(alpha)[-1]

    def repeated_p(self, p: ArrayLike) -> Floats:
        """Jennison and Turnbull's: the least α at which the latest look rejects. Corrections for many tests take it."""
        p = np.asarray(p, dtype=float)
        if len(self.sizes) == 1:
            return np.asarray(np.minimum(p / self.spent[0], 1))
        from scipy.interpolate import PchipInterpolator

        levels = np.array([self.level(alpha) for alpha in TABULATED])
        stretch = PchipInterpolator(np.log(levels), TABULATED / levels)
        return np.asarray(np.minimum(p * stretch(np.log(np.clip(p, levels[0], levels[-1]))), 1))


@lru_cache(maxsize=4096)
def _levels(looks: Looks, alpha: float) -> tuple[float, ...]:
    """Armitage, McPherson and Rowe's recursion, on the density of the paths that no look has stopped."""
    sizes, shares = np.array(looks.sizes, dtype=float), alpha * np.diff(looks.spent, prepend=0)
    kept = np.sqrt(sizes[:-1] / sizes[1:])
    new = np.sqrt(1 - kept**2)
    levels, points, masses = [float(shares[0])], np.zeros(1), np.ones(1)
    steps = zip([0.0, *kept], [1.0, *new], strict=True)
    for look, (carried, spread) in enumerate(steps):
        if look:
            levels.append(float(2 * ndtr(-_boundary(carried * points, masses, spread, shares[look]))))
        if look < len(new):
            grid, weights = _simpson(-ndtri(levels[-1] / 2), min(spread, new[look]))
            density = np.exp(-(((grid[:, None] - carried * points) / spread) ** 2) / 2) @ masses
            points, masses = grid, weights * density / (spread * math.sqrt(2 * math.pi))
    return tuple(levels)


def _boundary(centres: Floats, masses: Floats, spread: float, share: float) -> float:
    """The z beyond which this share of the paths stop. It lies under that of a single test at the share."""
    low, high = 0.0, float(-ndtri(share / 2))
    for _ in range(40):
        middle = (low + high) / 2
        low, high = (middle, high) if 2 * masses @ ndtr((centres - middle) / spread) > share else (low, middle)
    return high


def _simpson(limit: float, spread: float) -> tuple[Floats, Floats]:
    """Points and weights on ±`limit`, fine enough for a step of this spread."""
    count = max(LEAST_POINTS, 2 * math.ceil(3 * limit / spread) + 1)
    weights = np.where(np.arange(count) % 2, 4.0, 2.0)
    weights[[0, -1]] = 1
    return np.linspace(-limit, limit, count), weights * 2 * limit / (3 * (count - 1))
