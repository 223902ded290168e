"""The fields of an audit and of a pair's audit, from which their pages are made."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from operator import attrgetter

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
from auditor.model.source import Source
from auditor_adapters.core.provenance import Notice
from auditor_adapters.support.groups import grouped


@dataclass(frozen=True)
class AuditParts:
    source: Source
    settings: Settings
    summary: Summary
    benchmarks: tuple[BenchmarkResult, ...]
    models: Sequence[ModelResult]
    pairs: Sequence[PairResult]
    warnings: tuple[Notice, ...]
    labelling: Labelling | None = field(default=None, kw_only=True)
    # Also those that are not shown, which the sentences and a table of several benchmarks need.
    every_model: Sequence[ModelResult] = field(default=(), repr=False, compare=False, kw_only=True)

    def unmarked(self) -> list[Leaderboard]:
        """Each ranking as it is shown."""
        ranking = attrgetter("benchmark")
        models, pairs = grouped(self.models, ranking), grouped(self.pairs, ranking)
        every_model = grouped(self.every_model or self.models, ranking)
        shown = []
        for benchmark in self.benchmarks:
            name, far = benchmark.benchmark, benchmark.far_from_published
            notes = footnotes(far, {*(model.model for model in models[name]), *benchmark.summary.contenders})
            shown.append(Leaderboard(benchmark, models[name], pairs[name], self.settings, notes, every_model[name]))
        return shown

    def leaderboards(self) -> list[Leaderboard]:
        """The same, each with its own marks."""
        return [marked(shown, shown.benchmark.far_from_published) for shown in self.unmarked()]


@dataclass(frozen=True)
class PairParts(AuditParts):
    clusters: tuple[ClusterGap, ...]
    explanations: tuple[Explanation, ...]
    requirement: ClaimResult | None
    named: tuple[str, str] = field(default=("", ""), repr=False, compare=False, kw_only=True)
