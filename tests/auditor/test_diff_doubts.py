"""What `diff` and `order` do with results that could mislead: stale, crashed, turned round or saved again."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import auditor
from auditor.output.numbers import Units
from tests.boards import ROOT, codes, table, wins, write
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
    assert result.gate.status == "undecided" and first_lines(result).startswith("Gate undecided: OLD has 1 run")
    assert auditor.diff(crashed, sound, lower_is_better=lower, missing="wrong", **gate).gate.passed


def guessed(share, n=400, seed=0):
    return (np.random.default_rng(seed).random(n) < share).astype(float)


def crashed_baseline(how):
    """It is right on 70% of the items that did not fail."""
    failed = {"errors": guessed(0.4, seed=1) > 0, "broke off": np.arange(400) >= 240, "all": True}[how]
    scores = np.where(failed, 0, guessed(0.7))
    return run(scores, error=np.where(failed, "timeout", "")) if how == "errors" else run(scores)


@pytest.mark.parametrize("gate", [*GATES, {"require": "better"}, {"require": "better", "order": "order.csv"}])
@pytest.mark.parametrize("how", ["errors", "broke off", "all"])
def test_a_worse_model_does_not_pass_against_a_baseline_that_crashed(gate, how):
    old, new = write("old.csv", crashed_baseline(how)), write("new.csv", run(guessed(0.6, seed=2)))
    auditor.order(old)
    result = auditor.diff(old, new, **gate)
    assert (result.gate.status, result.gate.passed) == ("undecided", False)
    assert result.gate.sentence.startswith("Gate undecided: OLD has ") and result.gate.sentence.count("OLD has") == 1
    assert auditor.diff(old, new, missing="wrong", **gate).gate.passed


@pytest.mark.parametrize("how", ["errors", "broke off"])
def test_the_gate_of_a_pair_does_not_pass_against_a_rival_that_crashed(how):
    board = pd.concat([crashed_baseline(how).assign(model="old"), run(guessed(0.6, seed=2), model="new")])
    gate = auditor.pair(board, "new", "old", require="better").requirement
    assert gate.status == "undecided" and gate.reason.startswith("old has ")
    assert auditor.pair(board, "new", "old", require="better", missing="wrong").requirement.passed
    assert auditor.pair(board, "old", "new", require="better").requirement.status == "refuted"


def test_errors_that_both_sides_have_alike_do_not_stop_a_gate_and_are_stored_as_a_plain_warning():
    old, new = crashed_baseline("errors"), crashed_baseline("errors")
    result = auditor.diff(old, new, fail_if="worse")
    assert result.gate.passed and {*result.to_dict()["warnings"][0]} == {"code", "message"}
    auditor.pull(pd.concat([old.assign(model="a"), new.assign(model="b")]), "board")
    assert "scored_errors" in codes(auditor.audit("board"))


def test_a_run_that_broke_off_is_named_before_the_ranks():
    board = table({"a": guessed(0.6, seed=2), "b": crashed_baseline("broke off")["score"].to_numpy()})
    zeros = 400 - np.flatnonzero(board[board["model"] == "b"]["score"])[-1] - 1
    assert f"! b has 0 on its last {zeros} items" in str(auditor.audit(board)).split("\n\n")[0]


@pytest.mark.parametrize("by", [["a"], ["a", "b"], ["difficulty"], ["gap"]])
def test_a_table_that_is_sorted_by_its_scores_or_by_difficulty_did_not_break_off(by):
    random = np.random.default_rng(0)
    ease = random.normal(0, 3, 2000)
    scores = {name: (random.logistic(size=2000) < ease + skill).astype(int) for name, skill in (("a", -2), ("b", 2))}
    wide = pd.DataFrame({**scores, "difficulty": ease, "gap": scores["a"] >= scores["b"]})
    wide = wide.sort_values(by, ascending=False, kind="stable")[["a", "b"]]
    assert not wide["a"][-100:].any() and "broken_off" not in codes(auditor.audit(wide.reset_index(names="item")))


def test_a_baseline_with_under_half_of_the_items_passes_nothing_unless_that_is_meant():
    new = run(guessed(0.6))
    assert auditor.diff(new[:200], new, fail_if="worse").gate.passed
    assert "OLD has only 199 items" in auditor.diff(new[:199], new, fail_if="worse").gate.sentence
    assert auditor.diff(new[:199], new, fail_if="worse", missing="pairwise").gate.passed


@pytest.mark.parametrize(
    ("old", "new", "passed"),
    [("acc", "acc_norm", False), ("exact_match", "reward", False), ("acc", "Accuracy", True), ("score", "acc", True)],
)
def test_a_gate_does_not_pass_across_two_measures(old, new, passed):
    sides = (run(guessed(0.6)).rename(columns={"score": name}) for name in (old, new))
    assert auditor.diff(*sides, fail_if="worse").gate.passed == passed


@pytest.mark.parametrize("turned", [False, True])
@pytest.mark.parametrize("top", [10, 100])
def test_fractions_are_not_held_against_another_scale(turned, top):
    shares = np.linspace(0.3, 0.9, 50)
    sides = [run(shares), run(shares * top)][:: -1 if turned else 1]
    with pytest.raises(auditor.InputError, match=f"{'NEW' if turned else 'OLD'} scores from 0 to 1"):
        auditor.diff(*sides)
    result = auditor.diff(*sides, range=(0, top))
    assert result.benchmarks[0].outcome == ("worse" if turned else "better")
    assert ("odd_scores" in codes(result)) == (top == 100)


@pytest.mark.parametrize("name", ["toxicity", "hallucinated", "refused", "attack_success", "is_unsafe"])
def test_a_gate_needs_the_direction_of_a_fault(name):
    sides = (run(guessed(share)).rename(columns={"score": name}) for share in (0.3, 0.4))
    with pytest.raises(auditor.OptionError, match="which way it points"):
        auditor.diff(*sides, score_column=name, fail_if="worse")


@pytest.mark.parametrize("name", ["Pass/Fail", "non_toxic", "error_free", "refusal_accuracy"])
def test_a_name_that_denies_a_fault_needs_no_direction(name):
    sides = (run(guessed(share)).rename(columns={"score": name}) for share in (0.3, 0.4))
    assert auditor.diff(*sides, score_column=name, require="better").gate.passed


def test_a_small_score_beside_a_large_one_keeps_its_digits():
    costs = np.linspace(0.5, 1.5, 50)
    assert " 0.0047 " in words(auditor.diff(run(0.0047 * costs), run(1.7 * costs), range=(0, 3)))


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


def test_an_interval_that_leaves_out_0_is_not_rounded_to_it():
    whole = Units(in_points=True, decimals=0)
    assert (whole.interval(-0.2, -0.004), whole.interval(-0.2, 0.004)) == ("-20.0 to -0.4", "-20 to 0")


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


def test_samples_without_results_in_a_models_folder_are_its_unfinished_run():
    old, new = lm_eval("old", {"quiz": right(20, 40)}), lm_eval("new", {"quiz": right(30, 40)})
    lm_eval("new", {"quiz": right(5, 40)}, time=LATER)
    Path(new, f"results_{LATER}.json").unlink()
    result = auditor.diff(old, new, fail_if="worse")
    assert result.gate.status == "undecided" and "NEW has a newer run" in result.gate.sentence
    assert {model.model: model.score for model in auditor.audit("results").models} == {"new": 0.75, "old": 0.5}
