"""A report's page: the terminal's sentences and figures, with charts, cards and notes for a new reader."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import get_args

from auditor.analyses.audit import sentences
from auditor.analyses.audit.charts import resolution_curve, resolution_map, scores_chart
from auditor.analyses.audit.explanation import explain
from auditor.analyses.audit.leaderboard import Leaderboard
from auditor.analyses.audit.records import ModelResult, PairResult, Verdict
from auditor.analyses.audit.result import Audit
from auditor.analyses.audit.tables import gap_figures, lens_counts, lens_table
from auditor.analyses.compare import blocks as compared
from auditor.analyses.compare.result import Comparison
from auditor.analyses.judge.result import Alignment
from auditor.analyses.labelling import next_step
from auditor.analyses.marks import footnotes, marked
from auditor.analyses.provenance import after_opening, closing, column_lines, run_lines
from auditor.output.charts import Axis, Grid, Mark, Scale, Strip
from auditor.output.numbers import Units, percent
from auditor.output.page import Bullets, Cell, Group, Heading, Lines, Page, Paragraph, Table, Terms, Title
from auditor.output.spans import Span, Text, Versus, figure, soft
from auditor.rankings.lenses import CLUSTER, FURTHER_LENSES, LENSES
from auditor.workflows.report.blocks import alignment_blocks, band_blocks, cautions, methods_paragraph, note, shareable
from auditor.workflows.report.cards import badge, card_block, interval_figures
from auditor.workflows.report.contents import Contents, Section, anchor
from auditor_adapters.support.names import count, listing

VERDICTS: dict[Verdict, str] = {
    "resolved": "The benchmark has enough items for the gap, under every lens that counts.",
    "fragile": "It has enough for a single test, but not under some other lens.",
    "unresolved": "It has too few even for a single test. That does not make the models equal.",
}
# In a comparison of more models, only the gaps between neighbours are drawn.
MOST_DRAWN_IN_FULL = 6


def audit_markdown(report: Contents) -> Page:
    page = report.audit.page()
    for section in [] if report.one_pair else report.sections:
        shown = section.shown
        for card, pair in zip(section.cards, shown.pairs, strict=True):
            said = explain(card.pair, shown.benchmark, shown.settings)
            on = f" on {pair.benchmark}" if len(report.sections) > 1 else ""
            page += [Heading(f"{pair.a} / {pair.b}{on}"), Lines(said.finding), Bullets(said.to_settle)]
            if pair.fixed_q is not None:
                page.append(lens_table(pair, shown))
    return [*page, Heading("Methods"), Lines([methods_paragraph(report.audit)])]


def audit_html(report: Contents) -> tuple[Title, Page]:
    audit, page, links = report.audit, cautions(report.audit.warnings), []
    parts, several = sentences.own_benchmarks(audit.benchmarks), len(report.sections) > 1
    for number, section in enumerate(report.sections, 1):
        benchmark, place = section.shown.benchmark, f"part-{number}"
        name = sentences.section_title(benchmark, len(parts)) if several else "The audit"
        blocks = [Heading(name, level=2, unseen=not several), *_section(report, section, explained=number == 1)]
        page.append(Group("section", blocks, anchor=place, data={"benchmark": benchmark.benchmark or ""}))
        links.append(Span(benchmark.benchmark or "", style="link", key=place))
    question = "Is this gap real?" if report.one_pair else "Which of these ranks are real?"
    title = replace(sentences.title(audit.source, parts), question=question, links=links if several else ())
    return title, page + next_step(audit.labelling) + _about(audit)


def _section(report: Contents, section: Section, *, explained: bool) -> Page:
    """Only the first section has its terms `explained`."""
    shown = section.shown
    page: Page = [_answer(section, report.one_pair), *(_glossary(report.audit, shown) if explained else [])]
    page += [*_leaderboard(shown, explained), *(Paragraph(line, "note") for line in shown.footnotes)]
    page += band_blocks("The judge alone, and corrected", section.bands, shown.units)
    page += alignment_blocks(section.alignment)
    if not report.one_pair:
        page += [*_gaps(section, explained), *_map(section)]
    page.append(Heading("The pair" if report.one_pair else "Pair by pair"))
    page += [card_block(card, pair, shown) for card, pair in zip(section.cards, shown.pairs, strict=True)]
    return [*page, *_curve(shown), *_history(section, report.snapshots)]


def _answer(section: Section, one_pair: bool) -> Group:
    shown, contenders = section.shown, section.shown.benchmark.summary.contenders
    said = explain(section.cards[0].pair, shown.benchmark, shown.settings).finding if one_pair else None
    page: Page = [Paragraph(sentence) for sentence in said or sentences.answer(shown)]
    if len(contenders) > 3 and not one_pair:
        heading = f"The {len(contenders)} contenders: the models that no other is shown to beat"
        page.append(Group("folded", [Paragraph(", ".join(contenders))], heading))
    return Group("answer", page)


def _glossary(audit: Audit, shown: Leaderboard) -> Page:
    *doubts, last = (lens.words.doubt for lens in LENSES)
    terms = note(
        "A [gap] is one model's lead over another on the items they share{unit}. A [lens] is one way to doubt it: "
        f"{'; '.join(doubts)}; or {last}.",
        unit=", in percentage points" if shown.units.in_points else "",
        noun=shown.benchmark.cluster_noun,
    )
    if warnings := after_opening(audit.warnings):
        link = Span(count(len(warnings), "warning"), style="link", key="warnings")
        terms = replace(terms, text=Span(terms.text, " Read the ", link, " before you quote a figure."))
    return [Terms({badge(verdict): meaning for verdict, meaning in VERDICTS.items()}, "terms"), terms]


def _leaderboard(shown: Leaderboard, explained: bool) -> Page:
    chart, units = scores_chart(shown), shown.units
    scores = Axis.around(end for interval in chart.intervals for end in interval)
    ranks = Axis.around([1, *(end for interval in chart.ranks for end in interval)])
    rows: list[Sequence[Cell]] = [
        (figure("rank", str(m.rank)), m.model, _score(m, units), Strip(scores, score), _ranks(m), Strip(ranks, rank))
        for m, score, rank in zip(shown.models, chart.intervals, chart.ranks, strict=True)
    ]
    name, rank_scale = "Corrected" if shown.benchmark.judged else "Score", Scale(ranks, Units(False), whole=True)
    header: list[Cell] = ["Rank", "Model", name, Scale(scores, units), "Could be", rank_scale]
    terms = note(
        "A score's interval is where it could lie on other items like these, with {level} confidence. "
        "[Could be] gives the ranks that the tests of all pairs leave open.",
        level=percent(1 - shown.settings.alpha),
    )
    table = Table(header, "rnrdrd", rows, "leaderboard", data=[{"model": model.model} for model in shown.models])
    return [Heading("Leaderboard"), *([terms] if explained else []), table]


def _score(model: ModelResult, units: Units) -> Span:
    under = []
    if model.ci_low is not None:
        under.append(interval_figures(("ci_low", "ci_high"), model.ci_low, model.ci_high, units))
    if model.displayed_score is not None:
        under.append(Span(figure("displayed_score", units.score(model.displayed_score)), " above chance"))
    return Span(figure("score", units.score(model.score)), *(Span(line, style="small") for line in under))


def _ranks(model: ModelResult) -> Span:
    low = figure("rank_low", str(model.rank_low))
    return Span(low, "–", figure("rank_high", str(model.rank_high))) if model.rank_high > model.rank_low else low


def _gaps(section: Section, explained: bool) -> Page:
    shown, rows = section.shown, list[Sequence[Cell]]()
    for place, (card, pair) in enumerate(zip(section.cards, shown.pairs, strict=True), 1):
        ranks = Span(f"{pair.rank_a}–{pair.rank_b}", sort=place)
        link = Span(pair.a, Span(style="break"), pair.b, style="link", key=anchor(card.pair))
        remark = Span(shown.verdict_text(pair, beside_badge=True), style="small")
        verdict = Span(badge(pair.verdict), remark, sort=get_args(Verdict).index(pair.verdict))
        rows.append((ranks, link, *gap_figures(pair, shown).values(), verdict))
    figures = [name if name == "q" else name.capitalize() for name in gap_figures(shown.pairs[0], shown)]
    data = [{"verdict": pair.verdict, "a": pair.a, "b": pair.b} for pair in shown.pairs]
    header, align = ["Ranks", "Pair", *figures, "Verdict"], f"ln{'r' * len(figures)}l"
    labels = " [Labels needed] is how many of these items people would have to label." if shown.benchmark.judged else ""
    terms = note(
        "[Items needed] (N*) is the size at which a single test would find this gap {power} of the time. "
        f"[q] is the items there are over that; from 1 up they are enough.{labels} Each pair links to its card.",
        power=percent(shown.settings.power),
    )
    table = Table(header, align, rows, "gaps", data=data, searchable=True)
    return [Heading("Gaps"), *([terms] if explained else []), table]


def _map(section: Section) -> Page:
    shown, grid = section.shown, resolution_map(section.shown, section.mapped)
    first = f", for the first {len(grid.names)} models" if len(grid.names) < len(shown.models) else ""
    signs = ", ".join(f"[{lens.words.sign}] {lens.words.label}" for lens in FURTHER_LENSES)
    blank = " Only the pairs shown were corrected together, so the others are blank."
    terms = note(
        f"Each cell holds its row's model against the model of that rank{first}. ● is resolved and ○ unresolved. "
        f"A fragile gap has the lenses that it fails: {signs}. [?] is too few items."
        + (blank if shown.settings.family == "shown" else ""),
        noun=shown.benchmark.cluster_noun,
    )
    return [Heading(grid.title), terms, grid]


def _curve(shown: Leaderboard) -> Page:
    if (curve := resolution_curve(shown)) is None:
        return []
    terms = note(
        "The line is the smallest gap that a single test of a typical pair can detect, by the number of items. Each "
        "dot is a gap of this board, at the items it needs: filled where there are enough, open where there are not."
        + (" Gaps of zero, or on too few items, have no dot." if len(curve.dots) < len(shown.pairs) else "")
    )
    return [Heading("Resolution curve"), terms, curve]


def _history(section: Section, snapshots: Sequence[int]) -> Page:
    def mark(then: PairResult, now: PairResult) -> Mark:
        behind = "↓" if then.gap and (then.a == now.a) == then.reversed else ""
        return Mark(then.verdict, section.shown.sign(then) + behind, section.shown.verdict_text(then))

    if not snapshots:
        return []
    terms = note(
        "The same pairs in {which} of the board's snapshots, its stored states from first to last. ● is resolved, ○ "
        "unresolved, and letters are the lenses that a fragile gap fails. ↓ marks where the other model was ahead, "
        "and a blank a snapshot without the pair.",
        which="each" if len(snapshots) == snapshots[-1] else "a selection",
    )
    names = [Versus(pair.a, pair.b) for pair in section.shown.pairs]
    marks = [[mark(then, card.pair) if then else None for then in card.earlier] for card in section.cards]
    grid = Grid("Snapshot", "Verdicts by snapshot", names, list(map(str, snapshots)), marks, style="map moved")
    return [Heading("How the verdicts moved"), terms, grid]


def _about(audit: Audit) -> Page:
    page: Page = [Heading("About this audit", level=2, anchor="about")]
    if warnings := after_opening(audit.warnings):
        page += [Heading("Warnings", anchor="warnings"), Bullets([shareable(notice.message) for notice in warnings])]
    if counts := lens_counts(audit.summary, sentences.own_benchmarks(audit.benchmarks), audit.pairs, audit.settings):
        # The cluster lens goes by the clusters' own name.
        names = listing(f'{lens.words.label} "{lens.name}"' for lens in LENSES if lens is not CLUSTER)
        design_effect = "A design effect is the factor by which related items raise the items needed."
        page += [Heading("The lenses"), note(f"JSON and the manual call the {names}. {design_effect}"), *counts]
    page += [Heading("Provenance and settings"), *_provenance(audit), Heading("Methods, to paste into a paper")]
    return [*page, Paragraph(methods_paragraph(audit), "quote", "methods")]


def _provenance(audit: Audit) -> Iterator[Paragraph | Group | Terms]:
    source, origins = audit.source, audit.source.origins
    if source.credit:
        yield Paragraph(f"Data: {source.credit}")
    yield Paragraph(" ".join([*map(shareable, column_lines(origins)), *run_lines(origins, source.checks)]))
    files = [Span(f"{shareable(origin.file)} ", soft(origin.revision or "")) for origin in origins]
    yield Group("folded", [Bullets(files)], f"{count(len(files), 'file')}, with revisions")
    settings: dict[Text, str] = {
        name.replace("_", " "): ", ".join(value) if isinstance(value, tuple) else str(value)
        for name, value in vars(audit.settings).items()
        if value not in (None, ())
    }
    yield Terms(settings, "settings")


def compare_markdown(result: Comparison, alignment: Alignment | None) -> Page:
    page = result.page() + (alignment.page() if alignment else [])
    # The levels of a second factor can be files.
    return [Heading(shareable(block.text)) if isinstance(block, Heading) else block for block in page]


def compare_html(result: Comparison, alignment: Alignment | None) -> tuple[Title, Page]:
    shown, units = marked(result, result.far_from_published), result.units
    drawn = {(p.a, p.b) for p in shown.pairs if p.rank_b == p.rank_a + 1 or shown.compared <= MOST_DRAWN_IN_FULL}
    bands = [band for band in shown.bands if band.other is None or (band.model, band.other) in drawn]
    return replace(compared.title(shown.source, shown, shown.factor), question="Which of these models differ?"), [
        *cautions(shown.warnings),
        Heading("The comparison", level=2, unseen=True),
        Group(
            "answer",
            [Paragraph(sentence) for sentence in [*compared.answer(shown.standing()), *compared.statistics(shown)]],
        ),
        *(Paragraph(line, "note") for line in footnotes(shown.far_from_published)),
        *band_blocks("Scores and gaps", bands, units, simultaneous=True),
        Heading("In figures"),
        note(
            "A [gap] is the first model's lead. [Could be] gives the ranks that the tests leave open, and an "
            "[adjusted p] allows for testing every pair."
        ),
        *compared.tables(shown, shown.settings, units),
        *compared.details(shown, shown.factor, shown.pareto, shown.settings, units),
        *closing(shown.source, after_opening(shown.warnings), [], shown.labelling),
        *alignment_blocks(alignment),
    ]
