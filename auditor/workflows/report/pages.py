"""The pages of an audit to share: the answer first, then what a reader can look up, and the statistics folded away."""

from collections.abc import Sequence
from dataclasses import replace

from auditor.analyses.answer import key
from auditor.analyses.answer.notes import once_each, warned_of
from auditor.analyses.answer.tables import BEST, WARNED, by_benchmarks
from auditor.analyses.audit import sentences
from auditor.analyses.audit.pages import overall_note, plain_notices, several_answer
from auditor.analyses.audit.records import PairResult
from auditor.analyses.labelling import next_step
from auditor.analyses.provenance import after_opening, opening
from auditor.output.charts import Grid, Mark
from auditor.output.page import Cell, Group, Heading, Lines, Page, Paragraph, Table, Title
from auditor.output.spans import Span, Versus, soft
from auditor.workflows.report.blocks import (
    address,
    alignment_blocks,
    answer_block,
    badge,
    band_blocks,
    cautions,
    folded,
    note,
    warning_blocks,
)
from auditor.workflows.report.contents import Contents, Section
from auditor.workflows.report.leaderboard import COULD_BE, key_blocks, leaderboard_blocks, map_blocks, pair_list
from auditor.workflows.report.pairs import FAMILY_SHOWN, evidence, pair_card, picker
from auditor.workflows.report.statistics import about, curve_blocks, methods, statistics
from auditor_adapters.core.provenance import Notice


def audit_markdown(report: Contents) -> Page:
    audit, several, cards = report.audit, len(report.sections) > 1, Page()
    for section in report.sections:
        shown, on = section.shown, f" on {section.shown.benchmark.benchmark}" if several else ""
        for listed in section.listed:
            cards += [pair_card(listed, shown, on), *(evidence(listed, shown) if report.one_pair else [])]
    if report.one_pair:
        title = sentences.title(audit.source, sentences.own_benchmarks(audit.benchmarks))
        ending = [*warning_blocks(_notices(report)), *next_step(audit.labelling)]
        credit = Lines([f"Data: {audit.source.credit}"] if audit.source.credit else [])
        return [title, opening(audit.warnings), *cards, *ending, credit, methods(audit)]
    figures = [
        folded(f"Statistics of {s.shown.benchmark.benchmark}" if several else "Statistics", statistics(s.shown))
        for s in report.sections
    ]
    return [*audit.page(), folded("Pair by pair", cards), *figures, methods(audit)]


def audit_html(report: Contents) -> tuple[Title, Page]:
    audit, page, links = report.audit, cautions(report.audit.warnings), []
    parts, several = sentences.own_benchmarks(audit.benchmarks), len(report.sections) > 1
    notices = _notices(report)
    warned = warned_of(notices, {model.model for section in report.sections for model in section.whole.models})
    remarks = [*(Paragraph(line, "note") for line in sentences.scoring(parts)), *warning_blocks(notices)]
    if several:
        overview = _pair_overview(report) if report.one_pair else _overview(report, warned)
        page.append(Group("section", [Heading("All benchmarks", 2, unseen=True), *overview, *remarks], anchor="all"))
        links.append(Span("All", style="link", key="all"))
    for number, section in enumerate(report.sections, 1):
        benchmark, place = section.shown.benchmark, f"part-{number}"
        name = sentences.section_title(benchmark, len(parts)) if several else "The audit"
        own = (_pair if report.one_pair else _ranking)(section, warned, [] if several else remarks)
        own += band_blocks("The judge alone, and corrected", section.bands, section.shown.units)
        own += [*_history(section, report.snapshots), *alignment_blocks(section.alignment)]
        own.append(folded("Statistics", [*statistics(section.shown), *curve_blocks(section.shown)]))
        blocks = [Heading(name, level=2, unseen=not several), *own]
        page.append(Group("section", blocks, anchor=place, data={"benchmark": benchmark.benchmark or ""}))
        links.append(Span(benchmark.benchmark or "", style="link", key=place))
    question = "Is this gap real?" if report.one_pair else "Which of these ranks are real?"
    title = replace(sentences.title(audit.source, parts), question=question, links=links if several else ())
    return title, page + next_step(audit.labelling) + about(audit)


def _notices(report: Contents) -> list[Notice]:
    notices = plain_notices(report.audit, [section.whole for section in report.sections])
    # A reader did not type the short names.
    notices = [notice for notice in notices if notice.code != "short_name"]
    return once_each(after_opening(notices), [benchmark.benchmark for benchmark in report.audit.benchmarks])


def _ranking(section: Section, warned: set[str], remarks: Page) -> Page:
    shown, whole, mapped = section.shown, section.whole, list(map(section.shown.lead, section.mapped))
    return [
        answer_block(sentences.answer(shown)),
        picker(section),
        Heading("Leaderboard"),
        *key_blocks(shown.standing, [*whole.standing.leads, *shown.standing.leads, *mapped]),
        *leaderboard_blocks(whole.standing, len(shown.models), section.reach, warned),
        *(Paragraph(line, "note") for line in whole.footnotes),
        *remarks,
        *pair_list(shown.standing, section.reach),
        *map_blocks(shown.standing, mapped, section.reach, FAMILY_SHOWN),
    ]


def _pair(section: Section, warned: set[str], remarks: Page) -> Page:
    shown, [listed] = section.shown, section.listed
    card, standing = pair_card(listed, shown), shown.standing
    terms = note(standing.words.item_term, COULD_BE)
    return [
        replace(card, blocks=[*card.blocks, *evidence(listed, shown)]),
        Heading("On the leaderboard"),
        terms,
        *leaderboard_blocks(replace(standing, leads=(), best_set=()), 2, 0, warned),
        *remarks,
    ]


def _overview(report: Contents, warned: set[str]) -> Page:
    """The terminal's table of models by benchmarks, in which a name leads to that model on all of them."""
    shown = [section.shown for section in report.sections]
    links = {
        label: Span(label, style="link", key=address(section.shown.standing, model.rank))
        for section in reversed(report.sections)
        for model in section.whole.models[: section.reach]
        for label in (model.model, f"{model.model} {WARNED}")
    }

    def cell(text: Cell, side: str) -> Cell:
        if side == "n":
            return links.get(str(text), text)
        score, best = str(text).removesuffix(BEST).strip(), str(text).endswith(BEST)
        return Span(Span(score, style="strong" if best else "plain"), soft(BEST * best))

    page: Page = [answer_block(list(several_answer(shown)))]
    if not shown[0].benchmark.words.one_scale:
        return page
    for block in by_benchmarks([own.standing for own in shown], warned):
        if isinstance(block, Table):
            rows = [list(map(cell, row, block.align)) for row in block.rows]
            page.append(Group("overview", [replace(block, rows=rows)]))
        elif isinstance(block, Lines):
            said = [*block.lines, *overall_note(report.audit), "Choose a name to see that model on every benchmark."]
            page.append(Paragraph(" ".join(said), "note"))
    return page


def _pair_overview(report: Contents) -> Page:
    rows: list[Sequence[Cell]] = []
    for number, section in enumerate(report.sections, 1):
        standing, [pair], [lead] = section.shown.standing, section.shown.pairs, section.shown.standing.leads
        ahead = f"{pair.b if pair.reversed else pair.a}, by {standing.units.distance(pair.gap)}" if pair.gap else "-"
        rows.append((Span(standing.name or "", style="link", key=f"part-{number}"), ahead, badge(standing, lead)))
    return [Table(["Benchmark", "Ahead", "The lead is"], "nwl", rows)]


def _history(section: Section, snapshots: Sequence[int]) -> Page:
    shown, standing = section.shown, section.shown.standing

    def mark(then: PairResult, now: PairResult) -> Mark:
        behind = key.TURNED if then.gap and (then.a == now.a) == then.reversed else ""
        return Mark(then.call, key.SIGNS[then.call] + behind, key.label(standing, shown.lead(then)))

    if not snapshots:
        return []
    leads = key.one_of_each(standing, (shown.lead(then) for own in section.listed for then in own.earlier if then))
    terms = note(
        "The same pairs in {which} of the board's snapshots, its stored states from first to last: {signs}. {turned} "
        "marks where the other model was ahead, and a blank a snapshot without the pair.",
        which="each" if len(snapshots) == snapshots[-1] else "a selection",
        signs=", ".join(f"{key.SIGNS[lead.call]} {key.label(standing, lead)}" for lead in leads),
        turned=key.TURNED,
    )
    names = [Versus(pair.a, pair.b) for pair in shown.pairs]
    marks = [[mark(then, own.pair) if then else None for then in own.earlier] for own in section.listed]
    grid = Grid("Snapshot", "Calls by snapshot", names, list(map(str, snapshots)), marks, style="map moved")
    return [Heading("How the calls moved"), terms, grid]
