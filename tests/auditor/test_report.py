"""Reports as HTML, Markdown and figures. What needs a browser is in test_report_in_browser.py."""

import re
import shlex
from collections import Counter
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import matplotlib
import pandas as pd
import pytest
from markdown_it import MarkdownIt

import auditor
from auditor.errors import InputError, OptionError
from auditor.workflows.report.cards import needs_axis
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


def assert_shows(shown, record, key, scale):
    """The text is the record's value, to the digits that it has."""
    value = record[key]
    if value is None:
        assert shown in (("-",) if record["fixed_q"] is None else ("infinite", "> all")), key
    elif isinstance(value, int):
        assert shown == f"{value:,}", key
    elif key == "fixed_q":
        assert float(shown.replace(",", "")) == pytest.approx(value, abs=0.01 if value < 100 else 0.5)
        assert (float(shown.replace(",", "")) >= 1) == (value >= 1)
    else:
        decimals = len(shown.partition(".")[2])
        assert decimals >= 2, key
        assert float(shown.replace(",", "")) == pytest.approx(value * scale, abs=0.5001 * 10**-decimals), key


@pytest.mark.parametrize(
    ("board", "arguments", "scale", "also"),
    [
        (random_board(1), "--pairs all", 100, {"only_a", "only_b", "cluster_ci_low", "anytime_high", "cluster_n_star"}),
        (random_board(2, "unbounded", missing=0.1), "--alpha 0.1 --power 0.9", 1, {"multiplicity_n_star"}),
        (random_board(3, "fraction"), "--lower-is-better --top 3", 100, {"ci_low"}),
        (two_benchmarks(), "--chance 0.25", 100, {"displayed_score"}),
        (judged_board(), "--human human --range 1 5", 1, {"labels_needed"}),
        (wins(9, 9, 60), "", 100, set()),
        (wins(2, 1, 4), "", 100, set()),
    ],
    ids=["binary", "unbounded", "lower is better", "benchmarks", "judged", "tie", "four items"],
)
def test_every_figure_is_the_audits(cli, board, arguments, scale, also):
    arguments = write("s.csv", board), *arguments.split()
    audit = cli.json("audit", *arguments)
    cli("report", *arguments)
    sections, seen = read("audit.html").findall(".//section"), set()
    assert [s.get("data-benchmark") or None for s in sections] == [b["benchmark"] for b in audit["benchmarks"]]
    for section in sections:
        name = section.get("data-benchmark") or None
        models, pairs = ([row for row in audit[key] if row["benchmark"] == name] for key in ("models", "pairs"))
        rows, gaps, cards = (section.findall(f".//{x}]") for x in ("tr[@data-model", "tr[@data-a", "article[@data-a"))
        assert [row.get("data-model") for row in rows] == [model["model"] for model in models]
        assert [row.get("data-verdict") for row in gaps] == [pair["verdict"] for pair in pairs]
        for elements in (gaps, cards):
            assert [(e.get("data-a"), e.get("data-b")) for e in elements] == [(p["a"], p["b"]) for p in pairs]
        checked = 0
        for element, record in zip(rows + gaps + cards, models + pairs + pairs, strict=True):
            for key, shown in figures_in(element):
                assert_shows(shown, record, key, scale)
                seen.add(key)
                checked += 1
        assert checked == len(figures_in(section))
    assert seen >= {"rank", "score", "rank_low", "gap", "fixed_n_star", "fixed_q", *also}


def test_the_map_has_the_verdict_of_every_pair_and_not_only_those_shown():
    board = random_board(1)
    auditor.report(board)
    rows = read("audit.html").findall(".//table[@class='map']/tbody/tr")
    cells = {(a, b): cell for b, row in enumerate(rows, 1) for a, cell in enumerate(row.findall("td"), 1)}
    verdicts = {(pair.rank_a, pair.rank_b): pair.verdict for pair in auditor.audit(board, pairs="all").pairs}
    assert {ranks: cell.get("class") for ranks, cell in cells.items()} == verdicts
    assert len(set(verdicts.values())) == 3
    assert [text(row.find("th")) for row in rows] == [f"{m.rank}. {m.model}" for m in auditor.audit(board).models]
    for cell in cells.values():
        assert re.fullmatch({"resolved": "●", "unresolved": "○", "fragile": "[MCA]+"}[cell.get("class")], text(cell))


def test_the_numbers_in_sentences_are_the_audits(cli):
    audit = cli.json("audit", write("s.csv", random_board(1)), "--pairs", "all")
    cli("report", "s.csv", "--pairs", "all")
    page, summary = read("audit.html"), audit["summary"]
    answer = " ".join(texts(page, ".//div[@class='answer']/p"))
    assert f"Of the {len(audit['pairs'])} gaps" in answer
    counts = {verdict: int(number) for number, verdict in re.findall(r"\b(\d+) (?:is|are) (\w+)", answer)}
    assert counts == Counter(pair["verdict"] for pair in audit["pairs"])
    assert float(re.search(r"a gap of about (\S+) points", answer)[1]) == float(f"{100 * summary['mde']:.2g}")
    for card, pair in zip(page.findall(".//article"), audit["pairs"], strict=True):
        a, b, gap, n = re.match(r"(\w+) leads (\w+) by (\S+) points on the (\d+) items", text(card.find("p"))).groups()
        assert (a, b, float(gap), int(n)) == (pair["a"], pair["b"], float(f"{100 * pair['gap']:.3g}"), pair["n"])
        needed, more = re.search(r"single test needs (\S+) items, (?:which is (\S+) more)?", text(card)).groups()
        assert needed == f"{pair['fixed_n_star']:,}"
        assert more == (None if pair["fixed_resolved"] else f"{pair['fixed_n_star'] - pair['n']:,}")


@pytest.mark.parametrize("make", [auditor.report, auditor.compare])
def test_html_has_none_of_a_terminals_spellings(make):
    board = judged_board(labels=300)
    make(board.assign(human=board.human.where(board.score >= 3)), output="j.html", **JUDGED)
    page = read("j.html").find(".//main")
    assert not re.search(r"`|rho\^2", text(page))
    assert "ρ²" in texts(page, ".//th")
    assert {"auditor compare", "auditor label"} <= set(texts(page, ".//code"))


def test_a_card_has_the_gap_in_each_cluster():
    board = random_board(1)
    [pair] = auditor.report(board, top=2).audit.pairs
    means = board.groupby(["model", "cluster"]).score.mean()
    rows = read("audit.html").findall(".//table[@class='clusters']/tr")
    shown = {text(row.find("th")).split()[0]: float(texts(row, "td")[-1]) for row in rows}
    assert shown == pytest.approx((100 * (means[pair.a] - means[pair.b])).to_dict(), abs=0.005)


def test_a_pairs_page_has_its_card_alone_under_the_same_link(cli):
    write("s.csv", random_board(1))
    pair = auditor.report("s.csv").audit.pairs[1]
    assert f"Wrote {Path('p.html').absolute()}" in cli("report", "s.csv", "--pair", pair.b, pair.a, "-o", "p.html")
    [card], among_others = read("p.html").findall(".//article"), read("audit.html").findall(".//article")[1]
    assert (card.attrib, figures_in(card)) == (among_others.attrib, figures_in(among_others))
    assert {row.get("data-model") for row in read("p.html").findall(".//tr[@data-model]")} == {pair.a, pair.b}


def test_a_cards_link_outlasts_a_change_of_ranks():
    cards = [read(auditor.report(board).path).find(".//article") for board in (wins(9, 2, 50), wins(2, 9, 50))]
    assert [card.get("data-a") for card in cards] == ["A", "B"]
    assert cards[0].get("id") == cards[1].get("id")


@pytest.mark.parametrize("pair", [None, ("m0", "m1")])
def test_each_benchmark_has_a_part_and_every_link_one_target(pair):
    page = read(auditor.report(two_benchmarks(), pair=pair).path)
    assert {part.get("data-benchmark") for part in page.findall(".//section")} == {"first", "second", "overall"}
    ids = [element.get("id") for element in page.findall(".//*[@id]")]
    assert len(ids) == len(set(ids))
    assert len(page.findall(".//nav/a")) == 3
    assert {link.get("href") for link in page.iter("a")} <= {f"#{name}" for name in ids}


def test_a_stored_board_shows_how_its_verdicts_moved():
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
    assert "How well the judge follows the labels" in texts(page, ".//h3")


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
    assert len(tables) >= 2
    assert texts(page, ".//table")[: len(tables)] == tables
    assert texts(page, "h3")[-5:] == [*(f"{pair.a} / {pair.b}" for pair in audit.pairs), "Methods"]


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
        assert set(NAMES) <= set(texts(page, ".//td"))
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


def test_a_report_refuses_to_write_over_a_table_or_to_hold_too_many_cards():
    with pytest.raises(OptionError, match=r"ends in \.html or \.md"):
        auditor.report(write("s.csv", wins(9, 2, 50)), "s.csv")
    assert Path("s.csv").read_text().startswith("model,")
    with pytest.raises(OptionError, match="2,016 pairs are too many"):
        auditor.report(random_board(1, models=64, items=20), top=0, pairs="all")


def test_the_bar_of_an_infinite_need_runs_far_past_the_items_there_are():
    [tie] = auditor.audit(wins(20, 20, 100)).pairs
    assert tie.fixed_n_star is None
    assert needs_axis(tie).high > 3 * tie.n
