"""A CSV file of users' texts, for a person to open in a spreadsheet."""

import csv
from collections.abc import Mapping, Sequence
from pathlib import Path

from auditor.output.data import spreadsheet_text
from auditor_adapters.support.files import replacing
from auditor_adapters.support.names import count

# Excel spills what is over 32,767 characters into the next rows.
LONGEST_CELL = 30_000


def write_spreadsheet(path: Path, columns: Mapping[str, Sequence[object]]) -> None:
    rows = (
        [spreadsheet_text(fitted(cell, LONGEST_CELL), lines=True) if isinstance(cell, str) else cell for cell in row]
        for row in zip(*columns.values(), strict=True)
    )
    # The byte-order mark makes Excel read the file as UTF-8.
    with replacing(path) as draft, draft.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows([map(spreadsheet_text, columns), *rows])


def cut_sentence(texts: int) -> str:
    return f"{count(texts, 'text is', 'texts are')} too long for a spreadsheet's cell, and cut in the middle."


def fitted(text: str, longest: int) -> str:
    if len(text) <= longest:
        return text
    half = longest // 2
    return f"{text[:half]}\n[{len(text) - 2 * half:,} characters are left out here]\n{text[-half:]}"
