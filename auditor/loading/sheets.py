"""Filled-in label sheets: checking that they belong to the scores, and joining their labels to them."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

from auditor.errors import InputError
from auditor.model.sheet_ids import Mark, answer_id, is_swapped, score_seal
from auditor.options.read import ReadOptions
from auditor_adapters.core.provenance import Notice
from auditor_adapters.core.scores import Scores
from auditor_adapters.core.source import LocalFile, TableSettings
from auditor_adapters.support import limits
from auditor_adapters.support.groups import grouped
from auditor_adapters.support.names import count, listing
from auditor_adapters.support.sql import double, literal
from auditor_adapters.table.label_sheets import KEY, LABEL, read_sheet, read_vote_sheet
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
    mark: Mark


class _Key(NamedTuple):
    answer: str
    seal: str = ""
    mark: str = ""


# The rows of each file.
Sheets = Mapping[Path, Sequence[Row]]


def read_sheets(
    scores: Scores, reading: ReadOptions, where: str, narrowed: Sequence[str]
) -> tuple[Sheets, list[Notice]]:
    """`narrowed` has the flags that may have left some of the sheets' scores unread."""
    limits.JUDGED_CELLS.check(scores.size(), where)
    if scores.has_votes and scores.fetch("from scores where item is null limit 1"):
        raise InputError(f"{where} holds counts, and not each vote. Give the table that the sheet was drawn from.")
    scored = scores.fetch(f"select {', '.join(Answer._fields)}, score from scores")
    answers = {answer_id(*names): (Answer(*names), score) for *names, score in scored}
    # A file that is named twice is not two people's.
    paths = {Path(sheet).resolve(): Path(sheet) for sheet in reading.labels}.values()
    read = {path: _rows(path, answers, scores, reading, where, narrowed) for path in paths}
    sheets = {path: rows for path, (rows, _) in read.items()}
    if not any(map(_labels, sheets.values())):
        raise InputError(f"There is no label in {listing(map(str, sheets))}. Fill in the column {LABEL!r}.")
    said = f"no score that is left after {listing(narrowed)}, and so not used."
    return sheets, [
        Notice("unused_labels", f"{count(strays, 'row')} of {path.name} {'are' if strays > 1 else 'is'} for {said}")
        for path, (_, strays) in read.items()
        if strays
    ]


def _rows(
    sheet: Path,
    answers: Mapping[str, tuple[Answer, float | None]],
    scores: Scores,
    reading: ReadOptions,
    where: str,
    narrowed: Sequence[str],
) -> tuple[list[Row], int]:
    """The rows that have a score, and how many have none."""
    # --worksheet is the score table's. A sheet is found by its header.
    read = read_vote_sheet if scores.has_votes else read_sheet
    rows = read(LocalFile(sheet), TableSettings(reading.encoding), reading.value.words, scores)
    keys = {row: _Key(*row.key.lower().split("-", 2)) for row in rows}
    strays = [row for row, key in keys.items() if key.answer not in answers]
    # A reader may have left out what the options do not ask for, and an id does not say whose it was.
    if strays and (not narrowed or len(strays) == len(rows)):
        or_narrowed = f" Or {listing(narrowed)} leaves out all that it labels." if narrowed else ""
        raise InputError(
            f"{sheet} belongs to other data: {len(strays):,} of its {count(len(rows), 'row')}, such as row "
            f"{strays[0].row}, match no score in {where}. Use the table, and the --rename, --group and --by, "
            f"that it was drawn with.{or_narrowed}"
        )
    keys = {row: key for row, key in keys.items() if key.answer in answers}
    changed = sum(score_seal(key.answer, answers[key.answer][1]) != key.seal for key in keys.values())
    if changed and not reading.rejudged:
        raise InputError(
            f"{sheet} may belong to other data: for {changed:,} of its {count(len(rows), 'row')} the judge's "
            "score is not the one it was drawn with. If the answers are the same and only the judge has "
            "changed, add --rejudged."
        )
    found, marks = [], {text: Mark.read(text) for text in {key.mark for key in keys.values()}}
    for row, key in keys.items():
        if (mark := marks[key.mark]) is None:
            raise InputError(f"{sheet}, row {row.row}: the end of its {KEY!r} was changed. Put back the one drawn.")
        label = None if row.label is None else reading.value.codes.get(row.label, row.label)
        found.append(Row(answers[key.answer][0], label, f"{sheet}, row {row.row}", mark))
    return found, len(strays)


def unshuffled(sheets: Sheets) -> Sheets:
    """The labels of votes, turned from the sides that the sheet showed to those of the table."""

    def turned(row: Row) -> Row:
        if row.label not in (None, 0, 0.5, 1):
            raise InputError(f"{row.place}: a vote's label is A, B or tie, not {row.label:g}.")
        return (
            row._replace(label=1 - row.label) if row.label is not None and is_swapped(answer_id(*row.answer)) else row
        )

    return {path: list(map(turned, rows)) for path, rows in sheets.items()}


def _labels(rows: Sequence[Row]) -> dict[Answer, float]:
    """One file is one person's, who gives an answer one label."""
    first: dict[Answer, tuple[float, str]] = {}
    for answer, label, place, _ in rows:
        if label is not None and first.setdefault(answer, (label, place))[0] != label:
            raise InputError(
                f"{first[answer][1]} and {place} give one answer two labels. Keep one or, if they are two people's, "
                "give each person's sheet as a file of its own."
            )
    return {answer: label for answer, (label, _) in first.items()}


def join_sheets(scores: Scores, sheets: Sheets, *, beside_columns: bool) -> list[Notice]:
    """Make the sheets' labels the `ratings`, beside those of the table's columns or in place of any others."""
    by_sheet = {path: _labels(rows) for path, rows in sheets.items()}
    given = grouped((entry for own in by_sheet.values() for entry in own.items()), lambda entry: entry[0])
    values = (
        f"({', '.join(map(literal, answer))}, [{', '.join(double(label) for _, label in own)}])"
        for answer, own in given.items()
    )
    names = ", ".join(f"of_{name}" for name in Answer._fields)
    scores.fetch(f"create table labels as from (values {', '.join(values)}) t({names}, given)")
    same = " and ".join(f"of_{name} is not distinct from {name}" for name in Answer._fields)
    labels = f"(select given from labels where {same})"
    if beside_columns:
        labels = f"list_filter(list_concat(coalesce(ratings, [human]), {labels}), lambda x: x is not null)"
    [(most,)] = scores.fetch(f"select max(len({labels})) from scores")
    scores.rewrite(human=f"{labels}[1]", **({"ratings": labels} if most > 1 else {}))
    return [*_skipped(scores, sheets), *_copies(by_sheet)]


def _skipped(scores: Scores, sheets: Sheets) -> Iterator[Notice]:
    labelled = len({row.answer for rows in sheets.values() for row in rows if row.label is not None})
    # A row that was deleted is a label that was skipped, too.
    [(due,)] = scores.fetch(
        """select count(distinct (benchmark, model, level, item)) from scores where score is not null
        and (benchmark, item) in (select (of_benchmark, of_item) from labels)
        and model in (select of_model from labels)"""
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
