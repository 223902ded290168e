"""Shapes that people make themselves. Each is read as it is, or by following the first advice that it gets."""

import gzip
import json
import shlex
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import auditor
from tests.adapters.test_saved_files import cells, workbook
from tests.boards import codes, examples, figures, said, table, write
from tests.harnesses import keyword_advice, lines

ORDER = np.random.default_rng(0).permutation(40)
SCORES = {"alpha": [int(i < 24) for i in ORDER], "beta": [int(i >= 10) for i in ORDER]}
RIGHT = {"beta": 0.75, "alpha": 0.6}
LONG = table(SCORES)
WIDE = LONG.pivot(index="item", columns="model", values="score")
PIVOT = LONG.pivot(index="item", columns="model")
MAPS = {model: {f"q{i}": score for i, score in enumerate(own)} for model, own in SCORES.items()}
KEYS = ["model", "id", "score", "results", "scores", "columns", "data", "index", "a", "b", "A", ""]
NUMBER = np.tile(np.arange(40), 2)


@cache
def long_figures():
    return figures(auditor.audit(LONG))


def records(model, /, **more):
    return [{"id": item, "correct": score} | more for item, score in MAPS[model].items()]


def each(pattern, content):
    return {pattern.format(model): content(model) for model in SCORES}


def without_model(model):
    return LONG[LONG.model == model].drop(columns="model")


def twice(column, values):
    return pd.concat([LONG.assign(**{column: value}) for value in values])


def saved(files):
    """The target: a lone file, or the folder of several."""
    for name, content in files.items():
        write(f"in/{name}", json.dumps(content, indent=1) if isinstance(content, dict | list) else content)
    return "in" if len(files) > 1 else f"in/{next(iter(files))}"


PER_MODEL = each("{}/results.jsonl", lambda model: lines(records(model)))
AS_THEY_ARE = {
    "map by item": {"s.json": WIDE.to_dict("index")},
    "map of records": {"s.json": {m: {i: {"correct": s, "ms": 5} for i, s in own.items()} for m, own in MAPS.items()}},
    "map of lists of records": {"s.json": {model: records(model) for model in SCORES}},
    "map in a wrapper": {"s.json": {"created": "today", "scores": MAPS}},
    "map for each model": each("{}.json", MAPS.get),
    "map of words": each("{}.json", lambda m: {item: ["fail", "pass"][s] for item, s in MAPS[m].items()}),
    "wrapper for each model": each("run-{}.json", lambda m: {"model_name": m, "n": 40, "results": records(m)}),
    "wrapper with a config": each("{}.json", lambda m: {"config": {"stop": ["a"]}, "samples": records(m)}),
    "records by id": each("{}.json", lambda m: {i: {"passed": bool(s), "text": i} for i, s in MAPS[m].items()}),
    **{f"pandas {o}": {"s.json": LONG.to_json(orient=o)} for o in ("columns", "index", "split", "table")},
    **{f"pandas wide {o}": {"s.json": WIDE.to_json(orient=o)} for o in ("columns", "index", "split")},
    "list of wrappers": {"s.json": [{"model": m, "accuracy": RIGHT[m], "results": records(m)} for m in SCORES]},
    "wrappers in a wrapper": {"s.json": {"date": "x", "runs": [{"model": m, "results": records(m)} for m in SCORES]}},
    "models beside a date": {"s.json": {"date": "x"} | {model: records(model) for model in SCORES}},
    "map in each record": {
        "s.jsonl": lines({"id": item, "scores": own} for item, own in WIDE.to_dict("index").items())
    },
    "shards by name": {f"{m}-part{p}.csv": without_model(m)[p::2] for m in SCORES for p in (0, 1)},
    "dict of lists": {"s.json": LONG.to_dict("list")},
    "pivot": {"s.csv": PIVOT.to_csv()},
    "id beside question": {"s.csv": LONG.rename(columns={"item": "id"}).assign(question=NUMBER, prompt=LONG.model)},
    "text among the models": {"s.csv": WIDE.reset_index().assign(question=[f"Why {i}?" for i in range(40)], note="")},
    "row numbers": {"s.csv": WIDE.reset_index().assign(**{"#": range(1, 41)})},
    "unnamed total": {"s.csv": WIDE.to_csv() + ",24,30\n"},
    "total under a long table": {"s.csv": LONG.to_csv(index=False) + "Total,,54\n"},
    "padded notes": {"s.csv": WIDE.to_csv() + ",,\nRun on two machines,,\nSource:,our lab,\n"},
    "notes in a workbook": {"s.xlsx": workbook(t=[*cells(WIDE.reset_index()), [], ["Made by hand"]])},
    "worksheet for each model": {
        "s.xlsx": workbook(
            summary=[["model", "accuracy"], ["alpha", 0.6], ["beta", 0.75]],
            **{model: cells(without_model(model)) for model in SCORES},
        )
    },
    "worksheets with their models": {"s.xlsx": workbook(one=cells(LONG[:40]), two=cells(LONG[40:]))},
    "configs": PER_MODEL | each("{}/hparams.json", lambda m: dict.fromkeys("abcdef", 1)) | {"empty.json": {}},
    "nested configs": PER_MODEL
    | each("{}/run.json", lambda m: {"agent": {"name": m, "t": 0, "k": 1}, "env": {"gpus": 8, "os": "x"}})
    | each("{}/info.json", lambda m: {"a": {"b": {"c": 1}}, "d": {"e": "f", "g": 2}}),
    "summaries": PER_MODEL
    | {"summary.csv": "model,easy,hard\nalpha,0.7,0.5\nbeta,0.8,0.7\n", "all.csv": "model,accuracy\nalpha,0.6\n"}
    | each("{}/final.json", lambda m: {"id": "run-1", "model": m, "accuracy": 0.5}),
    "indexes": PER_MODEL
    | {"data.jsonl": lines({"id": f"q{i}", "question": f"{i}?", "answer": i} for i in range(40))}
    | {"index.csv": WIDE.reset_index().set_axis(["id", "year", "level"], axis=1)}
    | {"log.csv": pd.DataFrame({"step": range(99), "loss": 0.5})},
    "a run that has not begun": PER_MODEL | {"gamma/results.jsonl": b""},
    "shards": {f"{m}/part-{p}.csv": without_model(m)[p::2] for m in SCORES for p in (0, 1)},
}
FOLLOWING_ADVICE = {
    "unusual names": {"s.csv": LONG.set_axis(["who", "what", "points"], axis=1)},
    "unusual model and score": {"s.csv": LONG.set_axis(["method", "id", "f1"], axis=1).assign(latency=NUMBER / 7)},
    "tasks as items": {"s.csv": LONG.rename(columns={"item": "task"})},
    "no ids": {"s.csv": LONG.drop(columns="item")},
    "one column": each("{}.csv", lambda m: without_model(m)[["score"]]),
    "lists": {"s.json": SCORES},
    "unnamed corner": {"s.csv": WIDE.rename_axis(index=None).to_csv()},
    "unnamed corner over models": {"s.csv": WIDE.T.rename_axis(index=None).to_csv()},
    "turned": {"s.csv": WIDE.T.rename_axis(index="item").to_csv()},
    "measures for each model": each("{}.csv", lambda m: without_model(m).rename(columns={"score": "f1"}).assign(ms=9)),
    "object as score": each("{}.jsonl", lambda m: lines(r | {"correct": {"value": r["correct"]}} for r in records(m))),
    "struct": {"s.parquet": LONG.assign(score=[{"grade": {"acc": s}} for s in LONG.score]).to_parquet()},
    "lists of runs": each("{}.jsonl", lambda m: lines(r | {"correct": [r["correct"]] * 2} for r in records(m))),
    "letters": {"s.csv": WIDE.replace({1: "Y", 0: "N"}).to_csv()},
    "grades": {"s.csv": LONG.replace({"score": {1: "C", 0: "I"}})},
    "failures in words": {
        "s.csv": LONG.assign(score=["passed" if s else f"failed: {i}" for i, s in enumerate(LONG.score)])
    },
    "answer key": {"s.csv": WIDE.assign(answer=np.arange(40) % 4 + 2).to_csv()},
    "ids restart in each subject": {"s.csv": LONG.assign(item=NUMBER % 20, subject=np.where(NUMBER < 20, "x", "y"))},
    "ids restart in each year": {"s.csv": LONG.assign(item=NUMBER % 20, year=2024 + NUMBER // 20)},
    "unnamed runs": {"s.csv": twice("k", (0, 1))},
    "several metrics": {"s.csv": pd.concat([LONG.assign(metric="acc"), LONG.assign(metric="ms", score=NUMBER * 9)])},
    "one name in all files": each("{}.jsonl", lambda m: lines(records(m, model="local"))),
    "stale run": each("{}.jsonl", lambda m: lines(records(m, model=m)))
    | {"old/alpha.jsonl": lines(records("beta", model="alpha"))},
    "seeds in folders": {f"{m}/seed{s}.csv": without_model(m) for m in SCORES for s in (1, 2)},
    "reruns": {f"results-{day}.csv": LONG for day in ("2026-01-01", "2026-01-02")},
    "old worksheet": {"s.xlsx": workbook(old=cells(LONG.assign(score=0)), final=cells(LONG))},
    "shuffled and numbered again": {
        "alpha.csv": without_model("alpha").assign(question=range(40)),
        "beta.csv": without_model("beta").assign(question=range(40))[::-1].assign(item=list(MAPS["beta"])),
    },
    "ids of their own": {"s.csv": LONG.assign(item=range(80), question=[f"Why {i}?" for i in NUMBER])},
    "shuffled prompts": {
        "alpha.csv": without_model("alpha").assign(prompt=range(40)),
        "beta.csv": without_model("beta").assign(prompt=range(40))[::-1].assign(item=list(MAPS["beta"])),
    },
    "two judges in each file": each(
        "{}.csv", lambda m: without_model(m).rename(columns={"score": "strict"}).assign(lax=1)
    ),
    "one file with a second score": each(
        "{}.jsonl", lambda m: lines(records(m, **{"score": 0.5} if m == "beta" else {}))
    ),
    "one file with another name": {
        "alpha.jsonl": lines(records("alpha")),
        "beta.jsonl": lines(records("beta")).replace(b"correct", b"ok"),
    },
    "a total called score": {"s.csv": WIDE.assign(Score=WIDE.sum(axis=1)).to_csv()},
    "retries": {"s.csv": pd.concat([LONG, LONG[:20].assign(note="again"), LONG[40:50].assign(note="again")])},
    "words with full stops": {
        "s.csv": WIDE.replace({0: "wrong"}).replace({"alpha": {1: "right"}, "beta": {1: "Right."}}).to_csv()
    },
    "Excel's Unicode text": {"s.tsv": LONG.to_csv(sep="\t").encode("utf-16")},
    "a file cut short": PER_MODEL | {"gamma/results.jsonl": lines(records("beta"))[:-9]},
}


@pytest.mark.parametrize("shape", AS_THEY_ARE)
def test_a_shape_is_read_as_it_is(shape):
    assert figures(auditor.audit(saved(AS_THEY_ARE[shape]))) == long_figures()


@pytest.mark.parametrize("shape", FOLLOWING_ADVICE)
def test_the_first_advice_gives_the_right_result(cli, shape):
    target = saved(FOLLOWING_ADVICE[shape])
    result = cli.json("audit", target, *cli.advice(cli.error("audit", target)))
    [pair] = result["pairs"]
    assert {model["model"]: model["score"] for model in result["models"]} == pytest.approx(RIGHT)
    assert (pair["n"], pair["only_a"], pair["only_b"]) == (40, 16, 10)
    # In Python the same advice is in keywords.
    with pytest.raises(auditor.InputError) as refused:
        auditor.audit(target)
    assert auditor.audit(target, **keyword_advice(refused.value)).to_dict() == result


def test_every_file_that_is_passed_over_is_named():
    for shape in ("configs", "summaries", "indexes"):
        files = AS_THEY_ARE[shape]
        passed = said(
            auditor.audit(
                [write(f"{shape}/{n}", json.dumps(c) if isinstance(c, dict) else c) for n, c in files.items()]
            ),
            "unknown_files",
        )
        assert [name for name in files if name not in PER_MODEL and name not in passed] == []
    assert auditor.audit(saved(AS_THEY_ARE["a run that has not begun"])).source.partial


def test_a_column_that_makes_other_models_is_named(cli):
    write("s.csv", twice("temperature", (0, 0.7)))
    advice = cli.advice(cli.error("audit", "s.csv"))
    assert set(cli.scores("audit", "s.csv", *advice)) == {f"{m}/{t}" for m in SCORES for t in ("0.0", "0.7")}


def test_files_that_are_benchmarks_are_not_taken_for_runs(cli):
    target = saved({"arc.csv": LONG, "piqa.csv": LONG})
    assert cli.advice(cli.error("audit", target)) == ["--benchmark-column", "filename"]


def test_seeds_in_file_names(cli):
    target = saved(
        {f"{m}_seed{s}.csv": without_model(m).assign(score=s * np.array(SCORES[m])) for m in SCORES for s in (0, 1)}
    )
    advice = cli.advice(said(auditor.audit(target), "runs_as_models"))
    assert cli.scores("audit", target, *advice) == pytest.approx({"beta": 0.375, "alpha": 0.3})


def test_seeds_as_folders_and_by_rename(cli):
    target = saved({f"{m}/{seed}/out.csv": without_model(m) for m in SCORES for seed in (42, 43)})
    assert cli.scores("audit", target, "--repeats", "runs") == RIGHT
    again = pd.concat([LONG, LONG[:40].assign(model="again", score=0)])
    assert auditor.audit(again, repeats="runs", rename="again=alpha").models[1].score == 0.3
    assert codes(auditor.audit(LONG, repeats="runs")) == ["no_repeats"]


@pytest.mark.parametrize(
    ("files", "code", "part"),
    [
        ({"s.csv": LONG.assign(is_correct=1)}, "second_score_column", "--score-column is_correct"),
        ({"s.csv": LONG.assign(error=np.where(NUMBER < 3, "RateLimitError", ""))}, "scored_errors", "6 rows"),
        ({"s.csv": LONG.assign(status=np.where(NUMBER < 2, "api_error", "ok"))}, "scored_errors", "4 rows"),
        ({"s.csv": WIDE.where(WIDE == 1).to_csv()}, "blank_scores", "--missing wrong"),
        ({"s.csv": WIDE.assign(solved=WIDE.min(axis=1)).to_csv()}, "odd_scores", "--exclude solved"),
        (PER_MODEL | {"gamma.xls": b"x"}, "unknown_files", "gamma.xls"),
    ],
)
def test_what_bears_on_the_scores_is_warned_of(files, code, part):
    assert part in said(auditor.audit(saved(files)), code)


def test_a_loss_is_not_taken_for_a_merit_in_silence(cli):
    write("s.csv", LONG.rename(columns={"score": "val_loss"}))
    assert list(cli.scores("audit", "s.csv", *cli.advice(cli.error("audit", "s.csv")))) == ["alpha", "beta"]
    assert "--lower-is-better" in said(auditor.audit("s.csv", score_column="val_loss"), "doubtful_direction")
    assert not codes(auditor.audit("s.csv", score_column="val_loss", lower_is_better=False))


def test_what_would_be_lost_or_ignored_is_refused(cli):
    write("s.json", json.dumps(MAPS | {"x": MAPS["alpha"]}).replace('"x"', '"beta"'))
    assert "the key 'beta' twice" in cli.error("audit", "s.json")
    assert "s.json, line 1 is not valid JSON" in cli.error("audit", write("s.json", json.dumps(MAPS)[:-1] + ",}"))
    assert "no column of questions" in cli.error("audit", write("s.csv", LONG), "--match", "question")


def test_predictions_are_never_unwrapped_as_scores(cli):
    rows = each("{}.jsonl", lambda m: lines({"correct": score, "data": [2, 3]} for score in SCORES[m]))
    assert cli.scores("audit", saved(rows), "--match", "row") == RIGHT
    for model in SCORES:
        write(f"answers/{model}.json", json.dumps({"model": model, "predictions": dict.fromkeys(MAPS[model], 2)}))
    assert "graded first" in cli.error("audit", "answers")


@examples(30)
@given(
    st.recursive(
        st.sampled_from([None, 0, 1, 0.5, True, "a", "pass", ""]),
        lambda inner: st.lists(inner, max_size=5) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=6),
        max_leaves=30,
    )
)
def test_any_json_gives_a_result_or_a_message(content):
    try:
        assert auditor.audit(write("s.json", json.dumps(content))).pairs
    except auditor.InputError as error:
        assert "s.json" in str(error)


def test_a_frame_whose_index_has_no_name():
    with pytest.raises(auditor.InputError, match='look like models, so add model_column="column_1"'):
        auditor.audit(frame := WIDE.T.rename_axis(index=None))
    assert figures(auditor.audit(frame, model_column="column_1")) == long_figures()


def test_a_stale_file_is_a_model_of_its_own_until_it_is_excluded(cli):
    target = saved(PER_MODEL | {"alpha/results_old.jsonl": lines(records("beta"))})
    assert cli.scores("audit", target) == RIGHT | {"alpha/results_old": 0.75}
    assert cli.scores("audit", target, "--exclude", "*_old*") == RIGHT


def test_unequal_repeats_count_each_item_once():
    extra = LONG[:10].assign(score=0)
    result = auditor.audit(pd.concat([LONG, extra, extra]), repeats="runs")
    expected = (sum(SCORES["alpha"][:10]) / 3 + sum(SCORES["alpha"][10:])) / 40
    assert (result.models[1].score, result.models[1].n) == (pytest.approx(expected), 40)


def test_pairing_by_place_is_checked(cli):
    target = saved({"alpha.csv": without_model("alpha"), "beta.csv": without_model("beta")[1:]})
    assert "'beta' has 39 and 'alpha' has 40" in cli.error("audit", target, "--match", "row")
    write("in/beta.csv", without_model("beta")[::-1])
    assert "differ, at 40 places" in said(auditor.audit(target, match="row"), "changed_questions")


def test_questions_in_other_words_are_paired_by_id_with_a_warning():
    result = auditor.audit(LONG.assign(question=LONG.model + LONG["item"]))
    assert (figures(result), codes(result)) == (long_figures(), ["changed_questions"])


def test_questions_in_another_encoding_are_not_needed():
    content = LONG.assign(question="é" + LONG["item"]).to_csv(index=False).encode("cp1252")
    assert figures(auditor.audit(write("s.csv", content))) == long_figures()


def test_a_column_with_the_exact_name_wins():
    frame = LONG.rename(columns={"item": "a,b", "score": "a.b"}).assign(a=1, b=2)
    assert figures(auditor.audit(frame, item_column="a,b", score_column="a.b")) == long_figures()


def test_frames_with_levels_and_objects():
    nested = LONG.drop(columns="score").assign(grade=[{"correct": bool(score)} for score in LONG.score])
    expected = long_figures()
    assert figures(auditor.audit(PIVOT)) == figures(auditor.audit(nested, score_column="grade.correct")) == expected
    assert auditor.audit(pd.DataFrame(SCORES), match="row").pairs[0].only_a == 16


def test_ids_that_one_model_spells_in_both_ways_stay_apart():
    assert auditor.audit(write("s.csv", "item,A,B\n1,1,0\n1.0,0,0\n")).pairs[0].n == 2


def test_a_workbooks_last_column_needs_no_header(cli):
    rows = [["item", "alpha", "beta"], *([item, a, b, b] for item, a, b in cells(WIDE.reset_index())[1:])]
    assert cli.scores("audit", write("s.xlsx", workbook(t=rows))) == RIGHT | {"column_4": 0.75}


@pytest.mark.parametrize("minus", ["-", "\N{MINUS SIGN}"])
def test_a_minus_as_typeset(cli, minus):
    write("s.csv", WIDE.map(lambda score: f"{minus}{2.5 + score}").to_csv())
    assert cli.scores("audit", "s.csv") == pytest.approx({"alpha": -3.1, "beta": -3.25})
    assert cli.scores("audit", "s.csv", f"--value={minus}3.5=7.5") == pytest.approx({"beta": 5, "alpha": 3.5})


@pytest.mark.parametrize(
    "content",
    [
        LONG.to_csv(),
        LONG.to_json(orient="records", lines=True),
        json.dumps(MAPS),
        LONG.to_parquet(),
        gzip.compress(LONG.to_json(orient="records").encode()),
        workbook(t=cells(LONG)),
    ],
    ids=["csv", "jsonl", "map", "parquet", "gzip", "xlsx"],
)
def test_standard_input(cli, content):
    result = json.loads(cli.run("audit", "-", "--format", "json", input=content).stdout)
    assert (result["source"]["name"], result["pairs"]) == ("standard input", long_figures()["pairs"])


def test_standard_input_can_be_stored_and_can_be_empty(cli):
    cli.run("pull", "-", "--as", "piped", input=LONG.to_csv())
    assert cli.scores("audit", "piped") == RIGHT
    assert "standard input is empty" in cli.run("audit", "-", input="", status=1).stderr


def test_exclude_says_what_it_matched(cli):
    board = pd.concat([table(SCORES | {"old-1": [1] * 40, "old-2": [0] * 40}, benchmark=name) for name in "xy"])
    auditor.pull(board, "stored")
    for target in (board, "stored"):
        result = auditor.audit(target, exclude=["old-*,y", "q39"])
        assert figures(result) == figures(auditor.audit(LONG[LONG["item"] != "q39"].assign(benchmark="x")))
        assert all(
            part in said(result, "excluded") for part in ("'old-1' and 'old-2'", "benchmark: 'y'", "item: 'q39'")
        )
    assert "Did you mean 'alpha'" in cli.error("audit", "stored", "--exclude", "alpah")
    assert "leaves nothing" in cli.error("audit", "stored", "--exclude", "*")
    assert "gemini-1.5-pro-002" not in cli.scores("audit", "mmlu-pro", "--exclude", "gemini*")


@pytest.mark.parametrize("value", ["yes", "yes=maybe", "=1", ("a=1", "A=0"), ("a=1", "1=0")])
def test_a_value_that_says_nothing_or_two_things(value):
    with pytest.raises(auditor.OptionError, match="`value`"):
        auditor.audit(LONG, value=value)


def test_a_reports_command_reads_the_values_again(cli):
    write("s.csv", LONG.assign(score=LONG.score.map({1: "good", 0: "poor"}).mask(NUMBER == 0, "n/a")))
    written = auditor.report("s.csv", "r.md", value={"good": 1, "n/a": None, "*": 0})
    [command] = [line for line in Path("r.md").read_text().splitlines() if "auditor report" in line]
    assert cli.json("audit", *shlex.split(command)[2:-2])["pairs"] == written.audit.to_dict()["pairs"]


def test_a_watchlist_takes_the_reading_options():
    write("s.csv", twice("note", "ab").replace({"score": {1: "good", 0: "poor"}}).drop(columns="note"))
    write("w.toml", '[[board]]\nname="b"\nsource="s.csv"\nrepeats="runs"\nexclude="q0"\nvalue={good=1, "*"=0}\n')
    assert auditor.check("w.toml").boards[0].error is None
    assert auditor.audit("b").pairs[0].n == 39
