"""`diff --order`: deciding from the start of an order, over any number of batches."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import auditor
from auditor_stats.sequential.early_stopping import Race, predictors
from tests.boards import table, write
from tests.harnesses import inspect_log, lm_eval, samples

SIZE = 600
RANDOM = np.random.default_rng(5)
HARDNESS = RANDOM.normal(size=SIZE)
OLD, BETTER, WORSE, *OTHERS = (
    (skill - HARDNESS + RANDOM.normal(0, 0.6, SIZE) > 0) * 1.0 for skill in (0, 0.4, -0.4, -0.1, 0.1, 0.3)
)
BETTER_GATE = ["--order", "order.csv", "--require", "better"]


def order_of(old, **options):
    """The places of the items q0, q1 and so on, in the order that is issued for them."""
    auditor.order(old, **options)
    return pd.read_csv("order.csv").item.str[1:].astype(int).to_numpy()


def part(scores, places, name="new", **more):
    return table({name: scores}, **more).iloc[places]


def decided(old, new, require="better", **options):
    return auditor.diff(old, new, order="order.csv", require=require, **options)


def expected(new, order, others=(), weights=None, margin=0.0, alphas=(0.05, 0.05)):
    features = predictors(OLD, np.reshape(others, (-1, SIZE)))[:, order]
    return Race(new[order], features, np.ones(SIZE) if weights is None else weights[order], margin).stop(*alphas)


def codes(result):
    return [notice.code for notice in result.warnings]


@pytest.fixture
def order():
    return order_of(write("old.csv", table({"old": OLD})))


@pytest.mark.parametrize(("new", "status", "words"), [(BETTER, 0, "NEW is better"), (WORSE, 3, "NEW is worse")])
def test_the_batches_that_it_asks_for_lead_to_the_decision(cli, order, new, status, words):
    stop, files, places = expected(new, order), [], order[:60]
    while True:
        files.append(write(f"batch{len(files)}.csv", part(new, places).drop(columns="model")))
        run = sum(len(pd.read_csv(file)) for file in files)
        if run >= stop.items:
            break
        said = cli.run("diff", "old.csv", *files, *BETTER_GATE, status=4).stdout
        places = pd.read_csv("order.next.csv").item.str[1:].astype(int).to_numpy()
        assert f"Run more items: after {run} of 600" in said and f"the next {len(places)} items" in said
        assert list(places) == list(order[run : run + len(places)])
    assert len(files) > 1 and stop.items < SIZE / 2
    said = " ".join(cli.run("diff", "old.csv", *files, *BETTER_GATE, status=status).stdout.split())
    assert f"after {stop.items} of 600 items: {words}. You can stop" in said
    assert "this benchmark's own items" in said and "Do not publish the score so far" in said
    result = json.loads(cli.run("diff", "old.csv", *files, *BETTER_GATE, "--format", "json", status=status).stdout)
    early, [row], used = result["early"], result["benchmarks"], order[: stop.items]
    assert (early["items_used"], early["items_total"], early["items_run"]) == (stop.items, SIZE, run)
    assert early["status"] == result["gate"]["status"] and early["next_batch"] is None and not result["warnings"]
    assert (row["n"], row["ci_low"], row["broken"]) == (stop.items, None, np.sum(new[used] < OLD[used]))
    assert row["change"] == pytest.approx(np.mean(new[used] - OLD[used]))


@pytest.mark.parametrize("blank", [False, True])
def test_nothing_after_a_gap_counts_until_a_later_batch_fills_it(order, blank):
    first = part(BETTER, order[:400])
    first.iloc[10, first.columns.get_loc("score")] = np.nan
    write("new/a.csv", first if blank else first.dropna())
    result = decided("old.csv", "new")
    assert (result.early.status, result.early.items_used, result.early.items_run) == ("undecided", 10, 399)
    assert result.early.next_batch.items == {"": (f"q{order[10]}",)} and "order_broken" in codes(result)
    with pytest.raises(AssertionError, match="Run more items"):
        result.check()
    # Only a blank is wrong, and never an item that has not been run.
    filled = decided("old.csv", "new", missing="wrong").early
    assert (filled.status, filled.items_run) == (("supported", 400) if blank else ("undecided", 399))
    write("new/b.csv", part(BETTER, order[5:11]))
    assert decided("old.csv", "new").early.items_used == expected(BETTER, order).items


def test_a_wide_tables_blanks_are_items_to_run_and_never_wrong(order):
    new = np.where(np.isin(np.arange(SIZE), order[:20]), BETTER, np.nan)
    board = write("wide.csv", pd.DataFrame({"item": [f"q{i}" for i in range(SIZE)], "old": OLD, "new": new}))
    assert decided("old", "new", board=board).early.next_batch.items[""][0] == f"q{order[20]}"
    with pytest.raises(auditor.InputError, match="not run yet"):
        decided("old", "new", board=board, missing="wrong")


def test_two_tables_that_disagree_on_an_item_are_refused(order):
    files = [write("a.csv", part(BETTER, order[:30])), write("b.csv", part(1 - BETTER, order[29:60]))]
    with pytest.raises(auditor.InputError, match=f"q{order[29]}"):
        decided("old.csv", files)


def test_a_run_in_the_benchmarks_own_order_decides_nothing(order):
    early = decided("old.csv", part(BETTER, range(300))).early
    assert (early.status, early.items_used) == ("undecided", np.argmax(order >= 300))


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda rows: rows.sort_values("item"), "was edited"),
        (lambda rows: rows[1:], "was edited"),
        (lambda rows: rows.assign(seal=rows.seal.str.replace("seed0", "seed1")), "was edited"),
        (lambda rows: rows[["benchmark", "item"]], "is no order"),
        (lambda rows: rows[:0], "is no order"),
    ],
)
def test_an_edited_order_is_refused(order, edit, cause):
    write("order.csv", edit(pd.read_csv("order.csv")))
    with pytest.raises(auditor.InputError, match=cause):
        decided("old.csv", part(BETTER, order))


def test_an_order_may_be_saved_again_by_a_spreadsheet(order):
    Path("order.csv").write_bytes(b"\xef\xbb\xbf" + Path("order.csv").read_bytes().replace(b"\n", b"\r\n"))
    assert decided("old.csv", part(BETTER, order)).gate.passed


@pytest.mark.parametrize(("old", "cause"), [(OLD[:-1], "the baseline lacks 1 item"), ([*OLD, 1], "it lacks 1 item")])
def test_an_order_for_other_items_is_refused(order, old, cause):
    with pytest.raises(auditor.InputError, match=f"for other items: {cause}"):
        decided(table({"old": old}), part(BETTER, order[:50]))


def test_wrong_usage_names_its_cause(cli, order):
    write("new.csv", part(BETTER, order[:50]))
    given = ["diff", "old.csv", "new.csv"]
    assert "needs a question" in cli.error(*given, "--order", "order.csv", "--fail-if", "worse", status=2)
    assert "Leave it out" in cli.error(*given, *BETTER_GATE, "--missing", "common", status=2)
    assert "0.5pt" in cli.error(*given, *BETTER_GATE[:3], "not-worse", "--margin", 0.5, status=2)
    assert "nowhere.csv" in cli.error(*given, "--order", "nowhere.csv", "--require", "better")
    write("new.csv", part(BETTER, order[:50]).assign(item=range(50)))
    assert "none of the items" in cli.error(*given, *BETTER_GATE)


def test_items_that_the_baseline_lacks_are_left_out_and_said_to_be():
    old = table({"old": [*OLD[:-5], *[None] * 5]})
    order_of(old)
    result = decided(old, table({"new": BETTER}))
    assert (result.early.items_total, result.gate.passed) == (SIZE - 5, True) and "outside_order" in codes(result)


def test_direction_range_and_margin_are_those_of_the_scores():
    scale = {"range": (1, 5), "lower_is_better": True}
    old = table({"old": 5 - 4 * OLD})
    order = order_of(old, **scale)
    result = decided(old, table({"new": 5 - 4 * WORSE}), "not-worse", margin=1, **scale)
    assert (result.gate.passed, result.early.items_used) == (True, expected(WORSE, order, margin=0.25).items)
    assert result.benchmarks[0].change < 0 and result.benchmarks[0].outcome == "too_close"


def test_a_macro_average_can_give_the_other_answer():
    small = np.arange(SIZE) < 150
    new = np.where(small, 0, np.maximum(OLD, RANDOM.random(SIZE) < 0.6))
    old, candidate = (table({"m": scores}, small) for scores in (OLD, new))
    order = order_of(old)
    macro = decided(old, candidate, average="macro").early
    assert (macro.status, decided(old, candidate).early.status) == ("refuted", "supported")
    assert macro.items_used == expected(new, order, weights=np.where(small, 2, 2 / 3)).items


def test_runs_are_averaged_and_an_item_waits_for_all_of_its_own(order):
    runs = pd.concat([part(scores, order, run=run) for run, scores in enumerate((BETTER, OTHERS[2]))])
    assert decided("old.csv", runs).early.items_used == expected((BETTER + OTHERS[2]) / 2, order).items
    assert decided("old.csv", runs[(runs.run == 0) | (runs.item != f"q{order[7]}")]).early.items_used == 7


def test_the_whole_models_of_a_board_predict(order):
    board = table({"old": OLD} | {f"m{i}": scores for i, scores in enumerate(OTHERS)})
    board = pd.concat([board, part(BETTER, order[:400]), part(BETTER, order[:300], "stopped")])
    early = decided("old", "new", board=board).early
    assert early.benchmarks[0].predictors == 3
    assert early.items_used == expected(BETTER, order, OTHERS).items != expected(BETTER, order).items


def test_every_benchmark_must_pass_and_they_share_alpha_for_failing():
    old = pd.concat([table({"old": OLD}, benchmark=name) for name in "ab"])
    places = order_of(old)
    a, b = places[::2], places[1::2]
    passed = part(BETTER, a, benchmark="a")
    early = decided(old, passed).early
    assert [own.status for own in early.benchmarks] == ["supported", "undecided"]
    assert (early.items_used, list(early.next_batch.items)) == (expected(BETTER, a).items, ["b"])
    assert decided(old, passed, benchmark="a").gate.passed
    failed = decided(old, pd.concat([passed[:20], part(WORSE, b, benchmark="b")]))
    assert failed.early.items_used - 20 == expected(WORSE, b, alphas=(0.05, 0.025)).items > expected(WORSE, b).items
    assert "NEW is worse on b" in failed.gate.sentence


def test_a_whole_run_that_ties_fails_for_certain(order):
    result = decided("old.csv", table({"new": OLD}))
    assert (result.early.status, result.early.benchmarks[0].certain) == ("refuted", True)
    assert "NEW is not better" in result.gate.sentence and result.benchmarks[0].outcome == "too_close"


def test_later_items_that_prove_a_decision_wrong_overturn_it(order):
    lucky = table({"new": np.isin(np.arange(SIZE), order[:100]) * 1.0}).iloc[order]
    assert decided("old.csv", lucky[:100]).gate.passed
    result = decided("old.csv", lucky)
    assert not result.gate.passed and "overturned" in codes(result)


@pytest.mark.parametrize("on_one_board", [False, True])
def test_the_harnesss_batches_are_joined_and_an_items_first_score_counts(on_one_board):
    group = {"group_subtasks": {"quiz": ["quiz_a", "quiz_b"]}}
    tasks = {"quiz_a": slice(0, 598), "quiz_b": slice(598, 600)}
    old = lm_eval("old", {task: list(OLD[own]) for task, own in tasks.items()}, **group)
    batch, day = auditor.order(old, first=30).next_batch, 1
    ids = pd.read_csv("order.csv").item
    while batch:
        asked, day = json.loads(Path(batch.lm_eval).read_text()), day + 1
        # The small task is in every batch, and gives another score from the second time on.
        scores = {"quiz_a": BETTER[:598], "quiz_b": np.abs(BETTER[598:] - (day > 2))}
        rows = {task: [samples(task, acc=scores[task])[i] for i in own] for task, own in asked.items()}
        new = lm_eval("new", rows, time=f"2025-01-{day:02}T10-00-00.000001", **group)
        result = decided("old", "new", board="results") if on_one_board else decided(old, new)
        batch = result.early.next_batch
    order = (ids.str[2:].astype(int) + 598 * ids.str.startswith("b")).to_numpy()
    assert day > 2 and result.early.items_used == expected(BETTER, order).items
    assert codes(result) == ["rerun"] and "The first score counts" in result.warnings[0].message


def test_the_harnesss_ids_on_the_wrong_documents_are_refused():
    old = lm_eval("old", {"quiz": list(OLD)})
    ids = list(map(int, auditor.order(old, first=40).next_batch.items["quiz"]))
    whole = samples("quiz", acc=BETTER)
    new = lm_eval("new", {"quiz": [whole[doc] | {"doc_id": i} for doc, i in zip(sorted(ids), ids, strict=True)]})
    with pytest.raises(auditor.InputError, match="other questions"):
        decided(old, new)


@pytest.mark.parametrize("from_a_table", [False, True])
def test_inspects_batches_are_joined_and_a_failed_sample_is_tried_again(from_a_table):
    old = write("old.json", json.dumps(inspect_log(list(OLD))))
    old = pd.DataFrame({"model": "m", "item": range(SIZE), "score": OLD}) if from_a_table else old
    auditor.order(old)
    order = pd.read_csv("order.csv").item.to_numpy()
    for day, places in enumerate((order[:50], order[49:]), 1):
        log = inspect_log([None if day == 1 and i == order[49] else x for i, x in enumerate(BETTER)])
        log["eval"]["created"], log["samples"] = f"2025-01-0{day}T10:00:00+00:00", [log["samples"][i] for i in places]
        write(f"new/{day}.json", json.dumps(log))
        early = decided(old, "new").early
        if day == 1:
            assert Path("order.inspect.txt").read_text().startswith(f"{order[49]},{order[50]},")
    assert early.items_used == expected(BETTER, order).items > 50


def test_the_changed_items_and_the_page_are_of_the_items_that_were_used(order):
    result = decided("old.csv", table({"new": BETTER}), changed="changed.csv", output="diff.html")
    used = order[: result.early.items_used]
    assert set(pd.read_csv("changed.csv").item) == {f"q{i}" for i in used if OLD[i] != BETTER[i]}
    assert "Gate passed after" in Path("diff.html").read_text(encoding="utf-8")


def test_a_page_to_share_names_no_folder(order):
    given = Path("order.csv").absolute()
    auditor.diff("old.csv", write("new.csv", part(BETTER, order[:9])), order=given, require="better", output="diff.md")
    assert "order.next.csv" in (page := Path("diff.md").read_text(encoding="utf-8")) and str(given.parent) not in page
