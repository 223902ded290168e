"""What a page says of a pair: on that pair's own page, and for any two models that a reader picks."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from auditor.analyses.answer.key import SIGNS, label
from auditor.analyses.answer.standing import Lead, Standing
from auditor.analyses.answer.tables import could_be
from auditor.analyses.audit.explanation import explain
from auditor.analyses.audit.leaderboard import Leaderboard
from auditor.analyses.audit.lens_sentences import lens_lines, verdict_sentence
from auditor.analyses.audit.records import ClusterGap, PairResult
from auditor.analyses.audit.sentences import settle_heading
from auditor.analyses.audit.tables import largest_clusters
from auditor.analyses.marks import footnotes, marked
from auditor.output.answers import ABOVE, Answer, Choice, Finding, PairAnswers
from auditor.output.charts import Axis, Scale, Strip
from auditor.output.numbers import Units, interval_name, percent
from auditor.output.page import Bullets, Cell, Group, Heading, Lines, Page, Picker, Table
from auditor.output.spans import Span, soft
from auditor.rankings.calls import only_strength_depends, varies_under
from auditor.rankings.lenses import LENSES
from auditor.workflows.report.blocks import badge, folded, note, unmarked
from auditor.workflows.report.contents import Listed, Section, anchor
from auditor_adapters.core.provenance import Check
from auditor_adapters.support.progress import counting

FAMILY_SHOWN = (
    "This report allows for luck among the pairs that it lists (--family shown), so other pairs have no call."
)
LENS_TERMS = "[N*] is the {items} needed if the gap is as observed, and [q] is the {items} there are over N*."


def pair_card(listed: Listed, shown: Leaderboard, on: str = "") -> Group:
    """Its anchor and its sentences are those of the same pair in the report of the whole board."""
    pair = marked(listed.pair, shown.benchmark.far_from_published)
    said = explain(listed.pair, shown.benchmark, shown.settings, clusters=listed.clusters, flags=False)
    page: Page = [Lines([*said.finding, *_interval(pair, pair.a, shown.units, shown.settings.alpha)])]
    page += [Heading(settle_heading(pair), level=5), Bullets(said.to_settle)]
    heading = Span(soft(f"{pair.rank_a}."), f" {pair.a} ", soft(f"against {pair.rank_b}."), f" {pair.b}{on}")
    return Group("card", page, heading, badge(shown.standing, shown.lead(pair)), anchor(listed.pair))


def evidence(listed: Listed, shown: Leaderboard) -> Page:
    """The lead in each cluster, and what each lens found."""
    pair = marked(listed.pair, shown.benchmark.far_from_published)
    if pair.call == "too_few_items":
        return []
    facts, noun = (pair, shown.benchmark, shown.settings), shown.benchmark.cluster_noun
    intervals = [
        f"{shown.units.interval(found.low, found.high)} ({lens.label(noun)})"
        for lens in LENSES
        if (found := lens.of(pair)) and found.low is not None and found.high is not None
    ]
    figures = [verdict_sentence(*facts), *shown.account.details(*facts)]
    if intervals:
        figures.append(f"The lead's {interval_name(shown.settings.alpha)}s: {'; '.join(intervals)}.")
    checks = folded(
        "Stricter checks",
        [note(LENS_TERMS, items=shown.benchmark.words.items), Bullets(list(lens_lines(*facts))), Lines(figures)],
    )
    return [*_clusters(listed.clusters, shown), checks]


def picker(section: Section) -> Picker:
    """Each pair is put in words by the code that `auditor pair` uses, with stand-ins for the two names."""
    shown, reach, answers = section.shown, section.reach, PairAnswers(section.reach)
    standing, settings = shown.standing, shown.settings
    # The script adds a model's footnote.
    benchmark = replace(shown.benchmark, far_from_published=())
    with counting("Comparing every two models for the page", reach * (reach - 1) // 2) as advance:
        for pair in section.every_pair():
            if pair.rank_b <= reach:
                said = explain(pair, benchmark, settings, flags=False)
                lead = Lead(pair.rank_a, pair.rank_b, pair.gap, pair.call, varies_under(pair, settings.lenses))
                lead = lead._replace(not_luck=only_strength_depends(pair, settings.alpha))
                found = finding(standing, lead, " ".join(said.finding), settle_heading(pair))
                interval = _interval(pair, ABOVE, standing.units, settings.alpha)
                answers.add(pair.rank_a, pair.rank_b, Answer(found, interval, said.to_settle))
            advance(1)
    listed = [own for own in section.listed if own.pair.rank_b <= reach]
    near = [*(own.pair for own in listed), *section.mapped, *_by_own_names(section)]
    left_out = [FAMILY_SHOWN] if settings.family == "shown" else []
    if reach < benchmark.models:
        left_out.append(
            f"This page compares the first {reach:,} of the {benchmark.models:,} models. `auditor pair` takes any two."
        )
    return Picker(
        standing.name or "",
        choices(standing, reach, shown.benchmark.far_from_published),
        answers,
        left_out=" ".join(left_out),
        more={(own.pair.rank_a, own.pair.rank_b): evidence(own, shown) for own in listed},
        otherwise="`auditor pair` gives the stricter checks of this pair.",
        score=standing.words.score.capitalize(),
        anchors={anchor(pair): (pair.rank_a, pair.rank_b) for pair in near if pair.rank_b <= reach},
    )


def finding(standing: Standing, lead: Lead, said: str, heading: str = "") -> Finding:
    return Finding(lead.call, SIGNS[lead.call], label(standing, lead), standing.units.gap(lead.gap), said, heading)


def choices(standing: Standing, reach: int, far: Sequence[Check]) -> list[Choice]:
    return [
        Choice(
            unmarked(model),
            model.model,
            standing.rank_text(model),
            standing.units.score(model.score),
            could_be(model),
            " ".join(footnotes(far, [unmarked(model)])),
        )
        for model in standing.every_model[:reach]
    ]


def _by_own_names(section: Section) -> Iterator[PairResult]:
    models = section.whole.every_model
    for pair in section.whole.pairs:
        yield replace(pair, a=unmarked(models[pair.rank_a - 1]), b=unmarked(models[pair.rank_b - 1]))


def _interval(pair: PairResult, a: str, units: Units, alpha: float) -> tuple[str, ...]:
    if pair.ci_low is None or pair.ci_high is None:
        return ()
    ends = units.named(units.interval(pair.ci_low, pair.ci_high))
    return (f"Taking this pair alone, the lead of {a} could be from {ends}, with {percent(1 - alpha)} confidence.",)


def _clusters(gaps: Sequence[ClusterGap], shown: Leaderboard) -> Page:
    if len(gaps) < 2:
        return []
    largest = largest_clusters(gaps)
    axis = Axis.around([0, *(entry.gap for entry in largest)])
    rows: list[Sequence[Cell]] = [
        (
            Span(f"{x.cluster} ", soft(f"({shown.benchmark.words.count(x.n)})")),
            Strip(axis, bar=x.gap, zero=True),
            shown.units.gap(x.gap),
        )
        for x in largest
    ]
    which = f"the {len(largest)} largest of the {len(gaps)}" if len(largest) < len(gaps) else f"each of the {len(gaps)}"
    noun = shown.benchmark.cluster_noun
    table = Table([noun.capitalize(), Scale(axis, shown.units), "Lead"], "ndr", rows, "clusters")
    return [folded(f"The lead in {which} {noun}", [table])]
