"""Every command gets its scores from one loader, so they cannot disagree on them."""

import csv

import duckdb
import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import auditor
from auditor.loading.targets import open_board
from auditor.model.sheet_ids import answer_id, score_seal
from auditor.options.read import ReadOptions
from auditor.output.columns import rows_of
from tests.boards import ROOT, codes, examples, random_board, write

BLANK_RUN = ROOT / "tests" / "cases" / "blank-second-run" / "blank.csv"
CODE = 0.999


def untidy_board(seed, runs, gaps):
    """Three benchmarks of fractions. The labels are the judge's scores less 0.1, and less again for later models."""
    random = np.random.default_rng(seed)
    names = [
        (f"m{m}", b, f"q{i}", r) for m in range(4) for b in ("x1", "x2", "y") for i in range(30) for r in range(runs)
    ]
    rows = pd.DataFrame(names, columns=["model", "benchmark", "item", "run"])
    rows["score"] = random.uniform(0.3, 0.9, len(rows)).round(3)
    rows["human"] = rows.score - 0.1 - 0.05 * rows.model.str[1].astype(int) - random.uniform(0, 0.02, len(rows))
    draw = random.random(len(rows)) * (rows.item.str[1:].astype(int) < 4)
    if gaps:
        rows.loc[draw.between(0.7, 0.8), "score"] = np.nan
        rows.loc[draw.between(0.8, 0.9), "score"] = CODE
        rows = rows[draw < 0.9]
    return rows.sample(frac=1, random_state=seed)


def expected_means(rows, options, missing):
    """Each model's mean score and mean label, worked out directly."""
    rows = rows.assign(model=rows.model.replace(options.get("rename", {})), item=rows.benchmark + rows.item)
    rows = rows[rows.benchmark.str.startswith(options["benchmark"][0])]
    rows = rows[~rows.model.isin(options.get("exclude", [])) & rows.model.isin(options.get("models", rows.model))]
    if "value" in options:
        rows = rows.assign(score=rows.score.replace(CODE, np.nan if (code := options["value"][CODE]) is None else code))
    worst = float(options.get("lower_is_better", False))
    if missing == "wrong":
        rows = rows.fillna({"score": worst})
    rows = rows.assign(human=rows.human.where(rows.score.notna()))
    score, human = (rows.groupby(["item", "model"])[column].mean().unstack() for column in ("score", "human"))
    if missing == "wrong":
        score = score.fillna(worst)
    elif missing == "common":
        score, human = score.dropna(), human.dropna()
    return score.mean().to_dict(), human.mean().to_dict()


def by_model(result, figure="score"):
    return {row.model: getattr(row, figure) for row in result.models}


READING = st.fixed_dictionaries(
    {},
    optional={
        "rename": st.just({"m0": "first"}),
        "exclude": st.just(["m3"]),
        "models": st.just(["m1", "m2"]),
        "value": st.sampled_from([{CODE: None}, {CODE: 0.5}]),
        "lower_is_better": st.booleans(),
        "range": st.just((0, 1)),
        "repeats": st.just("runs"),
        "score_column": st.just("score"),
    },
)
BENCHMARK = st.sampled_from([{"benchmark": "y"}, {"benchmark": "x", "group": {"x": "x?"}}])


@examples(5)
@given(
    st.integers(0, 99), st.integers(1, 2), st.booleans(), READING, BENCHMARK, st.sampled_from([None, "common", "wrong"])
)
@example(1, 2, True, {"lower_is_better": True}, {"benchmark": "y"}, "wrong")
@example(2, 1, True, {"value": {CODE: None}}, {"benchmark": "y"}, None)
def test_audit_compare_and_alignment_give_the_same_scores(seed, runs, gaps, reading, benchmark, missing):
    rows, options = untidy_board(seed, runs, gaps), reading | benchmark
    table = rows.drop(columns="run") if "repeats" in options else rows
    scores, labels = (pytest.approx(means, abs=1e-12) for means in expected_means(rows, options, missing))
    # Unpaired, a comparison keeps each model's own items, as an audit does.
    design = {"missing": missing} if missing else {"unpaired": True}

    assert by_model(auditor.audit(table, missing=missing, **options)) == scores
    assert by_model(auditor.compare(table, **design, **options)) == scores
    if missing is None:
        aligned = auditor.judge_alignment(table, human="human", **options)
        assert {row.model: labels.expected[row.model] + row.bias for row in aligned.models} == scores
        assert by_model(aligned, "n") == by_model(auditor.audit(table, **options), "n")


@pytest.mark.parametrize("command", ["audit", "compare"])
def test_a_blank_run_that_counts_as_wrong_lowers_its_items_mean(cli, command):
    scores = cli.scores(command, BLANK_RUN, "--missing", "wrong")
    assert list(scores) == ["b", "a"]
    assert scores == pytest.approx({"b": 0.600, "a": 0.383}, abs=5e-4)


def test_a_board_keeps_the_ids_of_the_items_that_are_left():
    rows = random_board(3, "fraction", missing=0.02)
    [benchmark] = open_board(rows, ReadOptions(missing="common"), by_item=True).benchmarks
    items, runs = benchmark.item_scores, benchmark.item_scores.runs
    whole = rows.pivot(index="model", columns="item", values="score").dropna(axis=1)
    assert len(items.ids) == whole.shape[1] < 120
    assert (items.values[:, 0] == whole.loc[list(items.models), items.ids].to_numpy()).all()
    assert (items.values.ravel()[runs.cell] == runs.score).all()


@pytest.mark.parametrize("cluster", [None, "another"])
def test_faulty_clusters_stop_an_audit_and_not_what_needs_none(cluster):
    whole = random_board(3, "fraction")
    rows = whole.assign(cluster=whole.cluster.mask(whole.index == 7, cluster))
    with pytest.raises(auditor.InputError, match="item 'q7'"):
        auditor.audit(rows)
    compared = auditor.compare(rows)
    assert by_model(compared) == by_model(auditor.compare(whole))
    assert codes(compared).count("clusters_ignored") == 1
    assert auditor.label(rows, n=20).rows == 100


def test_a_sheet_shows_each_run_beside_its_own_id():
    rows = pd.concat([random_board(run, "fraction", models=2, items=20, clusters=0, run=run) for run in (1, 2)])
    auditor.label(
        write("s.csv", rows.assign(answer=rows.model + rows.item + rows.run.astype(str))), n=20, show="answer"
    )
    ids = {}
    for row in rows.itertuples():
        own = answer_id("", row.model, row.item, str(row.run), None)
        ids[f"{row.model}{row.item}{row.run}"] = f"{own}-{score_seal(own, row.score)}"
    with open("labels.csv", encoding="utf-8-sig") as file:  # noqa: PTH123
        drawn = {row["answer"]: row["sheet_id"] for row in csv.DictReader(file)}
    assert len(drawn) == 40
    assert drawn.items() <= ids.items()


NAME = st.text(st.characters(codec="utf-8") | st.sampled_from('"\\/u00a1\x0b\x1f\x7f\n\u2028'), max_size=8)


@given(st.tuples(NAME, NAME, NAME, st.none() | NAME, st.none() | NAME), st.none() | st.floats(-1e60, 1e60))
@example(("", "\\u001f\x1f", "\x00\x0b", None, None), -0.0)
def test_sheet_ids_are_those_of_the_released_format(names, score):
    """The format is defined by this SQL."""
    query = """select 'r' || sha256(to_json($1::varchar[]))[:14] as id,
        sha256(id || printf('%.6g', coalesce($2::double, 'nan') + 0))[:4]"""
    own = answer_id(*names)
    assert duckdb.execute(query, [list(names), score]).fetchall() == [(own, score_seal(own, score))]


def test_a_misspelt_column_is_refused():
    with pytest.raises(KeyError, match="scroe"):
        rows_of(auditor.ModelResult, {"n": np.ones(1), "scroe": np.ones(1)}, {})
