"""The items that changed on one benchmark: how many, and which."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from auditor.analyses.diff.records import ChangedItem, ItemOutcome
from auditor.model.board import Benchmark
from auditor_adapters.core.texts import Texts
from auditor_adapters.support.names import natural_order
from auditor_stats.base.arrays import Bools, Floats
from auditor_stats.base.rounding import with_copies_restored
from auditor_stats.corpus.jackknife import swap_effects
from auditor_stats.paired.flips import flips


class Counts(NamedTuple):
    """The last two apply only where items were run more than once."""

    broken: int | None
    fixed: int | None
    unsteady: int | None = None
    by_chance: float | None = None


class ItemChanges:
    def __init__(self, benchmark: Benchmark, old: str, new: str) -> None:
        self.benchmark, self.items = benchmark, benchmark.scores_by_item()
        self.rows = [self.items.models.index(model) for model in (old, new)]
        old_runs, new_runs = self._compared(old, new)
        self.repeated = len(old_runs) + len(new_runs) > 2
        both = with_copies_restored(np.vstack([old_runs, new_runs]).astype(float))
        found = flips(both[: len(old_runs)], both[len(old_runs) :])
        self.lead, self.chance = benchmark.sign * found.change, found.chance
        self.marked: dict[ItemOutcome, Bools] = {
            "broken": found.steady & (self.lead < 0),
            "fixed": found.steady & (self.lead > 0),
            "unsteady": ~found.steady & (np.abs(self.lead) > 0),
        }

    def counts(self, cluster: str | None = None) -> Counts:
        own = slice(None) if cluster is None else self._spans[cluster]
        broken, fixed, unsteady = (int(marked[own].sum()) for marked in self.marked.values())
        return (
            Counts(broken, fixed, unsteady, float(self.chance[own].sum())) if self.repeated else Counts(broken, fixed)
        )

    def changed(self) -> Iterator[ChangedItem]:
        """The broken items first, and of each kind the largest changes first."""
        items = self.items
        for outcome, marked in self.marked.items():
            for i in sorted(
                np.flatnonzero(marked).tolist(), key=lambda i: (-abs(self.lead[i]), natural_order(str(items.ids[i])))
            ):
                rose = self.benchmark.sign * self.lead[i] > 0
                old, new = self._texts(self.rows[0], i, highest=not rose), self._texts(self.rows[1], i, highest=rose)
                yield ChangedItem(
                    benchmark=self.benchmark.name or None,
                    cluster=items.clusters[items.cluster_of[i]] if items.clusters else None,
                    item=items.ids[i],
                    outcome=outcome,
                    old=float(items.values[self.rows[0], 0, i]),
                    new=float(items.values[self.rows[1], 0, i]),
                    question=new.question or old.question,
                    target=new.reference or old.reference,
                    old_answer=old.answer,
                    new_answer=new.answer,
                )

    def _compared(self, old: str, new: str) -> tuple[Floats, Floats]:
        """Under a corpus metric, an item's change is what its new answer alone would do to the old score."""
        if self.items.counts is None:
            return self._runs(old, self.rows[0]), self._runs(new, self.rows[1])
        size, shared = len(self.items.ids), np.flatnonzero(~self.items.absent[self.rows, 0].any(axis=0))
        before, after = np.zeros((1, size)), np.full((1, size), np.nan)
        if len(shared):
            counts = (self.items.counts[row * size + shared] for row in self.rows)
            after[0, shared] = swap_effects(self.benchmark.scoring.metric or "", *counts)
        return before, after

    def _runs(self, model: str, row: int) -> Floats:
        table = self.items.run_tables.get(model)
        if table is None:
            return np.asarray(self.items.values[row], dtype=float)
        # An item that only small runs have is in no table, and counts as one run.
        scores = table.scores.copy()
        scores[0] = np.where(np.isnan(scores).all(axis=0), self.items.values[row, 0], scores[0])
        return scores

    @cached_property
    def _spans(self) -> dict[str, slice]:
        edges = np.searchsorted(self.items.cluster_of, np.arange(len(self.items.clusters) + 1))
        return dict(zip(self.items.clusters, map(slice, edges[:-1], edges[1:]), strict=True))

    def _texts(self, row: int, item: int, *, highest: bool) -> Texts:
        """Of several runs, those of the one that shows the change best."""
        runs = self.items.runs
        if runs is None or not runs.facts:
            return Texts()
        cell = row * len(self.items.ids) + item
        first, end = np.searchsorted(runs.cell, [cell, cell + 1])
        scores = runs.score[first:end] if highest else -runs.score[first:end]
        if first == end:
            return Texts()
        run = first + np.argmax(np.nan_to_num(scores, nan=-np.inf))
        return Texts(*(runs.facts[name][run] for name in Texts._fields))
