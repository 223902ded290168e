"""A stored board's snapshots: listing them, following a pair through them, and deleting them."""

from collections.abc import Iterator, Sequence

from auditor.analyses.audit.auditor import Auditor
from auditor.errors import InputError
from auditor.loading.targets import open_snapshot
from auditor.model.source import OVERALL, BoardEntry
from auditor.options.criteria import Criteria
from auditor.options.read import ReadOptions
from auditor.options.values import PathLike
from auditor.rankings.far_from_published import far_on
from auditor.storage import changes
from auditor.storage.database import Store, opened
from auditor.workflows.watch.results import History, PairAt, Removal, Snapshot
from auditor_adapters.core.provenance import UNNAMED, Check, Notice
from auditor_adapters.support.names import meant, one_meant, suggest


def board_history(name: str, pair: Sequence[str] | None, reading: ReadOptions, criteria: Criteria) -> History:
    with opened(reading.db) as store:
        entries, models = _snapshots(store, name), store.ever(name, "model")
        revised = changes.revisions(store, name) if pair else []
    snapshots = tuple(Snapshot(e.snapshot or 0, e.taken_at, e.models, e.items, e.partial, e.location) for e in entries)
    if not pair:
        return History(name, criteria.alpha, snapshots, (), holds=entries[-1].holds)
    pair = [one_meant(model, models, "model", name) if meant(model, models, whole=True) else model for model in pair]
    for model in pair:
        if model not in models:
            raise InputError(f"{name} has never had a model {model!r}. {suggest(model, models)}")
    a, b = pair
    revised_in = {(benchmark, snapshot) for benchmark, model, snapshot in revised if model in pair}
    revised_in |= {(OVERALL, snapshot) for _, snapshot in revised_in}
    rows: list[PairAt] = []
    far: list[Check] = []
    faults, alone = [], list[Notice]()
    for snapshot in snapshots:
        try:
            auditor = Auditor(open_snapshot(name, snapshot.id, reading), criteria)
            rows += _pair_at(auditor, snapshot.id, a, b, revised_in)
            alone = [notice for notice in auditor.board.notices if notice.code == "scores_alone"]
            checks = [check for check in auditor.board.source.checks if check.model in pair]
            far += (
                check for ranking in auditor.rankings for check in far_on(checks, ranking.benchmarks, ranking.models)
            )
        except InputError as error:
            # An early snapshot may have one model, or lack the benchmark.
            faults.append(error)
        # A revision in a snapshot that gives the pair no row shows on the next one.
        shown = {row.benchmark or UNNAMED for row in rows if row.snapshot == snapshot.id}
        revised_in |= {(on, at + 1) for on, at in revised_in if at == snapshot.id and on not in shown}
    if not rows:
        raise faults[-1] if faults else InputError(f"No snapshot of {name} has {a!r} and {b!r} on one benchmark.")
    return History(
        name, criteria.alpha, snapshots, tuple(rows), tuple(dict.fromkeys(far)), tuple(alone), holds=entries[-1].holds
    )


def remove_board(name: str, db: PathLike | None) -> Removal:
    with opened(db) as store:
        snapshots = len(_snapshots(store, name))
    with opened(db, write=True) as store:
        store.remove(name)
    return Removal(name, snapshots)


def _snapshots(store: Store, name: str) -> list[BoardEntry]:
    stored = [entry.name for entry in store.boards()]
    if name not in stored:
        hint = suggest(name, stored) if stored else "Only a board that was pulled has a history."
        raise InputError(f"There is no stored board {name!r}. {hint}")
    return store.snapshots(name)


def _pair_at(auditor: Auditor, snapshot: int, a: str, b: str, revised_in: set[tuple[str, int]]) -> Iterator[PairAt]:
    for found in auditor.chosen({ranking.name: [(a, b)] for ranking in auditor.rankings}):
        # The pair stays as it was asked for, whichever model is ahead.
        gap, low, high = found.gap, found.anytime_low, found.anytime_high
        if found.a != a:
            gap, low, high = _negated(gap), _negated(high), _negated(low)
        benchmark = found.benchmark or UNNAMED
        yield PairAt(
            snapshot=snapshot,
            benchmark=found.benchmark,
            a=a,
            b=b,
            n=found.n,
            gap=gap,
            fixed_q=found.fixed_q,
            anytime_q=found.anytime_q,
            anytime_low=low,
            anytime_high=high,
            verdict=found.verdict,
            revised=(benchmark, snapshot) in revised_in,
            in_points=auditor.ranking(benchmark).in_points,
            call=found.call,
        )


def _negated(figure: float | None) -> float | None:
    """Zero is left alone, so that it does not become -0.0."""
    return -figure if figure else figure
