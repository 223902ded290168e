"""CSV and its kin. DuckDB finds the separator, and then reads strictly, so that no row is skipped or padded."""

from dataclasses import replace
from pathlib import Path

from auditor_adapters import limits, sql
from auditor_adapters.errors import SourceError
from auditor_adapters.scores import Scores
from auditor_adapters.table.cells import MOST_TITLE_ROWS, Cells, HeaderTest, empty_error
from auditor_adapters.table.text import unended_line
from auditor_adapters.table.values import SPACES

DIALECT = f"""quote = '"', escape = '"', comment = '', hive_partitioning = false,
    max_line_size = {limits.LINE.most}, buffer_size = {2 * limits.LINE.most}"""


def open_delimited(scores: Scores, name: str, path: Path, is_header: HeaderTest) -> Cells:
    last_line = unended_line(name, path)
    with scores.every_column():
        skipped, header = _find_header(scores, name, path, is_header)
        [(separator,)] = scores.fetch(f"select Delimiter from sniff_csv({_loosely(path, skipped)})")
    cells = delimited_cells(path, header, separator, skipped)
    return replace(cells, decimal_comma=separator != ",", ends_open=last_line.endswith(separator.encode()))


def delimited_cells(path: Path, header: list[str], separator: str, skipped: int) -> Cells:
    columns = [f"column{i}" for i in range(len(header))]
    rows = f"""read_csv({sql.one_file(path)}, {DIALECT}, auto_detect = false, skip = {skipped}, header = true,
        delim = {sql.literal(separator)}, columns = {dict.fromkeys(columns, "varchar")})"""
    return Cells(rows, header, columns, ["VARCHAR"] * len(header), path.stat().st_size, header_row=skipped + 1)


def _find_header(scores: Scores, name: str, path: Path, is_header: HeaderTest) -> tuple[int, list[str]]:
    """The rows to skip, and the header. Where no row passes the test, it is the first with several cells."""
    candidates = []
    for skipped in range(MOST_TITLE_ROWS + 1):
        for row in scores.fetch(f"from read_csv({_loosely(path, skipped)}) limit 1"):
            header = [(cell or "").strip(SPACES) for cell in row]
            if sum(map(bool, header)) > 1:
                if is_header(header):
                    return skipped, header
                candidates.append((skipped, header))
    # A strict read names a fault, such as a wrong encoding, that a loose one passes over.
    start = scores.fetch(f"from read_csv({sql.one_file(path)}, {DIALECT}, header = false, all_varchar = true) limit 20")
    if not any(cell and cell.strip() for row in start for cell in row):
        raise empty_error(name)
    if not candidates:
        raise SourceError(
            f"{name} has no header with several columns, or has a quote that is not closed. "
            "Its first row should be like: model,item,score"
        )
    return candidates[0]


def _loosely(path: Path, skipped: int) -> str:
    return f"""{sql.one_file(path)}, {DIALECT}, header = false, skip = {skipped}, all_varchar = true,
        ignore_errors = true, sample_size = 20"""
