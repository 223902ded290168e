"""Reading a label sheet that people have filled in."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from auditor_adapters.core.scores import Scores
from auditor_adapters.core.source import File, TableSettings
from auditor_adapters.core.verdicts import WORDS
from auditor_adapters.support import sql
from auditor_adapters.support.errors import SourceError
from auditor_adapters.support.names import plain, quoted
from auditor_adapters.table import filetypes, values
from auditor_adapters.table.cells import EmptyTableError, open_end_error
from auditor_adapters.table.votes.outcomes import OUTCOMES

KEY, LABEL = "sheet_id", "label"
WRITE_A_NUMBER = "Write a number on the judge's scale there, or yes or no, or leave it blank."


class SheetRow(NamedTuple):
    row: int
    key: str
    label: float | None


def read_vote_sheet(
    file: File, saved: TableSettings, words: Mapping[str, float | None], scores: Scores
) -> list[SheetRow]:
    """A number is refused, since 1 could be the first side or, beside a 0, the second."""
    unclear = dict.fromkeys(("0", "1", "0.0", "1.0", "0.5", *WORDS), math.nan)
    return read_sheet(
        file, saved, unclear | OUTCOMES | dict(words), scores, "Write A, B or tie there, or leave it blank."
    )


def read_sheet(
    file: File, saved: TableSettings, words: Mapping[str, float | None], scores: Scores, fix: str = WRITE_A_NUMBER
) -> list[SheetRow]:
    with filetypes.reading(file.name):
        try:
            cells = next(filetypes.open_tables(scores, file, saved, lambda row: KEY in map(plain, row), {}))
        except EmptyTableError as error:
            raise SourceError(f"{file.name} is empty. Draw a sheet with `auditor label`, and fill it in.") from error
        if cells.has_siblings:
            raise SourceError(f"{file.name} has labels in several worksheets. Save each as a file, and give them all.")
        header = [plain(name) for name in cells.header]
        if header.count(KEY) != 1 or header.count(LABEL) != 1:
            raise SourceError(
                f"{file.name} is no label sheet: it needs one column {KEY!r} and one {LABEL!r}, and has "
                f"{quoted(cells.header)}. Draw one with `auditor label`, or name a column of labels with --human."
            )
        key, label = header.index(KEY), header.index(LABEL)
        number = values.as_score(cells.columns[label], cells.types[label], words)
        scores.connection.execute(
            f"""create or replace table sheet as select row_number() over () + {cells.header_row} as row,
            {values.as_text(cells.columns[key], cells.types[key])} as key, {number} as label,
            {cells.columns[label]} as typed_label from {cells.rows}"""
        )
    # The header comes again where sheets were joined end to end, and the second may bring a byte-order mark along.
    is_header = f"ltrim(key, '\ufeff') is not distinct from {sql.literal(cells.header[key])}"
    rows = f"(from sheet where (key is not null or label is not null) and not ({is_header}))"
    values.check_numbers(scores, file.name, rows, "label", sql.literal(cells.header[label]), fix)
    sheet = [SheetRow(*row) for row in scores.fetch(f"select row, coalesce(key, ''), label from {rows} order by row")]
    blank = [row for row in sheet if row.label is None]
    if cells.ends_open and label == len(header) - 1 and blank and blank == sheet[-1:]:
        raise open_end_error(file.name, blank[0].row, "label")
    return sheet
