"""An audit's figures against slow, direct computations."""

import math
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.multitest import multipletests

import auditor
from tests import direct
from tests.boards import assert_close, codes, examples, figures, random_board, said, table, wins

KINDS = ["binary", "fraction", "unbounded"]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("average", ["micro", "macro"])
@pytest.mark.parametrize(("missing", "alpha", "power"), [(0, 0.05, 0.8), (0.1, 0.01, 0.9)])
def test_each_figure_of_each_pair(kind, average, missing, alpha, power):
    board = random_board(3, kind, models=4, missing=missing)
    wide = board.pivot(index=["cluster", "item"], columns="model", values="score")
    result = auditor.audit(board, pairs="all", average=average, alpha=alpha, power=power)
    assert len(result.pairs) == 6
    for pair in result.to_dict()["pairs"]:
        both = wide[[pair["a"], pair["b"]]].dropna()
        cluster = both.index.get_level_values("cluster").to_numpy()
        rules = {"macro": average == "macro", "bounded": kind != "unbounded", "alpha": alpha, "power": power}
        expected = direct.pair(*both.to_numpy().T, cluster, **rules)
        assert_close({key: pair[key] for key in expected}, expected, rel=1e-6)


def test_a_models_score_and_interval():
    board = random_board(1, "unbounded", missing=0.1)
    for model in auditor.audit(board, alpha=0.1).models:
        own = board.score[board.model == model.model]
        assert (model.n, model.score) == (len(own), pytest.approx(own.mean()))
        assert (model.ci_low, model.ci_high) == pytest.approx(stats.ttest_1samp(own, 0).confidence_interval(0.9))


@pytest.mark.parametrize(("correction", "method"), [("holm", "holm"), ("bonferroni", "bonferroni"), ("bh", "fdr_bh")])
def test_the_family_is_the_board_unless_it_is_the_pairs_shown(correction, method):
    board = random_board(2, models=7)
    every = auditor.audit(board, pairs="all", correction=correction).pairs
    assert [p.p_adjusted for p in every] == pytest.approx(multipletests([p.p_value for p in every], method=method)[1])
    top = auditor.audit(board, top=4, correction=correction).pairs
    assert set(top) < set(every)
    shown = auditor.audit(board, top=4, correction=correction, family="shown").pairs
    assert [p.p_adjusted for p in shown] == pytest.approx(multipletests([p.p_value for p in top], method=method)[1])


def test_choosing_models_narrows_the_family():
    board = random_board(2, models=7)
    chosen = auditor.audit(board, models=["m1,m2", "*4"])
    assert figures(chosen) == figures(auditor.audit(board[board.model.isin(["m1", "m2", "m4"])]))
    assert chosen.benchmarks[0].family_size == 3


@pytest.mark.parametrize("options", [{}, {"correction": "bh", "family": "shown", "top": 3}])
def test_rank_intervals_come_from_holm_over_all_pairs(options):
    board = random_board(5, "fraction", models=8)
    wide = board.pivot(index="item", columns="model", values="score")
    pairs = list(combinations(wide.mean().sort_values(ascending=False).index, 2))
    rejected = multipletests([stats.ttest_rel(wide[a], wide[b]).pvalue for a, b in pairs], method="holm")[0]
    beats = [pair for pair, found in zip(pairs, rejected, strict=True) if found]
    result = auditor.audit(board, **options)
    assert 0 < len(beats) < len(pairs)
    for model in result.models:
        assert model.rank_low == 1 + sum(b == model.model for _, b in beats)
        assert model.rank_high == 8 - sum(a == model.model for a, _ in beats)
    assert set(result.summary.contenders) == set(wide) - {b for _, b in beats}


def test_pairs_do_not_depend_on_how_the_work_is_cut(monkeypatch):
    board = random_board(5, "fraction", models=9, missing=0.05)
    whole = figures(auditor.audit(board, pairs="all", average="macro"))
    monkeypatch.setattr("auditor.rankings.families.BLOCK", 7)
    monkeypatch.setattr("auditor_stats.base.arrays.batches.__defaults__", (100,))
    assert_close(figures(auditor.audit(board, pairs="all", average="macro")), whole)


def test_the_papers_hellaswag_pair():
    [pair] = auditor.audit(wins(296, 250, 10042)).pairs
    assert (round(pair.p_value, 3), round(pair.fixed_q, 3), pair.verdict) == (0.049, 0.494, "unresolved")


def test_lenses_decide_between_resolved_and_fragile():
    board = wins(60, 28, 400)
    [pair] = auditor.audit(board).pairs
    assert (pair.verdict, pair.fragile_under) == ("fragile", "anytime")
    assert auditor.audit(board, lenses="fixed,multiplicity").pairs[0].verdict == "resolved"


def test_anytime_needs_the_e_value_as_well_as_q():
    [pair] = auditor.audit(wins(16, 2, 18)).pairs
    assert pair.anytime_q >= 1
    assert pair.log_e < math.log(20)
    assert (pair.anytime_resolved, pair.verdict) == (False, "fragile")


def test_under_five_clusters_count_only_when_named():
    board = table({"A": [1] * 100 + [0] * 100, "B": [0] * 200}, np.repeat(range(4), 50))
    default = auditor.audit(board)
    assert (default.pairs[0].verdict, default.summary.unresolved.cluster) == ("resolved", 1)
    assert "few_clusters" in codes(default)
    assert auditor.audit(board, lenses=["cluster"]).pairs[0].verdict == "fragile"


@pytest.mark.parametrize("clusters", [["one"] * 40, range(40)])
def test_one_cluster_or_one_item_in_each_is_no_clustering(clusters):
    result = auditor.audit(table({"A": [1, 1, 1, 0] * 10, "B": [0, 1, 0, 0] * 10}, clusters))
    assert (result.pairs[0].cluster_q, result.summary.unresolved.cluster) == (None, None)


def test_equivalence_uses_the_interval_at_twice_alpha():
    board = wins(50, 48, 2000)
    edge = auditor.audit(board, alpha=0.1).pairs[0].ci_high
    [pair] = auditor.audit(board, min_gap=edge + 1e-6).pairs
    assert pair.equivalent is True
    assert pair.min_gap_n_star == math.ceil(direct.constant(0.05, 0.8) * (0.049 - 0.001**2) / (edge + 1e-6) ** 2)
    assert auditor.audit(board, min_gap=edge - 1e-6).pairs[0].equivalent is False
    assert auditor.audit(board).pairs[0].equivalent is None


def test_twenty_equal_fractions_do_not_prove_equivalence():
    scores = list(np.linspace(0, 1, 20))
    [pair] = auditor.audit(table({"A": scores, "B": scores}), min_gap=0.01).pairs
    assert pair.equivalent is False
    assert pair.ci_high == pytest.approx(1 - 0.025 ** (1 / 20))


def test_unresolved_pairs_by_size_of_gap():
    right = {"a": 200, "b": 199, "c": 195, "d": 183, "e": 100}
    result = auditor.audit(table({name: [1] * k + [0] * (400 - k) for name, k in right.items()}))
    bands = [(band.low, band.pairs, band.unresolved) for band in result.summary.by_gap]
    assert bands == [(0, 1, 1), (0.01, 1, 1), (0.02, 1, 0), (0.05, 0, 0), (0.1, 1, 0)]


def test_runs_are_averaged_and_their_noise_is_told_apart():
    random = np.random.default_rng(0)
    chance = random.random((2, 60))
    runs = [table({"A": random.random(60) < chance[0]}, run=run) for run in range(3)]
    runs += [table({"B": random.random(60) < chance[1] * 0.8}, run=run) for run in range(5)]
    board = pd.concat(runs).astype({"score": float})
    cells = board.groupby(["model", "item"]).score
    [pair] = auditor.audit(board).pairs
    [averaged] = auditor.audit(cells.mean().reset_index()).pairs
    assert (pair.n, pair.only_a, pair.p_value) == (60, None, pytest.approx(averaged.p_value))
    noise, variance = cells.var()["A"].mean() / 3 + cells.var()["B"].mean() / 5, 60 * pair.se**2
    assert pair.run_noise_share == pytest.approx(noise / variance)
    assert pair.many_runs_n_star == math.ceil(direct.constant(0.05, 0.8) * (variance - noise) / pair.gap**2)
    assert averaged.run_noise_share is None


def test_lower_is_better_mirrors_the_scores():
    board = random_board(4, "fraction")
    mirrored = auditor.audit(board.assign(score=1 - board.score), lower_is_better=True)
    assert_close(mirrored.to_dict()["pairs"], auditor.audit(board).to_dict()["pairs"], rel=1e-7)


def test_a_declared_range_is_the_unit_range_stretched():
    board = random_board(4, "fraction")
    stretched = auditor.audit(board.assign(score=1 + 4 * board.score), range=(1, 5))
    for pair, unit in zip(stretched.pairs, auditor.audit(board).pairs, strict=True):
        assert (pair.anytime_q, pair.anytime_low) == pytest.approx((unit.anytime_q, 4 * unit.anytime_low))
    assert "no_range" in codes(auditor.audit(board.assign(score=1 + 4 * board.score)))


def test_ties_are_ordered_by_code_point():
    scores = [0.1, 0.2, 0.3] * 5
    result = auditor.audit(table({"b": scores, "a": scores[::-1], "Z": sorted(scores), "é": scores}))
    assert [model.model for model in result.models] == ["Z", "a", "b", "é"]
    assert {(pair.gap, pair.reversed, pair.fixed_n_star, pair.fixed_q) for pair in result.pairs} == {
        (0, False, None, 0)
    }


def test_missing_common_keeps_the_items_that_all_have():
    board = random_board(6, missing=0.05)
    complete = board[board.groupby("item").model.transform("count") == 5]
    result = auditor.audit(board, missing="common")
    assert figures(result) == figures(auditor.audit(complete))
    assert f"{120 - len(complete) // 5} of 120" in said(result, "missing_common")


def test_missing_wrong_counts_a_blank_run():
    runs = [table({"A": [1.0] * 20, "B": [0.0] * 20}, run=1), table({"A": [np.nan] * 20, "B": [0.0] * 20}, run=2)]
    assert auditor.audit(pd.concat(runs)).models[0].score == 1
    assert auditor.audit(pd.concat(runs), missing="wrong").models[0].score == 0.5
    assert auditor.audit(pd.concat(runs), missing="wrong", lower_is_better=True).models[1].score == 1


def test_a_pair_with_few_items_leaves_the_family():
    board = pd.concat([random_board(1, models=3, clusters=0), table({"late": [1] * 14})])
    result = auditor.audit(board, pairs="all")
    assert result.benchmarks[0].family_size == 3
    assert result.summary.verdicts.too_few_items == 3
    assert {(p.p_value, p.fixed_q, p.ci_low, p.log_e) for p in result.pairs if p.a == "late"} == {(None,) * 4}


def test_suspect_models_are_named():
    scores = [0, 1] * 10
    result = auditor.audit(table({"a": scores, "copy": scores, "dead": [0] * 20, "A": [1] * 20}))
    assert "a and copy" in said(result, "identical_models")
    assert "1 of 4 models score 0 on every item (dead)" in said(result, "all_zero_models")
    assert "'A' and 'a'" in said(result, "similar_names")


@examples(5)
@given(st.integers(0, 10**6), st.sampled_from(KINDS))
def test_the_order_of_rows_and_columns_changes_nothing(seed, kind):
    board = pd.concat([random_board(seed + run, kind, 3, 40, 0, 0.1, run=run) for run in range(3)])
    shuffled = board.sample(frac=1, random_state=seed).sample(frac=1, axis=1, random_state=seed)
    assert figures(auditor.audit(shuffled)) == figures(auditor.audit(board))


def test_items_of_models_that_were_not_chosen_are_not_missing():
    board = table({"A": [1] * 20, "B": [0, 1] * 10, "C": [1] * 40})
    assert auditor.audit(board, models="A,B", missing="wrong").models[0].score == 1


def test_a_gap_between_0_1_scores_brings_its_own_variance():
    [pair] = auditor.audit(wins(0, 0, 100), min_gap=0.05).pairs
    assert pair.min_gap_n_star == math.ceil(direct.constant(0.05, 0.8) * 0.95 / 0.05)
