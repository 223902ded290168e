"""What a baseline must be like, for a new model to be held against it before that has run all items."""

import numpy as np

from auditor.errors import InputError, OptionError
from auditor.model.board import Benchmark, Board
from auditor.options.read import ReadOptions

WHOLE = "Or run all items, and use `diff` without --order."


def check_reading(reading: ReadOptions) -> None:
    if reading.match == "row":
        raise OptionError("--match row cannot pair a batch with the baseline, since its rows differ. Give items ids.")
    if reading.missing == "common":
        raise OptionError("--missing common would let the new run choose the items of an order. Leave it out.")
    if reading.judged:
        raise OptionError("Stopping early cannot correct a judge by labels. Leave out --human and --labels.")


def check_baseline(board: Board) -> None:
    name = board.source.name
    for benchmark in board.benchmarks:
        if benchmark.item_scores is None:
            raise InputError(f"{name} holds sums and no items, so there is nothing to put in order. Give its table.")
        if benchmark.scoring.weighted:
            raise InputError(
                f"The scores of {benchmark.name or name} carry weights that depend on all its items, so those of a "
                f"batch would differ. Choose another --metric. {WHOLE}"
            )
        score_range(benchmark, name)


def scored_items(benchmark: Benchmark, model: str) -> list[str]:
    items = benchmark.scores_by_item()
    return list(items.ids[~np.isnan(items.values[items.models.index(model), 0])]) if model in items.models else []


def score_range(benchmark: Benchmark, where: str) -> tuple[float, float]:
    if benchmark.range is None:
        raise InputError(
            f"The scores of {benchmark.name or where} have no known limits, so one item that is not run could undo "
            f"any lead. Give --range LOW HIGH. {WHOLE}"
        )
    return benchmark.range
