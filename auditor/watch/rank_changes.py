"""What changed in a board's audit between two snapshots: who passed whom, and which verdicts turned."""

from collections.abc import Iterator, Mapping, Sequence

from auditor.board import Board
from auditor.engine.auditing import audit_board, audit_chosen, rankings_of
from auditor.options import Criteria, Reading
from auditor.results import PairResult
from auditor.watch.results import Change
from auditor_adapters.names import listing

# Each ranking's models, from first to last.
Orders = Mapping[str, Sequence[str]]


def rank_changes(
    name: str, old: Board, new: Board, criteria: Criteria, *, whole: bool, only: str | None
) -> list[Change]:
    """Only passing another model is a move, so that one newcomer does not move everyone below it.

    Ranks are given only where the boards are `whole`. `only` keeps the changes that involve that model.
    """
    before, after = _orders(old, criteria), _orders(new, criteria)
    passed = {
        benchmark: _passed(before[benchmark], order, criteria.top or len(order))
        for benchmark, order in after.items()
        if benchmark in before
    }
    flips = {b: [(model, other) for model, others in own.items() for other in others] for b, own in passed.items()}
    verdicts = {_key(pair): pair for pair in audit_chosen(new, flips, criteria)}
    shown = [pair for pair in audit_board(new, Reading(), criteria).pairs if only in (None, pair.a, pair.b)]
    # A tie is ordered by name, and passes nobody.
    moved = {key: pair for key, pair in verdicts.items() if pair.gap != 0 and only in (None, pair.a, pair.b)}
    earlier = audit_chosen(old, {b: [(p.a, p.b) for p in shown if (p.benchmark or "") == b] for b in after}, criteria)
    return [*_moves(name, passed, before, after, moved, whole), *_turned(name, {_key(p): p for p in earlier}, shown)]


def _orders(board: Board, criteria: Criteria) -> Orders:
    return {r.name: [r.models[i] for i in r.order] for r in rankings_of(board, criteria)[0]}


def _key(pair: PairResult) -> tuple[str, frozenset[str]]:
    return pair.benchmark or "", frozenset((pair.a, pair.b))


def _passed(before: Sequence[str], after: Sequence[str], top: int) -> dict[str, list[str]]:
    """Whom each model that rose has passed, where it is in the top now or they were then."""
    was = {model: rank for rank, model in enumerate(before)}
    now = {model: rank for rank, model in enumerate(after) if model in was}
    passed = {
        model: [
            other for other in before[: was[model] if rank < top else min(was[model], top)] if now.get(other, -1) > rank
        ]
        for model, rank in now.items()
    }
    # Among the models of both snapshots, so that one that came or went lifts or sinks nobody.
    place_before = {model: place for place, model in enumerate(model for model in before if model in now)}
    return {model: passed[model] for place, model in enumerate(now) if passed[model] and place < place_before[model]}


def _moves(
    name: str,
    passed: Mapping[str, Mapping[str, list[str]]],
    before: Orders,
    after: Orders,
    pairs: Mapping[tuple[str, frozenset[str]], PairResult],
    whole: bool,
) -> Iterator[Change]:
    for benchmark, own in passed.items():
        for model, below in own.items():
            found = {other: pair for other in below if (pair := pairs.get((benchmark, frozenset((model, other)))))}
            if not (others := list(found)):
                continue
            clear = [other for other, pair in found.items() if pair.verdict == "resolved" and not pair.reversed]
            if len(clear) == len(others):
                verdict = "The move is resolved."
            else:
                verdict = (
                    f"Only its lead over {listing(clear, 3)} is resolved." if clear else "The move is not resolved."
                )
            old, new = before[benchmark].index(model) + 1, after[benchmark].index(model) + 1
            on, ranks = f"{benchmark}: " if benchmark else "", f" (rank {old} to {new})" * whole
            yield Change(
                board=name,
                kind="rank_moved",
                message=f"{on}{model} passed {listing(others, 3)}{ranks}. {verdict}",
                benchmark=benchmark or None,
                model=model,
                count=len(others),
                rank_before=old if whole else None,
                rank=new if whole else None,
                resolved=len(clear) == len(others),
            )


def _turned(
    name: str, earlier: Mapping[tuple[str, frozenset[str]], PairResult], shown: Sequence[PairResult]
) -> Iterator[Change]:
    for pair in shown:
        old = earlier.get(_key(pair))
        # Gaining enough items for a first verdict of "unresolved" is no news.
        if old and old.verdict != pair.verdict and {old.verdict, pair.verdict} != {"too_few_items", "unresolved"}:
            on, was, now = f"{pair.benchmark}: " if pair.benchmark else "", old.verdict, pair.verdict
            message = f"{on}{pair.a} / {pair.b} went from {was.replace('_', ' ')} to {now.replace('_', ' ')}."
            yield Change(name, "verdict_changed", message, pair.benchmark, pair.a, pair.b, before=was, after=now)
