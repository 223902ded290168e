"""Checking a watchlist: pull each board, say what changed since its last check, and decide its claims."""

import hashlib
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from auditor.analyses.audit.records import ClaimResult
from auditor.analyses.labelling import Labelling
from auditor.errors import AuditorError, InputError, StoreError, translated
from auditor.loading.rounds import with_command
from auditor.loading.targets import open_snapshot
from auditor.model.claim import Look
from auditor.model.source import OVERALL, BoardEntry
from auditor.options.read import ReadOptions
from auditor.options.values import PathLike
from auditor.storage.database import opened
from auditor.workflows.store.pull import pull_board
from auditor.workflows.watch import webhook
from auditor.workflows.watch.audited import Audited
from auditor.workflows.watch.claims import check_claims
from auditor.workflows.watch.memory import UNKNOWN_CAUSE, Memory
from auditor.workflows.watch.rank_changes import rank_changes
from auditor.workflows.watch.results import BoardCheck, Change, Check
from auditor.workflows.watch.score_changes import data_changes
from auditor.workflows.watch.watchlist import Watched, read_watchlist
from auditor_adapters.core.provenance import Notice
from auditor_adapters.net.retries import COME_BACK


def check_watchlist(
    watchlist: PathLike, db: PathLike | None, *, strict: bool, progress: Callable[[int, int], None] | None
) -> Check:
    watched = read_watchlist(Path(watchlist), db)
    boards = tuple(_check_and_remember(board, progress) for board in watched)
    delivery, warnings = webhook.deliver(db, [board.name for board in watched])
    return Check(str(watchlist), _exit_status(boards, strict=strict), boards, delivery, tuple(warnings))


def _exit_status(boards: Sequence[BoardCheck], *, strict: bool) -> int:
    statuses = {claim.status for board in boards for claim in board.claims}
    if "refuted" in statuses:
        return 3
    if any(board.error for board in boards):
        return 1
    return 3 if strict and "undecided" in statuses else 0


def _check_and_remember(watched: Watched, progress: Callable[[int, int], None] | None) -> BoardCheck:
    name, db = watched.name, watched.reading.db
    with opened(db, write=True) as store:
        memory = Memory.recall(store, name)
    try:
        with translated():
            pull = pull_board(watched.source, name, watched.reading, progress)
            result, seen, looks = _check(watched, pull.board, memory)
    except StoreError:
        raise
    except AuditorError as error:
        result = BoardCheck(name, None, memory.snapshot, False, str(error), (), (), ())
        seen, looks = replace(memory, error=result.error), {}
    # A failure's cause may name a folder or an address, so it is added after what a site may publish.
    seen = seen.with_news(result, memory.news)
    result = replace(result, changes=(*_failure_changes(result, memory), *result.changes))
    with opened(db, write=True) as store:
        seen.save(store, name, webhook.news(result), looks)
    return result


def _failure_changes(result: BoardCheck, memory: Memory) -> Iterator[Change]:
    """A failure is news once for each cause. One whose cause was not stored is taken to go on."""
    if result.error and memory.error != UNKNOWN_CAUSE and _cause(memory.error or "") != _cause(result.error):
        yield Change(result.name, "check_failed", f"The check failed: {result.error}")
    elif memory.failed and not result.error:
        yield Change(result.name, "check_recovered", "The board can be checked again.")


def _cause(error: str) -> str:
    return error.partition(COME_BACK)[0]


def _check(watched: Watched, pulled: BoardEntry, memory: Memory) -> tuple[BoardCheck, Memory, dict[str, list[Look]]]:
    snapshot = pulled.snapshot or 0
    now = _audited(watched, snapshot)
    # First, so that a board that cannot be audited fails with that reason.
    audit_warnings = now.result.warnings
    with opened(watched.reading.db) as store:
        data = data_changes(store, memory.snapshot, pulled, memory.unread, _ranks(now), watched.reading.best)
    moves = list(_moves(watched, now, set(data.unread), memory))
    rescored = any(change.kind == "scoring_changed" for change in data.changes)
    claims = check_claims(watched, now, {*data.unread, *now.board.unread}, memory.claims, rescored=rescored)
    source = _source_digests(watched)
    result = BoardCheck(
        name=watched.name,
        snapshot=snapshot,
        since=memory.snapshot,
        partial=pulled.partial,
        error=" ".join(claims.errors) or None,
        changes=(*data.changes, *moves, *claims.changes),
        claims=tuple(claims.results),
        warnings=(*audit_warnings, *claims.warnings, *_other_source(watched.name, memory.source, source)),
        labelling=_labelling(watched, now, claims.results),
    )
    return result, Memory(snapshot, data.unread, claims.statuses, result.error, source), claims.looks


def _labelling(watched: Watched, now: Audited, claims: Sequence[ClaimResult]) -> Labelling | None:
    """A board with claims is labelled for their sake. A sheet can be drawn only from files."""
    on_disk = all(Path(place).exists() for place in watched.source)
    rounds = (with_command(now.board, watched.source, watched.reading) if on_disk else now.board).rounds
    if claims:
        undecided = sum(claim.status == "undecided" for claim in claims)
        return Labelling.of(rounds, watched.criteria.alpha, undecided, "claim", now.result.warnings)
    found = now.result.labelling
    return replace(found, command=rounds.command) if found and found.more and rounds else found


def stored_reading(watched: Watched) -> ReadOptions:
    """The pull has applied the other reading options, and stored its labels under their column's name."""
    reading = watched.reading
    human = (reading.labels_name,) if reading.judged else ()
    return ReadOptions(human=human, missing=reading.missing, db=reading.db)


def _audited(watched: Watched, snapshot: int, without: Collection[str] = ()) -> Audited:
    return Audited(open_snapshot(watched.name, snapshot, stored_reading(watched), without), watched.criteria)


def _ranks(now: Audited) -> dict[str, int]:
    """Ranks on the board as a whole. Several benchmarks with no overall ranking have none."""
    first, *others = now.rankings
    if others and first.name != OVERALL:
        return {}
    return {model: rank for rank, model in enumerate(now.orders[first.name], 1)}


def _moves(watched: Watched, now: Audited, unread: set[str], memory: Memory) -> Iterator[Change]:
    """Models that could not be read, then or now, are left out of both sides, so that they move nobody."""
    snapshot = now.board.source.snapshot or 0
    if memory.snapshot is None or memory.snapshot == snapshot:
        return

    def since(earlier: int, without: set[str], only: str | None = None) -> Iterator[Change]:
        # Where too little is left of either side to audit, there is nothing to compare.
        with suppress(InputError):
            old = _audited(watched, earlier, without)
            new = _audited(watched, snapshot, without) if without else now
            yield from rank_changes(watched.name, old, new, whole=not without, only=only)

    yield from since(memory.snapshot, {*unread, *memory.unread})
    for model, last_whole in memory.unread.items():
        if last_whole and model not in unread:
            yield from since(last_whole, unread, only=model)


def _source_digests(watched: Watched) -> list[str]:
    """A source's address can hold a token, so it is not stored as it is."""
    places = (str(Path(place).resolve()) if Path(place).exists() else place for place in watched.source)
    return sorted(hashlib.sha256(place.encode()).hexdigest() for place in places)


def _other_source(name: str, before: Collection[str], now: Collection[str]) -> Iterator[Notice]:
    if before and set(before).isdisjoint(now):
        yield Notice(
            "source_changed",
            f"{name} had another source at its last check, so these changes are between the two. "
            "If two watchlists share the name, rename one board.",
        )
