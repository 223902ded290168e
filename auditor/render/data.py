"""Results for programs and spreadsheets."""

import csv
import json
import re
from collections.abc import Iterable
from typing import Any, TextIO

from auditor.render.document import printable
from auditor.results import Result, field_types


def write_json(result: Result, stream: TextIO) -> None:
    stream.write(json.dumps(result.to_dict(), indent=2, allow_nan=False) + "\n")


def write_csv(rows: Iterable[object], row_type: type, stream: TextIO) -> None:
    names = list(field_types(row_type))
    writer = csv.writer(stream, lineterminator="\n")
    writer.writerow(names)
    writer.writerows([_cell(getattr(row, name)) for name in names] for row in rows)


def _cell(value: Any) -> Any:
    if isinstance(value, bool):
        return "true" if value else "false"
    return spreadsheet_text(value) if isinstance(value, str) else value


def spreadsheet_text(text: str, *, lines: bool = False) -> str:
    """Text that a spreadsheet will not run as a formula. With `lines`, line breaks and tabs stay as they are."""
    parts = re.split(r"(\r?\n|\t)", text) if lines else [text]
    text = "".join(part if i % 2 else printable(part) for i, part in enumerate(parts))
    return "'" * text.lstrip().startswith(("=", "+", "-", "@")) + text
