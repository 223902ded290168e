"""A leaderboard's table: where it is, what its columns mean, and which rows are chosen by name or by score."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean
from typing import Any

from auditor_adapters.containers import parquet
from auditor_adapters.core.provenance import UNNAMED, Entry, Notice, Provenance, Scoring
from auditor_adapters.core.source import File, Request
from auditor_adapters.net.hub import Repository
from auditor_adapters.runs.entries import name_entries
from auditor_adapters.runs.run import Measure, Measured, Published
from auditor_adapters.runs.selection import choose_entries
from auditor_adapters.support.errors import ContentError, SourceError, expecting
from auditor_adapters.support.groups import grouped
from auditor_adapters.support.names import count, listing

MACRO = "is a macro average"
# One row of the table, by column.
Cells = Mapping[str, Any]


@dataclass(frozen=True)
class Benchmark:
    """`tasks` matches the board's task names; its one group, if it has one, is the subtask."""

    column: str
    tasks: str
    metric: str
    items: int
    scoring: Scoring = field(default_factory=Scoring)
    # Why its published score says nothing without the items, if so.
    no_bounds: str | None = None


@dataclass(frozen=True)
class Leaderboard:
    """`file_name` has the groups `task` and `time`. `load` reads a file, given its task."""

    about: Provenance
    contents: str
    details: str
    benchmarks: Mapping[str, Benchmark]
    file_name: re.Pattern[str]
    load: Callable[[File, str], Mapping[Measure, Measured]]
    # Whether the table has raw shares beside percentages that are corrected for chance.
    has_raw: bool
    # In v1's archive the column Flagged holds the opposite of its name, or is true in every row.
    trusts_flagged: bool

    def is_flagged(self, cells: Cells) -> bool:
        return "has been flagged" in str(cells.get("Model")) or (self.trusts_flagged and bool(cells.get("Flagged")))

    def columns(self, benchmark: str) -> list[str]:
        column = self.benchmarks[benchmark].column
        return [column, f"{column} Raw"] if self.has_raw else [column]

    def shown(self, cells: Cells, benchmark: str) -> Published | None:
        """A row's score before any correction for chance."""
        column = self.benchmarks[benchmark].column
        return Published.of(cells[f"{column} Raw"]) if self.has_raw else Published.of(cells[column], 100)

    def displayed(self, cells: Cells, benchmark: str) -> Published | None:
        """A row's score after the correction for chance, where the board makes one."""
        return Published.of(cells[self.benchmarks[benchmark].column], 100) if self.has_raw else None


@dataclass(frozen=True)
class Row:
    """A model at one precision. Its other precisions share its repository."""

    entry: Entry
    cells: Cells
    other_precisions: Sequence[Cells]


def choose_rows(board: Leaderboard, benchmarks: Sequence[str], request: Request) -> tuple[list[Row], list[Notice]]:
    rows = _named(read_table(board, benchmarks, Repository(board.contents).tables("data/train")), request)
    names = choose_entries([row.entry for row in rows], request, board.about.source)
    chosen = [row for row in rows if row.entry.name in names]
    if request.best is None:
        return chosen, []
    return _best(board, _ranked(chosen, [board.benchmarks[name].column for name in benchmarks]), request.best)


def read_table(board: Leaderboard, benchmarks: Sequence[str], files: Sequence[File]) -> list[Cells]:
    """Where a model stands twice at one precision, its last row counts."""
    scores = [column for name in benchmarks for column in board.columns(name)]
    table: list[Cells] = []
    for file in files:
        try:
            with expecting(file.name, "the leaderboard's table"):
                columns = parquet.columns(file)
                table += parquet.rows(
                    file, ["fullname", *scores, *columns.keys() & {"Precision", "Model", "Flagged", "eval_name"}]
                )
        except ContentError as error:
            raise SourceError(error.cause) from error
    return list({(cells["fullname"], cells.get("Precision")): cells for cells in table if cells["fullname"]}.values())


def _named(table: Sequence[Cells], request: Request) -> list[Row]:
    stored = {(entry.model, entry.weights.get("precision")): entry.name for entry in request.remembered}
    entries = name_entries([Entry("", cells["fullname"], UNNAMED, _weights(cells), {}) for cells in table], (), {})
    by_model = grouped(table, lambda cells: str(cells["fullname"]))
    rows = []
    for cells, entry in zip(table, entries, strict=True):
        name = stored.get((entry.model, cells.get("Precision")), entry.name)
        others = [other for other in by_model[entry.model] if other is not cells]
        rows.append(Row(replace(entry, name=request.rename.get(name, name)), cells, others))
    return rows


def _weights(cells: Cells) -> dict[str, str]:
    return {"precision": cells["Precision"]} if cells.get("Precision") else {}


def _ranked(rows: Sequence[Row], columns: Sequence[str]) -> list[Row]:
    """The rows that have a score in every column, best first."""
    scored = [row for row in rows if all(Published.of(row.cells[column]) for column in columns)]
    return sorted(scored, key=lambda row: (-fmean(row.cells[column] for column in columns), row.entry.name))


def _best(board: Leaderboard, ranked: Sequence[Row], wanted: int) -> tuple[list[Row], list[Notice]]:
    best, flagged = [], []
    for row in ranked:
        if board.is_flagged(row.cells):
            flagged.append(row.entry.name)
            continue
        best.append(row)
        if len(best) == wanted:
            break
    if not flagged:
        return best, []
    message = f"--best passes over {count(len(flagged), 'model')} that the board flagged: {listing(flagged, 3)}."
    return best, [Notice("flagged_models", message)]
