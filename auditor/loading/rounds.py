"""The plan of rounds that a board's labels follow: from --rounds, from its sheets, or from the store."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations, compress, count
from pathlib import Path
from typing import Any

import numpy as np

from auditor.errors import InputError
from auditor.loading.sheets import Row, Sheets
from auditor.model.board import Benchmark, Board
from auditor.model.rounds import UNPLANNED, Rounds, not_held
from auditor.options.command_line import changed, command_line
from auditor.options.read import LabelOptions, ReadOptions, SourceOptions
from auditor_adapters.core.provenance import Notice, Provenance
from auditor_adapters.support.names import listing

NO_PLAN = (
    "More labels were drawn with no plan for them, so the error rate is not held: each look is another chance of a "
    "false finding. Plan the looks before the first sheet, with `auditor label --rounds`."
)


def agreed_plan(given: tuple[int, ...], stored: tuple[int, ...], sheets: Sheets) -> tuple[int, ...]:
    plans = {row.mark.totals: path.name for path, rows in sheets.items() for row in rows}
    plans |= {stored: "the stored board", given: "--rounds"}
    plans.pop((), None)
    if len(plans) > 1:
        said = listing(f"{where} has {','.join(map(str, totals))}" for totals, where in plans.items())
        raise InputError(f"The plans of rounds differ: {said}. A plan cannot change once labelling has begun.")
    return next(iter(plans), ())


def off_plan(sheets: Sheets, totals: tuple[int, ...], *, beside_columns: bool) -> Iterator[Notice]:
    """What the sheets show of looks that no plan allowed for. The table's columns may hold the first rounds."""
    marks = {row.mark for rows in sheets.values() for row in rows if row.label is not None}
    numbers = {mark.number for mark in marks if mark.totals}
    if any(mark.unplanned for mark in marks):
        yield not_held(NO_PLAN)
    elif totals and not all(mark.totals for mark in marks):
        said = "Some sheets were drawn without this plan. If it was made after a look at their results,"
        yield not_held(f"{said} the error rate is not held.")
    elif absent := set(range(min(numbers, default=1) if beside_columns else 1, max(numbers, default=1))) - numbers:
        said = f"The labels of round {min(absent)} are left out, so the error rate is not held."
        yield not_held(f"{said} Give every round's sheet with --labels.")
    elif not totals:
        for (first, these), (second, those) in combinations(sheets.items(), 2):
            if _drawn_apart(these, those):
                yield not_held(
                    f"{first.name} and {second.name} have different items, and no plan of rounds. If one was drawn "
                    "after a look at the other's results, the error rate is not held.",
                )
                return


def _drawn_apart(*sheets: Sequence[Row]) -> bool:
    """Copies of one sheet have the same items, and the parts of one that was cut up share items but no answer."""
    answers = [{row.answer for row in rows if row.label is not None} for rows in sheets]
    first, second = ({(answer.benchmark, answer.item) for answer in own} for own in answers)
    if first <= second or second <= first:
        return False
    if first & second:
        return bool(answers[0] & answers[1])
    subjects = [{(answer.benchmark, answer.model) for answer in own} for own in answers]
    return bool(subjects[0] & subjects[1])


def rounds_of(benchmarks: Sequence[Benchmark], provenance: Provenance) -> Rounds:
    tables = [benchmark.scores_by_item().judged() for benchmark in benchmarks]
    items, labelled = (max(int((~np.isnan(own[side])).sum(axis=1).max()) for own in tables) for side in (0, 1))
    return Rounds(provenance.rounds, labelled, items, all(notice.code != UNPLANNED for notice in provenance.notices))


def with_command(board: Board, target: Any, reading: ReadOptions) -> Board:
    """Add the command that draws the next sheet, from the same data read in the same way."""
    if board.rounds is None or not board.rounds.due:
        return board
    taken = {"by", *SourceOptions.declared(), *LabelOptions.declared()}
    options = changed({name: value for name, value in reading.typed.items() if name in taken}, ReadOptions)
    if 0 < len(labelled := _labelled_models(board)) < len(board.models):
        options["models"] = labelled
    names = (f"round-{board.rounds.next_number}{f'-{copy}' * (copy > 1)}.csv" for copy in count(1))
    output = next(name for name in names if not Path(name).exists())
    command = command_line("label", target, output, options | {"db": reading.db}, folders=True)
    return replace(board, rounds=replace(board.rounds, command=command))


def _labelled_models(board: Board) -> list[str]:
    found = {model for votes in board.votes for model in votes.models}
    for benchmark in board.benchmarks:
        human = benchmark.scores_by_item().judged()[1].reshape(len(benchmark.models), -1)
        found.update(compress(benchmark.models, np.ravel(~np.isnan(human).all(axis=1))))
    return sorted(found)
