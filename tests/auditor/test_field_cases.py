"""Faults that people met in other tools for this job, each with its right answer."""

import math

import numpy as np
import pytest

import auditor
from auditor_stats.paired.significance import mcnemar_mid_p
from tests.boards import said, shared, table, wins, write


def test_paired_data_get_a_paired_test():
    [pair] = auditor.audit(table({"A": [1] * 60 + [0] * 40, "B": [1] * 50 + [0] * 50})).pairs
    assert (round(pair.se, 3), pair.fixed_n_star, round(pair.fixed_q, 2)) == (0.030, 71, 1.42)
    assert pair.p_value == pytest.approx(2**-10)


def test_a_score_and_its_error_come_from_the_same_average():
    board = table({"A": [1, 1, 0, 0] + [1] * 90 + [0] * 6, "B": [0] * 100}, ["small"] * 4 + ["large"] * 96)
    micro, macro = (auditor.audit(board, average=average).models[0] for average in ("micro", "macro"))
    assert (micro.score, micro.se) == pytest.approx((0.92, math.sqrt(0.92 * 0.08 / 100)))
    assert (macro.score, macro.se) == pytest.approx((0.71875, math.sqrt(0.25 / 4 + 90 * 6 / 96**3) / 2))
    assert (macro.ci_low + macro.ci_high) / 2 == pytest.approx(macro.score)


def test_errors_do_not_leave_the_denominator_in_silence(cli):
    write("s.csv", table({"A": ([1] * 8 + [np.nan] * 2) * 3, "B": ([1] * 9 + [0]) * 3}))
    [pair] = cli.json("audit", "s.csv")["pairs"]
    assert (pair["n"], pair["gap"], pair["verdict"]) == (24, 0, "unresolved")
    assert "A lacks 6 items. Leads are on the items that both models have." in cli.words("audit", "s.csv")
    [pair] = cli.json("audit", "s.csv", "--missing", "wrong")["pairs"]
    assert (pair["a"], pair["n"], pair["gap"]) == ("B", 30, pytest.approx(0.1))
    assert "6 scores are blank, and taken as 0 (--missing wrong)" in cli.words("audit", "s.csv", "--missing", "wrong")


def test_clusters_are_neither_ignored_nor_blank(cli):
    board = table({"A": [1] * 20 + [0] * 20, "B": [0] * 40}, np.repeat(list("wxyz"), 10))
    [pair] = auditor.audit(board).pairs
    assert (pair.gap, round(pair.cluster_se, 3), round(pair.cluster_p_value, 3)) == (0.5, 0.289, 0.182)
    board.loc[3, "cluster"] = ""
    assert "s.csv, row 5: item 'q3' has no cluster" in cli.error("audit", write("s.csv", board))


@pytest.mark.parametrize(("only_a", "only_b", "p"), [(0, 0, 1), (3, 3, 1), (6, 0, 0.015625)])
def test_mcnemar_at_the_edges(cli, only_a, only_b, p):
    assert mcnemar_mid_p(np.array([only_a * 1.0]), np.array([only_b * 1.0]))[0] == pytest.approx(p)
    [pair] = cli.json("audit", write("s.csv", wins(only_a, only_b, 20)))["pairs"]
    assert pair["p_value"] == pytest.approx(p)
    assert (pair["fixed_n_star"] is None) == (only_a == only_b)


@pytest.mark.parametrize(
    ("scores", "p"),
    [({"A": [1] * 50, "B": [0] * 50}, 2.0**-50), ({"A": [2, 3, 4, 5] * 10, "B": [1, 2, 3, 4] * 10}, 2.0**-39)],
    ids=["McNemar's mid-p", "the exact sign test"],
)
def test_no_variance_is_not_no_evidence(scores, p):
    [pair] = auditor.audit(table(scores)).pairs
    assert (pair.verdict, pair.fixed_n_star) == ("resolved", 15)
    assert pair.p_value == pytest.approx(p, rel=1e-9, abs=0)


def test_no_floor_under_p_blocks_findings_on_a_large_board():
    result = auditor.audit(table({f"m{i}": [i % 2] * 30 for i in range(40)}), top=0, pairs="all")
    assert [pair.verdict for pair in result.pairs if pair.gap] == ["resolved"] * 400
    assert {(model.rank_low, model.rank_high) for model in result.models} == {(1, 20), (21, 40)}


@pytest.mark.parametrize("source", ["shipped", "table"])
def test_a_model_that_skipped_the_hard_part(source):
    result = auditor.audit("mmlu-pro" if source == "shipped" else shared("data/mmlu-pro.parquet"))
    pair = result.pairs[2]
    assert (pair.a, pair.b, pair.reversed) == ("DeepSeek-Coder-V2", "Meta-Llama-3_1-70B-Instruct", True)
    assert [round(100 * model.score, 1) for model in result.models[2:4]] == [63.6, 62.8]
    assert round(100 * pair.gap, 2) == -0.92
    assert "lacks 1,681 items, most of them in chemistry and engineering" in said(result, "missing_items")
    assert "DeepSeek-Coder-V2 ranks above" in said(result, "reversed")
