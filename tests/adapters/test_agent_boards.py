"""Harbor, tau2-bench, AlpacaEval, BFCL and HELM, on disk and pulled."""

import json
import random
from pathlib import Path
from statistics import fmean

import pytest

import auditor
from tests.boards import codes, said, shared, write
from tests.harnesses import means, ranked, right, stored
from tests.tools import JUDGE, annotations, bfcl, encoded, harbor_job, helm, save, tau2

BOARD = "harborframework/terminal-bench-2-leaderboard"
SUBMISSIONS = "submissions/terminal-bench/2.0"
TASKS = {"one": [1.0, None], "two": [1.0, 1.0]}


def pull(target=".", **options):
    return auditor.pull(target, "b", **options)


def agreed(pulled):
    return [check.agrees for check in pulled.checks]


def test_harbor_counts_a_null_result_as_0_and_passes_over_the_logs():
    save(
        harbor_job("jobs/1", "m", TASKS) | harbor_job("jobs/2", None, {"one": [0.0, 0.0], "two": [1.0, 0.0]}, mean=0.9)
    )
    pulled = pull("jobs")
    assert means() == {"agent__m": 0.75, "agent": 0.25}
    assert codes(pulled) == ["scored_errors", "score_mismatch"]
    assert "1 of agent__m" in said(pulled, "scored_errors")
    assert "25, but 90" in said(pulled, "score_mismatch")


def test_harbors_own_mean_is_over_trials_and_may_leave_out_invalid_ones():
    save(harbor_job("a/1", "m", {"one": [1.0], "two": [0.0, 0.0, 0.0]}) | harbor_job("b/1", "m", TASKS, mean=1))
    for folder, score, words in (("a", 0.5, "has 0.5 for 0.25"), ("b", 0.75, "leaves out failed trials")):
        pulled = pull(folder)
        assert (means(), agreed(pulled)) == ({"agent__m": score}, [True])
        assert words in said(pulled, "not_the_site")


def test_a_harbor_jobs_own_file_stands_for_its_trials_with_or_without_them():
    tasks = {"x" * 40: [1.0, None], "two": [1.0, 1.0]}
    save(harbor_job("jobs/1", "m", tasks))
    write("jobs/copied.json", harbor_job("jobs/2", "n", tasks)["jobs/2/result.json"])
    pull(["jobs/1/result.json", "jobs/copied.json"])
    assert means() == {"agent__m": 0.75, "agent__n": 0.75}
    assert set(stored().item) == set(tasks)
    assert "cuts the names" in said(pull("jobs/copied.json"), "unproved_questions")


def test_harbor_jobs_are_reruns_or_other_entries_and_may_be_short():
    high = {"config": {"agent": {"kwargs": {"reasoning_effort": "high"}}}}
    save(harbor_job("j/1", "m", TASKS) | harbor_job("j/2", "m", {"one": [0.0], "two": [0.0]}))
    save(harbor_job("j/3", "m", TASKS, planned=6, **high))
    pulled = pull("j")
    assert means() == {"agent__m": 0, "agent__m (reasoning_effort=high)": 0.75}
    assert "rerun" in codes(pulled)
    assert pulled.board.partial
    assert "4 of its 6 trials" in said(pulled, "incomplete_run")


def test_terminal_bench_fetches_only_results_and_pools_a_submissions_jobs(servers):
    files = harbor_job(f"{SUBMISSIONS}/A__m/1", "m", TASKS) | harbor_job(f"{SUBMISSIONS}/B__m/1", "m", TASKS)
    files |= harbor_job(f"{SUBMISSIONS}/A__m/2", "m", {"one": [0.0], "two": [0.0]})
    files |= {f"{SUBMISSIONS}/C__m/1/one__1234567/result.json": b"{", f"{SUBMISSIONS}/D/metadata.yaml": b""}
    servers.hub[BOARD] = {path: content for path, content in files.items() if "config" not in path}
    assert len(auditor.pull("terminal-bench", dry_run=True, models="B__m").files) == 5
    pulled = pull("terminal-bench")
    assert (means(), agreed(pulled)) == ({"A__m": 0.5, "B__m": 0.75}, [True] * 3)
    assert all(path.endswith("result.json") and "/agent/" not in path for path in servers.downloads())
    assert pulled.board.partial
    assert all(f"{name} is left out" in said(pulled, "unavailable") for name in ("C__m", "D"))


def test_tau2_takes_the_submissions_name_and_checks_every_pass_k(cli):
    rewards = [[1, 1, 1], [1, 0.9999999, 0.5], [0, 0, 1], [0, 0, 0]]
    write("s/mine/trajectories/a.json", encoded(tau2("helper", rewards)))
    write("s/mine/submission.json", encoded({"results": {"airline": {"pass_1": 50, "pass_2": 33.33, "pass_3": 30}}}))
    write("s/bare/submission.json", "{}")
    write("s/own.json", encoded(tau2("m", [[1, "broken"], [0, 0], [0, 0], [0, 0]], user="other", wish="a bag")))
    pulled = pull("s")
    assert (means(), agreed(pulled)) == ({"mine": 0.5, "m": 0.25}, [True, True, False])
    assert "other for m; u for mine" in said(pulled, "unlike_settings")
    assert "4 tasks" in said(pulled, "changed_questions")
    assert "1 of m" in said(pulled, "blank_scores")
    assert "bare" in said(pulled, "no_samples")
    write("s/own.json", encoded(tau2("m", [[1, 1], [0, 1], [0, 0], [0, 0]])))
    assert cli.scores("audit", "s", "--metric", "pass^2") == pytest.approx({"mine": 1 / 3, "m": 0.25})


def test_pass_k_of_tau_benchs_real_trials_is_the_published_one():
    """tau2-bench's samples have one trial, so its forerunner's four are put into its layout."""
    [file] = shared("samples/tau-bench").rglob("gpt-4o-airline.json")
    rows = sorted(json.loads(file.read_bytes()), key=lambda row: row["trial"])
    rewards = [[row["reward"] for row in rows if row["task_id"] == task] for task in range(50)]
    write("a.json", encoded(tau2("gpt-4o", rewards)))
    write("b.json", encoded(tau2("perfect", [[1] * 4] * 50)))
    scores = [ranked(auditor.audit(".", metric=f"pass^{k}"))["gpt-4o"] for k in range(1, 5)]
    assert scores == pytest.approx([0.420, 0.273, 0.220, 0.200], abs=5e-4)


def test_tau2_with_a_file_for_each_simulation_or_only_their_index():
    whole = tau2("m", [[1], [0], [1], [1]])
    parts = whole.pop("simulations")
    save({f"v/simulations/{i}.json": encoded(one) for i, one in enumerate(parts)} | {"v/results.json": encoded(whole)})
    assert (codes(pull("v")), means()) == ([], {"m": 0.75})
    index = [{"task_id": i, "trial": 0, "reward": i % 2} for i in range(2)]
    write("index.json", encoded(whole | {"simulation_index": index}))
    assert "2 of 4 simulations" in said(pull("index.json"), "incomplete_run")
    assert means() == {"m": 0.5}


TABLE = b",win_rate,length_controlled_winrate\na,62.5,40\nb,30,31\ngone,1,1\n"
JUDGED = annotations("a", [2, 1.5, 0, 1.5, None, -1]) | annotations("b", [1, 1.25, 1.5, 1.25, 1.25, 1.25])


def test_alpacaeval_on_disk():
    save(JUDGED | {"results/a/model_outputs.json": b"[]", "board.csv": TABLE})
    pulled = pull()
    assert (means(), agreed(pulled)) == ({"a": 0.625, "b": 0.25}, [True, False])
    assert "a has 62.5 raw and 40.0 there" in said(pulled, "not_the_site")
    assert "unknown_files" not in codes(pulled)
    assert stored().groupby("item").cluster.nunique().tolist() == [1] * 6
    save(annotations("c", [2] * 6, baseline="weak") | annotations("a", [1] * 6, judge="other"))
    assert "over base for 'a', 'b'; a win over weak for 'c'" in said(pull(), "unlike_passing")
    assert means()["a", "other"] == 0


def test_alpacaeval_is_pulled_from_one_judge(servers):
    table = f"src/alpaca_eval/leaderboards/data_AlpacaEval_2/{JUDGE}_leaderboard.csv"
    files = JUDGED | annotations("a", [1] * 6, judge="other") | {"results/a/model_outputs.json": b"[]"}
    servers.github["tatsu-lab/alpaca_eval"] = files | {table: TABLE, f"results/c/{JUDGE}/annotations.json": b"[{"}
    pulled = pull("alpacaeval")
    assert (means(), agreed(pulled), len(servers.downloads())) == ({"a": 0.625, "b": 0.25}, [True, False], 4)
    assert {"not_the_site", "no_samples", "unavailable"} <= set(codes(pulled))
    servers.github["tatsu-lab/alpaca_eval"] = files
    assert "unchecked_score" in codes(pull("alpacaeval"))


SIMPLE, AST = ["simple_python", "simple_java", "simple_javascript"], ["multiple", "parallel", "parallel_multiple"]
LIVE = [f"live_{name}" for name in ("simple", *AST)]
TURNS = [f"multi_turn_{name}" for name in ("base", "miss_func", "miss_param", "long_context")]
SEARCH, MEMORY = ["web_search_base", "web_search_no_snippet"], ["memory_kv", "memory_vector", "memory_rec_sum"]
SIZES = {name: 3 + i for i, name in enumerate([*SIMPLE, *AST, *LIVE, *TURNS, "irrelevance", "live_irrelevance"])}
SIZES |= dict.fromkeys(SEARCH, 4) | dict.fromkeys(MEMORY, 5) | {"live_relevance": 3}


def whole_tree(seed):
    draw = random.Random(seed)
    return {name: (size, draw.sample(range(size), draw.randrange(size))) for name, size in SIZES.items()}


def overall(categories):
    """As BFCL's own code nests it."""

    def mean(names):
        return fmean(1 - len(categories[n][1]) / SIZES[n] if n in categories else 0 for n in names)

    live = sum(mean([name]) * SIZES[name] for name in LIVE) / sum(SIZES[name] for name in LIVE)
    tenths = (mean(SIMPLE) + 3 * mean(AST)) / 4 + live + mean(["irrelevance", "live_irrelevance"])
    return 0.1 * tenths + 0.3 * mean(TURNS) + 0.4 * (mean(SEARCH) + mean(MEMORY)) / 2


def test_bfcls_items_average_to_its_weighted_tree(servers):
    models = {"a-FC": whole_tree(1), "b": whole_tree(2), "c": whole_tree(3)}
    del models["b"]["memory_kv"]
    expected = {model: overall(own) for model, own in models.items()}
    shown = ",".join(f"{1 - len(models['c'][name][1]) / SIZES[name]:.2%}" for name in AST)
    table = "Overall Acc,Model,Non-Live Multiple AST,Non-Live Parallel AST,Non-Live Parallel Multiple AST\n"
    table += f"{expected['a-FC']:.2%},A (FC),N/A,N/A,N/A\n1.00%,B (Prompt),,,\n{expected['c']:.2%},Unlike,{shown}"
    files = {"2025-12-16/score/data_overall.csv": table.encode(), "2025-12-16/result/b/BFCL_v4_x_result.json": b"{}"}
    for model, own in models.items():
        files |= bfcl(model, own, "2025-12-16/score")
    servers.github["HuanzhiMao/BFCL-Result"] = files | bfcl("old", {"simple": (4, [0])}, "2024-08-11/score", "")
    save(files)
    for target in ("bfcl", "2025-12-16"):
        pulled = pull(target)
        assert means() == pytest.approx(expected)
        assert {c.model: c.agrees for c in pulled.checks if c.task == "bfcl-v4"} == {"a-FC": 1, "b": 0, "c": 1}
        assert "b (memory_kv)" in said(pulled, "missing_wrong")
        assert "unknown_files" not in codes(pulled)
    assert not any("/result/" in path for path in servers.downloads())
    # The questions that are asked again are one item each, and one category does not count.
    assert stored().item.nunique() == sum(SIZES.values()) - 4 - 2 * 5 - 3
    assert {m.model: m.score for m in auditor.audit("b").models} == pytest.approx(expected)
    pull("bfcl", models="b")
    assert means() == pytest.approx({"b": expected["b"]})
    pull("bfcl", metric="live_simple", models="c")
    assert means() == pytest.approx({"c": 1 - len(models["c"]["live_simple"][1]) / SIZES["live_simple"]})
    pull("bfcl:2024-08-11")
    assert means() == {"old": 0.75}
    with pytest.raises(auditor.AuditorError, match="2024-08-11"):
        pull("bfcl:2024-08-12")


def test_bfcl_pairs_failures_and_refuses_what_cannot_be_paired(cli):
    save(bfcl("a", {"multiple": (4, [1, 9]), "parallel": (2, [])}) | bfcl("b", {"multiple": (4, [9])}))
    assert "every model ran, weighted as there: multiple." in said(pull(), "not_the_site")
    scores = stored().pivot(index="item", columns="model", values="score")
    assert sorted(map(tuple, scores.to_numpy())) == [(0, 0), (0, 1), (1, 1), (1, 1)]
    save(bfcl("c", {"multiple": (3, [])}))
    assert "has 3 items, where other models have 4" in (message := cli.error("audit", "."))
    assert cli.scores("audit", ".", *cli.advice(message)) == {"b": 0.75, "a": 0.5}
    [(path, content)] = bfcl("c", {"multiple": (4, [0, 1])}).items()
    write(path, b"".join(content.splitlines(keepends=True)[:2]))
    assert "first line counts 2, so it is cut off" in cli.error("audit", ".")


def test_renamed_bfcl_files_are_known_by_their_failures():
    for model, failed in (("a", [0]), ("b", [0, 3])):
        write(f"flat/{model}1.json", *bfcl(model, {"simple": (4, failed)}, prefix="").values())
    pull("flat")
    assert means() == {"a": 0.75, "b": 0.5}


def test_helm_scores_one_split_without_perturbations_and_averages_subjects():
    for model, law in (("a", 2), ("b", 1)):
        save(helm(model, "law", right(law, 2)) | helm(model, "art", right(4, 8)))
    pulled = pull("runs")
    assert (agreed(pulled), codes(pulled).count("other_split")) == ([True] * 4, 1)
    assert "unknown_files" not in codes(pulled)
    assert {m.model: m.score for m in auditor.audit("runs").models} == {"a": 0.75, "b": 0.5}
    for options, items in (({"filter": "valid"}, 2), ({"metric": "quasi_exact_match"}, 10)):
        pull("runs", **options)
        assert (means(), stored().item.nunique()) == ({"a": 1, "b": 1}, items)


def test_helms_predictions_serve_with_its_instances(cli):
    [folder] = {Path(path).parent for path in helm("a", "law", [1])}
    save({path: content for path, content in helm("a", "law", [1, 0]).items() if "per_instance" not in path})
    assert "has no per_instance_stats.json" in cli.error("pull", "runs", "--as", "b")
    rows = [{"instance_id": f"id{i}", "train_trial_index": 0, "stats": {"exact_match": i % 2}} for i in range(3)]
    write(folder / "display_predictions.json", encoded(rows))
    assert "does not give the split" in cli.error("pull", "runs", "--as", "b")
    instances = [{"id": f"id{i}", "input": {"text": i}, "split": "test" if i else "valid"} for i in range(3)]
    write(folder / "instances.json", encoded(instances))
    assert (agreed(pull("runs")), means()) == ([True], {"a": 0.5})


@pytest.mark.parametrize("kept", [0, 0.7])
@pytest.mark.parametrize(
    "files",
    [
        harbor_job("j/1", "m", TASKS) | harbor_job("j/2", "n", TASKS),
        harbor_job(f"{SUBMISSIONS}/A/1", "m", TASKS) | harbor_job(f"{SUBMISSIONS}/B/1", "n", TASKS),
        JUDGED,
        bfcl("a", {"multiple": (4, [1])}) | bfcl("b", {"multiple": (4, [2])}),
        dict(sorted((helm("a", "law", [1, 0]) | helm("b", "law", [1, 1])).items())),
    ],
    ids=["harbor", "submission", "alpacaeval", "bfcl", "helm"],
)
def test_an_empty_or_cut_off_file_is_named(cli, files, kept):
    save(files)
    path, content = next(iter(files.items()))
    write(path, content[: int(kept * len(content))])
    assert path in (message := cli.error("audit", "."))
    assert "--exclude" in message


def test_a_table_with_a_tools_column_names_is_still_a_table(cli):
    rows = [
        {"model": m, "item": i, "score": i % 2, "task_name": "t", "trial_name": "x"} for m in "ab" for i in range(4)
    ]
    write("scores.json", json.dumps(rows))
    assert cli.scores("audit", "scores.json") == {"a": 0.5, "b": 0.5}


def test_no_gate_passes_across_two_baselines_of_alpacaeval():
    save(annotations("a", [2, 2, 2, 1] * 20, baseline="weak") | annotations("b", [1, 1, 1, 2] * 20))
    assert "a win over weak" in auditor.pair("results", "a", "b", require="better").requirement.reason
    assert auditor.diff("b", "a", board="results", require="better").gate.status == "undecided"
    assert not auditor.diff("results/b", "results/a", fail_if="worse").gate.passed


@pytest.mark.parametrize("repeats", [None, "runs"])
@pytest.mark.parametrize("tool", ["harbor", "tau2"])
def test_a_rerun_that_has_tried_every_task_only_once_does_not_count(tool, repeats):
    whole, begun = [[1.0, 0.0]] * 20, [[1.0]] * 20
    if tool == "harbor":
        for job, model, rewards in (("job1", "a", whole), ("job2", "b", whole), ("job3", "b", begun)):
            tasks = {f"task{i}": own for i, own in enumerate(rewards)}
            save(harbor_job(job, model, tasks, planned=40, started_at=f"2025-01-0{job[-1]}T00:00:00"))
    else:
        for day, (model, rewards) in enumerate((("a", whole), ("b", whole), ("b", begun)), 1):
            run = tau2(model, rewards) | {"timestamp": f"2025-01-0{day}T00:00:00"}
            run["info"]["num_trials"] = 2
            write(f"{day}.json", encoded(run))
    result = auditor.audit(".", repeats=repeats)
    assert [model.score for model in result.models] == [0.5, 0.5]
    assert "rerun" in codes(result) and "incomplete_run" not in codes(result)
