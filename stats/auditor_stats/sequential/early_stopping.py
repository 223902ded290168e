"""Will a model's total on a finite benchmark pass a baseline's? Betting decides it from the start of a random order.

It is a test for sampling without replacement, with a prediction as a control variate.
Scores lie in [0, 1]. The error rate is exact at every item at once, however poor the predictions are.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np

from auditor_stats.base.arrays import Bools, Floats

# The gaps that the four bets are best for.
GAPS = np.array([0.005, 0.015, 0.045, 0.135])
FIRST_FIT, RIDGE, NEAREST = 50, 0.5, 5
# Ten imagined items of the greatest variance keep the first bets small.
PRIOR_ITEMS, PRIOR_VARIANCE, LEAST_VARIANCE = 10, 0.25, 0.01
MOST_STAKED = 0.75
# Means that are closer than this are a tie.
ROUNDING = 1e-9


class Stop(NamedTuple):
    """`side` is 1 where the total passes the target, −1 where it does not, and 0 while that is open.

    `items` is where it was decided, or else how many were seen. It is `certain` if the rest could not change it.
    """

    side: Literal[-1, 0, 1]
    items: int
    certain: bool = False


def predictors(baseline: Floats, others: Floats) -> Floats:
    """Rows of features: the baseline, the mean of the other models, and that of the few nearest to it in score."""
    if not len(others):
        return baseline[None]
    nearest = np.argsort(np.abs(others.mean(axis=1) - baseline.mean()), kind="stable")[:NEAREST]
    return np.array([baseline, others.mean(axis=0), others[nearest].mean(axis=0)])


@dataclass(frozen=True)
class Race:
    """`scores` are the new model's on the first items. The rest is known for all items, in the same order.

    `features` are `predictors`, and nothing in them may depend on the order. `weights` have a mean of 1. The target
    is the baseline's weighted mean less `margin`.
    """

    scores: Floats
    features: Floats
    weights: Floats
    margin: float = 0.0

    def stop(self, alpha_above: float, alpha_below: float) -> Stop:
        """The first decision. Later items never change it, so it may be asked for at any time."""
        if not len(self.scores):
            return Stop(0, 0)
        likely = _first(self.log_evidence() >= -np.log([[alpha_above], [alpha_below]]), certain=False)
        return min(self.settled(), likely, key=lambda stop: (not stop.side, stop.items))

    def settled(self) -> Stop:
        """Where arithmetic decides, since no scores on the other items could change the side. A tie does not pass."""
        lacking = self._lacking[1:] + ROUNDING * len(self.weights)
        return _first(np.array([lacking < 0, lacking >= _from_each(self.weights)[1 : len(lacking) + 1]]), certain=True)

    def log_evidence(self) -> Floats:
        """After each item, the logarithm of the e-values for 'above the target' and for 'below it'."""
        size, seen = len(self.weights), len(self.scores)
        left = size - np.arange(seen)
        predicted, predicted_left = self._predictions()
        residuals = self.weights[:seen] * self.scores - predicted
        shortfall = (self._lacking[:-1] - predicted_left) / left
        sides = np.array([[1], [-1]])
        gains, worst_loss = sides * (residuals - shortfall), self.weights.max() + sides * shortfall
        # The items that are left must carry the whole gap.
        best_bets = GAPS[:, None, None] * size / (left * _variance_before(residuals))
        bets = np.minimum(best_bets, MOST_STAKED / np.maximum(worst_loss, 0.5))
        capital = np.log1p(bets * gains).cumsum(axis=2)
        most = capital.max(axis=0)
        return np.asarray(most + np.log(np.exp(capital - most).mean(axis=0)))

    @cached_property
    def _lacking(self) -> Floats:
        """What the total lacks for a tie: at the start, and after each item."""
        target = self.weights @ self.features[0] - self.margin * len(self.weights)
        return np.asarray(target - np.append(0, np.cumsum(self.weights[: len(self.scores)] * self.scores)))

    def _predictions(self) -> tuple[Floats, Floats]:
        """Each item's weighted prediction from earlier items, and by the same fit the sum from that item on."""
        seen = len(self.scores)
        fits = [FIRST_FIT * 2**k for k in range(max(math.ceil(math.log2(seen / FIRST_FIT)), 0))]
        own, onwards = np.empty(seen), np.empty(seen)
        for start, end in pairwise([0, *fits, seen]):
            rest = self.weights[start:] * (self._fitted(start) if start else self.features[0])
            own[start:end], onwards[start:end] = rest[: end - start], _from_each(rest)[: end - start]
        return own, onwards

    def _fitted(self, known: int) -> Floats:
        """A ridge regression on the first items, for all the others."""
        centred = self.features - self.features[:, :known].mean(axis=1, keepdims=True)
        past, scores = centred[:, :known], self.scores[:known]
        slopes = np.linalg.solve(past @ past.T + RIDGE * np.eye(len(past)), past @ scores)
        return np.asarray(np.clip(scores.mean() + slopes @ centred[:, known:], 0, 1))


def _first(decided: Bools, *, certain: bool) -> Stop:
    """`decided` has a row for above the target and one for below."""
    if not len(places := np.flatnonzero(decided.any(axis=0))):
        return Stop(0, decided.shape[1])
    return Stop(1 if decided[0, places[0]] else -1, int(places[0]) + 1, certain)


def _from_each(values: Floats) -> Floats:
    """The sum from each place to the end, and then 0."""
    return np.append(np.cumsum(values[::-1])[::-1], 0)


def _variance_before(residuals: Floats) -> Floats:
    earlier, count = np.append(0, residuals[:-1]), np.arange(len(residuals))
    squares = np.cumsum(earlier**2) - np.cumsum(earlier) ** 2 / np.maximum(count, 1)
    return np.asarray(np.maximum((PRIOR_ITEMS * PRIOR_VARIANCE + squares) / (count + PRIOR_ITEMS), LEAST_VARIANCE))


def batch_size(seen: int, size: int) -> int:
    """How many items to run next. Small batches waste few items, but each costs a start of the harness."""
    return min(max(seen // 3, size // 50, 25), size - seen)
