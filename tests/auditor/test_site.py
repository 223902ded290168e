"""A site: what it says of its boards, of a watchlist, and what it calls their files."""

import csv
import json
import re
from html import unescape
from pathlib import Path
from xml.etree import ElementTree

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import auditor
from auditor.output.badges import to_badge
from auditor.workflows.site.names import board_names, files_of
from tests.boards import random_board, table, wins, write

WATCHLIST = """
[[board]]
name = "first"
source = "private/first.csv"
[[board.claim]]
model = "A"
beats = "B"

[[board]]
name = "second"
source = "private/second.csv"
"""


def words(name):
    page = re.sub(r"(?s)<(script|style)>.*?</\1>", "", Path(name).read_text())
    return " ".join(unescape(re.sub(r"<[^>]+>", " ", page)).split())


def badge(name):
    return ElementTree.parse(name).getroot().get("aria-label")


def rows(name):
    return list(csv.DictReader(Path(name).read_text().splitlines()))


def right(share):
    return [1] * share + [0] * (400 - share)


def test_a_row_and_the_data_say_what_the_audit_says(cli):
    write("steps.csv", table({"top": right(360), "mid": right(200), "next": right(199), "low": right(40)}))
    write("level.csv", wins(11, 10, 100))
    found = cli.json("site", "steps.csv", "level.csv", "--top", 3, "-o", "out")
    steps, level = found["boards"]
    assert [(b["could_be_first"], b["real_gaps"], b["gaps"]) for b in (steps, level)] == [(1, 1, 2), (2, 0, 1)]
    audit = cli.json("audit", "steps.csv", "--top", 3)
    assert json.loads(Path("out/steps.json").read_text()) == audit
    assert steps["mde"] == audit["summary"]["mde"]
    assert Path("out/steps.csv").read_text() == cli("audit", "steps.csv", "--top", 3, "--format", "csv")
    assert [row["model"] for row in rows("out/steps.models.csv")] == ["top", "mid", "next", "low"]
    index = words("out/index.html")
    assert "First place is settled on 1 of 2 boards. Of 3 gaps between neighbours at the top, 1 is real." in index
    assert "Could be first A or B" in index
    assert badge("out/steps.svg") == "steps: 1 of 2 top gaps real"
    assert "[![Which ranks are real?](steps.svg)](steps.html)" in words("out/steps.html")


def test_a_board_of_any_kind_has_a_row():
    votes = pd.DataFrame({"model_a": "a", "model_b": "b", "winner": ["model_a"] * 150 + ["model_b"] * 50})
    published = pd.DataFrame({"model": ["a", "b"], "score": [0.56, 0.50], "n": 400})
    several = pd.concat([wins(40, 2, 100).assign(benchmark=name) for name in "xy"])
    made = auditor.site([votes, published, several, wins(2, 0, 3)], "out")
    assert [board.benchmark for board in made.boards][2] == "overall"
    assert [badge(f"out/table-{number}.svg").partition(": ")[2] for number in (1, 2, 3, 4)] == [
        "1 of 1 top gaps real",
        "0 of 1 top gaps real, 1 not known",
        "1 of 1 top gaps real",
        "too few items to tell",
    ]
    index = words("out/index.html")
    assert all(said in index for said in ("first (rating points)", "first (points)", "points at worst", "200 votes"))


def test_a_lead_against_the_ranking_is_not_counted_as_real():
    board = table({"ranked first": [0] * 100 + [1] * 900, "better": [1] * 60 + [0] * 40 + [None] * 900})
    [row] = auditor.site(board, "out").boards
    assert [(pair.call, pair.reversed) for pair in auditor.audit(board).pairs] == [("real", True)]
    assert row.real_gaps == 0
    assert "1 real but reversed" in words("out/index.html")


def test_a_lead_that_may_be_the_luck_of_seeds_is_not_counted_as_real():
    shares = {"a": (390, 150, 380), "b": (160, 300, 170)}
    runs = [table({model: right(share)}).assign(run=run) for model in shares for run, share in enumerate(shares[model])]
    assert auditor.audit(pd.concat(runs)).pairs[0].call == "real_here"
    assert auditor.site(pd.concat(runs), "out").boards[0].real_gaps == 0
    assert "First place is not settled." in words("out/index.html")


def test_with_no_target_it_has_the_shipped_boards(monkeypatch):
    monkeypatch.setattr("auditor.workflows.site.build.shipped", lambda: {"aider-polyglot": None})
    [board] = auditor.site(top=3).boards
    assert (board.name, board.taken_at, board.page) == ("aider-polyglot", "2025-10", "aider-polyglot.html")
    assert "Aider-AI/aider" in words("site/index.html")


@pytest.fixture
def watchlist():
    write("private/first.csv", wins(60, 5, 200))
    write("private/second.csv", wins(5, 5, 50))
    return write("watch.toml", WATCHLIST)


def test_a_watchlist_gives_claims_history_and_changes_that_outlast_their_check(cli, watchlist):
    cli("site", watchlist, "-o", "out")
    assert "Supported: A beats B" in words("out/index.html")
    write("private/second.csv", wins(5, 5, 60))
    assert "10 items were added" in cli("check", watchlist)
    assert cli("site", watchlist, "-o", "out", "--quiet") == ""
    assert "10 items were added" in words("out/index.html")
    assert re.search(
        r"10 items were added.* History snapshot .* 2 \S+ \S+ 2 60 1 \S+ \S+ 2 50", words("out/second.html")
    )
    write("private/first.csv", wins(5, 60, 200))
    assert "is refuted" in cli.run("site", watchlist, "-o", "out", "--quiet", status=3).stdout
    assert "Refuted: A beats B" in words("out/first.html")
    assert re.search(r"1 claim is refuted, on first.* 1 claim refuted .* Claims", words("out/index.html"))
    assert [path.name for path in Path("out").iterdir() if str(Path.cwd()) in path.read_text()] == []


@pytest.mark.parametrize("broken", [None, "model,item,score\nalone,1,1\n"], ids=["gone", "one model"])
def test_a_board_that_fails_keeps_its_last_page_and_the_others_go_on(cli, watchlist, broken):
    cli("site", watchlist, "-o", "out")
    before = Path("out/first.json").read_text()
    Path("private/first.csv").write_text(broken) if broken else Path("private/first.csv").unlink()
    write("private/second.csv", wins(5, 5, 60))
    # A workflow starts with no folder.
    for folder in ("out", "fresh"):
        reason = cli.run("site", watchlist, "-o", folder, status=1).stderr.removeprefix("Error: first: ").strip()
        assert Path(folder, "first.json").read_text() == before
        assert all(said in words(f"{folder}/first.html") for said in ("Stale: ", "Supported: A beats B"))
        assert "first stale" in words(f"{folder}/index.html")
        assert "if its last check failed" in words(f"{folder}/index.html")
        assert badge(f"{folder}/first.svg").endswith("(stale)")
        assert "60 items" in words(f"{folder}/second.html")
        assert "Stale" not in words(f"{folder}/second.html")
        assert reason and reason not in words(f"{folder}/index.html") + words(f"{folder}/first.html")
    write("private/first.csv", wins(60, 5, 200))
    assert [board.stale for board in auditor.site(watchlist, "out").boards] == [False, False]
    assert "stale" not in words("out/index.html")


def test_a_board_that_never_passed_has_a_row_and_no_page(watchlist):
    Path("private/first.csv").unlink()
    made = auditor.site(watchlist, "out")
    assert (made.exit_status, [board.page for board in made.boards]) == (1, [None, "second.html"])
    assert "first could not be checked" in words("out/index.html")
    assert "first.html" not in Path("out/index.html").read_text()


def test_what_is_refused_writes_and_checks_nothing(cli, watchlist):
    assert "only target" in cli.error("site", watchlist, "private/first.csv", status=2)
    assert "Leave out --top" in cli.error("site", watchlist, "--top", 3, status=2)
    assert "only a watchlist" in cli.error("site", "private/first.csv", "--strict", status=2)
    assert "name of a folder" in cli.error("site", watchlist, "-o", "", status=2)
    assert "Give each once" in cli.error("site", "private/first.csv", "./private/first.csv")
    assert "no file or board" in cli.error("site", "private/first.csv", "absent.csv")
    assert "is a file" in cli.error("site", watchlist, "-o", watchlist)
    assert "cannot run inside it" in cli.error("site", watchlist, "-o", ".")
    assert sorted(path.name for path in Path().iterdir()) == ["private", "watch.toml"]
    assert [board.name for board in auditor.boards().boards if board.kind == "stored"] == []


def test_boards_with_awkward_names_each_get_their_own_files():
    names = ["CON", "Nightly", "nightly", "index", "数学" * 150]
    write("s.csv", wins(5, 5, 20))
    listed = write("w.toml", "".join(f'[[board]]\nname = "{name}"\nsource = "s.csv"\n' for name in names))
    made = auditor.site(listed, "out")
    assert len({path.name.casefold() for path in Path("out").iterdir()}) == 5 * len(names) + 2
    for name, board in zip(names, made.boards, strict=True):
        assert f"<h1>{name}</h1>" in Path("out", board.page).read_text()
    with pytest.raises(auditor.InputError, match="cannot name a board"):
        auditor.site(write("w.toml", '[[board]]\nname = "../x"\nsource = "s.csv"'))


def test_files_of_one_name_are_told_apart_by_their_folders():
    paths = [write(path, "") for path in ("a/s.csv", "b/s.csv", "b/t.csv", "b/t.tsv", "b/u.csv")]
    assert board_names([*paths, "b/../a", "u"]) == ["a/s.csv", "b/s.csv", "t.csv", "t.tsv", "u.csv", "a", "u"]


NAMES = st.one_of(
    st.sampled_from(["../x", "..", "/", "", "CON", "nul", "com1", "index", "404", "a\\b", "_a"]), st.text()
)


@given(NAMES, NAMES)
def test_any_name_gives_plain_file_names_of_its_own(name, other):
    for file in files_of(name):
        assert re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,70}(\.models)?\.[a-z]+", file)
        assert file.partition(".")[0] not in ("con", "nul", "com1", "index", "404")
    assert name == other or set(files_of(name)).isdisjoint(files_of(other))
    assert name.swapcase() == name or set(files_of(name)).isdisjoint(files_of(name.swapcase()))


@given(st.one_of(st.sampled_from(['"><script>alert(1)</script>', "]]>&amp;\x00\uffff\ud800"]), st.text()))
def test_any_name_stays_text_in_a_badge(name):
    picture = ElementTree.fromstring(to_badge(name, name))
    assert {part.tag.partition("}")[2] for part in picture.iter()} == {"svg", "title", "clipPath", "rect", "g", "text"}
    assert not name.isprintable() or picture.get("aria-label") == f"{name}: {name}"


def test_an_earlier_snapshots_history_ends_there():
    for seed in range(3):
        auditor.pull(random_board(seed, models=2, items=20 + seed), "b")
    [board] = auditor.site("b@2", "out").boards
    assert re.search(r"History snapshot taken \(UTC\) models items 2 \S+ \S+ 2 21 1 ", words(f"out/{board.page}"))


def test_a_board_keeps_its_caveat_beside_another_of_its_title():
    auditor.export(wins(30, 5, 100).rename(columns={"score": "loss"}), "a.tally", title="Quiz", score_column="loss")
    auditor.export(wins(30, 5, 100), "b.tally", title="Quiz")
    assert "Take care with Quiz: lower may be better." in str(auditor.site(["a.tally", "b.tally"], "out"))
