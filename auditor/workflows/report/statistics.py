"""What a report folds away: the statistics behind its calls, its sources and settings, and its methods."""

from collections.abc import Iterator

from auditor.analyses.audit import sentences
from auditor.analyses.audit.charts import resolution_curve
from auditor.analyses.audit.leaderboard import Leaderboard
from auditor.analyses.audit.result import Audit
from auditor.analyses.audit.tables import lens_counts, model_table, pair_table
from auditor.analyses.provenance import after_opening, column_lines, run_lines
from auditor.output.numbers import percent
from auditor.output.page import Bullets, Group, Heading, Lines, Page, Paragraph, Terms
from auditor.output.spans import Span, Text, soft
from auditor.rankings.lenses import CLUSTER, LENSES
from auditor.workflows.report.blocks import folded, methods_paragraph, note, shareable
from auditor_adapters.support.names import count, listing


def statistics(shown: Leaderboard) -> Page:
    lenses = [lens for lens in LENSES if any(map(lens.applies, shown.pairs))] or LENSES[:1]
    terms = note(
        "A [lens] is one way to doubt a gap: " + "; or ".join(lens.words.doubt for lens in lenses) + ". "
        "A [verdict] is stricter than a call. A gap is [resolved] if the {whole} has enough {items} for it under "
        "every lens that counts, [fragile] if it has enough for one test but a stricter lens fails, and otherwise "
        "[unresolved]. Here [{items} needed] (N*) is the size at which a lens would find the gap {power} of the "
        "time, if the true gap is exactly as observed.",
        shown.benchmark.words.verdict_term,
        **sentences.lens_facts(shown.benchmark, shown.settings),
        power=percent(shown.settings.power),
    )
    legend = shown.account.figures_legend(shown.benchmark)
    said = Lines([legend, *sentences.statistics(shown)])
    return [terms, said, pair_table(shown), model_table(shown)]


def curve_blocks(shown: Leaderboard) -> Page:
    if (curve := resolution_curve(shown)) is None:
        return []
    terms = note(
        "The line is the smallest gap that a single test of a typical pair can detect, by the number of {items}. Each "
        "dot is a gap of this board, at the {items} it needs: filled where there are enough, open where there are not."
        + (" Gaps of zero, or on too few {items}, have no dot." if len(curve.dots) < len(shown.pairs) else ""),
        items=curve.noun,
    )
    return [Heading("Resolution curve", level=4), terms, curve]


def about(audit: Audit) -> Page:
    page: Page = [Heading("About this audit", level=2, anchor="about")]
    if warnings := after_opening(audit.warnings):
        lines = Bullets([shareable(notice.message) for notice in warnings])
        page.append(folded(f"{count(len(warnings), 'warning')}, in full", [lines]))
    if counts := lens_counts(audit.summary, sentences.own_benchmarks(audit.benchmarks), audit.pairs, audit.settings):
        # The cluster lens goes by the clusters' own name.
        names = listing(f'{lens.words.label} "{lens.name}"' for lens in LENSES if lens is not CLUSTER)
        design_effect = "A design effect is the factor by which related {items} raise the {items} needed.".format(
            items=audit.benchmarks[0].words.items
        )
        terms = note(f"Each lens is one way to doubt a gap. JSON and the manual call the {names}. {design_effect}")
        page.append(folded("What each stricter check leaves open", [terms, *counts]))
    page += [folded("Sources and settings", list(_provenance(audit))), methods(audit)]
    return page + ([note("Data: {credit}", credit=audit.source.credit)] if audit.source.credit else [])


def methods(audit: Audit) -> Group:
    return folded("Methods, to paste into a paper", [Paragraph(methods_paragraph(audit), "quote", "methods")])


def _provenance(audit: Audit) -> Iterator[Paragraph | Group | Terms]:
    source, origins = audit.source, audit.source.origins
    yield Paragraph(" ".join([*map(shareable, column_lines(origins)), *run_lines(origins, source.checks)]))
    files = [Span(f"{shareable(origin.file)} ", soft(origin.revision or "")) for origin in origins]
    yield Group("folded", [Bullets(files)], f"{count(len(files), 'file')}, with revisions")
    settings: dict[Text, str] = {
        name.replace("_", " "): ", ".join(value) if isinstance(value, tuple) else str(value)
        for name, value in vars(audit.settings).items()
        if value not in (None, ())
    }
    yield Terms(settings, "settings")
