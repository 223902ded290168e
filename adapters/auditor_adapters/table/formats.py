"""Each file format as the same thing: a header, and rows that DuckDB can query."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import duckdb

from auditor_adapters import sql
from auditor_adapters.errors import SourceError
from auditor_adapters.source import File
from auditor_adapters.table.values import SPACES

DELIMITED, JSON, PARQUET = ((".csv", ".tsv", ".tab", ".txt"), (".jsonl", ".ndjson", ".json"), (".parquet", ".pq"))
MOST_TITLE_ROWS = 10

HeaderTest = Callable[[Sequence[str]], bool]


@dataclass(frozen=True)
class Cells:
    """A table before its columns have roles. `columns` are SQL expressions on `rows`, one for each header."""

    rows: str
    header: Sequence[str]
    columns: Sequence[str]
    types: Sequence[str]
    # Rows that stand above the first of `rows`, and whether that first one is the header.
    skipped: int = 0
    holds_header: bool = False
    decimal_comma: bool = False
    # Set where the rows can be read again as cheaply as a copy of them.
    row_number: str | None = None


def suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def is_table(path: Path) -> bool:
    return suffix(path) in (*DELIMITED, *JSON, *PARQUET)


def open_file(connection: duckdb.DuckDBPyConnection, file: File, is_header: HeaderTest) -> Cells:
    """`is_header` tells a header from the title rows that may stand above it."""
    kind, path = suffix(Path(file.name)), file.fetch()
    if not is_table(Path(file.name)):
        raise SourceError(
            f"{file.name} is no harness's output, and not a kind of table that can be read. "
            "Save it as .csv, .tsv, .jsonl or .parquet."
        )
    if path.stat().st_size == 0:
        raise empty_error(file.name)
    if kind in DELIMITED:
        return _delimited(connection, file.name, path, is_header)
    if kind in JSON:
        # At depth 1 every value stays as it was written: an id that looks like a date is not made one.
        as_written = "maximum_depth = 1, sample_size = -1, map_inference_threshold = -1, field_appearance_threshold = 0"
        rows = f"read_json({sql.one_file(path)}, {as_written}, hive_partitioning = false)"
        header = connection.sql(f"from {rows}").columns
        return Cells(rows, header, [f"({sql.identifier(c)} ->> '$')" for c in header], ["VARCHAR"] * len(header))
    rows = f"read_parquet({sql.one_file(path)}, hive_partitioning = false)"
    return typed_cells(connection, rows, row_number="file_row_number + 1")


def typed_cells(connection: duckdb.DuckDBPyConnection, rows: str, row_number: str | None = None) -> Cells:
    relation = connection.sql(f"from {rows}")
    columns = [sql.identifier(name) for name in relation.columns]
    return Cells(rows, relation.columns, columns, [str(t) for t in relation.types], row_number=row_number)


def empty_error(file: str) -> SourceError:
    return SourceError(f"{file} is empty: it has no scores. It needs rows with a model, an item and a score.")


@contextmanager
def reading(file: str) -> Iterator[None]:
    try:
        yield
    except duckdb.Error as error:
        raise _reading_error(file, error) from error
    except UnicodeError as error:
        raise SourceError(f"{file} is not UTF-8 text. Save the file as UTF-8.") from error


def _reading_error(file: str, error: duckdb.Error) -> SourceError:
    """DuckDB's complaint about a file, in the terms of the person who saved it."""
    # What follows these words is general advice, which names every possible cause.
    text = re.split("Possible (?:fixes|Solution)|The search space", str(error))[0]
    line = re.search(r"on Line: (\d+)|in line (\d+)", text)
    place = f"{file}, line {line[1] or line[2]}" if line else file
    if cells := re.search(r"Expected Number of Columns: (\d+) Found: (\d+)", text):
        if int(cells[2]) < int(cells[1]):
            return SourceError(
                f"{place} has {cells[2]} of the header's {cells[1]} cells. "
                "If the file was cut off, write it again; otherwise fill in the row."
            )
        return SourceError(
            f"{place} has more cells than the header's {cells[1]}. Put quotes around text that holds a separator."
        )
    if re.search(r"unicode|utf-?8 encoded|utf-?16", text, re.IGNORECASE):
        return SourceError(f"{place} is not UTF-8 text. Save the file as UTF-8.")
    if "unterminated quote" in text:
        return SourceError(f'{place} has a quote that is not closed. Close it, and write a quote in text as "".')
    if "Malformed JSON" in text:
        return SourceError(f"{place} is not valid JSON. If the file was cut off, write it again.")
    if re.search(r"state machine|sniffing", text):
        return SourceError(
            f"{file} cannot be split into rows and cells: it mixes line endings, has a stray quote, or is not "
            "text. Save it again as UTF-8 CSV."
        )
    return SourceError(f"{file} cannot be read: {sql.cause(error)}. Check that it is whole, and write it again.")


def _delimited(connection: duckdb.DuckDBPyConnection, name: str, path: Path, is_header: HeaderTest) -> Cells:
    """DuckDB finds the separator. The rows are then read strictly, so that none is skipped or padded."""
    file = f"""{sql.one_file(path)}, header = false, quote = '"', escape = '"', comment = ''"""
    candidates = []
    for skipped in range(MOST_TITLE_ROWS + 1):
        loosely = f"{file}, skip = {skipped}, all_varchar = true, ignore_errors = true, sample_size = 20"
        first = connection.execute(f"from read_csv({loosely}, hive_partitioning = false) limit 1").fetchone()
        if first is None:
            break
        header = [(cell or "").strip(SPACES) for cell in first]
        if sum(map(bool, header)) > 1:
            candidates.append((skipped, loosely, header))
            if is_header(header):
                candidates = candidates[-1:]
                break
    if not candidates or not is_header(candidates[0][2]):
        # A strict read names a fault, such as a wrong encoding, that a loose one passes over.
        start = connection.execute(f"from read_csv({file}, all_varchar = true) limit 20").fetchall()
        if not any(cell and cell.strip() for row in start for cell in row):
            raise empty_error(name)
    if not candidates:
        raise SourceError(
            f"{name} has no header with several columns, or has a quote that is not closed. "
            "Its first row should be like: model,item,score"
        )
    skipped, loosely, header = candidates[0]
    [(separator,)] = connection.execute(f"select Delimiter from sniff_csv({loosely})").fetchall()
    columns = [f"column{i}" for i in range(len(header))]
    rows = (
        f"read_csv({file}, skip = {skipped}, auto_detect = false, delim = {sql.literal(separator)}, "
        f"hive_partitioning = false, columns = {dict.fromkeys(columns, 'varchar')})"
    )
    return Cells(rows, header, columns, ["VARCHAR"] * len(header), skipped, True, decimal_comma=separator != ",")
