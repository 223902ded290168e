"""Issuing an order."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from auditor.analyses.early.baseline import check_baseline, check_reading, scored_items
from auditor.analyses.early.batches import write_batch
from auditor.analyses.early.order_file import by_turns, shuffled, write_order
from auditor.analyses.early.result import Order
from auditor.errors import InputError, OptionError
from auditor.loading.sides import open_baseline
from auditor.model.board import Benchmark
from auditor.options.read import ReadOptions
from auditor.options.values import whole_number
from auditor_adapters.support.groups import grouped
from auditor_adapters.support.names import quoted


def issue_order(baseline: Any, path: Path, seed: int, first: int | None, reading: ReadOptions) -> Order:
    first = None if first is None else whole_number("first", first, least=1)
    if path.suffix.lower() != ".csv":
        raise OptionError(f"An order is a CSV file, so its name must end in .csv, unlike {path}.")
    if path.exists():
        raise InputError(f"{path} exists, and a run may be following it, so it is left as it is. Choose another -o.")
    check_reading(reading)
    board = open_baseline(baseline, replace(reading, batches=""))
    check_baseline(board)
    order = shuffled({one.name: _common_items(one, board.source.name) for one in board.benchmarks}, seed)
    rows, batch = by_turns(order), None
    write_order(path, order, seed)
    if first:
        items = {name: [item for _, item in own] for name, own in grouped(rows[:first], lambda row: row[0]).items()}
        batch = write_batch(path, order, items, board.source)
    return Order(board.source, str(path), len(rows), seed, batch, board.notices)


def _common_items(benchmark: Benchmark, where: str) -> list[str]:
    """A board of several models will do, where it makes no difference which is the baseline."""
    absent = benchmark.scores_by_item().absent
    if (absent != absent[0]).any():
        raise InputError(
            f"The models of {where} have different items. Name the baseline with --models: "
            f"{quoted(benchmark.models, 3, last='or')}."
        )
    return scored_items(benchmark, benchmark.models[0])
