"""What `pull`, `boards` and `export` tell people."""

from auditor.analyses.context import column_lines, run_lines, warnings
from auditor.output.numbers import bytes_text
from auditor.output.page import Heading, Lines, Page, Table
from auditor.workflows.store.results import Boards, DryRun, Export, Pull
from auditor_adapters.support.names import count

MOST_FILES = 20
ON_DISK = (
    "FILE or FOLDER",
    "Score tables, or the output of lm-eval, lighteval, Inspect, LiveBench, Every Eval Ever, MMLU-Pro or SWE-bench",
)


def pull_page(pull: Pull) -> Page:
    board = pull.board
    size = [count(board.models, "model"), count(board.items, "item")]
    if board.benchmarks > 1:
        size.append(count(board.benchmarks, "benchmark"))
    if board.partial:
        size.append("partial")
    done = "Stored" if pull.changed else "Nothing has changed since"
    lines = [f"{done} {board.name}@{board.snapshot}: {', '.join(size)}.", *column_lines(pull.origins)]
    return [Lines([*lines, *run_lines(pull.origins, pull.checks), f"Store: {pull.db}"]), warnings(pull.warnings)]


def dry_run_page(planned: DryRun) -> Page:
    unknown = " or more" if any(file.bytes is None for file in planned.files) else ""
    answer = (
        f"{planned.location}: {count(len(planned.files), 'file')}, {bytes_text(planned.bytes)}{unknown}, "
        f"of which {bytes_text(planned.bytes_to_fetch)}{unknown} would be downloaded."
    )
    rows = [(file.file, bytes_text(file.bytes), "yes" if file.cached else "no") for file in planned.files[:MOST_FILES]]
    rest = len(planned.files) - len(rows)
    more = Lines([f"--format csv also lists the other {rest:,}."] if rest else [])
    return [Lines([answer]), Table(["file", "size", "here"], "wrl", rows), more, warnings(planned.warnings)]


def boards_page(boards: Boards) -> Page:
    stored = [
        (
            f"{board.name}@{board.snapshot}{' (partial)' if board.partial else ''}",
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
        (
            b.name,
            f"{b.models:,}",
            f"{b.items:,}",
            b.location + (" (hidden by the stored one)" if b.name in names else ""),
        )
        for b in boards.boards
        if b.kind == "shipped"
    ]
    return [
        Heading(f"Stored in {boards.db}"),
        Table(["board", "models", "items", "pulled", "from"], "wrrlw", stored)
        if stored
        else warnings(boards.warnings)
        if boards.warnings
        else Lines(["Nothing yet. To store a table: auditor pull scores.csv --as NAME"]),
        Heading("Shipped with the package"),
        Table(["board", "models", "items", "title"], "lrrw", shipped),
        Heading("Sources to pull"),
        Table(["source", "holds"], "lw", [*((source.usage, source.summary) for source in boards.sources), ON_DISK]),
    ]


def export_page(export: Export) -> Page:
    size = f"{count(export.models, 'model')}, {count(export.items, 'item')}, {bytes_text(export.bytes)}"
    return [Lines([f"Wrote {export.path}: {size}."]), warnings(export.warnings)]
