"""Boards of several benchmarks."""

import math

import pandas as pd
import pytest
from statsmodels.stats.multitest import multipletests

import auditor
from tests.boards import assert_close, codes, figures, random_board, said, table


@pytest.fixture
def board():
    return pd.concat([random_board(1, items=300, benchmark="x"), random_board(2, "fraction", items=60, benchmark="y")])


def of(rows, benchmark):
    return [row for row in rows if row.benchmark == benchmark]


def test_overall_is_the_mean_of_the_benchmarks(board):
    result = auditor.audit(board, pairs="all")
    assert [part.benchmark for part in result.benchmarks] == ["overall", "x", "y"]
    means = board.groupby(["model", "benchmark"]).score.mean().groupby("model").mean()
    assert {m.model: m.score for m in of(result.models, "overall")} == pytest.approx(dict(means))
    for pair in of(result.pairs, "overall"):
        errors = [p.se for p in result.pairs if {p.a, p.b} == {pair.a, pair.b} and p is not pair]
        assert (pair.n, pair.gap) == (360, pytest.approx(means[pair.a] - means[pair.b]))
        assert pair.se == pytest.approx(math.hypot(*errors) / 2)
        assert (pair.cluster_q, pair.anytime_q) == (None, None)


def test_overall_is_one_family_and_the_benchmarks_another(board):
    result = auditor.audit(board, pairs="all")
    for family in (of(result.pairs, "overall"), of(result.pairs, "x") + of(result.pairs, "y")):
        expected = multipletests([pair.p_value for pair in family], method="holm")[1]
        assert [pair.p_adjusted for pair in family] == pytest.approx(expected)
    assert result.summary.pairs == 20
    assert result.summary.contenders == result.benchmarks[0].summary.contenders


def test_choosing_one_benchmark_is_auditing_it_alone(board):
    assert figures(auditor.audit(board, benchmark="y")) == figures(auditor.audit(board[board.benchmark == "y"]))


def test_overall_has_only_models_with_every_benchmark(board):
    result = auditor.audit(board[(board.model != "m2") | (board.benchmark == "x")])
    assert {model.model for model in of(result.models, "overall")} == {"m0", "m1", "m3", "m4"}
    assert "m2" in said(result, "not_in_overall")


def test_a_benchmark_that_one_model_has_is_named_and_left_out(board):
    result = auditor.audit(pd.concat([board, random_board(3, models=1, benchmark="z")]))
    assert figures(result) == figures(auditor.audit(board))
    assert "z" in said(result, "one_model")


def test_a_tiny_benchmark_leaves_overall_without_statistics(board):
    result = auditor.audit(pd.concat([board, random_board(3, items=5, benchmark="z")]))
    assert {pair.verdict for pair in of(result.pairs, "overall")} == {"too_few_items"}


def test_chance_rescales_gap_and_error_alike():
    def right(a, b, name):
        return table({"A": [1] * a + [0] * (100 - a), "B": [1] * b + [0] * (100 - b)}, benchmark=name)

    result = auditor.audit(pd.concat([right(55, 46, "x"), right(70, 60, "y")]), chance={"x": 0.1})
    overall, x, y = result.pairs
    assert of(result.models, "x")[0].displayed_score == pytest.approx(0.5)
    assert of(result.models, "overall")[0].score == pytest.approx(0.6)
    assert (overall.gap, overall.se) == pytest.approx((0.1, math.hypot(x.se / 0.9, y.se) / 2))
    assert "chance_floor" not in codes(result)

    floored = auditor.audit(pd.concat([right(55, 4, "x"), right(70, 60, "y")]), chance="x=0.1")
    assert of(floored.models, "overall")[1].score == pytest.approx(0.3)
    assert "raised to 0 for B" in said(floored, "chance_floor")


def test_a_group_makes_benchmarks_the_clusters_of_one():
    board = pd.concat([random_board(i, items=30, clusters=0, benchmark=f"mmlu_{i}") for i in range(6)])
    by_hand = board.assign(cluster=board.benchmark, item=board.benchmark + board.item, benchmark="mmlu")
    assert figures(auditor.audit(board, group="mmlu=mmlu_*")) == figures(auditor.audit(by_hand))


def test_a_pair_has_a_row_for_each_ranking(board):
    result = auditor.pair(board, "m1", "m0")
    every = figures(auditor.audit(board, pairs="all"))["pairs"]
    assert_close(figures(result)["pairs"], [pair for pair in every if {pair["a"], pair["b"]} == {"m0", "m1"}])
