"""What `pull`, `boards` and `export` return. `docs/output.md` explains every field."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from auditor.output.page import Page
from auditor.output.result import Result, TabularResult
from auditor.output.rows import Rows
from auditor.storage.entries import BoardEntry
from auditor_adapters.core.provenance import Check, Notice, Origin

if TYPE_CHECKING:
    pass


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
        from auditor.workflows.store.pages import boards_page

        return boards_page(self)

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
        from auditor.workflows.store.pages import pull_page

        return pull_page(self)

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
        from auditor.workflows.store.pages import dry_run_page

        return dry_run_page(self)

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

    def page(self) -> Page:
        from auditor.workflows.store.pages import export_page

        return export_page(self)
