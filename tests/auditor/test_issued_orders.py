"""`auditor order`: the order's file, and the batch for each harness."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import chisquare

import auditor
from auditor.analyses.early.order_file import shuffled
from tests.boards import table, write
from tests.harnesses import inspect_log, lm_eval, right, samples

GROUP = {"group_subtasks": {"quiz": ["quiz_art", "quiz_law", "trivia"]}}


def rows(path="order.csv"):
    return pd.read_csv(path, dtype=str, keep_default_na=False)


def test_an_order_has_each_item_once_and_follows_only_from_the_seed_and_the_ids(cli):
    scores = table({"old": right(20, 60)})
    write("old.csv", scores)
    assert "60 items in random order, from seed 7" in cli("order", "old.csv", "--seed", 7)
    order = rows()
    assert list(order) == ["benchmark", "item", "seal"] and order.seal.str.startswith("seed7-").all()
    assert sorted(order.item) == sorted(scores.item) != list(order.item)
    auditor.order(scores[::-1].assign(score=1), "same.csv", seed=7)
    auditor.order(scores, "other.csv", seed=8)
    assert rows("same.csv").equals(order) and list(rows("other.csv").item) != list(order.item)
    assert not Path("order.next.csv").exists()


def test_every_order_is_as_likely_and_a_seed_keeps_its_order():
    orders = ["".join(shuffled({"": "abcd"}, seed)[""]) for seed in range(2400)]
    kinds, counts = np.unique(orders, return_counts=True)
    assert len(kinds) == 24 and chisquare(counts).pvalue > 0.01
    # Users' files are checked against this, so it must never change.
    assert orders[:3] == ["dabc", "badc", "bdac"]


def test_an_order_is_never_overwritten(cli):
    write("old.csv", table({"old": right(20, 60)}))
    write("order.csv", "mine")
    assert "order.csv exists" in cli.error("order", "old.csv")
    assert Path("order.csv").read_text() == "mine"


def test_benchmarks_take_turns_and_the_batch_is_the_first_rows():
    scores = pd.concat([table({"old": right(5, size)}, benchmark=name) for name, size in (("a", 90), ("b", 20))])
    batch = auditor.order(scores, first=30).next_batch
    assert list(rows().benchmark[:44]) == ["a", "b"] * 20 + ["a"] * 4
    assert rows(batch.path).equals(rows().iloc[:30, :2])
    assert (batch.size, batch.lm_eval) == (30, None)
    assert Path(batch.inspect["b"]).read_text().strip().split(",") == list(rows().item[1:30:2])


@pytest.mark.parametrize("grouped_by", ["harness", "option", None])
def test_the_harness_gets_sorted_numbers_under_its_own_names_and_some_for_every_task(grouped_by):
    tasks = {"quiz_art": right(50, 200), "quiz_law": right(9, 120), "trivia": right(1, 1)}
    lm_eval("old", tasks, **GROUP if grouped_by == "harness" else {})
    batch = auditor.order("results", first=40, group={"quiz": "*"} if grouped_by == "option" else None).next_batch
    given = json.loads(Path(batch.lm_eval).read_text())
    assert given["trivia"] == [0] and not batch.inspect
    first = rows()[:40]
    for task in ("art", "law"):
        ids = first.item[(first.benchmark + first.item).str.contains(task)]
        assert given[f"quiz_{task}"] == sorted(int(item.rpartition("/")[2]) for item in ids) != []


def test_copies_of_a_question_keep_their_ids():
    same = [{"question": f"q{i}"} for i in range(30)]
    lm_eval("old", {task: samples(task, same, acc=right(9, 30)) for task in GROUP["group_subtasks"]["quiz"]}, **GROUP)
    assert auditor.order("results", first=9).items == 90


def test_inspect_gets_its_ids_with_commas_between(cli):
    write("old.json", json.dumps(inspect_log(right(20, 60))))
    assert '--sample-id "$(cat order.inspect.txt)"' in cli("order", "old.json", "--first", 5)
    assert Path("order.inspect.txt").read_text() == ",".join(rows().item[:5]) + "\n"
    assert not Path("order.lm-eval.json").exists()


def test_ids_that_no_harness_could_take_stay_text_in_the_list():
    ids = ["=1+1", "a,b", *map(str, range(20))]
    batch = auditor.order(table({"old": right(9, 22)}).assign(item=ids), first=22).next_batch
    assert {"'=1+1", "a,b"} < set(rows(batch.path).item) and sorted(batch.items[""]) == sorted(ids)
    assert (batch.lm_eval, batch.inspect) == (None, {})


def test_a_blank_item_of_the_baseline_is_left_out_unless_it_counts_as_wrong():
    scores = table({"old": [*right(9, 20), np.nan]})
    result = auditor.order(scores)
    assert result.items == 20 and result.warnings[0].code == "blank_scores"
    assert auditor.order(scores, "all.csv", missing="wrong").items == 21


@pytest.mark.parametrize(
    ("baseline", "options", "cause"),
    [
        (table({"old": [1, 5, 3] * 9}), {}, "no known limits"),
        (table({"a": right(9, 20), "b": right(9, 19)}), {}, "Name the baseline"),
        ("mmlu-pro", {}, "holds sums and no items"),
        (table({"old": right(9, 20)}), {"match": "row"}, "cannot pair a batch"),
        (table({"old": right(9, 20)}), {"first": 0}, "first"),
    ],
)
def test_what_cannot_be_stopped_early_is_refused(baseline, options, cause):
    with pytest.raises(auditor.AuditorError, match=cause):
        auditor.order(baseline, **options)
    assert not Path("order.csv").exists()


def test_scores_that_are_weighted_by_the_whole_run_are_refused(cli):
    lm_eval("old", {"rules": samples("rules", followed=[[True], [True, False]] * 10)})
    assert "carry weights" in cli.error("order", "results")
