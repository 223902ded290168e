"""The result of `diff`."""

from dataclasses import dataclass, field

from auditor.analyses.diff.blocks import diff_page, diff_title, not_in
from auditor.analyses.diff.records import Change, Difference, DiffSettings, GateResult
from auditor.analyses.diff.sentences import Findings, settings_sentence
from auditor.analyses.early.blocks import early_blocks
from auditor.analyses.early.result import Early
from auditor.analyses.labelling import Labelling, next_step
from auditor.model.source import Source
from auditor.output.page import Lines, Page, Title, warnings
from auditor.output.result import Rows, TabularResult
from auditor_adapters.core.provenance import Notice


@dataclass(frozen=True)
class Diff(TabularResult):
    """What changed from `old` to `new`. `gate` is None unless one was asked for, and `early` without an order."""

    source: Source
    old: str
    new: str
    settings: DiffSettings
    differences: tuple[Difference, ...]
    benchmarks: tuple[Change, ...]
    overall: Change | None
    cluster_noun: str
    clusters: tuple[Change, ...]
    gate: GateResult | None
    warnings: tuple[Notice, ...]
    early: Early | None = field(default=None, kw_only=True)
    # The `gate`, or else --fail-if worse.
    checked_gate: GateResult = field(repr=False)
    has_items: bool = field(repr=False)
    right_or_wrong: bool = field(repr=False)
    # Whether the changed items were written, so that the page need not say how to get them.
    items_written: bool = field(repr=False, default=False)
    labelling: Labelling | None = None

    def check(self) -> None:
        """Raise an AssertionError that shows the table, unless the gate passed. With none given, fail if worse."""
        __tracebackhide__ = True
        if not self.checked_gate.passed:
            raise AssertionError(f"{self.checked_gate.sentence}\n\n{self.text()}")

    @property
    def title(self) -> Title:
        return diff_title(self.source, (self.old, self.new), self.benchmarks)

    def page(self) -> Page:
        if self.early is not None:
            settings = Lines([settings_sentence(self.differences)] if self.differences else [])
            decided = early_blocks(self.early, self.checked_gate, self.benchmarks)
            return [self.title, settings, *decided, warnings(not_in(self.gate, self.warnings))]
        shown = Findings(
            self.benchmarks,
            self.overall,
            self.clusters,
            self.cluster_noun,
            self.settings.alpha,
            self.right_or_wrong,
            offers_items=self.has_items and not self.items_written,
        )
        page = diff_page(self.title, self.source, self.differences, shown, self.gate, self.warnings)
        return page + next_step(self.labelling)

    def csv_rows(self) -> Rows:
        return Rows((*self.benchmarks, *self.clusters), Change, self.warnings)
