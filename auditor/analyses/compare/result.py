"""What `compare` returns."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from auditor.analyses.compare.records import Band, ComparedModel, ComparedPair, CompareSettings, Factor, Pareto, Part
from auditor.model.source import Source
from auditor.output.result import Result
from auditor.output.rows import frame
from auditor_adapters.core.provenance import Check, Notice

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Comparison(Part, Result):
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

    def to_frame(self) -> "pd.DataFrame":
        """The pairs, with the columns of the CSV format."""
        return frame(self.every_pair, ComparedPair)

    def models_frame(self) -> "pd.DataFrame":
        return frame(self.models, ComparedModel)
