"""Two-sided tests of a paired gap."""

import numpy as np
from scipy.special import bdtr, gammaln, stdtr

from auditor_stats.base.arrays import Floats, divide
from auditor_stats.paired.tally import Sums


def discordant_counts(differences: Sums) -> tuple[Floats, Floats]:
    """For 0/1 scores, the items that only a and only b got right."""
    lead, either = differences.total.sum(axis=1), differences.squares.sum(axis=1)
    return (either + lead) / 2, (either - lead) / 2


def mcnemar_mid_p(only_a: Floats, only_b: Floats) -> Floats:
    """McNemar's exact test, with half of the observed outcome's probability."""
    fewer, either = np.minimum(only_a, only_b), only_a + only_b
    log_ways = gammaln(either + 1) - gammaln(fewer + 1) - gammaln(either - fewer + 1)
    p = 2 * bdtr(fewer, either.astype(np.int64), 0.5) - np.exp(log_ways - either * np.log(2))
    return np.where(only_a == only_b, 1.0, np.clip(p, 0, 1))


def sign_test_floor(n: Floats | float) -> Floats:
    """The two-sided p-value of n wins out of n."""
    return np.asarray(np.minimum(np.exp2(1 - n), 1))


def t_test(mean: Floats, se: Floats, df: Floats) -> Floats:
    """Student's test against zero. A constant sample has no error to go by, and gets the exact sign test."""
    p = 2 * stdtr(df, -divide(np.abs(mean), se, 0.0))
    return np.where((se == 0) & (mean != 0), sign_test_floor(df + 1), p)
