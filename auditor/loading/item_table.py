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
    kept = " or ".join(f"(benchmark = {literal(b.name)} and {among('model', b.models)})" for b in board.benchmarks)
    [filled] = scores.fetch(f"select {', '.join(f'count({name})' for name in OPTIONAL)} from scores where {kept}")
    columns = ["benchmark"] * any(benchmark.name for benchmark in board.benchmarks) + ["model", "item", "score"]
    columns += [name for name, size in zip(OPTIONAL, filled, strict=True) if size]
    order = "benchmark, model, file, row, col, length(item), item, run"
    return scores.connection.execute(f"select {', '.join(columns)} from scores where {kept} order by {order}").df()
