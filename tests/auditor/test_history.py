"""Snapshots over time, and a store that is killed or shared."""

import gzip
import random
import signal
import time

import pytest
from click.testing import CliRunner

import auditor
from auditor.cli.commands import main
from auditor.storage.database import opened
from tests.boards import ROOT, assert_close, codes, figures, random_board, table, wins, write
from tests.pulls import start


def test_history_lists_snapshots_and_follows_a_pair(cli):
    boards = [table({"A": [1] * 20}), wins(2, 8, 40), wins(2, 8, 40).replace({"B": "C"}), wins(90, 8, 400)]
    for board in boards:
        auditor.pull(board, "b")
    found = cli.json("history", "b", "--pair", "A", "B")
    assert [(s["id"], s["models"], s["items"], s["partial"]) for s in found["snapshots"]][1] == (2, 2, 40, False)
    behind, ahead = found["pairs"]
    was, now = (auditor.pair(f"b@{i}", "A", "B").pairs[0] for i in (2, 4))
    assert (behind["gap"], behind["anytime_low"], behind["fixed_q"]) == (-was.gap, -was.anytime_high, was.fixed_q)
    assert (ahead["snapshot"], ahead["gap"], ahead["anytime_low"]) == (4, now.gap, now.anytime_low)
    assert "-15.00" in cli("history", "b", "--pair", "A", "B")
    assert len(cli("history", "b", "--format", "csv").splitlines()) == 5
    assert "Did you mean 'A'" in cli.error("history", "b", "--pair", "Aa", "B")
    assert "Did you mean 'b'" in cli.error("history", "bb")


def test_a_snapshot_is_a_target_everywhere():
    first = random_board(1)
    auditor.pull(first, "b")
    auditor.pull(random_board(2), "b")
    auditor.export("b@1", "b.tally")
    assert figures(auditor.audit("b.tally")) == figures(auditor.audit(first))
    assert auditor.compare("b@1").pairs == auditor.compare(first).pairs
    assert auditor.label("b@1").rows == 150


def test_remove_asks_first_and_takes_only_that_board(cli):
    for name in ("b", "other"):
        auditor.check(write("w.toml", f'[[board]]\nname = "{name}"\nsource = "{write("s.csv", wins(5, 5, 20))}"'))
    for answer in ("n\n", ""):
        assert CliRunner().invoke(main, ["remove", "b"], input=answer).exit_code == 1
    assert len(auditor.history("b").snapshots) == 1
    assert "Removed b and its 1 snapshot." in CliRunner().invoke(main, ["remove", "b"], input="y\n").stdout
    with opened(None) as store:
        for name in ("score_history", "snapshots", "checks"):
            assert store.fetch(f"select distinct board from store.{name}") == [("other",)]
    assert "no stored board 'b'" in cli.error("remove", "b", "--yes")


def whole_snapshots():
    with opened(None) as store:
        listed = store.fetch("select board, id, items * 20, items, items from store.snapshots order by all")
        held = store.fetch(
            """select board, snapshot, count(*), min(score), max(score) from store.snapshot_scores
            group by all order by all"""
        )
        strays = store.fetch(
            """from store.score_history h where greatest(added_in, removed_in) >
            (select coalesce(max(id), 0) from store.snapshots where board = h.board)"""
        )
    assert (held, strays) == (listed, [])
    return listed


def test_twenty_pulls_killed_at_random_moments():
    moments = random.Random(0)
    for attempt in range(20):
        puller, pulling = start("b", 500 + 50 * attempt, 50)
        pulling.recv()
        time.sleep(moments.uniform(0, 0.5))
        puller.kill()
        puller.join()
        assert puller.exitcode == -signal.SIGKILL
        if any(board.kind == "stored" for board in auditor.boards().boards):
            whole_snapshots()
    assert auditor.pull(table({f"m{m}": [30] * 30 for m in range(20)}), "b").board.snapshot == len(whole_snapshots())


def test_four_commands_at_once_on_a_new_store():
    pullers = [start(name, 100 * (i + 1), 3) for i, name in enumerate("aabc")]
    for puller, _ in pullers:
        puller.join()
    assert [puller.exitcode for puller, _ in pullers] == [0] * 4
    assert sorted(items for *_, items in whole_snapshots()) == [100 * i + j for i in range(1, 5) for j in range(3)]


@pytest.mark.parametrize(
    "stored", sorted((ROOT / "tests/auditor/released").glob("store-*.gz")), ids=lambda path: path.name
)
def test_what_each_format_version_stored_still_opens(stored):
    folder = stored.parent
    expected = figures(auditor.audit(folder / "scores.csv"))
    write("old.duckdb", gzip.decompress(stored.read_bytes()))
    assert figures(auditor.audit("released", db="old.duckdb")) == expected
    [board] = auditor.check(folder / "watchlist.toml", db="old.duckdb").boards
    assert (board.snapshot, board.changes, board.error) == (1, (), None)
    # The first release's exports hold no run's own score, so they have no runs lens, and say so.
    expected = _without_runs(figures(auditor.audit(folder / "scores.csv", lenses="multiplicity,cluster,anytime")))
    for export in folder.glob("*.tally"):
        assert_close(_without_runs(figures(found := auditor.audit(export))), expected)
        assert "few_runs" in codes(found)


def _without_runs(data):
    if isinstance(data, dict):
        return {key: _without_runs(value) for key, value in data.items() if not key.startswith(("runs", "run_scores"))}
    return list(map(_without_runs, data)) if isinstance(data, list) else data
