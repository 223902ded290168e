"""Figures for a paper. They are made without pyplot, so they need no screen and leave no state behind."""

import textwrap
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, Rectangle
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter

from auditor.analyses.audit.records import ModelResult, PairResult
from auditor.analyses.compare.records import BAND_LEVELS, Band
from auditor.analyses.judge.pages import alignment_units
from auditor.analyses.judge.results import Alignment
from auditor.analyses.plan.result import Plan
from auditor.errors import InputError
from auditor.output.geometry import Curve, Gradient
from auditor.output.numbers import Units, percent, significant
from auditor.output.page import printable
from auditor.workflows.report.contents import MOST_MAPPED, mark
from auditor.workflows.watch.results import History
from auditor_stats.paired.estimates import MIN_ITEMS


class Look(NamedTuple):
    """A marker's shape and colours, and the colour of a cell of the map."""

    shape: str
    edge: str
    face: str
    cell: str


INK, GREY, RAW = "#1f5fa8", "#8a8f98", "#a8550b"
# Each verdict has a shape as well as a colour.
LOOKS = {
    "resolved": Look("o", "#17694a", "#17694a", "#cfeadd"),
    "fragile": Look("D", "#a8550b", "#f3c98b", "#fbe7c6"),
    "unresolved": Look("o", "#555b66", "white", "#f1f2f4"),
    "too_few_items": Look("x", "#555b66", "#555b66", "white"),
}
MOST_ROWS = 60


def leaderboard(models: Sequence[ModelResult], units: Units, alpha: float) -> Figure:
    figure, (scores, ranks) = _rows([f"{m.rank}. {m.model}" for m in models], columns=2)
    for row, model in enumerate(models):
        _interval(scores, row, units, model.score, model.ci_low, model.ci_high)
        _interval(ranks, row, Units(False), model.rank, model.rank_low, model.rank_high)
    scores.set_xlabel(f"Score{_unit(units)}, {percent(1 - alpha)} interval")
    figure.set_layout_engine("constrained", wspace=0.06)
    ranks.set_xlabel("Rank interval")
    ranks.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    return figure


def gaps(pairs: Sequence[PairResult], units: Units, alpha: float) -> Figure:
    figure, [axes] = _rows([f"{pair.a}\n/ {pair.b}" for pair in pairs], height=0.4)
    for row, pair in enumerate(pairs):
        _interval(axes, row, units, pair.gap, pair.ci_low, pair.ci_high, pair.verdict)
    axes.axvline(0, color=GREY, linewidth=0.8)
    axes.set_xlabel(f"Gap{_unit(units)}, {percent(1 - alpha)} interval")
    _legend(figure, pairs)
    return figure


def resolution_map(models: Sequence[ModelResult], pairs: Mapping[tuple[int, int], PairResult]) -> Figure:
    models = models[:MOST_MAPPED]
    figure, [axes] = _rows([f"{m.rank}. {m.model}" for m in models], height=0.3)
    figure.set_figwidth(3.5 + 0.32 * max(len(models), 10))
    for row, below in enumerate(models):
        for column, above in enumerate(models[:row]):
            if pair := pairs.get((above.rank, below.rank)):
                axes.add_patch(Rectangle((column - 0.47, row - 0.45), 0.94, 0.9, color=LOOKS[pair.verdict].cell))
                axes.text(column, row, mark(pair), ha="center", va="center", fontsize=7)
    axes.set_xticks(range(len(models) - 1), [str(model.rank) for model in models[:-1]])
    axes.set_xlim(-0.5, len(models) - 1.5)
    axes.grid(visible=False)
    axes.set_xlabel("Rank of the other model")
    few = "   ? too few items" if any(pair.verdict == "too_few_items" for pair in pairs.values()) else ""
    key = f"● resolved   ○ unresolved{few}   fragile under: M many pairs, C clusters, A many looks"
    figure.supxlabel(key, fontsize=8)
    return figure


def resolution_curve(pairs: Sequence[PairResult], units: Units, power: float) -> Figure:
    if (curve := Curve.of(pairs)) is None:
        raise InputError("No pair has enough items, and scores that vary, to draw a resolution curve.")
    figure, axes = _single()
    ends = curve.x.low, curve.x.high
    line = axes.loglog(ends, [units.scaled(curve.gap(n)) for n in ends], color=INK, label="a typical pair")
    axes.axvline(curve.items, color=GREY, linestyle="--", linewidth=1)
    axes.annotate(f" {curve.items:,} items", (curve.items, 0.95), xycoords=("data", "axes fraction"), fontsize=8)
    for pair in curve.pairs:
        _point(axes, pair.fixed_n_star or 0, units.scaled(abs(pair.gap or 0)), pair.verdict)
    axes.set(
        xlabel="Items (for a pair: the items it needs)",
        ylabel=f"Gap{_unit(units)} detected with {percent(power)} power",
    )
    if curve.y.high / curve.y.low < 1000:
        axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(FuncFormatter(lambda value, _: significant(value, 2)))
        axis.set_minor_formatter(NullFormatter())
    _legend(figure, curve.pairs, line)
    return figure


def gradient(bands: Sequence[Band], units: Units, *, pairs: bool) -> Figure:
    if (found := Gradient.of(bands, pairs=pairs)) is None:
        raise InputError("There are too few items for intervals to draw.")
    judged = any(band.raw for band in bands)
    figure, [axes] = _rows([name.replace(" / ", "\n/ ") for name in found.rows], height=0.5)
    for row, sides in enumerate(found.rows.values()):
        for side, colour, shift in zip(sides, (INK, RAW), (-0.19 if judged else 0, 0.19), strict=True):
            for band in side:
                if band.low is not None and band.high is not None:
                    low, high = units.scaled(band.low), units.scaled(band.high)
                    axes.barh(row + shift, high - low, 0.32, low, color=colour, alpha=0.22, linewidth=0)
            if side and side[0].estimate is not None:
                axes.plot(units.scaled(side[0].estimate), row + shift, "x" if side[0].raw else "o", color="black", ms=4)
    axes.use_sticky_edges = False
    if pairs:
        axes.axvline(0, color=GREY, linewidth=0.8, zorder=1.5)
    axes.set_xlabel(f"{'Gap' if pairs else 'Score'}{_unit(units)}; bands of {', '.join(map(percent, BAND_LEVELS))}")
    if judged:
        keys = [Patch(color=INK, alpha=0.6, label="● corrected"), Patch(color=RAW, alpha=0.6, label="× judge alone")]
        figure.legend(handles=keys, loc="outside upper right", ncols=2, frameon=False, fontsize=8)
    return figure


def bias(result: Alignment) -> Figure:
    units = alignment_units(result)
    figure, [axes] = _rows([model.model for model in result.models])
    for row, model in enumerate(result.models):
        _interval(axes, row, units, model.bias, model.bias_low, model.bias_high)
    axes.axvline(0, color=GREY, linewidth=0.8)
    axes.set_xlabel(f"Judge less human{_unit(units)}, {percent(1 - result.alpha)} interval")
    return figure


def planned_power(plan: Plan) -> Figure:
    from auditor import plan as size

    if plan.n_star is None:
        raise InputError("The two accuracies are equal, so there is no power to draw.")
    sizes = sorted({max(round(plan.n_star * step / 20), MIN_ITEMS) for step in range(1, 51)})
    given = {"alpha": plan.alpha, "power": plan.target_power}
    powers = [size(plan.p_a, plan.p_b, plan.rho, n=n, comparisons=plan.comparisons, **given).power or 0 for n in sizes]
    figure, axes = _single()
    axes.plot(sizes, powers, color=INK)
    axes.axvline(plan.n_star, color=GREY, linestyle="--", linewidth=1)
    axes.set(xlabel=f"Items (N* = {plan.n_star:,})", ylabel="Power", ylim=(0, 1))
    return figure


def over_time(history: History, benchmark: str | None) -> Figure:
    figure, axes = _single()
    pairs = [pair for pair in history.pairs if pair.benchmark == benchmark]
    if benchmark:
        axes.set_title(_label(benchmark), fontsize=10, parse_math=False)
    if not pairs:
        axes.plot([s.id for s in history.snapshots], [s.items for s in history.snapshots], "o-", color=INK, ms=3)
    for pair in pairs:
        units = Units(pair.in_points)
        if pair.anytime_low is not None and pair.anytime_high is not None:
            axes.vlines(pair.snapshot, units.scaled(pair.anytime_low), units.scaled(pair.anytime_high), color=INK)
        _point(axes, pair.snapshot, units.scaled(pair.gap or 0), pair.verdict)
    axes.axhline(0, color=GREY, linewidth=0.8)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set(xlabel="Snapshot", ylabel=f"Gap{_unit(Units(pairs[0].in_points))}, anytime interval" if pairs else "Items")
    return figure


def footnoted(figure: Figure, notes: Sequence[str]) -> Figure:
    """The figure grows by its footnotes, which go under its key."""
    if notes:
        lines = [line for note in notes for line in textwrap.wrap(printable(note), int(15 * figure.get_figwidth()))]
        figure.set_figheight(figure.get_figheight() + 0.14 * len(lines))
        figure.supxlabel("\n".join([figure.get_supxlabel(), *lines]).strip(), fontsize=8, parse_math=False)
    return figure


def _single() -> tuple[Figure, Axes]:
    figure = Figure(figsize=(5.5, 3.6), layout="constrained")
    axes = figure.subplots()
    axes.spines[["top", "right"]].set_visible(False)
    return figure, axes


def _rows(names: Sequence[str], columns: int = 1, height: float = 0.28) -> tuple[Figure, list[Axes]]:
    """Panels with a row for each name. With more rows than can be read, they are numbered instead."""
    named = len(names) <= MOST_ROWS
    labels = ["\n".join(_label(line) for line in name.split("\n/ ")).replace("\n", "\n/ ") for name in names]
    figure = Figure(figsize=(7.5, 1.1 + height * len(names) if named else 9), layout="constrained")
    panels = list(figure.subplots(1, columns, sharey=True, squeeze=False, width_ratios=[2, 1][:columns])[0])
    for axes in panels:
        axes.spines[["top", "right", "left"]].set_visible(False)
        axes.grid(axis="x", color="#e4e6ea", linewidth=0.6)
        axes.set_axisbelow(True)
        axes.tick_params(axis="y", length=0)
    rows = range(len(names)) if named else range(0, len(names), len(names) // 10)
    # A name is never taken for TeX, whatever signs it holds.
    panels[0].set_yticks(rows, labels if named else [str(row + 1) for row in rows], fontsize=8, parse_math=False)
    panels[0].set_ylim(len(names) - 0.4, -0.6)
    return figure, panels


def _label(name: str) -> str:
    name = printable(name)
    return name if len(name) <= 48 else f"{name[:23]}…{name[-24:]}"


def _interval(
    axes: Axes, row: int, units: Units, value: float | None, low: float | None, high: float | None, verdict: str = ""
) -> None:
    if low is not None and high is not None:
        axes.hlines(row, units.scaled(low), units.scaled(high), color=INK, linewidth=1.4)
    if value is not None:
        _point(axes, units.scaled(value), row, verdict)


def _point(axes: Axes, x: float, y: float, verdict: str) -> None:
    shape, edge, face, _ = LOOKS.get(verdict, Look("o", INK, INK, "white"))
    axes.plot(x, y, shape, markeredgecolor=edge, markerfacecolor=face, markersize=5 if verdict else 3.5, zorder=3)


def _legend(figure: Figure, pairs: Sequence[PairResult], lines: Sequence[Line2D] = ()) -> None:
    keys = list(lines) + [
        Line2D([], [], linestyle="", marker=shape, mec=edge, mfc=face, label=verdict.replace("_", " "))
        for verdict, (shape, edge, face, _) in LOOKS.items()
        if any(pair.verdict == verdict for pair in pairs)
    ]
    if keys:
        figure.legend(handles=keys, loc="outside upper right", ncols=len(keys), frameon=False, fontsize=8)


def _unit(units: Units) -> str:
    return " (points)" if units.in_points else ""
