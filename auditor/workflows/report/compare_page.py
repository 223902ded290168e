"""The report of a comparison: the terminal's sentences and tables, with charts and notes."""

from dataclasses import replace

from auditor.analyses.compare.blocks import answer, details, tables, title
from auditor.analyses.compare.result import Comparison
from auditor.analyses.judge.result import Alignment
from auditor.analyses.marks import footnotes, marked
from auditor.analyses.provenance import after_opening, closing
from auditor.output.page import Group, Heading, Page, Paragraph, Title
from auditor.workflows.report.blocks import alignment_blocks, band_blocks, cautions, footnote_blocks, note
from auditor.workflows.report.prose import shareable

# With more models, only the gaps between neighbours are drawn.
MOST_DRAWN_IN_FULL = 6


def compare_markdown(result: Comparison, alignment: Alignment | None) -> Page:
    page = result.page() + (alignment.page() if alignment else [])
    # The levels of a second factor can be files.
    return [Heading(shareable(block.text)) if isinstance(block, Heading) else block for block in page]


def compare_html(result: Comparison, alignment: Alignment | None) -> tuple[Title, Page]:
    shown, units = marked(result, result.far_from_published), result.units
    drawn = {(p.a, p.b) for p in shown.pairs if p.rank_b == p.rank_a + 1 or shown.compared <= MOST_DRAWN_IN_FULL}
    bands = [band for band in shown.bands if band.other is None or (band.model, band.other) in drawn]
    return replace(title(shown.source, shown, shown.factor), question="Which of these models differ?"), [
        *cautions(shown.warnings),
        Heading("The comparison", level=2, unseen=True),
        Group("answer", [Paragraph(sentence) for sentence in answer(shown)]),
        *footnote_blocks(footnotes(shown.far_from_published)),
        *band_blocks("Scores and gaps", bands, units, simultaneous=True),
        Heading("In figures"),
        note(
            "A [gap] is the first model's lead. [Could be] gives the ranks that the tests leave open, and an "
            "[adjusted p] allows for testing every pair."
        ),
        *tables(shown, shown.settings, units),
        *details(shown, shown.factor, shown.pareto, shown.settings, units),
        *closing(shown.source, after_opening(shown.warnings), []),
        *alignment_blocks(alignment),
    ]
