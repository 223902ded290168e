"""What `audit`, `pair` and `stream_pairs` return."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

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
from auditor.model.source import Source
from auditor.output.page import Page
from auditor.output.result import TabularResult
from auditor.output.rows import Batch, Rows, frame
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

    def models_frame(self) -> "pd.DataFrame":
        return frame(self.models, ModelResult)

    def page(self) -> Page:
        from auditor.analyses.audit.page import audit_page

        return audit_page(self)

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

    def page(self) -> Page:
        from auditor.analyses.audit.pair_page import pair_page

        return pair_page(self)
