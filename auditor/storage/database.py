"""Opening the store, and reading and writing its snapshots."""

import json
import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import duckdb

from auditor.errors import InputError, StoreError
from auditor.model.source import BoardEntry
from auditor.options.values import PathLike
from auditor.storage import votes
from auditor.storage.schema import FORMAT_VERSION, MIGRATIONS
from auditor_adapters.core.provenance import Provenance
from auditor_adapters.core.published import ITEMS_IN_ALL
from auditor_adapters.core.scores import Scores
from auditor_adapters.support.sql import cause, literal

LOCK_WAIT_SECONDS = 30
# How DuckDB says that a file is held: on Unix, and then on Windows.
IN_USE = re.compile("set lock on file|Conflicting lock|cannot access the file|File is already open in")
HOLDER = re.compile(r"(?:is held in|is already open in)\s+(.+?)(?:\. |$)", re.MULTILINE)
SCORES_AT_ONCE = 1_000_000
SCORE_COLUMNS = ("benchmark", "model", "item", "cluster", "run", "score", "digest", "human", "counts")
ENTRY = """board, 'stored', id, strftime(taken_at, '%Y-%m-%dT%H:%M:%SZ'), models, items, benchmarks, partial,
    location, if(json_exists(provenance, '$.votes'), 'votes', 'items')"""


def store_path(db: PathLike | None) -> Path:
    if chosen := db or os.environ.get("AUDITOR_DB"):
        return Path(chosen).expanduser()
    from platformdirs import user_data_path

    return user_data_path("leaderboard-auditor", appauthor=False) / "boards.duckdb"


class Store:
    """The store, attached to a scratch database as `store` until that is closed."""

    def __init__(self, scores: Scores, path: Path, wait: float) -> None:
        self._scores, self._path, self._wait = scores, path, wait
        self._version = 0

    @classmethod
    def open(cls, scores: Scores, path: Path, *, write: bool = False, wait: float | None = None) -> "Store":
        """A file is looked at read-only first, so one that is refused is left untouched. Reading makes none.

        `wait` is the seconds to wait for another program's lock, if not the usual ones.
        """
        store = cls(scores, path, LOCK_WAIT_SECONDS if wait is None else wait)
        with store._explained():
            if path.exists():
                store._attach(write=False)
                # Versions have only added `counts` and tables that checks write, so a read-only store is read as it is.
                if not write and (store._version in (0, FORMAT_VERSION) or not os.access(path, os.W_OK)):
                    return store
                scores.fetch("detach store")
            elif write:
                store._create()
            else:
                return store
            store._attach(write=True)
            store._migrate()
        return store

    def boards(self) -> list[BoardEntry]:
        if not self._version:
            return []
        newest = "qualify id = max(id) over (partition by board)"
        return [BoardEntry(*row) for row in self.fetch(f"select {ENTRY} from store.snapshots {newest} order by 1")]

    def snapshots(self, board: str) -> list[BoardEntry]:
        rows = self.fetch(f"select {ENTRY} from store.snapshots where board = {literal(board)} order by id")
        return [BoardEntry(*row) for row in rows]

    def ever(self, board: str, column: str) -> set[str]:
        """The models or benchmarks of any of a board's snapshots."""
        places = [(column, "score_history")]
        if self.holds_votes(board):
            columns = ("model", "rival") if column == "model" else (column,)
            places = [(own, "vote_history") for own in columns]
        queries = (f"select distinct {own} from store.{table} where board = {literal(board)}" for own, table in places)
        return {name for (name,) in self.fetch(" union ".join(queries))}

    def holds_votes(self, board: str) -> bool:
        """All of a board's snapshots are of one kind."""
        return any(self.provenance(entry).votes for entry in self.snapshots(board)[:1])

    def remove(self, board: str) -> None:
        with self.transaction():
            for table in ("score_history", "snapshots", "checks", "outbox", "claim_looks", "vote_history"):
                self.fetch(f"delete from store.{table} where board = {literal(board)}")

    def provenance(self, entry: BoardEntry) -> Provenance:
        [(stored,)] = self.fetch(
            f"select provenance from store.snapshots where board = {literal(entry.name)} and id = {entry.snapshot}"
        )
        return Provenance.from_dict(json.loads(stored))

    def read(self, board: str, snapshot: str | None) -> tuple[BoardEntry, Provenance]:
        """Add a snapshot's scores to the scratch database; by default the newest one's."""
        entries = {str(entry.snapshot): entry for entry in self.snapshots(board)}
        entry = entries.get(str(len(entries)) if snapshot is None else snapshot)
        if entry is None:
            known = "Its only one is 1" if len(entries) == 1 else f"They run from 1 to {len(entries)}"
            raise InputError(f"{board} has no snapshot {snapshot!r}. {known}.")
        if (provenance := self.provenance(entry)).votes:
            rows = votes.votes_at(board, entry.snapshot or 0)
            self._scores.add(board, rows, {column: column for column in votes.COLUMNS}, in_place=True)
            return entry, provenance
        rows = self.rows_at(board, entry.snapshot or 0)
        self._scores.add(board, rows, {column: column for column in SCORE_COLUMNS}, in_place=True)
        return entry, provenance

    @property
    def history(self) -> str:
        """SQL for all rows, to follow FROM."""
        if "item_counts" in list(MIGRATIONS)[: self._version]:
            return "store.score_history"
        return "(select *, null::double[] as counts from store.score_history)"

    def rows_at(self, board: str, snapshot: int) -> str:
        """SQL for a snapshot's rows, to follow FROM."""
        return f"""{self.history} where board = {literal(board)} and added_in <= {snapshot}
            and (removed_in is null or removed_in > {snapshot})"""

    def write(self, board: str, location: str, provenance: Provenance) -> tuple[BoardEntry, bool]:
        """Store the scratch database's scores as the board's next snapshot, unless the last is the same.

        Only differences are written: a row serves every snapshot from `added_in` until `removed_in`.
        """
        earlier = self.snapshots(board)
        name, number = literal(board), len(earlier) + 1
        items = ITEMS_IN_ALL if provenance.published else "count(distinct (benchmark, item))"
        sizes = f"count(distinct model), {items}"
        with self.transaction():
            if provenance.votes:
                changed = sum(self.fetch(statement)[0][0] for statement in votes.writing(board, number))
                sizes = f"{len(self._scores.distinct('model'))}, sum(votes) filter (model != rival)"
            elif earlier:
                changed = sum(self._write_changes(name, number, models) for models in self._slices())
            else:
                self._add_rows(name, number, "scores")
            if earlier and not changed and _alike(self.provenance(earlier[-1]), provenance):
                return earlier[-1], False
            self.fetch(
                f"""insert into store.snapshots select {name}, {number}, '{datetime.now(UTC):%Y-%m-%d %H:%M:%S}',
                {literal(location)}, {sizes},
                count(distinct benchmark), {provenance.partial}, {literal(json.dumps(provenance.to_dict()))}
                from scores"""
            )
        return self.snapshots(board)[-1], True

    def _slices(self) -> list[str]:
        """Conditions that part all possible models' names into ranges, each of few enough scores to join in memory."""
        firsts = self.fetch(
            f"""select min(model) from (
                select model, sum(count(*)) over (order by model) // {SCORES_AT_ONCE} as slice
                from scores group by model
            ) group by slice order by 1"""
        )
        bounds = [literal(model) for (model,) in firsts[1:]]
        starts, ends = ["true", *(f"model >= {b}" for b in bounds)], [*(f"model < {b}" for b in bounds), "true"]
        return [f"{start} and {end}" for start, end in zip(starts, ends, strict=True)]

    def _write_changes(self, board: str, number: int, models: str) -> int:
        """End the rows of these models that are gone, add the new ones, and count both. `board` is SQL."""
        same = " and ".join(f"h.{column} is not distinct from s.{column}" for column in SCORE_COLUMNS)
        [(changes,)] = self.fetch(
            f"""create or replace temp table changes as select h.place as gone, s.*
            from (
                select rowid as place, * from store.score_history
                where board = {board} and removed_in is null and {models}
            ) h full join (select {", ".join(SCORE_COLUMNS)} from scores where {models}) s on {same}
            where h.place is null or s.model is null"""
        )
        if changes:
            self.fetch(
                f"update store.score_history set removed_in = {number} where rowid in (select gone from changes)"
            )
            self._add_rows(board, number, "changes where gone is null")
        return int(changes)

    def _add_rows(self, board: str, number: int, rows: str) -> None:
        chosen = f"{board} as board, {', '.join(SCORE_COLUMNS)}, {number} as added_in"
        self.fetch(f"insert into store.score_history by name select {chosen} from {rows}")

    def _create(self) -> None:
        """The file appears with its header whole or not at all, and never in place of another command's."""
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".auditor-", dir=self._path.parent) as folder, suppress(FileExistsError):
            draft = Path(folder, "store")
            self._scores.fetch(f"attach {literal(str(draft.absolute()))} as draft (type duckdb); detach draft")
            self._path.hardlink_to(draft)

    def _attach(self, *, write: bool) -> None:
        mode = "read_write" if write else "read_only"
        deadline = time.monotonic() + self._wait
        while True:
            try:
                self._scores.fetch(f"attach {literal(str(self._path.absolute()))} as store (type duckdb, {mode})")
                break
            except duckdb.Error as error:
                said = str(error).replace(str(self._path.absolute()), "")
                if not IN_USE.search(said):
                    raise
                if time.monotonic() >= deadline:
                    holder = named[1] if (named := HOLDER.search(said)) else "another program"
                    raise StoreError(
                        f"The store {self._path} is still in use by {holder} after {self._wait:g} seconds. "
                        "Close that program, or choose another store with --db."
                    ) from error
                time.sleep(0.1)
        self._version = self._checked_version()

    def _checked_version(self) -> int:
        found = self.fetch("select table_name from information_schema.tables where table_catalog = 'store'")
        if not found:
            return 0
        if ("auditor_format",) not in found:
            raise StoreError(f"{self._path} is another program's database. Choose another file with --db.")
        [(version,)] = self.fetch("select max(version) from store.auditor_format")
        if version > FORMAT_VERSION:
            raise StoreError(
                f"The store {self._path} has format {version}, and this release reads up to {FORMAT_VERSION}. "
                "Upgrade leaderboard-auditor."
            )
        return int(version)

    def _migrate(self) -> None:
        for name, statements in list(MIGRATIONS.items())[self._version :]:
            self.fetch("use store")
            with self.transaction():
                self.fetch(statements)
                self.fetch(f"insert into auditor_format values ({self._version + 1}, {literal(name)})")
            self.fetch("use scratch")
            self._version += 1

    def fetch(self, query: str) -> list[tuple[Any, ...]]:
        with self._explained():
            return self._scores.fetch(query)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """A block that fails needs no rollback: the error closes the scratch database, and the store with it."""
        self.fetch("begin")
        yield
        self.fetch("commit")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except duckdb.Error as error:
            raise StoreError(
                f"The store {self._path} cannot be used: {cause(error)}. Choose another file with --db."
            ) from error


@contextmanager
def opened(db: PathLike | None, *, write: bool = False, wait: float | None = None) -> Iterator[Store]:
    """The store, locked for no longer than the block."""
    with Scores() as scratch:
        yield Store.open(scratch, store_path(db), write=write, wait=wait)


def _alike(old: Provenance, new: Provenance) -> bool:
    """A file that was moved or saved again, with the same scores in it, is no change."""
    return replace(old, origins=(), entries=()) == replace(new, origins=(), entries=())
