"""Which items changed, against Fisher's test and against every way of dealing the runs out."""

from itertools import combinations

import numpy as np
import pytest
from scipy.stats import fisher_exact

from auditor_stats.paired.flips import TAIL, flips


def runs(right, of):
    return (np.arange(of)[:, None] < np.array(right)).astype(float)


@pytest.mark.parametrize(("k_old", "k_new"), [(1, 1), (1, 3), (3, 3), (12, 9)])
def test_a_change_is_steady_if_the_runs_part_or_fisher_rejects(k_old, k_new):
    old, new = np.divmod(np.arange((k_old + 1) * (k_new + 1)), k_new + 1)
    expected = [
        (a, b) in ((k_old, 0), (0, k_new))
        or min(fisher_exact([[a, k_old - a], [b, k_new - b]], way).pvalue for way in ("less", "greater")) <= TAIL
        for a, b in zip(old, new, strict=True)
    ]
    found = flips(runs(old, k_old), runs(new, k_new))
    assert found.steady.tolist() == expected
    assert found.change == pytest.approx(new / k_new - old / k_old)


@pytest.mark.parametrize("values", [(0, 1), (1, 2, 3, 4, 5)])
def test_the_chance_is_the_share_of_deals_that_look_steady(values):
    pooled = np.random.default_rng(0).choice(values, (5, 300)).astype(float)
    deals = [np.isin(range(5), old) for old in combinations(range(5), 2)]
    share = np.mean([flips(pooled[old], pooled[~old]).steady for old in deals], axis=0)
    assert share.sum() > 5
    assert flips(pooled[:2], pooled[2:]).chance == pytest.approx(share)


def test_missing_items_and_the_last_bits_are_no_change():
    found = flips(np.array([[0.1 + 0.2, 1, np.nan, 0.5]]), np.array([[0.3, np.nan, 1, 0.5000001]]))
    assert found.steady.tolist() == [False, False, False, True]
