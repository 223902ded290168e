"""What changed in a board's audit between two snapshots: who passed whom, and which verdicts turned."""

from collections.abc import Iterator, Sequence

from auditor.analyses.audit.records import PairResult
from auditor.rankings.calls import BEATS, call_words, varies_under
from auditor.workflows.watch.audited import Audited, pair_key
from auditor.workflows.watch.results import Change
from auditor.workflows.watch.score_changes import benchmark_prefix
from auditor_adapters.core.provenance import UNNAMED
from auditor_adapters.support.groups import grouped
from auditor_adapters.support.names import listing


def rank_changes(name: str, old: Audited, new: Audited, *, whole: bool, only: str | None) -> list[Change]:
    """Ranks are given only where the boards are `whole`. `only` keeps the changes that involve that model."""
    return [*_moves(name, old, new, whole, only), *_turned(name, old, new, only)]


def _moves(name: str, old: Audited, new: Audited, whole: bool, only: str | None) -> Iterator[Change]:
    """Only passing another model is a move, so that one newcomer does not move everyone below it."""
    passed = {
        benchmark: _passed(old.orders[benchmark], order, new.criteria.top or len(order))
        for benchmark, order in new.orders.items()
        if benchmark in old.orders
    }
    pairs = new.pairs(
        {
            benchmark: [(model, other) for model, below in own.items() for other in below]
            for benchmark, own in passed.items()
        }
    )
    for benchmark, own in passed.items():
        for model, below in own.items():
            leads = {other: pairs[pair_key(benchmark, model, other)] for other in below if only in (None, model, other)}
            # A tie is ordered by name, and passes nobody.
            others = [other for other, lead in leads.items() if lead.gap != 0]
            if not others:
                continue
            clear = [other for other in others if leads[other].verdict == "resolved" and not leads[other].reversed]
            called = _called(new, benchmark, [leads[other] for other in others])
            was, now = old.orders[benchmark].index(model) + 1, new.orders[benchmark].index(model) + 1
            ranks = f" (rank {was} to {now})" if whole else ""
            move = f"{model} passed {listing(others, 3)}{ranks}."
            yield Change(
                board=name,
                kind="rank_moved",
                message=f"{benchmark_prefix(benchmark)}{move} {called}",
                benchmark=benchmark or None,
                model=model,
                count=len(others),
                rank_before=was if whole else None,
                rank=now if whole else None,
                resolved=clear == others,
            )


def _passed(before: Sequence[str], after: Sequence[str], top: int) -> dict[str, list[str]]:
    """Whom each model that rose has passed, where it is in the top now or they were then."""
    was = {model: rank for rank, model in enumerate(before)}
    now = {model: rank for rank, model in enumerate(after) if model in was}
    # Among the models of both snapshots, so that one that came or went lifts or sinks nobody.
    place_before = {model: place for place, model in enumerate(model for model in before if model in now)}
    passed = {}
    for place, (model, rank) in enumerate(now.items()):
        ahead = before[: was[model]] if rank < top else before[: min(was[model], top)]
        if place < place_before[model] and (others := [other for other in ahead if other in now and now[other] > rank]):
            passed[model] = others
    return passed


def _call_of(board: Audited, benchmark: str, pair: PairResult) -> str:
    if pair.call == "depends":
        return "a call that depends on the items"
    if pair.call == "too_few_items":
        return f"on too few {board.ranking(benchmark).words.items} to call"
    return call_words(pair.call, varies_under(pair, board.criteria.lenses), board.ranking(benchmark).cluster_noun)


def _called(board: Audited, benchmark: str, leads: Sequence[PairResult]) -> str:
    def words(pair: PairResult) -> str:
        call = _call_of(board, benchmark, pair)
        return f"{call}, but the other way" if pair.reversed and pair.call in BEATS else call

    calls = grouped(leads, words)
    if len(calls) == 1:
        return f"The move is {words(leads[0])}."
    return (
        f"Its lead is {listing(f'{call} over {listing((pair.b for pair in own), 3)}' for call, own in calls.items())}."
    )


def _turned(name: str, old: Audited, new: Audited, only: str | None) -> Iterator[Change]:
    shown = [pair for pair in new.result.pairs if only in (None, pair.a, pair.b)]
    earlier = old.pairs(
        {on: [(pair.a, pair.b) for pair in shown if (pair.benchmark or UNNAMED) == on] for on in new.orders}
    )
    for pair in shown:
        then = earlier.get(pair_key(pair.benchmark, pair.a, pair.b))
        # Gaining enough items for a first verdict of "unresolved" is no news.
        if then and then.verdict != pair.verdict and {then.verdict, pair.verdict} != {"too_few_items", "unresolved"}:
            was, now = then.verdict, pair.verdict
            turn = f"went from {was} to {now}".replace("_", " ")
            call = _call_of(new, pair.benchmark or UNNAMED, pair)
            said = f"The gap between {pair.a} and {pair.b} is {call}. By the stricter checks it {turn}."
            message = benchmark_prefix(pair.benchmark) + said
            yield Change(name, "verdict_changed", message, pair.benchmark, pair.a, pair.b, before=was, after=now)
