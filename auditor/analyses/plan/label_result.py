"""What `plan` returns for a number of human labels."""

from dataclasses import dataclass

from auditor.output.notices import warnings
from auditor.output.numbers import percent
from auditor.output.page import Lines, Page
from auditor.output.result import TabularResult
from auditor.output.rows import Rows
from auditor_adapters.core.provenance import Notice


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
        lines = [
            f"{self.labels:,} random labels among {self.n:,} judged items are worth at best "
            f"{self.effective_labels:,.0f} labels alone, at rho^2 = {self.rho2:g}.",
            f"Intervals are then {1 - self.width_ratio:.0%} narrower than from the labels alone.",
            f"They can detect a gap of {self.mde_sd:.2f} standard deviations, and {self.labels_only_mde_sd:.2f} "
            "without the judge.",
        ]
        if self.most_effective_labels is not None:
            lines.append(
                f"However many more items are judged, they are worth at most {self.most_effective_labels:,.0f}."
            )
        method = (
            f"Method: two-sided alpha {self.alpha:g}, power {percent(self.target_power)}, the judge's best weight, no "
            "guard. For a pair, take rho^2 and the standard deviation of the differences."
        )
        return [Lines(lines), warnings(self.warnings), Lines([method])]

    def csv_rows(self) -> Rows:
        return Rows([self], LabelPlan, self.warnings)
