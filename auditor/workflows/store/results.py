"""What `pull`, `boards` and `export` return. `docs/output.md` explains every field."""

from dataclasses import dataclass, field

from auditor.analyses.provenance import column_lines, run_lines
from auditor.model.kinds import WORDS, Kind
from auditor.model.source import BoardEntry
from auditor.output.numbers import bytes_text
from auditor.output.page import Heading, Lines, Page, Table, warnings
from auditor.output.result import Result, Rows, TabularResult
from auditor_adapters.core.provenance import Check, Notice, Origin
from auditor_adapters.support.names import count

MOST_FILES = 20
ON_DISK = (
    "FILE or FOLDER",
    "Score tables, or the output of lm-eval, lighteval, Inspect, LiveBench, Every Eval Ever, MMLU-Pro or SWE-bench",
)


@dataclass(frozen=True)
class SourceEntry:
    name: str
    usage: str
    summary: str


@dataclass(frozen=True)
class Boards(TabularResult):
    """The boards in the store at `db` and in the package, and the sources that can be pulled."""

    db: str
    boards: tuple[BoardEntry, ...]
    sources: tuple[SourceEntry, ...]
    warnings: tuple[Notice, ...] = ()

    def page(self) -> Page:
        names, stored, shipped = {board.name for board in self.boards if board.kind == "stored"}, [], []
        for board in self.boards:
            size = f"{board.models:,}", WORDS[board.holds].size.format(number=board.items)
            if board.kind == "stored":
                name = f"{board.name}@{board.snapshot}{' (partial)' if board.partial else ''}"
                stored.append((name, *size, (board.taken_at or "")[:10], board.location))
            else:
                hidden = " (hidden by the stored one)" if board.name in names else ""
                shipped.append((board.name, *size, board.location + hidden))
        advice = Lines(["Nothing yet. To store a table: auditor pull scores.csv --as NAME"])
        why_none = warnings(self.warnings) if self.warnings else advice
        return [
            Heading(f"Stored in {self.db}"),
            Table(["board", "models", "items", "pulled", "from"], "wrrlw", stored) if stored else why_none,
            Heading("Shipped with the package"),
            Table(["board", "models", "items", "title"], "lrrw", shipped),
            Heading("Sources to pull"),
            Table(["source", "holds"], "lw", [*((source.usage, source.summary) for source in self.sources), ON_DISK]),
        ]

    def csv_rows(self) -> Rows:
        return Rows(self.boards, BoardEntry, self.warnings)


@dataclass(frozen=True)
class Pull(Result):
    """A stored snapshot. Where nothing had `changed`, it is the one that was there already."""

    db: str
    board: BoardEntry
    changed: bool
    origins: tuple[Origin, ...]
    checks: tuple[Check, ...]
    warnings: tuple[Notice, ...]

    def page(self) -> Page:
        board = self.board
        size = [count(board.models, "model"), WORDS[board.holds].count(board.items)]
        if board.benchmarks > 1:
            size.append(count(board.benchmarks, "benchmark"))
        if board.partial:
            size.append("partial")
        done = "Stored" if self.changed else "Nothing has changed since"
        lines = [f"{done} {board.name}@{board.snapshot}: {', '.join(size)}.", *column_lines(self.origins)]
        return [Lines([*lines, *run_lines(self.origins, self.checks), f"Store: {self.db}"]), warnings(self.warnings)]

    def csv_rows(self) -> Rows:
        return Rows([self.board], BoardEntry, self.warnings)


@dataclass(frozen=True)
class PlannedFile:
    file: str
    bytes: int | None
    cached: bool


@dataclass(frozen=True)
class DryRun(Result):
    """The files that a pull would read. A file whose server gives no size adds nothing to the sums."""

    location: str
    files: tuple[PlannedFile, ...]
    bytes: int
    bytes_to_fetch: int
    warnings: tuple[Notice, ...]

    def page(self) -> Page:
        unknown = " or more" if any(file.bytes is None for file in self.files) else ""
        answer = (
            f"{self.location}: {count(len(self.files), 'file')}, {bytes_text(self.bytes)}{unknown}, "
            f"of which {bytes_text(self.bytes_to_fetch)}{unknown} would be downloaded."
        )
        rows = [(file.file, bytes_text(file.bytes), "yes" if file.cached else "no") for file in self.files[:MOST_FILES]]
        rest = len(self.files) - len(rows)
        more = Lines([f"--format csv also lists the other {rest:,}."] if rest else [])
        return [Lines([answer]), Table(["file", "size", "here"], "wrl", rows), more, warnings(self.warnings)]

    def csv_rows(self) -> Rows:
        return Rows(self.files, PlannedFile, self.warnings)


@dataclass(frozen=True)
class Export(Result):
    """An exported snapshot that was written."""

    path: str
    bytes: int
    models: int
    items: int
    warnings: tuple[Notice, ...]
    holds: Kind = field(default="items", repr=False)

    def page(self) -> Page:
        size = f"{count(self.models, 'model')}, {WORDS[self.holds].count(self.items)}, {bytes_text(self.bytes)}"
        return [Lines([f"Wrote {self.path}: {size}."]), warnings(self.warnings)]
