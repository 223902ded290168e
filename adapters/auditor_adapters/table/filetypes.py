"""The file types of tables, told by their endings: how each is opened, and why one cannot be read."""

import codecs
import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import duckdb

from auditor_adapters.core.scores import Scores
from auditor_adapters.core.source import File, TableSettings, typed_name
from auditor_adapters.support import limits, sql
from auditor_adapters.support.errors import ContentError, SourceError
from auditor_adapters.support.files import first_bytes, last_bytes
from auditor_adapters.table.cells import Cells, EmptyTableError, HeaderTest, LayoutError
from auditor_adapters.table.delimited import open_delimited
from auditor_adapters.table.json_objects import may_wrap_scores, records_of, unwrapped
from auditor_adapters.table.text import CHUNK, LARGEST_TIDIED, as_plain_text

DELIMITED = (".csv", ".tsv", ".tab", ".txt")
JSON = (".jsonl", ".ndjson", ".json")
PARQUET = (".parquet", ".pq")
WORKBOOK = (".xlsx", ".xlsm")
ENDINGS = ".csv, .tsv, .jsonl, .json, .parquet or .xlsx"


def suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def is_table(path: Path) -> bool:
    return suffix(path) in (*DELIMITED, *JSON, *PARQUET, *WORKBOOK)


def open_tables(
    scores: Scores, file: File, saved: TableSettings, test: HeaderTest, named: Mapping[str, str]
) -> Iterator[Cells]:
    """A file's table, or each of a workbook's. Its cells can be read until the next is opened."""
    path, kind, copy = file.fetch(), suffix(typed_name(file)), scores.folder / "text"
    if not is_table(typed_name(file)):
        raise LayoutError(
            f"{file.name} is no harness's output, and not a kind of table that can be read. Save it as {ENDINGS}."
        )
    if path.stat().st_size == 0:
        raise EmptyTableError(file.name)
    if kind in PARQUET:
        cells = Cells.typed(scores, sql.parquet(path), row_number="file_row_number + 1")
        yield _with_own_names(cells, scores, f"select name from parquet_schema({sql.one_file(path)})")
    elif kind in WORKBOOK:
        from auditor_adapters.table.workbooks import open_worksheets

        yield from open_worksheets(file, saved.worksheet, test, copy)
    elif kind in JSON:
        yield _open_json(scores, file, saved.encoding_of(file), copy, named, may_be_object=kind == ".json")
    else:
        text = as_plain_text(file, saved.encoding_of(file), copy)
        yield open_delimited(file.name, text, test, is_copy=text == copy and copy.stat().st_size <= LARGEST_TIDIED)


def _open_json(
    scores: Scores, file: File, encoding: str | None, copy: Path, named: Mapping[str, str], *, may_be_object: bool
) -> Cells:
    # DuckDB does not see an array behind a byte-order mark, so such a file is copied whatever its size.
    marked = first_bytes(file.fetch(), len(codecs.BOM_UTF8)) == codecs.BOM_UTF8
    path = as_plain_text(file, encoding or ("utf-8" if marked else None), copy)
    # DuckDB takes an array that stops between two records for a whole one.
    if last_bytes(path, CHUNK).rstrip().endswith(b","):
        raise _json_error(file.name)
    document = _only_object(file.name, path) if may_be_object else None
    if document is not None:
        path = _written(file, records_of(document, named), copy)
    cells = _json_cells(scores, path)
    if "score" not in named and may_wrap_scores(cells.header):
        limits.DOCUMENT.check(path.stat().st_size, file.name)
        outer = scores.fetch(f"select json from read_json_objects({_json_source(path)})")
        cells = _json_cells(scores, _written(file, unwrapped([json.loads(text) for (text,) in outer], named), copy))
    return replace(cells, from_object=document is not None)


def _written(file: File, records: list[dict[str, Any]], copy: Path) -> Path:
    if not any(records):
        raise LayoutError(f"{file.name} holds no scores. It needs records with a model, an item and a score.")
    copy.write_text("".join(f"{json.dumps(record)}\n" for record in records), encoding="utf-8")
    return copy


def _json_source(path: Path) -> str:
    return f"{sql.one_file(path)}, maximum_object_size = {limits.LINE.most}, hive_partitioning = false"


def _json_cells(scores: Scores, path: Path) -> Cells:
    # At depth 1 every value stays as it was written: an id that looks like a date is not made one.
    source = _json_source(path)
    rows = f"""read_json({source}, maximum_depth = 1, sample_size = -1, map_inference_threshold = -1,
        field_appearance_threshold = 0)"""
    header = scores.connection.sql(f"from {rows}").columns
    columns = [f"({sql.identifier(name)} ->> '$')" for name in header]
    cells = Cells(rows, header, columns, ["VARCHAR"] * len(header), path.stat().st_size)
    return _with_own_names(cells, scores, f"select distinct unnest(json_keys(json)) from read_json_objects({source})")


def _only_object(name: str, path: Path) -> dict[str, Any] | None:
    """None for an array, and for several objects in a row."""
    start = first_bytes(path, CHUNK).strip()
    if not start.startswith(b"{") or re.match(rb"[^\n]*\}\s*\n\s*\{", start):
        return None
    limits.DOCUMENT.check(path.stat().st_size, name)

    def once_each(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(members := dict(pairs)) < len(pairs):
            [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
            raise ContentError(f"{name} has the key {key!r} twice in one object.", "Rename or remove one.")
        return members

    try:
        return dict(json.loads(path.read_bytes(), object_pairs_hook=once_each))
    except UnicodeError:
        raise
    except json.JSONDecodeError as error:
        if error.msg != "Extra data":
            raise _json_error(f"{name}, line {error.lineno}") from error
        return None
    except (RecursionError, ValueError) as error:
        raise _json_error(name) from error


def _with_own_names(cells: Cells, scores: Scores, names: str) -> Cells:
    """Beside 'gpt', DuckDB calls 'GPT' 'GPT_1'. The query `names` gives the file's own."""
    folded = {name.lower() for name in cells.header}
    stems = {name: stem for name in cells.header if (stem := re.sub(r"(_\d+)+$", "", name)) != name}
    if not any(stem.lower() in folded for stem in stems.values()):
        return cells
    own = {name for (name,) in scores.fetch(names)}
    return replace(cells, header=[name if name in own else stems.get(name, name) for name in cells.header])


@contextmanager
def reading(file: str) -> Iterator[None]:
    try:
        yield
    except duckdb.Error as error:
        raise _reading_error(file, error) from error
    except UnicodeError as error:
        raise _encoding_error(file, file) from error


def _encoding_error(file: str, place: str) -> SourceError:
    return SourceError(
        f"{place} is not UTF-8 text. Name its encoding, such as --encoding cp1252 for Excel's CSV on Windows, or "
        f"--encoding utf-16 for its Unicode text. Beside other files, write --encoding '{Path(file).name}=cp1252'."
    )


def _json_error(place: str) -> SourceError:
    return ContentError(
        f"{place} is not valid JSON.",
        "If the file was cut off, write it again; if it was typed, look for a comment, a comma after the last entry, "
        "or text around the records.",
    )


def _reading_error(file: str, error: duckdb.Error) -> SourceError:
    """DuckDB's complaint about a file, in the terms of the person who saved it."""
    # What follows these words is general advice, which names every possible cause.
    text = re.split("Possible (?:fixes|Solution)|The search space", str(error))[0]
    line = re.search(r"on Line: (\d+)|in line (\d+)", text)
    place = f"{file}, line {line[1] or line[2]}" if line else file
    if cells := re.search(r"Expected Number of Columns: (\d+) Found: (\d+)", text):
        if int(cells[2]) < int(cells[1]):
            return ContentError(
                f"{place} has {cells[2]} of the header's {cells[1]} cells.",
                "If the file was cut off, write it again; otherwise fill in the row, or remove it.",
            )
        return ContentError(
            f"{place} has more cells than the header's {cells[1]}.", "Put quotes around text that holds a separator."
        )
    if re.search("Maximum line size|maximum_object_size|Parallel CSV Reader", text):
        return limits.LINE.passed(place)
    if "unterminated quote" in text:
        return ContentError(
            f"{place} has a quote that is not closed.",
            'If the file was cut off, write it again; otherwise close it, and write a quote in text as "".',
        )
    if re.search(r"unicode|utf-?8|utf-?16|byte order mark", text, re.IGNORECASE):
        return _encoding_error(file, place)
    if re.search("Malformed JSON|Invalid JSON|Missing closing bracket|Unexpected character", text):
        return _json_error(place)
    if re.search(r"state machine|sniffing", text):
        return ContentError(
            f"{file} cannot be split into rows and cells: it was cut off, has a stray quote, mixes line endings, "
            "or is not UTF-8 text (see --encoding).",
            "Save it again as UTF-8 CSV.",
        )
    return ContentError(f"{file} cannot be read: {sql.cause(error)}.", "Check that it is whole, and write it again.")
