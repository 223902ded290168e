"""Where things lie in a figure. The page and the plots both draw from this."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import median

from auditor.analyses.audit.records import PairResult
from auditor.analyses.compare.records import Band
from auditor.options.criteria import LENS_NAMES

# Ticks for a logarithmic axis, from dense to sparse: the multiples of a power of ten, and the step between powers.
LOG_STEPS = (((1, 2, 5), 1), ((1, 3), 1), ((1,), 1), ((1,), 2), ((1,), 4))


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    logarithmic: bool = False

    @classmethod
    def around(cls, values: Iterable[float | None], *, logarithmic: bool = False) -> "Axis":
        known = [value for value in values if value is not None] or [0.0]
        low, high = min(known), max(known)
        if logarithmic:
            return cls(low / 1.6, high * 1.6, True)
        margin = (high - low) * 0.06 or abs(low) * 0.1 or 0.01
        return cls(low - margin, high + margin)

    def at(self, value: float) -> float:
        """The place along the axis, from 0 to 100."""
        scale = math.log if self.logarithmic else float
        return round(100 * (scale(value) - scale(self.low)) / (scale(self.high) - scale(self.low)), 2)

    def ticks(self, most: int = 4) -> list[float]:
        """Round values, at least a little way in from each end so that their labels fit."""
        if self.logarithmic:
            powers = range(math.floor(math.log10(self.low)), math.ceil(math.log10(self.high)) + 1)
            choices = [[m * 10.0**power for power in powers[::skip] for m in steps] for steps, skip in LOG_STEPS]
        else:
            unit = 10.0 ** math.floor(math.log10(self.high - self.low) - 1)
            steps = (unit * multiple for multiple in (1, 2, 5, 10, 20, 50, 100))
            choices = [[s * i for i in range(math.ceil(self.low / s), math.floor(self.high / s) + 1)] for s in steps]
        inside = [[tick for tick in ticks if 4 <= self.at(tick) <= 96] for ticks in choices]
        return next((ticks for ticks in inside if len(ticks) <= most), [])


@dataclass(frozen=True)
class Curve:
    """The detectable gap of a typical pair, which falls with the root of the number of items.

    Each of `pairs` lies at the items that it needs and its gap. A zero gap has no such place.
    """

    items: int
    gap_of_one_item: float
    pairs: Sequence[PairResult]
    x: Axis
    y: Axis

    @classmethod
    def of(cls, pairs: Sequence[PairResult]) -> "Curve | None":
        measured = [pair for pair in pairs if pair.mde]
        if not measured:
            return None
        items = round(median(pair.n for pair in measured))
        reach = median(pair.mde or 0 for pair in measured) * math.sqrt(items)
        placed = [pair for pair in pairs if pair.fixed_n_star and pair.gap]
        x = Axis.around([items / 3, items * 3, *(pair.fixed_n_star for pair in placed)], logarithmic=True)
        ends = (reach / math.sqrt(n) for n in (x.low, x.high))
        return cls(items, reach, placed, x, Axis.around([*ends, *(abs(p.gap or 0) for p in placed)], logarithmic=True))

    def gap(self, items: float) -> float:
        return self.gap_of_one_item / math.sqrt(items)


@dataclass(frozen=True)
class Gradient:
    """The bands of some models or of some pairs: for each name, the corrected ones and then the raw, widest first."""

    rows: dict[str, list[list[Band]]]
    axis: Axis

    @classmethod
    def of(cls, bands: Sequence[Band], *, pairs: bool) -> "Gradient | None":
        chosen = [band for band in bands if (band.other is not None) == pairs]
        rows: dict[str, list[list[Band]]] = {}
        for band in sorted(chosen, key=lambda band: -band.level):
            name = f"{band.model} / {band.other}" if pairs else band.model
            rows.setdefault(name, [[], []])[band.raw].append(band)
        ends = [end for band in chosen for end in (band.low, band.high, band.estimate)]
        # Gaps are read against zero.
        return cls(rows, Axis.around([*ends, 0.0] if pairs else ends)) if rows else None


def needs_axis(pair: PairResult) -> Axis:
    """For bars of the items needed. They are cut at 4 times the items there are, where an infinite need ends too."""
    lenses = [lens for lens in LENS_NAMES if getattr(pair, f"{lens}_q") is not None]
    longest = max([pair.n, *(getattr(pair, f"{lens}_n_star") or math.inf for lens in lenses)])
    return Axis(0, min(longest, 4 * pair.n) * 1.03)
