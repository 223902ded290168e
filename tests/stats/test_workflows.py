"""Seeded parts of benchmarks/workflows.py on simulated boards. Few trials need looser bounds than its targets."""

from dataclasses import replace

import numpy as np
import pytest
import workflow_metrics
import workflow_votes
import workflows
from workflow_best import Tie
from workflow_boards import Population, neighbours
from workflow_looks import Growth, in_turn, steadily
from workflow_rows import Rate, Row
from workflow_seeds import Training

from auditor_stats.votes.matches import Matches


def latent(models, items=400, seed=0):
    random = np.random.default_rng(seed)
    return random.normal(size=items) + random.normal(size=(models, items))


def solved(models, items=400, seed=0):
    return (latent(models, items, seed) > 0) * 1.0


def test_populations_have_exactly_the_gaps_that_were_asked_for():
    population = Population.of(solved(4), np.array([0, 0, 0.05]))
    means = population.scores @ population.chances
    assert means[0] - means[1:] == pytest.approx([0, 0, 0.05], abs=1e-6)
    [parts] = neighbours([solved(2), solved(2, seed=1)], 0.02)
    assert np.mean([(part.scores[0] - part.scores[1]) @ part.chances for part in parts]) == pytest.approx(
        0.02, abs=1e-6
    )


def test_seeds_have_the_spread_that_was_asked_for_and_move_no_mean():
    population = Population.of(solved(2), 0.0)
    training = Training("", population.scores, 2000, 300, (0.05, 0))
    moved, steady = training.runs(population, np.random.default_rng(0)).mean(axis=2)
    assert (moved.std(), steady.std()) == pytest.approx((0.05, 0), abs=0.005)
    assert moved.mean() == pytest.approx(steady.mean(), abs=0.03)


@pytest.mark.parametrize(
    ("seeds", "spreads", "trials", "most_false"), [(3, (0.04, 0.04), 200, 0.09), (2, (0.08, 0), 600, 0.097)]
)
def test_the_runs_lens_holds_where_the_single_test_does_not(seeds, spreads, trials, most_false):
    """With two seeds the rate is near the target of 7.5%, so its limit is two standard errors above that."""
    training = Training("simulated", 0.05 + 0.9 * solved(2), 1500, seeds, spreads)
    with_lens, without = training.gap_rows(trials, 0, contrast=True)
    assert with_lens.false.share <= most_false < 0.25 < without.false.share
    assert with_lens.power.share > with_lens.false.share


def test_a_gate_seldom_passes_a_method_that_is_worse_by_the_margin():
    with_lens, without = Training("simulated", 0.05 + 0.9 * solved(2), 1500, 3, (0.04, 0.04)).gate_rows(150, 0)
    assert with_lens.false.share <= 0.05 < 0.15 < without.false.share
    assert with_lens.power.share > 0.1


@pytest.mark.parametrize(
    "growth",
    [
        Growth("0/1", [solved(2)], steadily(60, 16)[::3], 0.15),
        Growth("unbounded", [np.exp(latent(2) / 2)], steadily(60, 16)[::3], 0.3),
        Growth("overall", [solved(2), solved(2, seed=1)], in_turn([40, 60], 11)[::2], 0.15),
    ],
    ids=lambda growth: growth.name,
)
def test_a_spending_claim_holds_where_the_fixed_test_does_not(growth):
    spending, fixed = growth.rows(100, 0)
    assert spending.false.share <= 0.09 < fixed.false.share
    assert spending.power.share > 0.9


@pytest.mark.parametrize("missing", [0, 0.2])
def test_the_best_set_holds_a_given_best_model_but_not_all(missing):
    given, every = Tie("simulated", solved(9, 1000), missing).rows(120, 0)
    assert given.false.share <= 0.09 < 0.15 < every.false.share
    assert given.power.share > 0.5


def test_a_miss_is_named_and_fails_the_run(capsys, monkeypatch):
    held, contrast = Row("a", "", Rate(75, 1000)), Row("b", "", Rate(500, 1000), for_contrast=True)
    monkeypatch.setattr(
        workflows, "WORKFLOWS", {"bad": lambda *_: [Row("c", "", Rate(76, 1000))], "good": lambda *_: [held, contrast]}
    )
    assert workflows.run(workflows.chosen("good"), None, 1000, 0)
    assert "missed" not in capsys.readouterr().out
    assert not workflows.run(workflows.chosen("workflows"), None, 1000, 0)
    assert "| c |  | 7.6% ± 0.8 | 7.5%, **missed** |" in capsys.readouterr().out


def test_intervals_of_macro_f1_hold_where_a_gap_rests_on_a_rare_class(monkeypatch):
    monkeypatch.setattr(workflow_metrics, "BOOTSTRAPPED", 1)
    corpus = next(own for own in workflow_metrics.CORPORA if own.name == "3 classes, 2 expected in one that b misses")
    assert all(row.false.share <= 0.1 for row in corpus.rows(100, 0))
    monkeypatch.setattr("auditor_stats.corpus.jackknife.FEW_IN_CLASS", 0)
    assert all(row.false.share > 0.1 for row in corpus.rows(100, 0))


def test_votes_keep_their_error_rates_with_few_votes_few_clusters_and_a_judge():
    run, random = workflow_votes.Trials(120, 0), np.random.default_rng(0)
    a = random.integers(6, size=1300)
    arena = Matches.plain(6, a, (a + random.integers(1, 6, size=1300)) % 6, random.choice([0, 0.5, 1], 1300))
    arena = replace(arena, human=arena.outcome, cluster=np.arange(1300) % 13)
    few, questions = workflow_votes.some_votes(arena, 300), workflow_votes.by_question(arena, 1.0)
    assert 0.02 < run.missed("few", few, workflow_votes.truth_of(arena)).false.share < 0.08
    assert run.any_false("few", workflow_votes.levelled(few)).false.share < 0.1
    plain, clustered = (run.missed("13", questions, np.zeros(6), lens=lens).false.share for lens in ("", "cluster_"))
    assert clustered < 0.08 < 0.2 < plain
    pair = workflow_votes.two_models(0.4, 0.1, judge_errs=0.2)
    drawn = workflow_votes.some_votes(pair, 1000, 60), workflow_votes.truth_of(pair)
    alone, corrected = (run.missed("judge", *drawn, judged=judged).false.share for judged in (False, True))
    assert corrected < 0.1 < 0.9 < alone
