"""Filled-in label sheets: checking that they belong to the scores, and joining their labels to them."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

from auditor.errors import InputError
from auditor.model.sheet_ids import answer_id, score_seal
from auditor.options.read import ReadOptions
from auditor_adapters.core.provenance import Notice
from auditor_adapters.core.scores import Scores
from auditor_adapters.core.source import LocalFile, TableSettings
from auditor_adapters.support import limits
from auditor_adapters.support.groups import grouped
from auditor_adapters.support.names import count, listing
from auditor_adapters.support.sql import double, literal
from auditor_adapters.table.label_sheets import LABEL, read_sheet
from auditor_stats.base.inputs import MIN_LABELS


class Answer(NamedTuple):
    """What tells one answer from another."""

    benchmark: str
    model: str
    item: str
    run: str | None
    level: str | None


class Row(NamedTuple):
    answer: Answer
    label: float | None
    place: str


# The rows of each file.
Sheets = Mapping[Path, Sequence[Row]]


def read_sheets(scores: Scores, reading: ReadOptions, where: str) -> Sheets:
    limits.JUDGED_CELLS.check(scores.size(), where)
    scored = scores.fetch(f"select {', '.join(Answer._fields)}, score from scores")
    answers = {answer_id(*names): (Answer(*names), score) for *names, score in scored}
    # A file that is named twice is not two people's.
    paths = {Path(sheet).resolve(): Path(sheet) for sheet in reading.labels}.values()
    sheets = {path: _rows(path, answers, scores, reading, where) for path in paths}
    if not any(map(_labels, sheets.values())):
        raise InputError(f"There is no label in {listing(map(str, sheets))}. Fill in the column {LABEL!r}.")
    return sheets


def _rows(
    sheet: Path, answers: Mapping[str, tuple[Answer, float | None]], scores: Scores, reading: ReadOptions, where: str
) -> list[Row]:
    # --worksheet is the score table's. A sheet is found by its header.
    rows = read_sheet(LocalFile(sheet), TableSettings(reading.encoding), reading.value.words, scores)
    cells = [row.key.lower().partition("-") for row in rows]
    if strays := [row for row, (cell, _, _) in zip(rows, cells, strict=True) if cell not in answers]:
        raise InputError(
            f"{sheet} belongs to other data: {len(strays):,} of its {count(len(rows), 'row')}, such as row "
            f"{strays[0].row}, match no score in {where}. Use the table, and the --rename, --group and --by, "
            "that it was drawn with."
        )
    if not reading.rejudged and (changed := sum(score_seal(cell, answers[cell][1]) != seal for cell, _, seal in cells)):
        raise InputError(
            f"{sheet} may belong to other data: for {changed:,} of its {count(len(rows), 'row')} the judge's "
            "score is not the one it was drawn with. If the answers are the same and only the judge has "
            "changed, add --rejudged."
        )
    found = []
    for row, (cell, _, _) in zip(rows, cells, strict=True):
        label = None if row.label is None else reading.value.codes.get(row.label, row.label)
        found.append(Row(answers[cell][0], label, f"{sheet}, row {row.row}"))
    return found


def _labels(rows: Sequence[Row]) -> dict[Answer, float]:
    """One file is one person's, who gives an answer one label."""
    first: dict[Answer, tuple[float, str]] = {}
    for answer, label, place in rows:
        if label is not None and first.setdefault(answer, (label, place))[0] != label:
            raise InputError(
                f"{first[answer][1]} and {place} give one answer two labels. Keep one or, if they are two people's, "
                "give each person's sheet as a file of its own."
            )
    return {answer: label for answer, (label, _) in first.items()}


def join_sheets(scores: Scores, sheets: Sheets) -> list[Notice]:
    """Make the sheets' labels the `ratings`, in place of any others."""
    by_sheet = {path: _labels(rows) for path, rows in sheets.items()}
    given = grouped((entry for own in by_sheet.values() for entry in own.items()), lambda entry: entry[0])
    values = (
        f"({', '.join(map(literal, answer))}, [{', '.join(double(label) for _, label in own)}])"
        for answer, own in given.items()
    )
    names = ", ".join(f"of_{name}" for name in Answer._fields)
    scores.fetch(f"create table labels as from (values {', '.join(values)}) t({names}, given)")
    same = " and ".join(f"of_{name} is not distinct from {name}" for name in Answer._fields)
    if max(map(len, given.values())) > 1:
        scores.rewrite(ratings=f"(select given from labels where {same})")
    scores.rewrite(human=f"(select given[1] from labels where {same})")
    return [*_skipped(scores, sheets, len(given)), *_copies(by_sheet)]


def _skipped(scores: Scores, sheets: Sheets, labelled: int) -> Iterator[Notice]:
    # A row that was deleted is a label that was skipped, too.
    [(due,)] = scores.fetch(
        """select count(distinct (benchmark, model, level, item)) from scores where score is not null
        and (benchmark, item) in (select (benchmark, item) from scores where human is not null)
        and model in (select model from scores where human is not null)"""
    )
    due = max(due, len({row.answer for rows in sheets.values() for row in rows}))
    if labelled < due:
        yield Notice(
            "blank_labels",
            f"{due - labelled:,} of the sheet's {count(due, 'row')} have no label, or were deleted. If the hard ones "
            "were skipped, the labels are not random and the correction is biased.",
        )


def _copies(by_sheet: Mapping[Path, Mapping[Answer, float]]) -> Iterator[Notice]:
    for (first, these), (second, those) in combinations(by_sheet.items(), 2):
        shared = these.keys() & those.keys()
        if len(shared) >= MIN_LABELS and all(these[answer] == those[answer] for answer in shared):
            yield Notice(
                "same_labels",
                f"{first.name} and {second.name} count as two people's, yet agree on all {len(shared):,} answers "
                "that both label. If one is a copy of the other, leave it out.",
            )


def first_places(sheets: Sheets) -> dict[float, str]:
    """Where each different label first stands."""
    rows = [row for rows in sheets.values() for row in rows]
    return {row.label: row.place for row in reversed(rows) if row.label is not None}
