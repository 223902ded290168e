"""The ways that large boards take, tried on small ones by lowering the sizes at which they start."""

import pytest
from large_boards import ITEMS
from wide_table import gap_in_table_of

import auditor
from auditor.storage import database
from auditor_adapters.support import sql
from auditor_adapters.table import rows
from tests.auditor.test_store import query
from tests.boards import figures, random_board, write

pytestmark = pytest.mark.threads


@pytest.mark.parametrize("large", [0, rows.LARGE])
def test_a_wide_table_is_read_in_parts(monkeypatch, large):
    monkeypatch.setattr(rows, "COLUMNS_AT_ONCE", 50)
    monkeypatch.setattr(rows, "LARGE", large)
    monkeypatch.setattr(rows, "FEW_SCORES", large)
    board = random_board(1, clusters=0)
    wide = board.pivot_table(index="model", columns="item", values="score").reset_index()
    assert figures(auditor.audit(write("wide.csv", wide))) == figures(auditor.audit(board))
    wide = wide.astype(str)
    wide.iloc[3, -1] = "oops"
    with pytest.raises(auditor.AuditorError, match=f"row 5, column '{wide.columns[-1]}'"):
        auditor.audit(write("wide.csv", wide))


def test_a_table_may_have_more_columns_than_fit_in_memory_at_once(monkeypatch, tmp_path):
    monkeypatch.setitem(sql.SETTINGS, "memory_limit", "100MB")
    monkeypatch.setattr(rows, "COLUMNS_AT_ONCE", rows.COLUMNS_AT_ONCE // 8)
    assert gap_in_table_of(ITEMS // 8, tmp_path) == 0.5


def test_snapshots_are_compared_in_slices(monkeypatch):
    monkeypatch.setattr(database, "SCORES_AT_ONCE", 100)
    first = random_board(1)
    # The first and the last name go, so that they lie outside the range of those that stay.
    second = first[~first.model.isin(["m0", "m4"])].copy()
    second.iloc[130, second.columns.get_loc("score")] = 0.5
    pulls = [auditor.pull(board, "b") for board in (first, first[::-1], second, first)]
    assert [(pull.board.snapshot, pull.changed) for pull in pulls] == [(1, True), (1, False), (2, True), (3, True)]
    for target, board in (("b@1", first), ("b@2", second), ("b@3", first)):
        assert figures(auditor.audit(target)) == figures(auditor.audit(board))
    assert query("select count(*) from score_history") == [(600 + 1 + 241,)]
