import doctest
from functools import partial

import numpy as np
import pytest
from pytest import approx
from scipy import stats

from auditor_stats.alignment import budget
from auditor_stats.base.problems import AnalysisError
from auditor_stats.comparison import compare, one_factor
from auditor_stats.ppi import hypotheses as ppi
from auditor_stats.ppi.board import judged_board
from tests.boards import codes
from tests.stats.judged_data import KINDS, plain, simulated

TESTS = {
    "paired t": (ppi.ppi_ttest_rel, 2),
    "Welch": (ppi.ppi_ttest_ind, 2),
    "Student": (partial(ppi.ppi_ttest_ind, equal_var=True), 2),
    "Wilcoxon": (ppi.ppi_wilcoxon, 2),
    "Mann-Whitney": (ppi.ppi_mannwhitneyu, 2),
    "one-way": (ppi.ppi_f_oneway, 3),
    "repeated": (ppi.ppi_anova_rm, 3),
    "Friedman": (ppi.ppi_friedman, 3),
    "Kruskal-Wallis": (ppi.ppi_kruskal, 3),
}
each_test = pytest.mark.parametrize(("test", "models"), TESTS.values(), ids=TESTS)
FIRST, SECOND = np.array([0]), np.array([1])


@pytest.mark.parametrize("module", [ppi, one_factor, budget])
def test_the_worked_examples(module):
    outcome = doctest.testmod(module)
    assert outcome.attempted
    assert not outcome.failed


@each_test
@pytest.mark.parametrize("kind", KINDS)
def test_item_order_never_matters_and_alpha_always_does(test, models, kind):
    judge, human, _ = simulated(kind=kind, models=models)
    order = np.random.default_rng(0).permutation(judge.shape[1])
    result = test(*judge, human=human)
    assert test(*judge[:, order], human=human[:, order]) == result
    assert (np.diff(test(*judge, human=human, alpha=0.1).interval) < np.diff(result.interval)).all()
    assert test(*judge[::-1], human=human[::-1]).pvalue == approx(result.pvalue, rel=0.1, abs=1e-4)


@each_test
def test_a_bias_is_not_a_finding_but_a_gap_is(test, models):
    judge, human, _ = simulated(models=models, items=600, labels=60, bias=0.6, spacing=0)
    assert test(*judge, human=judge).pvalue < 1e-6
    assert test(*judge, human=human).pvalue > 0.05
    judge, human, _ = simulated(models=models, items=600, labels=60, bias=-0.6, spacing=0.6)
    assert test(*judge, human=human).pvalue < 0.01


@each_test
def test_constant_scores(test, models):
    judge, human, _ = simulated(models=models)
    result = test(*np.full_like(judge, 3), human=human)
    assert (result.weight, codes(result)) == (0, ["constant_judge"])
    assert test(*np.ones_like(judge), human=human * 0 + 1).pvalue == 1
    ahead = np.arange(models)[:, None] == 0
    assert test(*(judge * 0 + ahead), human=human * 0 + ahead).pvalue < 1e-6


@each_test
def test_bad_input(test, models):
    judge, human, truth = simulated(models=models)
    for labels, message in (
        (human[:1], "one for each"),
        (np.where(np.arange(120) < 9, truth, np.nan), "sample 1 has 9"),
    ):
        with pytest.raises(AnalysisError, match=message):
            test(*judge, human=labels)
    with pytest.raises(AnalysisError, match="outside the range"):
        test(*judge, human=human + 1, score_range=(1, 5))
    with pytest.raises(AnalysisError, match="hold NaN"):
        test(*human, human=human)


def test_with_every_label_the_tests_are_the_classical_ones():
    judge, _, truth = simulated(kind="unbounded", models=2, items=50)
    found = ppi.ppi_ttest_rel(*judge, human=truth, guard=False)
    assert [found.statistic, found.pvalue] == approx(list(stats.ttest_rel(*truth)))
    a, b = truth[0], 2 * truth[1, :20] - 50
    for equal_var in (True, False):
        found = ppi.ppi_ttest_ind(judge[0], judge[1, :20], human=(a, b), equal_var=equal_var, guard=False)
        expected = stats.ttest_ind(a, b, equal_var=equal_var)
        assert [found.pvalue, found.df, *found.interval] == approx(
            [expected.pvalue, expected.df, *expected.confidence_interval()]
        )
    assert ppi.ppi_mannwhitneyu(a, b, human=(a, b)).pvalue == approx(stats.brunnermunzel(a, b).pvalue)
    expected = stats.wilcoxon(*truth, method="approx").zstatistic
    assert abs(ppi.ppi_wilcoxon(*judge, human=truth).statistic) == approx(abs(expected))


def test_on_two_samples_the_omnibus_tests_are_the_two_sample_ones():
    judge, human, _ = simulated(models=2)
    for omnibus, pair in ((ppi.ppi_f_oneway, ppi.ppi_ttest_ind), (ppi.ppi_kruskal, ppi.ppi_mannwhitneyu)):
        assert omnibus(*judge, human=human).statistic == approx(pair(*judge, human=human).statistic ** 2)
    given = {"human": human, "score_range": (1, 5)}
    paired = ppi.ppi_ttest_rel(*judge, **given)
    assert ppi.ppi_anova_rm(*judge, **given).statistic == approx(paired.statistic**2, rel=0.03)
    assert compare(judge, **given).pairs.p_value[0] == approx(paired.pvalue)


def test_a_board_against_the_formulas():
    judge, human, _ = simulated(models=2, items=400, labels=50, spacing=0.25)
    judge[0, :30] = np.nan
    gap = judged_board(judge, human, score_range=(1, 5)).gaps(FIRST, SECOND)
    judged, labels = (judge[0] - judge[1])[30:], (human[0] - human[1])[30:]
    y, f, u = labels[~np.isnan(labels)], judged[~np.isnan(labels)], judged[np.isnan(labels)]
    n, weight, shift = len(y), gap.weight[0], u.mean() - f.mean()

    def raw(rows):
        return np.clip(np.cov(y[rows], f[rows])[0, 1] / (f[rows].var(ddof=1) + n * u.var(ddof=1) / len(u)), 0, 1)

    resampled = np.array([raw(rows) for rows in np.random.default_rng(1).integers(0, n, (2000, n))])
    assert weight == approx((n * raw(np.arange(n)) + 20 * (resampled >= 0.5).mean()) / (n + 20), abs=0.02)
    assert [gap.n[0], gap.n_labels[0], gap.df[0], gap.mean[0]] == approx([370, n, n - 1, y.mean() + weight * shift])
    variance = (y - weight * f).var(ddof=1) / n + weight**2 * (u.var(ddof=1) / len(u) + 4 / (n * (n + 2)))
    assert gap.variance[0] == approx(variance + shift**2 * resampled.var(), rel=0.01)


@pytest.mark.parametrize("level", [0.05, 0.001])
def test_labels_needed_is_the_fewest_that_suffice(level):
    judge, human, _ = simulated(models=8, items=300, spacing=0.15)
    a, b = np.triu_indices(8, 1)
    board = judged_board(judge, human, score_range=(1, 5))
    gaps = board.gaps(a, b, level=level, power=0.9)
    n, rho2 = np.arange(15, 301)[:, None], gaps.correlation**2
    spread, labels = np.nanvar(human[a] - human[b], axis=1, ddof=1), gaps.n_labels
    in_use = labels * (gaps.variance - spread * rho2 / 300) - 4 * gaps.weight**2 / (labels + 2)
    variance = np.maximum(spread * (1 - rho2), in_use) / n + spread * rho2 / 300
    variance += 4 * gaps.weight**2 / (n * (n + 2))
    ahead, behind = np.where(gaps.mean > 0, board.mean[[a, b]], board.mean[[b, a]])
    mostly_tied = (human[a] == human[b]).sum(axis=1) >= 20
    unseen = (1 - level ** (1 / n)) * np.maximum(ahead - 1, 5 - behind) * mostly_tied
    critical = np.maximum(stats.t.ppf(1 - level / 2, n - 1) * variance**0.5, unseen)
    enough = critical + stats.t.ppf(0.9, n - 1) * variance**0.5 <= np.abs(gaps.mean)
    assert gaps.labels_needed.tolist() == np.where(enough, n, np.inf).min(axis=0).tolist()
    assert 0 < np.isinf(gaps.labels_needed).sum() < len(a)


def test_a_board_pair_with_too_few_shared_labels_has_only_counts():
    judge, _, truth = simulated()
    human = np.where((np.arange(120) < 30) ^ (np.arange(3) == 2)[:, None], truth, np.nan)
    board = judged_board(judge, human)
    gaps = board.gaps(*np.triu_indices(3, 1))
    assert gaps.n_labels.tolist() == [30, 0, 0]
    for column in (gaps.mean, gaps.variance, gaps.df, gaps.p_value, gaps.ci_low, gaps.labels_needed):
        assert np.isnan(column).tolist() == [False, True, True]
    assert board.gaps(FIRST[:0], SECOND[:0]).mean.size == 0
    assert plain(judged_board(judge[:, ::-1], human[:, ::-1])) == plain(board)
    assert (judged_board(judge, human, alpha=0.1).ci_low > board.ci_low).all()
    human[1] = np.nan
    with pytest.raises(AnalysisError, match="B has 0"):
        judged_board(judge, human, names="ABC")
