"""A report's card on one pair."""

import math
from collections.abc import Iterator, Sequence

from auditor.analyses.audit.explanation import explain
from auditor.analyses.audit.leaderboard import SIGNS, Leaderboard
from auditor.analyses.audit.records import ClusterGap, PairResult, Verdict
from auditor.analyses.audit.sentences import settle_heading
from auditor.analyses.audit.tables import largest_clusters
from auditor.output.charts import Axis, Interval, Strip
from auditor.output.numbers import Units, interval_name, size_text
from auditor.output.page import Bullets, Cell, Group, Heading, Page, Paragraph, Table
from auditor.output.spans import Span, figure, soft
from auditor.rankings.lenses import LENSES
from auditor.workflows.report.contents import Card, anchor


def card_block(card: Card, pair: PairResult, shown: Leaderboard) -> Group:
    """`pair` is the card's own, with the marks on its names."""
    said = explain(card.pair, shown.benchmark, shown.settings, flags=False)
    page: Page = [Paragraph(" ".join(said.finding))]
    if pair.fixed_q is not None:
        left = Group("panel", [*_lens_bars(pair, shown), *_discordant_counts(pair)])
        page.append(Group("panels", [left, *_clusters(card.clusters, shown)]))
    page += [Heading(settle_heading(pair), level=5), Bullets(said.to_settle)]
    heading = Span(soft(f"{pair.rank_a}."), f" {pair.a} ", soft(f"against {pair.rank_b}."), f" {pair.b}")
    return Group("card", page, heading, badge(pair.verdict), anchor(card.pair), {"a": pair.a, "b": pair.b})


def badge(verdict: Verdict) -> Span:
    return Span(Span(SIGNS[verdict], style="sign"), f" {verdict.replace('_', ' ')}", style="verdict", key=verdict)


def interval_figures(keys: Sequence[str], low: float, high: float | None, units: Units) -> Span:
    return Span(figure(keys[0], units.score(low)), " to ", figure(keys[1], units.score(high)))


def needs_axis(pair: PairResult) -> Axis:
    """For bars of the items needed. They are cut at 4 times the items there are, where an infinite need ends too."""
    longest = max([pair.n, *(found.n_star or math.inf for lens in LENSES if lens.keys.q and (found := lens.of(pair)))])
    return Axis(0, min(longest, 4 * pair.n) * 1.03)


def _lens_bars(pair: PairResult, shown: Leaderboard) -> Iterator[Table]:
    """The gap's interval under each lens, and then the items that each needs."""
    lenses = [(lens, found) for lens in LENSES if (found := lens.of(pair))]
    gaps = Axis.around([0, pair.gap, *(end for _, found in lenses for end in (found.low, found.high))])
    sizes, intervals, needs = needs_axis(pair), [], []
    for lens, found in lenses:
        name = lens.label(shown.benchmark.cluster_noun).capitalize()
        if found.low is not None:
            ends = interval_figures((lens.keys.low or "", lens.keys.high or ""), found.low, found.high, shown.units)
            intervals.append((name, Strip(gaps, Interval(pair.gap, found.low, found.high), zero=True), ends))
        if lens.keys.n_star is None:
            continue
        bar = Strip(sizes, bar=min(found.n_star or math.inf, sizes.high), hollow=not found.resolved, marked=pair.n)
        met = "met" if found.resolved else "not met"
        needs.append((name, bar, figure(lens.keys.n_star, size_text(found.n_star)), met))
    gap, level = figure("gap", shown.units.gap(pair.gap)), interval_name(shown.settings.alpha)
    yield Table((), "hdr", intervals, "bars", Span("The gap, ", gap, f", and its {level}s"))
    caption = Span("Items needed, against the ", figure("n", size_text(pair.n)), " there are (the upright line)")
    yield Table((), "hdrl", needs, "bars", caption)


def _discordant_counts(pair: PairResult) -> Iterator[Table]:
    if pair.only_a is not None and pair.only_b is not None:
        axis = Axis(0, max(pair.only_a, pair.only_b, 1))
        rows: list[Sequence[Cell]] = [
            (f"Rank {rank}", Strip(axis, bar=wins), figure(key, size_text(wins)))
            for rank, key, wins in ((pair.rank_a, "only_a", pair.only_a), (pair.rank_b, "only_b", pair.only_b))
        ]
        yield Table((), "hdr", rows, "bars", "Items that only one of them wins")


def _clusters(gaps: Sequence[ClusterGap], shown: Leaderboard) -> Iterator[Table]:
    if len(gaps) > 1:
        largest = largest_clusters(gaps)
        axis = Axis.around([0, *(entry.gap for entry in largest)])
        rows: list[Sequence[Cell]] = [
            (Span(f"{x.cluster} ", soft(f"({x.n:,})")), Strip(axis, bar=x.gap, zero=True), shown.units.gap(x.gap))
            for x in largest
        ]
        which = f"the {len(largest)} largest of the {len(gaps)}" if len(largest) < len(gaps) else "each of the"
        yield Table((), "ndr", rows, "clusters", f"The gap in {which} {shown.benchmark.cluster_noun} (items)")
