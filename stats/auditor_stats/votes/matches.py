"""Counted votes, and the sums over them that a fit needs. A row's x is +1 for a, −1 for b, and then its features."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from auditor_stats.base.arrays import Bools, Floats, Ints

TIE = 0.5
NO_CLUSTER = -1


@dataclass(frozen=True)
class Matches:
    """Each row stands for `count` votes. `outcome` is 1 where a won, 0 where b did, and `TIE` otherwise.

    `human` is NaN where no person voted as well. `features` has a column for each thing that differs between sides.
    """

    models: int
    a: Ints
    b: Ints
    outcome: Floats
    count: Floats
    human: Floats
    cluster: Ints
    features: Floats

    @classmethod
    def plain(cls, models: int, a: Ints, b: Ints, outcome: Floats, count: Floats | None = None) -> "Matches":
        rows = len(a)
        others = np.full(rows, np.nan), np.full(rows, NO_CLUSTER), np.empty((rows, 0))
        return cls(models, a, b, outcome, np.ones(rows) if count is None else count, *others)

    @property
    def votes(self) -> int:
        return round(float(self.count.sum()))

    @cached_property
    def labelled(self) -> Bools:
        return ~np.isnan(self.human)

    def take(self, rows: Bools | Ints) -> "Matches":
        return Matches(self.models, *(getattr(self, name)[rows] for name in _COLUMNS))

    def joined(self, other: "Matches") -> "Matches":
        if not len(other.a):
            return self
        return Matches(self.models, *(np.concatenate([getattr(self, n), getattr(other, n)]) for n in _COLUMNS))

    def among(self, kept: Bools) -> "Matches":
        """The votes between some of the models, which are numbered anew."""
        if kept.all():
            return self
        own, number = self.take(kept[self.a] & kept[self.b]), np.cumsum(kept) - 1
        return replace(own, models=int(kept.sum()), a=number[own.a], b=number[own.b])

    def by_model(self, weights: Floats) -> Floats:
        return self._by(self.a, weights) + self._by(self.b, weights)

    def by_sides(self, weights: Floats) -> Floats:
        """Sums as [a, b]."""
        cells = np.bincount(self.a * self.models + self.b, weights, self.models**2)
        return cells.astype(float, copy=False).reshape(self.models, self.models)

    def log_odds(self, parameters: Floats) -> Floats:
        return parameters[self.a] - parameters[self.b] + self.features @ parameters[self.models :]

    def total(self, weights: Floats) -> Floats:
        """Σ w·x."""
        return np.concatenate([self._by(self.a, weights) - self._by(self.b, weights), weights @ self.features])

    def gram(self, weights: Floats) -> Floats:
        """Σ w·xx′."""
        k, met = self.models, self.by_sides(weights)
        gram = np.zeros((k + self.features.shape[1],) * 2)
        gram[:k, :k] = np.diag(met.sum(axis=0) + met.sum(axis=1)) - met - met.T
        for place, feature in enumerate(self.features.T, k):
            gram[place] = gram[:, place] = self.total(weights * feature)
        return gram

    def _by(self, side: Ints, weights: Floats) -> Floats:
        return np.bincount(side, weights, self.models).astype(float, copy=False)


_COLUMNS = ("a", "b", "outcome", "count", "human", "cluster", "features")
