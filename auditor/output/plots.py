"""Charts as figures for a paper. They are made without pyplot, so they need no screen and leave no state behind."""

import io
import re
import textwrap
import warnings
from collections.abc import Mapping, Sequence
from functools import singledispatch
from typing import Any, NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, Rectangle
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter

from auditor.errors import InputError, OptionError
from auditor.output.charts import Bands, Chart, Curve, Grid, Interval, Intervals, Line, Timeline
from auditor.output.names import shortened
from auditor.output.numbers import Units, significant
from auditor.output.page import printable
from auditor.output.spans import Text, Versus


class Look(NamedTuple):
    """A marker's shape and colours, and the colour of a cell of the map."""

    shape: str
    edge: str
    face: str
    cell: str


INK, GREY, RAW = "#1f5fa8", "#8a8f98", "#a8550b"
# Each call has a shape as well as a colour, and so has each verdict of a pair's history.
LOOKS = {
    "real": Look("o", "#17694a", "#17694a", "#cfeadd"),
    "real_here": Look("s", "#0f5566", "#9fd3df", "#dcf0f4"),
    "narrow": Look("^", "#a8550b", "#f3c98b", "#fbe7c6"),
    "too_close": Look("o", "#555b66", "white", "#f1f2f4"),
    "resolved": Look("o", "#17694a", "#17694a", "#cfeadd"),
    "fragile": Look("D", "#a8550b", "#f3c98b", "#fbe7c6"),
    "unresolved": Look("o", "#555b66", "white", "#f1f2f4"),
    "depends": Look("D", "#555b66", "white", "#e4e7f4"),
    "too_few_items": Look("x", "#555b66", "#555b66", "white"),
}
LONGEST_NAME = 44
_RANKED = re.compile(r"^(=?[\d,]+\. )")
MOST_ROWS = 60


class _Sheet:
    """A figure of the chart's own."""

    def __init__(self) -> None:
        self.figure = Figure(layout="constrained")

    def panels(self, width: float, height: float, columns: int = 1) -> list[Axes]:
        self.figure.set_size_inches(width, height)
        if columns > 1:
            self.figure.set_layout_engine("constrained", wspace=0.06)
        return list(self.figure.subplots(1, columns, sharey=True, squeeze=False, width_ratios=[2, 1][:columns])[0])

    def legend(self, keys: Sequence[Line2D | Patch]) -> None:
        self.figure.legend(handles=keys, loc="outside upper right", ncols=min(len(keys), 3), frameon=False, fontsize=8)

    def footnotes(self, key: str, notes: Sequence[str]) -> None:
        """The figure grows by its notes, which go under its key."""
        lines = _wrapped(notes, self.figure.get_figwidth())
        self.figure.set_figheight(self.figure.get_figheight() + 0.14 * len(lines))
        self.figure.supxlabel("\n".join([key, *lines]).strip(), fontsize=8, parse_math=False)


class _GivenAxes(_Sheet):
    """The caller's axes, which hold a chart's first panel. The rest of their figure is left as it is."""

    def __init__(self, axes: Axes) -> None:
        if not isinstance(axes, Axes) or (figure := axes.figure.figure) is None:
            raise OptionError(f"`ax` takes one matplotlib Axes, not a {type(axes).__name__}.")
        self.axes, self.figure = axes, figure

    def panels(self, width: float, height: float, columns: int = 1) -> list[Axes]:
        return [self.axes]

    def legend(self, keys: Sequence[Line2D | Patch]) -> None:
        self.axes.legend(handles=keys, fontsize=8)

    def footnotes(self, key: str, notes: Sequence[str]) -> None:
        text = "\n".join(_wrapped([key, *notes], self.axes.bbox.width / self.figure.dpi))
        below: dict[str, Any] = {"xycoords": self.axes.xaxis.label, "textcoords": "offset points", "va": "top"}
        self.axes.annotate(text, (0.5, 0), (0, -4), ha="center", fontsize=8, parse_math=False, **below)


def _wrapped(notes: Sequence[str], inches: float) -> list[str]:
    return [line for note in notes for line in textwrap.wrap(printable(note), max(int(15 * inches), 20))]


def to_figure(chart: Chart, axes: Axes | None = None) -> Figure:
    sheet = _Sheet() if axes is None else _GivenAxes(axes)
    _draw(chart, sheet)
    if (key := chart.key if isinstance(chart, Grid) else "") or chart.notes:
        sheet.footnotes(key, chart.notes)
    return sheet.figure


def to_images(chart: Chart) -> dict[str, bytes]:
    """The chart's files, by their endings."""
    figure, images = to_figure(chart), {"svg": io.BytesIO(), "png": io.BytesIO()}
    with warnings.catch_warnings():
        # One warning for each letter that the font lacks would bury the output. The docs give the limit.
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        for kind, image in images.items():
            figure.savefig(image, format=kind, dpi=300, metadata={"Date": None} if kind == "svg" else None)
    return {kind: image.getvalue() for kind, image in images.items()}


@singledispatch
def _draw(blank: Chart, sheet: _Sheet) -> None:
    raise InputError(blank.label)


@_draw.register
def _intervals(chart: Intervals, sheet: _Sheet) -> None:
    height = 0.4 if any(isinstance(name, Versus) for name in chart.names) else 0.28
    [axes, *beside] = _rows(sheet, chart.names, height, columns=2 if chart.ranks else 1)
    _interval_rows(axes, chart.intervals, chart.units, chart.calls)
    axes.set_xlabel(chart.label)
    if chart.zero:
        axes.axvline(0, color=GREY, linewidth=0.8)
    for ranks in beside:
        _interval_rows(ranks, chart.ranks, Units(False))
        ranks.set_xlabel("Rank interval")
        ranks.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    _legend(sheet, chart.words)


@_draw.register
def _grid(chart: Grid, sheet: _Sheet) -> None:
    [axes] = _rows(sheet, chart.names, 0.3, width=3.5 + 0.32 * max(len(chart.names), 10))
    for row, marks in enumerate(chart.marks):
        for column, mark in enumerate(marks):
            if mark:
                axes.add_patch(Rectangle((column - 0.47, row - 0.45), 0.94, 0.9, color=LOOKS[mark.call].cell))
                axes.text(column, row, mark.sign, ha="center", va="center", fontsize=7)
    axes.set_xticks(range(len(chart.columns)), chart.columns)
    axes.set(xlim=(-0.5, len(chart.columns) - 0.5), xlabel=chart.label)
    axes.grid(visible=False)


@_draw.register
def _curve(curve: Curve, sheet: _Sheet) -> None:
    axes = _single(sheet)
    ends = curve.x.low, curve.x.high
    line = axes.loglog(ends, [curve.units.scaled(curve.gap(n)) for n in ends], color=INK, label="a typical pair")
    axes.axvline(curve.items, color=GREY, linestyle="--", linewidth=1)
    axes.annotate(f" {curve.items:,} {curve.noun}", (curve.items, 0.95), xycoords=("data", "axes fraction"), fontsize=8)
    for dot in curve.dots:
        _point(axes, dot.items, curve.units.scaled(dot.gap), dot.call)
    axes.set(xlabel=f"{curve.noun.capitalize()} (for a pair: the {curve.noun} it needs)", ylabel=curve.label)
    if curve.y.high / curve.y.low < 1000:
        axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(FuncFormatter(lambda value, _: significant(value, 2)))
        axis.set_minor_formatter(NullFormatter())
    _legend(sheet, {dot.call: curve.words[dot.call] for dot in curve.dots}, line)


@_draw.register
def _bands(chart: Bands, sheet: _Sheet) -> None:
    [axes] = _rows(sheet, list(chart.rows), 0.5)
    scaled, judged = chart.units.scaled, chart.judged
    for row, nests in enumerate(chart.rows.values()):
        for raw, estimate, intervals in nests:
            y, colour = (row + 0.19, RAW) if raw else (row - 0.19 if judged else row, INK)
            for _, low, high in intervals.values():
                if low is not None and high is not None:
                    axes.barh(y, scaled(high) - scaled(low), 0.32, scaled(low), color=colour, alpha=0.22, linewidth=0)
            if estimate is not None:
                axes.plot(scaled(estimate), y, "x" if raw else "o", color="black", ms=4)
    axes.use_sticky_edges = False
    if chart.gaps:
        axes.axvline(0, color=GREY, linewidth=0.8, zorder=1.5)
    axes.set_xlabel(chart.label)
    if judged:
        keys = [Patch(color=INK, alpha=0.6, label="● corrected"), Patch(color=RAW, alpha=0.6, label="× judge alone")]
        _legend(sheet, {}, keys)


@_draw.register
def _line(chart: Line, sheet: _Sheet) -> None:
    axes = _single(sheet)
    axes.plot(list(chart.points), list(chart.points.values()), color=INK)
    axes.axvline(chart.marked, color=GREY, linestyle="--", linewidth=1)
    axes.set(xlabel=chart.x_label, ylabel=chart.label, ylim=(0, 1))


@_draw.register
def _timeline(chart: Timeline, sheet: _Sheet) -> None:
    axes = _single(sheet)
    if chart.title:
        axes.set_title(_labels([chart.title])[0], fontsize=10, parse_math=False)
    if not chart.verdicts:
        axes.plot(chart.snapshots, [value or 0 for value, _, _ in chart.intervals], "o-", color=INK, ms=3)
    for snapshot, (value, low, high), verdict in zip(chart.snapshots, chart.intervals, chart.verdicts, strict=False):
        if low is not None and high is not None:
            axes.vlines(snapshot, low, high, color=INK)
        _point(axes, snapshot, value or 0, verdict)
    axes.axhline(0, color=GREY, linewidth=0.8)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set(xlabel="Snapshot", ylabel=chart.label)


def _single(sheet: _Sheet) -> Axes:
    [axes] = sheet.panels(5.5, 3.6)
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def _rows(sheet: _Sheet, names: Sequence[Text], height: float, columns: int = 1, width: float = 7.5) -> list[Axes]:
    """Panels with a row for each name. With more rows than can be read, they are numbered instead."""
    named = len(names) <= MOST_ROWS
    labels = _labels(names)
    panels = sheet.panels(width, 1.1 + height * len(names) if named else 9, columns)
    for axes in panels:
        axes.spines[["top", "right", "left"]].set_visible(False)
        axes.grid(axis="x", color="#e4e6ea", linewidth=0.6)
        axes.set_axisbelow(True)
        axes.tick_params(axis="y", length=0)
    rows = range(len(names)) if named else range(0, len(names), len(names) // 10)
    # A name is never taken for TeX, whatever signs it holds.
    panels[0].set_yticks(rows, labels if named else [str(row + 1) for row in rows], fontsize=8, parse_math=False)
    panels[0].set_ylim(len(names) - 0.4, -0.6)
    return panels


def _labels(texts: Sequence[Text]) -> list[str]:
    """A pair takes two lines. Names are shortened as in a terminal, after any rank that stands before them."""
    rows = [(text.a, text.b) if isinstance(text, Versus) else (str(text),) for text in texts]
    split = [[_RANKED.split(printable(name), 1)[-2:] for name in row] for row in rows]
    short = shortened({parts[-1] for row in split for parts in row}, LONGEST_NAME)

    def label(parts: Sequence[str]) -> str:
        name = short[parts[-1]]
        return "".join(parts[:-1]) + (name if len(name) <= 2 * LONGEST_NAME else f"{name[:LONGEST_NAME]}…{name[-20:]}")

    return ["\n/ ".join(map(label, row)) for row in split]


def _interval_rows(axes: Axes, intervals: Sequence[Interval], units: Units, calls: Sequence[str] = ()) -> None:
    for row, interval in enumerate(intervals):
        value, low, high = interval.scaled(units)
        if low is not None and high is not None:
            axes.hlines(row, low, high, color=INK, linewidth=1.4)
        if value is not None:
            _point(axes, value, row, calls[row] if calls else "")


def _point(axes: Axes, x: float, y: float, look: str) -> None:
    shape, edge, face, _ = LOOKS.get(look, Look("o", INK, INK, "white"))
    axes.plot(x, y, shape, markeredgecolor=edge, markerfacecolor=face, markersize=5 if look else 3.5, zorder=3)


def _legend(sheet: _Sheet, words: Mapping[str, str], others: Sequence[Line2D | Patch] = ()) -> None:
    keys = list(others) + [
        Line2D([], [], linestyle="", marker=shape, mec=edge, mfc=face, label=words[call])
        for call, (shape, edge, face, _) in LOOKS.items()
        if call in words
    ]
    if keys:
        sheet.legend(keys)
