"""Streamed pairs are the audit's pairs, wherever the batches are cut."""

import csv
import io
from dataclasses import asdict
from functools import partial

import pandas as pd
import pytest

import auditor
from auditor_stats.base.arrays import batches
from tests.boards import assert_close, codes, judged_board, random_board, table, write

BOARDS = {
    "binary": (random_board(0, models=7), {}),
    "missing": (random_board(1, "fraction", models=7, missing=0.3), {}),
    "unbounded": (random_board(2, "unbounded", models=7, clusters=0, missing=0.1), {}),
    "benchmarks": (pd.concat(random_board(i, missing=0.1, benchmark=name) for i, name in enumerate("xy")), {}),
    "judged": (judged_board(skill=(0.4, 0.2, 0, -0.4), bias=(0, 0, 0.5, 0)), {"human": "human"}),
    # A skipped the hard items, and shares none with D.
    "odd pairs": (
        table(
            {
                "A": [1] * 18 + [0] * 2 + [None] * 20,
                "B": [1] * 20 + [0] * 20,
                "C": [0, 1] * 20,
                "D": [None] * 20 + [0, 0, 0, 1] * 5,
            }
        ),
        {},
    ),
}


def use_small_batches(monkeypatch):
    monkeypatch.setattr("auditor.analyses.audit.shown.batches", partial(batches, cells=300))


def as_cell(value):
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else value if isinstance(value, float) else str(value)


@pytest.mark.parametrize("name", BOARDS)
def test_a_stream_has_the_audits_pairs_and_warnings(monkeypatch, name):
    board, options = BOARDS[name]
    audit = auditor.audit(board, pairs="all", **options)
    use_small_batches(monkeypatch)
    stream = auditor.stream_pairs(board, pairs="all", **options)
    assert stream.size == len(audit.pairs)
    assert_close(list(map(asdict, stream)), list(map(asdict, audit.pairs)))
    assert tuple(stream.warnings) == audit.warnings


@pytest.mark.parametrize("name", BOARDS)
def test_csv_has_the_audits_pairs(cli, monkeypatch, name):
    board, options = BOARDS[name]
    audit = auditor.audit(write("s.csv", board), pairs="all", **options)
    use_small_batches(monkeypatch)
    flags = [f"--{option}={value}" for option, value in options.items()]
    rows = csv.DictReader(io.StringIO(cli("audit", "s.csv", "--pairs", "all", "--format", "csv", *flags)))
    for row, pair in zip(rows, audit.pairs, strict=True):
        expected = {field: as_cell(value) for field, value in asdict(pair).items()}
        found = {field: float(cell) if isinstance(expected[field], float) else cell for field, cell in row.items()}
        assert_close(found, expected)


def test_the_pairs_come_in_several_batches(monkeypatch):
    use_small_batches(monkeypatch)
    sizes = [len(batch["a"]) for batch in auditor.stream_pairs(BOARDS["missing"][0], pairs="all").batches]
    assert sizes == [4, 4, 4, 4, 4, 1]


@pytest.mark.parametrize("options", [{}, {"top": 4}, {"top": 4, "pairs": "all"}, {"missing": "common", "alpha": 0.2}])
def test_a_stream_takes_the_audits_options(options):
    board = random_board(3, models=7, missing=0.05)
    assert tuple(auditor.stream_pairs(board, **options)) == auditor.audit(board, **options).pairs


def test_warnings_of_pairs_follow_the_rows_on_standard_error(cli):
    board = BOARDS["odd pairs"][0]
    audit = auditor.audit(write("s.csv", board), pairs="all")
    shown = " ".join(cli.run("audit", "s.csv", "--pairs", "all", "--format", "csv").stderr.split())
    assert any(pair.reversed for pair in audit.pairs)
    assert codes(audit)
    assert [warning.code for warning in audit.warnings if warning.message not in shown] == []


def test_bad_input_is_refused_before_the_first_row(cli):
    write("s.csv", "model,item,score\nA,1,1\nB,2,0\n")
    assert "no shared items" in cli.error("audit", "s.csv", "--pairs", "all", "--format", "csv")
