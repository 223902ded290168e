"""From rows of item scores in DuckDB to a matrix of models by items."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from auditor.errors import InputError
from auditor_adapters.core.scores import Scores
from auditor_adapters.support import limits
from auditor_adapters.support.sql import literal
from auditor_stats.base.arrays import Bools, Floats, Ints, batches
from auditor_stats.paired.runs import average_runs

# Sums of squares and their products must stay finite.
LARGEST_SCORE = 1e60


@dataclass(frozen=True)
class ScoreMatrix:
    """One benchmark's scores, with NaN for a missing item. Columns are ordered by cluster and then by id.

    `noise` is the sampling variance of each score, where items were run more than once. `human` has the labels.
    """

    models: tuple[str, ...]
    clusters: tuple[str, ...]
    cluster_of: Ints
    values: NDArray[np.floating[Any]]
    noise: Floats | None
    extremes: tuple[float, float]
    blanks: int
    human: Floats | None = None

    @property
    def cluster_sizes(self) -> Ints:
        return np.bincount(self.cluster_of)

    def of_models(self, keep: Bools) -> "ScoreMatrix":
        models = tuple(model for model, kept in zip(self.models, keep, strict=True) if kept)
        noise, human = (None if table is None else table[keep] for table in (self.noise, self.human))
        return replace(self, models=models, values=self.values[keep], noise=noise, human=human)

    def of_items(self, keep: Bools) -> "ScoreMatrix":
        left, cluster_of = np.unique(self.cluster_of[keep], return_inverse=True)
        return replace(
            self,
            clusters=tuple(self.clusters[g] for g in left) if self.clusters else (),
            cluster_of=cluster_of,
            values=self.values[:, keep],
            noise=None if self.noise is None else self.noise[:, keep],
            human=None if self.human is None else self.human[:, keep],
        )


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
    """One benchmark's rows. `cell` is each score's flat position in a matrix of this `shape`.

    The tables `model_ids` and `item_ids` name those positions until the next benchmark is read.
    """

    benchmark: str
    shape: tuple[int, int]
    cell: Ints
    score: Floats
    extremes: tuple[float, float]
    runs: int
    run: Ints | None
    human: Floats | None


def read_rows(scores: Scores, benchmark: str, room: SizeBudget, *, labelled: bool = False) -> ScoreRows:
    rows = f"(from scores where benchmark = {literal(benchmark)})"
    shape = _number(scores, "model", rows), _number(scores, "item, cluster", rows)
    room.take(*shape)
    runs = _number(scores, "run", rows)
    cells = _fetch_cells(scores, rows, shape[1], with_runs=runs > 1, labelled=labelled)
    cell, score = cells["cell"], cells["score"]
    extremes = check_scores(score, room.where, benchmark)
    return ScoreRows(benchmark, shape, cell, score, extremes, runs, cells.get("run"), cells.get("human"))


def check_once_each(scores: Scores, rows: ScoreRows) -> None:
    """Refuse an item in two clusters, and a repeated score."""
    for (item,) in scores.fetch("select item from item_ids group by item having count(*) > 1 order by 1 limit 1"):
        lacking = scores.fetch(f"select 1 from item_ids where item = {literal(item)} and cluster is null")
        raise scores.cluster_error(rows.benchmark, None if lacking else item)
    positions = rows.cell if rows.run is None else rows.cell.astype(np.intp) * rows.runs + rows.run
    if _has_repeat(positions, rows.shape[0] * rows.shape[1] * rows.runs):
        raise scores.repeat_error()


def matrix_of(scores: Scores, rows: ScoreRows, where: str, *, blank_as: float | None = None) -> ScoreMatrix:
    """Refuses an item that lacks its cluster. `blank_as` fills blank runs, which would leave their item's mean."""
    cell, score, shape, repeated = rows.cell, rows.score, rows.shape, rows.run is not None
    clusters, cluster_of = _clusters(scores, rows.benchmark)
    blank, extremes, human = np.isnan(score), rows.extremes, None
    if rows.human is not None:
        labels = np.where(blank, np.nan, rows.human)
        human = _fill(cell, labels, shape, repeated=repeated)[0].astype(float)
        # Ratings from 1 to 5 are not shares, even if the judge only ever gave 1.
        extremes = check_scores(np.append(labels, extremes), where, rows.benchmark)
    if blank_as is not None:
        score = np.where(blank, blank_as, score)
    values, noise = _fill(cell, score, shape, repeated=repeated)
    names = tuple(name for (name,) in scores.fetch("select model from model_ids order by id"))
    return ScoreMatrix(names, clusters, cluster_of, values, noise, extremes, int(np.count_nonzero(blank)), human)


def _fetch_cells(scores: Scores, rows: str, items: int, *, with_runs: bool, labelled: bool) -> dict[str, NDArray[Any]]:
    """Each score with its flat position in the matrix. The limit on cells keeps that within 32 bits."""
    chosen = [f"model_ids.id * {items} + item_ids.id as cell", "coalesce(score, 'nan') as score"]
    joined = f"{rows} s join model_ids using (model) join item_ids using (item)"
    if with_runs:
        chosen.append("run_ids.id as run")
        joined += " join run_ids on s.run is not distinct from run_ids.run"
    if labelled:
        chosen.append("coalesce(human, 'nan') as human")
    fetched = scores.connection.execute(f"select {', '.join(chosen)} from {joined}").fetchnumpy()
    return {name: np.asarray(column) for name, column in fetched.items()}


def check_scores(score: Floats, where: str, benchmark: str) -> tuple[float, float]:
    """The lowest and highest score, if there is one and it can be computed with."""
    extremes = float(np.fmin.reduce(score)), float(np.fmax.reduce(score))
    if math.isnan(extremes[0]):
        raise InputError(f"{where}: every score{benchmark and f' of {benchmark!r}'} is blank. Fill them in.")
    if max(map(abs, extremes)) > LARGEST_SCORE:
        raise InputError(f"{where}: a score of {max(extremes, key=abs):g} is too large to use. Rescale them.")
    return extremes


def _number(scores: Scores, columns: str, rows: str) -> int:
    """Make a table such as `model_ids` that numbers the distinct values, ordered by the last column first."""
    names = columns.split(", ")
    [(made,)] = scores.fetch(
        f"""create or replace table {names[0]}_ids as
        select *, (row_number() over (order by {", ".join(reversed(names))}) - 1)::integer as id
        from (select distinct {columns} from {rows})"""
    )
    return int(made)


def _clusters(scores: Scores, benchmark: str) -> tuple[tuple[str, ...], Ints]:
    sizes = dict(scores.fetch("select cluster, count(*) from item_ids group by cluster order by min(id)"))
    if None in sizes and len(sizes) > 1:
        raise scores.cluster_error(benchmark, None)
    return () if None in sizes else tuple(sizes), np.repeat(np.arange(len(sizes)), list(sizes.values()))


def _has_repeat(positions: Ints, size: int) -> bool:
    if size > 8 * len(positions):
        return len(np.unique(positions)) < len(positions)
    seen = np.zeros(size, dtype=bool)
    seen[positions] = True
    return int(np.count_nonzero(seen)) < len(positions)


def _fill(
    cell: Ints, score: Floats, shape: tuple[int, int], *, repeated: bool
) -> tuple[NDArray[np.floating[Any]], Floats | None]:
    if repeated:
        scored = ~np.isnan(score)
        means, noise = average_runs(cell[scored], score[scored], shape)
        return means, None if np.isnan(noise).all() else noise
    with np.errstate(over="ignore"):
        parts = (score[batch] for batch in batches(len(score), 1))
        narrow = all(((part.astype(np.float32) == part) | np.isnan(part)).all() for part in parts)
    values: NDArray[Any] = np.full(shape[0] * shape[1], np.nan, dtype=np.float32 if narrow else np.float64)
    values[cell] = score
    return values.reshape(shape), None
