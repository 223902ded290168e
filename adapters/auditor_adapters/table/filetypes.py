"""The file types of tables, told by their endings: how each is opened, and why one cannot be read."""

import codecs
import gzip
import re
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import duckdb

from auditor_adapters.core.scores import Scores
from auditor_adapters.core.source import File, TableSettings, typed_name
from auditor_adapters.support import limits, sql
from auditor_adapters.support.errors import ContentError, SourceError
from auditor_adapters.support.files import first_bytes
from auditor_adapters.support.progress import stage
from auditor_adapters.table.cells import Cells, EmptyTableError, LayoutError
from auditor_adapters.table.delimited import HeaderTest, open_delimited
from auditor_adapters.table.json_tables import json_error, open_json

DELIMITED = (".csv", ".tsv", ".tab", ".txt")
JSON = (".jsonl", ".ndjson", ".json")
PARQUET = (".parquet", ".pq")
WORKBOOK = (".xlsx", ".xlsm")
# Read only where it is named alone, as one of Aider's leaderboards.
YAML = (".yml", ".yaml")
ENDINGS = ".csv, .tsv, .jsonl, .json, .parquet or .xlsx"
# Nobody edits a larger file by hand, so DuckDB reads it where it lies.
LARGEST_TIDIED = 10_000_000
CHUNK = 1 << 22
# Such a line looks empty, but DuckDB takes it for a row that lacks cells.
SPACES_ONLY = re.compile(r"\n[ \t]+(?=\n|\Z)")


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
        yield cells.with_own_names(scores, f"select name from parquet_schema({sql.one_file(path)})")
    elif kind in WORKBOOK:
        from auditor_adapters.table.workbooks import open_worksheets

        yield from open_worksheets(file, saved.worksheet, test, copy)
    elif kind in JSON:
        # DuckDB does not see an array behind a byte-order mark, so such a file is copied whatever its size.
        marked = first_bytes(path, len(codecs.BOM_UTF8)) == codecs.BOM_UTF8
        text = _as_plain_text(file, saved.encoding_of(file) or ("utf-8" if marked else None), copy)
        yield open_json(scores, file.name, text, copy, named, may_be_object=kind == ".json")
    else:
        text = _as_plain_text(file, saved.encoding_of(file), copy)
        yield open_delimited(file.name, text, test, is_copy=text == copy and copy.stat().st_size <= LARGEST_TIDIED)


def _as_plain_text(file: File, encoding: str | None, copy: Path) -> Path:
    """The file as DuckDB reads it safely: unpacked, in UTF-8, with one kind of line ending.

    DuckDB does not verify a gzip's checksum, and without an extension it lacks Windows' code pages.
    """
    path, packed = file.fetch(), typed_name(file).suffix.lower() == ".gz"
    if not packed and encoding is None and path.stat().st_size > LARGEST_TIDIED:
        return path
    # With no encoding named, the bytes pass through as they are, for DuckDB to decode or refuse.
    errors = "strict" if encoding else "surrogateescape"
    # Some file systems write a file through to the disk when it is overwritten.
    copy.unlink(missing_ok=True)
    try:
        with (
            stage(f"Opening {file.name}"),
            (gzip.open if packed else open)(path, "rt", encoding=encoding or "utf-8", errors=errors) as source,
            copy.open("w", encoding="utf-8", errors=errors, newline="") as target,
        ):
            text = source.read(CHUNK).removeprefix("\ufeff")
            while text:
                text += source.readline(limits.LINE.most)
                target.write(SPACES_ONLY.sub("\n", f"\n{text}")[1:])
                if target.tell() > limits.UNPACKED_TEXT.most:
                    raise limits.UNPACKED_TEXT.passed(file.name)
                text = source.read(CHUNK)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise ContentError(f"{file.name} is cut off or damaged ({error}).", "Write it again.") from error
    except UnicodeError as error:
        raise SourceError(f"{file.name} is not {encoding} text. Give --encoding the one it was saved in.") from error
    return copy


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
        return json_error(place)
    if re.search(r"state machine|sniffing", text):
        return ContentError(
            f"{file} cannot be split into rows and cells: it was cut off, has a stray quote, mixes line endings, "
            "or is not UTF-8 text (see --encoding).",
            "Save it again as UTF-8 CSV.",
        )
    return ContentError(f"{file} cannot be read: {sql.cause(error)}.", "Check that it is whole, and write it again.")
