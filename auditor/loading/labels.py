"""Label sheets: drawing one, and joining its labels back to the scores.

A row's id is a digest of its model, item and run, and then a short one of the judge's score. So the sheet shows
neither, needs no key file, and is known not to belong to other data.
"""

from dataclasses import replace
from pathlib import Path

from auditor.errors import InputError
from auditor.options.read import ReadOptions
from auditor_adapters.core.provenance import Notice
from auditor_adapters.core.scores import Scores
from auditor_adapters.core.source import LocalFile
from auditor_adapters.support import limits
from auditor_adapters.support.names import count, listing
from auditor_adapters.support.sql import literal
from auditor_adapters.table.label_sheets import LABEL, read_sheet

CELL = "'r' || sha256(to_json([benchmark, model, item, run, level]))[:14]"
SEAL = "sha256(cell || printf('%.6g', coalesce(score, 'nan') + 0))[:4]"


def join_labels(scores: Scores, reading: ReadOptions, where: str) -> tuple[list[Notice], dict[float, str]]:
    """Make the sheets' labels the `human` column. Also gives the first place of each different label."""
    limits.JUDGED_CELLS.check(scores.size(), where)
    # --worksheet is the score table's. A sheet is found by its header.
    sheets, saved = reading.labels, replace(reading.saved, worksheet=None)
    seals = dict(scores.fetch(f"select {CELL} as cell, {SEAL} from scores"))
    labels: dict[str, tuple[float, str]] = {}
    asked = set()
    for sheet in map(Path, sheets):
        rows = read_sheet(LocalFile(sheet), saved, reading.words, scores)
        cells = [row.key.lower().partition("-") for row in rows]
        if strays := [row for row, (cell, _, _) in zip(rows, cells, strict=True) if cell not in seals]:
            raise InputError(
                f"{sheet} belongs to other data: {len(strays):,} of its {count(len(rows), 'row')}, such as row "
                f"{strays[0].row}, match no score in {where}. Use the table, and the --rename, --group and --by, "
                "that it was drawn with."
            )
        if not reading.rejudged and (changed := sum(seals[cell] != seal for cell, _, seal in cells)):
            raise InputError(
                f"{sheet} may belong to other data: for {changed:,} of its {count(len(rows), 'row')} the judge's "
                "score is not the one it was drawn with. If the answers are the same and only the judge has "
                "changed, add --rejudged."
            )
        for row, (cell, _, _) in zip(rows, cells, strict=True):
            asked.add(cell)
            place = f"{sheet}, row {row.row}"
            label = None if row.label is None else reading.codes.get(row.label, row.label)
            if label is not None and labels.setdefault(cell, (label, place))[0] != label:
                raise InputError(f"{labels[cell][1]} and {place} give one answer two labels. Keep one, or their mean.")
    if not labels:
        raise InputError(f"There is no label in {listing(map(str, sheets))}. Fill in the column {LABEL!r}.")
    values = ", ".join(f"({literal(cell)}, '{label!r}'::double)" for cell, (label, _) in labels.items())
    scores.fetch(f"create table labels as from (values {values}) t(cell, label)")
    scores.rewrite(human=f"(select label from labels where cell = {CELL})")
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
