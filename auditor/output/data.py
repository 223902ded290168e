"""Results for programs and spreadsheets."""

import csv
import io
import json
import re
from collections.abc import Iterable
from typing import Any, TextIO

from auditor.output.page import printable
from auditor.output.result import Batch, Result, Rows, field_types


def write_json(result: Result, stream: TextIO) -> None:
    stream.write(json.dumps(result.to_dict(), indent=2, allow_nan=False) + "\n")


def write_csv(rows: Rows, stream: TextIO) -> None:
    batch = {name: [getattr(row, name) for row in rows.records] for name in field_types(rows.row_type)}
    write_batches([batch], rows.row_type, stream)


def write_batches(batches: Iterable[Batch], row_type: type, stream: TextIO) -> None:
    kinds = field_types(row_type)
    stream.write(",".join(kinds) + "\n")
    for batch in batches:
        # One write for each batch, since the stream may be unbuffered.
        text = io.StringIO()
        columns = (_cells(batch[name], kind) for name, kind in kinds.items())
        csv.writer(text, lineterminator="\n").writerows(zip(*columns, strict=True))
        stream.write(text.getvalue())


def _cells(column: list[Any], kind: type) -> Iterable[Any]:
    if kind is bool:
        return map({True: "true", False: "false"}.get, column)
    if kind is str:
        safe = {text: spreadsheet_text(text) for text in set(column) if isinstance(text, str)}
        return map(safe.get, column, column)
    return column


def spreadsheet_text(text: str, *, lines: bool = False) -> str:
    """Text that a spreadsheet will not run as a formula. With `lines`, line breaks and tabs stay as they are."""
    parts = re.split(r"(\r?\n|\t)", text) if lines else [text]
    text = "".join(part if i % 2 else printable(part) for i, part in enumerate(parts))
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
