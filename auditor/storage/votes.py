"""A board of votes in the store: counts, with numbers for clusters and no text."""

from auditor_adapters.support.sql import literal

# What votes are counted by, as `Scores` calls it.
COUNTED_BY = "benchmark, model, rival, score, human, cluster, traits"
COLUMNS = (*COUNTED_BY.split(", "), "votes")
COUNTED = f"(select {COUNTED_BY}, sum(votes)::bigint as votes from scores where model != rival group by all)"


def votes_at(board: str, snapshot: int | str) -> str:
    """SQL for a snapshot's counts, to follow FROM."""
    return f"""store.vote_history where board = {literal(board)} and added_in <= {snapshot}
        and (removed_in is null or removed_in > {snapshot})"""


def writing(board: str, snapshot: int) -> tuple[str, str]:
    """SQL that ends the stored counts that are gone, and SQL that adds the new ones. Each counts its rows."""
    same = " and ".join(f"h.{column} is not distinct from s.{column}" for column in COLUMNS)
    current = f"h.board = {literal(board)} and h.removed_in is null"
    return (
        f"""update store.vote_history h set removed_in = {snapshot}
        where {current} and not exists (from {COUNTED} s where {same})""",
        f"""insert into store.vote_history select {literal(board)}, *, {snapshot}, null from {COUNTED} s
        where not exists (from store.vote_history h where {current} and {same})""",
    )


def changes_between(board: str, old: int, new: int) -> str:
    """SQL for the votes of each pair and outcome, `before` and `after`. Voters and labels play no part."""
    sides = (f"select *, {after} as is_new from {votes_at(board, at)}" for at, after in ((old, False), (new, True)))
    return f"""(select benchmark, least(model, rival) as a, greatest(model, rival) as b,
        if(model < rival, score, 1 - score) as points, coalesce(sum(votes) filter (not is_new), 0) as before,
        coalesce(sum(votes) filter (is_new), 0) as after from ({" union all ".join(sides)}) group by all)"""


def losses(board: str) -> str:
    """SQL for each (benchmark, model, snapshot) in which a vote that was there changed or went."""
    own = f"from store.vote_history where board = {literal(board)}"
    return f"""select distinct benchmark, unnest([a, b]), snapshot from (
        select benchmark, least(model, rival) as a, greatest(model, rival) as b,
            if(model < rival, score, 1 - score) as points, snapshot
        from (select *, added_in as snapshot, votes as gained {own}
            union all select *, removed_in, -votes {own} and removed_in is not null)
        group by all having sum(gained) < 0)"""
