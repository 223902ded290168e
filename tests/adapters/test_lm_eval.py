"""lm-evaluation-harness folders, and through them the rules that all harnesses share."""

import json
import random
import shutil
from pathlib import Path

import pytest

import auditor
from auditor_adapters.containers import jsonfiles
from tests.boards import codes, figures, said, seeds, write
from tests.harnesses import LATER, TIME, lines, lm_eval, means, right, samples, stored


def names(result):
    return sorted({model.model for model in result.models})


def test_checkpoints_by_tasks_need_no_pull_and_no_option(cli):
    for step, skill in ((100, 8), (200, 14), (300, 19)):
        tasks = {"piqa": right(skill, 20), "sciq": right(skill + 5, 30)}
        lm_eval(f"/scratch/run/checkpoint-{step}", tasks, f"results/{step}")
    result = auditor.audit("results")
    assert [part.benchmark for part in result.benchmarks] == ["overall", "piqa", "sciq"]
    assert (result.models[0].model, result.models[0].score) == ("checkpoint-300", pytest.approx((0.95 + 0.8) / 2))
    assert result.warnings == ()
    assert "Metric: acc. The items give 6 of 6 published scores." in cli.words("audit", "results")
    auditor.pull("results", "b")
    assert figures(auditor.audit("b")) == figures(result)


def test_only_ids_digests_and_scores_are_kept(tmp_path):
    lm_eval("a", {"t": right(3, 20)}, arguments="api_key=hunter2,base_url=https://u:hunter2@x/v1,token=hunter2")
    lm_eval("a", {"t": right(4, 20)}, time=LATER, arguments="api_key=other,base_url=https://y/v1")
    pulled = auditor.pull("results", "b")
    kept = Path(pulled.db).read_bytes() + json.dumps(pulled.to_dict()).encode() + stored().to_csv().encode()
    assert b"secret" not in kept
    assert b"hunter2" not in kept
    assert stored().digest.nunique() == 20
    origin = pulled.origins[0]
    assert (origin.metric, origin.filter, origin.task, origin.revision[:7]) == ("acc", "none", "t", "sha256:")


def test_shots_revisions_and_paths_tell_entries_apart():
    lm_eval("m", {"t": right(5, 20)}, "results/0", shots=0)
    lm_eval("m", {"t": right(9, 20)}, "results/5", shots=5)
    assert names(auditor.audit("results")) == ["m (0-shot)", "m (5-shot)"]
    lm_eval("p", {"t": right(5, 20)}, "steps/1", arguments="revision=step1,device=cuda:0")
    lm_eval("p", {"u": right(5, 20), "t": right(5, 20)}, "steps/2", arguments="revision=step2,device=cuda:1")
    assert names(auditor.audit("steps", benchmark="t")) == ["p (revision=step1)", "p (revision=step2)"]
    lm_eval("/x/one/final", {"t": right(5, 20)}, "paths/1")
    lm_eval("/x/two/final", {"t": right(5, 20)}, "paths/2")
    assert names(auditor.audit("paths")) == ["one/final", "two/final"]


def test_shots_may_differ_from_task_to_task():
    for model in "ab":
        lm_eval(model, {"arc": right(5, 20)}, shots=25)
        lm_eval(model, {"mmlu": right(5, 20)}, time=LATER, shots=5)
    lm_eval("a", {"mmlu": right(2, 20)}, "results/extra", shots=0)
    result = auditor.audit("results")
    assert names(result) == ["a", "a (0-shot)", "b"]
    assert result.benchmarks[0].models == 2


def test_models_with_different_shots_are_warned_of():
    lm_eval("a", {"t": right(5, 20)}, shots=0)
    lm_eval("b", {"t": right(9, 20)}, shots=5)
    assert "a 0-shot; b 5-shot" in said(auditor.audit("results"), "unlike_settings")


def test_a_later_pull_renames_nothing_and_reuses_no_name():
    lm_eval("/x/one/final", {"t": right(5, 20)}, "results/first")
    lm_eval("old", {"t": right(1, 20)})
    auditor.pull("results", "b", rename="old=baseline")
    lm_eval("/x/one/final", {"t": right(9, 20)}, "results/shots", shots=5)
    lm_eval("/x/two/final", {"t": right(7, 20)}, "results/other")
    auditor.pull("results", "b")
    expected = {"final": 0.25, "baseline": 0.05, "one/final (5-shot)": 0.45, "two/final": 0.35}
    assert means() == pytest.approx(expected)
    shutil.rmtree("results/first")
    auditor.pull("results", "b", rename="old=baseline")
    assert means().keys() == expected.keys() - {"final"}


def test_the_newest_rerun_wins_but_not_a_smoke_test():
    lm_eval("a", {"t": right(5, 20)}, arguments="batch_size=1")
    lm_eval("a", {"t": right(9, 20)}, time=LATER, arguments="batch_size=8")
    assert f"The newest is used: samples_t_{LATER}.jsonl" in said(auditor.pull("results", "b"), "rerun")
    lm_eval("a", {"t": right(2, 2)}, time="2025-03-01T10-00-00.000001")
    assert "newest of the fullest" in said(auditor.pull("results", "b"), "rerun")
    assert means() == {"a": 0.45}


@pytest.mark.parametrize(("shown", "average"), [(25 / 60, "micro"), (0.5, "macro")])
def test_a_group_is_one_benchmark_averaged_as_the_harness_did(shown, average):
    groups = {"all": ["mmlu", "other"], "mmlu": ["mmlu_stem"], "mmlu_stem": ["mmlu_x", "mmlu_y"]}
    for model in "ab":
        tasks = {"mmlu_x": right(15, 20), "mmlu_y": right(10, 40), "other": right(3, 20)}
        lm_eval(model, tasks, group_subtasks=groups, published={"mmlu": {"acc,none": shown}})
    result = auditor.audit("results", benchmark="mmlu")
    assert (result.benchmarks[0].clusters, result.settings.average) == (2, average)
    assert result.models[0].score == pytest.approx(shown)


def test_tasks_can_be_grouped_by_hand():
    for model in "ab":
        both = {f"mmlu_{x}": samples(x, acc=right(5, 20), acc_norm=right(9, 20)) for x in "xy"}
        lm_eval(model, both | {"other": right(1, 20)})
    result = auditor.audit("results", group="mmlu=mmlu_*", benchmark="mmlu", metric="mmlu=acc_norm")
    assert [(part.benchmark, part.clusters) for part in result.benchmarks] == [("mmlu", 2)]
    assert result.models[0].score == 0.45


def test_the_first_of_several_metrics_is_taken_and_named(cli):
    for model in "ab":
        both = {task: samples(task, acc=right(5, 20), acc_norm=right(9, 20)) for task in ("arc", "piqa")}
        lm_eval(model, both | {"wino": right(1, 20)})
    said = cli.words("audit", "results")
    assert all(part in said for part in ("'acc' on arc and piqa, and not 'acc_norm'", "--metric arc=acc_norm"))
    auditor.pull("results", "b", metric=["acc_norm", "piqa=acc"])
    assert [means()["a", task] for task in ("arc", "piqa", "wino")] == [0.45, 0.25, 0.05]
    assert not auditor.pull("results", "b", metric="piqa=acc").changed
    assert "Did you mean 'acc_norm'" in cli.error("audit", "results", "--metric", "accnorm")
    assert "Leave out --metric" in cli.error("audit", "b", "--metric", "acc")


@pytest.mark.parametrize("named", [True, False])
def test_a_row_for_each_filter_is_not_another_item(cli, named):
    scores = {"A": ([1, 0, 0, 0], [1, 1, 1, 0]), "B": ([1, 1, 0, 0], [1, 1, 0, 0])}
    for model, (strict, flexible) in scores.items():
        rows = samples("g", how="strict", em=strict) + samples("g", how="flexible", em=flexible)
        folder = lm_eval(model, {"g": rows}, configs={"g": {"filter_list": [{"name": "strict"}, {"name": "flexible"}]}})
        if not named:
            write(
                f"{folder}/samples_g_{TIME}.jsonl",
                lines({k: v for k, v in row.items() if k not in ("filter", "metrics")} for row in rows),
            )
    assert "first filter: 'strict', and not 'flexible'" in cli.words("audit", "results")
    for how, leader in ((None, "B"), ("strict", "B"), ("flexible", "A")):
        [pair] = auditor.audit("results", filter=how).pairs
        assert (pair.a, pair.n, pair.gap) == (leader, 4, 0.25)


def test_one_id_for_two_documents_is_never_paired_in_silence(cli):
    x, y = {"q": "x"}, {"q": "y"}
    lm_eval("A", {"t": samples("t", [x, y], acc=[1, 0])})
    lm_eval("B", {"t": samples("t", [y, x], acc=[0, 1])})
    assert "2 item ids of 2" in cli.error("audit", "results")
    assert auditor.audit("results", match="question").pairs[0].only_a == 0
    by_id = auditor.audit("results", match="id")
    assert (by_id.pairs[0].only_a, codes(by_id)[0]) == (1, "changed_questions")


@pytest.mark.parametrize("match", [None, "id", "question"])
@pytest.mark.parametrize("seed", seeds(4))
@pytest.mark.threads
def test_the_order_of_files_and_rows_changes_no_figure(seed, match):
    draw = random.Random(seed)
    # Some questions come twice in a task, and the two subtasks of the group `copied` share theirs.
    questions = [{"q": i % 24, "topic": i % 6} for i in range(30)]
    groups = {"copied": ["copied_x", "copied_y"], "split": ["split_x", "split_y"]}

    def task(name, value, how="none"):
        return samples(name, [q | {"task": name} for q in questions], how, score=[value() for _ in questions])

    def coin():
        return float(draw.random() < 0.6)

    for model, time in (("a", TIME), ("a", LATER), ("b", TIME), ("c", TIME)):
        tasks = {
            "binary": task("binary", coin),
            "fraction": task("fraction", draw.random),
            "lists": task("lists", lambda: [draw.random() < 0.5 for _ in range(draw.randint(1, 3))]),
            "filtered": task("filtered", coin, "strict") + task("filtered", coin, "flexible"),
        }
        tasks |= {name: task("copied", coin) for name in groups["copied"]}
        tasks |= {name: task(name, coin) for name in groups["split"]}
        lm_eval(model, tasks, time=time, group_subtasks=groups)
    files = sorted(Path("results").glob("*/*"))

    def audited():
        return figures(auditor.audit(files, pairs="all", filter="strict", cluster_column="topic", match=match))

    expected = audited()
    assert len(expected["pairs"]) == 3 * 7
    draw.shuffle(files)
    for file in Path("results").glob("*/*.jsonl"):
        rows = file.read_bytes().splitlines(keepends=True)
        file.write_bytes(b"".join(draw.sample(rows, len(rows))))
    assert audited() == expected


def test_equal_questions_are_paired_in_the_order_of_their_ids():
    rows = samples("t", [{"q": "same"}] * 12, acc=right(6, 12))
    lm_eval("A", {"t": rows})
    lm_eval("B", {"t": rows[::-1]})
    [pair] = auditor.audit("results", match="question").pairs
    assert (pair.n, pair.only_a, pair.only_b) == (12, 0, 0)


def test_a_cluster_column_that_no_item_has_is_refused(cli):
    for model in "ab":
        lm_eval(model, {"t": samples("t", [{"q": i, "topic": i % 5} for i in range(20)], acc=right(5, 20))})
        lm_eval(model, {"u": right(5, 20)}, time=LATER)
    result = auditor.audit("results", cluster_column="topic")
    assert next(part.clusters for part in result.benchmarks if part.benchmark == "t") == 5
    assert "has the field 'topik'" in cli.error("audit", "results", "--cluster-column", "topik")


def test_a_changed_question_is_flagged_and_a_regrade_is_no_new_item():
    questions = [{"q": i, "options": "ab"} for i in range(20)]
    for model in "AC":
        lm_eval(model, {"t": samples("t", questions, acc=right(10, 20))})
    questions[7] = {"q": 7, "options": "abc"}
    lm_eval("B", {"t": samples("t", questions, acc=right(5, 20))})
    assert "for 1 item (7), in B (1)" in said(auditor.pull("results", "b"), "changed_questions")
    lm_eval("B", {"t": samples("t", questions, acc=right(6, 20))})
    assert auditor.pull("results", "b").board.snapshot == 2
    assert [auditor.pair(f"b@{i}", "A", "B").pairs[0].n for i in (1, 2)] == [20, 20]
    assert means()["B"] == 0.3


def test_a_question_in_three_subsets_is_one_unit():
    questions = [{"q": i} for i in range(4)]
    for model, solved in (("A", 3), ("B", 1)):
        tasks = {f"g_{subset}": samples("g", questions, acc=right(solved, 4)) for subset in "xyz"}
        lm_eval(model, tasks, group_subtasks={"g": list(tasks)})
    result = auditor.audit("results")
    assert (result.pairs[0].n, result.pairs[0].gap, result.pairs[0].only_a) == (4, 0.5, 2)
    assert "12 rows are 4 questions" in said(result, "copied_questions")


def test_a_list_is_not_true_and_the_prompt_is_the_unit():
    lm_eval("a", {"t": samples("t", inst=[[False, True, True], [True]])})
    pulled = auditor.pull("results", "b")
    assert (len(stored()), means(), pulled.checks[0].agrees) == (2, {"a": 0.75}, True)


def test_a_corpus_metric_is_not_averaged(cli):
    listed = [{"metric": "perplexity", "aggregation": "perplexity"}, {"metric": "f1", "aggregation": "def own(items)"}]
    rows = samples("t", acc=[1, 0] * 10, perplexity=[-1.5, -2.5] * 10, f1=[[1, 0], [1, 1]] * 10)
    for model in "ab":
        lm_eval(model, {"t": rows}, configs={"t": {"metric_list": listed}})
    assert cli.scores("audit", "results")["a"] == pytest.approx(7.389056)
    assert cli.scores("compare", "results")["a"] == 0.5
    assert "has a list as its value" in cli.error("pull", "results", "--as", "b", "--metric", "f1")


def test_the_harness_says_which_way_is_better():
    for model, errors in (("a", 9), ("b", 2)):
        lm_eval(model, {"t": samples("t", wer=right(errors, 20))}, higher_is_better={"t": {"wer": False}})
    assert auditor.audit("results").models[0].model == "b"


def test_a_published_score_is_checked_and_a_declared_error_is_not_believed():
    lm_eval("a", {"t": right(10, 20)}, published={"t": {"acc,none": 0.52, "acc_stderr,none": 0.005}})
    lm_eval("b", {"t": right(5, 20)})
    result = auditor.audit("results")
    assert (result.models[0].score, result.models[0].se) == (0.5, pytest.approx((0.25 / 20) ** 0.5))
    assert "a on t: the items give 50, but 52 was published" in said(result, "score_mismatch")


def test_the_oldest_layout_is_one_array(monkeypatch):
    monkeypatch.setattr(jsonfiles, "CHUNK", 50)
    rows = [{"doc_id": i, "doc": {"q": f"], {i}"}, "resps": [], "acc": float(i < 3)} for i in range(12)]
    write("old/pretrained__m_arc_easy.jsonl", json.dumps(rows, indent=2))
    content = {"results": {"arc_easy": {"acc,none": 0.25}}, "versions": {}, "config": {"model_args": "pretrained=m"}}
    write("old/results.json", json.dumps(content))
    assert auditor.pull("old", "b").checks[0].agrees
    assert means() == {"m": 0.25}


def test_a_samples_file_alone_finds_its_results(monkeypatch):
    monkeypatch.setattr(jsonfiles, "CHUNK", 50)
    files = [f"{lm_eval(model, {'t': right(5, 20), 'u': right(1, 20)})}/samples_t_{TIME}.jsonl" for model in "ab"]
    result = auditor.audit(files)
    assert (names(result), len(result.benchmarks), result.source.partial) == (["a", "b"], 1, False)


def test_best_and_models_choose(cli):
    for model, solved in (("a", 5), ("b", 15), ("c", 10)):
        lm_eval(model, {"t": right(solved, 20), "u": right(solved, 20)})
    assert {origin.model for origin in auditor.pull("results", "b", best=2).origins} == {"b", "c"}
    assert {model for model, _ in means()} == {"b", "c"}
    auditor.pull("results", "b", models="a,c", benchmark="u", best=1)
    assert means() == {"c": 0.5}


def test_a_cut_off_file_is_named_and_nothing_is_stored(cli):
    path = Path(lm_eval("a", {"t": right(5, 20)})) / f"samples_t_{TIME}.jsonl"
    whole = path.read_bytes()
    path.write_bytes(whole[:-30])
    assert f"{path}, line 20 is cut off" in cli.error("pull", "results", "--as", "b")
    assert [board.kind for board in auditor.boards().boards].count("stored") == 0
    path.write_bytes(b"\n".join(whole.split(b"\n")[:12]))
    pulled = auditor.pull("results", "b")
    assert pulled.board.partial
    assert "has 12 of 20 items" in said(pulled, "incomplete_run")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        (f"results_{TIME}.json", '{"results": {"t": {"acc,none": 1}}, "configs": {', "is cut off"),
        (f"results_{TIME}.json", '{"results": [1], "configs": {}}', "is not laid out like"),
        (f"samples_t_{TIME}.jsonl", '{"id": 1}\n', "it has no 'doc_id'"),
        (f"samples_t_{TIME}.jsonl", "", "holds no scores"),
        (f"samples_t_{TIME}.jsonl", b"\xff\xfe\x00", "not UTF-8"),
        (
            f"samples_t_{TIME}.jsonl",
            lines(samples("t", acc=[1]) + samples("t", acc=[0])),
            "repeats 1 item id, such as '0'",
        ),
    ],
)
def test_a_corrupt_file_is_named_with_its_cause(cli, name, content, cause):
    write(f"{lm_eval('a', {'t': right(5, 20)})}/{name}", content)
    message = cli.error("pull", "results", "--as", "b")
    assert name in message
    assert cause in message


def test_aggregates_alone_say_how_to_log_samples(cli):
    Path(lm_eval("a", {"t": right(5, 20)}), f"samples_t_{TIME}.jsonl").unlink()
    assert "--log_samples" in cli.error("audit", "results")


def test_other_files_in_the_folder_are_named():
    for model in "ab":
        lm_eval(model, {"t": right(5, 20)})
    write("results/summary.csv", "model,acc\na,1\n")
    write("results/notes.txt", "not data")
    assert said(auditor.audit("results"), "unknown_files").endswith(": results/summary.csv.")


@pytest.mark.parametrize("key", ["accessToken", "api-key", "aws_access_key_id", "pw", "endpoint"])
def test_no_argument_that_could_be_a_secret_is_kept(key):
    for i in range(2):
        lm_eval("a", {"t": right(i, 20)}, f"results/{i}", arguments=f"{key}=sk-FAKE{i}")
    pulled = auditor.pull("results", "b")
    assert b"FAKE" not in Path(pulled.db).read_bytes() + json.dumps(pulled.to_dict()).encode()


@pytest.mark.parametrize(
    "change",
    [
        {"arguments": "add_bos_token=True"},
        {"arguments": "think_end_token=</t>"},
        {"configs": {"t": {"doc_to_text": "Q"}}},
    ],
)
def test_another_experiment_is_no_rerun(change):
    lm_eval("a", {"t": right(5, 20)})
    lm_eval("a", {"t": right(9, 20)}, time=LATER, **change)
    assert (auditor.pull("results", "b").warnings, sorted(means().values())) == ((), [0.25, 0.45])


def test_a_stored_name_is_not_lent_for_a_task_that_it_has():
    lm_eval("A", {"alpha": right(18, 20)}, shots=5)
    lm_eval("A", {"beta": right(5, 20)}, time=LATER)
    lm_eval("B", {"alpha": right(1, 20), "beta": right(1, 20)})
    auditor.pull("results", "b")
    lm_eval("A", {"alpha": right(10, 20)}, "results/again")
    auditor.pull("results", "b")
    assert (means()["A", "alpha"], means()["A (0-shot)", "alpha"]) == (0.9, 0.5)


def test_renaming_cannot_make_two_runs_one(cli):
    for model in "ab":
        lm_eval(model, {"t": right(5, 20)})
    assert "two different runs" in cli.error("audit", "results", "--rename", "a=b")


def group_run(model, solved, folder, shown=None, shots=0):
    tasks = {"g_x": right(solved, 20), "g_y": right(solved, 20)}
    more = {"group_subtasks": {"g": list(tasks)}, "n-shot": {"g_x": shots, "g_y": 0}}
    lm_eval(model, tasks, folder, published={"g": {"acc,none": shown or solved / 20}}, **more)


def test_a_group_stays_together_where_a_subtask_fixes_its_shots():
    group_run("a", 5, "results/0")
    group_run("a", 9, "results/5", shots=5)
    assert auditor.pull("results", "b").warnings == ()
    assert (means(), len(stored())) == ({"a (0-shot)": 0.25, "a (5-shot)": 0.45}, 80)


def test_a_groups_published_score_is_checked():
    group_run("a", 5, "results/a", shown=0.9)
    assert "a on g: the items give 25, but 90" in said(auditor.pull("results", "b"), "score_mismatch")


def test_a_subtask_that_is_run_again_alone_stays_in_its_group():
    group_run("a", 5, "results/a", shots=5)
    lm_eval("a", {"g_y": right(15, 20)}, time=LATER)
    assert codes(auditor.pull("results", "b")) == ["rerun"]
    assert (means(), set(stored().benchmark)) == ({"a": 0.5}, {"g"})
