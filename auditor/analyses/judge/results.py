"""What `judge_alignment` and `label` return."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from auditor.model.source import Source
from auditor.output.page import Page
from auditor.output.result import Result, TabularResult
from auditor.output.rows import Rows
from auditor_adapters.core.provenance import Notice
from auditor_stats.base.records import Agreement, RandomnessCheck

if TYPE_CHECKING:
    pass


@dataclass(frozen=True)
class AlignedModel:
    """`bias` is the mean of judge − human, and `agreement` the first of the report's measures."""

    model: str
    n: int
    n_labels: int
    agreement: float | None
    bias: float | None
    bias_low: float | None
    bias_high: float | None
    rho2: float | None
    effective_labels: float | None


@dataclass(frozen=True)
class AlignedPair:
    a: str
    b: str
    n: int
    n_labels: int
    rho2: float | None
    effective_labels: float | None


@dataclass(frozen=True)
class Alignment(TabularResult):
    """How well a judge follows the human labels."""

    source: Source
    alpha: float
    range: tuple[float, float] | None
    score_type: str
    n: int
    n_labels: int
    agreement: tuple[Agreement, ...]
    rho2: float | None
    effective_labels: float | None
    models: tuple[AlignedModel, ...]
    pairs: tuple[AlignedPair, ...]
    bias_varies_p_value: float | None
    randomness: tuple[RandomnessCheck, ...]
    looks_random: bool
    warnings: tuple[Notice, ...]

    def page(self) -> Page:
        from auditor.analyses.judge.pages import alignment_page

        return alignment_page(self)

    def csv_rows(self) -> Rows:
        return Rows(self.models, AlignedModel, self.warnings)


@dataclass(frozen=True)
class Sheet(Result):
    """A label sheet that was written."""

    source: Source
    path: str
    items: int
    rows: int
    show: tuple[str, ...]
    seed: int
    warnings: tuple[Notice, ...]

    def page(self) -> Page:
        from auditor.analyses.judge.pages import sheet_page

        return sheet_page(self)
