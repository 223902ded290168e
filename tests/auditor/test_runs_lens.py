"""Whole runs, such as training seeds, each of which moves all its items together."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import auditor
from tests.boards import assert_close, codes, figures, said, shared, table

ITEMS = 90
CLUSTERS = np.repeat(range(3), [20, 30, 40])


def seeded(shifts, seed=0):
    """Each model's runs x items, with these shifts of its runs."""
    random = np.random.default_rng(seed)
    hardness = random.normal(0, 1, ITEMS)
    return {
        m: hardness + np.array(own)[:, None] + random.normal(0, 0.5, (len(own), ITEMS)) for m, own in shifts.items()
    }


def rows(runs, **constant):
    return pd.concat(
        table({model: run}, CLUSTERS, run=f"s{i}", **constant)
        for model, own in runs.items()
        for i, run in enumerate(own)
    )


def two_way_test(a, b):
    """From each model's analysis of variance of runs by items."""
    d = a.mean(axis=0) - b.mean(axis=0)
    variance = feared = stats.sem(d) ** 2
    denominator = variance**2 / (ITEMS - 1)
    for own in (a, b):
        residual = own - own.mean(axis=0) - own.mean(axis=1, keepdims=True) + own.mean()
        mse, spread = (residual**2).sum() / (len(own) - 1) / (ITEMS - 1), own.mean(axis=1).var(ddof=1)
        if spread > mse / ITEMS:
            excess, factor = (spread - mse / ITEMS) / len(own), 7 if len(own) == 2 else 1
            variance, feared = variance + excess, feared + factor * excess
            denominator += (mse / ITEMS / len(own) + factor * excess) ** 2 / (len(own) - 1)
    t = stats.t(feared**2 / denominator, d.mean(), variance**0.5)
    return 2 * t.cdf(0), *t.interval(0.95)


DIFFERING = {"A": [0.9, 0.3, 0.6], "B": [0.4, -0.4]}


@pytest.mark.parametrize("shifts", [DIFFERING, {"A": [0.5] * 4, "B": [0.3, 0, -0.3]}])
def test_the_figures_are_those_of_an_analysis_of_variance(shifts):
    runs = seeded(shifts)
    audit = auditor.audit(rows(runs))
    [pair] = audit.pairs
    assert (pair.runs_p_value, pair.runs_ci_low, pair.runs_ci_high) == pytest.approx(two_way_test(*runs.values()))
    assert pair.runs_resolved == (pair.runs_p_value <= 0.05)
    assert audit.models[0].run_scores == pytest.approx(runs["A"].mean(axis=1))


def test_runs_that_agree_change_nothing():
    runs = {model: own - own.mean(axis=1, keepdims=True) for model, own in seeded(DIFFERING).items()}
    [pair] = auditor.audit(rows(runs | {"A": runs["A"] + 0.3})).pairs
    assert (pair.runs_p_value, pair.runs_ci_low, pair.runs_resolved) == (pair.p_value, pair.ci_low, True)


def test_a_gate_allows_for_runs_unless_the_lens_is_left_out(cli):
    board = rows(seeded(DIFFERING))
    gate = auditor.pair(board, "A", "B", require="better")
    assert (gate.pairs[0].verdict, gate.pairs[0].fragile_under) == ("fragile", "runs")
    assert (gate.requirement.status, gate.requirement.low) == ("undecided", gate.pairs[0].runs_ci_low)
    assert "costs power where seeds do not matter" in gate.requirement.sentence
    without = auditor.pair(board, "A", "B", require="better", lenses="multiplicity,cluster,anytime")
    assert (without.pairs[0].verdict, without.requirement.passed) == ("resolved", True)
    assert without.requirement.low == without.pairs[0].ci_low


def test_a_run_that_stopped_early_is_not_whole():
    board = rows(seeded(DIFFERING))
    early = (board.run == "s1") & board.item.str.contains("[678]$")
    audit = auditor.audit(board[~early])
    assert [model.run_scores and len(model.run_scores) for model in audit.models] == [2, None]
    assert audit.pairs[0].runs_p_value is None
    assert "has none for B." in said(audit, "few_runs")
    assert "few_runs" not in codes(auditor.audit(board))


def test_a_macro_average_weighs_each_run_as_it_weighs_the_model():
    runs = seeded(DIFFERING)
    first = auditor.audit(rows(runs), average="macro").models[0]
    assert first.run_scores == pytest.approx(pd.DataFrame(runs["A"].T).groupby(CLUSTERS).mean().mean())


def test_a_seed_that_moves_all_benchmarks_does_not_average_out():
    parts = [seeded(DIFFERING, seed) for seed in range(4)]
    audit = auditor.audit(pd.concat(rows(runs, benchmark=f"b{i}") for i, runs in enumerate(parts)))
    means = [np.mean([runs[model].mean(axis=1) for runs in parts], axis=0) for model in "AB"]
    assert audit.models[0].run_scores == pytest.approx(means[0])
    welch = stats.ttest_ind(*means, equal_var=False)
    assert welch.pvalue < audit.pairs[0].runs_p_value < 2 * stats.t.sf(welch.statistic, df=1)


@pytest.mark.parametrize("options", [{}, {"average": "macro"}, {"models": "B,C"}, {"rename": {"A": "Z"}}])
def test_an_export_keeps_the_figures(options):
    board = rows(seeded(DIFFERING | {"C": [0.1, 0.2, 0.5, -0.2], "D": [0]}))
    auditor.export(board, "b.tally")
    assert_close(figures(auditor.audit("b.tally", **options)), figures(auditor.audit(board, **options)))


def test_one_method_against_itself():
    [pair] = auditor.pair(shared("cases/training-seeds/same-method.parquet"), "base", "ours").pairs
    assert pair.p_value < 1e-10
    assert (pair.verdict, pair.runs_p_value) == ("fragile", pytest.approx(0.4, abs=0.01))


def test_seeds_that_stopped_early_do_not_turn_a_failing_gate_into_a_pass():
    board = rows(seeded(DIFFERING))
    for lost in (5, 80):
        crashed = board[(board.model == "B") | (board.run == "s0") | (board.item.str[1:].astype(int) >= lost)]
        result = auditor.pair(crashed, "A", "B", require="better")
        assert (result.requirement.status, result.requirement.over_runs) == ("undecided", True)
        assert (result.pairs[0].runs_resolved is False) == (lost == 5)
    assert "run s1 of A has 10 of 90" in " ".join(str(result).split("\n\n")[0].split())


def test_a_lead_that_may_be_the_luck_of_the_seeds_is_never_said_to_be_no_luck():
    board = rows(seeded(DIFFERING))
    both = pd.concat([board.assign(benchmark=name) for name in "xy"])
    results = auditor.audit(board), auditor.compare(board), auditor.pair(board, "A", "B"), auditor.audit(both)
    for result in (*results, auditor.audit(board, focus="A")):
        page = " ".join(str(result).split())
        assert "may be the luck of the runs" in page
        assert "not luck" not in page
    assert results[0].summary.best_set == results[1].best_set == ("A", "B")
    assert auditor.audit(board, lenses="fixed").summary.best_set == ("A",)
    assert auditor.audit(rows(seeded({"A": [3.1, 3.3, 2.8], "B": [0.2, -0.2, 0]}))).summary.best_set == ("A",)


def test_samples_that_are_numbered_by_their_outcome_are_no_runs():
    passes = np.random.default_rng(0).integers(0, 7, (2, ITEMS))
    runs = {model: (np.arange(6)[:, None] < own) * 1.0 for model, own in zip("AB", passes, strict=True)}
    assert auditor.audit(rows(runs)).pairs[0].runs_p_value is None
    shuffled = {model: np.random.default_rng(1).permuted(own, axis=0) for model, own in runs.items()}
    assert auditor.audit(rows(shuffled)).pairs[0].runs_p_value is not None


def test_a_table_says_why_a_beaten_model_could_be_the_best():
    board = rows(seeded({"A": [1.2, 0.1, 0.9], "B": [0.6, -0.5, 0.2], "C": [-5, -5.1, -4.9]}))
    result = auditor.audit(board)
    assert result.summary.best_set == ("A", "B") and result.models[1].rank_low == 2
    latex = result.text("latex")
    assert [row.split("&")[-1].strip(" \\") for row in latex.splitlines() if "&" in row] == [
        *("Rank interval (these runs)", "1", "2{*}", "3")
    ]
    assert "than each below it in these runs." in latex and "{*} The model is beaten in these runs, but is" in latex
    assert "other seeds could put B first" in " ".join(result.text().split())
    fixed = auditor.audit(board, lenses="fixed").text("latex")
    assert fixed.count("textbf") == 1 and "{*}" not in fixed and "nothing here allows for their variation" in fixed
