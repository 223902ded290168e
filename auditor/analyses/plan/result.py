"""What `plan` returns."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from auditor.output.result import Result
from auditor.output.rows import frame
from auditor_adapters.core.provenance import Notice

if TYPE_CHECKING:
    import pandas as pd

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Plan(Result):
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

    def to_frame(self) -> "pd.DataFrame":
        return frame([self], Plan)


@dataclass(frozen=True)
class LabelPlan(Result):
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

    def to_frame(self) -> "pd.DataFrame":
        return frame([self], LabelPlan)
