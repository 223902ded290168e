"""Votes in the store and in exports, and claims on an arena that grows."""

import os
import zipfile
from itertools import takewhile
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pytest

import auditor
from auditor.storage.schema import MIGRATIONS
from tests.arenas import arena
from tests.boards import wins

WATCHLIST = """
[[board]]
name = "arena"
source = "votes.csv"
[[board.claim]]
model = "model-a"
beats = "model-d"
"""


def private_arena(votes=2000):
    random = np.random.default_rng(5)
    voters = [f"secret-{i}" for i in random.integers(30, size=votes)]
    counts = {f"words_{side}": random.integers(1, 99, size=votes) for side in "ab"}
    return arena(votes=votes).assign(voter=voters, prompt="secret text", **counts)


def test_the_store_and_an_export_audit_alike_and_hold_no_text_or_voter():
    votes, options = private_arena(), {"control": "words", "anchor": "model-b=1200"}
    auditor.pull(votes, "arena", **options)
    auditor.export("arena", "arena.tally")
    for override in ({}, {"ties": "drop"}, {"control": "none"}, {"exclude": "model-c"}, {"rename": "model-d=z"}):
        expected = auditor.audit(votes, **(options | override))
        for target in ("arena", "arena.tally"):
            found = auditor.audit(target, **override)
            pd.testing.assert_frame_equal(found.to_frame(), expected.to_frame())
            pd.testing.assert_frame_equal(found.models_frame(), expected.models_frame())
    with zipfile.ZipFile("arena.tally") as archive, duckdb.connect(os.environ["AUDITOR_DB"]) as store:
        held = [archive.read(name) for name in archive.namelist()]
        held += [store.sql(f"from {table}").fetchall() for (table,) in store.sql("show tables").fetchall()]
    assert "model-a" in repr(held)
    assert "secret" not in repr(held)
    with pytest.raises(auditor.InputError, match="was made without"):
        auditor.audit("arena.tally", control="bold")


def test_a_damaged_export_is_refused():
    auditor.export(arena(), "good.tally")
    for row in (b"0,9,1,-1,5\n", b"0,1,7,-1,5\n", b"x\n"):
        with zipfile.ZipFile("good.tally") as good, zipfile.ZipFile("bad.tally", "w") as bad:
            for name in good.namelist():
                bad.writestr(name, good.read(name) + row * name.endswith(".csv"))
        with pytest.raises(auditor.AuditorError, match="again"):
            auditor.audit("bad.tally")


def test_an_earlier_store_gains_votes_and_keeps_its_rows():
    path = Path(os.environ["AUDITOR_DB"])
    path.parent.mkdir()
    with duckdb.connect(path) as store:
        for version, (name, statements) in enumerate(takewhile(lambda own: own[0] != "votes", MIGRATIONS.items()), 1):
            store.sql(f"{statements} insert into auditor_format values ({version}, '{name}')")
        store.sql("insert into checks values ('old', '{}')")
    assert auditor.pull(arena(), "arena").board.items == 2000
    auditor.pull(wins(30, 10, 100), "items")
    with pytest.raises(auditor.InputError, match="holds item scores"):
        auditor.pull(arena(), "items")
    auditor.remove("arena")
    with duckdb.connect(os.environ["AUDITOR_DB"]) as store:
        assert not store.sql("from vote_history").fetchall()
        assert store.sql("select board from checks").fetchall() == [("old",)]


def test_each_snapshot_stays_as_it_was(cli):
    votes = private_arena()
    assert [auditor.pull(votes[:size], "arena").changed for size in (500, 500, 2000)] == [True, False, True]
    assert auditor.audit("arena@1").pairs == auditor.audit(votes[:500]).pairs
    assert [pair.n for pair in auditor.history("arena", pair=("model-a", "model-b")).pairs] == [500, 2000]
    assert "item" not in cli("history", "arena", "--pair", "model-a", "model-b") + cli("history", "arena")


def test_a_claim_on_a_growing_arena_spends_alpha_until_votes_are_taken_back():
    votes = arena(votes=4000)
    Path("watch.toml").write_text(WATCHLIST)

    def check(table):
        table.to_csv("votes.csv", index=False)
        [board] = auditor.check("watch.toml").boards
        return board, board.claims[0]

    board, claim = check(votes[:1000])
    assert (claim.status, claim.test, claim.looks, claim.level) == ("supported", "spending", 1, 0.025)
    assert "rating points on 1,000 votes" in claim.sentence
    assert not board.warnings
    assert check(votes[:1003])[1].looks == 1
    board, claim = check(votes)
    assert (claim.looks, claim.n) == (2, 4000)
    assert claim.level < 0.025
    assert "2,997 votes were added." in [change.message for change in board.changes]
    board, claim = check(votes[500:])
    assert (claim.looks, claim.record_since) == (1, 4)
    assert "500 votes were removed." in [change.message for change in board.changes]
    assert "record_restarted" in {notice.code for notice in board.warnings}
    board, _ = check(pd.concat([votes[500:], arena(2, (0, 3), 50, names="ae")]))
    assert "model-e was added, at rank 1." in [change.message for change in board.changes]


@pytest.mark.parametrize("kind", ["votes", "items"])
def test_a_pull_that_loses_its_clusters_says_so(kind):
    items = pd.DataFrame({"model": np.repeat(["x", "y"], 40), "item": [*range(40)] * 2, "score": [0, 1, 1, 0] * 20})
    table = arena() if kind == "votes" else items
    table.assign(team=[f"t{i % 8}" for i in range(len(table))]).to_csv("table.csv", index=False)

    def changes(**options):
        return [
            own.message
            for own in auditor.pull("table.csv", name="b", **options).warnings
            if "clusters are" in own.message
        ]

    assert changes(cluster_column="team") == changes(cluster_column="team") == []
    [said] = changes()
    assert "now gone, where they were those of 'team'" in said
