"""What changed in a board's data between two snapshots: its models, items and scores."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from auditor.model.kinds import WORDS
from auditor.model.source import BoardEntry
from auditor.storage import changes
from auditor.storage.changes import Difference
from auditor.storage.database import Store
from auditor.storage.scoring import scoring_changes
from auditor.workflows.watch.results import Change, ChangeKind
from auditor_adapters.core.provenance import UNKNOWN_MODEL, Provenance
from auditor_adapters.support.groups import grouped
from auditor_adapters.support.names import count, listing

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


def data_changes(
    store: Store,
    old: int | None,
    new: BoardEntry,
    was_unread: Mapping[str, int],
    ranks: Mapping[str, int],
    best: int | None,
) -> DataChanges:
    """`ranks` are those of the new snapshot, and `best` is how many models its pull kept."""
    board, now = new.name, new.snapshot or 0
    provenance = store.provenance(new)
    if old in (None, now) and not provenance.partial:
        return DataChanges([], {})
    rows = changes.differences(store, board, old or 0, now)
    by_model = grouped(rows, lambda row: row.model)
    unread = {}
    for model in sorted({*by_model, *was_unread}):
        own = by_model.get(model, [])
        if _is_unread(model, own, provenance):
            last_whole = old if old and any(row.before for row in own) else 0
            unread[model] = was_unread.get(model, last_whole)
    if old is None or old == now:
        return DataChanges([], unread)

    found = [
        Change(board, "model_unread", f"{m} could not be read whole, so its changes are not known.", model=m)
        for m in unread
        if m not in was_unread
    ]
    last = store.provenance(store.snapshots(board)[old - 1])
    found += [Change(board, "scoring_changed", said) for said in scoring_changes(last, provenance)]
    rows = [row for row in rows if row.model not in unread and row.model not in was_unread]
    for model in sorted(was_unread.keys() - unread.keys()):
        # It is held against the last snapshot that had it, so that nothing that changed meanwhile is lost.
        own = [row for row in changes.differences(store, board, was_unread[model], now) if row.model == model]
        if was_unread[model] and any(row.after for row in own):
            found.append(Change(board, "model_restored", f"{model} can be read again.", model=model))
        rows += own
    # A model that cannot be read may rank above a newcomer.
    found += _models(board, rows, {} if unread else ranks, best)
    sides: dict[ChangeKind, tuple[int, int]] = {"items_added": (now, old), "items_removed": (old, now)}
    for kind, snapshots in sides.items():
        for benchmark, items in changes.items_apart(store, board, *snapshots, [*unread, *was_unread]).items():
            happened = (
                f"{WORDS[new.holds].count(items)} {'was' if items == 1 else 'were'} {kind.removeprefix('items_')}"
            )
            message = f"{benchmark_prefix(benchmark)}{happened}."
            found.append(Change(board, kind, message, benchmark or None, count=items))
    return DataChanges([*found, *_scores(board, [row for row in rows if row.before and row.after])], unread)


def _is_unread(model: str, rows: Sequence[Difference], provenance: Provenance) -> bool:
    """In a partial snapshot that does not say whom it lacks, any model that lost scores may be unread."""
    if not provenance.partial:
        return False
    if model in provenance.unread_names:
        return True
    lost_scores = not rows or any(row.after < row.before for row in rows)
    return lost_scores and (not provenance.unread or UNKNOWN_MODEL in provenance.unread)


def _models(board: str, rows: Sequence[Difference], ranks: Mapping[str, int], best: int | None) -> Iterator[Change]:
    for model, own in grouped(rows, lambda row: row.model).items():
        came = [row.benchmark for row in own if row.after and not row.before]
        went = [row.benchmark for row in own if row.before and not row.after]
        if len(came) == len(own):
            at = f", at rank {ranks[model]}" if model in ranks else ""
            yield Change(board, "model_added", f"{model} was added{at}.", model=model, rank=ranks.get(model))
        elif came:
            yield Change(board, "model_added", f"{model} was added to {listing(came, 4)}.", model=model)
        if len(went) == len(own):
            or_outranked = f", or is no longer among the best {best}" if best else ""
            yield Change(board, "model_removed", f"{model} was removed{or_outranked}.", model=model)
        elif went:
            yield Change(board, "model_removed", f"{model} was removed from {listing(went, 4)}.", model=model)


def _scores(board: str, rows: Sequence[Difference]) -> Iterator[Change]:
    for benchmark, own in grouped(rows, lambda row: row.benchmark).items():
        for kind, (column, happened) in SCORE_CHANGES.items():
            if touched := {row.model: getattr(row, column) for row in own if getattr(row, column)}:
                total = sum(touched.values())
                verb = "was" if total == 1 else "were"
                scores = f"{count(total, 'score')} of {listing(touched, 3)}"
                message = f"{benchmark_prefix(benchmark)}{scores} {verb} {happened}."
                model = next(iter(touched)) if len(touched) == 1 else None
                yield Change(board, kind, message, benchmark or None, model, count=total)


def benchmark_prefix(benchmark: str | None) -> str:
    return f"{benchmark}: " if benchmark else ""
