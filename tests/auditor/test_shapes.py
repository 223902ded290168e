"""Many benchmarks and many files take few queries, and give what reading each by itself gives."""

import json
from pathlib import Path

import pandas as pd
import pytest

import auditor
from auditor.loading import rows
from auditor_adapters.table import json_tables
from auditor_adapters.table import rows as table_rows
from tests.boards import random_board, write

BOARD = random_board(0, models=4, items=20, clusters=0)


def benchmarks(count):
    """Of different sizes, with fractions, and every second one with two runs. Their rows are shuffled together."""
    parts = [
        random_board(10 * i + run, models=3 + i % 3, items=12 + i, clusters=0).assign(benchmark=f"b{i}", run=run)
        for i in range(count)
        for run in range(1 + i % 2)
    ]
    board = pd.concat(parts, ignore_index=True).sample(frac=1, random_state=0)
    return board.assign(cluster=board["item"].str[-1], score=board["score"] / 2 + board.index % 4 / 8)


def outcome(*arguments, **options):
    try:
        return auditor.audit(*arguments, **options).to_dict()
    except auditor.InputError as error:
        return str(error)


@pytest.mark.parametrize("at_once", [0, 250])
def test_benchmarks_read_together_are_as_when_read_apart(monkeypatch, at_once):
    together = auditor.audit(benchmarks(5)).to_dict()
    monkeypatch.setattr(rows, "SCORES_AT_ONCE", at_once)
    assert auditor.audit(benchmarks(5)).to_dict() == together


def test_more_benchmarks_take_no_more_queries(queries):
    auditor.audit(benchmarks(2))
    few = len(queries)
    auditor.audit(benchmarks(6))
    assert len(queries) == 2 * few


def test_a_small_tidy_file_takes_one_query(queries):
    paths = [write(f"{model}.csv", own.to_csv(index=False)) for model, own in BOARD.groupby("model")]
    auditor.audit(paths[:2])
    few = len(queries)
    auditor.audit(paths)
    assert len(queries) == 2 * few + 2


@pytest.mark.parametrize(
    "row",
    [
        *(
            "q9,1",
            "q9,",
            "q9,TRUE",
            "q9,Failed",
            "q9, 1",
            "q9,1e-1",
            'q9,"0,5"',
            'q9,"1,234"',
            "q9,50%",
            "q9,nan",
            "q9,inf",
        ),
        *("q9,maybe", " q9,1", "q9\N{NO-BREAK SPACE},1", ",1", ",", "", "item,score", "item,1", "q1,1", "q9", "q9,1,1"),
    ],
)
def test_a_small_file_is_read_as_a_large_one_is(monkeypatch, row):
    lines = [f"q{i},{i % 2}" for i in range(8)]
    paths = [write("a.csv", "\n".join(["item,score", *lines[:4], row, *lines[4:], ""]))]
    paths += [write("b.csv", "\n".join(["item,score", *lines, "q9,0", ""])), write("empty.csv", "item,score\n")]
    small = outcome(paths)
    monkeypatch.setattr(table_rows, "SMALL", -1)
    assert outcome(paths) == small


def test_a_key_that_first_comes_late_is_read(monkeypatch):
    monkeypatch.setattr(json_tables, "FIRST_RECORDS", 1)
    records = [{"model": model, "item": f"q{i}"} for model in "ab" for i in range(1500)]
    records[1499]["score"], records[-1]["score"] = 1, 0
    Path("s.jsonl").write_text("".join(f"{json.dumps(record)}\n" for record in records))
    assert auditor.read("s.jsonl")["score"].dropna().tolist() == [1, 0]
