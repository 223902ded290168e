"""Public boards in their real layouts, with strangers' odd files among them, pulled from loopback."""

import io
import json
import zipfile

import numpy as np
import pandas as pd
import pytest

import auditor
from auditor_adapters.net.downloads import RemoteFile
from auditor_adapters.support.errors import RateLimitError
from tests.boards import codes, said, write
from tests.harnesses import advice, eee_rows, lines, lm_eval, means, parquet, ranked, right, stored, zipped
from tests.leaderboards import serve_arc

FIVE_SHOT = """DeepSeek-Coder-V2 Llama-2-13b-hf Llama-2-70b-hf Llama-2-7b-hf Meta-Llama-3-70B-Instruct Meta-Llama-3-70B
Meta-Llama-3-8B-Instruct Meta-Llama-3-8B Meta-Llama-3_1-70B-Instruct Meta-Llama-3_1-70B Meta-Llama-3_1-8B-Instruct
Meta-Llama-3_1-8B Mistral-7B-Instruct-v0.1 Mistral-7B-Instruct-v0.2 Mistral-7B-v0.1 Mistral-7B-v0.2-hf
Mixtral-8x7B-Instruct-v0.1 Mixtral-8x7B-v0.1 Phi-3-mini-4k-instruct Qwen1.5-110B Qwen1.5-14B-Chat Qwen1.5-72B-Chat
Qwen1.5-7B-Chat Yi-34B Yi-6B Yi-6b-Chat arx_3 c4ai-command-r-v01 claude-3.5-sonnet deepseek-chat-v2_5 deepseek
gemini-1.5-flash-002 gemini-1.5-pro-002 gemma-7b gpt-4o-2024-08-06 gpt-4o-mini gpt4o(2024-05-13) jamba-1.5-large
mathstral-7B"""
ENDINGS = dict.fromkeys(FIVE_SHOT.split(), "5shots.zip") | {
    "arx_0314": "5shots.json.zip",
    "claude-3-5-haiku-20241022": "5shots.json.zip",
    "claude-3-5-sonnet-20241022": "5shots.json.zip",
    "iask_pro": "5shots.json.zip",
    "flash": "0shots_00_35_03.zip",
    "opus": "2shots_00_37_14.zip",
    "sonnet-3.5": "0shots_09_34_29.zip",
    "sonnet": "0shots_12_01_18.zip",
    "gemini-3.1-pro": "5-shots.zip",
}
SUBJECTS = ("law", "computer science", "math")
SUMMARY = {"total": {"corr": 1.0, "wrong": 1.0, "acc": 0.5}}


def predictions(solved, blanks=0, size=60):
    """Two of the questions stand twice, as some do in the real data set."""
    return [
        {"question_id": i, "question": f"q{i % 57 if i > 57 else i}", "options": list("wxyz"), "answer": "A"}
        | {"category": SUBJECTS[i % 3], "pred": "A" if i < solved else None if i >= size - blanks else "B"}
        for i in range(size)
    ]


def by_subject(rows):
    files = {f"{subject}_result.json": [row for row in rows if row["category"] == subject] for subject in SUBJECTS}
    return {"summary.json": SUMMARY, "law_summary.json": SUMMARY} | files


def serve_mmlu_pro(servers, **models):
    archives = {m: rows if isinstance(rows, bytes) else zipped({"x.json": rows}) for m, rows in models.items()}
    servers.github["TIGER-AI-Lab/MMLU-Pro"] = {
        f"eval_results/model_outputs_{model}_{ENDINGS.get(model, '5shots.zip')}": own for model, own in archives.items()
    }


def test_mmlu_pro_with_all_its_archives(servers, cli):
    solved = {model: place + 5 for place, model in enumerate(ENDINGS)}
    models = {model: predictions(n) for model, n in solved.items()}
    leader = io.BytesIO(zipped({f"eval_results/{k}": v for k, v in by_subject(models["gemini-3.1-pro"]).items()}))
    with zipfile.ZipFile(leader, "a") as archive:
        archive.writestr("__MACOSX/eval_results/._summary.json", b"\0\5\x16\7")
    models["gemini-3.1-pro"] = leader.getvalue()
    shifted, earlier = "Meta-Llama-3-70B-Instruct", predictions(solved["Meta-Llama-3-70B-Instruct"])
    earlier.append(earlier[0] | {"question": "withdrawn", "question_id": 60})
    models[shifted] = [r | {"question_id": r["question_id"] + 7, "options": [*r["options"], "N/A"]} for r in earlier]
    models["sonnet"] += [row | {"pred": "C"} for row in models["sonnet"][:3]]
    models["DeepSeek-Coder-V2"].append("other")
    serve_mmlu_pro(servers, **models)

    pulled = auditor.pull("mmlu-pro", "b")
    assert len(ENDINGS) == 48
    assert means() == pytest.approx({model: n / 60 for model, n in solved.items() if model != "sonnet"})
    assert f"{shifted} has other item ids" in said(pulled, "paired_by_question")
    assert "1 item has no match" in said(pulled, "paired_by_question")
    [pair] = auditor.pair("b", "Meta-Llama-3-70B", shifted).pairs
    assert (pair.n, pair.only_a, pair.only_b, pulled.board.partial) == (60, 1, 0, True)
    assert auditor.audit("b").models[0].model == "gemini-3.1-pro"
    cli("pull", "mmlu-pro", "--as", "b", *advice(said(pulled, "unavailable")))
    assert means()["sonnet"] == pytest.approx((solved["sonnet"] - 1.5) / 60)


def test_a_file_in_another_format_is_named_and_the_first_lines_say_so(servers, cli):
    serve_mmlu_pro(servers, b=predictions(20), c=predictions(40))
    servers.github["TIGER-AI-Lab/MMLU-Pro"]["eval_results/model_outputs_a_5shots.tar.gz"] = b"x"
    assert "a is left out" in said(auditor.pull("mmlu-pro", "b"), "unavailable")
    assert "not the whole board: 1 entry" in "".join(cli("audit", "b").splitlines()[:3])


def changed(**fields):
    return [row | {name: change(row) for name, change in fields.items()} for row in predictions(30)]


@pytest.mark.parametrize(
    ("odd", "cause"),
    [
        (b"<html>", "cut off or damaged"),
        (zipped({"summary.json": SUMMARY}), "no JSON file of predictions"),
        ([], "holds no scores"),
        ([{"question_id": 1}], "not laid out like"),
        (predictions(30) + predictions(30)[:1], "repeats 1 item id"),
        (changed(question_id=lambda row: row["question_id"] // 2), "for different questions"),
        (changed(category=lambda row: "art"), "in two clusters"),
        (changed(question=lambda row: f"other {row['question']}"), "stand for other questions"),
        (changed(question_id=lambda row: f"\ud800{row['question_id']}"), "not valid text"),
        (changed(question_id=lambda row: row["question_id"] + 99, question=str), "shares no item"),
        (predictions(20)[:20], "only 20 of the 60 items"),
        (changed(pred=lambda row: ["A"]), "as letters"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_one_odd_archive_is_named_and_the_rest_is_stored(servers, odd, cause):
    serve_mmlu_pro(servers, a=odd, b=predictions(20), c=predictions(40))
    pulled = auditor.pull("mmlu-pro", "b")
    message = said(pulled, "unavailable")
    assert (means().keys(), pulled.board.partial) == ({"b", "c"}, True)
    assert {origin.model for origin in pulled.origins} == {"b", "c"}
    assert message.startswith("a is left out of mmlu-pro.")
    assert cause in message
    assert "again" not in message
    servers.mend()
    assert not auditor.pull("mmlu-pro", "b", exclude="a").board.partial


@pytest.mark.parametrize("renumber", [lambda i: 59 - i, lambda i: i + 1000, lambda i: {3: 4, 4: 3}.get(i, i)])
def test_other_ids_are_paired_by_question(servers, renumber):
    other = [row | {"question_id": renumber(row["question_id"])} for row in predictions(4)]
    serve_mmlu_pro(servers, a=predictions(4), b=other, c=predictions(40))
    pulled = auditor.pull("mmlu-pro", "b")
    scores = stored().pivot(index="item", columns="model", values="score")
    # Which copy of a repeated question is which cannot be known.
    scores = scores.drop(["1", "2", "58", "59"])
    assert (scores.a.tolist(), len(scores), pulled.board.partial) == (scores.b.tolist(), 56, False)
    assert "b has other item ids" in said(pulled, "paired_by_question")


def test_an_earlier_revision_with_other_ids_does_not_taint_its_peers(servers):
    earlier = predictions(30)
    earlier[56] |= {"question": "as it once read"}
    shifted = [row | {"question_id": row["question_id"] + 7} for row in earlier]
    serve_mmlu_pro(servers, a=predictions(9), b=predictions(20), c=predictions(5), earlier=earlier, shifted=shifted)
    pulled = auditor.pull("mmlu-pro", "b")
    assert said(pulled, "paired_by_question").startswith("shifted has")
    assert (codes(pulled).count("paired_by_question"), len(stored())) == (1, 300)


def test_an_excluded_archive_is_not_fetched(servers):
    serve_mmlu_pro(servers, a=b"broken", b=predictions(20), c=predictions(40))
    assert "unavailable" not in codes(auditor.pull("mmlu-pro", "b", exclude="a"))
    assert len(servers.downloads()) == 2


def test_blanks_are_counted_with_what_guessing_would_give(servers):
    serve_mmlu_pro(servers, a=predictions(20, blanks=12), b=predictions(20, blanks=3), c=predictions(40))
    pulled = auditor.pull("mmlu-pro", "b")
    assert "a 12 (+5.0) and b 3 (+1.2)." in said(pulled, "not_the_site")
    assert "a: 12 blank answers are wrong; guesses would add 5.0 points." in said(pulled, "blank_answers_wrong")
    assert "not_the_site" not in codes(auditor.pull("mmlu-pro", "b", models="c"))


@pytest.mark.parametrize("place", ["out/{}", "out/{}/eval_results"])
def test_a_folder_of_subjects_is_one_model(place):
    for model, solved in (("alpha", 15), ("beta", 30)):
        for name, content in by_subject(predictions(solved)).items():
            write(f"{place.format(model)}/{name}", json.dumps(content))
    write("out/model_outputs_gamma_5-shots.zip", zipped(by_subject(predictions(45))))
    result = auditor.audit("out")
    assert (ranked(result), result.benchmarks[0].clusters) == ({"alpha": 0.25, "beta": 0.5, "gamma": 0.75}, 3)
    assert "unknown_files" not in codes(result)


@pytest.mark.parametrize(
    ("odd", "cause"),
    [
        (eee_rows("o/a", em=[100, 0] * 10), "from 0 to 100, where the others have 0 or 1"),
        (eee_rows("o/a", em=[1, -1] * 10), "from -1 to 1"),
        (eee_rows("o/a", em=[0.3, 0.6] * 10), "from 0.3 to 0.6"),
        (eee_rows("o/a", f1=[1, 0] * 10), "The others are scored by em"),
        (eee_rows("o/a", em=["good", "bad"] * 10), "Score 'good' and 'bad' with --value"),
        (eee_rows("o/a", em=[[1]] * 20), "has a list"),
        (eee_rows("o/a", em=[10**400] * 20), "no finite number"),
        (eee_rows("o/a", em=[1] * 20) * 2, "repeats 20 item ids"),
        ([], "holds no scores"),
        (eee_rows(None, em=[1] * 20), "not laid out like"),
        ([[1]], "not laid out like"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_one_odd_file_of_a_collection(servers, odd, cause):
    rows = {"o/a": odd, "o/b": eee_rows("o/b", em=right(5, 20)), "o/c": eee_rows("o/c", em=right(10, 20))}
    servers.hub["evaleval/EEE_datastore"] = {f"data/quiz/{m}/1_samples.jsonl": lines(r) for m, r in rows.items()}
    pulled = auditor.pull("eee:quiz", "b")
    assert (means(), pulled.board.partial) == ({"o/b": 0.25, "o/c": 0.5}, True)
    assert all(part in said(pulled, "unavailable") for part in ("o/a", cause))
    assert "again" not in said(pulled, "unavailable")


def test_an_ungraded_benchmark_does_not_end_the_pull(servers):
    ungraded = [row | {"evaluation_name": "essay"} for row in eee_rows("o/a", em=[None] * 20)]
    rows = {"o/a": ungraded, "o/b": eee_rows("o/b", em=right(5, 20))}
    servers.hub["evaleval/EEE_datastore"] = {f"data/quiz/{m}/1_samples.jsonl": lines(r) for m, r in rows.items()}
    assert "every score is blank, as in evaleval" in said(auditor.pull("eee:quiz", "b"), "skipped_benchmark")
    assert means() == {"o/b": 0.25}


def test_a_broken_results_file_on_the_hub(servers, tmp_path):
    for model in "abc":
        lm_eval(model, {"t": right(5, 20)})
    files = {path.relative_to(tmp_path).as_posix(): path.read_bytes() for path in tmp_path.glob("work/results/*/*")}
    servers.hub["me/runs"] = files | {name: b'{"results": {' for name in files if "/a/results_" in name}
    pulled = auditor.pull("hf:me/runs", "b")
    assert (means().keys(), pulled.board.partial) == ({"b", "c"}, True)
    assert "/a/results_" in said(pulled, "unavailable")


TASKS = [f"org__repo{i % 2}-{i}" for i in range(10)]


def details(solved):
    return {"per_instance_details.json": {task: {"resolved": i < solved} for i, task in enumerate(TASKS)}}


def listed(solved):
    return {"results/results.json": {"resolved": TASKS[:solved], "no_logs": []}}


def published(percent, name="metadata.yaml"):
    return {name: f"info:\n  name: x\n  resolved: {percent}\ntags:\n  checked: true\n"}


SUBMISSIONS = {
    "20250101_agent": listed(6) | {"metadata.yml": "tags: {}\n"},
    "20250102_mini-v1.0_good": details(7) | published(70.0, "metadata.yml"),
    "20250103_mini-v1.0_far": details(1) | published(52.8),
    "20250104_mini-v2.0_ungraded": details(0) | published(69.6),
    "20250105_regraded": details(0) | listed(5) | published("'50'"),
    "20250106_nothing": listed(0) | published(0),
    "20250106_empty_ungraded": {"per_instance_details.json": {}},
    "20250107_totals": {"results/results.json": {"resolved": 4}},
    "20250108_bad_yaml": listed(2) | {"metadata.yaml": "info: [: 1"},
} | {f"2025020{i}_bare": published(30) for i in range(9)}
RANKED = {"agent": 0.6, "mini-v1.0_good": 0.7, "mini-v1.0_far": 0.1, "regraded": 0.5, "nothing": 0, "bad_yaml": 0.2}


def submission_files(split, submissions):
    return {
        f"evaluation/{split}/{folder}/{name}": (content if isinstance(content, str) else json.dumps(content)).encode()
        for folder, files in submissions.items()
        for name, content in files.items()
    }


def serve_swe_bench(servers, split="verified", submissions=SUBMISSIONS):
    servers.github["SWE-bench/experiments"] = submission_files(split, submissions)
    servers.hub[f"SWE-bench/SWE-bench_{split.title()}"] = {"data/test-0.parquet": parquet({"instance_id": TASKS})}


@pytest.mark.parametrize("target", ["swe-bench", "evaluation/verified"])
def test_swe_benchs_submissions_pulled_and_on_disk(servers, target):
    serve_swe_bench(servers)
    for name, content in submission_files("verified", SUBMISSIONS).items():
        write(name, content)
    pulled = auditor.pull(target, "b")
    assert {model[9:]: score for model, score in means().items()} == RANKED
    checks = {check.model[9:]: check.agrees for check in pulled.checks if check.task == "verified"}
    assert checks == {"mini-v1.0_good": True, "mini-v1.0_far": False, "regraded": True, "nothing": True}
    assert all(part in said(pulled, "unavailable") for part in ("ungraded", "69.6 was published", "only totals"))
    assert all(f"2025020{i}_bare" in said(pulled, "no_samples") for i in range(9))
    assert "9 entries of verified" in said(pulled, "not_the_site")
    assert "bad_yaml/metadata.yaml is not valid YAML" in said(pulled, "unchecked_score")
    assert pulled.board.partial
    narrowed = auditor.pull(target, "b", exclude="*_bare,*_totals,*_ungraded")
    assert not narrowed.board.partial
    assert {"no_samples", "not_the_site", "unavailable"}.isdisjoint(codes(narrowed))


def test_swe_benchs_other_splits(servers, cli):
    serve_swe_bench(servers)
    auditor.pull("swe-bench", "b", benchmark="bash-only")
    assert (sorted(means().values()), set(stored().benchmark)) == ([0.1, 0.7], {"bash-only"})
    assert "no outcome for each" in cli.error("pull", "swe-bench", "--as", "b", "--models", "20250201_bare")
    foreign = {"results/results.json": {"resolved": ["other__repo-1"]}}
    totals = {"results/results.json": {"resolved_instances": 3, "total_instances": 10}}
    report = {"results/results.json": {"resolved_instances": 2, "resolved_ids": TASKS[:2]}}
    for split in ("multilingual", "multimodal"):
        serve_swe_bench(servers, split, {"a": listed(3), "b": report, "c": foreign, "d": totals})
        pulled = auditor.pull(f"swe-bench:{split}", "b")
        assert (means(), codes(pulled)) == ({"a": 0.3, "b": 0.2}, ["unavailable"] * 2)


def test_the_sites_entries_without_instances_are_all_named(cli):
    entries = [{"folder": f"bare{i}", "resolved": 50} for i in range(20)]
    entries += [{"folder": m, "resolved": 30, "per_instance_details": next(iter(details(3).values()))} for m in "ab"]
    write("leaderboards.json", json.dumps({"leaderboards": [{"name": "Verified", "results": entries}]}))
    assert all(f"bare{i} " in said(auditor.audit("leaderboards.json"), "no_samples") for i in range(20))
    assert "bare19" not in cli("audit", "leaderboards.json")


@pytest.mark.parametrize(
    ("source", "limited"),
    [("swe-bench", "metadata"), ("swe-bench", "test-0"), ("swe-bench", "results.json"), ("oll-v1", "details_c")],
)
def test_a_rate_limit_is_no_fault_of_one_file(servers, monkeypatch, cli, source, limited):
    serve_swe_bench(serve_arc(servers))
    fetch = RemoteFile.fetch

    def fetch_or_refuse(file, advance=None):
        if limited in file.name:
            raise RateLimitError("Come back in an hour.")
        return fetch(file, advance)

    monkeypatch.setattr(RemoteFile, "fetch", fetch_or_refuse)
    # So the limit is first met while the files are read.
    monkeypatch.setattr("auditor.workflows.store.pull.fetch_all", lambda *_: None)
    options = ["--best", 3, "--benchmark", "arc"] if source == "oll-v1" else []
    assert cli.error("pull", source, "--as", "b", *options).strip().endswith("Error: Come back in an hour.")


def serve_matharena(servers, rows):
    servers.hub["MathArena/cup_outputs"] = {"data/train-00000-of-00001.parquet": parquet(rows)}


def test_matharena_says_who_lacks_problems(servers):
    rows = [
        {"problem_idx": problem, "model_name": model, "idx_answer": 0, "correct": problem < 20}
        for model, problems in (("whole", 30), ("short", 24), ("twice", 30), ("twice", 1), (None, 2))
        for problem in range(problems)
    ]
    serve_matharena(servers, rows)
    pulled = auditor.pull("matharena:cup", "b")
    assert "of 30 problems, short lacks 6." in said(pulled, "not_the_site")
    assert all(part in said(pulled, "unavailable") for part in ("twice is left out", "2 rows"))
    assert ranked(auditor.audit("b", missing="common")) == {"whole": 0.8333, "short": 0.8333}
    assert "not_the_site" not in codes(auditor.pull("matharena:cup", "b", exclude="short"))


def test_matharena_averages_two_judges_and_weighs_each_problem_once(servers):
    draw = np.random.default_rng(1)
    rows = pd.DataFrame(
        {"problem_idx": problem, "model_name": model, "idx_answer": attempt, "correct": True}
        | {"points_judge_1": draw.integers(8), "max_points_judge_1": 7}
        | {"points_judge_2": draw.integers(11) if draw.random() < 0.8 else None, "max_points_judge_2": 10}
        for model, most in (("a", 3), ("b", 6))
        for problem in range(30)
        for attempt in range(draw.integers(1, most + 1))
    )
    serve_matharena(servers, rows)
    auditor.pull("matharena:cup", "b")
    shares = pd.concat([rows.points_judge_1 / 7, rows.points_judge_2 / 10], axis=1).mean(axis=1)
    direct = shares.groupby([rows.problem_idx, rows.model_name]).mean().unstack()
    result = auditor.audit("b")
    [pair] = result.pairs
    gaps = direct[pair.a] - direct[pair.b]
    assert {model.model: model.score for model in result.models} == pytest.approx(direct.mean().to_dict())
    assert (pair.n, pair.gap, pair.se) == (30, pytest.approx(gaps.mean()), pytest.approx(gaps.std(ddof=0) / 30**0.5))
