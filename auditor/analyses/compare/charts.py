"""Nested intervals of scores and of gaps, as charts."""

from collections.abc import Sequence

from auditor.analyses.compare.records import BAND_LEVELS, Band
from auditor.output.charts import Bands, Blank, Chart, Interval, Nest
from auditor.output.numbers import Units, percent
from auditor.output.spans import Text, Versus
from auditor_adapters.support.groups import grouped


def band_charts(bands: Sequence[Band], units: Units, notes: Sequence[str] = ()) -> dict[str, Chart]:
    def chart(name: str, *, gaps: bool) -> Chart:
        chosen = sorted((band for band in bands if (band.other is not None) == gaps), key=lambda band: -band.level)
        rows = {row: _nests(own) for row, own in grouped(chosen, _name).items()}
        label = f"{name}{units.suffix}; bands of {', '.join(map(percent, BAND_LEVELS))}"
        blank = Blank("There are too few items for intervals to draw.")
        return Bands(label, rows, units, gaps, notes=notes) if rows else blank

    return {"scores": chart("Score", gaps=False), "gaps": chart("Gap", gaps=True)}


def _name(band: Band) -> Text:
    return band.model if band.other is None else Versus(band.model, band.other)


def _nests(bands: Sequence[Band]) -> list[Nest]:
    return [
        Nest(raw, side[0].estimate, {band.level: Interval(band.estimate, band.low, band.high) for band in side})
        for raw, side in sorted(grouped(bands, lambda band: band.raw).items())
    ]
