"""The reference values. `docs/judged-methods.md` lists the places where they are left on purpose."""

import numpy as np
import pytest
from pytest import approx

from auditor_stats.alignment import judge_alignment, label_worth
from auditor_stats.alignment.randomness import runs_test
from auditor_stats.comparison import compare
from auditor_stats.corrections.all_pairs import shaffer, shaffer_multipliers, sidak_level
from auditor_stats.ppi import hypotheses as ppi
from auditor_stats.ppi.board import judged_board
from auditor_stats.ppi.effects import walsh_share
from auditor_stats.small_samples.ranks import friedman, kruskal_wallis, mann_whitney, signed_rank
from tests.stats.judged_data import golden, golden_table


def limits(rows, row=0):
    return [rows.ci_low[row], rows.ci_high[row]]


def discordant_counts(case):
    a, b, n = case["n10"], case["n01"], case["n"]
    return [[1] * a + [0] * (n - a), [0] * a + [1] * b + [0] * (n - a - b)]


def test_intervals_of_proportions():
    for case, out in golden("intervals", "wilson"):
        scores = [np.arange(case["n"]) < case["successes"]] * 2
        assert limits(compare(scores, alpha=case["alpha"]).models) == approx(out["statsmodels"])
    for case, out in golden("intervals", "bonett_price"):
        assert limits(compare(discordant_counts(case)).pairs) == approx(out["evalstats"])
    for case, out in golden("tests", "mcnemar_midp"):
        assert compare(discordant_counts(case)).pairs.p_value[0] == approx(out["evalstats"])
    for case, out in golden("intervals", "agresti_caffo"):
        places = np.arange(30)
        scores = [np.where(places < case[f"n{g}"], places < case[f"x{g}"], np.nan) for g in (1, 2)]
        assert limits(compare(scores, paired=False).pairs) == approx(out["statsmodels"])


def test_intervals_of_bounded_scores():
    for case, out in golden("intervals", "logit_t_mean"):
        result = compare([case["x"]] * 2, score_range=case["range"], score_type="continuous", guard=False)
        assert limits(result.models) == approx(out["evalstats"])
    for method, interval in (("paired_logit_t", "logit-t"), ("paired_nig", "nig")):
        for case, out in golden("intervals", method):
            result = compare([case["a"], case["b"]], score_range=case["range"], interval=interval)
            assert limits(result.pairs) == approx(out["evalstats"])


def test_binary_runs_are_close_although_their_matching_is_ignored():
    for case, out in golden("intervals", "bonett_price_multirun"):
        assert limits(compare([case["a"], case["b"]]).pairs) == approx(out["evalstats"]["ci"], abs=0.003)


def test_rank_tests():
    for case, out in golden("tests", "wilcoxon"):
        gaps = np.array(case["d"], dtype=float)
        p, effect = signed_rank(gaps)
        assert [effect, walsh_share(gaps)] == approx(
            [out["evalstats"]["rank_biserial"], out["evalstats"]["walsh_theta"]]
        )
        # The reference approximates where there are ties or over 50 items.
        exact = out["scipy"]["p_exact_on_nonzero"]
        assert p == (approx(exact) if exact else approx(out["evalstats"]["p"], rel=1e-9 if len(gaps) == 20 else 0.1))
    for case, out in golden("tests", "classical"):
        groups, expected = np.array(case["groups"], dtype=float), out["scipy"]
        test = friedman(groups)
        assert [test.statistic, test.p_value] == approx(expected["friedman"])
        test = kruskal_wallis(list(groups))
        assert [test.statistic, test.p_value] == approx(expected["kruskal"])
        assert mann_whitney(groups[0], groups[2])[0] == approx(expected["mann_whitney_0_2"][1])
        pairs = compare(groups[[0, 2]], paired=False, test="t").pairs
        assert [pairs.p_value[0], *limits(pairs)] == approx([expected["welch_0_2"]["p"], *expected["welch_0_2"]["ci"]])


def test_corrections():
    for case, out in golden("multiplicity", "shaffer"):
        assert shaffer(np.array(case["p"]), case["k"]) == approx(out["specification"]["adjusted"])
        assert shaffer_multipliers(case["k"]).tolist() == out["specification"]["multipliers"]
    for case, out in golden("multiplicity", "sidak_alpha"):
        assert sidak_level(case["alpha"], case["m"]) == approx(out["statsmodels"])
    for case, out in golden("multiplicity", "romano_wolf"):
        found = compare(case["scores"], correction="romano-wolf").pairs.p_adjusted
        assert found == approx(out["evalstats"]["mean"], abs=0.02)


def test_paired_comparisons():
    for case, out in golden("compare", "compare_paired"):
        expected, binary = out["evalstats"], case["kind"] == "binary"
        interval = "nig" if case["kind"] == "likert" else None
        options = {"interval": interval, "test": None if binary else "wilcoxon", "correction": "shaffer"}
        result = compare(case["scores"], score_range=case["range"], **options)
        assert result.methods.score_type.name == case["kind"]
        assert result.omnibus.p_value == approx(expected["omnibus"]["p_value"])
        for row, (model, pair) in enumerate(zip(expected["entities"].values(), expected["pairs"], strict=True)):
            assert limits(result.models, row) == approx([model["ci_low"], model["ci_high"]])
            assert limits(result.pairs, row) == approx([pair["ci_low"], pair["ci_high"]])
            # The numeric differences have ties, where the reference's signed-rank test is approximate.
            slack = 1e-9 if binary else 0.025
            assert result.pairs.p_adjusted[row] == approx(
                pair["p_value"], abs=slack if pair["p_value"] < 0.5 else 9 * slack
            )


def test_unpaired_comparisons():
    for case, out in golden("compare", "compare_unpaired"):
        expected, given = out["evalstats"], {"score_range": case["range"], "paired": False}
        default = compare(case["scores"], guard=False, **given)
        test = "t" if case["kind"] == "binary" else "mann-whitney"
        tested = compare(case["scores"], test=test, correction="shaffer", **given)
        assert tested.omnibus.p_value == approx(expected["omnibus_p"])
        for row, pair in enumerate(expected["pairs"]):
            assert limits(default.pairs, row) == approx(pair["ci"])
            assert [tested.pairs.p_value[row], tested.pairs.p_adjusted[row]] == approx([pair["p_raw"], pair["p"]])


def assert_within_seeds(found, spread):
    """The reference gives the mean and deviation over seeds, since its figures rest on a bootstrap."""
    for value, mean, sd in zip(found, spread["mean"], spread["sd"], strict=False):
        assert value == approx(mean, abs=5 * sd + 1e-6)


@pytest.mark.parametrize(("method", "interval"), [("mean_adaptive", "t"), ("ppi_logit_t_mean_no_blend", "logit-t")])
def test_corrected_means(method, interval):
    for case, out in golden("ppi", method):
        judge, human, bounds = golden_table(case["dataset"])
        models = compare(judge, human, score_range=bounds, interval=interval, guard=False).models
        assert_within_seeds([models.mean[0], *limits(models)], out["evalstats"]["over_seeds"])
        assert judged_board(judge, human, score_range=bounds).mean[0] == approx(models.mean[0])


@pytest.mark.parametrize(("method", "test"), [("paired_t", ppi.ppi_ttest_rel), ("welch_t", ppi.ppi_ttest_ind)])
def test_corrected_t_tests(method, test):
    for case, out in golden("ppi", method):
        judge, human, bounds = golden_table(case["dataset"])
        result = test(*judge[:2], human=human[:2], score_range=bounds, guard=False)
        found = [result.estimate, *result.interval, result.pvalue, result.weight]
        assert found == approx(out["evalstats"]["over_seeds"]["mean"], abs=0.025)
        assert found[:3] == approx(out["evalstats"]["over_seeds"]["mean"][:3], abs=0.002)


def test_corrected_rank_tests():
    for case, out in golden("ppi", "wilcoxon"):
        judge, human, _ = golden_table(case["dataset"])
        result = ppi.ppi_wilcoxon(*judge[:2], human=human[:2], guard=False)
        assert [result.estimate, *result.interval] == approx(out["evalstats"]["over_seeds"]["mean"][:3], abs=0.01)
    for case, out in golden("ppi", "mann_whitney"):
        judge, human, _ = golden_table(case["dataset"])
        result = ppi.ppi_mannwhitneyu(*judge[:2], human=human[:2], guard=False)
        assert np.add([result.estimate, *result.interval], 0.5) == approx(out["evalstats"]["mean"][:3], abs=0.01)


@pytest.mark.parametrize(
    ("method", "test"), [("anova", ppi.ppi_f_oneway), ("rm_anova", ppi.ppi_anova_rm), ("friedman", ppi.ppi_friedman)]
)
def test_corrected_f_statistics(method, test):
    for case, out in golden("ppi", method):
        judge, human, _ = golden_table(case["dataset"])
        found = test(*judge, human=human, guard=False).statistic
        assert found == approx(out["evalstats"]["F_over_seeds"]["mean"], rel=0.03)


def test_alignment():
    renamed = {"percent_agreement": "agreement", "cohens_kappa": "kappa", "icc_21": "icc"}
    for case, out in golden("alignment", "pooled_alignment"):
        judge, human, bounds = golden_table(case["dataset"])
        expected = out["evalstats"]
        pooled = judge_alignment(judge.reshape(1, -1), human.reshape(1, -1), score_range=bounds)
        found = {measure.name: measure.value for measure in judge_alignment(judge, human, score_range=bounds).agreement}
        for name, value in expected["metrics"].items():
            assert found[renamed.get(name, name.removesuffix("_r"))] == approx(value)
        assert pooled.effective_labels == approx(expected["n_eff_pearson"])
        assert pooled.randomness[0].p_value == approx(expected["checks"]["score_distribution"], abs=0.02)
        assert judge_alignment(judge, human).randomness[1].p_value == approx(expected["checks"]["label_contiguity"])
    for case, out in golden("alignment", "test_rho2"):
        report = judge_alignment(*golden_table(case["dataset"])[:2])
        assert report.pairs.rho2[0] == approx(out["evalstats"]["ttest_within"]["rho2"])
        assert report.rho2 == approx(out["evalstats"]["anova_oneway_between"]["rho2"])
    for case, out in golden("alignment", "runs_test"):
        assert runs_test(**case) == approx(out["evalstats"], rel=1e-6, abs=0)
    for case, out in golden("alignment", "effective_labels"):
        assert label_worth(case["n"], case["rho2"], case["N"]).effective_labels == approx(out["evalstats"])
