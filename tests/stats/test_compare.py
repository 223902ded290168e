import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy import stats
from statsmodels.stats.anova import AnovaRM
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.oneway import anova_oneway

from auditor_stats.base.problems import AnalysisError
from auditor_stats.comparison import compare, compare_factors, pareto_front
from auditor_stats.small_samples.ranks import signed_rank
from tests.boards import codes
from tests.stats.judged_data import KINDS, plain, simulated

CORRECTIONS = [None, "bonferroni", "holm", "shaffer", "bh"]
designs = pytest.mark.parametrize(("kind", "paired", "judged"), list(itertools.product(KINDS, *[(True, False)] * 2)))


@pytest.mark.parametrize(
    ("kind", "paired", "expected"),
    [
        ("binary", True, "wilson bonett-price mcnemar sidak cochran-q"),
        ("likert", True, "logit-t logit-t logit-t sidak rm-anova"),
        ("continuous", False, "logit-t welch welch bonferroni box-anova"),
        ("unbounded", True, "t t t sidak rm-anova"),
        ("binary", False, "wilson agresti-caffo agresti-caffo bonferroni anova"),
    ],
)
def test_routing(kind, paired, expected):
    methods = compare(simulated(kind=kind)[2], score_range=KINDS[kind], paired=paired).methods
    steps = methods.mean_interval, methods.pair_interval, methods.test, methods.correction, methods.omnibus
    assert (methods.score_type.name, " ".join(step.name for step in steps)) == (kind, expected)
    assert "mean" in methods.test.tests


def test_textbook_figures_match_scipy_and_statsmodels():
    scores = simulated(kind="unbounded", models=4, items=30)[2] * [[1], [1.1], [1], [0.9]]
    result = compare(scores, guard=False)
    p = [stats.ttest_rel(a, b).pvalue for a, b in itertools.combinations(scores, 2)]
    assert result.pairs.p_value == approx(p)
    for ours, theirs in (("sidak", "sidak"), ("holm", "holm"), ("bh", "fdr_bh")):
        assert compare(scores, guard=False, correction=ours).pairs.p_adjusted == approx(
            multipletests(p, method=theirs)[1]
        )
    long = pd.DataFrame(scores).stack().rename_axis(["model", "item"]).rename("score").reset_index()
    assert result.omnibus.statistic == approx(
        AnovaRM(long, "score", "item", ["model"]).fit().anova_table["F Value"].iloc[0]
    )
    box = anova_oneway(list(scores), use_var="bf")
    unpaired = compare(scores, paired=False, guard=False).omnibus
    assert [unpaired.statistic, *unpaired.df, unpaired.p_value] == approx([box.statistic, *box.df, box.pvalue])


def test_the_signed_rank_test_is_exact_with_ties_and_ignores_the_unit():
    gaps = np.array([1, 1, 2, -1, 0, 3, 2, -2, 1, 0, 1.0])
    ranks = stats.rankdata(np.abs(gaps[gaps != 0]))
    sums = np.abs(np.array(list(itertools.product((-1, 1), repeat=len(ranks)))) @ ranks)
    assert signed_rank(gaps)[0] == approx((sums >= abs(ranks @ np.sign(gaps[gaps != 0]))).mean())
    scores = simulated(items=40)[2]
    assert compare(scores / 10 + 0.1, test="wilcoxon").pairs.p_value == approx(
        compare(scores, test="wilcoxon").pairs.p_value
    )


@given(st.integers(0, 10**6), st.sampled_from(list(KINDS)), st.booleans(), st.booleans(), st.sampled_from(CORRECTIONS))
def test_interval_p_value_and_verdict_agree(seed, kind, paired, judged, correction):
    judge, human, _ = simulated(seed, kind, models=5, items=30, labels=20, spacing=0.5)
    result = compare(judge, human if judged else None, score_range=KINDS[kind], paired=paired, correction=correction)
    pairs = result.pairs
    margin = np.maximum(pairs.ci_low, -pairs.ci_high)
    assert (pairs.differs == (pairs.p_adjusted <= 0.05)).all()
    assert (margin[~pairs.differs] <= 0).all()
    assert (margin[pairs.differs] >= (0 if correction in ("holm", "shaffer") else 1e-12)).all()
    assert ((pairs.ci_low <= pairs.gap) & (pairs.gap <= pairs.ci_high)).all()


def test_a_rank_test_does_not_decide_about_the_mean():
    gaps = np.repeat([1, 0, -4], [80, 100, 20])
    result = compare([np.where(gaps < 0, 1, 4 + gaps), np.where(gaps < 0, 5, 4)], score_range=(1, 5), test="wilcoxon")
    assert result.pairs.p_value[0] < 0.05
    assert not result.pairs.differs[0]
    assert "rank_test_disagrees" in codes(result)


@designs
def test_the_order_of_items_and_models_does_not_matter(kind, paired, judged):
    judge, human, _ = simulated(kind=kind)
    order = np.random.default_rng(0).permutation(judge.shape[1])

    def run(cells):
        return compare(judge[cells], human[cells] if judged else None, score_range=KINDS[kind], paired=paired)

    assert plain(run(np.s_[:, order])) == plain(run(np.s_[:]))
    assert run(np.s_[::-1]).pairs.ci_low[::-1] == approx(-run(np.s_[:]).pairs.ci_high)


@designs
def test_alpha_moves_every_interval(kind, paired, judged):
    judge, human, _ = simulated(kind=kind)
    given = {"score_range": KINDS[kind], "paired": paired}
    wide, narrow = (compare(judge, human if judged else None, alpha=alpha, **given) for alpha in (0.05, 0.10))
    for outer, inner in ((wide.models, narrow.models), (wide.pairs, narrow.pairs)):
        assert ((outer.ci_low < inner.ci_low) & (inner.ci_high < outer.ci_high)).all()


@pytest.mark.parametrize("options", [{}, {"correction": "romano-wolf"}, {"test": "wilcoxon"}, {"paired": False}])
def test_no_variance_is_not_no_evidence(options):
    ratings = np.arange(40) % 4 + 1
    for scores in ([[1] * 50, [0] * 50], [ratings + 1, ratings], [ratings / 10 + 0.1, ratings / 10]):
        pairs = compare(scores, **options).pairs
        assert pairs.differs[0]
        assert pairs.ci_low[0] > 0
        assert pairs.p_adjusted[0] < (1e-9 if options.get("paired", True) else 0.001)


@pytest.mark.parametrize("correction", [*CORRECTIONS, "romano-wolf"])
def test_every_mixed_pair_of_many_models_is_found(correction):
    perfect = np.arange(34) < 17
    result = compare(np.repeat(perfect[:, None], 30, axis=1), correction=correction)
    assert (result.pairs.differs == (perfect[result.pairs.a] != perfect[result.pairs.b])).all()
    assert (result.models.rank_low[-1], result.models.rank_high[0]) == (18, 17)


def test_a_p_value_that_cannot_reach_the_level_says_so():
    scores = simulated(items=20)[2]
    assert "p_floor" in codes(compare(scores, correction="romano-wolf", alpha=1e-5))
    assert "p_floor" not in codes(compare(scores, correction="romano-wolf"))


def test_scores_near_the_ceiling_leave_room_for_rare_failures():
    scores = np.linspace([0.94, 0.92], [0.96, 0.95], 15).T
    result = compare(scores)
    assert result.models.ci_low[0] == approx(0.95 * 0.05 ** (1 / 15))
    assert "rare_scores" in codes(result)
    assert (result.pairs.differs[0], compare(scores, guard=False).pairs.differs[0]) == (False, True)


def test_the_omnibus_test_is_no_bolder_than_the_guarded_pairs():
    scores = np.linspace([0.94, 0.92, 0.92], [0.96, 0.95, 0.96], 15).T
    assert compare(scores, guard=False).omnibus.p_value < 0.001
    assert compare(scores).omnibus.p_value > 0.05


def test_under_15_items_there_are_only_means_and_gaps():
    result = compare([[1, 0, 1, 1], [0, 0, 1, 0], [0, 0, 0, 0]])
    assert (result.models.mean.tolist(), result.pairs.gap.tolist()) == ([0.75, 0.25, 0], [0.5, 0.75, 0.25])
    assert np.isnan([result.pairs.p_value, result.pairs.ci_low, result.models.ci_low, result.models.rank_low]).all()
    assert (result.omnibus, result.methods.test, codes(result)) == (None, None, ["too_few_items"])
    assert compare([[3.5], [2]]).pairs.gap == [1.5]


def test_a_rating_scale_gets_a_hint():
    assert "rating_scale" in codes(compare(simulated()[2]))
    assert codes(compare(simulated()[2], score_range=(1, 5))) == codes(compare(simulated(kind="unbounded")[2])) == []


def test_small_costs_are_not_taken_for_shares_in_silence():
    quality = simulated(kind="continuous", models=2, items=40, spacing=2)[2]
    cost = quality * [[0.02], [0.002]]
    assert "assumed_range" in codes(pareto_front(quality, cost, lower_is_better=(False, True)))
    front = pareto_front(quality, cost, lower_is_better=(False, True), score_types=(None, "unbounded"))
    assert (front.standing, codes(front)) == (("front", "front"), [])


def test_lower_is_better_turns_the_ranks():
    scores = simulated(kind="unbounded", spacing=2)[2]
    assert compare(scores).models.rank_low.tolist() == [1, 2, 3]
    assert compare(scores, lower_is_better=True).models.rank_high.tolist() == [3, 2, 1]


def test_runs_are_averaged_and_their_stability_is_measured():
    random = np.random.default_rng(0)
    runs = random.normal(0, 2, (2, 2000, 1)) + random.normal(0, 1, (2, 2000, 3))
    runs[0, :500, 0] = np.nan
    result = compare(runs)
    assert result.pairs.ci_low == approx(compare(np.nanmean(runs, axis=2)).pairs.ci_low)
    assert result.models.run_variance == approx([1, 1], abs=0.06)
    assert result.models.stability == approx([0.8, 0.8], abs=0.02)
    binary = simulated(kind="binary")[2]
    assert plain(compare(np.stack([binary] * 3, axis=2)).pairs) == plain(compare(binary).pairs)


def test_labels_undo_a_biased_judge():
    judge, human, _ = simulated(items=600, labels=60, bias=0.6, spacing=0)
    assert compare(judge, score_range=(1, 5)).pairs.differs[:2].all()
    assert not compare(judge, human, score_range=(1, 5)).pairs.differs.any()


@pytest.mark.parametrize("kind", KINDS)
def test_every_item_labelled_gives_the_labels_only_answer(kind):
    judge, _, truth = simulated(kind=kind)
    found, expected = compare(judge, truth, score_range=KINDS[kind]), compare(truth, score_range=KINDS[kind])
    assert (found.methods.judge.name, found.omnibus) == ("labels-only", expected.omnibus)
    assert plain([found.pairs.ci_low, found.models.ci_low]) == plain([expected.pairs.ci_low, expected.models.ci_low])


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("code", ["constant_judge", "weak_judge"])
def test_a_useless_judge_gives_about_the_labels_only_answer(kind, code):
    _, human, truth = simulated(kind=kind, items=300, labels=60)
    judge = np.full_like(truth, truth[0, 0]) if code == "constant_judge" else simulated(1, kind, items=300)[2]
    found = compare(judge, human, score_range=KINDS[kind])
    expected = compare(human[:, ~np.isnan(human[0])], score_range=KINDS[kind]).pairs
    width = expected.ci_high - expected.ci_low
    assert (np.abs([found.pairs.ci_low - expected.ci_low, found.pairs.ci_high - expected.ci_high]) < 0.15 * width).all()
    assert code in codes(found)


def test_models_may_be_labelled_on_different_items():
    judge, _, truth = simulated(items=90)
    third = np.arange(90) // 20
    human = np.where((third != np.arange(3)[:, None]) & (third < 3), truth, np.nan)
    result = compare(judge, human)
    assert (result.models.n_labels.tolist(), result.pairs.n_labels.tolist()) == ([40] * 3, [20] * 3)
    assert result.omnibus.test == "least-p"
    assert "few_labels" in codes(result)
    human[0, :-1], human[1] = truth[0, :-1], truth[1]
    assert np.isfinite(compare(judge, human).pairs.ci_low).all()


@pytest.mark.parametrize(("paired", "test"), [(True, "wilcoxon"), (False, "mann-whitney")])
def test_rank_tests_with_labels(paired, test):
    result = compare(*simulated(spacing=1)[:2], paired=paired, test=test)
    assert result.methods.test.name == f"ppi-{test}"
    assert max(result.pairs.p_adjusted.max(), result.omnibus.p_value) < 0.01
    assert ((result.pairs.effect_size > 0) & (result.pairs.effect_size <= 1)).all()


def test_bad_input_says_what_to_do():
    judge, human, truth = simulated()
    places = np.arange(120)
    cases = [
        ({"human": np.where(places < 14, truth, np.nan)}, "Too few human labels: A has 14"),
        ({"human": np.full_like(truth, np.nan)}, "A has 0"),
        (
            {"human": np.where(places // 40 == np.arange(3)[:, None], truth, np.nan)},
            "No item is labelled for both A and B",
        ),
        ({"human": human * 2, "score_range": (1, 5)}, "human labels run from 2 to 10, outside the range 1 to 5"),
        ({"human": human[:2]}, "Pass a label for every score"),
        ({"scores": np.where(places < [[0], [3], [0]], np.nan, judge)}, "B lacks 3"),
        ({"scores": judge * np.inf}, "infinite"),
        ({"scores": judge[:1]}, "at least two models"),
        ({"scores": [[1, 2], [1]]}, "rectangular"),
        ({"score_range": (5, 1)}, "the lower first"),
        ({"score_type": "binary"}, "must all be 0 or 1"),
        ({"score_type": "likert"}, "Declare the range"),
        ({"test": "mcnemar"}, "mcnemar needs"),
        ({"test": "sign"}, "Choose from"),
        ({"human": human, "correction": "romano-wolf"}, "romano-wolf needs"),
        ({"alpha": 5}, "between 0 and 1"),
        ({"seed": -1}, "from 0 up"),
    ]
    for change, message in cases:
        with pytest.raises(AnalysisError, match=message):
            compare(**{"scores": judge, "names": ["A", "B", "C"]} | change)


def test_two_factors():
    scores = simulated(kind="unbounded", models=6, items=40, spacing=0)[2].reshape(3, 2, 40)
    scores[0, 0] += 15
    result = compare_factors(scores)
    index = pd.MultiIndex.from_product(map(range, scores.shape), names=["model", "level", "item"])
    long = pd.Series(scores.ravel(), index, name="score").reset_index()
    f_values = AnovaRM(long, "score", "item", ["model", "level"]).fit().anova_table["F Value"]
    assert [result.models.omnibus.statistic, result.interaction.statistic] == approx(f_values.iloc[[0, 2]].tolist())
    assert [part.pairs.differs.tolist() for part in result.within] == [[True, True, False], [False] * 3]
    assert result.within[0].pairs.ci_low == approx(compare(scores[:, 0], alpha=0.025).pairs.ci_low)
    assert result.levels.pairs.gap == approx([scores[:, 0].mean() - scores[:, 1].mean()])
    assert codes(result) == ["interaction"]
    assert compare_factors(scores[:, :, :5]).interaction is None


@pytest.mark.parametrize("kind", KINDS)
def test_two_factors_with_a_judge_that_favours_one_cell(kind):
    tables = simulated(kind=kind, models=4, items=400, labels=60, bias=0.8, spacing=0)
    judge, human, _ = (table.reshape(2, 2, -1) for table in tables)
    assert compare_factors(judge).interaction.p_value < 0.001
    assert compare_factors(judge, human, score_range=KINDS[kind]).interaction.p_value > 0.01


def test_the_pareto_front():
    noise = np.random.default_rng(0).normal(size=(2, 5, 60))
    noise -= noise.mean(axis=2, keepdims=True)
    quality, cost = noise + np.array([[9, 5, 3, 1, 0.99], [9, 5, 7, 1, 1.01]])[..., None]
    front = pareto_front(quality, cost, lower_is_better=(False, True))
    assert front.on_front.tolist() == [True, True, False, True, False]
    assert front.standing == ("front", "front", "dominated", "undecided", "undecided")
    assert np.argwhere(front.dominates).tolist() == [[1, 2]]
    assert front.front_share == approx([1, 1, 0, 0.75, 0.75], abs=0.08)
    assert plain(pareto_front(quality[:, ::-1], cost[:, ::-1], lower_is_better=(False, True))) == plain(front)
    assert set(pareto_front(quality[:, :9], cost[:, :9]).standing) == {"undecided"}
