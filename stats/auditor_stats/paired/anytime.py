"""Evidence that stays valid however often a growing benchmark is looked at.

Both e-values depend on sums alone, so the order of the items cannot matter.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import betaln, ndtri

from auditor_stats.base.arrays import Bools, Floats, bisect, divide
from auditor_stats.base.least import MIN_ITEMS
from auditor_stats.paired.estimates import Estimate
from auditor_stats.paired.intervals import Interval
from auditor_stats.paired.tally import Sums

PRIOR_COUNT = 10
BETS = 0.9 * 2.0 ** (-np.arange(20) / 2)
BET_COSTS = -np.log1p(-BETS) - BETS


def beta_log_e(only_a: Floats, only_b: Floats) -> Floats:
    """The log e-value of 0/1 scores: a Beta(10, 10) mixture against a fair coin on the discordant items."""
    mixture = betaln(PRIOR_COUNT + only_a, PRIOR_COUNT + only_b) - betaln(PRIOR_COUNT, PRIOR_COUNT)
    return np.asarray((only_a + only_b) * np.log(2) + mixture)


def betting_log_e(total: Floats, squares: Floats) -> Floats:
    """The log e-value against a zero mean of x in [−1, 1], from Σx and Σx²: a mixture of two-sided bets."""
    gain = np.multiply.outer(BETS, np.abs(total))
    terms = gain - np.multiply.outer(BET_COSTS, squares)
    peak = terms.max(axis=0)
    terms -= peak
    gain *= -2
    # In place, since a long table of pairs spends most of its time here. An underflow is slow, and adds nothing.
    for exponents in (terms, gain):
        np.exp(np.maximum(exponents, -100, out=exponents), out=exponents)
    gain += 1
    terms *= gain
    # Row by row, so that a pair's last digit does not depend on how many are computed with it.
    return np.asarray(peak + np.log(sum(terms) / (2 * len(BETS))))


def exact_log_e(only_a: Floats, only_b: Floats, n: Floats, trial: Floats) -> Floats:
    """The log capital of the same bets against a `trial` gap of 0/1 scores. `betting_log_e` is a lower bound on it."""
    stakes = np.multiply.outer(np.concatenate([BETS, -BETS]), 1 / (1 + np.abs(trial)))
    tie = 1 - stakes * trial
    terms = only_a * np.log(tie + stakes) + only_b * np.log(tie - stakes) + (n - only_a - only_b) * np.log(tie)
    peak = terms.max(axis=0)
    return np.asarray(peak + np.log(np.exp(np.maximum(terms - peak, -100)).sum(axis=0) / len(terms)))


@dataclass(frozen=True)
class Evidence:
    """What the e-processes need of each pair: differences within ±`width`, with this mean square.

    `binary` says that they are −1, 0 or 1, where the Beta e-value and the exact capital are the sharper.
    """

    gap: Estimate
    mean_square: Floats
    width: Floats
    binary: bool

    @classmethod
    def of(cls, differences: Sums, gap: Estimate, width: float, *, macro: bool, binary: bool) -> "Evidence":
        """Under a macro average each item is weighted by N/(G·n_g), so that the plain mean is the gap."""
        weights = np.ones_like(differences.n)
        if macro:
            weights = divide(divide(gap.n, differences.clusters)[:, None], differences.n, 0.0)
        mean_square = divide((weights**2 * differences.about_zero().squares).sum(axis=1), gap.n)
        return cls(gap, mean_square, width * weights.max(axis=1), binary and not macro)

    def log_e(self) -> Floats:
        """The evidence against a zero gap."""
        return self._log_e(self.gap.n, self.gap.n * np.abs(self.gap.mean))

    def required_items(self, alpha: float, power: float) -> Floats:
        """The smallest n ≥ (u + z_β)²σ²/δ², where u is the z at which the e-value reaches 1/α.

        That holds when a lead of nδ − z_β·σ√n is enough evidence, so u itself is never solved for.
        It is infinite for a gap so small that even the smallest bet loses.
        """
        tied = self.gap.mean == 0
        gap, shortfall = np.abs(self.gap.mean), ndtri(power) * np.sqrt(self.gap.variance)

        # The Beta threshold is stated as (b − c)/√M, whose unit is the root mean square and not σ.
        stretch = np.sqrt(divide(self.mean_square, self.gap.variance, 1e12)) if self.binary else 1.0

        def enough(log_n: Floats) -> Bools:
            n = np.exp(log_n)
            lead = stretch * np.maximum(n * gap - shortfall * np.sqrt(n), 0)
            return self._log_e(n, lead) >= -math.log(alpha)

        least = np.full_like(gap, np.log(MIN_ITEMS))
        low, high, unreached = _bracket(enough, least, hopeless=tied | np.isnan(gap + shortfall))
        needed = np.where(enough(least), MIN_ITEMS, np.exp(bisect(enough, low, high)))
        return np.where(tied | unreached, np.inf, needed)

    def interval(self, alpha: float, limit: float) -> Interval:
        """The gaps within ±`limit` that the betting e-value does not reject."""
        n, mean = self.gap.n, self.gap.mean
        if self.binary:
            either, lead = (np.rint(np.nan_to_num(n * x)) for x in (self.mean_square, mean))
            return _exact_interval((either + lead) / 2, (either - lead) / 2, n, alpha)

        def rejected(trial: Floats) -> Bools:
            reach = self.width + np.abs(trial)
            squares = n * np.maximum(self.mean_square - 2 * trial * mean + trial**2, 0)
            return betting_log_e(divide(n * (mean - trial), reach), divide(squares, reach**2)) >= -math.log(alpha)

        low, high = bisect(rejected, mean, np.array([[-limit], [limit]]))
        return low, high

    def _log_e(self, n: Floats, lead: Floats) -> Floats:
        squares = n * self.mean_square
        if self.binary:
            lead = np.minimum(lead, squares)
            return beta_log_e((squares + lead) / 2, (squares - lead) / 2)
        return betting_log_e(divide(lead, self.width), divide(squares, self.width**2))


def _exact_interval(only_a: Floats, only_b: Floats, n: Floats, alpha: float) -> Interval:
    # The pairs of a large board share few different counts.
    (b, c, n), of_pair = np.unique([only_a, only_b, n], axis=1, return_inverse=True)
    ends = bisect(
        lambda trial: exact_log_e(b, c, n, trial) >= -math.log(alpha), divide(b - c, n), np.array([[-1], [1]])
    )
    return ends[0, of_pair.ravel()], ends[1, of_pair.ravel()]


def _bracket(holds: Callable[[Floats], Bools], start: Floats, hopeless: Bools) -> tuple[Floats, Floats, Bools]:
    """Step each row's log size up until the condition holds. Return the last two steps, and where it never did."""
    step, high = 4.0, start
    for _ in range(40):
        short = ~(holds(high) | hopeless)
        if not short.any():
            break
        high = high + step * short
    return high - step, high, short
