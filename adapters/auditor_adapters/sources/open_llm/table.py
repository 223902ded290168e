"""Choosing rows of a leaderboard's table, by name or by score."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from auditor_adapters.containers import parquet
from auditor_adapters.core.provenance import UNNAMED, Entry, Notice
from auditor_adapters.core.source import Request
from auditor_adapters.net.hub import Repository
from auditor_adapters.runs.entries import name_entries
from auditor_adapters.runs.run import Published
from auditor_adapters.runs.selection import choose_entries
from auditor_adapters.sources.open_llm.layout import Cells, Leaderboard
from auditor_adapters.support.errors import ContentError, SourceError, expecting
from auditor_adapters.support.groups import grouped
from auditor_adapters.support.names import count, listing


@dataclass(frozen=True)
class Row:
    """A model at one precision. Its other precisions share its repository."""

    entry: Entry
    cells: Cells
    other_precisions: Sequence[Cells]


def choose_rows(board: Leaderboard, benchmarks: Sequence[str], request: Request) -> tuple[list[Row], list[Notice]]:
    rows = _named(_read(board, benchmarks), request)
    names = choose_entries([row.entry for row in rows], request, board.about.source)
    chosen = [row for row in rows if row.entry.name in names]
    if request.best is None:
        return chosen, []
    return _best(board, _ranked(chosen, [board.benchmarks[name].column for name in benchmarks]), request.best)


def _read(board: Leaderboard, benchmarks: Sequence[str]) -> list[Cells]:
    """Where a model stands twice at one precision, its last row counts."""
    scores = [column for name in benchmarks for column in board.columns(name)]
    table: list[Cells] = []
    for file in Repository(board.contents).tables("data/train"):
        try:
            with expecting(file.name, "the leaderboard's table"):
                columns = parquet.columns(file)
                table += parquet.rows(file, ["fullname", *scores, *columns.keys() & {"Precision", "Model", "Flagged"}])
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
