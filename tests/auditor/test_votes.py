"""Boards of votes: the fit against golden and direct values, and what is said of it."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import auditor
from tests.arenas import POINTS, arena, counted, direct_fit, direct_gap, voted
from tests.boards import shared

STYLE = "words,headers,lists,bold"
# The golden errors have no floor.
FLOOR = 0.01
GOLDEN = [
    *((name, "exact", {}) for name in ("arena-2023", "arena-2024-08-counts", "arena-hard-star", "llmfao")),
    *((name, "exact_ties_dropped", {"ties": "drop"}) for name in ("arena-2023", "arena-2024-08-counts")),
    ("arena-hard-star", "exact_ties_dropped", {"ties": "drop"}),
    ("llmfao", "exact_ties_dropped", {"ties": "drop", "cluster_column": "pair_id"}),
    ("llmfao", "exact", {"cluster_column": "voter"}),
    ("llmfao", "exact_position", {"control": "position", "cluster_column": "voter"}),
    ("arena-2023", "exact_position", {"control": "position"}),
    ("llmfao", "exact_style", {"control": STYLE}),
]


def codes(result):
    return {notice.code: notice.message for notice in result.warnings}


def words(result):
    return " ".join(result.text().split())


@pytest.mark.parametrize(("name", "block", "options"), GOLDEN)
def test_ratings_and_errors_are_the_golden_ones(name, block, options):
    golden = json.loads(shared(f"reference/golden/votes/votes-{name}.json").read_text())[block]
    audit = auditor.audit(shared(f"data/votes/votes-{name}.parquet"), top=0, **options)
    [ranking], column = audit.benchmarks, audit.source.origins[0].columns.get("cluster")
    assert [model.model for model in audit.models] == list(golden["models"])
    for model in audit.models:
        assert model.score == pytest.approx(golden["models"][model.model]["rating"], abs=1e-5)
        assert model.se == pytest.approx(golden["models"][model.model]["se_sandwich"], rel=FLOOR)
    held = [own for own in ranking.coefficients if own.held]
    assert [own.value for own in held] == pytest.approx([own["value"] for own in golden.get("coefficients", ())])
    for own, expected in [
        *zip(audit.pairs, golden["adjacent_gaps"], strict=True),
        *zip(held, golden.get("coefficients", ()), strict=True),
    ]:
        assert own.se == pytest.approx(expected["se_sandwich"], rel=FLOOR)
        if column:
            factor = np.sqrt(ranking.clusters / (ranking.clusters - 1))
            assert own.cluster_se == pytest.approx(factor * expected[f"se_cluster_{column}"], rel=1e-5)


def test_the_shipped_arena_has_the_ratings_of_its_day():
    audit = auditor.audit("arena-2024-08")
    assert (audit.benchmarks[0].kind, audit.benchmarks[0].items, audit.benchmarks[0].models) == ("votes", 1670250, 129)
    assert [model.score for model in audit.models[:3]] == pytest.approx([1315.2, 1298.4, 1285.8], abs=0.05)
    assert "leaderbot" in audit.source.credit
    # Its first side is only the name that sorts first.
    assert not audit.benchmarks[0].coefficients


@pytest.mark.parametrize("seed", range(2))
def test_gaps_errors_and_sizes_are_those_of_a_direct_fit(seed):
    votes = arena(seed).assign(voter=np.random.default_rng(seed).integers(20, size=2000))
    audit, fit = auditor.audit(votes, pairs="all"), direct_fit(votes)
    clustered = direct_fit(votes, clusters=votes.voter)
    for pair in audit.pairs:
        gap, se = direct_gap(*fit, pair.a, pair.b)
        assert (pair.gap, pair.se, pair.n) == pytest.approx((gap, se, 2000))
        assert pair.cluster_se == pytest.approx(direct_gap(*clustered, pair.a, pair.b)[1] * np.sqrt(20 / 19))
        assert pair.fixed_q == pytest.approx(min(gap**2 / se**2 / 7.84888, 2000 / 15), rel=1e-5)
        assert pair.win_probability == pytest.approx(1 / (1 + 10 ** (-gap / 400)))
        met = votes[votes.model_a.isin([pair.a, pair.b]) & votes.model_b.isin([pair.a, pair.b])]
        won = np.where(met.winner == "model_a", met.model_a, np.where(met.winner == "tie", "", met.model_b))
        assert (pair.wins, pair.ties, pair.losses) == tuple((won == own).sum() for own in (pair.a, "", pair.b))
    assert [model.tier for model in audit.models] == [1, 2, 2, 3]
    assert audit.summary.best_set == ("model-a",)
    assert "item" not in audit.text(details=True) + audit.text()


def test_counts_order_and_sides_change_nothing():
    votes = arena()
    turned = votes.rename(columns={"model_a": "model_b", "model_b": "model_a"}).iloc[::-1]
    turned["winner"] = turned.winner.replace({"model_a": "model_b", "model_b": "model_a"})
    expected = auditor.audit(votes).to_frame()
    for same in (votes.value_counts().reset_index(), turned):
        pd.testing.assert_frame_equal(auditor.audit(same).to_frame(), expected)


def test_the_direct_votes_that_are_asked_for_settle_a_pair():
    rows = [("a", "c", "model_a", 650), ("a", "c", "model_b", 350), ("b", "c", "model_a", 620)]
    rows += [("b", "c", "model_b", 380)]
    result = auditor.pair(counted(*rows), "a", "b")
    [pair] = result.pairs
    assert "There are no votes between the two" in words(result)

    def call_after(share):
        more = round(share * pair.matches_needed)
        wins = round(more * pair.win_probability)
        return auditor.pair(
            counted(*rows, ("a", "b", "model_a", wins), ("a", "b", "model_b", more - wins)), "a", "b"
        ).call

    assert (pair.call, call_after(0.9), call_after(1.1)) == ("too_close", "narrow", "real")


def test_two_models_read_as_a_win_rate():
    audit = auditor.audit(
        counted(("new", "old", "model_a", 120), ("new", "old", "tie", 40), ("old", "new", "model_a", 80))
    )
    assert "new has 120 wins, 40 ties and 80 losses. That is a win rate of 58.3% (95% interval 52." in words(audit)
    by_mean = stats.ttest_1samp([1] * 120 + [0.5] * 40 + [0] * 80, 0.5).pvalue
    assert audit.pairs[0].p_value == pytest.approx(by_mean, rel=0.2)


def test_a_clean_sweep_has_about_the_exact_lower_limit():
    audit = auditor.audit(counted(("new", "old", "model_a", 30)))
    exact = stats.binomtest(30, 30).proportion_ci().low
    assert 1 / (1 + 10 ** (-audit.pairs[0].ci_low / 400)) == pytest.approx(exact, abs=0.01)
    assert "a win rate of 100.0%" in words(audit)
    assert "new never lost or tied; old never won or tied" in codes(audit)["one_sided"]


def test_only_ties_are_too_close_to_call():
    assert auditor.pair(counted(("a", "b", "tie", 50)), "a", "b").call == "too_close"
    with pytest.raises(auditor.InputError, match="only ties"):
        auditor.audit(counted(("a", "b", "tie", 50)), ties="drop")


POOLS = [("A", "B", "model_a", 700), ("A", "B", "model_b", 300), ("C", "D", "model_a", 520), ("C", "D", "model_b", 480)]


@pytest.mark.parametrize(("winner", "votes"), [("tie", 1), ("tie", 3), ("model_a", 1), ("model_a", 3)])
def test_a_thin_link_is_as_unsure_as_its_votes_would_be_with_no_ties(winner, votes):
    board = counted(*POOLS, ("B", "C", winner, votes))
    # A link that only one side wins has an imagined tie.
    n, p = (votes, 0.5) if winner == "tie" else (votes + 1, (votes + 0.5) / (votes + 1))
    assert auditor.pair(board, "B", "C").pairs[0].se == pytest.approx(POINTS / np.sqrt(n * p * (1 - p)))
    assert auditor.pair(board, "A", "B").pairs[0].se == pytest.approx(POINTS / np.sqrt(1000 * 0.7 * 0.3))
    assert not auditor.pair(board, "B", "C", require="not-worse", margin=1).requirement.passed


def test_ties_alone_leave_open_what_the_exact_bound_does():
    [pair] = auditor.pair(counted(*POOLS[:2], ("N", "B", "tie", 15)), "N", "B").pairs
    most = 0.5 + stats.binomtest(0, 15).proportion_ci().high / 2
    assert most < 1 / (1 + 10 ** (-pair.ci_high / 400)) < most + 0.05


def test_a_lone_vote_in_the_other_order_does_not_measure_position():
    votes = counted(*POOLS[:2], ("B", "A", "tie", 1))
    assert auditor.pair(votes, "A", "B", control="position").call == "too_close"


def test_a_lone_label_is_a_thin_link_too():
    votes = counted(*POOLS, ("B", "C", "tie", 1)).assign(person=lambda own: own.winner)
    votes = pd.concat([votes, counted(*POOLS)])
    assert auditor.pair(votes, "A", "C", human="person").call == "too_close"


def test_odd_models_are_named_and_move_no_other():
    odd = counted(("star", "model-a", "model_a", 40), ("dud", "model-b", "model_b", 40), ("new", "model-c", "tie", 3))
    audit = auditor.audit(pd.concat([arena().assign(count=1), odd]))
    assert "star never lost or tied; dud never won" in codes(audit)["one_sided"]
    assert "too few for any test: new" in codes(audit)["few_votes"]
    assert {pair.call for pair in audit.pairs if "new" in (pair.a, pair.b)} == {"too_few_items"}
    before, after = ({m.model: m.score for m in own.models} for own in (auditor.audit(arena()), audit))
    assert after["model-a"] - after["model-d"] == pytest.approx(before["model-a"] - before["model-d"])
    assert (audit.models[0].model, audit.models[-1].model) == ("star", "dud")


def test_pools_that_never_met_are_ranked_apart():
    votes = pd.concat([arena(), arena(1, (1, 0), names="xy")])
    audit = auditor.audit(votes)
    assert [(own.benchmark, own.models) for own in audit.benchmarks] == [("pool 1", 4), ("pool 2", 2)]
    assert "cannot be compared" in codes(audit)["pools"]
    assert "item" not in words(audit)
    assert "pool 2: 2 models, 2,000 votes model-x is first" in words(audit)
    assert auditor.pair(votes, "model-x", "model-y", require="better").requirement.passed
    with pytest.raises(auditor.InputError, match="no chain of votes joins"):
        auditor.pair(votes, "model-a", "model-x")


def test_an_anchor_shifts_every_rating_alike():
    plain, anchored = (auditor.audit(arena(), **options).models for options in ({}, {"anchor": "model-d=0"}))
    assert [m.score for m in anchored] == pytest.approx([m.score - plain[-1].score for m in plain])
    assert np.mean([m.score for m in plain]) == pytest.approx(1000)


def wordy_arena(shuffled):
    """The wordy model is the worse one, and wins by its length."""
    random, n = np.random.default_rng(3), 6000
    first = random.random(n) < 0.5 if shuffled else np.ones(n, dtype=bool)
    long, short = random.integers(100, 600, n), random.integers(50, 400, n)
    a, b = np.where(first, long, short), np.where(first, short, long)
    odds = np.where(first, -0.25, 0.25) + 2.5 * (a - b) / (a + b)
    names = {"model_a": np.where(first, "wordy", "terse"), "model_b": np.where(first, "terse", "wordy")}
    return pd.DataFrame({**names, "winner": voted(random, odds), "words_a": a, "words_b": b})


@pytest.mark.parametrize("shuffled", [True, False])
def test_a_control_finds_the_gap_at_equal_length_and_says_who_moves(shuffled):
    audit = auditor.audit(wordy_arena(shuffled), control="words")
    [pair] = audit.pairs
    assert (pair.a, audit.models[0].uncontrolled_rank) == ("terse", 2)
    assert pair.ci_low < 0.25 * POINTS < pair.ci_high
    assert "hold equal words (more of it wins). That moves terse from 2nd to 1st" in words(audit)
    assert "With nothing held equal, the order reverses, and wordy leads (real)." in words(audit)


def test_a_control_that_cannot_be_measured_is_refused():
    for votes in (arena().assign(n_a=5, n_b=5), wordy_arena(False).assign(n_a=9, n_b=3)):
        with pytest.raises(auditor.InputError, match="cannot be measured"):
            auditor.audit(votes, control="n")
    with pytest.raises(auditor.InputError, match="names decide their sides"):
        auditor.audit(wordy_arena(False), control="position")
    with pytest.raises(auditor.AuditorError, match="Did you mean 'words'"):
        auditor.audit(wordy_arena(True), control="word")


def test_an_advantage_of_position_is_found_with_the_call_that_it_makes():
    random, first = np.random.default_rng(0), np.arange(3000) < 2400
    votes = pd.DataFrame({"model_a": np.where(first, "x", "y"), "model_b": np.where(first, "y", "x")})
    votes["winner"] = voted(random, np.full(3000, 0.5))
    audit = auditor.audit(votes)
    [position], (_, found, covariance) = audit.benchmarks[0].coefficients, direct_fit(votes, [np.ones(3000)])
    assert (position.value, position.se) == pytest.approx((found[-1], np.sqrt(covariance[-1, -1])))
    assert (audit.pairs[0].call, position.held) == ("real", False)
    assert "With --control position, the call becomes too close." in words(audit)
    gate = auditor.pair(votes, "x", "y", require="better").requirement
    assert gate.passed
    assert "with --control position, the call becomes too close." in gate.sentence
    assert auditor.audit(votes, control="position").pairs[0].call == "too_close"


def test_a_side_that_always_wins_is_warned_of():
    assert "position_decides" in codes(auditor.audit(counted(("x", "y", "model_a", 60), ("y", "x", "model_a", 20))))


def test_the_calls_under_the_other_rule_for_ties_are_those_of_that_audit():
    changed = 0
    for seed in range(4):
        votes = arena(seed, np.linspace(1.5, -1.5, 8), 2500)
        half, drop = (auditor.audit(votes, pairs="all", ties=rule) for rule in ("half", "drop"))
        then = {frozenset((pair.a, pair.b)): pair.call for pair in drop.pairs}
        expected = [(p.a, p.b, call) for p in half.pairs if (call := then[frozenset((p.a, p.b))]) != p.call]
        [doubt] = [own for own in half.benchmarks[0].doubts if own.rule == "ties"]
        assert [(own.a, own.b, own.call) for own in doubt.changed] == expected
        changed += len(expected)
    assert changed


def test_one_busy_voter_does_not_make_a_lead_real_for_all():
    fair = [("x", "y", winner, 2, f"v{i}") for i in range(40) for winner in ("model_a", "model_b")]
    votes = pd.DataFrame([*fair, ("x", "y", "model_a", 200, "fan")], columns=[*counted().columns, "voter"])
    result = auditor.pair(votes, "x", "y")
    assert result.call == "real_here"
    assert "real on these voters" in words(result)
    assert result.pairs[0].cluster_df < 3
    assert "One of the 41 voters accounts for 56% of the votes" in codes(result)["busy_cluster"]
    assert "on these voters only" in auditor.pair(votes, "x", "y", require="better").requirement.sentence
    even = arena().assign(voter=np.arange(2000) % 40)
    clear = auditor.pair(even, "model-a", "model-d", require="better")
    assert "only" not in clear.requirement.sentence
    assert "busy_cluster" not in codes(clear)


def test_what_needs_items_says_so(cli):
    arena().to_csv("votes.csv", index=False)
    for command in (["compare"], ["order"], ["diff", "model-a", "model-b", "--in"], ["diff", "votes.csv"]):
        assert "has votes" in cli.error(*command, "votes.csv")
    assert "--missing is for item scores" in cli.error("audit", "votes.csv", "--missing", "wrong")
    assert "--ties is for votes" in cli.error("audit", "mmlu-pro", "--ties", "drop")


def test_every_format_and_page_speaks_of_votes(cli, tmp_path):
    arena().to_csv("votes.csv", index=False)
    assert "Rating" in cli("audit", "votes.csv", "--format", "latex")
    assert "item" not in cli("audit", "votes.csv", "--focus", "model-b") + cli(
        "pair", "votes.csv", "2", "3", "--details"
    )
    cli("report", "votes.csv", "-o", "page.md")
    page = (tmp_path / "work" / "page.md").read_text()
    assert "Bradley-Terry" in page
    assert "item" not in page.lower()


def test_a_reversal_among_several_calls_is_said_first():
    third = counted(("terse", "dud", "model_a", 300), ("dud", "terse", "model_a", 30)).assign(words_a=9, words_b=9)
    audit = auditor.audit(pd.concat([wordy_arena(True).assign(count=1), third]), control="words")
    assert ": the order reverses, and wordy leads terse (real)" in words(audit)


@pytest.mark.parametrize(("rival", "wins"), [("model-a", 2), ("model-a", 5), ("model-d", 3)])
def test_a_newcomer_is_set_apart_from_the_answer_on_the_rest(rival, wins):
    new = counted(
        ("rookie", rival, "model_a", wins), ("rookie", rival, "model_b", 5 - wins), ("rookie", rival, "tie", 1)
    )
    votes = pd.concat([arena().assign(count=1), new])
    said = "rookie has too few votes to be ruled out. Of the rest, model-a is very likely the best"
    assert said in words(auditor.audit(votes))
    assert auditor.pair(votes, "model-a", "rookie", require="better").requirement.reason == "rookie has under 15 votes."


def test_a_judges_lead_that_people_do_not_confirm_is_no_agreement():
    rows = [("x", "y", "model_a", n, label) for label, n in (("model_a", 36), ("model_b", 34), (None, 630))]
    rows += [("x", "y", "model_b", n, label) for label, n in (("model_a", 15), ("model_b", 15), (None, 270))]
    audit = auditor.audit(pd.DataFrame(rows, columns=[*counted().columns, "person"]), human="person")
    assert "same order, but the labels do not confirm its lead of 147.2 rating points for x over y" in words(audit)


def test_a_gate_on_labels_that_are_not_random_says_so_first_and_last():
    votes = arena(strengths=(0.5, 0), votes=1000)
    votes["person"] = votes.winner.where((votes.winner != "tie") & (votes.model_a == "model-a"))
    said = words(auditor.pair(votes, "model-a", "model-b", human="person", require="better"))
    assert said.index("do not look like a random choice") < said.index("The gate is passed")
    assert "Next: check how the labels were chosen" in said


def test_options_that_cannot_work_say_what_would():
    with pytest.raises(auditor.OptionError, match=r"such as 35\."):
        auditor.pair(arena(), "model-a", "model-b", require="not-worse", margin="35pt")
    for board in ("arena-2024-08", arena()):
        with pytest.raises(auditor.AuditorError, match=r"control.{1,3}style"):
            auditor.audit(board, control="style")
    with pytest.raises(auditor.InputError, match="shown first as model_a"):
        auditor.audit(wordy_arena(False), control="position")
