"""What `audit`, `pair` and `stream_pairs` return."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from auditor.analyses.audit import sentences, tables
from auditor.analyses.audit.charts import charts_of
from auditor.analyses.audit.leaderboard import Leaderboard
from auditor.analyses.audit.records import (
    BenchmarkResult,
    ClaimResult,
    ClusterGap,
    Explanation,
    ModelResult,
    PairResult,
    Settings,
    Summary,
)
from auditor.analyses.labelling import Labelling
from auditor.analyses.marks import footnotes, marked
from auditor.analyses.provenance import after_opening, closing, opening
from auditor.model.source import Source
from auditor.output.charts import Chart
from auditor.output.frames import top_only
from auditor.output.page import Bullets, Heading, Lines, Page
from auditor.output.result import Batch, Rows, TabularResult, chosen_benchmark
from auditor_adapters.core.provenance import Notice

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Audit(TabularResult):
    """Which ranks of a board are real."""

    source: Source
    settings: Settings
    summary: Summary
    benchmarks: tuple[BenchmarkResult, ...]
    models: Sequence[ModelResult]
    pairs: Sequence[PairResult]
    warnings: tuple[Notice, ...]
    labelling: Labelling | None = field(default=None, kw_only=True)

    def models_frame(self) -> "pd.DataFrame":
        return self._frame(self.models, ModelResult)

    def _left_out(self) -> list[Notice]:
        return top_only(self.settings.top, max(benchmark.models for benchmark in self.benchmarks))

    def leaderboards(self) -> list[Leaderboard]:
        """Each ranking as it is shown, with its own marks."""
        shown = []
        for benchmark in self.benchmarks:
            far = benchmark.far_from_published
            models = [model for model in self.models if model.benchmark == benchmark.benchmark]
            pairs = [pair for pair in self.pairs if pair.benchmark == benchmark.benchmark]
            notes = footnotes(far, {*(model.model for model in models), *benchmark.summary.contenders})
            shown.append(Leaderboard(*marked((benchmark, models, pairs), far), self.settings, notes))
        return shown

    def page(self) -> Page:
        parts, body = sentences.own_benchmarks(self.benchmarks), Page()
        if len(parts) > 1:
            body.append(Lines([sentences.verdict_line(self.summary, f" on {len(parts):,} benchmarks")]))
        for shown in self.leaderboards():
            if len(parts) > 1:
                body.append(Heading(sentences.section_title(shown.benchmark, len(parts))))
            answer = Lines(list(sentences.answer(shown)))
            body += [answer, tables.pair_table(shown), tables.model_table(shown), Lines(shown.footnotes)]
        body += tables.lens_counts(self.summary, parts, self.pairs, self.settings)
        return self._framed(body, sentences.JUDGED_LEGEND if parts[0].judged else sentences.Q_LEGEND)

    def _framed(self, body: Page, *legend: str) -> Page:
        parts = sentences.own_benchmarks(self.benchmarks)
        method = [*legend, sentences.method_line(self.settings, parts)]
        ending = closing(self.source, after_opening(self.warnings), method, self.labelling)
        return [sentences.title(self.source, parts), opening(self.warnings), *body, *ending]

    def charts(self, benchmark: str | None = None) -> dict[str, Chart]:
        by_name = {shown.benchmark.benchmark: shown for shown in self.leaderboards()}
        shown = by_name[chosen_benchmark(benchmark, list(by_name))]
        return charts_of(shown, shown.pairs)

    def csv_rows(self) -> Rows:
        return Rows(self.pairs, PairResult, self.warnings)


@dataclass(frozen=True)
class PairStream:
    """An audit's `size` pairs, computed as they are asked for. It can be gone through once, by rows or by `batches`.

    `warnings` is whole only after the last pair.
    """

    size: int
    batches: Iterator[Batch]
    warnings: Sequence[Notice]

    def __iter__(self) -> Iterator[PairResult]:
        for batch in self.batches:
            yield from map(PairResult, *batch.values())


@dataclass(frozen=True)
class PairAudit(Audit):
    """The audit of one pair: a row of `pairs` for each ranking that has both models."""

    clusters: tuple[ClusterGap, ...]
    explanations: tuple[Explanation, ...]
    requirement: ClaimResult | None

    def _left_out(self) -> list[Notice]:
        return []

    def page(self) -> Page:
        parts, body = sentences.own_benchmarks(self.benchmarks), Page()
        if (gate := self.requirement) is not None:
            passed = "passed" if gate.passed else "not passed: the data must show the claim"
            body.append(Lines([f"The gate is {passed}.", gate.sentence]))
        for shown, said in zip(self.leaderboards(), self.explanations, strict=True):
            [pair] = shown.pairs
            if len(parts) > 1:
                body.append(Heading(sentences.section_title(shown.benchmark, len(parts))))
            body.append(Lines(said.finding))
            # The gate's own sentence has said what would pass.
            if gate is None or gate.to_pass is None:
                body += [Heading(sentences.settle_heading(pair)), Bullets(said.to_settle)]
            body.append(tables.model_table(shown))
            if pair.verdict != "too_few_items":
                details = sentences.pair_details(pair, self.settings, shown.units)
                body += [tables.lens_table(pair, shown), Lines(list(details))]
            body += tables.cluster_table([gap for gap in self.clusters if gap.benchmark == pair.benchmark], shown)
        return self._framed(body)
