"""Charts as plain data, which matplotlib and the HTML writer draw. Values are in score units, and None is absent."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from auditor.output.numbers import Units
from auditor.output.spans import Text

# Ticks for a logarithmic axis, from dense to sparse: the multiples of a power of ten, and the step between powers.
LOG_STEPS = (((1, 2, 5), 1), ((1, 3), 1), ((1,), 1), ((1,), 2), ((1,), 4))


@dataclass(frozen=True)
class Axis:
    """Where values lie along an axis."""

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


class Interval(NamedTuple):
    value: float | None
    low: float | None = None
    high: float | None = None

    def scaled(self, units: Units) -> "Interval":
        return Interval(*(None if end is None else units.scaled(end) for end in self))


@dataclass(frozen=True)
class Chart:
    """`label` names the axis of the values, and `notes` are footnotes. `words` spell out the calls that it marks."""

    label: str
    notes: Sequence[str] = field(default=(), kw_only=True)
    words: Mapping[str, str] = field(default_factory=dict, kw_only=True)


@dataclass(frozen=True)
class Blank(Chart):
    """Stands for a chart that the data do not allow. Its label says why."""


@dataclass(frozen=True)
class Intervals(Chart):
    """An interval for each name. `zero` draws the line that gaps are read against, and `ranks` a second panel."""

    names: Sequence[Text]
    intervals: Sequence[Interval]
    units: Units
    zero: bool = False
    calls: Sequence[str] = ()
    ranks: Sequence[Interval] = ()


class Nest(NamedTuple):
    """An estimate's intervals by their level, widest first. `raw` is the judge alone."""

    raw: bool
    estimate: float | None
    intervals: dict[float, Interval]


@dataclass(frozen=True)
class Bands(Chart):
    """Nested intervals of scores or of `gaps`. A row has the corrected ones, and then any raw ones."""

    rows: Mapping[Text, Sequence[Nest]]
    units: Units
    gaps: bool

    @property
    def judged(self) -> bool:
        return any(nest.raw for row in self.rows.values() for nest in row)

    @cached_property
    def axis(self) -> Axis:
        ends = [end for row in self.rows.values() for nest in row for band in nest.intervals.values() for end in band]
        return Axis.around([*ends, 0.0] if self.gaps else ends)


class Mark(NamedTuple):
    call: str
    sign: str
    title: str
    link: str = ""


@dataclass(frozen=True)
class Grid(Chart):
    """A call for each row and column. A row may stop short of the last columns."""

    title: str
    names: Sequence[Text]
    columns: Sequence[str]
    marks: Sequence[Sequence[Mark | None]]
    key: str = ""
    style: str = "map"


class Dot(NamedTuple):
    """A gap at the items that it needs, of which there may be `enough`."""

    items: int
    gap: float
    enough: bool
    call: str
    title: str


@dataclass(frozen=True)
class Curve(Chart):
    """The detectable gap of a typical pair, which falls with the root of the number of items."""

    items: int
    gap_of_one_item: float
    dots: Sequence[Dot]
    units: Units
    noun: str = "items"

    def gap(self, items: float) -> float:
        return self.gap_of_one_item / math.sqrt(items)

    @cached_property
    def x(self) -> Axis:
        return Axis.around([self.items / 3, self.items * 3, *(dot.items for dot in self.dots)], logarithmic=True)

    @cached_property
    def y(self) -> Axis:
        ends = self.gap(self.x.low), self.gap(self.x.high)
        return Axis.around([*ends, *(dot.gap for dot in self.dots)], logarithmic=True)


@dataclass(frozen=True)
class Line(Chart):
    """A probability at each x, with one x `marked`."""

    x_label: str
    points: Mapping[int, float]
    marked: int


@dataclass(frozen=True)
class Timeline(Chart):
    """A value at each snapshot, as it is shown. Values with no verdicts are joined by a line."""

    snapshots: Sequence[int]
    intervals: Sequence[Interval]
    verdicts: Sequence[str] = ()
    title: str | None = None


@dataclass(frozen=True)
class Drawing:
    """A chart as small as a table's cell, which has no words."""

    axis: Axis

    def __str__(self) -> str:
        return ""


@dataclass(frozen=True)
class Scale(Drawing):
    """The ticks above a column of strips."""

    units: Units
    whole: bool = False


@dataclass(frozen=True)
class Strip(Drawing):
    """An interval or a bar from zero, with an upright line at `zero`, and any further `dots`."""

    interval: Interval | None = None
    bar: float | None = None
    zero: bool = False
    dots: Sequence[float] = ()
