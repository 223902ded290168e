"""What `plan` returns."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from auditor.output.page import Page
from auditor.output.result import TabularResult
from auditor.output.rows import Rows
from auditor_adapters.core.provenance import Notice

if TYPE_CHECKING:
    pass

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    pass


@dataclass(frozen=True)
class Plan(TabularResult):
    """The size that a benchmark needs. With `n`, also what that many items can do."""

    p_a: float
    p_b: float
    rho: float
    alpha: float
    target_power: float
    comparisons: int
    gap: float
    n_star: int | None
    connor_n_star: int | None
    shortcut_n: int | None
    unpaired_n: int | None
    shortcut_ratio: float | None
    lemma_ratio: float | None
    lemma_constant: float | None
    n: int | None
    mde: float | None
    q: float | None
    power: float | None

    def page(self) -> Page:
        from auditor.analyses.plan.page import plan_page

        return plan_page(self)

    def csv_rows(self) -> Rows:
        return Rows([self], Plan)


@dataclass(frozen=True)
class LabelPlan(TabularResult):
    """What a number of labels buys at best. Detectable gaps are in standard deviations of the human scores."""

    labels: int
    rho2: float
    n: int
    alpha: float
    target_power: float
    effective_labels: float
    width_ratio: float
    most_effective_labels: float | None
    mde_sd: float
    labels_only_mde_sd: float
    warnings: tuple[Notice, ...]

    def page(self) -> Page:
        from auditor.analyses.judge.pages import label_plan_page

        return label_plan_page(self)

    def csv_rows(self) -> Rows:
        return Rows([self], LabelPlan, self.warnings)
