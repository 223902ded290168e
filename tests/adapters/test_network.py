"""Servers that stall, send less than all, or ask us to stay away. The real clients meet them on loopback."""

import gzip
import signal
import subprocess
import sys
import time
from email.utils import formatdate
from functools import cache
from threading import Event
from types import SimpleNamespace

import pytest

import auditor
from auditor_adapters.net import transfers
from auditor_adapters.net.downloads import fetch_all
from auditor_adapters.net.github import GitHubRepository
from auditor_adapters.net.hub import Repository
from auditor_adapters.sources import url as url_source
from auditor_adapters.support.errors import RateLimitError, UnavailableError
from tests.boards import figures, random_board, write
from tests.harnesses import zipped
from tests.leaderboards import serve_arc
from tests.servers import STALLS, drip, reply

BOARD = random_board(1, models=3, items=300)
CSV = BOARD.to_csv(index=False).encode()
# It ends with a whole line, so only the transfer can tell that it is not all.
HALF = CSV[: CSV.index(b"\n", len(CSV) // 2) + 1]
GZIPPED = {"Content-Encoding": "gzip"}
TOKEN = "ghp_hunter2"
MODELS = 30


@cache
def board_figures():
    return figures(auditor.audit(BOARD))


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(transfers, "STALL_SECONDS", 1.5)
    monkeypatch.setattr(url_source, "HEAD_SECONDS", 0.3)


@pytest.fixture(params=STALLS)
def stall(request, monkeypatch):
    """A fault. Once it has begun, a transfer's clock goes through its whole limit in the time of a few drips."""
    began, speed = [], transfers.STALL_SECONDS / 0.25

    def clock():
        now = time.monotonic()
        return now + speed * (now - began[0]) if began else now

    def fault(*given):
        began.append(time.monotonic())
        STALLS[request.param](*given)

    monkeypatch.setattr(transfers, "time", SimpleNamespace(monotonic=clock))
    return SimpleNamespace(fault=fault, unhurried=STALLS[request.param])


@pytest.fixture
def github(servers):
    def archive(solved):
        rows = [{"question_id": i, "question": f"q{i}", "options": [], "answer": "A"} for i in range(40)]
        return zipped({"x.json": [r | {"category": "law", "pred": "AB"[i > solved]} for i, r in enumerate(rows)]})

    files = {f"eval_results/model_outputs_m{i:02}_5shots.zip": archive(i) for i in range(MODELS)}
    servers.github["TIGER-AI-Lab/MMLU-Pro"] = files
    return servers


@pytest.fixture
def hub(servers):
    servers.hub["me/scores"] = {"scores.csv": CSV}
    return servers


def github_files():
    return GitHubRepository("TIGER-AI-Lab/MMLU-Pro").files("eval_results")


def stored():
    return [board.name for board in auditor.boards().boards if board.kind == "stored"]


def cached(tmp_path):
    return [path for path in (tmp_path / "cache").rglob("*") if path.is_file()]


def test_a_stalled_url_is_given_up_and_not_tried_again(servers, cli, stall, tmp_path, monkeypatch):
    monkeypatch.setattr(url_source, "HEAD_SECONDS", 0.1)
    servers.fail("scores", stall.unhurried, method="HEAD")
    servers.fail("scores", stall.fault)
    assert "made no real progress" in cli.error("pull", f"{servers.url}/web/scores.csv", "--as", "b")
    assert (len(servers.downloads()), stored(), cached(tmp_path)) == (1, [], [])


@pytest.mark.parametrize("place", ["^/api/datasets/me/scores$", "/tree/", "^/content/"])
def test_a_stalled_hub_is_given_up_and_the_next_pull_works(hub, stall, place, monkeypatch):
    hub.fail(place, stall.fault, method="GET")
    with pytest.raises(UnavailableError, match="made no real progress"):
        Repository("me/scores").files()[0].fetch()
    hub.mend()
    hub.released.set()
    monkeypatch.setattr(transfers, "time", time)
    assert Repository("me/scores").files()[0].fetch().read_bytes() == CSV


def test_tries_that_start_well_share_one_limit(servers, impatient, cli):
    start = b"HTTP/1.1 200 OK\r\nContent-Length: 999999\r\n\r\n" + b" " * 2 * transfers.LEAST_BYTES
    servers.fail("scores", drip(start, [b" "] * 20), method="GET")
    assert "made no real progress" in cli.error("pull", f"{servers.url}/web/scores.csv", "--as", "b")
    assert len(servers.downloads()) <= 3


def test_a_dead_server_is_not_waited_for_file_by_file(github, impatient):
    github.fail("^/raw/", STALLS["silence"])
    files = github_files()
    fetch_all(files)
    assert len(github.downloads()) < 2 * transfers.AT_ONCE
    with pytest.raises(UnavailableError, match="stalled on 8 files in a row"):
        files[-1].fetch()


def test_one_stalled_file_is_left_out_and_named(github, impatient, monkeypatch):
    monkeypatch.setattr(transfers, "STALL_SECONDS", 4)
    github.fail("_m03_", STALLS["body"])
    pulled = auditor.pull("mmlu-pro", "b")
    assert (pulled.board.partial, pulled.board.models) == (True, MODELS - 1)
    assert any("m03" in warning.message for warning in pulled.warnings)


@pytest.mark.parametrize("on_hub", [False, True])
def test_a_slow_honest_download_goes_on(hub, impatient, on_hub, monkeypatch):
    monkeypatch.setattr(transfers, "LEAST_BYTES", 100)
    pieces = [CSV[i : i + len(CSV) // 60] for i in range(0, len(CSV), len(CSV) // 60)]
    hub.fail("^/(web|content)/", drip(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n" % len(CSV), pieces), 1, "GET")
    file = Repository("me/scores").files()[0] if on_hub else url_source.UrlFile(f"{hub.url}/web/scores.csv")
    assert file.fetch().read_bytes() == CSV


def test_a_listing_that_goes_in_a_circle_ends(hub):
    link = {"Link": f'<{hub.hub_url}/api/datasets/me/scores/tree/again>; rel="next"'}
    hub.fail("/tree/", reply(200, link, b"[]"))
    with pytest.raises(UnavailableError, match="leads back to the same request"):
        Repository("me/scores").files()


PARTS = {
    "206": reply(206, {"Content-Range": f"bytes 0-{len(HALF) - 1}/{len(CSV)}"}, HALF),
    "200 with a range": reply(200, {"Content-Range": f"bytes 0-{len(HALF) - 1}/{len(CSV)}"}, HALF),
    "304": reply(304),
    "gzip": reply(200, GZIPPED, gzip.compress(CSV)[:-200]),
    "gzip without its checksum": reply(200, GZIPPED, gzip.compress(HALF)[:-8], sized=False),
    "second gzip member": reply(200, GZIPPED, gzip.compress(HALF) + gzip.compress(CSV)[:5]),
    "short": reply(200, {"Content-Length": len(CSV)}, HALF),
    "shorter than HEAD said": reply(200, {}, HALF, sized=False),
    "chunked": reply(200, {"Transfer-Encoding": "chunked"}, b"%x\r\n%b\r\n" % (len(HALF), HALF), sized=False),
}


@pytest.mark.parametrize("part", PARTS)
def test_a_partial_body_is_never_stored(hub, cli, part, tmp_path):
    hub.web["scores.csv"] = CSV
    hub.fail("^/(web|content)/", PARTS[part], method="GET")
    assert "could not be fetched whole" in cli.error("pull", f"{hub.url}/web/scores.csv", "--as", "b")
    assert (stored(), cached(tmp_path)) == ([], [])
    with pytest.raises(UnavailableError):
        Repository("me/scores").files()[0].fetch()
    hub.mend()
    hub.fail("^/web/", PARTS[part], times=1, method="GET")
    counts = []
    auditor.pull(f"{hub.url}/web/scores.csv", "b", progress=lambda done, due: counts.append((done, due)))
    assert (figures(auditor.audit("b")), counts[-1]) == (board_figures(), (len(CSV), len(CSV)))
    assert Repository("me/scores").files()[0].fetch().read_bytes() == CSV


@pytest.mark.parametrize(
    ("address", "headers", "body"),
    [
        ("s.csv.gz", GZIPPED, gzip.compress(CSV)),
        ("s.csv.gz", GZIPPED, gzip.compress(gzip.compress(CSV))),
        ("s.csv.gz", {}, gzip.compress(CSV)),
        ("s.csv", GZIPPED, gzip.compress(HALF) + gzip.compress(CSV[len(HALF) :])),
        ("s.csv", {"Content-Type": "text/html", "Content-Encoding": "utf-8"}, CSV),
        ("export?format=csv&key=hunter2", {}, CSV),
        ("tq?tqx=out:csv", {}, CSV),
        ("get.php?file=s.csv.gz", {}, gzip.compress(CSV)),
        ("export", {"Content-Type": "text/csv; charset=utf-8"}, CSV),
        ("export", {"Content-Type": "application/x-ndjson"}, BOARD.to_json(orient="records", lines=True).encode()),
        ("export", {"Content-Disposition": "attachment; filename*=UTF-8''my%20s.parquet"}, BOARD.to_parquet()),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_tables_format_and_packing(servers, cli, address, headers, body, tmp_path):
    servers.fail("^/web/", reply(200, headers | {"ETag": "1"}, body))
    url = f"{servers.url}/web/{address}"
    printed = cli("pull", url, "--as", "b", "--format", "json")
    assert figures(auditor.audit("b")) == board_figures()
    servers.mend()
    servers.fail("^/web/", reply(304))
    again = auditor.pull(url, "b")
    assert (again.changed, again.board.location, servers.downloads()) == (False, url.partition("?")[0], [])
    assert "hunter2" not in printed
    assert not any(b"hunter2" in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())


@pytest.mark.parametrize("address", ["export?format=csv", "scores.csv"])
def test_a_page_to_sign_in_is_called_that(servers, cli, address):
    servers.fail("^/web/", reply(200, {"Content-Type": "text/html"}, b"\n<!DOCTYPE html><title>Sign in</title>"))
    assert "perhaps one to sign in" in cli.error("pull", f"{servers.url}/web/{address}", "--as", "b")


def test_a_format_that_nothing_names_is_not_guessed(servers, cli):
    servers.web["export"] = CSV
    assert "names a format" in cli.error("pull", f"{servers.url}/web/export", "--as", "b")


@pytest.mark.parametrize("after", ["\xb2", "soon", "-5", "9" * 5000, "Wed, 21 Oct 2015 07:28:00 GMT", "0.5"], ids=len)
def test_a_retry_after_that_is_odd(servers, cli, after):
    servers.web["scores.csv"] = CSV
    servers.fail("scores", reply(503, {"Retry-After": after}), times=2, method="GET")
    assert auditor.pull(f"{servers.url}/web/scores.csv", "b").board.models == 3
    servers.fail("scores", reply(429, {"Retry-After": after}))
    assert "Come back in" in cli.error("pull", f"{servers.url}/web/scores.csv", "--as", "b")


LIMITS = {
    "about 30 minutes": lambda: reply(429),
    "2 minutes": lambda: reply(403, {"Retry-After": 120}),
    "10 minutes": lambda: reply(429, {"Retry-After": formatdate(time.time() + 590, usegmt=True)}),
    "45 minutes": lambda: reply(403, {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": int(time.time()) + 2690}),
    "about 30": lambda: reply(403, {}, b'{"message": "You have exceeded a secondary rate limit."}'),
}


@pytest.mark.parametrize("when", LIMITS)
def test_githubs_limit_stops_the_pull_and_the_next_goes_on(github, cli, when):
    github.fail("_m(0[5-9]|[12].)_", LIMITS[when]())
    message = cli.error("pull", "mmlu-pro", "--as", "b")
    assert (f"Come back in {when}" in message, "GITHUB_TOKEN" in message, stored()) == (True, True, [])
    assert len(set(github.downloads())) == len(github.downloads()) <= 5 + transfers.AT_ONCE
    first = {path for path in github.downloads() if path < path.partition("_m0")[0] + "_m05" and "_m0" in path}
    github.mend()
    assert auditor.pull("mmlu-pro", "b").board.models == MODELS
    assert (first.isdisjoint(github.downloads()), len(github.downloads())) == (True, MODELS - len(first))


@pytest.mark.parametrize("place", ["^/api/datasets/me/scores$", "/tree/", "/resolve/", "^/content/"])
def test_the_hubs_limit(hub, place):
    def fetch():
        return Repository("me/scores").files()[0].fetch()

    hub.fail(place, reply(429, {"RateLimit": '"api";r=0;t=200'}), times=1)
    with pytest.raises(RateLimitError, match="Come back in 4 minutes"):
        fetch()
    hub.fail(place, 429)
    with pytest.raises(RateLimitError):
        fetch()
    hub.mend()
    hub.fail(place, reply(429, {"RateLimit": '"api";r=0;t=3'}), times=1)
    assert fetch().read_bytes() == CSV


@pytest.mark.parametrize("place", ["^/api/.*o__b$", "o__b/tree/", "^/content/.*o__b"])
def test_a_limit_on_one_model_stops_the_whole_board(servers, cli, place):
    pull = "pull", "oll-v1", "--benchmark", "arc", "--best", 3, "--as", "b"
    serve_arc(servers).fail(place, reply(429, {"Retry-After": 200}))
    assert ("Come back in 4 minutes" in cli.error(*pull), stored()) == (True, [])
    servers.mend()
    servers.fail(place, 429, times=1)
    assert "Stored b@1: 3 models, 1,172 items." in cli(*pull)


def test_a_lasting_limit_is_news_once(servers):
    write("w.toml", f'[[board]]\nname = "b"\nsource = "{servers.url}/web/scores.csv"\n')
    kinds = []
    for seconds in (600, 300):
        servers.mend()
        servers.fail("scores", reply(429, {"Retry-After": seconds}))
        kinds.append([change.kind for change in auditor.check("w.toml").changes])
    assert kinds == [["check_failed"], []]


def test_the_token_goes_to_github_alone(github, hub, monkeypatch, tmp_path):
    monkeypatch.setenv("GITHUB_TOKEN", f" {TOKEN}\n")
    github.fail("_m03_", reply(302, {"Location": f"{hub.hub_url}/elsewhere"}))
    printed = str(auditor.pull("mmlu-pro", "b").to_dict())
    assert {(r.host, r.token) for r in github.seen} == {("other", f"Bearer {TOKEN}"), ("hub", None)}
    github.mend()
    github.web["scores.csv"] = CSV
    auditor.pull(f"{github.url}/web/scores.csv", "c")
    Repository("me/scores").files()[0].fetch()
    assert {request.token for request in github.seen} == {None}
    assert TOKEN not in printed
    assert not any(TOKEN.encode() in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())


@pytest.mark.parametrize("token", [f"{TOKEN}\nx", f"{TOKEN}é", TOKEN])
def test_a_bad_token_is_named_and_not_shown(github, cli, monkeypatch, token):
    monkeypatch.setenv("GITHUB_TOKEN", token)
    github.fail("^/api/", 401)
    message = cli.error("pull", "mmlu-pro", "--as", "b")
    assert ("GITHUB_TOKEN" in message, TOKEN in message) == (True, False)


def test_xets_two_bars_count_once(hub, monkeypatch):
    from huggingface_hub.utils._xet_progress_reporting import XetDownloadProgressReporter

    def download(*_, tqdm_class, **__):
        with XetDownloadProgressReporter(reconstruction_desc="", log_level=0, tqdm_class=tqdm_class) as bars:
            for done in (100, len(CSV)):
                sizes = dict.fromkeys(["total_bytes_completed", "total_transfer_bytes_completed", "total_bytes"], done)
                rates = dict.fromkeys(["total_bytes_completion_rate", "total_transfer_bytes_completion_rate"], 1)
                bars.update_progress(SimpleNamespace(**sizes, **rates))
        return write("scores.csv", CSV)

    monkeypatch.setattr("huggingface_hub.hf_hub_download", download)
    counts = []
    fetch_all(Repository("me/scores").files(), lambda done, due: counts.append((done, due)))
    assert counts == [(100, len(CSV)), (len(CSV), len(CSV))]


def started(*arguments, setup=""):
    # Tests that run as a background job inherit an ignored SIGINT.
    script = f"import signal; signal.signal(2, signal.default_int_handler)\n{setup}\nimport auditor.cli as c; c.run()"
    return subprocess.Popen([sys.executable, "-c", script, *arguments], stderr=subprocess.PIPE, text=True)


@pytest.mark.parametrize(
    ("source", "place", "number"),
    [
        ("mmlu-pro", "^/raw/", signal.SIGTERM),
        ("mmlu-pro", "^/raw/", signal.SIGINT),
        ("hf:me/scores", "/tree/", signal.SIGTERM),
        ("hf:me/scores", "^/content/", signal.SIGTERM),
    ],
)
def test_a_signal_ends_a_stalled_pull(github, hub, source, place, number, tmp_path):
    asked = Event()
    hub.fail(place, lambda *given: (asked.set(), STALLS["body"](*given)))
    with started("pull", source, "--as", "b") as process:
        try:
            assert asked.wait(120)
            process.send_signal(number)
            assert process.wait(5) == 128 + number
        finally:
            process.kill()
        assert process.stderr.read().endswith("Stopped.\n")
    assert (stored(), cached(tmp_path)) == ([], [])


def test_the_program_ends_well_with_transfers_left_behind(github):
    github.fail("^/raw/", STALLS["headers"])
    setup = "from auditor_adapters.net import transfers; transfers.STALL_SECONDS = 1.5"
    with started("pull", "mmlu-pro", "--as", "b", setup=setup) as process:
        assert ("made no real progress" in process.stderr.read(), process.wait()) == (True, 1)


def test_a_signal_ends_work_that_does_not_unwind():
    stuck = """
import auditor, hashlib, sys
def audit(*_, **__):
    print("working", file=sys.stderr, flush=True)
    hashlib.pbkdf2_hmac("sha512", b"", b"", 2**31 - 1)
import auditor.cli.commands
auditor.audit = audit
"""
    with started("audit", "mmlu-pro", setup=stuck) as process:
        try:
            assert process.stderr.readline() == "working\n"
            Event().wait(0.5)
            process.terminate()
            assert process.wait(5) == 128 + signal.SIGTERM
        finally:
            process.kill()
