"""What `check` returns. `docs/output.md` explains every field."""

from collections import Counter
from dataclasses import dataclass
from typing import Literal

from auditor.analyses.audit.records import ClaimResult
from auditor.output.notices import cut_short, warnings
from auditor.output.page import Bullets, Heading, Lines, Page
from auditor.output.result import TabularResult
from auditor.output.rows import Rows
from auditor_adapters.core.provenance import Notice
from auditor_adapters.support.names import count, listing

# The warnings that bear on a check. `audit` has the rest.
CHECK_WARNINGS = (
    "unavailable",
    "incomplete_run",
    "no_samples",
    "score_mismatch",
    "changed_questions",
    "labels_unused",
    "unread",
    "unlike_settings",
    "unproved_questions",
    "missing_items",
    "missing_pairwise",
    "missing_wrong",
    "labels_not_random",
    "no_anytime",
    "record_restarted",
    "claim_within_clusters",
    "source_changed",
    "not_scores",
    "odd_scores",
    "doubtful_direction",
    "not_the_site",
)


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
        statuses = Counter(claim.status for board in self.boards for claim in board.claims)
        changed, failed = sum(bool(b.changes) for b in self.boards), sum(bool(b.error) for b in self.boards)
        unchanged = "This is the first check." if all(b.since is None for b in self.boards) else "Nothing changed."
        answer = [f"{changed:,} of {count(len(self.boards), 'board')} changed." if changed else unchanged]
        if failed:
            answer.append(f"{count(failed, 'board')} could not be checked.")
        if statuses:
            counts = (
                f"{statuses[status]:,} {status}" for status in ("refuted", "undecided", "supported") if statuses[status]
            )
            answer.append(f"Claims: {listing(counts)}.")
        page: Page = [Lines([" ".join(answer)])]
        for board in self.boards:
            page += _board(board)
        return [*page, warnings(self.warnings), Lines(["The webhook was told."] if self.webhook == "delivered" else [])]

    def csv_rows(self) -> Rows:
        return Rows(self.changes, Change, self.warnings)


def _board(board: BoardCheck) -> Page:
    if board.snapshot is None:
        return [Heading(f"{board.name}: not checked"), Bullets([board.error or ""], warning=True)]
    if board.since is None:
        since = "first check"
    else:
        since = "unchanged" if board.since == board.snapshot else f"since {board.since}"
    # A failure is shown below, as the board's error.
    changes = [(change.kind, change.message) for change in board.changes if change.kind != "check_failed"]
    return [
        Heading(f"{board.name}: snapshot {board.snapshot} ({since}{', partial' if board.partial else ''})"),
        Bullets(cut_short(changes, keep="claim_changed")),
        Bullets([claim.sentence for claim in board.claims]),
        Bullets([board.error] if board.error else [], warning=True),
        warnings([notice for notice in board.warnings if notice.code in CHECK_WARNINGS]),
    ]
