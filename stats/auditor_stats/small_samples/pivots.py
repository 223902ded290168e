"""An interval and the test that inverts it, from one description, so that the two cannot disagree."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, logit, stdtr, stdtrit

from auditor_stats.base.arrays import Bools, Floats, divide
from auditor_stats.paired.intervals import Bounds, Interval, constant_limit, reconciled
from auditor_stats.paired.significance import sign_test_floor

# Student's law on this many degrees of freedom is the normal law, to ten digits.
NORMAL_DF = 1e12


@dataclass(frozen=True)
class Pivot:
    """Student's interval about `centre`, a row each, for an estimate `mean` from `n` trusted scores.

    Rows marked `on_logit` are built on the logit of the bounds. `skew`, the skewness of the estimate, lengthens
    the side of the long tail by Johnson's term. The side away from zero takes at least `far_skew`, which therefore
    moves no p-value. `down` and `up` are how far an item of a kind that the sample missed could lie from the mean:
    a share 1 − α^(1/n) of such items goes unseen with chance α, so the interval reaches at least as far as they
    would move the mean.
    """

    mean: Floats
    centre: Floats
    se: Floats
    df: Floats
    n: Floats
    bounds: Bounds
    on_logit: Bools | bool = False
    skew: Floats | float = 0.0
    down: Floats | float = 0.0
    up: Floats | float = 0.0
    far_skew: Floats | float = 0.0

    @property
    def unwidened(self) -> "Pivot":
        return replace(self, skew=0.0, down=0.0, up=0.0, far_skew=0.0)

    @property
    def towards_zero(self) -> Floats:
        """How far an unseen item could lie from the mean on the side of zero."""
        return np.where(self.mean > 0, self.down, self.up)

    def interval(self, alpha: float) -> Interval:
        low, high = self._limit(alpha, -1), self._limit(alpha, 1)
        return np.clip(np.minimum(low, self.mean), *self.bounds), np.clip(np.maximum(high, self.mean), *self.bounds)

    def p_value(self) -> Floats:
        """The α at which the interval reaches zero. A constant sample gets the exact sign test."""
        distance = divide(np.abs(self.centre), self.se, 0.0)
        if np.any(self.on_logit):
            position, error = self._logit()
            distance = np.where(self.on_logit, divide(np.abs(position), error, 0.0), distance)
        skew = np.maximum(-np.sign(self.mean) * self.skew, 0)
        rest = np.maximum(distance - skew / 6, 0)
        t = 2 * rest / (1 + np.sqrt(1 + 4 * skew * rest / 3))
        share = divide(np.abs(self.mean), self.towards_zero, 1.0)
        p = np.maximum(2 * stdtr(self.df, -t), np.maximum(1 - share, 0) ** self.n)
        return np.where(self.se == 0, np.where(self.mean == 0, 1.0, sign_test_floor(self.n)), p)

    def _limit(self, alpha: float, side: int) -> Floats:
        t = -stdtrit(self.df, alpha / 2)
        least_skew = np.where(side * self.mean >= 0, self.far_skew, 0.0)
        t = t + np.maximum(side * self.skew, least_skew) * (2 * t**2 + 1) / 6
        limit = self.centre + side * t * self.se
        if np.any(self.on_logit):
            position, error = self._logit()
            curved = self.bounds[0] + (self.bounds[1] - self.bounds[0]) * expit(position + side * t * error)
            limit = np.where(self.on_logit, curved, limit)
        unseen = (1 - alpha ** divide(1, self.n)) * (self.up if side > 0 else self.down)
        limit = self.mean + side * np.maximum(side * (limit - self.mean), unseen)
        return np.where(self.se == 0, constant_limit(self.mean, self.n, alpha, self.bounds[side > 0]), limit)

    def _logit(self) -> tuple[Floats, Floats]:
        width = self.bounds[1] - self.bounds[0]
        share = np.clip((self.centre - self.bounds[0]) / width, 1e-12, 1 - 1e-12)
        return logit(share), self.se / (width * share * (1 - share))


def interval_and_p(pivot: Pivot, alpha: float) -> tuple[Floats, Floats, Floats]:
    """The limits and the p-value of gaps that are tested one at a time."""
    p = pivot.p_value()
    return *reconciled(pivot.interval(alpha), pivot.mean, p, alpha, p <= alpha), p
