"""Pages and their writers, apart from any one result."""

import pytest

import auditor
from auditor.analyses.audit.leaderboard import failed_lenses
from auditor.output.charts import Axis, Grid, Strip
from auditor.output.html import to_html, to_notebook
from auditor.output.markdown import to_markdown
from auditor.output.page import Group, Paragraph, Table, Terms, Title
from auditor.output.spans import Span, figure, with_terms
from auditor.output.terminal import to_terminal
from tests.boards import random_board

TITLE = Title("board", "2 models", part="maths")
TABLE = Table(["model", "score"], "nr", [(Span("one", style="link", key="x"), figure("score", "0.50"))])
PAGE = [
    TITLE,
    Group("card", [Paragraph(with_terms("A [gap] in {noun}.", noun="tasks")), TABLE], heading="A card"),
    Terms({"alpha": "0.05"}, "settings"),
]


@pytest.mark.parametrize(
    "write", [lambda page: to_terminal(page, 80), to_markdown, to_notebook, lambda page: to_html(TITLE, page, "")]
)
def test_every_writer_takes_the_blocks_of_a_report(write):
    written = write(PAGE)
    for words in ("board, maths: 2 models", "A card", " in tasks.", "one", "0.50", "alpha", "0.05"):
        assert words in written


def test_text_leaves_out_charts_and_drawings():
    grid = Grid("Rank", "A map", ["one"], ["1"], [[None]])
    table = Table((), "hd", [("one", Strip(Axis(0, 1), bar=0.5))], "bars")
    assert to_markdown([grid, table]) == "|  |  |\n| :-- | :-- |\n| one |  |\n"
    assert to_terminal([grid, table], 80) == " one\n"


def test_a_name_in_a_note_is_never_taken_for_a_term():
    note = Paragraph(with_terms("On other [{noun}].", noun="[a] {b} <c>"))
    assert "On other <b>[a] {b} &lt;c&gt;</b>." in to_html(TITLE, [note], "")


@pytest.mark.parametrize("lenses", [None, "cluster", "multiplicity,anytime"])
@pytest.mark.parametrize("clusters", [3, 8])
def test_pages_name_the_lenses_that_the_json_does(clusters, lenses):
    audit = auditor.audit(random_board(1, models=12, clusters=clusters), top=0, pairs="all", lenses=lenses)
    named = [",".join(lens.name for lens in failed_lenses(pair, audit.settings)) or None for pair in audit.pairs]
    assert named == [pair.fragile_under for pair in audit.pairs]
    assert any(named)
