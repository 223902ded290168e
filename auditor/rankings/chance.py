"""Rescaling a benchmark so that guessing scores 0, as some boards display it."""

from collections.abc import Mapping

import numpy as np

from auditor.model.board import Benchmark
from auditor_stats.base.arrays import Bools, Floats, divide
from auditor_stats.base.rounding import rounded_share
from auditor_stats.paired.estimates import Estimate
from auditor_stats.paired.tally import Sums


class Chance:
    """`shares` is the score of guessing: one for each cluster, or one for all."""

    def __init__(self, benchmark: Benchmark) -> None:
        self.benchmark, chance = benchmark, benchmark.scoring.chance
        if isinstance(chance, Mapping):
            self.shares: Floats = np.array([chance.get(cluster, 0.0) for cluster in benchmark.clusters or [""]])
        else:
            self.shares = np.array([chance or 0.0])

    def rescaled(self, sums: Sums) -> Estimate:
        """The average of scores or differences on the scale that the board displays."""
        return self.benchmark.average(sums.scaled(1 / (1 - self.shares)))

    def displayed(self, scores: Floats) -> tuple[Floats, Bools]:
        """Each model's rescaled score, and whether the floor at 0 raised it."""
        if not self.shares.any():
            return scores, np.zeros(len(scores), dtype=bool)
        own = self.benchmark.tally.model_sums()
        if len(self.shares) == 1:
            means, weights = scores[:, None], np.ones((len(scores), 1))
        else:
            means = own.cluster_means + self.benchmark.tally.offset
            weights = np.sign(own.n) if self.benchmark.macro else own.n
        above = (means - self.shares) / (1 - self.shares)
        floored = np.asarray(((rounded_share(above) < 0) & (weights > 0)).any(axis=1))
        return divide((np.maximum(above, 0) * weights).sum(axis=1), weights.sum(axis=1)), floored
