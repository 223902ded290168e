"""Input at a limit is read, and input past it is refused."""

import gzip
import io
import json
import zipfile
from dataclasses import replace

import pandas as pd
import pytest

import auditor
from auditor.loading.rows import RowReader
from auditor_adapters.containers import jsonfiles
from auditor_adapters.support import limits
from auditor_adapters.support.errors import SourceError
from tests.boards import judged_board, random_board, write
from tests.harnesses import lm_eval

BOARD = random_board(0, models=4, items=10, clusters=0)
CSV = BOARD.to_csv(index=False, lineterminator="\n")


@pytest.fixture
def lower(monkeypatch):
    return lambda name, most: monkeypatch.setattr(limits, name, replace(getattr(limits, name), most=most))


@pytest.mark.parametrize(
    ("name", "size", "command"),
    [
        ("MODELS", 4, ["audit"]),
        ("PAIRS", 6, ["audit"]),
        ("CELLS", 40, ["audit"]),
        ("SCORES", 40, ["audit"]),
        ("HELD_PAIRS", 6, ["audit", "--pairs", "all"]),
        ("SUMS", 16, ["export", "-o", "s.tally"]),
        ("JUDGED_CELLS", 40, ["compare"]),
        ("JUDGED_CELLS", 40, ["label", "--n", 5]),
    ],
)
def test_a_count_is_refused_just_past_its_limit(cli, lower, name, size, command):
    limit, path = getattr(limits, name), write("s.csv", CSV)
    lower(name, size - 1)
    assert f"s.csv has {size} {limit.counted}, and the limit is {size - 1}. {limit.fix}" in cli.error(*command, path)
    lower(name, size)
    assert cli.run(*command, path).stdout


@pytest.mark.parametrize(("name", "most"), [("PAIRS", 11), ("CELLS", 79)])
def test_benchmarks_count_together(lower, name, most):
    board = pd.concat([BOARD.assign(benchmark=benchmark) for benchmark in "xy"])
    lower(name, most)
    with pytest.raises(auditor.InputError, match=f"has {most + 1} .* the limit is {most}"):
        auditor.audit(board)
    assert len(auditor.audit(board, benchmark="x").models) == 4


def test_a_header_with_too_many_models_is_refused_before_any_row_is_read(cli, queries):
    names = [f"m{i}" for i in range(20_000)]
    path = write(
        "wide.csv", f"index,item,{','.join(names)}\n" + "".join(f"{i},q{i}{',1' * 20_000}\n" for i in range(3))
    )
    assert "wide.csv has 20,000 models, and the limit is 10,000" in cli.error("audit", path)
    assert queries == []


@pytest.mark.parametrize("narrowed", [{"models": ["a", "b"]}, {"exclude": "c"}, {"rename": {"c": "b"}}])
def test_a_wide_table_can_be_narrowed_to_under_the_limit(lower, narrowed):
    path = write(
        "wide.csv", "item,a,b,c\n" + "".join(f"q{i},{i % 2},1,{'' if 'rename' in narrowed else 0}\n" for i in range(9))
    )
    lower("MODELS", 2)
    assert {model.model for model in auditor.audit(path, repeats="runs", **narrowed).models} == {"a", "b"}


def test_a_wide_table_with_too_many_scores_is_only_counted(cli, lower, queries):
    lower("SCORES", 17)
    path = write("wide.csv", "item,a,b\n" + "".join(f"q{i},{i % 2},1\n" for i in range(9)))
    assert "wide.csv has 18 scores, and the limit is 17" in cli.error("audit", path)
    assert not any("unnest" in query for query in queries)


@pytest.mark.parametrize(("name", "most"), [("PAIRS", 11), ("CELLS", 79)])
def test_no_benchmark_of_too_large_a_board_is_loaded(lower, monkeypatch, name, most):
    lower(name, most)
    monkeypatch.setattr(RowReader, "read", lambda *_: pytest.fail("A benchmark was read."))
    with pytest.raises(auditor.InputError, match=f"the limit is {most}"):
        auditor.audit(pd.concat([BOARD.assign(benchmark=benchmark) for benchmark in "xy"]))


def test_a_comparison_with_too_many_pairs_to_show_tests_none(cli, lower, monkeypatch):
    lower("HELD_PAIRS", 5)
    path = write("s.csv", CSV)
    assert len(auditor.compare(path, top=3).pairs) == 3
    monkeypatch.setattr("auditor_stats.comparison.compare", lambda *_, **__: pytest.fail("The pairs were tested."))
    assert "s.csv has 6 pairs to show, and the limit is 5. Lower --top" in cli.error("compare", path)


@pytest.mark.parametrize(("name", "most"), [("MODELS", 3), ("PAIRS", 3), ("CELLS", 30), ("JUDGED_CELLS", 30)])
def test_choosing_models_gets_under_a_limit(cli, lower, name, most):
    lower(name, most)
    command = "compare" if name == "JUDGED_CELLS" else "audit", write("s.csv", CSV)
    assert "--models" in cli.error(*command)
    assert len(cli.json(*command, "--models", "m0,m1,m2")["models"]) == 3


def test_missing_items_count_as_cells(cli, lower):
    lower("CELLS", 100)
    assert "has 160 cells" in cli.error("audit", write("s.csv", BOARD.assign(item=BOARD.model + BOARD.item)))


def test_a_wide_table_counts_its_scores_and_not_its_rows(cli, lower):
    lower("SCORES", 39)
    wide = BOARD.pivot(index="item", columns="model", values="score")
    assert "has 40 scores" in cli.error("audit", write("s.csv", wide.to_csv()))


def test_pairs_that_cannot_be_held_can_be_streamed_or_fewer(cli, lower):
    lower("HELD_PAIRS", 3)
    assert len(cli("audit", write("s.csv", CSV), "--pairs", "all", "--format", "csv").splitlines()) == 1 + 6
    assert len(auditor.audit("s.csv", pairs="all", top=3).pairs) == 3


def test_labels_are_not_joined_to_too_many_scores(cli, lower):
    auditor.label(write("s.csv", judged_board().drop(columns="human")), "sheet.csv")
    lower("JUDGED_CELLS", 899)
    assert "has 900 cells for a comparison or a label sheet" in cli.error("audit", "s.csv", "--labels", "sheet.csv")


@pytest.mark.parametrize(("name", "times"), [("s.csv", 1), ("s.jsonl", 3)])
@pytest.mark.parametrize("ending", ["", "\n"])
def test_a_long_line_is_never_passed_over(cli, name, times, ending):
    """At the real limit, which DuckDB is given when the readers are imported. Its JSON buffer holds two."""
    board = BOARD.assign(note=["x"] * 39 + ["LONG"])
    content = board.to_csv(index=False) if name == "s.csv" else board.to_json(orient="records", lines=True)
    write(name, content.rstrip().replace("LONG", "x" * times * limits.LINE.most) + ending)
    assert f"has over {limits.LINE.most:,} bytes in one line" in cli.error("audit", name)


def test_gzip_is_unpacked_only_up_to_the_limit(cli, lower):
    write("s.csv.gz", gzip.compress(CSV.encode()))
    lower("UNPACKED_TEXT", len(CSV) - 1)
    assert f"s.csv.gz has over {len(CSV) - 1} bytes when unpacked" in cli.error("audit", "s.csv.gz")
    lower("UNPACKED_TEXT", len(CSV))
    assert len(auditor.audit("s.csv.gz").models) == 4


def test_a_workbook_is_measured_unpacked(cli, lower):
    BOARD.to_excel("s.xlsx", index=False)
    with zipfile.ZipFile("s.xlsx") as archive:
        largest = max(member.file_size for member in archive.infolist())
    lower("DOCUMENT", largest - 1)
    assert f"s.xlsx has {largest:,} bytes in one unpacked document" in cli.error("audit", "s.xlsx")
    lower("DOCUMENT", largest)
    assert len(auditor.audit("s.xlsx").models) == 4


def test_a_harnesses_document_is_measured_before_it_is_parsed(cli, lower):
    for model in "AB":
        lm_eval(model, {"task": [0, 1, 1]})
    lower("DOCUMENT", 10)
    assert "bytes in one unpacked document, and the limit is 10" in cli.error("audit", "results")


@pytest.mark.parametrize(("name", "cause"), [("SUMS", "has 16 sums"), ("DOCUMENT", "bytes in one unpacked document")])
def test_an_export_is_measured_before_it_is_unpacked(cli, lower, name, cause):
    auditor.export(BOARD, "s.tally")
    lower(name, 15)
    assert cause in cli.error("audit", "s.tally")


@pytest.mark.parametrize("place", [0, 2])
@pytest.mark.parametrize("form", [json.dumps, lambda rows: "\n".join(map(json.dumps, rows))], ids=["array", "lines"])
def test_a_long_record_is_not_taken_for_a_cut_off_one(lower, monkeypatch, form, place):
    monkeypatch.setattr(jsonfiles, "CHUNK", 16)
    rows = [{"text": "x" * (200 if i == place else 5)} for i in range(3)]
    lower("RECORD", 250)
    assert list(jsonfiles.stream_records(io.StringIO(form(rows)), "s.jsonl")) == rows
    lower("RECORD", 100)
    with pytest.raises(SourceError, match="has over 100 characters in one record"):
        list(jsonfiles.stream_records(io.StringIO(form(rows)), "s.jsonl"))
