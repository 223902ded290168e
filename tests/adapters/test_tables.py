"""The same scores, however they are saved, and a clear error for what cannot be read."""

import gzip
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pytest

import auditor
from tests.boards import figures, random_board, said, table, write

BOARD = random_board(1, "fraction", models=3, items=40, missing=0.05).round(2)
CSV = BOARD.to_csv(index=False, lineterminator="\n")
WIDE = BOARD.pivot(index=["item", "cluster"], columns="model", values="score")
HEADER, BODY = CSV.split("\n", 1)
LINES = BODY.splitlines(keepends=True)

SAVED = {
    "plain.csv": CSV,
    "tabs.tsv": BOARD.to_csv(index=False, sep="\t"),
    "lines.jsonl": BOARD.to_json(orient="records", lines=True),
    "array.json": BOARD.to_json(orient="records"),
    "packed.csv.gz": gzip.compress(CSV.encode()),
    "WINDOWS.CSV": "\ufeff" + CSV.replace("\n", "\r\n"),
    "decimal commas.csv": BOARD.to_csv(index=False, sep=";", decimal=","),
    "it's [1]*.csv": CSV,
    "model=x/partition.csv": CSV,
    "index.csv": BOARD.to_csv(),
    "spaces.csv": CSV.replace(",", " , "),
    "usual names.csv": "Model Name,questionId,Correct,SUBJECT\n" + BODY,
    "title.csv": "Results, March\n\n" + CSV,
    "empty rows.csv": CSV + "\n,,,\n",
    "joined.csv": HEADER + "\n" + "".join(LINES[:50]) + "\ufeff" + HEADER + "\n" + "".join(LINES[50:]),
    "percent.csv": BOARD.assign(score=[f"{100 * x:.0f}%" for x in BOARD.score]).to_csv(index=False),
    "notes.csv": BOARD.assign(id=1, note='a "b",\nc').to_csv(index=False),
    "wide.csv": WIDE.to_csv(),
    "wide.jsonl": WIDE.reset_index().to_json(orient="records", lines=True),
}


@pytest.fixture(scope="module")
def expected():
    return figures(auditor.audit(BOARD))


@pytest.mark.parametrize("name", SAVED)
def test_saved_forms(name, expected):
    assert figures(auditor.audit(write(name, SAVED[name]))) == expected


@pytest.mark.parametrize("frame", [BOARD, WIDE.reset_index()])
def test_parquet(frame, expected):
    duckdb.from_df(frame).write_parquet("s.parquet")
    assert figures(auditor.audit("s.parquet")) == expected


def test_frames(expected):
    for frame in (WIDE, BOARD.convert_dtypes(), BOARD.astype({"model": "category"}), BOARD.set_index("item")):
        assert figures(auditor.audit(frame)) == expected


def test_a_row_for_each_model():
    plain = BOARD.drop(columns="cluster")
    write("s.csv", plain.pivot(index="model", columns="item", values="score").to_csv())
    assert figures(auditor.audit("s.csv")) == figures(auditor.audit(plain))


@pytest.mark.parametrize("pattern", ["runs/{}.csv", "runs/{}/scores.csv"])
def test_a_file_for_each_model_takes_its_name(cli, pattern, expected):
    paths = [write(pattern.format(model), rows.drop(columns="model")) for model, rows in BOARD.groupby("model")]
    assert figures(auditor.audit(paths)) == figures(auditor.audit("runs")) == expected
    assert "model = (file name)" in cli.words("audit", *paths)


def test_files_of_different_formats_join_on_their_ids():
    write("a.csv", "model,item,score\nA,1,TRUE\nA,2,false\n")
    duckdb.sql("select 'B' as model, unnest([1.0, 2.0])::double as item, true as score").write_parquet("b.parquet")
    [pair] = auditor.audit(["a.csv", "b.parquet"]).pairs
    assert (pair.a, pair.n, pair.gap) == ("B", 2, 0.5)


def test_ids_stay_text():
    write("s.csv", "model,item,score\nNA,007,1\nNA,7,1\n#1,007,1\n#1,7,0\n")
    assert [(model.model, model.n) for model in auditor.audit("s.csv").models] == [("NA", 2), ("#1", 2)]


def test_options_name_the_columns_and_the_mapping_is_printed(cli, expected):
    write("s.csv", BOARD.set_axis(["who", "what", "points", "area"], axis=1).assign(score=0))
    options = "--model-column", "who", "--item-column", "what", "--score-column", "points", "--cluster-column", "area"
    assert cli.json("audit", "s.csv", *options)["pairs"] == expected["pairs"]
    assert "Columns: model = who, item = what, score = points, cluster = area." in cli("audit", "s.csv", *options)


@pytest.mark.parametrize("frame", [BOARD, WIDE])
def test_a_cluster_column_can_be_ignored(frame):
    assert figures(auditor.audit(frame, cluster_column="none")) == figures(auditor.audit(BOARD.drop(columns="cluster")))


def test_a_blank_score_is_a_missing_item_with_a_warning():
    blanked = BOARD.assign(score=BOARD.score.mask(BOARD.index < 2))
    result = auditor.audit(write("s.csv", blanked))
    assert figures(result) == figures(auditor.audit(blanked.dropna()))
    assert "2 scores are blank" in said(result, "blank_scores")
    result = auditor.audit(table({"A": [1, 0], "B": [0, 0], "none": [np.nan, np.nan]}))
    assert (len(result.models), "none" in said(result, "no_scores")) == (2, True)


def test_renaming_joins_two_spellings(expected):
    slipped = BOARD.assign(model=BOARD.model.mask(BOARD.index < 5, "M0"))
    assert figures(auditor.audit(slipped, rename="M0=m0")) == expected


H = "model,item,score\n"


@pytest.mark.parametrize(
    ("content", "parts"),
    [
        ("model,item,points\nA,1,1\n", ["no score column", "'points'", "--score-column"]),
        ("item,score\n1,1\n", ["no model column", "--model-column"]),
        ("model,score\nA,1\n", ["no item column", "--item-column"]),
        ("model,item,acc,acc_norm\nA,1,1,0\n", ["'acc' or 'acc_norm'", "--score-column"]),
        (H + "A,1,1\nB,1,yes please\n", ["row 3, column 'score'", "'yes please' is not a number", "leave it blank"]),
        (H + "A,1,NaN\nB,1,1\n", ["row 2", "not a number"]),
        (H + "A,1,1\nB,1,-inf\n", ["row 3, column 'score'", "infinite", "finite number"]),
        (H + "A,1,1\nB,1,1e200\n", ["too large"]),
        (H + "A,1,1\nA,2,0\n", ["one model to audit, 'A'", "Add another"]),
        (H + "A,1,1\nB,2,0\n", ["no shared items", "--item-column"]),
        (H + "A,1,1\nB,1,0\nA,1,1\n", ["row 2 and s.csv, row 4", "'A'", "item '1'", "--run-column"]),
        ("model,item,run,score\nA,1,1,1\nA,1,2,1\nA,1,2,0\n", ["row 3 and s.csv, row 4", "run '2'"]),
        ("model,item,cluster,score\nA,1,x,1\nB,1,y,0\n", ["row 2 and s.csv, row 3", "two clusters, 'x' and 'y'"]),
        (H + "A,1,1\n,1,0\n", ["row 3: column 'model' is blank"]),
        (H + "A,1,\nB,1,\n", ["every score is blank"]),
        ("", ["is empty"]),
        ("\n\n", ["is empty"]),
        (H, ["is empty"]),
        (H + "A,1,1\nB,1", ["line 3 has 2 of the header's 3 cells", "cut off"]),
        (H + "A,1,1\nB,1,0,5\n", ["line 3 has more cells"]),
        ("model;item;score\nA;1;1,234\nB;1;2\n", ["row 2", "decimals or thousands"]),
        ("item,A,A\n1,1,0\n", ["more than one column is called 'A'"]),
        (",A,B\n1,1,0\n", ["items or models"]),
        ((H + "Aé,1,1\nB,1,0\n").encode("cp1252"), ["UTF-8"]),
        ((H + "A,1,1\nB,1,0\n").encode("utf-16"), ["UTF-8"]),
        ("model,item,benchmark,score\nA,1,overall,1\nB,1,overall,0\n", ["'overall'", "Rename"]),
    ],
)
def test_bad_input_names_the_file_the_place_and_the_fix(cli, content, parts):
    message = cli.error("audit", write("s.csv", content))
    assert [part for part in ["s.csv", *parts] if part not in message] == []


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("s.jsonl", SAVED["lines.jsonl"][:-9], "not valid JSON"),
        ("s.jsonl", '{"model": "A", "item": 1, "score": [1, 0]}', "'[1,0]' is not a number"),
        ("s.parquet", "PAR1 and no more", "cut off or damaged"),
        ("s.csv.gz", SAVED["packed.csv.gz"][:-200], "s.csv.gz"),
        ("s.docx", "x", "Save it as .csv"),
    ],
)
def test_broken_files_of_other_formats(cli, name, content, cause):
    assert cause in cli.error("audit", write(name, content))


def test_scores_outside_the_declared_range(cli):
    assert "outside the range 0.5 to 1" in cli.error("audit", write("s.csv", CSV), "--range", 0.5, 1)


def test_a_repeat_across_files_names_both(cli):
    assert "a.csv, row 2 and b.csv, row 2" in cli.error("audit", write("a.csv", CSV), write("b.csv", CSV))


def test_empty_things(cli):
    Path("folder").mkdir()
    assert "holds no" in cli.error("audit", "folder")
    with pytest.raises(auditor.InputError, match="empty"):
        auditor.audit(pd.DataFrame())


def test_mixed_objects_in_a_frame_are_read_one_by_one():
    frame = pd.DataFrame({"item": range(4000), "A": pd.Series([1, 0.5, True, None] * 1000, dtype=object), "B": 0})
    assert auditor.audit(frame).models[0].score == pytest.approx(2.5 / 3)


def test_a_frames_other_columns_are_not_read(expected):
    odd = BOARD.assign(bin=pd.cut(BOARD.score, 3), month=pd.Period("2025-01"), tokens=[[1]] * len(BOARD))
    assert figures(auditor.audit(odd)) == expected


def test_json_lines_with_hundreds_of_keys():
    wide = random_board(1, models=2, items=300, clusters=0).pivot(index="model", columns="item", values="score")
    assert auditor.audit(write("s.jsonl", wide.reset_index().to_json(orient="records", lines=True))).pairs[0].n == 300


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("item,A,B\n1,1,0\n2,1,1\nTotal,3,1\n", "row 4: 'Total' sums up"),
        ("item,A,B,Average\n1,1,0,0.5\n", "even 'Average'"),
        ("question_id,answer,gpt,llama\n1,2,2,3\n", "even 'answer'"),
        (H + "A,1,66%\nB,1,45\n", "row 3: '45' has no %"),
    ],
)
def test_what_is_no_item_score_is_not_read_as_one(cli, content, cause):
    assert cause in cli.error("audit", write("s.csv", content))


def test_columns_of_averages_are_warned_of():
    result = auditor.audit(write("s.csv", "model,arc,mmlu\nA,0.7,0.6\nB,0.5,0.4\n"))
    assert "averages over benchmarks" in said(result, "columns_as_items")


def test_a_file_for_each_benchmark_is_not_pooled_in_silence(cli):
    board = pd.concat([random_board(i, models=2, clusters=0, benchmark=name) for i, name in enumerate("xy")])
    board = board.assign(item=board.benchmark + board.item)
    for (model, benchmark), rows in board.groupby(["model", "benchmark"]):
        write(f"grid/{model}/{benchmark}.csv", rows[["item", "score"]])
        write(f"flat/{benchmark}.csv", board[board.benchmark == benchmark].drop(columns="benchmark"))
    assert "--benchmark-column filename" in cli.error("audit", "grid")
    assert "--benchmark-column filename" in said(auditor.audit("flat"), "pooled_files")
    for folder in ("grid", "flat"):
        assert figures(auditor.audit(folder, benchmark_column="filename")) == figures(auditor.audit(board))


@pytest.mark.parametrize(
    ("columns", "first"),
    [("fluency,safety", ["--score-column", "fluency"]), ("gpt,llama", ["--benchmark-column", "filename"])],
)
def test_wide_files_on_the_same_items_are_offered_both_readings(cli, columns, first):
    for name in ("alpha", "beta"):
        write(f"wide/{name}.csv", f"item,{columns}\n" + "".join(f"q{i},{i % 2},{i % 3 // 2}\n" for i in range(20)))
    message = cli.error("audit", "wide")
    assert cli.advice(message) == first
    assert f"--score-column {columns.partition(',')[0]}" in message
    assert "--benchmark-column filename" in message
    assert cli("audit", "wide", *first)
