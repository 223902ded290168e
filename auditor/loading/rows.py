"""One benchmark's rows, fetched from DuckDB as arrays, with a number for each model, item, level and run."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from auditor.errors import InputError
from auditor_adapters.core.scores import Scores
from auditor_adapters.support import limits
from auditor_adapters.support.sql import literal
from auditor_stats.base.arrays import Floats, Ints

# Sums of squares and their products must stay finite.
LARGEST_SCORE = 1e60


class SizeBudget:
    """Counts the benchmarks of a board against the limits, since all of them are held at once."""

    def __init__(self, where: str) -> None:
        self.where, self._cells, self._pairs = where, 0, 0

    def take(self, models: int, items: int) -> None:
        self._cells += models * items
        self._pairs += models * (models - 1) // 2
        limits.MODELS.check(models, self.where)
        limits.CELLS.check(self._cells, self.where)
        limits.PAIRS.check(self._pairs, self.where)


@dataclass(frozen=True)
class ScoreRows:
    """`cell` is each score's flat position in a matrix of models x items. Items are ordered by cluster, then by id.

    `level` and `run` number each score's level and run, where there are several. `others` has the further columns
    that were asked for.
    """

    benchmark: str
    models: tuple[str, ...]
    items: NDArray[np.object_]
    cluster_sizes: Mapping[str | None, int]
    levels: tuple[str | None, ...]
    runs: tuple[str | None, ...]
    cell: Ints
    score: Floats
    level: Ints | None
    run: Ints | None
    others: Mapping[str, NDArray[Any]]
    extremes: tuple[float, float]

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.models), len(self.items)


def read_rows(scores: Scores, benchmark: str, budget: SizeBudget, others: Mapping[str, str]) -> ScoreRows:
    """`others` has SQL for each further column. The tables `model_ids` and `item_ids` stay until the next call."""
    rows = f"(from scores where benchmark = {literal(benchmark)})"
    shape = _number(scores, "model", rows), _number(scores, "item, cluster", rows)
    budget.take(*shape)
    chosen = {"cell": f"model_ids.id * {shape[1]} + item_ids.id", "score": "coalesce(score, 'nan')", **others}
    joined = f"{rows} s join model_ids using (model) join item_ids using (item)"
    factors = scores.fetch(f"select distinct level, run from {rows}")
    levels, runs = (tuple(sorted(set(names), key=lambda x: (x is None, x))) for names in zip(*factors, strict=True))
    for column, names in (("level", levels), ("run", runs)):
        if len(names) > 1:
            _number(scores, column, rows)
            chosen[column] = f"{column}_ids.id"
            joined += f" join {column}_ids on s.{column} is not distinct from {column}_ids.{column}"
    # The limit on cells keeps a position within 32 bits.
    columns = dict(zip(chosen, _arrays(scores, f"select {', '.join(chosen.values())} from {joined}"), strict=True))
    [items] = _arrays(scores, "select item from item_ids order by id")
    return ScoreRows(
        benchmark=benchmark,
        models=tuple(name for (name,) in scores.fetch("select model from model_ids order by id")),
        items=items,
        cluster_sizes=dict(scores.fetch("select cluster, count(*) from item_ids group by cluster order by min(id)")),
        levels=levels,
        runs=runs,
        cell=columns["cell"],
        score=columns["score"],
        level=columns.get("level"),
        run=columns.get("run"),
        others={name: columns[name] for name in others},
        extremes=checked_extremes(columns["score"], budget.where, benchmark),
    )


def checked_extremes(score: Floats, where: str, benchmark: str) -> tuple[float, float]:
    """The lowest and highest score, if there is one and it can be computed with."""
    extremes = float(np.fmin.reduce(score)), float(np.fmax.reduce(score))
    if math.isnan(extremes[0]):
        raise InputError(f"{where}: every score{benchmark and f' of {benchmark!r}'} is blank. Fill them in.")
    if max(map(abs, extremes)) > LARGEST_SCORE:
        raise InputError(f"{where}: a score of {max(extremes, key=abs):g} is too large to use. Rescale them.")
    return extremes


def _arrays(scores: Scores, query: str) -> list[NDArray[Any]]:
    return [np.asarray(column) for column in scores.connection.execute(query).fetchnumpy().values()]


def _number(scores: Scores, columns: str, rows: str) -> int:
    """Make a table such as `model_ids` that numbers the distinct values, ordered by the last column first."""
    names = columns.split(", ")
    [(made,)] = scores.fetch(
        f"""create or replace table {names[0]}_ids as
        select *, (row_number() over (order by {", ".join(reversed(names))}) - 1)::integer as id
        from (select distinct {columns} from {rows})"""
    )
    return int(made)
