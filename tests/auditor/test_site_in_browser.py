"""A site in headless Chromium, from a disk and from a server's subfolder, as on GitHub Pages."""

from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread
from urllib.parse import unquote, urldefrag

import pytest
from playwright.sync_api import expect

import auditor
from tests.auditor.test_report_in_browser import browser, pytestmark  # noqa: F401
from tests.boards import random_board, write

MODEL = '<img src=x onerror=alert(1)> & "co"' + "VeryLongName" * 6
TITLE = "</title><script>alert(1)</script> ](x) " + "LongTitle" * 8
CLAIM = f"[[board.claim]]\nmodel = '{MODEL}'\nbest = true\n"


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    """Has two sites: one of a watchlist whose first board has changed and then failed, and one of an export."""
    root = tmp_path_factory.mktemp("www")
    boards = [random_board(1, models=3, items=items).replace({"model": {"m0": MODEL}}) for items in (60, 80)]
    text = f'[[board]]\nname = "Nightly"\nsource = "a.csv"\n{CLAIM}[[board]]\nname = "CON"\nsource = "b.csv"\n'
    watchlist, db = write(root / "w.toml", text), root / "store.duckdb"
    for board in boards:
        write(root / "a.csv", board), write(root / "b.csv", board)
        auditor.check(watchlist, db=db)
    (root / "a.csv").unlink()
    auditor.site(watchlist, root / "watched", db=db)
    auditor.site(auditor.export(boards[0], root / "#1 ?%.tally", title=TITLE).path, root / "exported", db=db)
    return root


@pytest.fixture
def served(root):
    class Quiet(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=root)) as server:
        Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def assert_sound(page, base, folder):
    """No link is broken, no name became an element, and nothing is wider than the screen."""
    for link in page.locator("a[href]").evaluate_all("links => links.map(link => link.href)"):
        address, place = urldefrag(link)
        assert address.startswith(base)
        assert Path(folder, unquote(address.removeprefix(base))).is_file()
        assert not place or "=" in place or page.locator(f"[id='{place}']").count() == 1
    assert page.locator("script").count() == 1
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


@pytest.mark.parametrize(
    ("site", "width", "hosted"), [("watched", 1100, False), ("watched", 340, True), ("exported", 340, False)]
)
def test_from_the_index_to_a_board_a_pair_and_back(browser, root, served, site, width, hosted):  # noqa: F811
    base, requests, noise = f"{served if hosted else root.as_uri()}/{site}/", [], []
    with browser.new_context(viewport={"width": width, "height": 740}, offline=not hosted) as context:
        page = context.new_page()
        page.on("request", lambda request: requests.append(request.url))
        for event in ("console", "pageerror"):
            page.on(event, lambda message: noise.append(str(message)))
        page.on("dialog", lambda dialog: (noise.append(dialog.message), dialog.dismiss()))
        page.goto(base + "index.html")
        titles = page.locator(".boards a").all_inner_texts()
        assert titles == (["Nightly", "CON"] if site == "watched" else [TITLE])
        for number, title in enumerate(titles):
            assert_sound(page, base, root / site)
            expect(page.locator(".resolution .bar")).to_have_count(len(titles))
            page.locator(".boards a").nth(number).click()
            expect(page.locator("h1")).to_have_text(title)
            expect(page.locator("#stale")).to_have_count(int(title == "Nightly"))
            board = page.url
            prefix, stem = base * hosted, board.removeprefix(base).removesuffix(".html")
            expect(page.locator("#badge")).to_have_text(
                f"[![Which ranks are real?]({prefix}{stem}.svg)]({prefix}{stem}.html)"
            )
            page.locator(".leaderboard td a").nth(1).click()
            expect(page.locator(".result h4")).to_contain_text("against")
            expect(page.locator(".result h4")).to_be_in_viewport()
            expect(page.locator(".leaderboard")).to_contain_text(MODEL)
            assert_sound(page, base, root / site)
            page.go_back()
            expect(page.locator(".result h4")).to_have_count(0)
            page.get_by_role("link", name="All boards").click()
            expect(page).to_have_url(base + "index.html")
    assert noise == []
    assert [url for url in requests if not (url.startswith(base) and url.endswith(".html"))] == []
