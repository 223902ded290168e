"""A model whose items are far from its published score is marked, and a ranking that is not the site's says so."""

import io
import re
import shutil
from contextlib import chdir
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest
from matplotlib.figure import Figure

import auditor
from auditor.rankings.far_from_published import far_on
from auditor_adapters import Check, Notice, Scoring
from auditor_adapters.formats import disk
from tests.harnesses import lm_eval, right

NOTE = "† odd: its items on piqa give 80.0, but 50.0 was published."
SITE = "The site weighs its tasks otherwise."


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    folder = tmp_path_factory.mktemp("marks")
    with chdir(folder):
        pull_and_export(folder / "boards.duckdb")
    return folder


@pytest.fixture
def board(prepared, monkeypatch):
    shutil.copytree(prepared, ".", dirs_exist_ok=True)
    monkeypatch.setenv("AUDITOR_DB", str(Path("boards.duckdb").absolute()))


def pull_and_export(db):
    """`odd` is far on piqa alone, and `near` is off by half a point."""
    for model, solved, published in (("odd", 80, 0.5), ("near", 50, 0.505), ("exact", 30, 0.3)):
        tasks = {"piqa": right(solved, 100), "wino": right(solved, 100)}
        lm_eval(model, tasks, published={"piqa": {"acc,none": published}})
    plan = disk.plan

    def not_the_site(*arguments):
        planned = plan(*arguments)

        def read(scores):
            about = planned.read(scores)
            return replace(about, notices=(*about.notices, Notice("not_the_site", SITE)))

        return replace(planned, read=read)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(disk, "plan", not_the_site)
        auditor.pull("results", "b", db=db)
    auditor.export("b", "b.tally", db=db)


def assert_marked(page, name="odd"):
    """Warnings follow the ranks, and name the model in their own words."""
    words = " ".join(page.split())
    ranks = re.split(rf"{name} on piqa|odd on piqa|About this audit", words)[0]
    assert NOTE.replace("odd", name) in ranks
    assert set(re.findall(r"(\w+) †(?! \w+:)", ranks)) == {name}
    assert not re.findall(rf".{{20}}(?<!† )\b{name}\b(?! †)", ranks)


def test_a_pairs_history_has_the_mark(board, cli):
    page = cli.words("history", "b", "--pair", "odd", "near")
    assert ("the lead of odd † over near" in page, NOTE in page) == (True, True)


@pytest.mark.parametrize("how", ["table", "markdown"])
@pytest.mark.parametrize(
    "command", [["audit", "b"], ["audit", "b.tally"], ["pair", "b", "odd", "near"], ["compare", "b"]]
)
def test_every_page_has_the_mark_and_opens_with_the_caution(board, cli, command, how):
    page = cli(*command, "--benchmark", "piqa", "--format", how)
    assert_marked(page)
    assert (page.count(SITE), SITE in "".join(page.splitlines()[:3])) == (1, True)


@pytest.mark.parametrize("command", [["report"], ["report", "--pair", "odd", "near"], ["compare"]])
def test_reports_and_their_plots(board, cli, command, monkeypatch):
    # Only the SVG files can be read back.
    save = Figure.savefig
    monkeypatch.setattr(Figure, "savefig", lambda *given, **how: how["format"] == "svg" and save(*given, **how))
    cli(command[0], "b", *command[1:], "--benchmark", "piqa", "-o", "page.html", "--plots", "plots")
    page = re.sub("<[^>]*>", " ", Path("page.html").read_text("utf-8").partition("</header>")[2])
    assert_marked(page)
    assert (page.count(SITE), page.strip().startswith(SITE)) == (1, True)
    plots = [path.read_text("utf-8") for path in Path("plots").glob("*.svg") if path.stem != "curve"]
    assert len(plots) >= 2
    assert all("odd †" in plot and NOTE in plot for plot in plots)


def test_a_figure_from_python(board):
    for result in (auditor.audit("b"), auditor.compare("b", benchmark="piqa")):
        figure = result.plot()
        assert NOTE in figure.get_supxlabel()
        assert figure.axes[0].get_yticklabels()[0].get_text().endswith("odd †")


def test_programs_see_it_in_each_ranking_that_it_touches(board, cli):
    audit = cli.json("audit", "b")
    marked = {(model["benchmark"], model["model"]) for model in audit["models"] if model["far_from_published"]}
    assert marked == {("overall", "odd"), ("piqa", "odd")}
    assert [[check["published"] for check in b["far_from_published"]] for b in audit["benchmarks"]] == [
        [0.5],
        [0.5],
        [],
    ]
    for command in ("audit", "compare"):
        rows = pd.read_csv(io.StringIO(cli(command, "b", "--benchmark", "piqa", "--format", "csv")))
        assert list(rows.a_far_from_published) == list(rows.a == "odd")
        assert not rows.b_far_from_published.any()
    assert "†" not in cli("audit", "b", "--benchmark", "wino")


@pytest.mark.parametrize("target", ["results", "b", "b.tally"])
def test_the_mark_follows_a_rename(board, cli, target):
    assert_marked(cli("audit", target, "--benchmark", "piqa", "--rename", "odd=fresh"), "fresh")


def test_the_mark_follows_a_group(board, cli):
    auditor.pull("results", "grouped", group={"both": "*"})
    for command in ("audit", "compare"):
        assert_marked(cli(command, "b", "--group", "both=*"))
        assert_marked(cli(command, "grouped"))


@pytest.mark.parametrize(
    ("checks", "far"),
    [
        ([("bbh/snarks", 0.1, 0.9)], False),
        ([("bbh", 0.5, 0.509)], False),
        ([("bbh", 0.5, 0.52)], True),
        ([("bbh", 50, 50.3)], False),
        ([("bbh/displayed", 0.1, 0.2)], True),
        ([("bbh", 0.5, 0.5), ("bbh/displayed", 0.1, 0.2)], False),
    ],
)
def test_what_is_far(checks, far):
    checks = [Check("m", task, score, published, score == published) for task, score, published in checks]
    benchmark = SimpleNamespace(name="bbh", scoring=Scoring(cluster_noun="subtasks"), clusters=["snarks"])
    assert bool(far_on(checks, [benchmark], ["m"])) == far
