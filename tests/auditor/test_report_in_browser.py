"""Reports in headless Chromium, opened as local files."""

import shutil
from contextlib import contextmanager
from pathlib import Path

import pandas as pd
import pytest
from playwright.sync_api import sync_playwright

import auditor
from tests.boards import judged_board, random_board, write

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
        assert (requests, noise) == ([address], [])

    return open_page


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    """It has all three verdicts and a tie."""
    board = random_board(1, items=400)
    board = pd.concat([board, board[board.model == "m0"].assign(model="Twin")])
    return auditor.report(board, tmp_path_factory.mktemp("report") / "audit.html", pairs="all")


@pytest.fixture
def pairs(report):
    """The pairs of audit.html."""
    shutil.copy(report.path, "audit.html")
    return report.audit.pairs


def shown(page):
    rows = page.locator(".gaps tbody tr:visible").evaluate_all("rows => rows.map(r => [r.dataset.a, r.dataset.b])")
    return [tuple(row) for row in rows]


def names(pairs):
    return [(pair.a, pair.b) for pair in pairs]


def long_names(board):
    board = board.assign(model="an_organisation__" + "VeryLongModelName" * 5 + board.model)
    return board.assign(cluster="a_subject_" * 8 + board.cluster) if "cluster" in board else board


def test_each_column_sorts_both_ways(opened, pairs):
    keys = {
        "Gap": lambda pair: pair.gap,
        "Items needed": lambda pair: pair.fixed_n_star or float("inf"),
        "q": lambda pair: pair.fixed_q,
        "Verdict": lambda pair: ["resolved", "fragile", "unresolved"].index(pair.verdict),
        "Pair": lambda pair: (pair.a.lower(), pair.b.lower()),
        "Ranks": pairs.index,
    }
    with opened() as page:
        for column, key in keys.items():
            for way in ("ascending", "descending"):
                page.locator(f'.gaps th button:text-is("{column}")').click()
                assert shown(page) == names(sorted(pairs, key=key, reverse=way == "descending")), (column, way)
                header = page.locator("th[aria-sort]")
                assert (header.text_content(), header.get_attribute("aria-sort")) == (column, way)


def test_the_keyboard_filters_sorts_and_follows_a_link(opened, pairs):
    chosen = sorted((pair for pair in pairs if "m1" in (pair.a, pair.b)), key=lambda pair: pair.gap, reverse=True)
    with opened() as page:
        page.focus("input[name=text]")
        page.keyboard.type("m1")
        for key in ("Enter", "Tab", "Tab", "Tab", "Tab", "Enter", "Space"):
            page.keyboard.press(key)
        assert shown(page) == names(chosen)
        for key in ("Tab", "Tab", "Tab", "Tab", "Enter"):
            page.keyboard.press(key)
        card = page.locator("article:target:focus")
        assert (card.get_attribute("data-a"), card.get_attribute("data-b")) == names(chosen)[0]


@pytest.mark.parametrize("width", [1100, 390])
def test_filters_by_name_and_verdict_combine(opened, pairs, width):
    cases = [(" TWI ", ""), ("twin", "unresolved"), ("", "resolved"), ("", "fragile"), ("nobody", ""), ("", "")]
    with opened(width=width) as page:
        for name, verdict in cases:
            page.fill("input[name=text]", name)
            page.select_option("select[name=verdict]", verdict)
            named = [pair for pair in pairs if name.strip().lower() in f"{pair.a} {pair.b}".lower()]
            expected = [pair for pair in named if verdict in ("", pair.verdict)]
            assert bool(expected) == (name != "nobody")
            assert shown(page) == names(expected)
            assert page.text_content("output") == f"{len(expected)} of 15 pairs"


def test_a_filter_keeps_to_its_own_benchmark(opened):
    auditor.report(pd.concat([random_board(1, benchmark="first"), random_board(2, benchmark="second")]))
    with opened() as page:
        page.fill("[data-benchmark=first] input[name=text]", "nobody")
        rows = [page.locator(f"[data-benchmark={name}] .gaps tbody tr:visible") for name in ("first", "second")]
        assert [found.count() for found in rows] == [0, 4]


def test_a_cards_link_can_be_followed_and_shared(opened, pairs):
    def card_in_view(page):
        card = page.locator("article.card:target")
        assert 0 <= card.bounding_box()["y"] < 100
        return card.get_attribute("data-a"), card.get_attribute("data-b")

    with opened() as page:
        page.locator(".gaps tbody a").nth(7).click()
        assert card_in_view(page) == names(pairs)[7]
        fragment = page.evaluate("location.hash")
    with opened(fragment=fragment) as page:
        assert card_in_view(page) == names(pairs)[7]


def test_without_javascript_all_is_there_but_the_controls(opened, pairs):
    with opened(java_script_enabled=False) as page:
        assert page.locator(".gaps tbody tr:visible").count() == page.locator("article:visible").count() == len(pairs)
        assert page.locator("form:visible, button").count() == 0
        for part in (".answer", ".leaderboard", ".map", ".curve svg", "#methods", "#command"):
            assert page.locator(part).is_visible(), part


def test_dark_mode_is_followed_on_screen_but_not_in_print(opened, pairs):
    def dark_on_light(page):
        colours = page.evaluate("s = getComputedStyle(document.body), [s.color, s.backgroundColor]")
        ink, paper = (sum(map(int, colour[4:-1].split(","))) for colour in colours)
        return ink < paper

    with opened(color_scheme="dark") as page:
        assert not dark_on_light(page)
        page.emulate_media(media="print")
        assert dark_on_light(page)
        assert not page.locator("form").is_visible()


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
        # Wide tables scroll inside a box of their own.
        outside = page.evaluate(
            """() => {
                document.querySelectorAll("details").forEach(details => details.open = true);
                return [...document.querySelectorAll("main *:not(.scroll *)")].filter(element => {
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
        assert (page.locator("script").count(), page.locator("img, u").count()) == (1, 0)
        assert set(page.locator("tr[data-model] th").all_text_contents()) == set(models)
        part = page.locator("section").first
        part.locator("input[name=text]").fill("<img")
        assert part.locator(".gaps tbody tr:visible").count() == part.locator(".gaps tr", has_text="<img").count() > 0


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
