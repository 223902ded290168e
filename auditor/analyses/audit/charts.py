"""The charts of one ranking."""

import math
from collections.abc import Sequence
from statistics import median

from auditor.analyses.audit.leaderboard import Leaderboard
from auditor.analyses.audit.records import ModelResult, PairResult
from auditor.output.charts import Blank, Chart, Curve, Dot, Grid, Interval, Intervals, Mark
from auditor.output.numbers import interval_name, percent, size_text
from auditor.output.spans import Span, Versus, soft
from auditor.rankings.lenses import FURTHER_LENSES

# A map of more models than this has cells too small to read.
MOST_MAPPED = 30


def charts_of(shown: Leaderboard, mapped: Sequence[PairResult]) -> dict[str, Chart]:
    no_curve = Blank(
        f"No pair has enough {shown.benchmark.words.items}, and scores that vary, to draw a resolution curve."
    )
    return {
        "leaderboard": scores_chart(shown),
        "gaps": _gaps_chart(shown),
        "map": resolution_map(shown, mapped),
        "curve": resolution_curve(shown) or no_curve,
    }


def scores_chart(shown: Leaderboard) -> Intervals:
    return Intervals(
        f"{shown.benchmark.words.score.capitalize()}{shown.units.suffix}, {interval_name(shown.settings.alpha)}",
        names=[f"{m.rank}. {m.model}" for m in shown.models],
        intervals=[Interval(m.score, m.ci_low, m.ci_high) for m in shown.models],
        ranks=[Interval(m.rank, m.rank_low, m.rank_high) for m in shown.models],
        units=shown.units,
        notes=shown.footnotes,
    )


def _gaps_chart(shown: Leaderboard) -> Intervals:
    return Intervals(
        f"Gap{shown.units.suffix}, {interval_name(shown.settings.alpha)}",
        names=[Versus(p.a, p.b) for p in shown.pairs],
        intervals=[Interval(p.gap, p.ci_low, p.ci_high) for p in shown.pairs],
        verdicts=[p.verdict for p in shown.pairs],
        units=shown.units,
        zero=True,
        notes=shown.footnotes,
    )


def resolution_map(shown: Leaderboard, pairs: Sequence[PairResult]) -> Grid:
    """Each model against those above it, as far as `pairs` has them."""
    models, by_ranks = shown.models[:MOST_MAPPED], {(pair.rank_a, pair.rank_b): pair for pair in pairs}

    def mark(above: ModelResult, below: ModelResult) -> Mark | None:
        if (pair := by_ranks.get((above.rank, below.rank))) is None:
            return None
        title = f"{above.model}: {shown.units.gap(pair.gap)}, {shown.verdict_text(pair)}"
        return Mark(pair.verdict, shown.sign(pair), title)

    marks = [[mark(above, below) for above in models[:row]] for row, below in enumerate(models)]
    few = (
        f"   ? too few {shown.benchmark.words.items}" if any(pair.verdict == "too_few_items" for pair in pairs) else ""
    )
    signs = ", ".join(f"{lens.words.sign} {lens.label('clusters')}" for lens in FURTHER_LENSES)
    return Grid(
        "Rank of the other model",
        title="Resolution map",
        names=[Span(soft(f"{model.rank}."), " ", model.model) for model in models],
        columns=[str(model.rank) for model in models[:-1]],
        marks=marks,
        key=f"● resolved   ○ unresolved{few}   fragile under: {signs}",
        notes=shown.footnotes,
    )


def resolution_curve(shown: Leaderboard) -> Curve | None:
    """A zero gap has no dot, since no number of items resolves it."""
    if not (measured := [pair for pair in shown.pairs if pair.mde]):
        return None
    items, units, dots = round(median(pair.n for pair in measured)), shown.units, []
    for pair in shown.pairs:
        if (needed := pair.fixed_n_star) and pair.gap:
            needs = f"{size_text(needed)} {shown.benchmark.words.items}"
            title = f"Ranks {pair.rank_a} and {pair.rank_b}: {units.gap(pair.gap)}, needs {needs}"
            dots.append(Dot(needed, abs(pair.gap), bool(pair.fixed_resolved), pair.verdict, title))
    label = f"Gap{units.suffix} detected with {percent(shown.settings.power)} power"
    return Curve(label, items, median(pair.mde or 0 for pair in measured) * math.sqrt(items), dots, units)
