"""The item scores of a target as one long DataFrame."""

from typing import TYPE_CHECKING

from auditor.model.board import Board
from auditor_adapters.core.scores import Scores
from auditor_adapters.support.sql import among, literal

if TYPE_CHECKING:
    import pandas as pd

OPTIONAL = ("cluster", "run", "human", "counts")


def item_table(scores: Scores, board: Board) -> "pd.DataFrame":
    """The rows that `board` was loaded from. A column that no row fills is left out."""
    if board.votes:
        return _vote_table(scores, board)
    kept = " or ".join(f"(benchmark = {literal(b.name)} and {among('model', b.models)})" for b in board.benchmarks)
    [filled] = scores.fetch(f"select {', '.join(f'count({name})' for name in OPTIONAL)} from scores where {kept}")
    columns = ["model", "item", "score"]
    if any(benchmark.name for benchmark in board.benchmarks):
        columns.insert(0, "benchmark")
    columns += [name for name, size in zip(OPTIONAL, filled, strict=True) if size]
    order = "benchmark, model, file, row, col, length(item), item, run"
    return scores.connection.execute(f"select {', '.join(columns)} from scores where {kept} order by {order}").df()


def _vote_table(scores: Scores, board: Board) -> "pd.DataFrame":
    """In a layout that is read back as it is."""
    [(clustered,)] = scores.fetch("select count(cluster) from scores")
    columns = ["model as model_a", "rival as model_b", _winner("score", "winner")]
    if any(board.scoring):
        columns.insert(0, "benchmark")
    if board.judged:
        columns.append(_winner("human", "human"))
    if clustered:
        columns.append("cluster::bigint as cluster")
    rows = f"select {', '.join(columns)}, sum(votes)::bigint as count from scores where model != rival"
    return scores.connection.execute(f"{rows} group by all order by all").df()


def _winner(points: str, name: str) -> str:
    """The mean of several people's labels stays a number."""
    words = "when 1 then 'model_a' when 0 then 'model_b' when 0.5 then 'tie'"
    return f"case {points} {words} else {points}::varchar end as {name}"
