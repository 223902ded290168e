"""The blocks that the reports of an audit and of a comparison share."""

from collections.abc import Sequence

from auditor.analyses.compare.blocks import band_charts
from auditor.analyses.compare.records import Band
from auditor.analyses.judge.result import Alignment
from auditor.analyses.provenance import opening
from auditor.output.charts import Bands
from auditor.output.numbers import Units
from auditor.output.page import Heading, Page, Paragraph
from auditor.output.spans import Span, with_terms
from auditor.workflows.report.prose import shareable
from auditor_adapters.core.provenance import Notice


def note(template: str, **values: object) -> Paragraph:
    return Paragraph(with_terms(template, **values), "note")


def cautions(notices: Sequence[Notice]) -> Page:
    return [Paragraph(Span(shareable(str(line)), style="prose"), "caution") for line in opening(notices).lines]


def footnote_blocks(lines: Sequence[str]) -> Page:
    return [Paragraph(line, "note") for line in lines]


def band_blocks(heading: str, bands: Sequence[Band], units: Units, *, simultaneous: bool = False) -> Page:
    if not (charts := [chart for chart in band_charts(bands, units).values() if isinstance(chart, Bands)]):
        return []
    said = (
        "Each estimate has four nested intervals: the innermost band holds the true value with 68% confidence, "
        "then 90%, 95% and 99%."
    )
    if charts[0].judged:
        said += " The upper band, with a dot, is [corrected] by the human labels."
        said += " The lower one, with a stroke, is the [judge alone]."
    if simultaneous:
        said += " The bands of the gaps hold for all pairs at once."
    return [Heading(heading), note(said), *charts]


def alignment_blocks(alignment: Alignment | None) -> Page:
    terms = note(
        "ρ² is the share of the labels' variation that the judge predicts. The judge's bias misleads only where it "
        "differs between models."
    )
    return [Heading("How well the judge follows the labels"), terms, *alignment.findings()] if alignment else []
