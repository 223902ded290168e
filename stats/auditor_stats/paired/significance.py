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


def t_test(mean: Floats, se: Floats, df: Floats) -> Floats:
    """Student's test against zero. With no error, p is 1 for a zero mean and 0 for any other."""
    t = divide(np.abs(mean), se, np.where(mean == 0, 0.0, np.inf))
    return np.asarray(2 * stdtr(df, -t))
