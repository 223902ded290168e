"""Human labels: joining filled-in sheets to the scores, and checking the labels."""

from dataclasses import replace
from pathlib import Path

from auditor.errors import InputError
from auditor.loading.screening import Screen
from auditor.loading.screening.labels import far_labels
from auditor.model.sheet_ids import answer_id, score_seal
from auditor.options.read import ReadOptions
from auditor_adapters.core.provenance import Notice, Provenance
from auditor_adapters.core.scores import Scores
from auditor_adapters.core.source import LocalFile, TableSettings
from auditor_adapters.support import limits
from auditor_adapters.support.names import count, listing
from auditor_adapters.support.sql import double, literal
from auditor_adapters.table.label_sheets import LABEL, read_sheet

# What tells one answer from another.
NAMES = ("benchmark", "model", "item", "run", "level")


def with_labels(scores: Scores, provenance: Provenance, reading: ReadOptions, screen: Screen) -> Provenance:
    """Sheets are joined before anything is narrowed, so that all their rows can be checked."""
    notices = [notice for notice in provenance.notices if notice.code != "labels_unused"]
    where, sheet_rows = screen.where, dict[float, str]()
    if reading.labels:
        said, sheet_rows = _join_sheets(scores, reading, where)
        notices += said
    declared = reading.range or next(iter(provenance.scoring.values())).range
    notices += [screen.warning(misfit) for misfit in far_labels(scores, declared, sheet_rows)]
    [(labels, unjudged, repeated)] = scores.fetch(
        """select count(human), count(human) filter (score is null),
        count(human) - count(distinct (benchmark, model, level, item)) filter (human is not null) from scores"""
    )
    if not labels:
        raise InputError(f"{where} has no human label. Draw a sheet with `auditor label`, and have it filled in.")
    if unjudged:
        notices.append(
            Notice("unused_labels", f"{count(unjudged, 'label is', 'labels are')} beside a blank score, and not used.")
        )
    if repeated:
        notices.append(Notice("labels_averaged", "Where several runs of an item have labels, those are averaged."))
    return replace(provenance, notices=tuple(notices), human=reading.human or "human")


def _join_sheets(scores: Scores, reading: ReadOptions, where: str) -> tuple[list[Notice], dict[float, str]]:
    """Make the sheets' labels the `human` column. Also gives the first place of each different label."""
    limits.JUDGED_CELLS.check(scores.size(), where)
    # --worksheet is the score table's. A sheet is found by its header.
    sheets, saved = reading.labels, TableSettings(reading.encoding)
    answers = {answer_id(*row[:-1]): row for row in scores.fetch(f"select {', '.join(NAMES)}, score from scores")}
    labels: dict[str, tuple[float, str]] = {}
    asked = set()
    for sheet in map(Path, sheets):
        rows = read_sheet(LocalFile(sheet), saved, reading.value.words, scores)
        cells = [row.key.lower().partition("-") for row in rows]
        if strays := [row for row, (cell, _, _) in zip(rows, cells, strict=True) if cell not in answers]:
            raise InputError(
                f"{sheet} belongs to other data: {len(strays):,} of its {count(len(rows), 'row')}, such as row "
                f"{strays[0].row}, match no score in {where}. Use the table, and the --rename, --group and --by, "
                "that it was drawn with."
            )
        if not reading.rejudged and (
            changed := sum(score_seal(cell, answers[cell][-1]) != seal for cell, _, seal in cells)
        ):
            raise InputError(
                f"{sheet} may belong to other data: for {changed:,} of its {count(len(rows), 'row')} the judge's "
                "score is not the one it was drawn with. If the answers are the same and only the judge has "
                "changed, add --rejudged."
            )
        for row, (cell, _, _) in zip(rows, cells, strict=True):
            asked.add(cell)
            place = f"{sheet}, row {row.row}"
            label = None if row.label is None else reading.value.codes.get(row.label, row.label)
            if label is not None and labels.setdefault(cell, (label, place))[0] != label:
                raise InputError(f"{labels[cell][1]} and {place} give one answer two labels. Keep one, or their mean.")
    if not labels:
        raise InputError(f"There is no label in {listing(map(str, sheets))}. Fill in the column {LABEL!r}.")
    values = (
        f"({', '.join(map(literal, answers[cell][:-1]))}, {double(label)})" for cell, (label, _) in labels.items()
    )
    scores.fetch(f"create table labels as from (values {', '.join(values)}) t(of_{', of_'.join(NAMES)}, label)")
    same = " and ".join(f"of_{name} is not distinct from {name}" for name in NAMES)
    scores.rewrite(human=f"(select label from labels where {same})")
    # A row that was deleted is a label that was skipped, too.
    [(due,)] = scores.fetch(
        """select count(distinct (benchmark, model, level, item)) from scores where score is not null
        and (benchmark, item) in (select (benchmark, item) from scores where human is not null)
        and model in (select model from scores where human is not null)"""
    )
    due = max(due, len(asked))
    message = (
        f"{due - len(labels):,} of the sheet's {count(due, 'row')} have no label, or were deleted. If the hard ones "
        "were skipped, the labels are not random and the correction is biased."
    )
    return [Notice("blank_labels", message)] if len(labels) < due else [], dict(reversed(labels.values()))
