"""One benchmark's items as the small-sample statistics take them, for `compare` and `alignment`."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from auditor.errors import InputError
from auditor.model.board import Benchmark, Board
from auditor.model.items import ItemScores
from auditor.model.source import Source
from auditor_adapters.core.provenance import Notice
from auditor_adapters.support import limits
from auditor_adapters.support.names import natural_order, quoted
from auditor_stats.base.arrays import Floats
from auditor_stats.sequential.spending import Looks


@dataclass(frozen=True)
class Sample:
    """Its items are in the natural order of their ids, so that the order of the rows plays no part."""

    source: Source
    benchmark: Benchmark
    items: ItemScores
    notices: tuple[Notice, ...]
    looks: Looks | None = None

    @classmethod
    def of(cls, board: Board) -> "Sample":
        if len(names := [benchmark.name for benchmark in board.benchmarks]) > 1:
            raise InputError(f"{board.source.name} has the benchmarks {quoted(names)}. Choose one with --benchmark.")
        [benchmark], notices = board.benchmarks, list(board.notices)
        items = benchmark.scores_by_item()
        if items.human is not None and items.every_run().number.any():
            said = (
                "A label is held against the judge's mean over the item's runs, so they agree less than on one answer"
            )
            notices.append(Notice("labels_of_runs", f"{said}."))
        if items.human is None and not items.every_run().number.any():
            # The matrix says all that single runs do, in a fifth of the memory.
            items = replace(items, runs=None)
        keys = list(map(natural_order, items.ids))
        order = sorted(range(len(keys)), key=keys.__getitem__)
        looks = board.rounds.looks if board.rounds else None
        return cls(board.source, benchmark, items.of_items(np.array(order)), tuple(notices), looks)

    @cached_property
    def scores(self) -> Floats:
        """Models x levels x items, with a last axis of runs if any item was run twice."""
        runs, means = self.items.runs, self.items.values
        most = 1 if runs is None else int(runs.number.max()) + 1
        limits.JUDGED_CELLS.check(means.size * most, self.source.name)
        if runs is None or most == 1:
            return means.astype(float)
        table = np.full((means.size, most), np.nan)
        # An item that counts as wrong because it is missing has a mean and no run.
        table[:, 0] = means.ravel()
        table[runs.cell, runs.number] = runs.score
        return table.reshape(*means.shape, most)
