"""What few items miss: a long tail, and how near to its bound a proportion may be."""

import numpy as np
import pytest
from pytest import approx
from scipy import stats

from auditor_stats.comparison import compare
from auditor_stats.paired.intervals import wilson
from auditor_stats.ppi.board import judged_board
from auditor_stats.ppi.hypotheses import ppi_ttest_ind, ppi_ttest_rel
from auditor_stats.small_samples.intervals import limit_beyond_wilson
from tests.boards import codes

# The quantiles of a skewed law, and differences from them that are symmetric about 2.
SKEWED = stats.lognorm.ppf((np.arange(30) + 0.5) / 30, 1)
STEPS = np.tile([1.9, 2.0, 2.1], 10)


def right(*counts, n=15):
    return [np.arange(n) < count for count in counts]


@pytest.mark.parametrize("n", [15, 20, 30, 100, 300])
def test_the_warned_limit_lifts_wilsons_least_coverage_over_90_percent(n):
    def least_coverage(low, high):
        # Coverage is least just outside a limit.
        truth = np.concatenate([low[1:] - 1e-10, high[:-1] + 1e-10])[:, None]
        return (stats.binom.pmf(counts, n, truth) * ((low <= truth) & (truth <= high))).sum(axis=1).min()

    counts, items = np.arange(n + 1), np.full(n + 1, float(n))
    (low, high), limit = wilson(counts / n, items, 0.05), limit_beyond_wilson(counts / n, items, 0.05)
    assert np.flatnonzero(~np.isnan(limit)).tolist() == [1, 2, n - 2, n - 1]
    assert limit[2] == approx(stats.binomtest(2, n, alternative="greater").proportion_ci().low)
    assert least_coverage(low, high) < 0.84
    assert least_coverage(np.fmin(low, limit), np.fmax(high, limit)) > 0.91


def test_one_or_two_failures_or_successes_get_the_exact_limit_in_a_warning():
    [warning] = compare(right(14, 8, 2), names=["a", "b", "c"]).warnings
    assert warning.code == "wilson_short"
    assert "a (93.3%) could be as high as 99.66%, c (13.3%) could be as low as 2.4%." in warning.message
    assert "99.9949%" in compare(right(999, 500, n=1000)).warnings[0].message
    assert codes(compare(right(15, 12, 3))) == codes(compare(right(14, 8), interval="t")) == []


def test_few_labels_with_one_failure_get_the_warning():
    human = np.where(np.arange(100) < 20, right(19, 10, n=100), np.nan)
    assert "wilson_short" in codes(compare(np.ones((2, 100)), human))


@pytest.mark.parametrize("sign", [1, -1])
def test_skewed_scores_lengthen_only_the_far_side_of_a_symmetric_gap(sign):
    scores = sign * np.array([SKEWED + STEPS, SKEWED])
    guarded, plain = compare(scores).pairs, stats.ttest_rel(*scores)
    near, far = (guarded.ci_low[0], guarded.ci_high[0])[::sign]
    assert guarded.p_value[0] == approx(plain.pvalue, rel=1e-6, abs=0)
    assert near == approx(plain.confidence_interval()[::sign][0])
    t, skew = stats.t.ppf(0.975, 29), abs(stats.skew(scores, axis=1).mean()) * (29 / 30) ** 1.5 / np.sqrt(30)
    assert sign * far == approx(2 + stats.sem(STEPS) * (t + 3 * skew * (15 / 30) * (2 * t**2 + 1) / 6))
    unguarded = compare(scores, guard=False).pairs
    assert [unguarded.ci_low[0], unguarded.ci_high[0]] == approx(plain.confidence_interval())


def test_skew_that_chance_explains_leaves_a_gap_alone():
    scores = np.array([SKEWED**0.1 * 10 + STEPS, SKEWED**0.1 * 10])
    pairs = compare(scores).pairs
    assert [pairs.ci_low[0], pairs.ci_high[0]] == approx(stats.ttest_rel(*scores).confidence_interval())


def test_unpaired_and_judged_gaps_allow_for_the_tail_too():
    # A shifted copy has the same skewness, so that of the gap is zero.
    scores = np.array([SKEWED + 2, SKEWED])
    judge, human = np.ones((2, 60)), np.pad(scores, ((0, 0), (0, 30)), constant_values=np.nan)
    paired = human + np.resize(STEPS, 60) * [[1], [0]]
    columns = [
        compare(scores, paired=False).pairs,
        compare(judge, paired).pairs,
        judged_board(judge, paired).gaps(np.array([0]), np.array([1])),
    ]
    found = [(gap, pairs.ci_low[0], pairs.ci_high[0]) for gap, pairs in zip((2, 4, 4), columns, strict=True)]
    found += [(2, *ppi_ttest_ind(*judge, human=human).interval), (4, *ppi_ttest_rel(*judge, human=paired).interval)]
    for gap, low, high in found:
        assert high - gap > 1.2 * (gap - low) > 0
