"""One benchmark's item scores, with the ids of its models and items."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from auditor_stats.base.arrays import Bools, Floats, Ints

if TYPE_CHECKING:
    from scipy.sparse import csr_array


@dataclass(frozen=True)
class Runs:
    """Every score before an item's runs are averaged, ordered by `cell`, its flat position in the matrix.

    `place` sorts the scores as the files have them. `facts` are other columns that were asked for, as text.
    Where `human` is a mean of several people's labels, `ratings` has a row of those, in no person's order.
    """

    cell: Ints
    name: NDArray[np.object_]
    score: Floats
    human: Floats
    place: Floats
    facts: Mapping[str, NDArray[np.object_]]
    ratings: Floats | None = None

    def moved(self, cell: Ints) -> "Runs":
        """The runs in their new cells, without those whose cell is −1."""
        kept = np.argsort(cell, kind="stable")[np.count_nonzero(cell < 0) :]
        facts = {name: column[kept] for name, column in self.facts.items()}
        ratings = None if self.ratings is None else self.ratings[kept]
        return Runs(cell[kept], self.name[kept], self.score[kept], self.human[kept], self.place[kept], facts, ratings)

    @property
    def number(self) -> Ints:
        """Each run's number in its cell, from 0."""
        return np.arange(len(self.cell)) - np.searchsorted(self.cell, self.cell)


class RunTable(NamedTuple):
    """One model's runs that each have most of its items. `scores` is runs x items, with NaN for what is missing."""

    names: tuple[str, ...]
    scores: Floats


@dataclass(frozen=True)
class ItemScores:
    """The matrices are models x levels x items, averaged over runs, with NaN for what is missing.

    Without a second factor there is one level, and `levels` is empty. `noise` is the sampling variance of each
    score, where items were run more than once. `human` has the labels, and `second` a second metric. `runs` is
    kept only for work that needs it, since it takes several times the memory. `run_tables` has the models with
    two or more large runs. `counts` has a row for each cell, under a corpus metric, whose `values` are the scores of
    items by themselves and must not be averaged.
    """

    models: tuple[str, ...]
    levels: tuple[str, ...]
    ids: NDArray[np.object_]
    clusters: tuple[str, ...]
    cluster_of: Ints
    values: NDArray[np.floating[Any]]
    noise: Floats | None = None
    human: Floats | None = None
    second: Floats | None = None
    runs: Runs | None = None
    run_tables: Mapping[str, RunTable] = field(default_factory=dict)
    counts: "csr_array | None" = None

    @property
    def absent(self) -> Bools:
        """An item that lacks either metric is missing."""
        return np.asarray(np.isnan(self.values if self.second is None else self.values + self.second))

    def scores_of(self, model: str) -> NDArray[np.floating[Any]]:
        """Without the items that it lacks."""
        own = self.values[self.models.index(model)]
        return np.asarray(own[~np.isnan(own)])

    def of_models(self, kept: Ints) -> "ItemScores":
        return replace(self._taken(kept, axis=0), models=tuple(self.models[i] for i in kept))

    def of_items(self, kept: Ints) -> "ItemScores":
        left, cluster_of = np.unique(self.cluster_of[kept], return_inverse=True)
        clusters = tuple(self.clusters[g] for g in left) if self.clusters else ()
        tables = {model: RunTable(names, scores[:, kept]) for model, (names, scores) in self.run_tables.items()}
        taken = self._taken(kept, axis=2)
        return replace(taken, ids=self.ids[kept], clusters=clusters, cluster_of=cluster_of, run_tables=tables)

    def every_run(self) -> Runs:
        if self.runs is None:
            raise TypeError("This board was loaded without its runs.")
        return self.runs

    def item_counts(self) -> "csr_array":
        if self.counts is None:
            raise TypeError("Only a corpus metric has counts.")
        return self.counts

    def judged(self) -> tuple[Floats, Floats]:
        """The judge's scores and the labels, with a row for each model at each level."""
        if self.human is None:
            raise TypeError("This board was loaded without labels.")
        return self.values.reshape(-1, len(self.ids)).astype(float), self.human.reshape(-1, len(self.ids))

    def _taken(self, kept: Ints, axis: int) -> "ItemScores":
        values, runs, counts = self.values.take(kept, axis), self.runs, self.counts
        noise, human, second = (
            None if x is None else x.take(kept, axis) for x in (self.noise, self.human, self.second)
        )
        if runs is not None or counts is not None:
            old_cell = np.arange(self.values.size).reshape(self.values.shape).take(kept, axis).ravel()
            counts = None if counts is None else counts[old_cell]
        if runs is not None:
            new_cell = np.full(self.values.size, -1)
            new_cell[old_cell] = np.arange(values.size)
            runs = runs.moved(new_cell[runs.cell])
        return replace(self, values=values, noise=noise, human=human, second=second, runs=runs, counts=counts)
