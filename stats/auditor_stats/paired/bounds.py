"""What two published scores say of their paired gap, where the items are not known.

Every figure has a worst end, at which the models differ on as many items as their scores allow, and a best end.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy.special import ndtr

from auditor_stats.base.arrays import Bools, Floats, Ints, divide
from auditor_stats.base.least import MIN_ITEMS
from auditor_stats.paired.intervals import Interval, bonett_price
from auditor_stats.paired.sample_size import critical_z, size_constant
from auditor_stats.paired.significance import mcnemar_mid_p, sign_test_floor, t_test

# In items. It keeps a score that lies exactly between two roundings with both.
SLACK = 1e-7


def fitting_counts(low: Floats, high: Floats, n: Floats) -> Interval:
    """The least and the most right answers of n whose share is from `low` to `high`. If none is, they cross."""
    return np.maximum(np.ceil(low * n - SLACK), 0), np.minimum(np.floor(high * n + SLACK), n)


class Margins(NamedTuple):
    """What is known of each model's score: it lies from `low` to `high`, and is a mean of `n` items, or 0 if unknown.

    Where `shares`, each item scores from 0 to 1 and weighs at most `weight` times the average. Where `counted` too,
    it scores 0 or 1, and both ends are counts over n. `error` is a stated standard error, or NaN.
    """

    low: Floats
    high: Floats
    n: Floats
    shares: Bools
    counted: Bools
    weight: Floats
    error: Floats

    def take(self, models: Ints) -> "Margins":
        columns: list[Any] = list(self)
        return Margins(*(column[models] for column in columns))

    def largest_error(self) -> Floats:
        """NaN where nothing limits it. One more win and loss keep a perfect score from having none."""
        nearest_half = np.clip(0.5, self.low, self.high)
        share = (nearest_half * self.n + 1) / (self.n + 2)
        by_size = np.sqrt(divide(np.where(self.shares, self.weight * share - share**2, np.nan), self.n - 1))
        return np.fmax(by_size, self.error)


@dataclass(frozen=True)
class GapBounds:
    """Of some pairs of models. The ends are sharp where both are `counted` on the same number of items."""

    a: Margins
    b: Margins

    @cached_property
    def n(self) -> Floats:
        return np.minimum(self.a.n, self.b.n)

    @cached_property
    def degrees(self) -> Floats:
        return np.maximum(self.n - 1, 1)

    @cached_property
    def paired(self) -> Bools:
        return np.asarray(self.a.shares & self.b.shares & (self.a.n == self.b.n))

    @cached_property
    def sharp(self) -> Bools:
        return self.paired & self.a.counted & self.b.counted

    @cached_property
    def least(self) -> Floats:
        """The smallest size of the gap that rounding allows."""
        return np.maximum(np.maximum(self.a.low - self.b.high, self.b.low - self.a.high), 0)

    @cached_property
    def greatest(self) -> Floats:
        return np.maximum(self.a.high - self.b.low, self.b.high - self.a.low)

    @cached_property
    def discordance(self) -> Floats:
        """The largest share of items on which the two can differ, at the least gap."""
        both = np.maximum(self.a.low, self.b.low) + np.minimum(self.a.high, self.b.high)
        return np.asarray(np.clip(np.minimum(both, 2 - both), 0, 1))

    @cached_property
    def error(self) -> Floats:
        """The gap's largest standard error. Whatever two scores share, it is at most the sum of their own."""
        variance = np.maximum(self.a.weight, self.b.weight) * self.discordance - self.least**2
        # An unknown size is 0.
        by_size = np.sqrt(divide(np.maximum(variance, 0), np.maximum(self.n - 1 + self.sharp, 0)))
        apart = self.a.largest_error() + self.b.largest_error()
        stated = ~np.isnan(self.a.error) | ~np.isnan(self.b.error)
        return np.where(self.paired & ~stated, by_size, np.where(np.isnan(apart), np.inf, apart))

    def p_high(self) -> Floats:
        p, sharp, sized = np.empty(len(self.n)), self.sharp, ~self.sharp & (self.n > 0)
        either, lead = (np.rint(share[sharp] * self.n[sharp]) for share in (self.discordance, self.least))
        p[sharp] = mcnemar_mid_p((either + lead) / 2, np.maximum(either - lead, 0) / 2)
        by_t = t_test(self.least[sized], self.error[sized], self.degrees[sized])
        # A gap that is the same on every item gets the sign test, which can be the weaker.
        p[sized] = np.maximum(by_t, sign_test_floor(self.n[sized]))
        rest = self.n == 0
        p[rest] = 2 * ndtr(-divide(self.least[rest], self.error[rest], 0.0))
        return p

    def p_low(self) -> Floats:
        """At best the leader wins every item on which the two differ. Fractions can differ by a constant."""
        return np.where(self.sharp, np.exp2(-np.rint(self.greatest * self.n * self.sharp)), 0.0)

    def q_low(self, alpha: Floats | float, power: float) -> Floats:
        return self._q(self.least, self.error**2, alpha, power)

    def q_high(self, alpha: Floats | float, power: float) -> Floats:
        variance = np.where(self.sharp, self.greatest * (1 - self.greatest), 0)
        return self._q(self.greatest, divide(variance, self.n, 0.0), alpha, power)

    def interval(self, alpha: float) -> Interval:
        """Of a's lead over b: from the worst end of the lowest lead that rounding allows, to that of the highest."""
        a, b, ends = self.a, self.b, []
        half = self.error * np.where(self.n > 1, critical_z(alpha, self.degrees), critical_z(alpha))
        for side, (of_a, of_b) in enumerate(((a.low, b.high), (a.high, b.low))):
            x, y = (np.where(self.sharp, share, 0) for share in (of_a, of_b))
            by_counts = bonett_price(np.minimum(x, 1 - y) * self.n, np.minimum(y, 1 - x) * self.n, self.n, alpha)
            ends.append(np.where(self.sharp, by_counts[side], of_a - of_b + (2 * side - 1) * half))
        return ends[0], ends[1]

    def highest_low(self, alpha: float) -> Floats:
        """The lower end of the interval of a's lead, where the two differ on as few items as they can."""
        lead = self.a.high - self.b.low
        wins, losses = (np.maximum(side * lead, 0) * self.n * self.sharp for side in (1, -1))
        return np.where(self.sharp, bonett_price(wins, losses, self.n, alpha)[0], lead)

    def largest_rho(self) -> Floats:
        """Fréchet's limit for right-or-wrong items, at the least gap."""
        ahead, behind = np.maximum(self.a.low, self.b.low), np.minimum(self.a.high, self.b.high)
        return np.sqrt(np.where(self.sharp, divide(behind * (1 - ahead), ahead * (1 - behind), 1.0), 1))

    def rho_needed(self, alpha: Floats | float, power: float) -> Floats:
        """The correlation of the item scores at which the least gap has q = 1. NaN where their spreads are unknown."""
        a, b = self.a, self.b
        ahead = a.low > b.high
        shares = (np.where(self.sharp, x, 0) for x in (np.where(ahead, a.low, a.high), np.where(ahead, b.high, b.low)))
        by_counts = [np.sqrt(divide(share * (1 - share), self.n)) for share in shares]
        stated = ~np.isnan(a.error + b.error) & (a.n == b.n)
        of_a, of_b = np.where(self.sharp, by_counts, np.where(stated, [a.largest_error(), b.largest_error()], np.nan))
        return divide(of_a**2 + of_b**2 - self.least**2 / size_constant(alpha, power), 2 * of_a * of_b)

    def _q(self, gap: Floats, squared_error: Floats, alpha: Floats | float, power: float) -> Floats:
        """As on items, no gap is taken to need under `MIN_ITEMS`."""
        q = divide(gap**2, size_constant(alpha, power) * squared_error, np.where(gap > 0, np.inf, 0.0))
        return np.minimum(q, np.where(self.n > 0, self.n / MIN_ITEMS, np.inf))


@dataclass(frozen=True)
class MeanGapBounds(GapBounds):
    """Of the unweighted mean of some benchmarks, which share no items. Each of those `parts` is at its worst case."""

    parts: Sequence[GapBounds]

    @cached_property
    def error(self) -> Floats:
        return error_of_mean([part.error for part in self.parts])

    @cached_property
    def degrees(self) -> Floats:
        """Welch's are never fewer than those of the smallest part."""
        return np.asarray(np.min([part.degrees for part in self.parts], axis=0))


def error_of_mean(errors: Sequence[Floats]) -> Floats:
    """Of independent figures."""
    return np.asarray(np.linalg.norm(errors, axis=0) / len(errors))
