"""Real files, against the scores that their notes recompute."""

import re

import pandas as pd
import pytest

import auditor
from tests.boards import codes, figures, said, shared
from tests.harnesses import means, stored


def pull(folder, **options):
    return auditor.pull(shared(f"samples/{folder}"), "b", **options)


def noted(folder, pattern):
    return re.findall(pattern, shared(f"samples/{folder}/SOURCE.txt").read_text())


@pytest.mark.parametrize(
    "folder",
    [
        "leaderboard-mmlu-pro",
        "leaderboard-musr",
        "mmlu-0shot-vs-5shot",
        "several-models-winogrande",
        "truncated-two-models-gsm8k",
        "truncated-two-models-mmlu-pro-plus",
    ],
)
def test_lm_eval(folder):
    pulled = pull(f"lm-eval/{folder}")
    expected = noted(f"lm-eval/{folder}", r"distinct doc_id (\d+), reported \S+ recomputed (\S+)")
    scores = stored()
    tasks = scores.groupby(["model", "benchmark", scores.item.str.rpartition("/")[0]]).score
    assert sorted(zip(tasks.count(), tasks.mean().round(6), strict=True)) == sorted(
        (int(n), float(x)) for n, x in expected
    )
    cut = folder.startswith("truncated")
    assert pulled.board.partial == cut
    assert len(pulled.checks) >= len(expected)
    assert {check.agrees for check in pulled.checks} == {not cut}


def test_lm_eval_with_two_filters():
    for how, score in noted("lm-eval/two-filters-gsm8k", r"exact_match,(\S+): .* recomputed (\S+)"):
        pull("lm-eval/two-filters-gsm8k", filter=how)
        assert (len(stored()), means()) == (10, {"microsoft/Phi-3-mini-4k-instruct": float(score)})


def test_one_model_with_two_numbers_of_shots():
    result = auditor.audit(shared("samples/lm-eval/mmlu-0shot-vs-5shot"))
    assert (result.pairs[0].a, result.pairs[0].b) == tuple(f"Qwen/Qwen2.5-1.5B-Instruct ({n}-shot)" for n in (5, 0))


@pytest.mark.parametrize(
    ("folder", "pattern"),
    [
        ("eee/generated-0.3.0", r"recomputed (\S+)"),
        ("eee/real-0.2.1", r"evaluation.score (\S+)"),
        ("inspect/generated-zstd", r"'accuracy': ([\d.]+)"),
        ("lighteval/metrics-struct-hotpotqa", r"recomputed (\S+)"),
    ],
)
def test_means(folder, pattern):
    pulled = pull(folder)
    assert sorted(means().values()) == pytest.approx(sorted(map(float, noted(folder, pattern))), abs=1e-6)
    assert pulled.warnings == ()


def test_lightevals_current_layout():
    assert [check.agrees for check in pull("lighteval/doc-metric-smoke").checks] == [True, True]
    assert stored().score.tolist() == [0] * 4


def test_each_real_inspect_log():
    logs = noted("inspect/real", r"Check (\S+): .* samples present (\d+), values \{'.*'accuracy': ([\d.]+)")
    assert len(logs) == 10
    for name, rows, score in logs:
        pull(f"inspect/real/{name}")
        assert (len(stored()), *means().values()) == (int(rows), pytest.approx(float(score), abs=1e-4))
    assert set(codes(pull("inspect/real"))) == {"incomplete_run", "no_scores", "rerun"}
    assert means()["openai/gpt-4o-mini", "popularity"] == 0.8


def test_livebench():
    pull("livebench")
    overall = {model.model: model.score for model in auditor.audit("b").models if model.benchmark == "overall"}
    expected = noted("livebench", r"Recomputed (\S+): .* task-then-category mean (\S+)")
    assert overall == pytest.approx({model: float(score) for model, score in expected}, abs=1e-6)


def test_swe_bench():
    pulled = pull("swe-bench")
    expected = noted("swe-bench", r"Check (\S+): reported \S+ recomputed (\S+)( +MISMATCH)?")
    assert means() == pytest.approx({model: float(score) / 100 for model, score, _ in expected})
    assert {check.model for check in pulled.checks if not check.agrees} == {m for m, _, off in expected if off}


def test_the_mmlu_pro_archives_equal_the_table():
    pulled = pull("mmlu-pro")
    table = pd.read_parquet(shared("data/mmlu-pro.parquet"))
    table = table[table.model.isin(means())].assign(benchmark="mmlu-pro")
    assert table.model.nunique() == 6
    assert figures(auditor.audit("b", pairs="all")) == figures(auditor.audit(table, pairs="all"))
    assert "43 entries" in said(pulled, "stray_entries")
    assert "changed_questions" in codes(pulled)


def test_a_table_of_averages_needs_its_sizes(cli):
    assert "If these are published scores" in cli.error("audit", shared("samples/oll-v2-contents"))


@pytest.mark.parametrize(
    ("folder", "pattern", "checks"),
    [
        ("harbor", r"(\S+): 8 tasks.* mean of task means (\S+)", 3),
        ("tau2-bench", r"(\S+)/trajectories.* pass\^1 ([\d.]+)", 0),
        ("alpacaeval", r"(\S+): \d+ rows.*preference-1\) = ([\d.]+)", 3),
        ("deepeval", r"(\S+) \(test_run.* pass rate ([\d.]+)", 2),
    ],
)
def test_tools_and_agent_boards(folder, pattern, checks):
    assert [check.agrees for check in pull(folder).checks] == [True] * checks
    unit = 100 if folder == "alpacaeval" else 1
    assert means() == pytest.approx({model: float(x) / unit for model, x in noted(folder, pattern)}, abs=1e-6)


def test_bfcl():
    assert {check.agrees for check in pull("bfcl").checks} == {True}
    expected = noted("bfcl", r"\d (\S+): (?:live_parallel )?(\d+)/(\d+)")
    assert {model: score for (model, _), score in means().items()} == {m: int(k) / int(n) for m, k, n in expected}


def test_helm():
    assert [check.agrees for check in pull("helm").checks] == [True] * 3
    assert list(means().values()) == pytest.approx(list(map(float, noted("helm", r"split \w+: (\S+)"))), abs=1e-6)


@pytest.mark.parametrize(("options", "figure"), [({}, "pass rate"), ({"metric": "score"}, "mean score")])
def test_promptfoo(options, figure):
    assert [check.agrees for check in pull("promptfoo", **options).checks] == [True] * 6
    expected = noted("promptfoo", rf"\((\S+); '(.*)'\).* {figure} ([\d.]+)")
    assert means() == pytest.approx({f"{m} (prompt={prompt})": float(x) for m, prompt, x in expected}, abs=1e-6)
