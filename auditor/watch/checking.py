"""Checking a watchlist: pull each board, say what changed since its last check, and decide its claims."""

import hashlib
import json
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from auditor.board import Board
from auditor.claim import Claim
from auditor.engine.auditing import audit_board, audit_chosen, rankings_of
from auditor.engine.claims import decide, withheld
from auditor.errors import AuditorError, InputError, StoreError, translated
from auditor.options import Criteria, PathLike, Reading
from auditor.pulling import pull_board
from auditor.results import OVERALL, ClaimResult, Pull
from auditor.store import changes
from auditor.store.database import opened
from auditor.targets import open_snapshot
from auditor.watch import webhook
from auditor.watch.rank_changes import rank_changes
from auditor.watch.results import BoardCheck, Change, Check
from auditor.watch.score_changes import data_changes
from auditor.watch.watchlist import Watched, read_watchlist
from auditor_adapters.names import suggest
from auditor_adapters.provenance import Notice


@dataclass(frozen=True)
class Memory:
    """What the last check of a board saw. It is stored as JSON, so a later field needs a default."""

    snapshot: int | None = None
    unread: dict[str, int] = field(default_factory=dict)
    claims: dict[str, str] = field(default_factory=dict)
    failed: bool = False
    error: str | None = None
    source: list[str] = field(default_factory=list)


def check_watchlist(
    watchlist: PathLike, db: PathLike | None, *, strict: bool, progress: Callable[[int, int], None] | None
) -> Check:
    watched = read_watchlist(Path(watchlist), db)
    boards = tuple(_check_and_remember(board, progress) for board in watched)
    delivery, warnings = webhook.deliver(db, [board.name for board in watched])
    statuses = {claim.status for board in boards for claim in board.claims}
    failed = any(board.error for board in boards)
    status = 3 if "refuted" in statuses else 1 if failed else 3 if strict and "undecided" in statuses else 0
    return Check(str(watchlist), status, boards, delivery, tuple(warnings))


def _check_and_remember(watched: Watched, progress: Callable[[int, int], None] | None) -> BoardCheck:
    name, db = watched.name, watched.reading.db
    with opened(db, write=True) as store:
        # A board that was pulled before its first check is held against that pull.
        memory = replace(Memory(len(store.snapshots(name)) or None), **changes.recall(store, name))
    try:
        with translated():
            result, seen = _check(watched, pull_board(watched.source, name, watched.reading, progress), memory)
    except StoreError:
        raise
    except AuditorError as error:
        result, seen = BoardCheck(name, None, memory.snapshot, False, str(error), (), (), ()), memory
    if bool(result.error) != memory.failed or result.error != (memory.error or result.error):
        turn = Change(name, "check_recovered", "The board can be checked again.")
        turn = Change(name, "check_failed", f"The check failed: {result.error}") if result.error else turn
        result = replace(result, changes=(turn, *result.changes))
    with opened(db, write=True) as store:
        changes.remember(
            store, name, asdict(replace(seen, failed=bool(result.error), error=result.error)), webhook.news(result)
        )
    return result


def _check(watched: Watched, pull: Pull, memory: Memory) -> tuple[BoardCheck, Memory]:
    name, now = watched.name, pull.board.snapshot or 0
    with opened(watched.reading.db) as store:
        data = data_changes(store, memory.snapshot, pull.board, memory.unread)
        revised = changes.revisions(store, name) if watched.claims else []
        models, benchmarks = store.ever(name, "model"), store.ever(name, "benchmark")
    board = _snapshot(watched, now)
    unread = {*data.unread, *board.unread}
    audit = audit_board(board, Reading(), watched.criteria)
    rankings = rankings_of(board, watched.criteria)[0]
    ranks = dict(zip(rankings[0].models, rankings[0].ranks.tolist(), strict=True))
    found = [_explained(change, ranks, watched.reading.best) for change in data.changes]
    if memory.snapshot not in (None, now):
        found += _audit_changes(watched, memory.snapshot or 0, board, {*data.unread, *memory.unread})
        for model, last_whole in memory.unread.items():
            if last_whole and model not in data.unread:
                found += _audit_changes(watched, last_whole, board, set(data.unread), only=model)

    claims, statuses, errors = [], dict(memory.claims), []
    for position, claim in enumerate(watched.claims, 1):
        if fault := _unknown_name(claim, models | unread - {""}, benchmarks):
            errors.append(f"{watched.place}, claim {position}: {fault}")
            continue
        result, key = decide(claim, rankings, board), json.dumps(asdict(claim))
        still_refuted = result.status == statuses.get(key) == "refuted"
        if not still_refuted and (unknown := withheld(claim, result, unread)):
            # Not known is not changed: the last status is kept for when they can be read again.
            claims.append(unknown)
            continue
        claims.append(replace(result, record_since=_record_since(claim, revised)))
        found += _claim_change(name, result, statuses.get(key))
        statuses[key] = result.status
    warnings = (
        *audit.warnings,
        *_claim_cautions(watched.claims, claims),
        *_cluster_cautions(board, claims, watched.criteria),
        *_other_source(watched, memory),
    )
    checked = BoardCheck(
        name, now, memory.snapshot, pull.board.partial, " ".join(errors) or None, tuple(found), tuple(claims), warnings
    )
    return checked, Memory(now, data.unread, statuses, source=_places(watched))


def _snapshot(watched: Watched, snapshot: int, without: Collection[str] = ()) -> Board:
    """The pull has applied the other reading options, and stored its labels under their column's name."""
    reading = watched.reading
    columns = {"human": reading.columns.get("human", "human")} if reading.judged else {}
    return open_snapshot(
        watched.name, snapshot, Reading(columns=columns, missing=reading.missing, db=reading.db), without
    )


def _audit_changes(
    watched: Watched, since: int, board: Board, unread: set[str], only: str | None = None
) -> list[Change]:
    """Models that could not be read, then or now, are left out of both sides, so that they move nobody."""
    # Where too little is left of either side to audit, there is nothing to compare.
    with suppress(InputError):
        new = _snapshot(watched, board.source.snapshot or 0, unread) if unread else board
        return rank_changes(
            watched.name, _snapshot(watched, since, unread), new, watched.criteria, whole=not unread, only=only
        )
    return []


def _places(watched: Watched) -> list[str]:
    """Digests, since a source's address can hold a token."""
    places = (str(Path(place).resolve()) if Path(place).exists() else place for place in watched.source)
    return sorted(hashlib.sha256(place.encode()).hexdigest() for place in places)


def _other_source(watched: Watched, memory: Memory) -> Iterator[Notice]:
    if memory.source and set(memory.source).isdisjoint(_places(watched)):
        yield Notice(
            "source_changed",
            f"{watched.name} had another source at its last check, so these changes are between the two. "
            "If two watchlists share the name, rename one board.",
        )


def _explained(change: Change, ranks: dict[str, int], best: int | None) -> Change:
    if change.kind == "model_removed" and best and change.message.endswith("was removed."):
        return replace(change, message=f"{change.model} was removed, or is no longer among the best {best}.")
    if change.kind != "model_added" or change.model not in ranks or not change.message.endswith("was added."):
        return change
    rank = ranks[change.model]
    return replace(change, message=f"{change.model} was added, at rank {rank}.", rank=rank)


def _unknown_name(claim: Claim, models: set[str], benchmarks: set[str]) -> str | None:
    """A name that the board has never had is a slip. One that it has lost only leaves the claim undecided."""
    for model in filter(None, (claim.model, claim.other)):
        if model not in models:
            return f"there is no model {model!r}. {suggest(model, models)}"
    named = (benchmarks | {OVERALL} if len(benchmarks) > 1 else benchmarks) - {""}
    if claim.benchmark is not None and claim.benchmark not in named:
        return f"there is no benchmark {claim.benchmark!r}. {suggest(claim.benchmark, named)}"
    return None


def _record_since(claim: Claim, revised: Sequence[tuple[str, str, int]]) -> int:
    """A regrade starts the record again: the guarantee over many looks covers only items that were added since."""
    own = (
        snapshot
        for benchmark, model, snapshot in revised
        if claim.benchmark in (None, OVERALL, benchmark)
        and (claim.other is None or model in (claim.model, claim.other))
    )
    return max(own, default=1)


def _claim_change(board: str, result: ClaimResult, before: str | None) -> Iterator[Change]:
    """A new claim is news only if it is refuted."""
    if result.status != (before or result.status) or (before is None and result.status == "refuted"):
        was = f", and was {before}" if before else ""
        message = f"The claim that {result.claim} is {result.status}{was}."
        yield Change(
            board,
            "claim_changed",
            message,
            result.benchmark,
            result.model,
            result.other,
            before=before,
            after=result.status,
        )


def _cluster_cautions(board: Board, results: Sequence[ClaimResult], criteria: Criteria) -> Iterator[Notice]:
    """A claim is about these clusters. Say so where its support would not carry to others."""
    for result in results:
        if result.status == "supported" and result.rival:
            for pair in audit_chosen(board, {result.decided_on or "": [(result.model, result.rival)]}, criteria):
                low = pair.cluster_ci_low if pair.a == result.model else pair.cluster_ci_high and -pair.cluster_ci_high
                if low is not None and low <= -result.margin:
                    yield Notice(
                        "claim_within_clusters",
                        f"The claim that {result.claim} is supported on these clusters of items, but not on others "
                        "like them. `auditor pair` has the gap in each.",
                    )


def _claim_cautions(asked: Sequence[Claim], results: Sequence[ClaimResult]) -> Iterator[Notice]:
    anytime = {claim.text for claim in asked if claim.test == "anytime"}
    for result in results:
        if result.claim in anytime and result.test == "fixed":
            yield Notice(
                "no_anytime",
                f"The claim that {result.claim} is decided by the fixed interval, which does not hold over many "
                "looks. The anytime one needs a single benchmark's own scores, with a known range.",
            )
        elif result.test == "anytime" and (result.record_since or 1) > 1:
            yield Notice(
                "record_restarted",
                f"Scores behind the claim that {result.claim} were revised in snapshot {result.record_since}. Its "
                "guarantee covers the looks since then, and not repeated reruns of the same items.",
            )
