"""What `compare` returns."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from auditor.analyses.compare.records import Band, ComparedModel, ComparedPair, CompareSettings, Factor, Pareto, Part
from auditor.model.source import Source
from auditor.output.page import Page
from auditor.output.result import TabularResult
from auditor.output.rows import Rows, frame
from auditor_adapters.core.provenance import Check, Notice

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Comparison(Part, TabularResult):
    """A comparison of models. With a second factor, its own rows are about the mean over the levels."""

    source: Source
    settings: CompareSettings
    factor: Factor | None
    pareto: Pareto | None
    warnings: tuple[Notice, ...]
    bands: tuple[Band, ...] = field(repr=False)
    far_from_published: tuple[Check, ...] = ()

    @property
    def every_pair(self) -> tuple[ComparedPair, ...]:
        """The pairs, and then those within each level."""
        return (*self.pairs, *(pair for part in (self.factor.within if self.factor else ()) for pair in part.pairs))

    def models_frame(self) -> "pd.DataFrame":
        return frame(self.models, ComparedModel)

    def page(self) -> Page:
        from auditor.analyses.compare.page import compare_page

        return compare_page(self)

    def csv_rows(self) -> Rows:
        front = Notice("pareto", "CSV holds only the pairs. The Pareto front is in the other formats.")
        return Rows(self.every_pair, ComparedPair, (*self.warnings, front) if self.pareto else self.warnings)
