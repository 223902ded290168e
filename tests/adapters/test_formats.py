"""The other formats on disk."""

import json
import math
from pathlib import Path

import pytest

import auditor
from tests.boards import codes, said, write
from tests.harnesses import eee_rows, inspect_log, lighteval, lines, means, right, stored, zipped


def test_inspect_values_and_errors():
    write("log.json", json.dumps(inspect_log(["C", "P", "I", "N", "Yes", "0.25", True, math.nan, None])))
    pulled = auditor.pull("log.json", "b")
    assert stored().sort_values("item").score.fillna(-1).tolist() == [1, 0.5, 0, 0, 1, 0.25, 1, -1, -1]
    assert (stored().benchmark[0], codes(pulled)) == ("suite.sums", ["blank_scores"])


def test_inspect_text_is_not_taken_for_zero(cli):
    write("log.json", json.dumps(inspect_log(["C", "mostly right"])))
    assert "item 1 has text as its value" in cli.error("pull", "log.json", "--as", "b")


def test_a_mistyped_cluster_column_does_not_switch_inspects_clusters_off(cli):
    log = inspect_log(["C", "I"])
    log["samples"] = [sample | {"metadata": {"subject": "law"}} for sample in log["samples"]]
    auditor.pull(write("log.json", json.dumps(log)), "b")
    assert set(stored().cluster) == {"law"}
    assert "has the field 'subjet'" in cli.error("pull", "log.json", "--as", "b", "--cluster-column", "subjet")


def test_inspect_objects_are_several_metrics(cli):
    write("log.json", json.dumps(inspect_log([{"style": 1, "facts": "I"}, {"style": 1, "facts": "C"}])))
    assert "'match.style', and not 'match.facts'" in cli.words("pull", "log.json", "--as", "b")
    auditor.pull("log.json", "b", metric="match.facts")
    assert means() == {"m": 0.5}


@pytest.mark.parametrize(("reducer", "score", "rows"), [("mean", 0.25, 4), ("max", 0.5, 2)])
def test_inspect_epochs_are_reduced_as_the_log_says(reducer, score, rows):
    results = {
        "scores": [{"name": "match", "scorer": "match", "reducer": reducer, "metrics": {"accuracy": {"value": score}}}]
    }
    reduced = [
        {"scorer": "match", "reducer": "max", "samples": [{"sample_id": 0, "value": 1}, {"sample_id": 1, "value": 0}]}
    ]
    write("log.json", json.dumps(inspect_log(["C", "I", "I", "I"], epochs=2, results=results, reductions=reduced)))
    assert auditor.pull("log.json", "b").checks[0].agrees
    assert (means(), len(stored())) == ({"m": score}, rows)


def test_an_unfinished_inspect_archive_is_partial_and_its_last_try_counts(cli):
    log = inspect_log(["I", "I"])
    retried = inspect_log(["C"])["samples"]
    members = {"_journal/start.json": {"version": 2, "eval": log["eval"]}, "_journal/summaries/2.json": log["samples"]}
    archive = zipped(members | {"_journal/summaries/10.json": retried})
    assert auditor.pull(write("log.eval", archive), "b").board.partial
    assert means() == {"m": 0.5}
    assert "log.eval is cut off" in cli.error("pull", write("log.eval", archive[:-40]), "--as", "b")


def test_an_inspect_archive_with_zstandard():
    from auditor_adapters.containers.archives import ZipFile

    log = inspect_log(["C", "I", "C", "C"])
    with ZipFile("log.eval", "w", compression=93) as archive:
        archive.writestr("summaries.json", json.dumps(log.pop("samples")))
        archive.writestr("header.json", json.dumps(log))
    assert not auditor.pull("log.eval", "b").board.partial
    assert means() == {"m": 0.75}


def test_lighteval_subtasks_are_macro_averaged_and_errors_recomputed():
    for model in ("o/a", "o/b"):
        lighteval(model, {"mmlu:x|5": right(10, 20), "mmlu:y|5": right(40, 40), "gsm8k|0": right(10, 20)})
    result = auditor.audit("out/details")
    assert {m.benchmark: m.score for m in result.models} == {"overall": 0.625, "gsm8k": 0.5, "mmlu": 0.75}
    assert next(m.se for m in result.models if m.benchmark == "gsm8k") == pytest.approx(math.sqrt(0.25 / 20))
    assert [check.agrees for check in result.source.checks] == [True] * 6
    assert {pair.only_a for pair in result.pairs} == {None, 0}


def test_lighteval_faults(cli):
    lighteval("o/a", {"t|0": right(1, 2)})
    [details] = Path("out").rglob("*.parquet")
    details.write_bytes(details.read_bytes()[:-20])
    assert f"{details} is cut off or damaged" in cli.error("audit", "out")
    details.unlink()
    assert "--save-details" in cli.error("audit", "out")


def test_livebench_follows_its_own_script():
    def row(question, task, score, model="M"):
        return {
            "question_id": question,
            "task": task,
            "model": model,
            "score": score,
            "category": "math",
            "tstamp": score,
        }

    rows = [row("a", "x", 1), row("a", "x", 0, "m"), row("b", "x", -1), row("c", "y", 1), row("d", "y", 1)]
    write("judged/ground_truth_judgment.jsonl", lines([*rows, row("c", "y", 0, "other")]))
    result = auditor.audit("judged")
    assert (result.models[0].model, result.models[0].score) == ("m", 0.75)
    assert {"repeated_judgments", "blank_scores"} <= set(codes(result))


def test_a_table_with_livebenchs_columns_is_still_a_table():
    rows = [{"question_id": 1, "task": "t", "model": name, "score": -1, "category": "c"} for name in "AB"]
    assert auditor.audit(write("s.jsonl", lines(rows))).models[0].score == -1


def test_eee_repeats_an_item_for_each_metric(cli):
    for model in "ab":
        write(f"data/{model}/1_samples.jsonl", lines(eee_rows(model, f1=["0.5", "0.0"], em=[1, 1])))
    assert "'f1', and not 'em'" in cli.words("audit", "data")
    result = auditor.audit("data", metric="f1")
    assert (result.models[0].score, result.models[0].n) == (0.25, 2)
    assert "unproved_questions" in codes(result)


def test_a_list_of_solved_tasks_does_not_hide_the_total(cli):
    tasks = [f"org__repo-{i}" for i in range(5)]
    for name, solved in (("A", 3), ("B", 2)):
        write(f"runs/{name}/results/results.json", json.dumps({"no_logs": [], "resolved": tasks[:solved]}))
    assert "--items FILE" in cli.error("audit", "runs")
    result = auditor.audit("runs", items=write("ids.txt", "\r\n".join(tasks)))
    assert {model.model: model.score for model in result.models} == {"A": 0.6, "B": 0.4}
    assert "solves org__repo-2" in cli.error("audit", "runs", "--items", write("ids.txt", "\n".join(tasks[:2])))


def test_swe_benchs_own_report():
    report = {"total_instances": 4, "resolved_ids": ["a__b-1"], "unresolved_ids": ["a__b-2"], "error_ids": ["c__d-3"]}
    assert "has 3 of 4 items" in said(auditor.pull(write("agent.run1.json", json.dumps(report)), "b"), "incomplete_run")
    auditor.pull(write("agent.run1.json", json.dumps(report | {"incomplete_ids": ["c__d-4"]})), "b")
    assert (means(), set(stored().cluster)) == ({"agent.run1": 0.25}, {"a__b", "c__d"})


def test_an_archives_member_names_lead_nowhere(tmp_path):
    rows = [{"question_id": 1, "question": "q", "options": [], "answer": "A", "pred": None, "category": "law"}, "stray"]
    write("model_outputs_m-1.5_5-shots_12_01.json.zip", zipped({"../../outside.json": rows}))
    assert "stray_entries" in codes(auditor.pull(".", "b"))
    assert means() == {"m-1.5": 0}
    assert not list(tmp_path.parent.rglob("outside.json"))


def test_an_unknown_file_is_named(cli):
    assert "x.zip is no harness's output" in cli.error("pull", write("x.zip", zipped({"a.json": {}})), "--as", "b")
    assert "takes no --metric" in cli.error("audit", write("s.csv", "model,item,score\n"), "--metric", "acc_norm")


def test_the_best_of_eight_is_not_held_against_the_best_of_two(cli):
    for model, epochs in (("a", 8), ("b", 2)):
        results = {"scores": [{"name": "match", "scorer": "match", "reducer": "max"}]}
        reduced = [{"scorer": "match", "reducer": "max", "samples": [{"sample_id": 0, "value": 1}]}]
        log = inspect_log(["C"] * epochs, epochs=epochs, results=results, reductions=reduced)
        write(f"logs/{model}.json", json.dumps(log | {"eval": log["eval"] | {"model": model}}))
    assert "max_of_8" in cli.error("audit", "logs")


@pytest.mark.parametrize(
    ("change", "flagged"),
    [({"target": "B"}, True), ({"input": "x" * 2000 + "?"}, True), ({"choices": ["no", "yes"], "target": "B"}, False)],
)
def test_inspect_questions_are_compared_whole_and_may_be_shuffled(change, flagged):
    for model in "ab":
        log = inspect_log(["C"] * 5)
        log["samples"][0] |= {"input": "x" * 2000, "choices": ["yes", "no"], "target": "A"} | (
            change if model == "b" else {}
        )
        summaries = [sample | {"input": sample["input"][:1000]} for sample in log["samples"]]
        header = log | {"eval": log["eval"] | {"model": model}}
        members = {"header.json": header, "summaries.json": summaries, "samples/0_epoch_1.json": log["samples"][0]}
        write(f"logs/{model}.eval", zipped(members))
    assert ("changed_questions" in codes(auditor.audit("logs"))) == flagged


def test_an_inspect_run_of_errors_displaces_nothing_and_a_crash_is_partial():
    write("logs/1.json", json.dumps(inspect_log(["C", "I", "I", "I"])))
    write("logs/2.json", json.dumps(inspect_log(["C", None, None, None])))
    assert (auditor.pull("logs", "b").board.partial, means()) == (False, {"m": 0.25})
    write("logs/3.json", json.dumps(inspect_log([None], status="error")))
    assert auditor.pull("logs", "b").board.partial
