"""What `audit`, `pair` and `stream_pairs` return."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import TYPE_CHECKING

from auditor.analyses.answer.tables import for_a_paper
from auditor.analyses.audit import focus_pages, pages, pair_pages, sentences
from auditor.analyses.audit.charts import charts_of
from auditor.analyses.audit.parts import AuditParts, PairParts
from auditor.analyses.audit.records import (
    Focus,
    ModelResult,
    PairResult,
)
from auditor.errors import InputError
from auditor.model.source import OVERALL
from auditor.output.charts import Chart
from auditor.output.frames import top_only
from auditor.output.page import Page, Table
from auditor.output.result import Batch, Rows, TabularResult, chosen_benchmark
from auditor.rankings.calls import Call
from auditor_adapters.core.provenance import Notice

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Audit(AuditParts, TabularResult):
    """Which ranks of a board are real."""

    def models_frame(self) -> "pd.DataFrame":
        return self._frame(self.models, ModelResult)

    def _left_out(self) -> list[Notice]:
        return top_only(self.settings.top, max(benchmark.models for benchmark in self.benchmarks))

    def page(self) -> Page:
        return pages.audit_page(self)

    def details(self) -> Page:
        return pages.audit_details(self)

    def paper_table(self) -> Table:
        shown = self.leaderboards()
        caption = sentences.caption(self.source.title or PurePath(self.source.name).name, shown)
        return for_a_paper([own.standing for own in shown], self.settings.alpha, caption, sentences.lacking(shown))

    def model_rows(self) -> Rows:
        return Rows(self.models, ModelResult, (*self._left_out(), *self.warnings))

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
class FocusAudit(Audit):
    """The audit of one model: its pairs with every other, and a `focus` for each ranking that has it."""

    focus: tuple[Focus, ...]

    def _left_out(self) -> list[Notice]:
        return []

    def page(self) -> Page:
        return focus_pages.page(self, self.focus)

    def details(self) -> Page:
        return pages.audit_details(self, focus_pages.answer(self, self.focus))


@dataclass(frozen=True)
class PairAudit(PairParts, Audit):
    """The audit of one pair: a row of `pairs` for each ranking that has both models.

    `call`, `lead` and `interval` are about the only ranking, or the overall one.
    """

    def __bool__(self) -> bool:
        """Always true, with the warning of a gate that did not pass."""
        return self.requirement is None or bool(self.requirement)

    @property
    def call(self) -> Call:
        return self._pair.call

    @property
    def lead(self) -> float | None:
        """Of the model that was named first over the other. It is positive when the first is better."""
        return self._pair.gap and self._pair.gap * self._sign

    @property
    def interval(self) -> tuple[float, float] | None:
        """Of the `lead`, as a single test."""
        if (pair := self._pair).call == "too_few_items":
            return None
        low, high = (
            -math.inf if pair.ci_low is None else pair.ci_low,
            math.inf if pair.ci_high is None else pair.ci_high,
        )
        return (low, high) if self._sign > 0 else (-high, -low)

    @property
    def _pair(self) -> PairResult:
        if len(self.pairs) > 1 and self.pairs[0].benchmark != OVERALL:
            raise InputError("The two have several benchmarks and no overall ranking. Choose one with benchmark=.")
        return self.pairs[0]

    @property
    def _sign(self) -> int:
        return -1 if self._pair.b == self.named[0] else 1

    def _left_out(self) -> list[Notice]:
        return []

    def page(self) -> Page:
        return pair_pages.page(self)

    def details(self) -> Page:
        return pair_pages.details(self)
