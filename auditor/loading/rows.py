"""One benchmark's rows, fetched from DuckDB as arrays, with a number for each model, item, level and run."""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from operator import itemgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from auditor.errors import InputError
from auditor_adapters.core.scores import Scores
from auditor_adapters.support import limits
from auditor_adapters.support.groups import grouped
from auditor_adapters.support.sql import literal
from auditor_adapters.support.wording import note_names
from auditor_stats.base.arrays import Floats, Ints

# Sums of squares and their products must stay finite.
LARGEST_SCORE = 1e60
# Numbers the distinct names of each kind from 0, in one pass over the rows.
NUMBERED = """select *, (row_number() over (partition by kind order by cluster, name) - 1)::integer as id from (
    select coalesce(model, item, level, run) as name, cluster,
        case 0 when grouping(model) then 'model' when grouping(item) then 'item' when grouping(level) then 'level'
        else 'run' end as kind
    from {rows} group by grouping sets (model, (item, cluster), level, run))"""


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
    """`others` has SQL for each further column."""
    rows = f"(from scores where benchmark = {literal(benchmark)})"
    scores.fetch(f"create or replace table ids as {NUMBERED.format(rows=rows)}")
    sizes = dict(scores.fetch("select kind, count(*) from ids group by kind"))
    budget.take(sizes["model"], sizes["item"])
    # The limit on cells keeps a position within 32 bits.
    chosen = {"cell": f"model_ids.id * {sizes['item']} + item_ids.id", "score": "coalesce(score, 'nan')", **others}
    factors = [kind for kind in ("level", "run") if sizes[kind] > 1]
    chosen |= {kind: f"{kind}_ids.id" for kind in factors}
    joins = (
        f"join (select name, id from ids where kind = '{kind}') {kind}_ids "
        f"on {kind} {'is not distinct from' if kind in factors else '='} {kind}_ids.name"
        for kind in ("model", "item", *factors)
    )
    fetched = scores.connection.execute(
        f"select {', '.join(chosen.values())} from {rows} {' '.join(joins)}"
    ).fetchnumpy()
    columns = dict(zip(chosen, map(np.asarray, fetched.values()), strict=True))
    ids = grouped(scores.fetch("select kind, name, cluster from ids order by id"), itemgetter(0))
    names = {kind: tuple(name for _, name, _ in own) for kind, own in ids.items()}
    note_names(filter(None, (benchmark, *names["model"], *names["level"], *names["run"])))
    return ScoreRows(
        benchmark=benchmark,
        models=names["model"],
        items=np.array(names["item"], dtype=object),
        cluster_sizes=Counter(cluster for _, _, cluster in ids["item"]),
        levels=names["level"],
        runs=names["run"],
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
