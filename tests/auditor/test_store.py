import os
import subprocess
import sys
from pathlib import Path

import duckdb
import pandas as pd
import pytest

import auditor
from auditor.storage import database, schema
from auditor_adapters import Scores
from tests.boards import figures, random_board, write


def query(sql):
    with duckdb.connect(os.environ["AUDITOR_DB"]) as store:
        return store.execute(sql).fetchall()


def test_a_stored_board_audits_like_its_table(cli):
    board = pd.concat(
        [random_board(i, "fraction", clusters=0, missing=0.1, run=i % 2, benchmark=i // 2) for i in range(4)]
    )
    assert "Stored mine@1: 5 models, 240 items, 2 benchmarks." in cli("pull", write("s.csv", board), "--as", "mine")
    Path("s.csv").unlink()
    stored = auditor.audit("mine")
    assert figures(stored) == figures(auditor.audit(board))
    assert (stored.source.kind, stored.source.snapshot) == ("stored", 1)
    assert "mine@1 5 240" in cli.words("boards")


def test_snapshots_keep_their_scores_and_share_their_rows():
    first = random_board(1)
    second = pd.concat(
        [first[first.model != "m0"], random_board(1, models=1).assign(model="new", cluster=first.cluster)]
    )
    second.iloc[0, second.columns.get_loc("score")] = 0.5
    pulls = [auditor.pull(board, "b") for board in (first, first[::-1], second, first)]
    assert [(pull.board.snapshot, pull.changed) for pull in pulls] == [(1, True), (1, False), (2, True), (3, True)]
    for target, board in (("b@1", first), ("b@2", second), ("b@3", first), ("b", first)):
        assert figures(auditor.audit(target)) == figures(auditor.audit(board))
    assert query("select count(*) from score_history") == [(600 + 121 + 121,)]
    assert query("select count(*) from snapshot_scores group by snapshot") == [(600,)] * 3
    assert query("select sum(score) from latest_scores") == [(first.score.sum(),)]
    with pytest.raises(auditor.InputError, match="from 1 to 3"):
        auditor.audit("b@4")


def test_scoring_given_at_the_pull_is_the_boards_default():
    board = random_board(1)
    auditor.pull(board, "b", average="macro", lower_is_better=True, models="m1,m2,m3", rename={"m0": "x"})
    expected = auditor.audit(board, average="macro", lower_is_better=True, models="m1,m2,m3")
    assert figures(auditor.audit("b")) == figures(expected)
    plain = auditor.audit("b", average="micro", lower_is_better=False)
    assert figures(plain) == figures(auditor.audit(board, models="m1,m2,m3"))


def test_a_stored_board_wins_over_a_shipped_one(cli):
    auditor.pull(random_board(1), "mmlu-pro")
    assert "5 models, 120 items, 6 clusters (stored snapshot 1" in cli.words("audit", "mmlu-pro")


def test_reading_leaves_nothing_behind(cli, tmp_path):
    cli("audit", write("s.csv", random_board(1)))
    cli("audit", "mmlu-pro")
    cli("boards")
    assert [path.name for path in tmp_path.rglob("*")] == ["work", "s.csv"]


def test_a_refused_pull_stores_nothing():
    board = random_board(1)
    auditor.pull(board, "b")
    with pytest.raises(auditor.InputError, match="two scores"):
        auditor.pull(pd.concat([board, board.assign(score=0)]), "b")
    assert query("select count(*), max(added_in) from score_history") == [(600, 1)]


def test_the_db_option_wins_over_the_environment(cli):
    cli("pull", write("s.csv", random_board(1)), "--as", "b", "--db", "it's here/own.db")
    assert not Path(os.environ["AUDITOR_DB"]).exists()
    assert cli.json("audit", "b", "--db", "it's here/own.db")["source"]["kind"] == "stored"


@pytest.mark.parametrize("kind", ["newer", "foreign", "text"])
def test_a_file_that_is_not_this_releases_store_is_left_untouched(cli, kind):
    write("s.csv", random_board(1))
    db = Path("other.csv" if kind == "text" else "other.duckdb")
    if kind == "text":
        db.write_text("model,item,score\n")
    else:
        if kind == "newer":
            auditor.pull("s.csv", "b", db=db)
        with duckdb.connect(db) as other:
            other.execute(
                "insert into auditor_format values (99, 'x')" if kind == "newer" else "create table t (x int)"
            )
    before = db.read_bytes()
    cause = {"newer": "Upgrade", "foreign": "another program's", "text": "cannot be used"}[kind]
    for command in (["pull", "s.csv", "--as", "b"], ["audit", "b"]):
        assert cause in cli.error(*command, "--db", db)
    listed = cli.words("boards", "--db", db)
    assert (cause in listed, "mmlu-pro" in listed, "Nothing yet" in listed) == (True, True, False)
    assert db.read_bytes() == before


def test_an_older_store_is_migrated_when_it_is_opened(monkeypatch):
    board = random_board(1)
    auditor.pull(board, "b")
    monkeypatch.setitem(schema.MIGRATIONS, "later", "alter table score_history add column note varchar")
    monkeypatch.setattr(database, "FORMAT_VERSION", schema.FORMAT_VERSION + 1)
    assert figures(auditor.audit("b")) == figures(auditor.audit(board))
    assert query("select migration from auditor_format order by version")[-1] == ("later",)


def test_a_locked_store_names_who_holds_it(cli, monkeypatch):
    auditor.pull(random_board(1), "b")
    monkeypatch.setattr(database, "LOCK_WAIT_SECONDS", 0.2)
    monkeypatch.setattr("auditor.workflows.store.catalogue.LOCK_WAIT_SECONDS", 0.2)
    hold = "import duckdb, os; c = duckdb.connect(os.environ['AUDITOR_DB']); print(flush=True); input()"
    with subprocess.Popen([sys.executable, "-c", hold], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        holder.stdout.readline()
        message = cli.error("audit", "b")
        listed = auditor.boards()
        holder.communicate(b"\n")
    assert f"PID {holder.pid}" in message
    assert f"PID {holder.pid}" in listed.warnings[0].message
    assert {board.kind for board in listed.boards} == {"shipped"}


def test_a_store_that_windows_holds_is_waited_for(monkeypatch):
    auditor.pull(random_board(1), "b")
    held = duckdb.IOException(
        'IO Error: Cannot open file "x": The process cannot access the file because it is being used by another '
        "process.\r\n\nFile is already open in \nC:\\duckdb.exe (PID 7)"
    )
    fetch, refusals = Scores.fetch, [held] * 3

    def refusing(scores, query):
        if query.startswith("attach") and refusals:
            raise refusals.pop()
        return fetch(scores, query)

    monkeypatch.setattr(Scores, "fetch", refusing)
    with pytest.raises(auditor.StoreError, match=r"in use by C:.duckdb.exe \(PID 7\)"), database.opened(None, wait=0):
        pass
    assert len(auditor.audit("b").models) > 1


def test_a_name_must_not_look_like_a_path_or_snapshot(cli):
    for name in ("a/b", "a@1", ""):
        assert "cannot name a board" in cli.error("pull", write("s.csv", random_board(1)), "--as", name, status=2)
