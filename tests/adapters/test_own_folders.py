"""People's own folders of runs: stale and renamed files, seeds, missing clusters, and advice that can be followed."""

import json
import math
import random
import shutil
from pathlib import Path

import pandas as pd
import pytest

import auditor
from tests.boards import codes, said, write
from tests.harnesses import (
    LATER,
    TIME,
    advice,
    eee_rows,
    inspect_log,
    lighteval,
    lines,
    lm_eval,
    means,
    parquet,
    ranked,
    right,
    samples,
    stored,
)

SOLVED = {"alpha": 24, "beta": 30}
RIGHT = {"alpha": 0.6, "beta": 0.75}


def log(model, values, metadata=None, scores=(), headline=None, name=None, **more):
    content = inspect_log(values, results={"scores": list(scores), "headline": headline}, **more)
    content["eval"] |= {"model": model}
    for sample in content["samples"]:
        sample["metadata"] = metadata(sample["id"]) if metadata else {}
    write(f"logs/{name or model}.json", json.dumps(content))


def score(name="match", reducer=None, **metrics):
    spelt = {key: metric if isinstance(metric, dict) else {"value": metric} for key, metric in metrics.items()}
    return {"name": name, "scorer": "match", "reducer": reducer, "metrics": spelt}


def passages(lacking):
    """beta's lead comes from a few passages. `lacking` gives each model's metadata where it has no passage."""
    for model, solved in (("alpha", 200), ("beta", 240)):
        own = lacking.get(model, {})
        declared = [score(stderr={"value": 0.1, "params": {"cluster": "passage"}})]
        log(model, right(solved, 400), lambda i, own=own: own.get(i, {"passage": i // 20}), declared)
    return auditor.audit("logs")


def test_one_sample_without_its_cluster_does_not_drop_the_lens():
    control = passages({})
    assert (control.pairs[0].verdict, control.benchmarks[0].clusters) == ("fragile", 20)
    borrowed = passages({"alpha": {399: {}}})
    assert borrowed.pairs == control.pairs
    assert "1 item lacks its cluster (399) in alpha. 1 takes it from another" in said(borrowed, "missing_clusters")
    alone = passages({model: {399: {"passage": None}} for model in SOLVED})
    assert (alone.pairs[0].verdict, alone.benchmarks[0].clusters) == ("fragile", 21)
    assert "1 is a cluster of its own" in said(alone, "missing_clusters")


def test_nan_is_no_cluster():
    result = passages({model: {i: {"passage": math.nan} for i in range(360, 400)} for model in SOLVED})
    assert result.benchmarks[0].clusters == 18 + 40
    assert "40 items lack their cluster" in said(result, "missing_clusters")
    assert "none of its 400" in said(passages({m: {i: {} for i in range(400)} for m in SOLVED}), "missing_clusters")


@pytest.mark.parametrize("match", [None, "question", "row"])
def test_a_document_without_its_cluster(match):
    for model, solved in SOLVED.items():
        documents = [{"q": i, "topic": i % 4 if i else ""} for i in range(40)]
        lm_eval(model, {"t": samples("t", documents, acc=right(solved, 40))})
    result = auditor.audit("results", cluster_column="topic", match=match)
    assert (ranked(result), result.benchmarks[0].clusters, result.pairs[0].n) == (RIGHT, 5, 40)
    assert "1 item lacks" in said(result, "missing_clusters")


def test_nan_in_place_of_an_object_is_an_unscored_sample():
    for model, solved in (("alpha", 21), ("beta", 29)):
        log(model, [math.nan] * 4 + [{"ok": value} for value in right(solved, 36)])
    result = auditor.audit("logs")
    assert (ranked(result), result.pairs[0].n) == ({"alpha": 0.5833, "beta": 0.8056}, 36)


def test_a_published_percentage():
    log("alpha", right(24, 40), scores=[score(accuracy=60.0)])
    log("beta", right(30, 40), scores=[score(accuracy=90.0)])
    checks = auditor.audit("logs").source.checks
    assert [(check.published, check.agrees) for check in checks] == [(0.6, True), (0.9, False)]


def test_the_headline_names_the_key_the_reducer_and_the_metric():
    for model, solved in SOLVED.items():
        values = [{"style": 1, "facts": x} for value in right(solved, 40) for x in (value, 0)]
        rows = [{"sample_id": i, "value": {"style": 1, "facts": x}} for i, x in enumerate(right(solved, 40))]
        scores = [score(key, how, mean=1) for key in ("style", "facts") for how in ("mean", "max")]
        scores[3] = score("facts", "max", stderr=0.1, pass_rate=solved / 40)
        headline = {"scorer": "match", "score": "facts", "metric": "pass_rate", "reducer": "max"}
        reductions = [{"scorer": "match", "reducer": "max", "samples": rows}]
        log(model, values, None, scores, headline, epochs=2, reductions=reductions)
    result = auditor.audit("logs")
    assert (ranked(result), result.warnings) == (RIGHT, ())
    assert [check.agrees for check in result.source.checks] == [True, True]
    assert ranked(auditor.audit("logs", filter="mean")) == {"alpha": 0.3, "beta": 0.375}


def test_a_headline_that_is_no_mean_is_said_not_to_be_the_ranking():
    for model, solved in SOLVED.items():
        log(model, right(solved, 40), None, [score(accuracy=solved / 40, f1=0.2)], {"metric": "f1"})
    result = auditor.audit("logs")
    assert (ranked(result), codes(result)) == (RIGHT, ["not_the_site"])


@pytest.mark.parametrize("declared", [True, False])
def test_a_mean_of_groups_is_ranked_as_one(declared):
    params = {"metric": {"type": "metric", "name": "accuracy"}, "group_key": "topic", "all": "groups"}
    for model, values, shown in (("alpha", right(10, 40), 0.5), ("beta", [0] * 10 + right(18, 30), 0.3)):
        grouped = score(all={"name": "all", "value": shown, "params": params}, stderr=0.1)
        headline = {"scorer": "match", "score": "match", "metric": "all"} if declared else None
        log(model, values, lambda i: {"topic": "small" if i < 10 else "large"}, [grouped], headline)
    result = auditor.audit("logs")
    assert ranked(result) == {"alpha": 0.5, "beta": 0.3}
    assert [check.agrees for check in result.source.checks] == [True, True]
    pooled = auditor.audit("logs", cluster_column="none")
    assert ranked(pooled) == {"alpha": 0.25, "beta": 0.45}
    assert "mean of its groups" in said(pooled, "not_the_site")


def test_eee_runs_without_shots_are_told_apart_by_their_prompts():
    for name, examples, solved in (("zero", "", 10), ("again", "", 10), ("three", "Q: A. " * 3, 15)):
        rows = eee_rows("m", acc=right(solved, 20))
        prompts = [f"{examples}Q{i}" for i in range(20)]
        rows = [row | {"input": {"raw": raw}, "sample_hash": raw[::-1]} for row, raw in zip(rows, prompts, strict=True)]
        write(f"data/m/{name}_samples.jsonl", lines(rows))
    result = auditor.audit("data")
    assert sorted(ranked(result).values()) == [0.5, 0.75]
    assert "is three_samples.jsonl" in said(result, "unlike_settings")
    assert "three" not in said(result, "rerun")


def test_eees_zero_for_a_corpus_metric_is_no_score(cli):
    row = {"evaluation_result_id": None, "metadata": {"lm_eval_metrics": '{"bleu": ["a", "b"]}'}}
    write("data/m/1_samples.jsonl", lines(own | row for own in eee_rows("m", x=[0.0] * 20)))
    assert "found no number" in cli.error("pull", "data", "--as", "b")


def write_samples(path, task, solved):
    if path.endswith(".parquet"):
        rows = [
            {"doc": {"id": str(i), "query": f"{task} {i}"}, "metric": {"em": x}, "model_response": {"text": "x"}}
            for i, x in enumerate(right(solved, 40))
        ]
        write(path, parquet(rows))
    else:
        write(path, lines(samples(task, acc=right(solved, 40))))


@pytest.mark.parametrize(
    "place",
    [
        f"out/{{model}}/samples_{{task}}_{TIME}.jsonl",
        f"out/{{model}}/eval/details_{{task}}|0_{TIME}.parquet",
        "out/samples_{task}_{model}.jsonl",
        "out/{task}-{model}.json",
        "out/{model}_{task}_final.parquet",
        "out/{task}/{model}.jsonl",
        "out/{task}/{model}/samples.jsonl",
        f"out/{{model}}/{TIME}/{{task}}.jsonl",
    ],
)
@pytest.mark.parametrize("tasks", [("quiz",), ("arc_easy", "arc_hard", "sums")])
def test_samples_without_their_results(place, tasks):
    for task in tasks:
        for model, solved in SOLVED.items():
            write_samples(place.format(model=model, task=task), task, solved)
    pulled = auditor.pull("out", "b")
    assert "no published score was checked" in said(pulled, "no_results_file")
    if len(tasks) == 1:
        assert means() == RIGHT
    else:
        assert means() == {(model, task): RIGHT[model] for model in RIGHT for task in tasks}


def test_samples_without_results_still_have_filters_and_join_the_others(cli):
    lm_eval("alpha", {"t": samples("t", how="strict", acc=right(24, 40))}, "out/alpha")
    rows = samples("t", how="strict", acc=right(30, 40)) + samples("t", how="loose", acc=right(40, 40))
    write("out/beta/kept.jsonl", lines(rows))
    result = auditor.audit("out", filter="strict")
    assert (ranked(result), result.benchmarks[0].benchmark) == (RIGHT, "t")


@pytest.mark.parametrize("models", [("llama-7b", "llama-13b"), ("llama", "llama_chat"), ("gpt-4o", "gpt-4o-mini")])
def test_a_name_is_not_cut_to_nothing(models):
    for model in models:
        write_samples(f"out/samples_{model}.jsonl", "t", 20)
    assert ranked(auditor.audit("out")).keys() == set(models)


def test_only_the_times_tell_models_in_one_folder_apart():
    for time, solved in ((TIME, 24), (LATER, 30)):
        write_samples(f"out/samples_t_{time}.jsonl", "t", solved)
    assert ranked(auditor.audit("out")) == {TIME: 0.6, LATER: 0.75}


def test_renamed_samples_are_still_checked_for_their_questions(cli):
    questions = [{"q": i} for i in range(40)]
    write("out/samples_quiz_alpha.jsonl", lines(samples("t", questions, acc=right(24, 40))))
    write("out/samples_quiz_beta.jsonl", lines(samples("t", questions[::-1], acc=right(32, 40)[::-1])))
    message = cli.error("audit", "out")
    assert "stand for other questions" in message
    [pair] = cli.json("audit", "out", *advice(message))["pairs"]
    assert (pair["a"], pair["only_a"], pair["only_b"]) == ("beta", 8, 0)


def test_match_row_pairs_by_place_and_still_warns():
    rows = samples("t", acc=right(24, 40))
    lm_eval("alpha", {"t": rows})
    rows[0] |= {"doc_hash": "changed"}
    lm_eval("beta", {"t": [row | {"doc_id": 39 - row["doc_id"]} for row in rows]})
    result = auditor.audit("results", match="row")
    assert (result.pairs[0].n, result.pairs[0].only_a, result.pairs[0].only_b) == (40, 0, 0)
    assert "for 1 item (1), in beta (1). They are paired by row" in said(result, "changed_questions")


def seed_in_lm_eval(model, seed, values):
    config = {"model_args": f"pretrained={model}", "random_seed": seed, "fewshot_seed": seed}
    lm_eval(model, {"t": values}, f"out/{model}/{seed}", config=config)


def rerun_in_lm_eval(model, seed, values):
    lm_eval(model, {"t": values}, f"out/{model}", time=f"{TIME}{seed}")


def seed_in_lighteval(model, seed, values):
    lighteval(model, {"t|0": values}, f"{TIME}{seed}{len(model)}", generation_parameters={"seed": seed})


def seed_in_inspect(model, seed, values):
    content = inspect_log(values, plan={"config": {"seed": seed}})
    write(f"out/{model}{seed}.json", json.dumps(content | {"eval": content["eval"] | {"model": model}}))


def rerun_in_eee(model, seed, values):
    write(f"out/{model}/{seed}_samples.jsonl", lines(eee_rows(model, acc=values)))


def seed_in_a_path(model, seed, values):
    write(f"out/{model}_seed{seed}.jsonl", lines(samples("t", acc=values)))


@pytest.mark.parametrize(
    "run", [seed_in_lm_eval, rerun_in_lm_eval, seed_in_lighteval, seed_in_inspect, rerun_in_eee, seed_in_a_path]
)
def test_seeds_and_reruns_are_runs_when_asked(cli, run):
    for model, solved in SOLVED.items():
        for seed, off in enumerate((-4, 0, 4)):
            run(model, seed, right(solved + off, 40))
    apart = auditor.pull("out", "b")
    cli("pull", "out", "--as", "b", *advice(said(apart, "rerun") + said(apart, "seeds_apart")))
    assert (means(), stored().run.nunique(), len(stored())) == (pytest.approx(RIGHT), 3, 240)
    assert {"rerun", "seeds_apart", "score_mismatch"}.isdisjoint(codes(auditor.audit("b")))


def test_a_smoke_test_is_no_run_and_a_run_with_other_ids_is_not_averaged_in(cli):
    for model, solved in SOLVED.items():
        for seed, values in enumerate((right(solved, 40), right(solved, 40), [0.0] * 5)):
            rerun_in_lm_eval(model, seed, values)
    result = auditor.audit("out", repeats="runs")
    assert ranked(result) == RIGHT
    assert "short or unfinished" in said(result, "rerun")
    rerun_in_lm_eval("beta", 3, [row | {"doc_id": 39 - row["doc_id"]} for row in samples("t", acc=right(30, 40))])
    assert "in beta (run 3) than" in cli.error("audit", "out", "--repeats", "runs")


def test_unequal_numbers_of_runs_against_a_direct_computation():
    draw, rows = random.Random(3), []
    for model, epochs in (("alpha", 2), ("beta", 5)):
        # An epoch that ended in an error has no score, so items differ in their runs as well.
        values = [None if i % epochs and draw.random() < 0.4 else int(draw.random() < 0.6) for i in range(40 * epochs)]
        log(model, values, epochs=epochs)
        rows += [(model, i // epochs, value) for i, value in enumerate(values) if value is not None]
    direct = pd.DataFrame(rows, columns=["model", "item", "score"]).pivot_table("score", "item", "model")
    result = auditor.audit("logs")
    [pair] = result.pairs
    gaps = direct[pair.a] - direct[pair.b]
    assert {model.model: model.score for model in result.models} == pytest.approx(direct.mean().to_dict())
    assert (pair.n, pair.gap, pair.se) == (40, pytest.approx(gaps.mean()), pytest.approx(gaps.std(ddof=0) / 40**0.5))


@pytest.mark.parametrize("stale", [{"shots": 5}, {"time": LATER}])
def test_a_run_without_the_metric_is_left_out(cli, stale):
    for model, solved in SOLVED.items():
        lm_eval(model, {"t": samples("t", exact_match=right(solved, 40))})
    lm_eval("alpha", {"t": samples("t", acc=right(1, 40))}, "results/stale", **stale)
    lm_eval("gamma", {"t": samples("t", exact_match=right(20, 40))})
    result = auditor.audit("results", metric="exact_match", exclude="gamma")
    assert ranked(result) == RIGHT
    assert "results/stale/samples_t" in said(result, "other_metric")
    assert "unlike_settings" not in codes(result)
    assert ranked(cli.json("audit", "results", *advice(cli.error("audit", "results")))) == RIGHT | {"gamma": 0.5}


def test_stale_runs_configs_and_summaries_cost_nothing():
    for model, solved in SOLVED.items():
        lm_eval(model, {"t": right(solved, 40)}, time=LATER)
    Path(lm_eval("alpha", {"t": right(1, 40)}), f"samples_t_{TIME}.jsonl").unlink()
    write(f"results/alpha/config_{LATER}.json", '{"batch": 8}')
    write("results/alpha/results.json", '{"model_name": "alpha", "results": [0.6]}')
    result = auditor.audit("results")
    assert (ranked(result), result.source.partial) == (RIGHT, False)
    assert {"no_samples", "unknown_files"} <= set(codes(result))


def test_a_benchmark_that_cannot_be_audited_is_skipped(cli):
    for model, solved in SOLVED.items():
        lm_eval(model, {"t": right(solved, 40), "u": samples("u", f1=[[2, 0]] * 40)})
    result = auditor.audit("results")
    assert (ranked(result), codes(result)) == (RIGHT, ["skipped_benchmark"])
    assert "u is skipped: the metric 'f1' is no mean" in said(result, "skipped_benchmark")
    assert "'f1' is no mean of item scores" in cli.error("audit", "results", "--benchmark", "u")
    assert "skipped_benchmark" not in codes(auditor.audit("results", exclude="u"))


def test_words_are_listed_and_read(cli):
    for model, solved in SOLVED.items():
        log(model, ["Correct"] * solved + ["Wrong", "Refused"] * ((39 - solved) // 2) + ["P", "I"])
    message = cli.error("audit", "logs")
    assert all(part in message for part in ("'Correct', 'Wrong' and 'Refused'", "--value Correct=1 --value '*=0'"))
    assert ranked(auditor.audit("logs", value=["Correct=1", "*=0"])) == {"alpha": 0.6125, "beta": 0.7625}
    assert ranked(auditor.audit("logs", value=["correct=1", "P=0", "*=0"])) == RIGHT
    assert auditor.audit("logs", value=["Correct=1", "Refused=", "Wrong=0"]).models[0].n < 40


def test_answers_are_not_quoted_as_words(cli):
    log("alpha", [f"secret {i}" for i in range(40)])
    assert "secret" not in cli.error("audit", "logs")


def cut_samples():
    write(f"{lm_eval('gamma 2', {'t': right(5, 40)})}/samples_t_{TIME}.jsonl", '{"doc_id": 0, "doc_hash": "')


def cut_log():
    log("unscored", [None], name="../results/unscored")
    write("results/log.json", json.dumps(inspect_log(["C"]))[:-9])


def cut_renamed_samples():
    write("results/gamma.jsonl", '{"doc_id": 0, "doc_hash": "')


def cut_archive():
    write("results/log.eval", b"PK\3\4")


def other_direction():
    lm_eval("gamma", {"t": right(5, 40)}, higher_is_better={"t": {"acc": False}})


def list_values():
    lm_eval("gamma", {"t": samples("t", acc=[[0.5]] * 40)})


@pytest.mark.parametrize(
    "spoil", [cut_samples, cut_log, cut_renamed_samples, cut_archive, other_direction, list_values]
)
def test_ones_own_faulty_file_is_an_error_whose_advice_works(cli, spoil):
    for model, solved in SOLVED.items():
        lm_eval(model, {"t": right(solved, 40)})
    spoil()
    result = cli.json("audit", "results", *advice(cli.error("audit", "results")))
    assert (ranked(result), result["source"]["partial"]) == (RIGHT, False)


def test_a_cut_off_results_file_can_be_done_without(cli):
    for model, solved in SOLVED.items():
        lm_eval(model, {"t": right(solved, 40)})
    write(f"results/beta/results_{TIME}.json", '{"results": {"t": {}}, "configs": {')
    assert ranked(cli.json("audit", "results", *advice(cli.error("audit", "results")))) == RIGHT
    shutil.rmtree("results/beta")
    write(f"results/alpha/samples_t_{TIME}.jsonl", "{")
    assert "--exclude" not in cli.error("audit", "results")


def test_advice_on_repeated_ids_and_reworded_questions(cli):
    lm_eval("alpha", {"t": right(24, 40)})
    lm_eval("beta", {"t": samples("t", acc=right(28, 40)) + samples("t", acc=right(32, 40))})
    assert ranked(cli.json("audit", "results", *advice(cli.error("audit", "results")))) == RIGHT
    lm_eval("beta", {"t": samples("reworded", acc=right(30, 40))})
    result = cli.json("audit", "results", *advice(cli.error("audit", "results")))
    assert (ranked(result), result["pairs"][0]["n"]) == (RIGHT, 40)
