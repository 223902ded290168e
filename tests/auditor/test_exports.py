import json
import zipfile
from pathlib import Path

import pandas as pd
import pytest

import auditor
from auditor.storage.exports.files import MANIFEST, shipped
from tests.boards import assert_close, codes, figures, random_board, table, write


@pytest.mark.parametrize("kind", ["binary", "fraction", "unbounded"])
@pytest.mark.parametrize("missing", [0, 0.1])
def test_an_export_audits_like_its_table(kind, missing):
    runs = [random_board(run, kind, clusters=0, missing=missing, run=run, benchmark="y") for run in range(2)]
    board = pd.concat([random_board(2, kind, missing=missing, run=0, benchmark="x"), *runs])
    auditor.export(board, "b.any")
    for options in (
        {"pairs": "all", "min_gap": 0.1},
        {"alpha": 0.01, "power": 0.95, "correction": "bh", "average": "macro", "lower_is_better": True},
        {"models": "m1,m2,a", "rename": "m4=a", "benchmark": "y"},
    ):
        found, expected = auditor.audit("b.any", **options), auditor.audit(board, **options)
        assert_close(figures(found), figures(expected), rel=1e-7)
        assert codes(found) == codes(expected)


def test_an_export_holds_no_item_and_no_local_path(tmp_path):
    board = random_board(1)
    source = Path(write("s.csv", board.assign(item="secret-" + board.item))).absolute()
    auditor.export(source, "b.tally", title="Mine", credit="By us", cluster_noun="topics")
    with zipfile.ZipFile("b.tally") as archive:
        content = b"".join(map(archive.read, archive.namelist()))
    assert b"secret" not in content
    assert str(tmp_path).encode() not in content
    result = auditor.audit("b.tally")
    assert (result.source.title, result.source.credit, result.benchmarks[0].cluster_noun) == ("Mine", "By us", "topics")


def test_the_same_board_gives_the_same_bytes():
    board = random_board(1)
    auditor.export(board, "a.tally")
    auditor.export(board[::-1], "b.tally")
    assert Path("a.tally").read_bytes() == Path("b.tally").read_bytes()


def test_tiny_clusters_are_warned_of():
    board = table({"A": [1] * 21, "B": [0] * 21}, ["big"] * 20 + ["lone"])
    assert "(lone)" in auditor.export(board, "b.tally").warnings[0].message
    assert auditor.export(board[board.cluster == "big"], "b.tally").warnings == ()


def test_options_that_need_items_are_refused(cli):
    for option in (["--missing", "common"], ["--missing", "wrong"], ["--group", "a=*"]):
        assert "holds sums and no items" in cli.error("audit", "mmlu-pro", *option)
    assert "Leave out --score-column" in cli.error("audit", "mmlu-pro", "--score-column", "x")
    assert "holds no items" in cli.error("pull", shipped()["mmlu-pro"], "--as", "b")


def test_a_missing_policy_is_kept_in_the_export():
    board = random_board(1, missing=0.05)
    auditor.export(board, "b.tally", missing="common")
    result = auditor.audit("b.tally")
    assert_close(figures(result), figures(auditor.audit(board, missing="common")))
    assert (result.settings.missing, codes(result)[0]) == ("common", "missing_common")
    with pytest.raises(auditor.InputError, match="cannot take `models`"):
        auditor.audit("b.tally", models="m0,m1")


def test_a_damaged_or_newer_export_is_named(cli):
    whole = shipped()["mmlu-pro"].read_bytes()
    for content in (whole[: len(whole) // 2], whole[:5000] + b"\xff" * 50 + whole[5050:]):
        assert "b.bin is cut off or damaged" in cli.error("audit", write("b.bin", content))
    with zipfile.ZipFile("new.tally", "w") as archive:
        archive.writestr(MANIFEST, json.dumps({"format_version": 99}))
    assert "newer release" in cli.error("audit", "new.tally")


def test_export_never_overwrites_a_table(cli):
    before = Path(write("s.csv", random_board(1))).read_bytes()
    assert "is no export" in cli.error("export", "s.csv", "-o", "s.csv")
    assert Path("s.csv").read_bytes() == before
