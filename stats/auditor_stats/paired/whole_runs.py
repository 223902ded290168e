"""Variation between whole runs, such as training seeds, each of which moves all its items together."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from auditor_stats.base.arrays import Floats, Ints, divide
from auditor_stats.base.rounding import SUM_ERROR
from auditor_stats.paired.estimates import Estimate


class RunScores(NamedTuple):
    """One model's score in each whole run, each a weighted mean of items.

    `item_noise` is Σw²v, where v is an item's variance over the runs, and `concentration` is Σw².
    """

    names: tuple[str, ...]
    scores: Floats
    item_noise: float
    concentration: float
    least_excess: float = 0.0

    @classmethod
    def mean_of(cls, parts: Sequence["RunScores"]) -> "RunScores":
        """Over benchmarks. A seed may move them all together, so runs are matched by name, or failing that in order."""
        names = tuple(name for name in parts[0].names if all(name in part.names for part in parts))
        places = [[part.names.index(name) for name in names] for part in parts]
        if len(names) < 2:
            names = parts[0].names[: min(len(part.names) for part in parts)]
            places = [list(range(len(names)))] * len(parts)
        scores = np.mean([part.scores[own] for part, own in zip(parts, places, strict=True)], axis=0)
        noise, concentration = np.sum([part[2:4] for part in parts], axis=0) / len(parts) ** 2
        return cls(names, scores, noise, concentration)

    @property
    def spread(self) -> float:
        """s²/R, the squared error of the mean of the runs."""
        return float(np.var(self.scores, ddof=1)) / len(self.scores)

    @property
    def excess(self) -> float:
        """The part of the `spread` that the items' noise does not explain: max(0, s² − MSE/N)/R for a plain mean."""
        excess = self.spread - self.item_noise / len(self.scores)
        seen = excess > SUM_ERROR * self.spread and self.concentration < 1
        return max(excess / (1 - self.concentration) if seen else 0.0, self.least_excess)


@dataclass(frozen=True)
class RunSums:
    """One model's whole runs, by cluster: its `n` items, each run's `totals`, and the sum of the items' variances."""

    names: tuple[str, ...]
    n: Floats
    totals: Floats
    within: Floats
    least_excess: float = 0.0

    @classmethod
    def of(cls, names: Sequence[str], scores: Floats, cluster_of: Ints, clusters: int) -> "RunSums":
        """`scores` is runs x items, with none missing."""
        columns = np.ones(len(cluster_of)), scores.var(axis=0, ddof=1), *scores
        sums = np.array([np.bincount(cluster_of, column, clusters) for column in columns], dtype=float)
        return cls(tuple(names), sums[0], sums[2:], sums[1])

    def of_cluster(self, cluster: int) -> "RunSums":
        """Among many clusters, a few runs lie close by luck in some. So each has at least the excess of the average."""
        own = self.n[[cluster]], self.totals[:, [cluster]], self.within[[cluster]]
        return RunSums(self.names, *own, least_excess=self._excess_of_a_cluster)

    @cached_property
    def _excess_of_a_cluster(self) -> float:
        """The mean over the clusters, weighted by their items."""
        spread = divide(self.totals.var(axis=0, ddof=1), self.n, 0.0).sum()
        excess = spread - divide(self.within, self.n, 0.0).sum()
        return float(excess / self.n.sum() / len(self.names)) if excess > SUM_ERROR * spread else 0.0

    def averaged(self, *, macro: bool, guessing: Floats | float = 0.0) -> RunScores:
        """With `guessing`, one score or one for each cluster, the scale is stretched so that it becomes 0."""
        plain = divide(1, self.n * np.count_nonzero(self.n), 0.0) if macro else np.sign(self.n) / self.n.sum()
        weights = plain / (1 - guessing)
        scores = (self.totals - self.n * guessing) @ weights
        return RunScores(
            self.names, scores, float(self.within @ weights**2), float(self.n @ plain**2), self.least_excess
        )


class RunVariation(NamedTuple):
    """What whole runs add to the squared error of some means or gaps, and to the two sums of Satterthwaite's formula.

    A model with under two whole runs adds nothing, and is counted in `unmeasured`.
    """

    excess: Floats
    feared_excess: Floats
    uncertainty: Floats
    unmeasured: Floats

    @classmethod
    def of(cls, models: Sequence[RunScores | None]) -> "RunVariation":
        figures = np.array(cls.unknown(len(models)))
        for i, runs in enumerate(models):
            if runs is not None:
                excess, df = runs.excess, len(runs.scores) - 1
                # Two runs often lie close by luck, which would give a small error and many degrees of freedom at once.
                # Taking their excess 7 times there holds false findings under 7.5%, also if one method alone varies.
                unseen = 6 * excess if df == 1 else 0.0
                # With the excess in place of the spread, two runs give more false positives.
                figures[:, i] = excess, excess + unseen, (excess > 0) * (runs.spread + unseen) ** 2 / df, 0
        return cls(*figures)

    @classmethod
    def unknown(cls, count: int) -> "RunVariation":
        return cls(*np.tile([[0.0], [0.0], [0.0], [1.0]], count))

    def of_pairs(self, a: Ints, b: Ints) -> "RunVariation":
        return RunVariation(*(column[a] + column[b] for column in self))

    def error(self, gap: Estimate) -> tuple[Floats, Floats]:
        """The gap's standard error over items and runs, and its degrees of freedom."""
        of_items = gap.unbiased_se**2
        df = divide((of_items + self.feared_excess) ** 2, divide(of_items**2, gap.df) + self.uncertainty)
        return np.sqrt(of_items + self.excess), np.maximum(df, 1)
