"""Reports as HTML, Markdown and figures. What needs a browser is in test_report_in_browser.py."""

import base64
import json
import re
import shlex
import zlib
from html.parser import HTMLParser
from pathlib import Path
from typing import get_args
from urllib.parse import parse_qs
from xml.etree import ElementTree

import matplotlib
import pandas as pd
import pytest
from markdown_it import MarkdownIt

import auditor
from auditor.analyses.answer.key import MEANINGS, SIGNS
from auditor.errors import InputError, OptionError
from auditor.rankings.calls import Call
from auditor.workflows.report.blocks import TESTS
from auditor_stats.base.choices import AuditTest
from tests.boards import judged_board, random_board, table, wins, write

JUDGED = {"human": "human", "range": (1, 5)}
NAMES = ["<script>alert(1)</script>", '"><img src=x>&amp;', "$x$ $\\nope{$", "[a](b) *c* | `d`", "{{ 7 * 7 }} -->"]


class Tree(HTMLParser):
    """HTML as an element tree. Every tag must be closed in order."""

    def __init__(self, html):
        super().__init__()
        self.open = [ElementTree.Element("root")]
        self.feed(html)
        [self.root] = self.open

    def handle_starttag(self, tag, attrs):
        self.handle_startendtag(tag, attrs)
        if tag not in ("meta", "link", "br", "input"):
            self.open.append(self.open[-1][-1])

    def handle_startendtag(self, tag, attrs):
        ElementTree.SubElement(self.open[-1], tag, dict(attrs))

    def handle_endtag(self, tag):
        assert self.open.pop().tag == tag

    def handle_data(self, data):
        ElementTree.SubElement(self.open[-1], "words").text = data


def read(path):
    content = Path(path).read_text("utf-8")
    return Tree(MarkdownIt().enable("table").render(content) if str(path).endswith(".md") else content).root


def text(element):
    return " ".join("".join(element.itertext()).split())


def texts(element, path):
    return [text(found) for found in element.findall(path)]


def figures_in(element):
    return [(found.get("data-figure"), text(found)) for found in element.findall(".//*[@data-figure]")]


def two_benchmarks():
    return pd.concat([random_board(1, benchmark="first"), random_board(2, benchmark="second")])


def marked_up():
    board = random_board(1).replace({"model": {f"m{i}": name for i, name in enumerate(NAMES)}})
    return board.assign(cluster="<i>" + board.cluster)


def with_runs():
    return pd.concat([random_board(seed, clusters=0, items=300, run=seed) for seed in (1, 2, 3)])


def unfolded(element):
    """The words that a reader sees without opening anything."""
    own = [] if element.tag in ("details", "template") else [element.text or "", *map(unfolded, element)]
    return " ".join(" ".join(own).split())


def packed(element):
    return json.loads(zlib.decompress(base64.b64decode(element.find(".//*[@data-packed]").get("data-packed"))))


def assert_shows(shown, value, scale):
    """The text is the value, to the digits that it has."""
    decimals = len(shown.partition(".")[2])
    assert decimals >= 1
    assert float(shown.replace(",", "")) == pytest.approx(value * scale, abs=0.5001 * 10**-decimals)


@pytest.mark.parametrize(
    ("board", "arguments", "scale", "also"),
    [
        (random_board(1), "", 100, set()),
        (random_board(2, "unbounded", missing=0.1), "--alpha 0.1 --power 0.9", 1, set()),
        (random_board(3, "fraction"), "--lower-is-better", 100, set()),
        (two_benchmarks(), "--chance 0.25", 100, {"displayed_score"}),
        (judged_board(), "--human human --range 1 5", 1, {"raw_score"}),
        (with_runs(), "", 100, {"run_scores"}),
        (wins(9, 9, 60), "", 100, set()),
        (wins(2, 1, 4), "", 100, set()),
    ],
    ids=["binary", "unbounded", "lower is better", "benchmarks", "judged", "runs", "tie", "four items"],
)
def test_every_figure_of_the_leaderboard_is_the_audits_even_below_the_top(cli, board, arguments, scale, also):
    arguments = write("s.csv", board), *arguments.split()
    audit = cli.json("audit", *arguments, "--top", 0)
    cli("report", *arguments, "--top", 2)
    sections, seen = read("audit.html").findall(".//section[@data-benchmark]"), set()
    assert [s.get("data-benchmark") or None for s in sections] == [b["benchmark"] for b in audit["benchmarks"]]
    for section in sections:
        name = section.get("data-benchmark") or None
        models, pairs = ([row for row in audit[key] if row["benchmark"] == name] for key in ("models", "pairs"))
        rows = section.findall(".//tr[@data-model]")
        assert [row.get("data-model") for row in rows] == [model["model"] for model in models]
        assert ["hidden" in row.attrib for row in rows] == [model["rank"] > 2 for model in models]
        tiers = [len(tier.findall("tr[@data-model]")) for tier in section.findall(".//*[@class='leaderboard']/tbody")]
        assert [tier for tier, size in enumerate(tiers, 1) for _ in range(size)] == [m["tier"] for m in models]
        for row, model, pair in zip(rows, models, [*pairs, {}], strict=True):
            shown = dict(figures_in(row))
            seen |= set(shown)
            assert shown["shared_rank"].lstrip("=") == str(model["shared_rank"])
            assert set(shown["could_be"].split("-")) == {str(model["rank_low"]), str(model["rank_high"])}
            for key in shown.keys() & {"score", "displayed_score", "raw_score", "gap"}:
                assert_shows(shown[key], (model | pair)[key], scale)
            for own, score in zip(
                re.findall(r"[\d.]+", shown.get("run_scores", "")), model["run_scores"] or (), strict=True
            ):
                assert_shows(own, score, scale)
            calls = [badge.get("class") for badge in row.findall("td//span[@class]")]
            assert calls == ([f"verdict {pair['call']}"] if pair else [])
    assert seen >= {"score", "gap", "needed", *also}


def test_the_map_has_the_call_of_every_pair_and_links_to_it():
    board = random_board(1)
    auditor.report(board)
    rows = read("audit.html").findall(".//table[@class='map']/tbody/tr")
    cells = {(a, b): cell for b, row in enumerate(rows, 1) for a, cell in enumerate(row.findall("td"), 1)}
    pairs = {(pair.rank_a, pair.rank_b): pair for pair in auditor.audit(board, pairs="all").pairs}
    assert cells.keys() == pairs.keys()
    assert len({pair.call for pair in pairs.values()}) >= 3
    for ranks, pair in pairs.items():
        assert (cells[ranks].get("class"), text(cells[ranks])) == (pair.call, SIGNS[pair.call])
        assert parse_qs(cells[ranks].find("a").get("href")[1:]) == {"a": [pair.a], "b": [pair.b]}


def test_each_call_has_a_sign_of_its_own_and_a_meaning():
    assert set(get_args(Call)) == set(SIGNS) == set(MEANINGS)
    assert len(set(SIGNS.values())) == len(SIGNS)


@pytest.mark.parametrize("command", ["audit", "compare"])
@pytest.mark.parametrize(("board", "options"), [(random_board(1), {}), (judged_board(bias=(0, 0.9, 0)), JUDGED)])
def test_the_page_opens_with_the_terminals_sentences(command, board, options):
    result = getattr(auditor, command)(board, **options)
    (auditor.report if command == "audit" else auditor.compare)(board, output="p.html", **options)
    answer = " ".join(texts(read("p.html"), ".//div[@class='answer']/p"))
    assert " is first" in answer
    assert answer in " ".join(str(result).split())
    assert ("misranks m1: it puts it 1st" in answer) == bool(options)


@pytest.mark.parametrize("output", ["page.html", "page.md"])
@pytest.mark.parametrize("arguments", ["report", "report --pair m0 m1", "compare"])
@pytest.mark.parametrize("board", [random_board(1), with_runs()], ids=["clusters", "runs"])
def test_statistics_are_folded_away(cli, board, arguments, output):
    command, *rest = arguments.split()
    cli(command, write("s.csv", board), *rest, "-o", output)
    page = read(output) if output.endswith(".md") else read(output).find(".//main")
    jargon = re.compile(r"resolved|fragile|verdict|\blens|N\*|\bq\b|\bp =|adjusted p|alpha|Holm")
    assert jargon.findall(unfolded(page)) == []
    assert jargon.search(text(page))


def test_one_gap_shows_one_way():
    page = read(auditor.report("mmlu-pro").path)
    more = " ".join(packed(page)["more"].values())
    assert text(page).count("-0.9") >= 2
    assert not re.search(r"0\.92|0\.918", text(page.find(".//main")) + re.sub(r"\b[pq] = \S+|<[^>]*>", "", more))


def test_a_check_that_fails_with_enough_items_says_why():
    page = read(auditor.report(wins(16, 2, 18), pair=("A", "B")).path)
    [failed] = [line for line in texts(page, ".//li") if "not resolved" in line]
    assert failed.startswith("Under repeated looks: not resolved; there are enough items, but")


def test_those_that_could_be_the_best_are_rows_with_scores():
    report = auditor.report(random_board(3, models=12, items=40), top=2)
    best = [row.get("data-model") for row in read(report.path).findall(".//tr[@data-best]")]
    assert 2 < len(best) < 12
    assert tuple(best) == report.audit.summary.best_set


def test_a_long_tier_does_not_read_as_if_nothing_in_it_differs():
    chain = table({f"m{k}": [1] * k + [0] * (60 - k) for k in range(10, 50, 4)})
    alike = table({f"m{k}": [int(item % 8 == k) for item in range(64)] for k in range(8)})
    tiers = [texts(read(auditor.report(board).path), ".//tr[@class='group']") for board in (chain, alike)]
    assert tiers == [["Ranks 1-10: order not settled, but distant ranks can differ"], ["Ranks 1-8: order not settled"]]


@pytest.mark.parametrize("make", [auditor.report, auditor.compare])
def test_pairs_other_than_neighbours_are_listed_with_their_calls(make):
    result = make(random_board(1), output="p.html", pairs="leader")
    rows = read("p.html").findall(".//table[@class='leads']/tbody/tr")
    shown = [(text(row.find("th")), row.find("td//span[@class]").get("class")) for row in rows]
    assert shown == [(f"{p.a} over {p.b}", f"verdict {p.call}") for p in getattr(result, "audit", result).pairs]
    assert len(shown) == 4


def test_a_comparisons_page_has_each_level_and_the_pareto_front():
    board = pd.concat([random_board(i, models=3, clusters=0, prompt=f"p{i}") for i in (1, 2)])
    factor = auditor.compare(board, by="prompt", output="p.html").factor
    tables = read("p.html").findall(".//table[@class='leaderboard']")[1:]
    listed = [[row.get("data-model") for row in own.findall(".//tr[@data-model]")] for own in tables]
    assert listed == [[model.model for model in part.models] for part in (*factor.within, factor.levels)]
    auditor.compare(random_board(1).eval("cost = score + 1"), pareto="cost", output="p.html")
    assert unfolded(read("p.html").find(".//main")).count("Pareto front") == 1


def test_a_lead_that_may_be_the_luck_of_the_runs_is_never_called_no_luck():
    page = read(auditor.report(with_runs()).path)
    key = {text(term.find("dt")): text(term.find("dd")) for term in page.findall(".//dl[@class='terms']/div")}
    assert "may be the luck of the runs" in key["◐ real for these runs"]
    assert "not luck" not in key["◐ real for these runs"]
    assert "below it in these runs" in text(page)


def test_the_methods_paragraph_has_words_for_every_test():
    assert set(get_args(AuditTest)) <= set(TESTS)


def test_a_ranking_that_is_no_mean_gets_the_same_page():
    board, options = (
        random_board(1, "fraction").assign(tokens=range(10, 610)),
        {"score_column": "score", "per": "tokens"},
    )
    page = read(auditor.report(board, **options).path)
    said = " ".join(auditor.pair(board, "1", "2", **options).explanations[0].finding[1:2])
    findings = packed(page)["parts"]["finding"]
    assert said in findings["texts"][findings["codes"][0]][4]
    assert "jackknife" in text(page.find(".//*[@id='methods']"))


def test_a_large_board_says_which_models_it_leaves_out(monkeypatch):
    monkeypatch.setattr("auditor.workflows.report.contents.MOST_MODELS", 4)
    page = read(auditor.report(random_board(1, models=7), top=0).path)
    assert "compares the first 4 of the 7 models" in text(page)
    assert (len(packed(page)["models"]), len(page.findall(".//tr[@data-model]"))) == (4, 7)
    assert len(page.findall(".//tr[@data-model]/td/a")) == 3
    assert len(page.findall(".//table[@class='map']//a")) == 6
    monkeypatch.setattr("auditor.workflows.report.contents.MOST_PAIRS", 9)
    assert "compares the first 3 of the 5 models" in text(read(auditor.report(two_benchmarks()).path))


@pytest.mark.parametrize("make", [auditor.report, auditor.compare])
def test_html_has_none_of_a_terminals_spellings(make):
    board = judged_board(labels=300)
    make(board.assign(human=board.human.where(board.score >= 3)), output="j.html", **JUDGED)
    page = read("j.html").find(".//main")
    assert not re.search(r"`|rho\^2", text(page))
    assert "ρ²" in texts(page, ".//th")
    assert {"auditor compare", "auditor label"} <= set(texts(page, ".//code"))


def test_a_pairs_page_says_what_pair_says_and_has_the_lead_in_each_cluster(cli):
    board = random_board(1)
    found = auditor.pair(write("s.csv", board), "m3", "m1")
    assert f"Wrote {Path('p.html').absolute()}" in cli("report", "s.csv", "--pair", "m3", "m1", "-o", "p.html")
    [card], [pair] = read("p.html").findall(".//article"), found.pairs
    assert text(card.find("p")).startswith(" ".join(found.explanations[0].finding))
    assert {row.get("data-model") for row in read("p.html").findall(".//tr[@data-model]")} == {"m3", "m1"}
    means = board.groupby(["model", "cluster"]).score.mean()
    rows = card.findall(".//table[@class='clusters']/tbody/tr")
    shown = {text(row.find("th")).split()[0]: float(texts(row, "td")[-1]) for row in rows}
    assert shown == pytest.approx((100 * (means[pair.a] - means[pair.b])).to_dict(), abs=0.05)
    assert packed(read(auditor.report("s.csv").path))["anchors"][card.get("id")] == [pair.rank_a, pair.rank_b]


@pytest.mark.parametrize("pair", [None, ("m0", "m1")])
def test_each_benchmark_has_a_part_and_every_link_one_target(pair):
    page = read(auditor.report(two_benchmarks().iloc[30:], pair=pair).path)
    parts = {part.get("data-benchmark") for part in page.findall(".//section[@data-benchmark]")}
    assert parts == {"first", "second", "overall"}
    ids = [element.get("id") for element in page.findall(".//*[@id]")]
    assert len(ids) == len(set(ids))
    assert texts(page, ".//nav/a") == ["All", "overall", "first", "second"]
    links = {link.get("href") for link in page.iter("a") if not link.get("href").startswith("#a=")}
    assert "#warnings" in links
    assert links <= {f"#{name}" for name in ids}


def test_a_stored_board_shows_how_its_calls_moved():
    for board in (table({"A": [1] * 20}), wins(2, 8, 40), wins(8, 6, 100), wins(150, 8, 400)):
        auditor.pull(board, "b")

    def moved(target):
        return texts(read(auditor.report(target).path), ".//table[@class='map moved']/tbody/tr/td")

    assert moved("b") == ["", "○↓", "○", "●"]
    assert text(read("audit.html").find(".//*[@id='command']")) == "auditor report b@4 -o audit.html"
    assert moved("b@3") == ["", "○↓", "○"]
    assert moved(wins(150, 8, 400)) == []


def bands_of(row):
    """The corrected intervals and the judge's own, each by its level."""
    found = (re.findall(r"(\d+)%: (\S+) to ([^;]+)", svg.get("aria-label")) for svg in row.findall("td/svg"))
    return [{int(level): (float(low), float(high)) for level, low, high in side} for side in found]


@pytest.mark.parametrize("command", ["report", "compare"])
def test_judged_pages_have_nested_bands_raw_beside_corrected(cli, command):
    board = judged_board(bias=(0, 0.6, 0))
    cli(command, write("s.csv", board), "--human", "human", "--range", 1, 5, "-o", "j.html")
    page, result = read("j.html"), (auditor.audit if command == "report" else auditor.compare)(board, **JUDGED)
    scores, gaps = (found.findall("tbody/tr") for found in page.findall(".//table[@class='gradient']"))
    assert [text(row.find("th")) for row in scores] == [model.model for model in result.models]
    assert [text(row.find("th")) for row in gaps] == [f"{pair.a} / {pair.b}" for pair in result.pairs]
    for row, record in zip(scores + gaps, [*result.models, *result.pairs], strict=True):
        corrected, raw = bands_of(row)
        assert corrected[95] == pytest.approx((record.ci_low, record.ci_high), abs=0.005)
        for side in (corrected, raw):
            assert list(side) == [99, 95, 90, 68]
            ends = [low for low, _ in side.values()] + [high for _, high in reversed(side.values())]
            assert ends == sorted(ends)
        assert len(row.findall(".//rect")) == 8
    judge_alone = {text(row.find("th")): float(texts(row, "td/div")[1]) for row in scores}
    assert judge_alone == pytest.approx(board.groupby("model").score.mean().to_dict(), abs=0.005)
    assert "How well the judge follows the labels" in texts(page, ".//summary")


@pytest.mark.parametrize("output", ["page.html", "page.md"])
@pytest.mark.parametrize(
    "arguments",
    [
        "report 'my scores.csv'",
        "report 'my scores.csv' --top 3 --pairs all --alpha 0.01 --lenses fixed,cluster --min-gap 0.02 --chance 0.25",
        "report 'my scores.csv' --rename 'm0=it is $x' --pair 'it is $x' m1 --lower-is-better --cluster-column none",
        "report judged.csv --human human --range 1 5 --no-guard --seed 3",
        "report judged.csv --range 0.99999999 5.00000001",
        "compare judged.csv --human human --range 1 5 --no-p-values --alpha 0.1",
    ],
)
def test_the_pages_command_makes_it_again(cli, arguments, output):
    write("my scores.csv", random_board(1))
    write("judged.csv", judged_board(items=100))
    cli(*shlex.split(arguments), "-o", output)
    first = Path(output).read_bytes()
    program, *again = shlex.split(texts(read(output), ".//pre")[-1])
    Path(output).unlink()
    cli(*again)
    assert program == "auditor"
    assert Path(output).read_bytes() == first
    assert set(shlex.split(arguments.replace("fixed,cluster", ""))) <= set(again)


@pytest.mark.parametrize("output", ["page.html", "page.md"])
@pytest.mark.parametrize("command", ["report", "compare"])
def test_a_page_does_not_say_where_its_files_lay(cli, command, output):
    board = judged_board(items=100)
    first = write("my private files/s.csv", board[board.model == "m0"])
    second = write("private/t.csv", board[board.model != "m0"].rename(columns={"item": "item_id"}))
    files = Path(first).absolute(), Path(second).absolute()
    cli(command, *files, "--human", "human", "--range", 1, 5, "-o", Path(output).absolute())
    page = Path(output).read_text("utf-8")
    assert "s.csv" in page
    assert "private" not in page
    assert str(Path.cwd()) not in page


def test_the_methods_paragraph_follows_the_settings():
    auditor.report(random_board(1), alpha=0.01, power=0.9, correction="bonferroni")
    methods = text(read("audit.html").find(".//*[@id='methods']"))
    for words in ("McNemar", "90% power", "level of 0.01", "Bonferroni correction for the 10 pairs", "clusters"):
        assert words in methods


def test_markdown_has_the_audits_tables_and_a_part_for_each_pair(cli):
    audit = auditor.report(write("s.csv", random_board(1)), "audit.md").audit
    page, printed = read("audit.md"), read(write("printed.md", cli("audit", "s.csv", "--format", "markdown")))
    tables = texts(printed, ".//table")
    assert len(tables) >= 1
    assert texts(page, ".//table")[: len(tables)] == tables
    assert texts(page, "details/summary") == ["Pair by pair", "Statistics", "Methods, to paste into a paper"]
    assert texts(page.find("details"), "h3")[::2] == [
        f"{p.rank_a}. {p.a} against {p.rank_b}. {p.b}" for p in audit.pairs
    ]


@pytest.mark.parametrize("output", ["page.html", "page.md"])
@pytest.mark.parametrize("make", [auditor.report, auditor.compare])
def test_names_with_markup_stay_text(make, output):
    make(marked_up(), output=output)
    make(random_board(1), output=f"plain-{output}")
    page, plain = read(output), read(f"plain-{output}")
    assert [element.tag for element in page.iter() if element.tag != "words"] == [
        element.tag for element in plain.iter() if element.tag != "words"
    ]
    assert set(NAMES) <= {*texts(page, ".//th"), *texts(page, ".//td")}


def test_plots_are_written_as_svg_and_png_and_their_labels_stay_text():
    # Letters are drawn as outlines by default, which could not be read back.
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        report = auditor.report(marked_up(), plots="figures")
    names = {f"{name}.{kind}" for name in ("leaderboard", "gaps", "map", "curve") for kind in ("svg", "png")}
    assert {Path(path).name for path in report.plots} == {path.name for path in Path("figures").iterdir()} == names
    for path in Path("figures").glob("*.svg"):
        tags = {element.tag.rpartition("}")[2] for element in ElementTree.parse(path).iter()}
        assert "svg" in tags
        assert not tags & {"script", "img"}
        assert path.with_suffix(".png").read_bytes().startswith(b"\x89PNG")
    labels = texts(ElementTree.parse("figures/leaderboard.svg"), ".//{*}text")
    assert {f"{model.rank}. {model.model}" for model in report.audit.models} <= set(labels)


def test_compare_writes_its_plots_without_a_page(cli):
    cli("compare", write("s.csv", judged_board()), "--human", "human", "--range", 1, 5, "--plots", "figures")
    names = {f"gradient-{name}.{kind}" for name in ("scores", "gaps") for kind in ("svg", "png")}
    assert {path.name for path in Path().rglob("*.*")} == {"s.csv", *names}


def test_a_benchmarks_name_cannot_lead_plots_out_of_their_folder(monkeypatch):
    monkeypatch.setattr("matplotlib.figure.Figure.savefig", lambda *_, **__: None)
    board = two_benchmarks().replace({"first": "../x", "second": "..\\x"})
    plots = auditor.report(board, plots="figures").plots
    assert len(plots) == len(list(Path("figures").iterdir())) == 24
    assert {Path(path).parent for path in plots} == {Path("figures")}


def test_an_audit_plots_its_own_figures():
    audit = auditor.audit(two_benchmarks())
    models, pairs = ([row for row in rows if row.benchmark == "second"] for rows in (audit.models, audit.pairs))
    scores = audit.plot(benchmark="second").axes[0]
    assert [label.get_text() for label in scores.get_yticklabels()] == [f"{m.rank}. {m.model}" for m in models]
    assert [line.get_xdata()[0] for line in scores.lines] == pytest.approx([100 * m.score for m in models])
    gaps, cells, curve = (audit.plot(kind, benchmark="second").axes[0] for kind in ("gaps", "map", "curve"))
    assert [line.get_xdata()[0] for line in gaps.lines[:-1]] == pytest.approx([100 * p.gap for p in pairs])
    assert len(cells.texts) >= len(pairs)
    assert "too close to call" in [label.get_text() for label in gaps.figure.legends[0].get_texts()]
    assert "○ too close to call" in cells.figure.get_supxlabel()
    assert [line.get_xdata()[0] for line in curve.lines[2:]] == [p.fixed_n_star for p in pairs if p.gap]
    with pytest.raises(OptionError, match="leaderboard"):
        audit.plot("pie")
    with pytest.raises(InputError, match="Did you mean 'second'"):
        audit.plot(benchmark="secnd")


def test_other_results_plot_or_say_that_they_cannot():
    assert len(auditor.compare(judged_board(), **JUDGED).plot("scores").axes[0].patches) == 3 * 2 * 4
    assert auditor.plan(0.8, 0.75, 0.5).plot().axes[0].get_ylabel() == "Power"
    pulled = auditor.pull(wins(9, 2, 50), "b")
    [point, _] = auditor.history("b", pair=("A", "B")).plot().axes[0].lines
    assert point.get_xydata().tolist() == [[1, pytest.approx(14)]]
    with pytest.raises(OptionError, match="nothing to plot"):
        pulled.plot()


def test_a_history_plots_the_benchmark_that_is_asked_for_and_names_it():
    auditor.pull(pd.concat([wins(30, 0, 100, benchmark="x"), wins(0, 10, 100, benchmark="y")]), "b")
    history = auditor.history("b", pair=("A", "B"))
    for benchmark, title, gap in ((None, "overall", 10), ("x", "x", 30), ("y", "y", -10)):
        [axes] = history.plot(benchmark=benchmark).axes
        assert (axes.get_title(), axes.lines[0].get_ydata()[0]) == (title, pytest.approx(gap))
    with pytest.raises(InputError, match="no benchmark 'z'"):
        history.plot(benchmark="z")


def test_results_show_as_tables_in_a_notebook():
    board = marked_up()
    for result in (auditor.audit(board), auditor.compare(board), auditor.report(board)):
        page = Tree(result._repr_html_()).root
        assert set(NAMES) <= set(texts(page, ".//th"))
        assert not {element.tag for element in page.iter()} & {"script", "img", "i"}
    assert NAMES[0] in text(Tree(auditor.pair(board, *NAMES[:2])._repr_html_()).root)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("report absent.csv", "absent.csv"),
        ("report s.csv --pair A C", "'C'"),
        ("report s.csv --plots s.csv", "s.csv"),
        ("compare s.csv --plots s.csv", "s.csv"),
    ],
)
def test_a_failed_report_leaves_the_earlier_file(cli, monkeypatch, arguments, message):
    monkeypatch.setattr("matplotlib.figure.Figure.savefig", lambda *_, **__: None)
    write("s.csv", wins(9, 2, 50))
    assert message in cli.error(*arguments.split(), "-o", write("audit.html", "earlier"))
    assert Path("audit.html").read_text() == "earlier"
    assert {path.name for path in Path().iterdir()} == {"s.csv", "audit.html"}


def test_a_full_disk_leaves_the_earlier_file(cli, monkeypatch):
    def half_written(path, content):
        path.write_text("half")
        raise OSError(28, "No space left on device")

    arguments = write("s.csv", wins(9, 2, 50)), "-o", write("audit.html", "earlier")
    monkeypatch.setattr(Path, "write_bytes", half_written)
    assert "No space left" in cli.error("report", *arguments)
    assert Path("audit.html").read_text() == "earlier"
    assert {path.name for path in Path().iterdir()} == {"s.csv", "audit.html"}


def test_a_report_refuses_to_write_over_a_table_or_to_hold_too_many_pairs():
    with pytest.raises(OptionError, match=r"ends in \.html or \.md"):
        auditor.report(write("s.csv", wins(9, 2, 50)), "s.csv")
    assert Path("s.csv").read_text().startswith("model,")
    with pytest.raises(OptionError, match="2,016 pairs are too many"):
        auditor.report(random_board(1, models=64, items=20), top=0, pairs="all")
