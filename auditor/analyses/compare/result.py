"""What `compare` returns."""

from dataclasses import dataclass, field
from pathlib import PurePath
from statistics import median
from typing import TYPE_CHECKING

from auditor.analyses.answer.notes import warned_of
from auditor.analyses.answer.standing import Standing
from auditor.analyses.answer.tables import for_a_paper
from auditor.analyses.compare import blocks
from auditor.analyses.compare.blocks import band_charts
from auditor.analyses.compare.records import Band, ComparedModel, ComparedPair, CompareSettings, Factor, Pareto, Part
from auditor.analyses.labelling import Labelling
from auditor.analyses.marks import footnotes, marked
from auditor.analyses.provenance import after_opening, closing, opening
from auditor.model.source import Source
from auditor.output.charts import Chart
from auditor.output.frames import top_only
from auditor.output.numbers import Units, finest_step
from auditor.output.page import Lines, Page, Table
from auditor.output.result import Rows, TabularResult
from auditor.rankings.calls import BEATS
from auditor_adapters.core.provenance import Check, Notice

if TYPE_CHECKING:
    import pandas as pd

# The detectable gap at the default α and power, in standard errors.
DETECTABLE = 2.8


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
    labelling: Labelling | None = None

    @property
    def every_pair(self) -> tuple[ComparedPair, ...]:
        """The pairs, and then those within each level."""
        return (*self.pairs, *(pair for part in (self.factor.within if self.factor else ()) for pair in part.pairs))

    def models_frame(self) -> "pd.DataFrame":
        return self._frame(self.models, ComparedModel)

    def _left_out(self) -> list[Notice]:
        return top_only(self.settings.top, self.compared)

    @property
    def units(self) -> Units:
        widths = [model.ci_high - model.ci_low for model in self.models if model.ci_high and model.ci_low]
        return Units.fitting(self.settings.range == (0, 1), max(widths, default=None)).showing(self._finest)

    @property
    def plain_units(self) -> Units:
        """As an audit of the same scores has them."""
        errors = [pair.se for pair in self.pairs if pair.se]
        plain = Units.fitting(self.settings.range == (0, 1), DETECTABLE * median(errors or [0]), least_decimals=1)
        return plain.showing(self._finest)

    @property
    def _finest(self) -> float | None:
        scores = ((model.score, model.ci_low, model.ci_high) for model in self.models)
        return finest_step(scores, (pair.gap for pair in self.pairs if pair.call in BEATS))

    def standing(self) -> Standing:
        return blocks.standing(marked(self, self.far_from_published), self.settings, self.plain_units)

    def page(self) -> Page:
        shown, units = marked(self, self.far_from_published), self.plain_units
        warned = warned_of(self.warnings, (model.model for model in shown.every_model))
        body = blocks.plain_page(shown, shown.factor, self.settings, units, warned)
        if shown.pareto:
            body += blocks.pareto_front(shown.pareto, units, self.settings.alpha)
        return self._framed(body, *blocks.next_step(self, self.settings), "Statistics and methods: --details.")

    def details(self) -> Page:
        shown = marked(self, self.far_from_published)
        return self._framed(
            [
                Lines([*blocks.answer(self.standing()), *blocks.statistics(shown)]),
                *blocks.tables(shown, self.settings, self.units),
                *blocks.details(shown, shown.factor, shown.pareto, self.settings, self.units),
            ]
        )

    def _framed(self, body: Page, *last: str) -> Page:
        # Its levels and its Pareto front can show models that its first table does not, so all have their note.
        marks = Lines(footnotes(self.far_from_published))
        ending = closing(self.source, after_opening(self.warnings), last, self.labelling)
        return [blocks.title(self.source, self, self.factor), opening(self.warnings), *body, marks, *ending]

    def paper_table(self) -> Table:
        caption = blocks.caption(self.source.title or PurePath(self.source.name).name, self, self.settings)
        return for_a_paper(
            [self.standing()], self.settings.alpha, " ".join([caption, *footnotes(self.far_from_published)])
        )

    def model_rows(self) -> Rows:
        within = (model for part in (self.factor.within if self.factor else ()) for model in part.models)
        return Rows((*self.models, *within), ComparedModel, (*self._left_out(), *self.warnings))

    def charts(self, benchmark: str | None = None) -> dict[str, Chart]:
        far = self.far_from_published
        return band_charts(marked(self.bands, far), self.units, footnotes(far))

    def csv_rows(self) -> Rows:
        front = Notice("pareto", "CSV holds only the pairs. The Pareto front is in the other formats.")
        return Rows(self.every_pair, ComparedPair, (*self.warnings, front) if self.pareto else self.warnings)
