import numpy as np
import pytest
from pytest import approx
from scipy import stats

from auditor_stats.alignment import judge_alignment, label_worth
from auditor_stats.alignment.agreement import measures
from auditor_stats.base.problems import AnalysisError
from tests.boards import codes
from tests.stats.judged_data import KINDS, plain, simulated


def test_weighted_measures_are_those_of_the_resample():
    f, _, y = (table[0] for table in simulated(items=40))
    counts = np.random.default_rng(0).multinomial(40, [1 / 40] * 40)
    found = measures(y, f, counts[None] * 1.0)
    y, f = np.repeat(y, counts), np.repeat(f, counts)
    assert found["spearman"] == approx(stats.spearmanr(y, f).statistic)
    assert found["pearson"] == approx(stats.pearsonr(y, f).statistic)
    assert found["weighted_kappa"] == approx(1 - np.mean((y - f) ** 2) / np.mean((y[:, None] - f) ** 2))


@pytest.mark.parametrize("kind", KINDS)
def test_alpha_moves_every_interval_and_order_only_the_runs_test(kind):
    judge, human, _ = simulated(kind=kind)
    wide, narrow = (judge_alignment(judge, human, score_range=KINDS[kind], alpha=alpha) for alpha in (0.05, 0.1))
    for outer, inner in zip(wide.agreement, narrow.agreement, strict=True):
        assert outer.ci_low < inner.ci_low < inner.value < inner.ci_high < outer.ci_high
    assert (wide.models.bias_low < narrow.models.bias_low).all()
    order = np.argsort(np.isnan(human[0]))
    first = judge_alignment(judge[:, order], human[:, order], score_range=KINDS[kind])
    assert plain([first.agreement, first.models, first.pairs]) == plain([wide.agreement, wide.models, wide.pairs])
    assert (wide.looks_random, first.looks_random) == (True, False)
    assert "labels_not_random" in codes(first)


def test_a_shared_bias_is_reported_and_a_varying_one_is_flagged():
    judge, human, _ = simulated(kind="unbounded")
    shared = judge_alignment(judge + 20, human)
    assert ((shared.models.bias_low > 17) & (shared.models.bias_high < 23)).all()
    assert codes(shared) == []
    judge[1] += 5
    assert "for B." in judge_alignment(judge, human, names="ABC").warnings[0].message
    errors = (judge - human)[:2, ~np.isnan(human[0])]
    assert judge_alignment(judge[:2], human[:2]).bias_varies_p_value == approx(
        stats.ttest_rel(*errors).pvalue, rel=1e-6
    )


def test_labels_chosen_by_score_or_by_topic_are_noticed():
    judge, human, truth = simulated(items=300)
    assert judge_alignment(judge, np.where(judge.mean(axis=0) < 2.1, truth, np.nan)).randomness[0].flagged
    places = np.arange(300)
    columns = {"topic": np.where(np.isnan(human[0]) & (places % 2 == 0), "law", "maths"), "id": places.astype(str)}
    report = judge_alignment(judge, human, columns=columns | {"length": places % 7}, selection="manual")
    assert [check.column for check in report.randomness if check.flagged] == ["topic"]
    assert codes(report) == ["labels_not_random", "label_selection"]


def test_perfect_constant_and_contrary_judges():
    _, human, truth = simulated(kind="binary")
    kappa, share = judge_alignment(truth, human).agreement[:2]
    assert (kappa.value, kappa.wording, share.value) == (approx(1), "almost perfect", 1)
    assert kappa.ci_low is None
    assert share.ci_low < 0.95
    for judge, code in ((np.ones_like(truth), "constant_judge"), (1 - truth, "weak_judge")):
        report = judge_alignment(judge, human)
        assert report.models.effective_labels.tolist() == [40] * 3
        assert code in codes(report)
    assert judge_alignment(truth[:1], truth[:1]).randomness == ()


def test_a_labelling_budget():
    assert label_worth(30, 0, 300).effective_labels == 30
    assert label_worth(30, 1, 300).effective_labels == approx(300)
    budget = label_worth(30, 0.4, 300)
    assert [budget.width_ratio, budget.mde_sd / budget.labels_only_mde_sd, budget.most_effective_labels] == approx(
        [0.8, 0.8, 50]
    )
    for arguments in ((10, 0.4, 300), (400, 0.4, 300), (30, 1.2, 300)):
        with pytest.raises(AnalysisError):
            label_worth(*arguments)
