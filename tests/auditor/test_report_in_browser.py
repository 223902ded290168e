"""Reports in headless Chromium, opened as local files."""

import random
import re
import shutil
from contextlib import contextmanager
from itertools import combinations
from pathlib import Path

import pandas as pd
import pytest
from playwright.sync_api import expect, sync_playwright

import auditor
from tests.boards import judged_board, random_board, table, wins, write

CHROMIUM = shutil.which("chromium")
QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
JUDGED = {"human": "human", "range": (1, 5)}

pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="needs Chromium on the PATH: apt-get install chromium")


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)


@pytest.fixture
def opened(browser):
    """Opens a page. On leaving it, it must have asked for no other file, logged nothing and opened no dialog."""

    @contextmanager
    def open_page(path="audit.html", fragment="", width=1100, **options):
        address, requests, noise = Path(path).absolute().as_uri(), [], []
        with browser.new_context(viewport={"width": width, "height": 800}, offline=True, **options) as context:
            page = context.new_page()
            page.on("request", lambda request: requests.append(request.url))
            for event in ("console", "pageerror"):
                page.on(event, lambda message: noise.append(str(message)))
            page.on("dialog", lambda dialog: (noise.append(dialog.message), dialog.dismiss()))
            page.goto(address + fragment)
            yield page
        assert (set(requests) - {Path("other.html").absolute().as_uri()}, noise) == ({address}, [])

    return open_page


NAMES = [
    "Meta-Llama-3_1-70B",
    "Meta-Llama-3-70B",
    "Qwen/Qwen1.5-72B",
    "gpt 4o & co",
    "Mistral+7B",
    "Zéphyr",
    "C",
    "C++",
]


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    board = random_board(1, models=8, items=400).replace({"model": {f"m{i}": name for i, name in enumerate(NAMES)}})
    return auditor.report(board, tmp_path_factory.mktemp("report") / "audit.html", top=4)


@pytest.fixture
def ranked(report):
    """The models of audit.html, which lists the first four."""
    shutil.copy(report.path, "audit.html")
    return [model.model for model in report.audit.every_model]


def rows(page):
    return page.locator("tr[data-model]:visible").evaluate_all("rows => rows.map(row => row.dataset.model)")


def pick(page, first, second):
    page.locator("input[name=a]").fill(str(first))
    page.locator("input[name=b]").fill(str(second))


def assert_compares(page, above, below):
    heading = page.locator(".result h4")
    expect(heading).to_have_text(re.compile(rf"\d\. {re.escape(above)} against =?\d+\. {re.escape(below)}$"))
    expect(heading).to_be_in_viewport()


def long_names(board):
    board = board.assign(model="an_organisation__" + "VeryLongModelName" * 5 + board.model)
    return board.assign(cluster="a_subject_" * 8 + board.cluster) if "cluster" in board else board


def with_a_late_model():
    return pd.concat(
        [
            random_board(2, models=5, items=300, missing=0.1),
            table({"late": [1] * 9, "late too": [None] * 30 + [0] * 40}),
        ]
    )


BOARDS = {
    "clusters": (lambda: random_board(1, models=9, items=400), {}),
    "missing items": (lambda: with_a_late_model().drop(columns="cluster"), {"min_gap": 0.2, "correction": "bh"}),
    "lower is better": (lambda: random_board(3, "unbounded"), {"lower_is_better": True, "alpha": 0.1}),
    "runs": (lambda: pd.concat([random_board(s, clusters=0, items=300, run=s) for s in (1, 2, 3)]), {}),
    "judged": (lambda: judged_board(skill=(0.6, 0.3, 0.1, 0), bias=(0, 0, 0.5, 0)), JUDGED),
    "shipped": (lambda: "mmlu-pro", {}),
}


@pytest.mark.parametrize("kind", BOARDS)
def test_the_picker_says_of_random_pairs_what_pair_says(opened, kind):
    board, options = BOARDS[kind][0](), BOARDS[kind][1]
    names = [model.model for model in auditor.report(board, top=2, **options).audit.every_model]
    pairs = [pair for pair in combinations(names, 2) if set(pair) != {"late", "late too"}]
    with opened() as page:
        for above, below in random.Random(0).sample(pairs, 6):
            found = auditor.pair(board, above, below, **options)
            [said], [pair] = found.explanations, found.pairs
            pick(page, names.index(below) + 1, above)
            assert_compares(page, above, below)
            card = page.locator(".result")
            assert card.locator("header .verdict").get_attribute("class") == f"verdict {found.call}"
            # Only `pair` counts the clusters that a model wins, and suggests options.
            assert card.locator(".said").inner_text() == re.sub(
                r" \S+ is ahead in \d+ of \d+\.", "", " ".join(said.finding)
            )
            assert card.locator(".next li").all_inner_texts() == [line for line in said.to_settle if "--" not in line]
            ends = re.findall(r"from (\S+) to (-?[\d.]+)", "".join(card.locator(".interval").all_inner_texts()))
            units = found.benchmarks[0].plain_units
            assert ends == ([tuple(map(units.score, found.interval))] if pair.ci_low is not None else [])


def test_the_picker_of_a_comparison_has_its_calls(opened):
    result = auditor.compare(random_board(1, models=4), output="audit.html")
    with opened() as page:
        for pair in result.pairs:
            pick(page, pair.a, pair.b)
            assert_compares(page, pair.a, pair.b)
            assert page.locator(".result header .verdict").get_attribute("class") == f"verdict {pair.call}"
            assert f"{pair.a} leads {pair.b} by {100 * pair.gap:.1f} points" in page.inner_text(".said")


def test_the_picker_offers_matches_and_never_guesses(opened, ranked):
    with opened() as page:
        pick(page, "llama 70b", "nobody")
        expect(page.locator(".matches").last).to_have_text('Nothing here matches "nobody".')
        offers = page.locator(".matches button")
        assert [offer.split(". ")[1] for offer in offers.all_inner_texts()] == [n for n in ranked if "Llama" in n]
        assert page.inner_text(".result") == ""
        offers.filter(has_text="3_1").click()
        page.fill("input[name=b]", "C")
        assert_compares(page, *sorted(["Meta-Llama-3_1-70B", "C"], key=ranked.index))
        pick(page, 2, ranked[1])
        expect(page.locator(".result")).to_contain_text("the same model twice")


def test_a_row_and_a_cell_of_the_map_lead_to_their_pair_and_back(opened, ranked):
    with opened() as page:
        page.locator("tr[data-model] td a").nth(2).click()
        assert_compares(page, ranked[2], ranked[3])
        page.locator("summary", has_text="The lead in each of the 6").click()
        assert page.locator(".result .clusters tbody tr:visible").count() == 6
        page.go_back()
        expect(page.locator(".result")).to_be_empty()
        cell = page.locator(".map tbody tr").nth(3).locator("a").nth(1)
        cell.scroll_into_view_if_needed()
        before = cell.bounding_box()["y"]
        cell.click()
        assert_compares(page, ranked[1], ranked[3])
        page.go_back()
        expect(page.locator(".result")).to_be_empty()
        assert cell.bounding_box()["y"] == pytest.approx(before, abs=40)
        page.go_forward()
        assert_compares(page, ranked[1], ranked[3])


def test_a_link_can_be_copied_and_shared(opened, ranked):
    pair = sorted(["gpt 4o & co", "Mistral+7B"], key=ranked.index)
    with opened(permissions=["clipboard-read", "clipboard-write"]) as page:
        pick(page, "gpt4o", "mistral")
        assert_compares(page, *pair)
        page.get_by_text("Copy link").click()
        expect(page.get_by_text("Copied")).to_be_visible()
        copied = page.evaluate("navigator.clipboard.readText()")
        assert copied == page.evaluate("location.href")
        page.go_back()
        expect(page.locator("input[name=a]")).to_have_value("")
    with opened(fragment=copied[copied.index("#") :]) as page:
        assert_compares(page, *pair)


def test_a_released_link_finds_its_pair_after_the_ranks_have_changed(opened):
    for board, order in ((wins(9, 2, 50), "AB"), (wins(2, 9, 50), "BA")):
        auditor.report(board)
        with opened(fragment="#pair-757a6ed901") as page:
            assert_compares(page, *order)


@pytest.mark.parametrize(
    ("fragment", "words"),
    [
        ("#pair-0123456789", "a pair that this page does not list"),
        ("#a=C&b=Mistral", 'no model "Mistral"'),
        ("#a=C&b=C%2B%2B&on=maths", "a pair that this page does not list"),
    ],
)
def test_a_link_to_an_absent_pair_says_so(opened, ranked, fragment, words):
    with opened(fragment=fragment) as page:
        expect(page.get_by_text(words)).to_be_in_viewport()


def test_with_a_family_of_the_pairs_shown_the_others_get_no_call(opened):
    report = auditor.report(random_board(1), top=3, family="shown")
    with opened() as page:
        pick(page, 2, 3)
        expect(page.locator(".result header .verdict")).to_have_class(f"verdict {report.audit.pairs[1].call}")
        pick(page, 1, 3)
        expect(page.locator(".said")).to_contain_text("other pairs have no call")
        assert page.locator(".result .verdict").count() == 0


@pytest.mark.parametrize("width", [1100, 390])
def test_search_finds_any_model_by_rank_or_by_name_whatever_its_punctuation(opened, ranked, width):
    cases = {
        "7": [ranked[6]],
        "#2": [ranked[1]],
        " LLAMA3.1 ": ["Meta-Llama-3_1-70B"],
        "70b llama": [name for name in ranked if "Llama" in name],
        "qwen 1_5": ["Qwen/Qwen1.5-72B"],
        "zephyr": ["Zéphyr"],
        "++": ["C++"],
        "nobody": [],
        "": ranked[:4],
    }
    with opened(width=width) as page:
        for query, expected in cases.items():
            page.fill("input[name=text]", query)
            assert (rows(page), page.text_content("output")) == (expected, f"{len(expected)} of 8 shown")
        page.get_by_text("Show all 8").click()
        assert rows(page) == ranked


def test_a_reader_can_keep_to_those_that_could_be_the_best(opened):
    best = auditor.report(random_board(3, models=12, items=40), top=2).audit.summary.best_set
    with opened() as page:
        page.get_by_label(f"Only the {len(best)} that could be the best").check()
        assert rows(page) == list(best)


def test_the_rows_agree_with_the_search_after_back(opened, ranked):
    with opened() as page:
        page.fill("input[name=text]", "zephyr")
        page.locator("tr[data-model] th a:visible").click()
        expect(page.locator("input[name=a]")).to_have_value("Zéphyr")
        page.go_back()
        assert (page.input_value("input[name=text]"), rows(page)) == ("zephyr", ["Zéphyr"])
        page.goto(Path(write("other.html", "<link rel=icon href=data:,>Elsewhere")).absolute().as_uri())
        page.go_back()
        assert rows(page) == {"zephyr": ["Zéphyr"], "": ranked[:4]}[page.input_value("input[name=text]")]


def test_the_keyboard_alone_picks_searches_and_follows_a_row(opened, ranked):
    with opened() as page:
        keys = page.keyboard

        def tab_to(selector):
            assert any(keys.press("Tab") or page.locator(f"{selector}:focus").count() for _ in range(10)), selector

        keys.press("Tab")
        keys.type("llama")
        expect(page.locator(".matches button")).to_have_count(2)
        keys.press("Enter")
        keys.type("zeph")
        assert_compares(page, *sorted([next(n for n in ranked if "Llama" in n), "Zéphyr"], key=ranked.index))
        tab_to("input[name=text]")
        keys.type("6")
        tab_to("tr[data-model] a")
        keys.press("Enter")
        expect(page.locator("input[name=a]")).to_have_value(ranked[5])
        keys.type("1")
        assert_compares(page, ranked[0], ranked[5])


@pytest.mark.parametrize("width", [1100, 390])
def test_headers_and_the_other_benchmarks_stay_in_view(opened, width):
    auditor.report(pd.concat([random_board(i, models=30, items=30, benchmark=f"b{i}") for i in (1, 2)]), top=0)

    def assert_at_top(page):
        # Rows get their true height a few frames after they come near the screen.
        page.evaluate("async () => { for (const _ of Array(5)) await new Promise(requestAnimationFrame); }")
        assert 30 < page.locator("section[data-benchmark=b2] h2").bounding_box()["y"] < 120

    with opened(width=width) as page:
        part = page.locator("section[data-benchmark=b1]")
        part.locator("tr[data-model]").nth(25).evaluate("row => row.scrollIntoView()")
        bar, header = page.locator("nav").bounding_box(), part.locator(".leaderboard thead").bounding_box()
        assert (bar["y"], bar["height"] > 30) == (0, True)
        assert header["y"] == pytest.approx(bar["height"], abs=2)
        page.locator("nav a", has_text="b2").click()
        assert_at_top(page)
    with opened(fragment="#part-3", width=width) as page:
        assert_at_top(page)


def test_one_model_and_one_pair_show_across_all_benchmarks(opened):
    board = pd.concat([random_board(i, benchmark=f"b{i}") for i in (1, 2)])
    audit = auditor.report(board).audit
    with opened() as page:
        page.locator(".overview a", has_text="m3").click()
        across = page.locator(".across tbody tr")
        expect(across).to_have_count(3)
        own = [[m.benchmark, f"{100 * m.score:.1f}", str(m.shared_rank)] for m in audit.models if m.model == "m3"]
        assert [row.replace("=", "").split()[:3] for row in across.all_inner_texts()] == own
        page.keyboard.type("m1")
        expect(page.locator(".across .verdict")).to_have_count(3)
        pairs = auditor.pair(board, "m3", "m1").pairs
        assert [row.split()[:3] for row in across.all_inner_texts()] == [
            [p.benchmark, p.a, f"{100 * p.gap:+.1f}"] for p in pairs
        ]
        across.locator("a", has_text="b2").click()
        expect(page.locator("section[data-benchmark=b2] .result .verdict").first).to_have_class(
            f"verdict {pairs[2].call}"
        )


def test_without_javascript_the_answer_and_the_leaderboard_show(opened, ranked):
    with opened(java_script_enabled=False) as page:
        assert page.locator("tr[data-model]:visible th").all_inner_texts()[3].startswith(ranked[3])
        assert page.locator("form:visible, button:visible").count() == 0
        for part in (".answer", ".leaderboard", ".map", "noscript p"):
            assert page.locator(part).is_visible(), part


def test_dark_mode_is_followed_on_screen_but_not_in_print(opened, ranked):
    def dark_on_light(page):
        colours = page.evaluate("s = getComputedStyle(document.body), [s.color, s.backgroundColor]")
        ink, paper = (sum(map(int, colour[4:-1].split(","))) for colour in colours)
        return ink < paper

    with opened(color_scheme="dark") as page:
        assert not dark_on_light(page)
        page.emulate_media(media="print")
        assert dark_on_light(page)
        assert page.locator("form:visible").count() == 0


def several_benchmarks():
    return pd.concat([long_names(random_board(i, benchmark="a_long_benchmark_name_" * 4 + str(i))) for i in (1, 2)])


def stored():
    for seed in range(12):
        auditor.pull(long_names(random_board(seed, models=2, items=40)), "b")
    return "b"


PAGES = {
    "audit": lambda: auditor.report(write("long_" * 20 + ".csv", long_names(random_board(1, models=32))), top=0),
    "large scores": lambda: auditor.report(random_board(1, "unbounded").eval("score = score * 1000")),
    "pair": lambda: auditor.report(board := long_names(random_board(1)), pair=tuple(board.model.unique()[:2])),
    "judged": lambda: auditor.report(long_names(judged_board()), **JUDGED),
    "compare": lambda: auditor.compare(long_names(judged_board()), output="audit.html", **JUDGED),
    "benchmarks": lambda: auditor.report(several_benchmarks(), chance=0.25),
    "history": lambda: auditor.report(stored()),
}


@pytest.mark.parametrize("kind", PAGES)
def test_nothing_overflows_on_a_phone(opened, kind):
    PAGES[kind]()
    with opened(width=390) as page:
        if kind != "pair":
            pick(page.locator(".picker").first, 1, 2)
            expect(page.locator(".result header .verdict")).to_be_visible()
            assert page.locator("tr[data-model]").first.locator("td:visible .verdict").count() == 1
        # Wide tables and the benchmarks' names scroll inside a box of their own.
        outside = page.evaluate(
            """() => {
                document.querySelectorAll("details").forEach(details => details.open = true);
                return [...document.querySelectorAll("main *:not(.scroll *, nav *)")].filter(element => {
                    const box = element.getBoundingClientRect();
                    const frame = (element.closest(".card") ?? document.body).getBoundingClientRect();
                    return box.width && (box.left < frame.left || box.right > frame.right);
                }).map(element => element.outerHTML.slice(0, 80));
            }"""
        )
        assert outside == []
        assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_names_with_markup_stay_text(opened):
    models = ["</script><script>alert(1)</script>", '"><img src=x onerror=alert(1)>', "</title></svg><u>&lt;"]
    board = random_board(1, models=3).replace({"model": {f"m{i}": name for i, name in enumerate(models)}})
    board = board.assign(cluster="<u>" + board.cluster)
    auditor.report(pd.concat([board.assign(benchmark=name) for name in models[:2]]))
    with opened() as page:
        part = page.locator("section[data-benchmark]").nth(1)
        pick(part, models[1], models[2])
        expect(part.locator(".result .across tr")).to_have_count(4)
        assert all(name in part.locator(".said").inner_text() for name in models[1:])
        assert (page.locator("script").count(), page.locator("img, u").count()) == (1, 0)
        assert set(page.locator("tr[data-model] th a:first-child").all_text_contents()) == set(models)
        part.locator("input[name=text]").fill("<img")
        assert rows(part) == [models[1]]


@pytest.mark.parametrize("width", [1100, 360])
def test_a_diffs_items_stand_side_by_side_as_text_and_are_filtered(opened, width):
    hostile = "<img src=x onerror=alert(1)></article>\n" + "long" * 200
    items = pd.DataFrame({"item": range(30), "question": [f"Question {i}." for i in range(30)]})
    old = items.assign(score=[1] * 20 + [0] * 10, response="Yes")
    auditor.diff(old, items.assign(score=[0] * 3 + [1] * 19 + [0] * 8, response=hostile), output="diff.html")
    with opened("diff.html", width=width) as page:
        cards = page.locator(".side-by-side article:visible")
        assert cards.count() == 5
        before, after = cards.first.locator(".answers p").all()
        assert (before.inner_text(), after.inner_text()) == ("Yes", hostile)
        assert (before.bounding_box()["y"] == after.bounding_box()["y"]) == (width > 600)
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        page.get_by_label("Outcome").select_option("fixed")
        assert cards.count() == 2
        page.get_by_label("Text").fill("QUESTION 21.")
        assert (cards.count(), page.locator("output").inner_text()) == (1, "1 of 5 items")


@pytest.mark.parametrize("gate", [{}, {"order": "order.csv", "require": "better"}])
def test_a_diffs_outcomes_are_in_sight_on_a_phone(opened, gate):
    old = pd.DataFrame({"benchmark": ["arithmetic", "sequences"] * 100, "item": range(200), "score": 1})
    auditor.order(old)
    auditor.diff(old, old.assign(score=[0, 1, 1, 1] * 50), output="diff.html", **gate)
    with opened("diff.html", width=360) as page:
        boxes = [cell.bounding_box() for cell in page.locator("td .verdict").all()]
        assert len(boxes) == 2 and all(0 < box["x"] < 360 - box["width"] for box in boxes)
