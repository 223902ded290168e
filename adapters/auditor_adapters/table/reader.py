"""Reading score tables into `Scores`."""

import hashlib
import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import duckdb

from auditor_adapters import sql
from auditor_adapters.errors import SourceError
from auditor_adapters.names import count, listing
from auditor_adapters.provenance import Origin, Provenance, Scoring
from auditor_adapters.scores import Scores
from auditor_adapters.table import formats, values
from auditor_adapters.table.formats import Cells
from auditor_adapters.table.layout import CLUSTER_NOUNS, Layout, find_layout, names_a_role, plain

if TYPE_CHECKING:
    import pandas as pd

FRAME = "the DataFrame"


def read_tables(paths: Sequence[Path], named: Mapping[str, str], scores: Scores) -> Provenance:
    """Add the rows of some files. `named` maps a role, such as 'score', to the column that the user chose."""
    origins = []
    for path, model in zip(paths, _model_names(paths), strict=True):
        with _reading(str(path)):
            cells = formats.open_file(scores.connection, path, lambda row: names_a_role(row, named))
            layout = find_layout(str(path), cells.header, named, one_of_many=len(paths) > 1)
            table = _Table(str(path), cells, layout, model)
            table.add_to(scores, in_place=len(paths) == 1)
            origins.append(Origin(str(path), file_digest(path), table.mapping()))
    if len({"benchmark" in origin.columns for origin in origins}) > 1:
        lacking = listing(origin.file for origin in origins if "benchmark" not in origin.columns)
        raise SourceError(f"There is no benchmark column in {lacking}, though other files have one. Add it.")
    return _provenance(origins, scores)


def read_frame(frame: "pd.DataFrame", named: Mapping[str, str], scores: Scores) -> Provenance:
    """Add the rows of a DataFrame. A named index counts as columns."""
    if frame.empty:
        raise formats.empty_error(FRAME)
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    header = [str(name).strip() for name in frame.columns]
    with _reading(FRAME):
        # DuckDB would rename columns that differ only in case.
        scores.connection.register("frame", frame.set_axis([f"column{i}" for i in range(len(header))], axis=1))
        cells = replace(formats.typed_cells(scores.connection, "frame"), header=header)
        table = _Table(FRAME, cells, find_layout(FRAME, header, named, one_of_many=False), FRAME)
        table.add_to(scores, in_place=True)
    return _provenance([Origin(FRAME, None, table.mapping())], scores)


def tables_in(folder: Path) -> list[Path]:
    """The tables in a folder and below it, hidden files and plain text aside."""
    return sorted(
        path
        for path in folder.rglob("*")
        if path.is_file()
        and formats.is_table(path)
        and formats.suffix(path) != ".txt"
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
    )


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return "sha256:" + hashlib.file_digest(file, "sha256").hexdigest()


@dataclass(frozen=True)
class _Table:
    """One table with its layout. `model` names the model of a table that has no column for it."""

    file: str
    cells: Cells
    layout: Layout
    model: str

    def mapping(self) -> dict[str, str]:
        """Which column each role was read from, for the user to check."""
        mapping = {role: self.cells.header[i] for role, i in self.layout.roles.items()}
        if self.layout.wide:
            mapping[self.layout.wide] = f"({count(len(self.layout.spread), 'column')})"
        if self.cells.skipped:
            mapping["header"] = f"(row {self.cells.skipped + 1})"
        return {"model": "(file name)"} | mapping

    def add_to(self, scores: Scores, *, in_place: bool) -> None:
        rows, kinds = self._long_rows()
        ids = {role: values.as_text(role, kind) for role, kind in kinds.items() if role != "score"}
        ids.setdefault("model", sql.literal(self.model))
        score = values.as_score("score", kinds["score"], decimal_comma=self.cells.decimal_comma)
        cleaned = ", ".join(f"{text} as {role}" for role, text in ids.items())
        numbered = self.cells.row_number or self.layout.wide
        query = f"select {cleaned}, {score} as score, score as typed, wanted{', row' if numbered else ''} from {rows}"
        if not (in_place and self.cells.row_number):
            scores.connection.execute(f"create or replace table cleaned as {query}")
            # A row's place in the copy is its number, and costs no pass of its own.
            query = "from cleaned" if numbered else f"select *, rowid + {self.cells.skipped + 1} as row from cleaned"
        # Spreadsheets leave rows with nothing in them.
        filled = " or ".join(f"{role} is not null" for role in (*self.layout.roles, "score"))
        rows = f"(from ({query}) where wanted and ({filled}))"
        self._check(scores, rows, [role for role in ("model", "item", "run", "benchmark") if role in ids])
        scores.add(self.file, rows, in_place=in_place, **{name: name for name in (*ids, "score", "row")})

    def _long_rows(self) -> tuple[str, dict[str, str]]:
        """SQL for the table's rows in long form, with a column for each role, and those columns' types."""
        cells, layout = self.cells, self.layout
        kinds = {role: cells.types[i] for role, i in layout.roles.items()}
        chosen = [f"{cells.columns[i]} as {role}" for role, i in layout.roles.items()]
        chosen.append(f"{self._not_header()} as wanted")
        if cells.row_number or layout.wide:
            chosen.append(f"{cells.row_number or f'row_number() over () + {cells.skipped}'} as row")
        if layout.wide:
            kind = "DOUBLE" if all(values.is_number(cells.types[i]) for i in layout.spread) else "VARCHAR"
            names = ", ".join(sql.literal(cells.header[i]) for i in layout.spread)
            spread = ", ".join(f"{cells.columns[i]}::{kind}" for i in layout.spread)
            chosen += [f"unnest([{names}]) as {layout.wide}", f"unnest([{spread}]) as score"]
            kinds |= {layout.wide: "VARCHAR", "score": kind}
        return f"(select {', '.join(chosen)} from {cells.rows})", kinds

    def _not_header(self) -> str:
        """Tells data from the header, which comes again where files were joined end to end."""
        if not self.cells.holds_header:
            return "true"
        differs = (
            f"when not contains(coalesce({self.cells.columns[i]}, ''), {sql.literal(self.cells.header[i])}) then true"
            for i in (*self.layout.roles.values(), *self.layout.spread[:2])
        )
        # The second of two joined files may bring a byte-order mark along.
        i = next(iter(self.layout.roles.values()))
        first = f"trim({self.cells.columns[i]}, '{values.SPACES}\ufeff') != {sql.literal(self.cells.header[i])}"
        return f"(case {' '.join(differs)} else {first} end)"

    def _check(self, scores: Scores, rows: str, required: Sequence[str]) -> None:
        blank = " or ".join(f"{role} is null" for role in required)
        if not scores.fetch(f"select 1 from {rows} limit 1"):
            raise formats.empty_error(self.file)
        first_fault = f"""select row, typed::varchar, score, {", ".join(required)} from {rows}
            where {blank} or not isfinite(score) order by row, model, item limit 1"""
        for row, typed, score, *names in scores.fetch(first_fault):
            ids = dict(zip(required, names, strict=True))
            for role in required:
                if ids[role] is None:
                    column = self.cells.header[self.layout.roles[role]]
                    raise SourceError(
                        f"{self.file}, row {row}: column {column!r} is blank. Fill in the {role}, or remove the row."
                    )
            raise self._score_error(row, typed, ids, infinite=math.isinf(score))
        if self.cells.decimal_comma:
            self._check_commas(scores, rows)

    def _check_commas(self, scores: Scores, rows: str) -> None:
        """A comma is a decimal one if any score shows it. Where none does, 1,234 is not guessed at."""
        [(row, typed, unsure)] = scores.fetch(
            f"""select min(row), arg_min(typed, row), bool_and({values.could_be_thousands("typed")})
            from {rows} where contains(typed, ',')"""
        )
        if unsure:
            raise SourceError(
                f"{self.file}, row {row}: the comma in {typed!r} could mark decimals or thousands. "
                "Write scores with a decimal point and no thousands separator."
            )

    def _score_error(self, row: int, typed: str, ids: Mapping[str, str], *, infinite: bool) -> SourceError:
        wide = self.layout.wide
        column = ids[wide] if wide else self.cells.header[self.layout.roles["score"]]
        fix = "Write a finite number there, or leave it blank if the model has no score for the item."
        if wide:
            fix += (
                f" The table was read as wide, with a column for each {wide}: remove any other column, or if "
                f"it has a row for each score, name its columns with --{wide}-column and --score-column."
            )
        return SourceError(
            f"{self.file}, row {row}, column {column!r}: {typed[:40]!r} is "
            f"{'infinite' if infinite else 'not a number'}. {fix}"
        )


@contextmanager
def _reading(file: str) -> Iterator[None]:
    try:
        yield
    except duckdb.Error as error:
        raise formats.reading_error(file, error) from error
    except UnicodeError as error:
        raise SourceError(f"{file} is not UTF-8 text. Save the file as UTF-8.") from error


def _model_names(paths: Sequence[Path]) -> list[str]:
    """Name a model after each file or, where files share a name, after the folders that tell them apart."""
    stems = [Path(path.name.removesuffix(".gz")).stem for path in paths]
    if max(Counter(stems).values()) == 1:
        return stems
    parts = [(*path.resolve().parent.parts, stem) for path, stem in zip(paths, stems, strict=True)]
    shared = set.intersection(*map(set, parts))
    return ["/".join(part for part in path if part not in shared) or path[-1] for path in parts]


def _provenance(origins: Sequence[Origin], scores: Scores) -> Provenance:
    noun = CLUSTER_NOUNS.get(plain(origins[0].columns.get("cluster", "")), "clusters")
    scoring = {name: Scoring(cluster_noun=noun) for name in scores.distinct("benchmark")}
    return Provenance("table", origins=tuple(origins), scoring=scoring)
