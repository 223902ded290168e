"""`audit` and `pair` with human labels."""

import math

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import auditor
from tests.boards import codes, figures, judged_board, said, write


def test_the_figures_follow_from_the_corrected_gap():
    board = judged_board(skill=(0.3, 0), bias=(-0.5, 0))
    result = auditor.audit(board, human="human", range=(1, 5))
    [pair], [compared] = result.pairs, auditor.compare(board, human="human", range=(1, 5)).pairs
    assert (pair.a, pair.n, pair.n_labels, result.models[0].raw_rank) == ("m0", 300, 60, 2)
    for key in ("gap", "se", "p_value", "ci_low", "ci_high", "raw_gap"):
        assert getattr(pair, key) == pytest.approx(getattr(compared, key))
    constant = (stats.t.ppf(0.975, 59) + stats.t.ppf(0.8, 59)) ** 2
    assert pair.fixed_n_star == math.ceil(constant * 300 * pair.se**2 / pair.gap**2)
    assert pair.mde == pytest.approx(math.sqrt(constant) * pair.se)
    assert (pair.anytime_q, pair.only_a, result.benchmarks[0].test) == (None, None, "ppi-t")


def test_as_many_labels_as_are_needed_have_about_the_power():
    board = judged_board(skill=(0.25, 0), bias=(0.3, 0), items=1000, labels=999)
    needed = auditor.audit(board, human="human", range=(1, 5)).pairs[0].labels_needed
    judge, human = (board[name].to_numpy().reshape(2, -1) for name in ("score", "human"))
    found = []
    for drawn in np.random.default_rng(0).integers(0, 1000, (200, 1000)):
        labels = np.where(np.arange(1000) < needed, human[:, drawn], np.nan)
        found.append(auditor.ppi_ttest_rel(*judge[:, drawn], human=labels, score_range=(1, 5)).pvalue <= 0.05)
    assert 15 < needed < 500
    assert 0.7 <= np.mean(found) <= 0.9


def test_pair_says_how_many_labels_would_settle_it(cli):
    write("s.csv", judged_board(skill=(0.25, 0), bias=(0, 0), labels=20, items=1000))
    [pair] = auditor.pair("s.csv", "m0", "m1", human="human").pairs
    page = cli.words("pair", "s.csv", "m0", "m1", "--human", "human")
    assert f"it would take about {pair.labels_needed} labels on these items" in page
    assert "The judge alone puts m0 ahead" in page


def test_the_cluster_lens_takes_the_judges_design_effect():
    board = judged_board(skill=(0.5, 0), bias=(0, 0))
    board["cluster"] = board.item.str[1:].astype(int) // 30
    board["score"] += (board.model == "m0") * (board.cluster % 2)
    [pair], [raw] = auditor.audit(board, human="human").pairs, auditor.audit(board).pairs
    assert pair.design_effect == pytest.approx(raw.design_effect)
    assert pair.cluster_q == pytest.approx(pair.fixed_q / raw.design_effect)
    assert raw.design_effect > 2
    with pytest.raises(auditor.InputError, match='average="micro"'):
        auditor.audit(board, human="human", average="macro")


def test_lower_is_better_mirrors_the_scores():
    board = judged_board(skill=(0.5, 0), bias=(0, 0))
    [pair] = auditor.audit(board, human="human", range=(1, 5)).pairs
    mirrored = board.assign(score=6 - board.score, human=6 - board.human)
    [other] = auditor.audit(mirrored, human="human", range=(1, 5), lower_is_better=True).pairs
    assert other.a == pair.a
    assert (other.gap, other.ci_low, other.raw_gap) == pytest.approx((pair.gap, pair.ci_low, pair.raw_gap), abs=0.01)


def test_a_pair_with_few_shared_labels_gets_no_verdict(cli):
    board = judged_board()
    late = board.model == "m2"
    board.loc[late, "human"] = board.score[late].where(board.human[late].isna() & (board.index[late] % 5 == 0))
    result = auditor.audit(board, human="human", pairs="all")
    assert sorted(pair.verdict == "too_few_items" for pair in result.pairs) == [False, True, True]
    assert "with labels" in said(result, "too_few_items")
    assert "Label both models" in cli.words("pair", write("s.csv", board), "m0", "m2", "--human", "human")


def test_benchmarks_are_corrected_one_by_one():
    result = auditor.audit(pd.concat([judged_board().assign(benchmark=name) for name in "xy"]), human="human")
    assert ([part.benchmark for part in result.benchmarks], "no_overall" in codes(result)) == (["x", "y"], True)


def test_labels_are_stored_with_a_pull(cli):
    board = judged_board()
    auditor.pull(board.rename(columns={"human": "expert"}), "b", human="expert", range=(1, 5))
    assert figures(auditor.audit("b", human="expert")) == figures(auditor.audit(board, human="human", range=(1, 5)))
    assert auditor.compare("b", human="expert").pairs == auditor.compare(board, human="human", range=(1, 5)).pairs
    assert "--human expert" in said(auditor.audit("b"), "labels_unused")
    assert "Its labels are --human expert" in cli.error("audit", "b", "--human", "other")
    auditor.pull(board, "plain")
    assert "Pull it again" in cli.error("compare", "plain", "--human", "human")


def test_a_judge_that_cannot_get_its_best_weight_needs_more_labels():
    board = judged_board(skill=(0.3, 0), bias=(0, 0), items=1000)
    bunched = board.assign(score=3 + (board.score - 3) / 10)
    plain, weak = (auditor.audit(scores, human="human", range=(1, 5)).pairs[0] for scores in (board, bunched))
    assert (weak.fixed_resolved, weak.labels_needed > weak.n_labels) == (False, True)
    assert weak.labels_needed * weak.gap**2 > 1.5 * plain.labels_needed * plain.gap**2
