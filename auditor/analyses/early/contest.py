"""One benchmark's scores in the order's order, and what they decide."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from auditor.analyses.early.baseline import score_range
from auditor.loading.sides import Sides
from auditor.model.board import Benchmark, about
from auditor_adapters.core.provenance import Notice
from auditor_adapters.support.names import count
from auditor_stats.base.arrays import Floats
from auditor_stats.sequential.early_stopping import ROUNDING, Race, Stop, batch_size, predictors


class Contest:
    """`ids` are the baseline's items in the order to run. `margin` is in score units."""

    def __init__(
        self, benchmark: Benchmark, sides: Sides, ids: Sequence[str], margin: float, alphas: tuple[float, float]
    ) -> None:
        self.benchmark, self.sides, self.ids = benchmark, sides, ids
        self.items = items = benchmark.scores_by_item()
        place = {item: i for i, item in enumerate(items.ids)}
        self.columns = np.array([place[item] for item in ids])
        ordered = items.values[:, 0, self.columns].astype(float)
        self.old, self.new = ordered[items.models.index(sides.old)], self._finished()[self.columns]
        self.lacking = np.flatnonzero(np.isnan(self.new))
        self.seen = int(self.lacking[0]) if len(self.lacking) else len(ids)
        # A model that lacks items may have been stopped in this order, and would then tell which items come next.
        others = ordered[~np.isnan(ordered).any(axis=1) & [m not in (sides.old, sides.new) for m in items.models]]
        self.helpers = len(others)
        worst, best = score_range(benchmark, sides.board.source.name)[:: benchmark.sign]
        new, old, others = ((scores - worst) / (best - worst) for scores in (self.new[: self.seen], self.old, others))
        self.race = Race(new, predictors(old, others), self._weights(), margin / abs(best - worst))
        early, settled = self.race.stop(*alphas), self.race.settled()
        # An early decision is rarely wrong. Where later items have proved it so, they count.
        self.overturned = early.side * settled.side < 0
        self.stop: Stop = settled if self.overturned else early

    @property
    def is_worse(self) -> bool:
        """A tie fails `--require better` too."""
        lenient = replace(self.race, margin=self.race.margin + 2 * ROUNDING)
        return self.stop.side < 0 and (not self.stop.certain or lenient.settled().side < 0)

    def next_items(self) -> list[str]:
        """The items that are lacking, up to the next point at which to ask."""
        end = self.seen + batch_size(self.seen, len(self.ids))
        return [self.ids[i] for i in self.lacking[self.lacking < end]]

    @property
    def used(self) -> Benchmark:
        """The benchmark with only the items that the decision rests on."""
        kept = self.items.of_items(np.sort(self.columns[: self.stop.items]))
        return Benchmark.of(self.benchmark.name, kept, self.benchmark.scoring, self.benchmark.extremes)

    def scores_so_far(self) -> tuple[float, float]:
        used = slice(self.stop.items)
        old, new = (np.average(scores[used], weights=self.race.weights[used]) for scores in (self.old, self.new))
        return float(old), float(new)

    def notices(self) -> Iterator[Notice]:
        return (about(self.benchmark.name, notice) for notice in self._notices())

    def _notices(self) -> Iterator[Notice]:
        run = ~np.isnan(self.new)
        if beyond := np.count_nonzero(~np.isnan(np.delete(self._new_scores, self.columns))):
            said = f"NEW has {count(int(beyond), 'item')} that OLD lacks. Only the order's items count."
            yield Notice("outside_order", said)
        if self.overturned:
            yield Notice("overturned", "An earlier part of the order gave the opposite answer, by bad luck.")
        # A batch for lm-evaluation-harness may hold a task's first item before its turn.
        run[np.unique(self.items.cluster_of[self.columns], return_index=True)[1]] = False
        if not self.stop.side and (waiting := int(np.count_nonzero(run[self.seen :]))):
            yield Notice(
                "order_broken",
                f"NEW has no finished score for {self.ids[self.seen]!r}, number {self.seen + 1:,} of the order, so "
                f"{count(waiting, 'later item waits', 'later items wait')}. The next batch has it. If it is run and "
                "stays blank, count blanks as wrong with --missing wrong.",
            )

    @cached_property
    def _new_scores(self) -> Floats:
        if self.sides.new not in self.items.models:
            return np.full(len(self.items.ids), np.nan)
        return np.asarray(self.items.values[self.items.models.index(self.sides.new), 0], dtype=float)

    def _finished(self) -> Floats:
        """An item with fewer runs than most must wait, since the runs that end first are no random ones."""
        if (table := self.items.run_tables.get(self.sides.new)) is None:
            return self._new_scores
        runs = np.count_nonzero(~np.isnan(table.scores), axis=0)
        return np.where((runs > 0) & (runs < np.median(runs[runs > 0])), np.nan, self._new_scores)

    def _weights(self) -> Floats:
        if not self.benchmark.macro:
            return np.ones(len(self.ids))
        clusters = self.items.cluster_of[self.columns]
        shares = 1 / np.bincount(clusters)[clusters]
        return np.asarray(shares / shares.mean())
