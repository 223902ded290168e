"""What `history` and `remove` return. `docs/output.md` explains every field."""

from dataclasses import dataclass

from auditor.analyses.audit.records import Verdict
from auditor.analyses.marks import footnotes, marked
from auditor.model.source import OVERALL
from auditor.output.charts import Chart, Interval, Timeline
from auditor.output.numbers import ABSENT, Units, percent, q_text
from auditor.output.page import Heading, Lines, Page, Table
from auditor.output.result import Result, TabularResult, chosen_benchmark
from auditor.output.rows import Rows
from auditor_adapters.core.provenance import Check as PublishedCheck
from auditor_adapters.support.names import count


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
        snapshots, pairs = self.snapshots, marked(self.pairs, self.far_from_published)
        if not pairs:
            columns = {
                "snapshot": [f"{s.id} (partial)" if s.partial else str(s.id) for s in snapshots],
                "taken (UTC)": [(s.taken_at or "")[:16].replace("T", " ") for s in snapshots],
                "models": [f"{s.models:,}" for s in snapshots],
                "items": [f"{s.items:,}" for s in snapshots],
                "from": [s.location for s in snapshots],
            }
            return [Heading(f"{self.name}: {count(len(snapshots), 'snapshot')}"), Table.of(columns, wrapped=["from"])]
        ordered = sorted(pairs, key=lambda p: (p.benchmark != OVERALL, p.benchmark or ""))
        several, dates = len({p.benchmark for p in pairs}) > 1, {s.id: (s.taken_at or "")[:10] for s in snapshots}
        columns = {
            "benchmark": [(p.benchmark or ABSENT) if several else ABSENT for p in ordered],
            "snapshot": [f"*{p.snapshot}" if p.revised else str(p.snapshot) for p in ordered],
            "taken": [ABSENT if several else dates[p.snapshot] for p in ordered],
            "items": [f"{p.n:,}" for p in ordered],
            "gap": [Units(p.in_points).gap(p.gap) for p in ordered],
            "q": [q_text(p.fixed_q) for p in ordered],
            f"anytime {percent(1 - self.alpha)}": [
                Units(p.in_points).interval(p.anytime_low, p.anytime_high) for p in ordered
            ],
            "verdict": [p.verdict.replace("_", " ") for p in ordered],
        }
        notes = [
            "The anytime intervals hold at all snapshots at once, while items are only added. q holds for one look."
        ]
        if any(p.revised for p in pairs):
            notes.append("* Scores were revised or removed, which starts that record again.")
        notes += footnotes(self.far_from_published, [self.pairs[0].a, self.pairs[0].b])
        heading = Heading(f"{self.name}: the lead of {pairs[0].a} over {pairs[0].b}")
        return [heading, Table.of(columns, wrapped=["benchmark", "verdict"]), Lines(notes)]

    def charts(self, benchmark: str | None = None) -> dict[str, Chart]:
        if not self.pairs:
            items = [Interval(snapshot.items) for snapshot in self.snapshots]
            return {"history": Timeline("Items", [snapshot.id for snapshot in self.snapshots], items)}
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
