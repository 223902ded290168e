"""A history, a check and a claim, for people."""

from collections import Counter

from auditor.analyses.context import cut_short, warnings
from auditor.analyses.marks import footnotes, marked
from auditor.model.source import OVERALL
from auditor.output.numbers import ABSENT, Units, percent, q_text
from auditor.output.page import Bullets, Heading, Lines, Page, Table
from auditor.workflows.watch.results import BoardCheck, Check, History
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


def history_page(history: History) -> Page:
    snapshots, pairs = history.snapshots, marked(history.pairs, history.far_from_published)
    if not pairs:
        columns = {
            "snapshot": [f"{s.id} (partial)" if s.partial else str(s.id) for s in snapshots],
            "taken (UTC)": [(s.taken_at or "")[:16].replace("T", " ") for s in snapshots],
            "models": [f"{s.models:,}" for s in snapshots],
            "items": [f"{s.items:,}" for s in snapshots],
            "from": [s.location for s in snapshots],
        }
        return [Heading(f"{history.name}: {count(len(snapshots), 'snapshot')}"), Table.of(columns, wrapped=["from"])]
    ordered = sorted(pairs, key=lambda p: (p.benchmark != OVERALL, p.benchmark or ""))
    several, dates = len({p.benchmark for p in pairs}) > 1, {s.id: (s.taken_at or "")[:10] for s in snapshots}
    columns = {
        "benchmark": [(p.benchmark or ABSENT) if several else ABSENT for p in ordered],
        "snapshot": [f"*{p.snapshot}" if p.revised else str(p.snapshot) for p in ordered],
        "taken": [ABSENT if several else dates[p.snapshot] for p in ordered],
        "items": [f"{p.n:,}" for p in ordered],
        "gap": [Units(p.in_points).gap(p.gap) for p in ordered],
        "q": [q_text(p.fixed_q) for p in ordered],
        f"anytime {percent(1 - history.alpha)}": [
            Units(p.in_points).interval(p.anytime_low, p.anytime_high) for p in ordered
        ],
        "verdict": [p.verdict.replace("_", " ") for p in ordered],
    }
    notes = ["The anytime intervals hold at all snapshots at once, while items are only added. q holds for one look."]
    if any(p.revised for p in pairs):
        notes.append("* Scores were revised or removed, which starts that record again.")
    notes += footnotes(history.far_from_published, [pairs[0].a, pairs[0].b])
    heading = Heading(f"{history.name}: the lead of {pairs[0].a} over {pairs[0].b}")
    return [heading, Table.of(columns, wrapped=["benchmark", "verdict"]), Lines(notes)]


def check_page(check: Check) -> Page:
    statuses = Counter(claim.status for board in check.boards for claim in board.claims)
    changed, failed = sum(bool(b.changes) for b in check.boards), sum(bool(b.error) for b in check.boards)
    unchanged = "This is the first check." if all(b.since is None for b in check.boards) else "Nothing changed."
    answer = [f"{changed:,} of {count(len(check.boards), 'board')} changed." if changed else unchanged]
    if failed:
        answer.append(f"{count(failed, 'board')} could not be checked.")
    if statuses:
        counts = (
            f"{statuses[status]:,} {status}" for status in ("refuted", "undecided", "supported") if statuses[status]
        )
        answer.append(f"Claims: {listing(counts)}.")
    page: Page = [Lines([" ".join(answer)])]
    for board in check.boards:
        page += _board(board)
    return [*page, warnings(check.warnings), Lines(["The webhook was told."] if check.webhook == "delivered" else [])]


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
