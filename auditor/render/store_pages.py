"""What `pull`, `boards` and `export` tell people."""

from auditor.render.context import column_lines, warnings
from auditor.render.document import Document, Heading, Lines, Table
from auditor.results import Boards, Export, Pull
from auditor_adapters.names import count


def pull_page(pull: Pull) -> Document:
    board = pull.board
    size = [count(board.models, "model"), count(board.items, "item")]
    size += [count(board.benchmarks, "benchmark")] * (board.benchmarks > 1) + ["partial"] * board.partial
    done = "Stored" if pull.changed else "Nothing has changed since"
    lines = [f"{done} {board.name}@{board.snapshot}: {', '.join(size)}.", *column_lines(pull.origins)]
    return [Lines([*lines, f"Store: {pull.db}"]), warnings(pull.warnings)]


def boards_page(boards: Boards) -> Document:
    stored = [
        (
            f"{board.name}@{board.snapshot}{' (partial)' * board.partial}",
            f"{board.models:,}",
            f"{board.items:,}",
            (board.taken_at or "")[:10],
            board.location,
        )
        for board in boards.boards
        if board.kind == "stored"
    ]
    names = {board.name for board in boards.boards if board.kind == "stored"}
    shipped = [
        (b.name, f"{b.models:,}", f"{b.items:,}", b.location + " (hidden by the stored one)" * (b.name in names))
        for b in boards.boards
        if b.kind == "shipped"
    ]
    return [
        Heading(f"Stored in {boards.db}"),
        Table(["board", "models", "items", "pulled", "from"], "wrrlw", stored)
        if stored
        else Lines(["Nothing yet. To store a table: auditor pull scores.csv --as NAME"]),
        Heading("Shipped with the package"),
        Table(["board", "models", "items", "title"], "lrrw", shipped),
    ]


def export_page(export: Export) -> Document:
    size = f"{count(export.models, 'model')}, {count(export.items, 'item')}, {export.bytes / 1000:,.1f} kB"
    return [Lines([f"Wrote {export.path}: {size}."]), warnings(export.warnings)]
