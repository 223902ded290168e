"""What `diff` and `order` do with results that could mislead: stale, crashed, turned round or saved again."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import auditor
from tests.boards import ROOT, codes, said, table, wins, write
from tests.harnesses import LATER, lm_eval, right, samples

GATES = [{"fail_if": "worse"}, {"require": "not-worse", "margin": "90pt"}]


def run(scores, **columns):
    return pd.DataFrame({"item": [f"q{i}" for i in range(len(scores))], "score": scores, **columns})


def runs(*shares, n=200, seed=0):
    random = np.random.default_rng(seed)
    return pd.concat(run(random.permutation(right(round(share * n), n)), seed=i) for i, share in enumerate(shares))


def first_lines(result):
    return " ".join(" ".join(str(result).split("\n\n")[1:3]).split())


def words(result):
    return " ".join(str(result).split())


def test_a_loss_that_only_the_runs_leave_open_is_said_first_and_by_the_gate():
    old, new = runs(0.8, 0.65), runs(0.65, 0.5, seed=1)
    result = auditor.diff(old, new, fail_if="worse")
    [row] = result.benchmarks
    assert (row.outcome, row.worse_here, result.gate.passed) == ("too_close", True, True)
    assert first_lines(result).startswith("These runs of NEW are worse by 15 points")
    assert "These runs of NEW are worse" in result.gate.sentence and "--lenses fixed" in result.gate.sentence
    assert "--lenses" not in auditor.diff(old, new, margin="14pt").gate.sentence
    fixed = auditor.diff(old, new, fail_if="worse", lenses="fixed")
    assert (fixed.gate.passed, fixed.benchmarks[0].worse_here) == (False, False)


@pytest.mark.parametrize("gate", GATES)
@pytest.mark.parametrize("lower", [False, True])
def test_a_run_of_new_that_got_nothing_right_leaves_the_gate_undecided(gate, lower):
    sound, crashed = (own.assign(score=abs(own.score - lower)) for own in (runs(*[0.2] * 4), runs(0.2, 0.2, 0, 0.2)))
    result = auditor.diff(sound, crashed, lower_is_better=lower, **gate)
    assert (result.gate.status, result.gate.passed) == ("undecided", False)
    assert first_lines(result).startswith("Gate undecided: NEW has 1 run with its worst score on every item")
    assert "run 2" in result.gate.sentence
    result = auditor.diff(crashed, sound, lower_is_better=lower, **gate)
    assert result.gate.passed and "OLD has 1 run" in said(result, "failed_run")


def test_every_command_names_a_run_that_got_nothing_right():
    board = pd.concat([runs(0.6, 0.6, 0.6).assign(model="A"), runs(0.6, 0, 0.6).assign(model="B")])
    results = auditor.audit(board), auditor.pair(board, "A", "B"), auditor.compare(board)
    for result in (*results, auditor.audit(board, metric="pass@2")):
        assert "B has 1 run with its worst score" in words(result)[:500]


@pytest.mark.parametrize("shares", [(0.05, 0, 0.1), (0, 0, 0)])
def test_a_run_that_gets_nothing_right_on_a_few_hard_items_has_not_failed(shares):
    assert "failed_run" not in codes(auditor.diff(runs(0.1, 0.1, 0.1, n=20), runs(*shares, n=20)))


@pytest.mark.parametrize("gate", GATES)
@pytest.mark.parametrize("newest", ["short", "unlogged", "another metric"])
@pytest.mark.parametrize("old_is_a_table", [False, True])
def test_a_gate_does_not_pass_on_an_older_run(gate, newest, old_is_a_table):
    old = run(right(20, 40)).assign(item=range(40)) if old_is_a_table else lm_eval("old", {"quiz": right(20, 40)})
    new = lm_eval("new", {"quiz": right(40, 40)})
    assert auditor.diff(old, new, metric="acc", **gate).gate.passed
    rows = samples("quiz", f1=[0] * 40) if newest == "another metric" else [0] * 36
    lm_eval("new", {"quiz": rows}, time=LATER)
    if newest == "unlogged":
        Path(new, f"samples_quiz_{LATER}.jsonl").unlink()
    result = auditor.diff(old, new, metric="acc", **gate)
    assert (result.gate.status, result.gate.passed) == ("undecided", False)
    assert "empty folder" in result.gate.sentence
    assert auditor.diff(old, new, metric="acc", exclude=f"*{LATER}*", **gate).gate.passed


def test_an_older_run_of_old_or_a_whole_rerun_of_new_is_no_doubt():
    for model, size in (("old", 36), ("new", 40)):
        lm_eval(model, {"quiz": right(20, 40)})
        lm_eval(model, {"quiz": right(20, size)}, time=LATER)
    assert auditor.diff("results/old", "results/new", fail_if="worse").gate.passed


@pytest.mark.parametrize(("first", "rescored", "status"), [(1, 3, 0), (1, 4, 3), (0, 40, 3)])
def test_batches_that_disagree_decide_nothing(cli, first, rescored, status):
    old = lm_eval("old", {"quiz": right(100, 200)})
    ids = list(map(int, auditor.order(old, first=60).next_batch.items["quiz"]))
    kept, later = (samples("quiz", acc=[score] * 200) for score in (first, 1 - first))
    new = lm_eval("new", {"quiz": [kept[i] for i in ids]})
    lm_eval("new", {"quiz": [later[i] for i in ids[:rescored]]}, time=LATER)
    page = " ".join(
        cli.run("diff", old, new, "--order", "order.csv", "--require", "better", status=status).stdout.split()
    )
    assert ("Gate undecided" in page) == ("empty folder" in page) == ("You can stop" not in page) == bool(status)


def test_a_gate_needs_the_direction_of_a_loss(cli):
    losses = np.linspace(1, 2, 40)
    given = [
        write(f"{name}.csv", run(own).rename(columns={"score": "loss"}))
        for name, own in (("a", losses), ("b", losses * 1.2))
    ]
    with pytest.raises(AssertionError, match="which way it points"):
        auditor.diff(*given, score_column="loss").check()
    assert "--higher-is-better" in cli.error("diff", *given, "--score-column", "loss", "--fail-if", "worse", status=2)
    auditor.diff(*given, score_column="loss", lower_is_better=False).check()
    result = auditor.diff(*given, score_column="loss", lower_is_better=True, fail_if="worse")
    assert not result.gate.passed and "Lower scores are better, so" in words(result)


def test_an_order_takes_the_tables_that_a_diff_takes():
    before, after = (ROOT / "examples" / f"{name}.csv" for name in ("before", "after"))
    assert auditor.order(before).items == 480
    assert auditor.diff(before, after, order="order.csv", require="better").gate.status == "refuted"
    whole = run(right(20, 40))
    for name, own in (("parts/a", whole[:9]), ("parts/b", whole[9:]), ("board/a", whole), ("board/b", whole)):
        write(f"{name}.csv", own)
    for number, baseline in enumerate([whole, "parts", "board"]):
        assert auditor.order(baseline, f"{number}.csv").items == 40
    assert Path("0.csv").read_text() == Path("1.csv").read_text() == Path("2.csv").read_text()


@pytest.fixture
def batch():
    """The first 60 items of an order, all right, of which the baseline has about half right."""
    auditor.order(write("old.csv", run(right(100, 200))))
    return pd.read_csv("order.csv")[["item"]][:60].assign(score=1, error="")


def early(new, **options):
    return auditor.diff("old.csv", new, order="order.csv", require="better", **options)


def test_a_batch_of_timeouts_and_its_retry(batch):
    write("new/1.csv", batch.assign(score=0, error="timeout"))
    assert "You can stop" not in (sentence := early("new").gate.sentence) and "record an error" in sentence
    write("new/2.csv", batch)
    with pytest.raises(auditor.InputError, match=r"new/1\.csv has rows that record an error") as error:
        early("new")
    assert "repeats" not in str(error.value) and "benchmark" not in str(error.value)
    assert "no_repeats" not in codes(early("new", repeats="runs"))
    assert early("new", exclude="new/1.csv").gate.sentence.endswith("NEW is better. You can stop the run.")
    write("new/1.csv", batch.assign(score=None, error="timeout"))
    assert early("new").gate.passed


def test_batches_without_their_order_are_told_of_it(batch):
    sentence = auditor.diff("old.csv", batch, require="better").gate.sentence
    assert "--order" in sentence and "watchlist" not in sentence


@pytest.mark.parametrize("saved", [{"sep": ";", "index": False, "encoding": "utf-8-sig"}, {}, {"sep": "\t"}])
def test_an_order_may_be_saved_again(batch, saved):
    expected, order = early(batch).early, pd.read_csv("order.csv")
    order.to_csv("order.csv", **saved)
    assert early(batch).early == expected
    for spoilt in (order[::-1], order.drop(columns="seal")):
        spoilt.to_csv("order.csv", **saved)
        with pytest.raises(auditor.InputError, match="your batches still count"):
            early(batch)


def test_a_margin_by_itself_is_that_of_the_usual_gate():
    old, new = run(right(400, 500)), run(right(370, 500))
    auditor.diff(old, new, margin="5pt").check()
    with pytest.raises(AssertionError, match="worse by more than 1 point"):
        auditor.diff(old, new, margin="1pt").check()


def test_a_small_task_that_broke_and_a_missing_one_come_before_good_news():
    board = pd.concat([wins(0, 30, 100, benchmark="big"), table({"A": [1] * 12, "B": [0] * 12}, benchmark="tiny")])
    lines = first_lines(auditor.diff("A", "B", board=board))
    assert lines.startswith("All 12 items broke on tiny") and "--group" in lines
    lost = board[(board.model == "A") | (board.benchmark == "big")]
    assert first_lines(auditor.diff("A", "B", board=lost, fail_if="worse")).startswith("Gate failed: NEW has no scores")


def test_changed_items_start_with_the_benchmark_that_got_worse():
    board = pd.concat([wins(3, 30, 100, benchmark="a"), wins(30, 3, 100, benchmark="b")])
    auditor.diff("A", "B", board=board, changed="changed.csv")
    kinds = pd.read_csv("changed.csv")[["outcome", "benchmark"]].drop_duplicates().to_numpy().tolist()
    assert kinds == [["broken", "b"], ["broken", "a"], ["fixed", "b"], ["fixed", "a"]]


@pytest.mark.parametrize(
    ("key", "reply", "warned"),
    [
        ("Expected answer", "Model answer", []),
        ("Answer", "Model reply", []),
        ("Right answer", "response", ["unshown_column"]),
        ("Answer", "Said", ["same_answers"]),
    ],
)
def test_the_answer_key_is_told_from_the_answers(key, reply, warned):
    old, new = (run([score] * 20, **{key: "key", reply: text}) for score, text in ((1, "right"), (0, "wrong")))
    result = auditor.diff(write("old.csv", old), write("new.csv", new), changed="changed.csv")
    assert [code for code in codes(result) if code in ("unshown_column", "same_answers")] == warned
    if not warned:
        assert list(pd.read_csv("changed.csv").loc[0, "target":]) == ["key", "right", "wrong"]
