"""The pages of a comparison to share."""

from dataclasses import replace

from auditor.analyses.answer import key
from auditor.analyses.answer.notes import warned_of
from auditor.analyses.answer.standing import Lead, Standing
from auditor.analyses.compare import blocks as compared
from auditor.analyses.compare.records import ComparedPair, Part
from auditor.analyses.compare.result import Comparison
from auditor.analyses.judge.result import Alignment
from auditor.analyses.marks import footnotes, marked
from auditor.analyses.provenance import after_opening, closing
from auditor.output.answers import ABOVE, BELOW, Answer, PairAnswers
from auditor.output.numbers import percent
from auditor.output.page import Heading, Lines, Page, Paragraph, Picker, Title
from auditor.rankings.calls import varies_under
from auditor.workflows.report.blocks import (
    alignment_blocks,
    answer_block,
    band_blocks,
    cautions,
    folded,
    note,
    shareable,
    warning_blocks,
)
from auditor.workflows.report.leaderboard import key_blocks, leaderboard_blocks, map_blocks, pair_list
from auditor.workflows.report.pairs import choices, finding

# In a comparison of more models, only the gaps between neighbours are drawn.
MOST_DRAWN_IN_FULL = 6
LEFT_OUT = "This page has only the pairs that --top and --pairs chose."


def compare_markdown(result: Comparison, alignment: Alignment | None) -> Page:
    shown = marked(result, result.far_from_published)
    return [*_shareable(result.page()), *_statistics(shown), *alignment_blocks(alignment)]


def compare_html(result: Comparison, alignment: Alignment | None) -> tuple[Title, Page]:
    shown, standing, units = marked(result, result.far_from_published), result.standing(), result.plain_units
    drawn = {(p.a, p.b) for p in shown.pairs if p.rank_b == p.rank_a + 1 or shown.compared <= MOST_DRAWN_IN_FULL}
    bands = [band for band in shown.bands if band.other is None or (band.model, band.other) in drawn]
    warned = warned_of(result.warnings, (model.model for model in standing.every_model))
    leads, size = list(map(_lead, shown.pairs)), len(standing.models)
    notes = list(footnotes(shown.far_from_published))
    if result.settings.lower_is_better:
        notes.append("Lower scores are better.")
    return replace(compared.title(shown.source, shown, shown.factor), question="Which of these models differ?"), [
        *cautions(shown.warnings),
        Heading("The comparison", level=2, unseen=True),
        answer_block(compared.answer(standing)),
        _picker(shown, standing),
        Heading("Leaderboard"),
        *key_blocks(standing, leads),
        *leaderboard_blocks(_neighbours(standing, shown), size, size, warned),
        *(Paragraph(line, "note") for line in notes),
        *warning_blocks(after_opening(shown.warnings)),
        *pair_list(standing, size),
        *map_blocks(standing, [lead for lead in leads if lead.below <= size], size, LEFT_OUT),
        *band_blocks("Scores and gaps", bands, units, simultaneous=True),
        *_shareable(_levels(shown)),
        *(compared.pareto_front(shown.pareto, units, shown.settings.alpha) if shown.pareto else []),
        Heading("About this comparison", level=2),
        *closing(shown.source, [], list(compared.next_step(shown, shown.settings)), shown.labelling),
        *_statistics(shown),
        *alignment_blocks(alignment),
    ]


def _lead(pair: ComparedPair) -> Lead:
    return Lead(pair.rank_a, pair.rank_b, pair.gap, pair.call, varies_under(pair, None))


def _neighbours(standing: Standing, part: Part) -> Standing:
    return replace(standing, leads=[_lead(pair) for pair in part.pairs if pair.rank_b == pair.rank_a + 1])


def _picker(shown: Comparison, standing: Standing) -> Picker:
    size, units, level = len(standing.models), standing.units, percent(1 - shown.settings.alpha)
    answers = PairAnswers(size)
    for pair in shown.pairs:
        lead, (ahead, behind) = _lead(pair), (BELOW, ABOVE) if pair.reversed else (ABOVE, BELOW)
        gap = f"{ahead} leads {behind} by {units.distance(pair.gap)}." if pair.gap else f"{ABOVE} and {BELOW} tie."
        ends = units.named(units.interval(pair.ci_low, pair.ci_high))
        interval = (
            f"The lead of {ABOVE} could be from {ends}. That holds for all pairs at once, with {level} confidence."
        )
        known = pair.ci_low is not None and pair.ci_high is not None
        said = finding(standing, lead, f"{gap} {key.meaning(standing, lead)}")
        answers.add(pair.rank_a, pair.rank_b, Answer(said, (interval,) * known))
    whole = len(shown.pairs) == shown.compared * (shown.compared - 1) // 2
    return Picker("", choices(standing, size, shown.far_from_published), answers, "" if whole else LEFT_OUT)


def _levels(shown: Comparison) -> Page:
    """The answer and the leaderboard at each level of a second factor, and of the levels themselves."""
    if (factor := shown.factor) is None:
        return []
    parts = [(f"{factor.column} = {part.level}", part, "model") for part in factor.within]
    page = Page()
    for heading, part, kind in [*parts, (f"{factor.column}, averaged over the models", factor.levels, "level")]:
        standing = compared.standing(part, shown.settings, shown.plain_units, kind)
        page += [Heading(heading), Lines(compared.answer(standing))]
        page += leaderboard_blocks(_neighbours(standing, part), len(standing.models), 0)
    return page


def _statistics(shown: Comparison) -> Page:
    settings, units = shown.settings, shown.plain_units
    terms = note("A [gap] is the first model's lead, and an [adjusted p] allows for testing every pair.")
    figures = [*compared.tables(shown, settings, units), *compared.details(shown, shown.factor, None, settings, units)]
    return [folded("Statistics and methods", [terms, Lines(list(compared.statistics(shown))), *_shareable(figures)])]


def _shareable(page: Page) -> Page:
    """The levels of a second factor can be files."""
    return [replace(block, text=shareable(block.text)) if isinstance(block, Heading) else block for block in page]
