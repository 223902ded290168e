"""How a diff reads its two sides, and the files that it writes."""

import csv
import json
import os
import subprocess
import sys
from contextlib import nullcontext
from pathlib import Path

import pandas as pd
import pytest
import yaml

import auditor
from tests.boards import ROOT, codes, said, wins, write
from tests.harnesses import LATER, inspect_log, lm_eval, right, samples

OLD, NEW = right(30, 40), right(18, 40)


def run(scores, **columns):
    return pd.DataFrame({"item": range(len(scores)), "score": scores, **columns})


def counts(result):
    return [(row.benchmark, row.n, row.broken, row.fixed) for row in result.benchmarks]


def differing(result):
    return {one.setting: (one.old, one.new) for one in result.differences}


def test_tables_need_no_model_and_may_have_one_name(cli):
    write("a/scores.csv", run(OLD))
    write("b/scores.jsonl", run(NEW, model="m").to_json(orient="records", lines=True))
    for old, new in [("a", "b"), ("a/scores.csv", run(NEW)), (run(OLD, model="m"), "b")]:
        assert counts(auditor.diff(old, new)) == [(None, 40, 12, 0)]
    assert cli("diff", "a", "b").startswith("OLD a, NEW b: 40 items\n\nNEW is worse by 30 points.")
    assert "Nothing changed" in cli("diff", "a", "a")
    assert "NEW is worse" in cli.run("diff", "a", "-", input=run(NEW).to_csv(index=False)).stdout


def test_a_sides_files_are_its_benchmarks_or_its_runs(cli):
    for side, scores in {"a": OLD, "b": NEW}.items():
        for name in "xy":
            write(f"{side}/{name}.csv", run(scores))
    error = cli.error("diff", "a", "b")
    assert "a/x.csv, row 2 and a/y.csv, row 2" in error or "b/x.csv, row 2 and b/y.csv, row 2" in error
    assert "--benchmark-column filename" in error
    assert "--model-column" not in error
    assert counts(auditor.diff("a", "b", benchmark_column="filename")) == [("x", 40, 12, 0), ("y", 40, 12, 0)]
    assert auditor.diff("a", "b", repeats="runs").benchmarks[0].unsteady == 0


def test_a_side_must_be_one_model(cli):
    write("a.csv", wins(9, 0, 40))
    write("b.csv", wins(0, 9, 40))
    error = cli.error("diff", "a.csv", "b.csv")
    assert "OLD must be one model's results, but a.csv has 'A' and 'B'" in error
    assert cli.json("diff", "a.csv", "b.csv", *cli.advice(error))["benchmarks"][0]["broken"] == 9
    for model in "ab":
        lm_eval(model, {"piqa": OLD})
    assert "NEW must be one model's" in cli.error("diff", "results/a", "results")
    assert "name its board with --in" in cli.error("diff", "A", "B")
    assert "no model 'C'" in cli.error("diff", "A", "C", "--in", "a.csv")
    assert "given twice" in cli.error("diff", "A", "A", "--in", "a.csv")
    with pytest.raises(auditor.InputError, match="no model 'candidate'"):
        auditor.diff("A", "candidate", board=wins(0, 9, 40).replace("B", "candidate-of-last-week"))


def test_tables_with_other_questions_ids_or_scales(cli):
    questions = [f"Question {i}" for i in range(40)]
    write("a.csv", run(OLD, question=questions, subject=["x", "y"] * 20))
    write("b.csv", run(NEW[::-1], question=questions[::-1]))
    assert "stand for other questions" in cli.error("diff", "a.csv", "b.csv")
    result = auditor.diff("a.csv", "b.csv", match="question")
    assert (counts(result), [row.n for row in result.clusters]) == ([(None, 40, 12, 0)], [20, 20])
    write("c.csv", run(NEW).assign(item=range(100, 140)))
    assert "no item id in common" in cli.error("diff", "a.csv", "c.csv")
    assert counts(auditor.diff("a.csv", "c.csv", match="row")) == [(None, 40, 12, 0)]
    assert "same rows" in cli.error("diff", "a.csv", write("short.csv", run(NEW[:30])), "--match", "row")
    assert counts(auditor.diff("a.csv", run(NEW).astype({"item": float}).astype(str))) == [(None, 40, 12, 0)]
    assert "100" in cli.error("diff", "a.csv", write("percent.csv", run([100 * x for x in NEW])))
    with pytest.raises(auditor.InputError, match=r"no benchmark in common\. OLD has 'x', and NEW has 'y'"):
        auditor.diff(run(OLD, benchmark="x"), run(NEW, benchmark="y"))


def test_one_model_run_twice_with_the_settings_that_differ_first(cli):
    lm_eval("m", {"piqa": OLD, "arc": OLD}, "a", lm_eval_version="0.4.8", arguments="api_key=secret1")
    arguments = "load_in_4bit=True,api_key=secret2"
    lm_eval(
        "m",
        {"piqa": NEW, "arc": OLD},
        "b",
        shots=5,
        lm_eval_version="0.4.9",
        arguments=arguments,
        chat_template_sha="f",
    )
    result = auditor.diff("a", "b")
    assert (counts(result), codes(result)) == ([("arc", 40, 0, 0), ("piqa", 40, 12, 0)], [])
    assert differing(result) == {
        "shots": ("0", "5"),
        "harness version": ("0.4.8", "0.4.9"),
        "load_in_4bit": (None, "True"),
        "chat template": (None, "f"),
    }
    assert cli("diff", "a", "b").splitlines()[2].startswith("The runs differ in shots (0 to 5)")
    assert "secret" not in json.dumps(result.to_dict())
    assert differing(auditor.diff("a", "a")) == {}
    names = [model.model for model in auditor.audit(["a", "b"], benchmark="piqa").models]
    assert differing(auditor.diff(*names, board=["a", "b"])) == differing(result)


def test_harness_runs_share_their_metric_and_questions(cli):
    lm_eval("m", {"t": samples("t", acc=OLD)}, "a")
    lm_eval("m", {"t": samples("t", acc=NEW, acc_norm=OLD)}, "b")
    lm_eval("m", {"t": samples("t", acc_norm=NEW)}, "other_metric")
    lm_eval("m", {"t": samples("t", [{"question": f"other {i}"} for i in range(40)], acc=NEW)}, "other_questions")
    assert counts(auditor.diff("a", "b")) == [("t", 40, 12, 0)]
    assert "no metric in common" in cli.error("diff", "a", "other_metric")
    error = cli.error("diff", "a", "other_questions")
    assert "stand for other questions" in error
    assert "--exclude" not in error
    assert "changed_questions" in codes(auditor.diff("a", "other_questions", match="id"))


def test_reruns_and_an_unfinished_run():
    lm_eval("m", {"t": OLD}, "a")
    lm_eval("m", {"t": OLD}, "b")
    lm_eval("m", {"t": NEW}, "b", LATER)
    assert (counts(newest := auditor.diff("a", "b")), codes(newest)) == ([("t", 40, 12, 0)], ["rerun"])
    assert auditor.diff("a", "b", repeats="runs").benchmarks[0].unsteady == 12
    write("whole.json", json.dumps(inspect_log("I" * 40)))
    write("stopped.json", json.dumps(inspect_log("C" * 40, status="cancelled")))
    assert not auditor.diff("whole.json", "stopped.json", require="better").gate.passed


def test_other_formats_are_paired_by_the_texts_of_their_questions(cli):
    lm_eval("m", {"sums": samples("sums", [{"question": f"q{i}"} for i in range(40)], acc=OLD, f=NEW)}, "a")
    log = inspect_log(NEW)
    write("same.json", json.dumps(log))
    result = auditor.diff("a", "same.json", metric="acc")
    assert (counts(result), codes(result)) == ([("suite.sums", 40, 12, 0)], ["one_benchmark"])
    assert differing(result) == {"format": ("lm-eval", "inspect"), "score": ("acc", "match")}
    assert "neither run is scored by the metric 'mach'" in cli.error(
        "diff", "a", "same.json", "--metric", "acc", "--metric", "mach"
    )
    write("from_one.json", json.dumps(log | {"samples": [row | {"id": row["id"] + 1} for row in log["samples"]]}))
    given = "diff", "a", "from_one.json", "--metric", "acc"
    assert "stand for other questions" in cli.error(*given)
    assert cli.json(*given, "--match", "question")["benchmarks"] == result.to_dict()["benchmarks"]
    table = auditor.diff("a", run(NEW).rename(columns={"score": "f1"}), metric="acc", score_column="f1")
    assert (counts(table), codes(table)) == ([("sums", 40, 12, 0)], ["unproved_questions"])


def test_what_could_serve_as_subjects_is_pointed_out(cli):
    groups, keys = ["law"] * 20 + ["art"] * 20, ["A", "B"] * 20
    for side, scores in {"a": OLD, "b": NEW}.items():
        docs = [{"question": i, "topic": group, "answer": keys[i], "source": i} for i, group in enumerate(groups)]
        lm_eval("m", {"t": samples("t", docs, acc=scores)}, side)
        write(f"{side}.csv", run(scores, domain=groups, answer=keys, source=range(40)))
        log = inspect_log(scores)
        rows = [row | {"metadata": {"language": groups[i]}} for i, row in enumerate(log["samples"])]
        write(f"{side}.json", json.dumps(log | {"samples": rows}))
    for ending, name in {"": "topic", ".csv": "domain", ".json": "language"}.items():
        sides = f"a{ending}", f"b{ending}"
        assert cli.advice(said(result := auditor.diff(*sides), "possible_clusters")) == ["--cluster-column", name]
        assert codes(result) == ["possible_clusters"]
        by_subject = auditor.diff(*sides, cluster_column=name)
        assert ([row.broken for row in by_subject.clusters], codes(by_subject)) == ([10, 2], [])
    assert "possible_clusters" not in codes(auditor.audit(["a.csv", "b.csv"]))


HOSTILE = '=cmd|"<script>alert(1)</script>",\n\x1b[31mline two'


@pytest.fixture
def texts():
    questions = [f"Question {i}" if i else HOSTILE for i in range(40)]
    write("a.csv", run([1, 0, *OLD[2:]], question=questions, target="7", response="-7"))
    write("b.csv", run([0, 1, *OLD[2:]], question=questions, target="7", response=HOSTILE))
    return "a.csv", "b.csv"


def test_changed_items_keep_their_texts_as_text(texts):
    auditor.diff(*texts, changed="c.jsonl")
    first, second = map(json.loads, Path("c.jsonl").read_text().splitlines())
    assert first == {"benchmark": None, "cluster": None, "item": "0", "outcome": "broken", "old": 1, "new": 0} | {
        "question": HOSTILE,
        "target": "7",
        "old_answer": "-7",
        "new_answer": HOSTILE,
    }
    assert (second["item"], second["outcome"]) == ("1", "fixed")
    auditor.diff(*texts, changed="c.csv")
    with Path("c.csv").open(encoding="utf-8-sig", newline="") as file:
        row, _ = csv.DictReader(file)
    assert (row["question"], row["old_answer"]) == ("'" + HOSTILE.replace("\x1b", r"\x1b"), "'-7")


def test_texts_come_from_a_harness_only_when_asked_and_never_from_the_store(cli):
    lm_eval("a", {"t": OLD})
    lm_eval("b", {"t": NEW})
    for sides, board in [(("results/a", "results/b"), None), ("ab", "results")]:
        assert "secret" not in repr(auditor.diff(*sides, board=board, changed="c.csv").to_dict())
        row = pd.read_csv("c.csv").iloc[0]
        assert (row["item"], row.question[-4:], row.new_answer) == (18, "t 18", "secret answer")
    auditor.pull("results", "kept")
    assert codes(auditor.diff("a", "b", board="kept", changed="c.csv")) == ["nothing_shown"]
    assert len(pd.read_csv("c.csv")) == 12


def test_files_that_cannot_be_written(cli, texts):
    assert "ends in .csv or .jsonl" in cli.error("diff", *texts, "--changed", "c.txt", status=2)
    assert "would write over" in cli.error("diff", *texts, "--changed", "./b.csv")
    shipped = "diff", "Meta-Llama-3-70B", "jamba-1.5-large", "--in", "mmlu-pro"
    assert "holds sums and no items" in cli.error(*shipped, "--changed", "c.csv")
    cli(*shipped, "-o", "d.html")
    assert "--in mmlu-pro" in Path("d.html").read_text()


@pytest.mark.parametrize("page", ["d.html", "d.md"])
def test_a_page_names_no_folder(texts, page):
    auditor.diff(*(Path(name).absolute() for name in texts), output=page, fail_if="worse", margin="1pt")
    text = Path(page).read_text()
    assert Path.cwd().parent.name not in text
    assert f"auditor diff a.csv b.csv --fail-if worse --margin 1pt -o {page}" in text


def guide(language):
    text = (ROOT / "docs" / "diff.md").read_text()
    return text.partition(f"```{language}\n")[2].partition("```")[0]


@pytest.mark.parametrize(("candidate", "status"), [("before", 0), ("after", 3)])
def test_the_guides_job_and_test_run(candidate, status):
    write("results/baseline.csv", (ROOT / "examples" / "before.csv").read_bytes())
    write("results/candidate.csv", (ROOT / "examples" / f"{candidate}.csv").read_bytes())
    [job] = yaml.safe_load(guide("yaml"))["jobs"].values()
    *_, gate, comment = (step["run"] for step in job["steps"] if "run" in step)
    # A function stands in for GitHub's client, and prints the comment.
    script = f'gh() {{ echo posted; cat "${{@: -1}}"; }}; ({gate}); status=$?; {comment}\nexit $status'
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(["bash", "-c", script], env=environment, capture_output=True, text=True, check=False)
    assert (done.returncode, "| arithmetic |" in done.stdout) == (status, True), done.stderr
    Path("results/candidate.csv").rename("candidate.csv")
    done = subprocess.run(["bash", "-c", script], env=environment, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stdout) == (1, "")
    Path("candidate.csv").rename("results/candidate.csv")
    copied = {}
    exec(guide("python"), copied)
    with pytest.raises(AssertionError, match="arithmetic") if status else nullcontext():
        copied["test_the_candidate_is_not_worse"]()
