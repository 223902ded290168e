"""What `history`, `remove`, `check` and `schedule` return. `docs/output.md` explains every field."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from auditor.analyses.audit.records import ClaimResult, Verdict
from auditor.output.page import Page
from auditor.output.result import Result, TabularResult
from auditor.output.rows import Rows
from auditor_adapters.core.provenance import Check as PublishedCheck
from auditor_adapters.core.provenance import Notice

if TYPE_CHECKING:
    pass

ChangeKind = Literal[
    "model_added",
    "model_removed",
    "model_unread",
    "model_restored",
    "items_added",
    "items_removed",
    "scores_added",
    "scores_removed",
    "scores_revised",
    "scoring_changed",
    "rank_moved",
    "verdict_changed",
    "claim_changed",
    "check_failed",
    "check_recovered",
]
Scheduler = Literal["cron", "systemd", "github"]


@dataclass(frozen=True)
class Snapshot:
    id: int
    taken_at: str | None
    models: int
    items: int
    partial: bool
    location: str


@dataclass(frozen=True)
class PairAt:
    """The lead of `a` over `b` in one snapshot. `revised` says that it changed or dropped scores of theirs."""

    snapshot: int
    benchmark: str | None
    a: str
    b: str
    n: int
    gap: float | None
    fixed_q: float | None
    anytime_q: float | None
    anytime_low: float | None
    anytime_high: float | None
    verdict: Verdict
    revised: bool
    in_points: bool


@dataclass(frozen=True)
class History(TabularResult):
    """A board's snapshots and, where a pair was named, its figures in each that has both models."""

    name: str
    alpha: float
    snapshots: tuple[Snapshot, ...]
    pairs: tuple[PairAt, ...]
    # The failed checks of the pair's models, in any snapshot.
    far_from_published: tuple[PublishedCheck, ...] = ()

    def page(self) -> Page:
        from auditor.workflows.watch.pages import history_page

        return history_page(self)

    def csv_rows(self) -> Rows:
        return Rows(self.pairs, PairAt) if self.pairs else Rows(self.snapshots, Snapshot)


@dataclass(frozen=True)
class Removal(Result):
    """A board that was deleted."""

    name: str
    snapshots: int


@dataclass(frozen=True)
class Change:
    """`message` says it all. The other fields are there for programs, where they apply."""

    board: str
    kind: ChangeKind
    message: str
    benchmark: str | None = None
    model: str | None = None
    other: str | None = None
    count: int | None = None
    before: str | None = None
    after: str | None = None
    rank_before: int | None = None
    rank: int | None = None
    resolved: bool | None = None


@dataclass(frozen=True)
class BoardCheck:
    """`since` is the snapshot that the changes are counted from. `error` says why a board could not be checked."""

    name: str
    snapshot: int | None
    since: int | None
    partial: bool
    error: str | None
    changes: tuple[Change, ...]
    claims: tuple[ClaimResult, ...]
    warnings: tuple[Notice, ...]


@dataclass(frozen=True)
class Check(TabularResult):
    """One check of a watchlist. `exit_status` is the command's."""

    watchlist: str
    exit_status: int
    boards: tuple[BoardCheck, ...]
    webhook: Literal["not_set", "nothing_to_send", "delivered", "failed"]
    warnings: tuple[Notice, ...]

    @property
    def changes(self) -> tuple[Change, ...]:
        return tuple(change for board in self.boards for change in board.changes)

    def page(self) -> Page:
        from auditor.workflows.watch.pages import check_page

        return check_page(self)

    def csv_rows(self) -> Rows:
        return Rows(self.changes, Change, self.warnings)


@dataclass(frozen=True)
class Schedule(Result):
    """The files of a scheduler's entry, by name, and the steps that install them."""

    scheduler: Scheduler
    files: Mapping[str, str]
    steps: tuple[str, ...]
