"""What `check`, `history`, `remove` and `schedule` return. `docs/output.md` explains every field."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from auditor.analyses.audit.records import ClaimResult, ClaimStatus, Verdict
from auditor.analyses.labelling import Labelling, next_step
from auditor.analyses.marks import footnotes, marked
from auditor.analyses.provenance import OPENING
from auditor.model.kinds import WORDS, Kind
from auditor.model.source import OVERALL
from auditor.output.charts import Chart, Interval, Timeline
from auditor.output.numbers import ABSENT, Units, percent, q_text
from auditor.output.page import Bullets, Heading, Lines, Page, Table, cut_short, warnings
from auditor.output.result import Result, Rows, TabularResult, chosen_benchmark
from auditor.rankings.calls import BEATS, Call, call_name
from auditor_adapters.core.provenance import Check as PublishedCheck
from auditor_adapters.core.provenance import Notice
from auditor_adapters.support.names import count, listing

# The warnings that bear on a check, beside those that open every answer. `audit` has the rest.
CHECK_WARNINGS = (
    "unavailable",
    "unknown_files",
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
    "raters_averaged",
    "no_anytime",
    "record_restarted",
    "claim_within_clusters",
    "source_changed",
    "not_scores",
    "few_runs",
    "blank_votes",
    "few_votes",
    "one_sided",
    "pools",
)
FLAGS_AS_KEYS = "In a watchlist, a flag is a key of its board, as in lower_is_better = true or range = [0, 100]."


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
    labelling: Labelling | None = None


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
            counts = (f"{statuses[kind]:,} {kind}" for kind in ("refuted", "undecided", "supported") if statuses[kind])
            answer.append(f"Claims: {listing(counts)}.")
        page: Page = [Lines([" ".join(answer), f"Next: {self._next_step(statuses)}"])]
        for board in self.boards:
            page += _board(board)
        said = (text for board in self.boards for text in (board.error, *(claim.reason for claim in board.claims)))
        page.append(Lines([FLAGS_AS_KEYS] if any(" --" in (text or "") for text in said) else []))
        return [*page, warnings(self.warnings), Lines(["The webhook was told."] if self.webhook == "delivered" else [])]

    def _next_step(self, statuses: Mapping[ClaimStatus, int]) -> str:
        if statuses["refuted"]:
            return "withdraw or change each refuted claim."
        if any(board.error for board in self.boards):
            return "mend the error below, and check again."
        if statuses["undecided"] and any(claim.reason for board in self.boards for claim in board.claims):
            return "do not quote an undecided claim yet. Below is what keeps it from being tested."
        if statuses["undecided"]:
            return "do not quote an undecided claim yet. Check again when there is more evidence."
        return "read the changes below." if self.changes else "nothing needs doing."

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
        warnings([notice for notice in board.warnings if notice.code in OPENING]),
        Bullets(cut_short(changes, keep="claim_changed")),
        Bullets([claim.sentence for claim in board.claims]),
        Bullets([board.error] if board.error else [], warning=True),
        warnings([notice for notice in board.warnings if notice.code in CHECK_WARNINGS]),
        *next_step(board.labelling),
    ]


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
    call: Call = "too_few_items"

    @property
    def units(self) -> Units:
        return Units(self.in_points).showing(abs(self.gap or 0) / 10 if self.call in BEATS else None)


@dataclass(frozen=True)
class History(TabularResult):
    """A board's snapshots and, where a pair was named, its figures in each that has both models."""

    name: str
    alpha: float
    snapshots: tuple[Snapshot, ...]
    pairs: tuple[PairAt, ...]
    # The failed checks of the pair's models, in any snapshot.
    far_from_published: tuple[PublishedCheck, ...] = ()
    # Those that bear on every figure of the pair.
    warnings: tuple[Notice, ...] = ()
    holds: Kind = field(default="items", repr=False, kw_only=True)

    def page(self) -> Page:
        snapshots, pairs = self.snapshots, marked(self.pairs, self.far_from_published)
        words = WORDS[self.holds]
        if not pairs:
            columns = {
                "snapshot": [f"{s.id} (partial)" if s.partial else str(s.id) for s in snapshots],
                "taken (UTC)": [(s.taken_at or "")[:16].replace("T", " ") for s in snapshots],
                "models": [f"{s.models:,}" for s in snapshots],
                words.items: [f"{s.items:,}" for s in snapshots],
                "from": [s.location for s in snapshots],
            }
            return [Heading(f"{self.name}: {count(len(snapshots), 'snapshot')}"), Table.of(columns, wrapped=["from"])]
        ordered = sorted(pairs, key=lambda p: (p.benchmark != OVERALL, p.benchmark or ""))
        several, dates = len({p.benchmark for p in pairs}) > 1, {s.id: (s.taken_at or "")[:10] for s in snapshots}
        columns = {
            "benchmark": [(p.benchmark or ABSENT) if several else ABSENT for p in ordered],
            "snapshot": [f"*{p.snapshot}" if p.revised else str(p.snapshot) for p in ordered],
            "taken": [ABSENT if several else dates[p.snapshot] for p in ordered],
            words.items: [f"{p.n:,}" for p in ordered],
            "gap": [p.units.gap(p.gap) for p in ordered],
            "q": [q_text(p.fixed_q) for p in ordered],
            f"anytime {percent(1 - self.alpha)}": [p.units.interval(p.anytime_low, p.anytime_high) for p in ordered],
            "call": [call_name(p.call, words) for p in ordered],
        }
        notes = []
        if any(p.anytime_low is not None for p in pairs):
            notes.append(
                "The anytime intervals hold at all snapshots at once, while items are only added. q and the call hold "
                "for one look."
            )
        if words.history_note:
            notes.append(words.history_note)
        if any(p.revised for p in pairs):
            notes.append("* Scores were revised or removed, which starts that record again.")
        if any(p.call == "real_here" for p in pairs):
            notes.append("Real here means real on these clusters or runs, where others might not show the lead.")
        notes += footnotes(self.far_from_published, [self.pairs[0].a, self.pairs[0].b])
        heading = Heading(f"{self.name}: the lead of {pairs[0].a} over {pairs[0].b}")
        return [heading, Table.of(columns, wrapped=["benchmark", "call"]), warnings(self.warnings), Lines(notes)]

    def charts(self, benchmark: str | None = None) -> dict[str, Chart]:
        if not self.pairs:
            items = [Interval(snapshot.items) for snapshot in self.snapshots]
            return {
                "history": Timeline(
                    WORDS[self.holds].items.capitalize(), [snapshot.id for snapshot in self.snapshots], items
                )
            }
        # The latest snapshot's first ranking leads, as it does in an audit.
        chosen = chosen_benchmark(benchmark, [p.benchmark for p in sorted(self.pairs, key=lambda p: -p.snapshot)])
        pairs = [pair for pair in self.pairs if pair.benchmark == chosen]
        gaps = [Interval(p.gap, p.anytime_low, p.anytime_high).scaled(Units(p.in_points)) for p in pairs]
        label = f"Gap{Units(pairs[0].in_points).suffix}, anytime interval"
        return {"history": Timeline(label, [p.snapshot for p in pairs], gaps, [p.verdict for p in pairs], chosen)}

    def csv_rows(self) -> Rows:
        return Rows(self.pairs, PairAt) if self.pairs else Rows(self.snapshots, Snapshot)


@dataclass(frozen=True)
class Removal(Result):
    """A board that was deleted."""

    name: str
    snapshots: int


@dataclass(frozen=True)
class Schedule(Result):
    """The files of a scheduler's entry, by name, and the steps that install them."""

    scheduler: Scheduler
    files: Mapping[str, str]
    steps: tuple[str, ...]
