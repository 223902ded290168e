"""One ranking of an audit as it is shown. Its tables, sentences and charts are all made from this."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from auditor.analyses.audit.records import BenchmarkResult, ModelResult, PairResult, Settings
from auditor.analyses.marks import footnotes, marked
from auditor.output.numbers import Units


@dataclass(frozen=True)
class Leaderboard:
    """Names carry the marks that `footnotes` explain."""

    benchmark: BenchmarkResult
    models: Sequence[ModelResult]
    pairs: Sequence[PairResult]
    settings: Settings
    footnotes: Sequence[str]

    @classmethod
    def of(
        cls, benchmark: BenchmarkResult, models: Sequence[ModelResult], pairs: Sequence[PairResult], settings: Settings
    ) -> "Leaderboard":
        """From the rows of all an audit's rankings. Each ranking has its own marks."""
        name, far = benchmark.benchmark, benchmark.far_from_published
        models, pairs = [m for m in models if m.benchmark == name], [p for p in pairs if p.benchmark == name]
        notes = footnotes(far, {*(model.model for model in models), *benchmark.summary.contenders})
        return cls(marked(benchmark, far), marked(models, far), marked(pairs, far), settings, notes)

    @cached_property
    def units(self) -> Units:
        return self.benchmark.units
