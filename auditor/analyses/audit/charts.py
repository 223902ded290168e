"""The charts of one ranking."""

import math
from collections.abc import Callable, Sequence
from statistics import median

from auditor.analyses.answer import key
from auditor.analyses.answer.standing import Lead, Standing
from auditor.analyses.audit.leaderboard import Leaderboard
from auditor.analyses.audit.records import PairResult
from auditor.analyses.audit.shortfall import needed_text
from auditor.output.charts import Blank, Chart, Curve, Dot, Grid, Interval, Intervals, Mark
from auditor.output.numbers import interval_name, percent
from auditor.output.spans import Span, Versus, soft

# A map of more models than this has cells too small to read.
MOST_MAPPED = 30


def charts_of(shown: Leaderboard, mapped: Sequence[PairResult]) -> dict[str, Chart]:
    no_curve = Blank(
        f"No pair has enough {shown.benchmark.words.items}, and scores that vary, to draw a resolution curve."
    )
    return {
        "leaderboard": _scores_chart(shown),
        "gaps": _gaps_chart(shown),
        "map": call_map(shown.standing, list(map(shown.lead, mapped)), shown.footnotes),
        "curve": resolution_curve(shown) or no_curve,
    }


def _scores_chart(shown: Leaderboard) -> Intervals:
    return Intervals(
        f"{shown.benchmark.words.score.capitalize()}{shown.units.suffix}, {interval_name(shown.settings.alpha)}",
        names=[f"{m.shared_rank}. {m.model}" for m in shown.models],
        intervals=[Interval(m.score, m.ci_low, m.ci_high) for m in shown.models],
        ranks=[Interval(m.shared_rank, m.rank_low, m.rank_high) for m in shown.models],
        units=shown.units,
        notes=shown.footnotes,
    )


def _gaps_chart(shown: Leaderboard) -> Intervals:
    return Intervals(
        f"Gap{shown.units.suffix}, {interval_name(shown.settings.alpha)}",
        names=[Versus(p.a, p.b) for p in shown.pairs],
        intervals=[Interval(p.gap, p.ci_low, p.ci_high) for p in shown.pairs],
        calls=[p.call for p in shown.pairs],
        units=shown.units,
        zero=True,
        notes=shown.footnotes,
        words=key.words(shown.standing, shown.standing.leads),
    )


def call_map(
    standing: Standing, leads: Sequence[Lead], notes: Sequence[str] = (), link: Callable[[Lead], str] = lambda _: ""
) -> Grid:
    """Each model against those above it, as far as `leads` has them."""
    models, by_ranks = standing.models[:MOST_MAPPED], {lead[:2]: lead for lead in leads}

    def mark(lead: Lead) -> Mark:
        pair = f"{standing.name_at(lead.above)} over {standing.name_at(lead.below)}"
        title = f"{pair}: {standing.units.gap(lead.gap)}, {key.label(standing, lead)}"
        return Mark(lead.call, key.sign(lead), title, link(lead))

    rows = [[by_ranks.get((above.rank, below.rank)) for above in models[:row]] for row, below in enumerate(models)]
    drawn = [lead for row in rows for lead in row if lead]
    signs = [f"{key.SIGNS[lead.call]} {key.label(standing, lead)}" for lead in key.one_of_each(standing, drawn)]
    if any(key.TURNED in key.sign(lead) for lead in drawn):
        signs.append(f"{key.TURNED} the lower {standing.kind} is ahead")
    return Grid(
        f"Rank of the other {standing.kind}",
        title="Who beats whom",
        names=[Span(soft(f"{model.rank}."), " ", model.model) for model in models],
        columns=[str(model.rank) for model in models[:-1]],
        marks=[[lead and mark(lead) for lead in row] for row in rows],
        key="   ".join(signs),
        notes=notes,
    )


def resolution_curve(shown: Leaderboard) -> Curve | None:
    """A zero gap has no dot, since no number of items resolves it."""
    if not (measured := [pair for pair in shown.pairs if pair.mde and pair.n]):
        return None
    items, standing, dots = round(median(pair.n for pair in measured)), shown.standing, []
    for pair, lead in zip(shown.pairs, standing.leads, strict=True):
        if (needed := pair.fixed_n_star) and pair.gap:
            title = (
                f"Ranks {pair.rank_a} and {pair.rank_b}: {standing.units.gap(pair.gap)}, {key.label(standing, lead)}. "
                f"A single test needs {needed_text(pair, needed, shown.settings)} {standing.words.items}."
            )
            dots.append(Dot(needed, abs(pair.gap), bool(pair.fixed_resolved), pair.call, title))
    label = f"Gap{standing.units.suffix} detected with {percent(shown.settings.power)} power"
    gap_of_one_item = median(pair.mde or 0 for pair in measured) * math.sqrt(items)
    return Curve(
        label,
        items,
        gap_of_one_item,
        dots,
        standing.units,
        standing.words.items,
        words=key.words(standing, standing.leads),
    )
