"""What a notebook hands over and gets back: tables in memory, the item table, frames and plots."""

from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from matplotlib.figure import Figure

import auditor
from tests.boards import random_board, table, write
from tests.harnesses import keyword_advice, lm_eval, right

SCORES = {"A": [1] * 9 + [0] * 3 + [1, 0] * 4, "B": [0] * 9 + [1] * 3 + [1, 0] * 4}
IDS = [f"q{i}" for i in range(20)]
PARTS = pd.MultiIndex.from_product([range(4), range(5)], names=["page", "line"])
BLANK_ROW = {"rows_as_items", "blank_scores", "missing_items", "missing_pairwise"}
LONG, WIDE = table(SCORES), pd.DataFrame(SCORES)


class OnlyAStream:
    """As polars is to us, and it can be read only once."""

    def __init__(self, frame):
        self.batches = pa.Table.from_pandas(frame).to_reader()

    def __arrow_c_stream__(self, requested_schema=None):
        return self.batches.__arrow_c_stream__(requested_schema)


def codes(result):
    return {warning.code for warning in result.warnings}


def counts(result):
    [pair] = result.pairs
    return pair.a, pair.n, pair.only_a, pair.only_b


@pytest.mark.parametrize(
    ("make", "said"),
    [
        (lambda: SCORES, {"rows_as_items"}),
        (lambda: {"A": np.array(SCORES["A"], dtype=bool), "B": pa.array(SCORES["B"])}, {"rows_as_items"}),
        (lambda: {"A": WIDE.A, "B": tuple(SCORES["B"])}, {"rows_as_items"}),
        (lambda: {"A": WIDE.A.set_axis(IDS), "B": WIDE.B.set_axis(IDS)[::-1]}, {"paired_by_index"}),
        (lambda: {"A": WIDE.A, "B": WIDE.B[::-1]}, {"paired_by_index"}),
        (lambda: {name: dict(zip(IDS, own, strict=True)) for name, own in SCORES.items()}, set()),
        (lambda: {name: {divmod(i, 5): x for i, x in enumerate(own)} for name, own in SCORES.items()}, set()),
        (lambda: {"A": [*np.array(SCORES["A"], dtype=bool), None], "B": [*SCORES["B"], None]}, BLANK_ROW),
        (lambda: LONG.to_dict("list"), set()),
        (lambda: WIDE, {"rows_as_items"}),
        (lambda: WIDE.set_axis(IDS), {"rows_as_items"}),
        (lambda: pa.table(SCORES), {"rows_as_items"}),
        (lambda: OnlyAStream(LONG), set()),
        (lambda: duckdb.from_df(LONG), set()),
    ],
)
def test_a_table_in_memory_is_a_target(make, said):
    result = auditor.audit(make())
    assert (counts(result), codes(result), result.source.kind) == (("A", 20, 9, 3), said, "dataframe")


def test_every_function_takes_one():
    assert counts(auditor.pair(SCORES, "A", "B")) == ("A", 20, 9, 3)
    assert auditor.compare(OnlyAStream(LONG), output="c.md").pairs[0].gap == pytest.approx(0.3)
    assert auditor.export(SCORES, "b.tally").items == auditor.pull(OnlyAStream(WIDE), "b").board.items == 20
    auditor.report(OnlyAStream(LONG), "r.md")
    auditor.report(SCORES, "d.md")
    assert all("auditor.report(table, " in Path(name).read_text() for name in ("r.md", "d.md"))


def test_a_datasets_classes_are_read_by_their_names():
    from datasets import ClassLabel, Dataset

    graded = Dataset.from_dict(LONG.assign(score=1 - LONG.score).to_dict("list"))
    graded = graded.cast_column("score", ClassLabel(names=["right", "wrong"]))
    assert counts(auditor.audit(graded, value={"right": 1, "wrong": 0})) == ("A", 20, 9, 3)
    with pytest.raises(auditor.InputError, match="'test' is a whole table"):
        auditor.audit({"test": graded})


def test_an_index_gives_the_ids_and_a_subject_the_clusters():
    with pytest.warns(auditor.AuditorWarning, match='match="row" ends this warning'):
        items = auditor.read(WIDE.set_axis(range(70, 90)).assign(subject=["x", "y"] * 10))
    assert items.iloc[1].to_dict() == {"model": "A", "item": "71", "score": 1, "cluster": "y"}
    assert codes(auditor.audit(SCORES, match="row")) == set()


def test_an_id_that_one_series_lacks_is_a_missing_item():
    result = auditor.audit({"A": WIDE.A, "B": WIDE.B[2:]})
    assert counts(result) == ("A", 18, 7, 3)
    assert {"paired_by_index", "blank_scores"} <= codes(result)


@pytest.mark.parametrize(
    ("target", "cause"),
    [
        ({"A": [1, 0, 1], "B": [1, 0]}, "'B' has 2 values and 'A' has 3"),
        ({"A": WIDE.A, "B": WIDE.B[:15]}, "'B' has 15 values"),
        ({"A": 0.7, "B": 0.6}, "If these are published scores"),
        ({"A": {1, 0}, "B": "10"}, "not a column"),
        ({"A": np.ones((3, 2)), "B": np.ones((3, 2))}, "whole table"),
        ({}, "the dict is empty"),
        (pd.DataFrame(np.eye(6, 30)), "no model, item or score column"),
        (WIDE.set_axis([f"lab/{name}" for name in "abcdefghijklmnopqrst"]), "whether its rows are items or models"),
        (pd.DataFrame({"f1": [0.5, 0.25], "latency": [3.5, 4.5]}), "no model, item or score column"),
    ],
)
def test_what_is_not_clear_is_refused(target, cause):
    with pytest.raises(auditor.InputError, match=cause):
        auditor.audit(target)


@pytest.mark.parametrize(
    "target",
    [
        {model: own.score for model, own in LONG.groupby("model")},
        {"A": WIDE.A.set_axis(IDS), "B": SCORES["B"]},
        {"A": WIDE.A.set_axis([7] * 20), "B": WIDE.B},
        WIDE.set_axis([0, 1] * 10),
        pd.DataFrame({"nr": range(100, 160, 3)} | SCORES),
    ],
)
def test_the_advice_on_unclear_ids_works(target):
    with pytest.raises(auditor.InputError) as refused:
        auditor.audit(target)
    assert counts(auditor.audit(target, **keyword_advice(refused.value))) == ("A", 20, 9, 3)


def test_the_item_table_is_what_was_audited():
    runs = pd.concat(random_board(seed, benchmark=name, run=str(seed)) for seed in (1, 2) for name in "xy")
    runs["cluster"] = runs.item.str[-1]
    auditor.pull(runs, "b")
    items, keys = auditor.read("b"), ["benchmark", "model", "item", "run"]
    assert list(items) == ["benchmark", "model", "item", "score", "cluster", "run"]
    assert items.set_index(keys).to_dict() == runs.set_index(keys).to_dict()
    assert set(auditor.read("b", models="m1", benchmark="y", rename={"m0": "z"}).model) == {"m1"}
    lm_eval("a", {"piqa": right(5, 20)})
    assert auditor.read("results").score.tolist() == right(5, 20)


def test_the_item_table_says_its_warnings():
    write("s.csv", WIDE.assign(A=[None, *SCORES["A"][1:]], C=None).rename_axis("item").to_csv())
    with pytest.warns(auditor.AuditorWarning) as raised:
        items = auditor.read("s.csv")
    assert [str(warning.message) for warning in raised] == [said["message"] for said in items.attrs["warnings"]]
    assert {warning.filename for warning in raised} == {__file__}
    assert (list(items), len(items), items.score.isna().sum()) == (["model", "item", "score"], 40, 1)


def test_an_export_has_no_item_table(cli):
    said = cli.words("export", write("s.csv", LONG), "-o", "items.CSV")
    assert "ZIP file of sums, with no items" in said
    assert "auditor.read(TARGET)" in said
    assert codes(auditor.export(LONG, "items.csv.tally")) == set()
    for export in ("items.CSV", "mmlu-pro"):
        with pytest.raises(auditor.InputError, match="is an export, which holds sums and no items"):
            auditor.read(export)


@pytest.mark.parametrize("analyse", [auditor.audit, auditor.compare])
def test_a_frame_of_the_top_models_says_so(analyse):
    top = analyse(board := random_board(1), top=3)
    for make in (top.to_frame, top.models_frame):
        with pytest.warns(auditor.AuditorWarning, match="only the top 3 of 5 models.*top=0") as raised:
            assert make().attrs["warnings"][0]["code"] == "top_only"
        assert raised[0].filename == __file__
    assert analyse(board, top=5).models_frame().attrs["warnings"] == []


def test_a_pairs_frame_lacks_nothing():
    assert (
        auditor.pair("swe-bench-verified", *(m.model for m in auditor.audit("swe-bench-verified", top=2).models))
        .to_frame()
        .attrs["warnings"]
        == []
    )


def test_a_plot_goes_into_the_callers_axes():
    audit, figure = auditor.audit("mmlu-pro", top=4), Figure(figsize=(12, 8))
    plots = [(audit, kind) for kind in audit.charts()] + [
        (auditor.compare(LONG), None),
        (auditor.plan(0.7, 0.6, 0.3), None),
    ]
    for (result, kind), axes in zip(plots, figure.subplots(2, 3).flat, strict=True):
        assert result.plot(kind, ax=axes) is figure
        own = result.plot(kind).axes[0]
        assert axes.get_xlabel() == own.get_xlabel() != ""
        assert [line.get_xydata().tolist() for line in axes.lines] == [line.get_xydata().tolist() for line in own.lines]
    assert (len(figure.axes), figure.legends, figure.texts, *figure.get_size_inches()) == (6, [], [], 12, 8)
    figure.savefig("all.png", dpi=30)
    with pytest.raises(auditor.OptionError, match="one matplotlib Axes"):
        audit.plot(ax=figure)


@pytest.mark.parametrize(
    ("make", "said"),
    [
        (lambda: (SCORES["A"], tuple(SCORES["B"])), {"rows_as_items"}),
        (lambda: (np.array(SCORES["A"]), list(np.array(SCORES["B"], dtype=bool))), {"rows_as_items"}),
        (lambda: (pa.chunked_array([SCORES["A"]]), WIDE.B), {"rows_as_items"}),
        (lambda: ({"a": SCORES["A"]}, {"model": WIDE.B.to_numpy()}), {"rows_as_items"}),
        (lambda: (WIDE.A, WIDE.B[::-1]), {"paired_by_index"}),
        (lambda: (WIDE[["A"]], WIDE[["B"]].sample(frac=1, random_state=0)), {"paired_by_index"}),
        (lambda: (WIDE.A.set_axis(IDS), WIDE[["B"]].set_axis(IDS).rename_axis("case")[::-1]), {"paired_by_index"}),
        (lambda: ({"a": dict(zip(IDS, SCORES["A"], strict=True))}, WIDE.B.set_axis(IDS)), set()),
        (lambda: (WIDE.A.set_axis(PARTS), WIDE.B.set_axis(PARTS)[::-1]), {"paired_by_index"}),
        (lambda: (WIDE.A.set_axis(IDS)[::-1], pd.DataFrame({"id": IDS, "score": SCORES["B"]})), set()),
    ],
)
def test_a_diff_takes_bare_scores(make, said):
    result = auditor.diff(*make(), output="diff.html")
    [row] = result.benchmarks
    assert (row.n, row.broken, row.fixed, row.change) == (20, 9, 3, pytest.approx(-0.3))
    assert codes(result) - {"nothing_shown"} == said and not result.differences


def test_a_diff_guesses_no_pairing_of_bare_scores():
    a, b = np.array(SCORES["A"]), WIDE.B.set_axis(IDS)
    for new in (b, {"b": b}, pd.DataFrame({"id": range(1, 21), "score": SCORES["B"]})):
        with pytest.raises(auditor.InputError, match=r'OLD has no item ids.* match="row"'):
            auditor.diff(a, new)
        result = auditor.diff(a, new, match="row")
        assert (result.benchmarks[0].broken, result.benchmarks[0].fixed, codes(result)) == (9, 3, set())
    with pytest.raises(auditor.InputError, match="OLD has 20 and NEW has 19"):
        auditor.diff(a, a[1:])
    with pytest.raises(auditor.OptionError, match="an entry for each model"):
        auditor.audit(a)


def test_bare_scores_keep_their_blanks_and_their_name():
    masked = np.ma.masked_array(SCORES["B"], mask=np.arange(20) < 2)
    for new in (masked, masked.tolist(), WIDE.B[2:]):
        assert auditor.diff(WIDE.A, new).benchmarks[0].broken == 7
    with pytest.raises(auditor.AuditorError, match="lower_is_better"):
        auditor.diff(WIDE.A.rename("loss"), WIDE.B.rename("loss"), fail_if="worse")


@pytest.mark.parametrize("column", [[1, 0], np.ones(2), pd.Series([1, 0]), pa.chunked_array([[1, 0]])])
def test_one_column_is_no_board(column):
    with pytest.raises(auditor.OptionError, match="one column, and no table"):
        auditor.audit(column)
