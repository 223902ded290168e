"""Exporting a board."""

from pathlib import Path

from auditor.model.board import Board
from auditor.storage.exports.files import SUFFIX
from auditor.storage.exports.writer import write_export
from auditor.workflows.store.results import Export
from auditor_adapters.core.provenance import Notice
from auditor_adapters.support.names import count, listing

TINY_CLUSTER = 5
TABLE_ENDINGS = {
    ".csv",
    ".tsv",
    ".tab",
    ".txt",
    ".json",
    ".jsonl",
    ".ndjson",
    ".parquet",
    ".xlsx",
    ".xls",
    ".arrow",
    ".feather",
}


def export_board(board: Board, path: Path) -> Export:
    write_export(board, path)
    tiny = [
        name or "the whole table"
        for benchmark in board.benchmarks
        for name, size in zip(benchmark.clusters or [benchmark.name], benchmark.cluster_sizes, strict=True)
        if size < TINY_CLUSTER and not board.published
    ]
    message = (
        f"{count(len(tiny), 'cluster has', 'clusters have')} under {TINY_CLUSTER} items ({listing(tiny, 4)}). "
        "Sums over so few can give away the item scores, so share the file only if those may be public."
    )
    notices = (*board.notices, Notice("tiny_clusters", message)) if tiny else tuple(board.notices)
    if TABLE_ENDINGS.intersection(map(str.lower, path.suffixes)) and path.suffix != SUFFIX:
        message = (
            f"{path.name} is named like a table, but an export is a ZIP file of sums, with no items. Its usual ending "
            f'is {SUFFIX}. For the item table, run auditor.read(TARGET).to_csv("items.csv", index=False) in Python.'
        )
        notices += (Notice("export_not_table", message),)
    return Export(
        str(path), path.stat().st_size, len(board.models), board.items, notices, "votes" if board.votes else "items"
    )
