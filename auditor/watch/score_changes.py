"""What changed in a board's data between two snapshots: its models, items and scores."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from auditor.results import BoardEntry
from auditor.store import changes
from auditor.store.changes import Difference
from auditor.store.database import Store
from auditor.watch.results import Change, ChangeKind
from auditor_adapters.names import count, listing
from auditor_adapters.provenance import Provenance
from auditor_adapters.runs.naming import grouped

SCORE_CHANGES: dict[ChangeKind, tuple[str, str]] = {
    "scores_revised": ("revised", "revised. That is a regrade or a rerun, and no new evidence"),
    "scores_added": ("added", "added on items that the board had already"),
    "scores_removed": ("removed", "removed from items that the board still has"),
}


@dataclass(frozen=True)
class DataChanges:
    """`unread` maps each model that cannot be read now to the last snapshot that had it whole, or to 0."""

    changes: list[Change]
    unread: dict[str, int]


def data_changes(store: Store, old: int | None, new: BoardEntry, was_unread: Mapping[str, int]) -> DataChanges:
    board, now = new.name, new.snapshot or 0
    provenance = store.provenance(new)
    rows = changes.differences(store, board, old or 0, now)
    by_model = grouped(rows, lambda row: row.model)
    unread = {
        model: was_unread.get(model, (old or 0) * any(row.before for row in by_model.get(model, ())))
        for model in sorted({*by_model, *was_unread})
        if _is_unread(model, by_model.get(model, ()), provenance)
    }
    if old is None or old == now:
        return DataChanges([], unread)

    found = [
        Change(board, "model_unread", f"{m} could not be read whole, so its changes are not known.", model=m)
        for m in unread
        if m not in was_unread
    ]
    rows = [row for row in rows if row.model not in unread and row.model not in was_unread]
    for model in sorted(was_unread.keys() - unread.keys()):
        # It is held against the last snapshot that had it, so that nothing that changed meanwhile is lost.
        own = [row for row in changes.differences(store, board, was_unread[model], now) if row.model == model]
        if was_unread[model] and any(row.after for row in own):
            found.append(Change(board, "model_restored", f"{model} can be read again.", model=model))
        rows += own
    found += _models(board, rows)
    sides: dict[ChangeKind, tuple[int, int]] = {"items_added": (now, old), "items_removed": (old, now)}
    for kind, snapshots in sides.items():
        for benchmark, items in changes.items_apart(store, board, *snapshots, [*unread, *was_unread]).items():
            message = f"{_on(benchmark)}{count(items, 'item was', 'items were')} {kind.removeprefix('items_')}."
            found.append(Change(board, kind, message, benchmark or None, count=items))
    return DataChanges([*found, *_scores(board, [row for row in rows if row.before and row.after])], unread)


def _is_unread(model: str, rows: Sequence[Difference], provenance: Provenance) -> bool:
    """In a partial snapshot that does not say whom it lacks, any model that lost scores may be unread."""
    if not provenance.partial:
        return False
    names = {model, *(entry.model for entry in provenance.entries if entry.name == model)}
    lost = not rows or any(row.after < row.before for row in rows)
    return bool(names & set(provenance.unread)) or (lost and (not provenance.unread or "" in provenance.unread))


def _models(board: str, rows: Sequence[Difference]) -> Iterator[Change]:
    for model, own in grouped(rows, lambda row: row.model).items():
        came, went = (
            [row.benchmark for row in own if row.after and not row.before],
            [row.benchmark for row in own if row.before and not row.after],
        )
        if came:
            where = f" to {listing(came, 4)}" * (len(came) < len(own))
            yield Change(board, "model_added", f"{model} was added{where}.", model=model)
        if went:
            where = f" from {listing(went, 4)}" * (len(went) < len(own))
            yield Change(board, "model_removed", f"{model} was removed{where}.", model=model)


def _scores(board: str, rows: Sequence[Difference]) -> Iterator[Change]:
    for benchmark, own in grouped(rows, lambda row: row.benchmark).items():
        for kind, (column, happened) in SCORE_CHANGES.items():
            if touched := {row.model: getattr(row, column) for row in own if getattr(row, column)}:
                total = sum(touched.values())
                verb = "was" if total == 1 else "were"
                message = f"{_on(benchmark)}{count(total, 'score')} of {listing(touched, 3)} {verb} {happened}."
                model = next(iter(touched)) if len(touched) == 1 else None
                yield Change(board, kind, message, benchmark or None, model, count=total)


def _on(benchmark: str) -> str:
    return f"{benchmark}: " if benchmark else ""
