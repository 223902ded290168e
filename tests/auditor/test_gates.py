"""A gate must be able to fail: on a run that crashed, on a margin in the wrong unit, and in an assert."""

import warnings

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import auditor
from tests.boards import ROOT, codes, examples, random_board, table, wins, write

CASES = ROOT / "tests" / "cases"
CRASHED, EQUAL = CASES / "gate-partial-run", CASES / "equal-models" / "equal.csv"


def gate(board, a="A", b="B", **options):
    return auditor.pair(board, a, b, require="not-worse" if "margin" in options else "better", **options).requirement


@pytest.mark.parametrize(
    ("file", "a", "b", "lacks"), [("crash", "candidate", "baseline", 540), ("skipper", "a", "b", 520)]
)
def test_a_run_that_lacks_most_items_passes_only_as_a_deliberate_subset(cli, file, a, b, lacks):
    command = "pair", CRASHED / f"{file}.csv", a, b, "--require", "better"
    said = " ".join(cli.run(*command, status=3).stdout.split())
    assert f"{a} lacks {lacks} items" in said
    assert "--missing pairwise" in said
    cli.run(*command, "--missing", "pairwise")


def test_nor_does_it_support_a_claim(cli):
    assert "lacks 540 items" in " ".join(cli.run("check", CRASHED / "w.toml", "--strict", status=3).stdout.split())


@examples(12)
@given(st.integers(0, 999), st.sampled_from(["binary", "fraction"]), st.booleans(), st.floats(0.01, 0.6))
def test_with_missing_items_a_gate_must_hold_on_the_worst_way_to_fill_them(seed, kind, lower_is_better, margin):
    board = random_board(seed, kind, models=2, clusters=0, missing=0.05)
    wide = board.pivot(index="item", columns="model", values="score")
    filled = wide.fillna({"m0": float(lower_is_better), "m1": float(not lower_is_better)}).reset_index()
    options = {"margin": margin, "lower_is_better": lower_is_better}
    on_shared, at_worst = gate(board, "m0", "m1", missing="pairwise", **options), gate(filled, "m0", "m1", **options)
    assert gate(board, "m0", "m1", **options).passed == (on_shared.passed and at_worst.passed)


def test_one_missing_item_sinks_no_clear_lead_unless_the_scores_have_no_range():
    scores = {"A": [None, *[80 + i % 7 for i in range(99)]], "B": [20 + i % 5 for i in range(100)]}
    assert gate(table(scores), range=(0, 100)).passed
    unbounded = gate(table(scores))
    assert unbounded.status == "undecided"
    assert "no known range" in unbounded.reason


@pytest.mark.parametrize("typed", ["0.5pt", "0.5%", "0.5 points", 0.005])
def test_a_margin_in_points(typed):
    found = gate(wins(10, 10, 400), margin=typed)
    assert (found.margin, found.claim) == (0.005, "A is within 0.5 points of B, or better")


def test_points_follow_the_scale_or_are_refused():
    percentages = wins(10, 10, 400).assign(score=lambda rows: rows.score * 100)
    assert gate(percentages, margin="0.5pt", range=(0, 100)).margin == 0.5
    with pytest.raises(auditor.OptionError, match="is in points"):
        gate(percentages, margin="0.5pt")
    assert auditor.audit(wins(10, 10, 400), min_gap="2pt").settings.min_gap == 0.02


def test_a_bare_margin_of_over_ten_points_warns_in_the_first_lines(cli):
    command = "pair", write("s.csv", wins(0, 72, 400)), "A", "B", "--require", "not-worse", "--margin"
    assert "0.5 means 50 points" in " ".join(cli(*command, "0.5").splitlines()[:4])
    assert "means 50 points" not in cli(*command, "50pt")
    cli.run(*command, "0.5pt", status=3)


def test_the_truth_of_a_gate_that_did_not_pass_points_to_passed():
    failed, passed = gate(wins(10, 10, 400)), gate(wins(60, 10, 400))
    assert (failed.passed, passed.passed) == (False, True)
    with pytest.warns(UserWarning, match=r"\.passed"):
        assert failed
    with pytest.warns(UserWarning, match=r"\.passed"):
        assert auditor.pair(wins(10, 10, 400), "A", "B", require="better")
    with warnings.catch_warnings(action="error"):
        assert passed
        assert auditor.pair(wins(10, 10, 400), "A", "B", require="better").to_dict()["requirement"]["passed"] is False


def test_what_an_undecided_gate_advises_does_pass():
    found = gate(EQUAL, "new", "old", margin="1pt")
    assert (found.status, found.items_needed, found.margin_needed) == ("undecided", 2400, 0.014)
    assert gate(EQUAL, "new", "old", margin=found.margin_needed).passed
    assert not gate(EQUAL, "new", "old", margin=0.013).passed
    lone = auditor.pair(EQUAL, "new", "old").pairs[0].only_a / 1319
    assert [gate(wins(round(lone * n), round(lone * n), n), margin="1pt").passed for n in (2200, 2400)] == [False, True]


def test_a_typed_number_matches_its_copy_in_single_precision():
    board = pd.DataFrame({"item": range(40), "A": [0.8, 0.1, 0.3, -9.9] * 10, "B": [0.1, 0.8, 0.4, 0.2] * 10})
    audit = auditor.audit(board.astype({"A": "float32", "B": "float32"}), value={-9.9: None}, range=(0.1, 0.8))
    assert [(model.model, model.n) for model in audit.models] == [("A", 30), ("B", 40)]
    assert "missing_items" in codes(audit)


def test_a_gate_can_be_on_the_mean_of_the_benchmarks():
    board = pd.concat([wins(60, 10, 300, benchmark="x"), wins(20, 20, 300, benchmark="y")])
    assert (gate(board).passed, gate(board).claim) == (False, "A beats B on each benchmark")
    on_the_mean = gate(board, benchmark="overall")
    assert (on_the_mean.passed, on_the_mean.low) == (True, auditor.audit(board).pairs[0].ci_low)
    for lacking in (board[(board.model == "B") | (board.benchmark == "x")], wins(60, 10, 300)):
        assert gate(lacking, benchmark="overall").status == "undecided"
