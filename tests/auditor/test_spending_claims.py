"""Claims with test = "spending", whose looks the store keeps."""

import gzip

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import auditor
from tests.boards import ROOT, codes, table, write

SCORES = np.random.default_rng(0).normal([[51], [50]], 9, (2, 1000))
CLAIM = '[[board.claim]]\nmodel = "A"\nbeats = "B"\ntest = "spending"\n'


def check(items, scores=SCORES, claim=CLAIM):
    board = table(dict(zip("AB", scores[:, :items], strict=True))) if isinstance(items, int) else items
    source = write("s.csv", board)
    [board] = auditor.check(write("w.toml", f'[[board]]\nname = "b"\nsource = "{source}"\n{claim}')).boards
    assert board.error is None
    assert "no_anytime" not in codes(board)
    return board.claims[0]


def test_each_look_is_the_ordinary_interval_at_its_own_level():
    for look, (items, level) in enumerate([(256, 0.025), (320, 0.0102), (400, 0.0077), (500, 0.0064)], 1):
        claim = check(items)
        assert (claim.test, claim.looks, claim.level) == ("spending", look, pytest.approx(level, abs=5e-5))
        interval = stats.ttest_rel(*SCORES[:, :items]).confidence_interval(1 - claim.level)
        assert (claim.low, claim.high) == pytest.approx(interval)


def test_a_check_with_hardly_any_new_items_is_no_look():
    first = check(400)
    for items in (400, 404):
        again = check(items)
        assert (again.looks, again.n, again.low) == (1, 400, first.low)
    assert check(408).looks == 2


def test_a_regrade_or_a_removal_starts_the_looks_again():
    check(200)
    assert check(300).looks == 2
    assert check(300, SCORES + np.eye(2, 1000)).looks == 1
    auditor.remove("b")
    assert check(400).looks == 1


def test_it_serves_overall():
    def board(items):
        parts = (SCORES[:, start : start + items] for start in (0, 500))
        return pd.concat(table({"A": a, "B": b}, benchmark=f"b{i}") for i, (a, b) in enumerate(parts))

    claims = [check(board(items), claim=CLAIM + 'benchmark = "overall"') for items in (256, 320)]
    assert [claim.level for claim in claims] == pytest.approx([0.025, 0.0102], abs=5e-5)
    assert claims[1].low == pytest.approx(auditor.audit(board(320), alpha=claims[1].level).pairs[0].ci_low)


def test_a_store_of_the_first_release_gains_the_looks(monkeypatch):
    write("old.duckdb", gzip.decompress((ROOT / "tests/auditor/released/store-2.duckdb.gz").read_bytes()))
    monkeypatch.setenv("AUDITOR_DB", "old.duckdb")
    assert [check(items).looks for items in (200, 300)] == [1, 2]
    assert auditor.history("released").snapshots[0].id == 1
