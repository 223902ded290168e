"""Questions about how a board's scores differ between snapshots, and what checks remember."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from auditor.model.claim import Look
from auditor.storage import votes
from auditor.storage.database import Store
from auditor_adapters.support.sql import among, double, literal


class Difference(NamedTuple):
    """Of one model on one benchmark. Scores that came or went with their items are not counted."""

    benchmark: str
    model: str
    before: int
    after: int
    added: int
    removed: int
    revised: int


def differences(store: Store, board: str, old: int, new: int) -> list[Difference]:
    if store.holds_votes(board):
        rows = store.fetch(
            f"""select benchmark, model, sum(before), sum(after), 0, 0, 0
            from (select *, unnest([a, b]) as model from {votes.changes_between(board, old, new)})
            group by all order by all"""
        )
        return [Difference(*row) for row in rows]
    rows = store.fetch(
        f"""with old as (from {store.rows_at(board, old)}), new as (from {store.rows_at(board, new)}),
        kept as (select benchmark, item from old intersect select benchmark, item from new),
        cells as (
            select coalesce(o.benchmark, n.benchmark) as benchmark, coalesce(o.model, n.model) as model,
            coalesce(o.item, n.item) as item, o.score as before, n.score as after,
            o.counts != n.counts as recounted
            from old o full join new n on (o.benchmark, o.model, o.item, coalesce(o.run, ''))
                = (n.benchmark, n.model, n.item, coalesce(n.run, '')))
        select benchmark, model, count(before), count(after),
            count(kept.item) filter (before is null and after is not null),
            count(kept.item) filter (before is not null and after is null),
            count(*) filter (before != after or (recounted and before = after))
        from cells left join kept using (benchmark, item) group by all order by all"""
    )
    return [Difference(*row) for row in rows]


def items_apart(store: Store, board: str, here: int, not_there: int, ignored: Sequence[str]) -> dict[str, int]:
    """For each benchmark, the items that one snapshot has and another lacks, other than through `ignored` models."""
    if store.holds_votes(board):
        more = f"from {votes.changes_between(board, not_there, here)} where after > before"
        return dict(store.fetch(f"select benchmark, sum(after - before) {more} group by all order by all"))
    others = f"not list_contains([{', '.join(map(literal, ignored))}]::varchar[], model)"
    return dict(
        store.fetch(
            f"""select benchmark, count(*) from (
            select benchmark, item from (from {store.rows_at(board, here)}) where {others}
            except select benchmark, item from {store.rows_at(board, not_there)}) group by all order by all"""
        )
    )


def revisions(store: Store, board: str) -> list[tuple[str, str, int]]:
    """Each (benchmark, model, snapshot) in which a score that was there changed or went.

    Rows that only left with a model that could not be read, and came back the same, are no revision.
    """
    if store.holds_votes(board):
        return store.fetch(votes.losses(board))
    return store.fetch(
        f"""with own as (from {store.history} where board = {literal(board)} and score is not null)
        select distinct benchmark, model, removed_in from own gone
        where removed_in is not null and not exists (
            from own back where back.added_in >= gone.removed_in and back.score = gone.score
            and back.counts is not distinct from gone.counts
            and (back.benchmark, back.model, back.item, coalesce(back.run, ''))
                = (gone.benchmark, gone.model, gone.item, coalesce(gone.run, ''))
            and (back.added_in = gone.removed_in or gone.removed_in in (
                select id from store.snapshots where board = {literal(board)} and partial)))"""
    )


def recall(store: Store, board: str) -> dict[str, Any]:
    found = store.fetch(f"select state from store.checks where board = {literal(board)}")
    return dict(json.loads(found[0][0])) if found else {}


def looks(store: Store, board: str) -> dict[str, list[Look]]:
    """Of each claim, by the claim as JSON, from first to last."""
    found: dict[str, list[Look]] = {}
    for claim, *look in store.fetch(
        f"select claim, {', '.join(Look._fields)} from store.claim_looks where board = {literal(board)} order by size"
    ):
        found.setdefault(claim, []).append(Look(*look))
    return found


def remember(
    store: Store,
    board: str,
    state: Mapping[str, Any],
    news: str | None,
    looks: Mapping[str, Sequence[Look]] | None = None,
) -> None:
    """All is written together, so that a change or a look is neither lost nor found twice."""
    with store.transaction():
        for claim, own in (looks or {}).items():
            store.fetch(f"delete from store.claim_looks where board = {literal(board)} and claim = {literal(claim)}")
            rows = [
                ", ".join([*map(literal, (board, claim, *look[:2])), *(double(float(x)) for x in look[2:])])
                for look in own
            ]
            if rows:
                store.fetch(f"insert into store.claim_looks values ({'), ('.join(rows)})")
        store.fetch(f"insert or replace into store.checks values ({literal(board)}, {literal(json.dumps(state))})")
        if news:
            store.fetch(
                f"""insert into store.outbox
                select coalesce(max(id), 0) + 1, {literal(board)}, {literal(news)} from store.outbox"""
            )


def unsent(store: Store, boards: Sequence[str]) -> dict[int, str]:
    return dict(store.fetch(f"select id, message from store.outbox where {among('board', boards)} order by id"))


def keep_unsent(store: Store, rests: Mapping[int, str]) -> None:
    """Leave of each message what has not been sent, if anything."""
    with store.transaction():
        for number, rest in rests.items():
            change = f"update store.outbox set message = {literal(rest)}" if rest else "delete from store.outbox"
            store.fetch(f"{change} where id = {number}")
