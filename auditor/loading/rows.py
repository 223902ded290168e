"""One benchmark's rows, fetched from DuckDB as arrays, with a number for each model, item, level and run."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from auditor.errors import InputError
from auditor_adapters.core.scores import Scores
from auditor_adapters.support import limits
from auditor_adapters.support.groups import grouped
from auditor_adapters.support.sql import among
from auditor_adapters.support.wording import note_names
from auditor_stats.base.arrays import Floats, Ints

# Sums of squares and their products must stay finite.
LARGEST_SCORE = 1e60
# Numbers each benchmark's distinct names of each kind from 0, in one pass over the rows.
NUMBERED = """select *, (row_number() over (partition by benchmark, kind order by cluster, name) - 1)::integer as id,
    (count(*) over (partition by benchmark, kind))::integer as size, dense_rank() over (order by benchmark) as part
from (
    select benchmark, coalesce(model, item, level, run) as name, cluster, count(*) as scores,
        case 0 when grouping(model) then 'model' when grouping(item) then 'item' when grouping(level) then 'level'
        else 'run' end as kind
    from {rows} group by benchmark, grouping sets (model, (item, cluster), level, run))"""
# Each query passes over the whole board, so small benchmarks are fetched together, up to so many scores.
SCORES_AT_ONCE = 4_000_000
FACTORS = ("level", "run")


@dataclass(frozen=True)
class ScoreRows:
    """`cell` is each score's flat position in a matrix of models x items. Items are ordered by cluster, then by id.

    `level` and `run` number each score's level and run, where there are several. `others` has the further columns
    that were asked for. `order` gives the numbers of the kind 'model' or 'item' as they first stand in the files,
    where those have rows.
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
    order: Callable[[str], Ints | None]

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.models), len(self.items)


class _Fetched(NamedTuple):
    """Of one benchmark: its (name, cluster) of each kind in the order of their numbers, and its rows."""

    ids: Mapping[str, list[tuple[Any, ...]]]
    columns: Mapping[str, NDArray[Any]]


class RowReader:
    """Reads each of some benchmarks once, in their order. They are held against the limits before any is read.

    It keeps their names in `table`. A benchmark whose rows have changed since then needs a reader of its own.
    """

    def __init__(self, scores: Scores, benchmarks: Iterable[str], where: str, table: str = "ids") -> None:
        self.scores, self.benchmarks, self.where, self.table = scores, list(benchmarks), where, table
        scores.fetch(f"create or replace table {table} as {NUMBERED.format(rows=_of('scores', self.benchmarks))}")
        found = scores.fetch(f"select benchmark, kind, count(*), sum(scores) from {table} group by all")
        self._sizes = {(benchmark, kind): size for benchmark, kind, size, _ in found}
        self._lengths = {benchmark: length for benchmark, _, _, length in found}
        self._ahead: dict[tuple[tuple[str, str], ...], dict[str, _Fetched]] = {}
        self._check_size()

    def read(self, benchmark: str, others: Mapping[str, str]) -> ScoreRows:
        """`others` has SQL for each further column."""
        if benchmark not in self._ahead.get(key := tuple(others.items()), ()):
            self._ahead[key] = self._fetch(self._batch(benchmark), others)
        ids, columns = self._ahead[key].pop(benchmark)
        names = {kind: tuple(name for *_, name, _ in own) for kind, own in ids.items()}
        level, run = (columns[kind] if len(names[kind]) > 1 else None for kind in FACTORS)
        note_names(filter(None, (benchmark, *names["model"], *names["level"], *names["run"])))
        return ScoreRows(
            benchmark=benchmark,
            models=names["model"],
            items=np.array(names["item"], dtype=object),
            cluster_sizes=Counter(cluster for *_, cluster in ids["item"]),
            levels=names["level"],
            runs=names["run"],
            cell=columns["cell"],
            score=columns["score"],
            level=level,
            run=run,
            others={name: columns[name] for name in others},
            extremes=checked_extremes(columns["score"], self.where, benchmark),
            order=lambda kind: self._orders.get((benchmark, kind)),
        )

    def _check_size(self) -> None:
        """Cells and pairs add up, since all of a board's benchmarks are held at once."""
        shapes = [(self._sizes[name, "model"], self._sizes[name, "item"]) for name in self.benchmarks]
        limits.MODELS.check(max(models for models, _ in shapes), self.where)
        limits.CELLS.check(sum(models * items for models, items in shapes), self.where)
        limits.PAIRS.check(sum(models * (models - 1) // 2 for models, _ in shapes), self.where)

    def _batch(self, first: str) -> list[str]:
        following = self.benchmarks[self.benchmarks.index(first) :]
        totals = np.cumsum([self._lengths[name] for name in following])
        return following[: max(1, int(np.count_nonzero(totals <= SCORES_AT_ONCE)))]

    def _fetch(self, batch: list[str], others: Mapping[str, str]) -> dict[str, _Fetched]:
        ids, several = _of(self.table, batch), len(batch) > 1
        factors = [kind for kind in FACTORS if any(self._sizes[name, kind] > 1 for name in batch)]
        # The limit on cells keeps a position within 32 bits.
        chosen = {"cell": "model_ids.id * item_ids.size + item_ids.id", "score": "coalesce(score, 'nan')", **others}
        chosen |= {kind: f"{kind}_ids.id" for kind in factors} | ({"part": "model_ids.part"} if several else {})
        joins = (
            f"join (select name, id, size, part, benchmark as owner from {ids} where kind = '{kind}') {kind}_ids "
            f"on {kind} {'is not distinct from' if kind in factors else '='} {kind}_ids.name"
            + f" and benchmark = {kind}_ids.owner"
            * several
            for kind in ("model", "item", *factors)
        )
        query = f"select {', '.join(chosen.values())} from {_of('scores', batch)} {' '.join(joins)}"
        fetched = self.scores.connection.execute(query).fetchnumpy()
        columns = dict(zip(chosen, map(np.asarray, fetched.values()), strict=True))
        named = self.scores.fetch(f"select benchmark, kind, name, cluster from {ids} order by part, id")
        ids_of = grouped(named, itemgetter(0))
        parts = [columns]
        if several:
            order = np.argsort(columns.pop("part"), kind="stable")
            rows_of = np.split(order, np.cumsum([self._lengths[name] for name in ids_of])[:-1])
            parts = [{name: column[rows] for name, column in columns.items()} for rows in rows_of]
        return {
            name: _Fetched(grouped(ids_of[name], itemgetter(1)), own) for name, own in zip(ids_of, parts, strict=True)
        }

    @cached_property
    def _orders(self) -> Mapping[tuple[str, str], Ints]:
        found = self.scores.fetch(
            f"""select benchmark, kind, list(id order by place, col, id) from {self.table} join (
                select benchmark, if(grouping(model) = 0, 'model', 'item') as kind, coalesce(model, item) as name,
                    min(file * 1e12 + row) as place, coalesce(min(col), 0) as col
                from {_of("scores", self.benchmarks)} group by benchmark, grouping sets (model, item)
            ) using (benchmark, kind, name) group by all having count(place) = count(*)"""
        )
        return {(benchmark, kind): np.array(order) for benchmark, kind, order in found}


def read_rows(scores: Scores, benchmark: str, where: str, others: Mapping[str, str]) -> ScoreRows:
    """One benchmark's rows as they are now."""
    return RowReader(scores, [benchmark], where, "own_ids").read(benchmark, others)


def _of(table: str, benchmarks: Iterable[str]) -> str:
    return f"(from {table} where {among('benchmark', benchmarks)})"


def checked_extremes(score: Floats, where: str, benchmark: str) -> tuple[float, float]:
    """The lowest and highest score, if there is one and it can be computed with."""
    extremes = float(np.fmin.reduce(score)), float(np.fmax.reduce(score))
    if math.isnan(extremes[0]):
        raise InputError(f"{where}: every score{benchmark and f' of {benchmark!r}'} is blank. Fill them in.")
    if max(map(abs, extremes)) > LARGEST_SCORE:
        raise InputError(f"{where}: a score of {max(extremes, key=abs):g} is too large to use. Rescale them.")
    return extremes
