"""What `site` returns. `docs/output.md` explains every field."""

from dataclasses import dataclass, field
from pathlib import Path

from auditor.output.page import Bullets, Heading, Lines, Page, warnings
from auditor.output.result import Rows, TabularResult
from auditor.workflows.watch.results import Check
from auditor_adapters.core.provenance import Notice
from auditor_adapters.support.names import count


@dataclass(frozen=True)
class SiteBoard:
    """One row of the index. A board that failed, and has no earlier snapshot, has no `page` and no figures."""

    name: str
    page: str | None = None
    title: str | None = None
    benchmark: str | None = None
    models: int | None = None
    could_be_first: int | None = None
    gaps: int | None = None
    real_gaps: int | None = None
    mde: float | None = None
    taken_at: str | None = None
    stale: bool = False
    error: str | None = None


@dataclass(frozen=True)
class Site(TabularResult):
    """A site that was written, and from a watchlist the `check` that went before. `exit_status` is the command's."""

    path: str
    exit_status: int
    boards: tuple[SiteBoard, ...]
    check: Check | None
    warnings: tuple[Notice, ...]
    # The index, as a terminal shows it.
    summary: Page = field(default_factory=list, repr=False, compare=False)

    def page(self) -> Page:
        stale = [f"{board.name} keeps its last page, marked stale." for board in self.boards if board.stale]
        absent = [f"{board.name} has no page." for board in self.boards if not board.page]
        return [
            *([*self.check.page(), Heading("The site")] if self.check else []),
            *self.summary,
            Bullets([*stale, *absent], warning=True),
            warnings(self.warnings),
            Lines([f"Wrote the site of {count(len(self.boards), 'board')}. Open:"]),
            Lines([str(Path(self.path, "index.html"))], unbroken=True),
        ]

    def csv_rows(self) -> Rows:
        return Rows(self.boards, SiteBoard, self.warnings)
