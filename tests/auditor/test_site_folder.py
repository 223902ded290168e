"""A site's folder is replaced whole or not at all, and loses nothing that the site did not write."""

import errno
import itertools
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import auditor
from auditor.workflows.site import folder
from auditor.workflows.site.folder import WRITTEN, replace_folder
from tests.boards import wins, write

OLD = {"index.html": b"old", "kept.html": b"old", "dropped.html": b"old"}
NEW = {"index.html": b"new", "kept.html": b"new", "added.html": b"new"}
THEIRS = {"CNAME": b"example.org", ".git/HEAD": b"ref", "notes/index.html": b"mine"}
# Dies, with no unwinding, just before its nth step on the disk. It prints n and waits while the test looks.
KILLED = f"""
import itertools, os, sys
from pathlib import Path
from auditor.workflows.site import folder
if sys.argv[1] == "two steps":
    folder._exchange = lambda *_: False
def die(event, _):
    if event in ("open", "os.rename", "os.remove", "os.rmdir", "os.mkdir", "os.link") and next(steps) == last:
        os._exit(9)
for line in sys.stdin:
    steps, last = itertools.count(), int(line)
    if not os.fork():
        sys.addaudithook(die)
        folder.replace_folder(Path("www/site").absolute(), {NEW})
        os._exit(0)
    print(os.waitstatus_to_exitcode(os.wait()[1]), flush=True)
"""


def held(site):
    files = (path for path in site.rglob("*") if path.is_file() and path.name != WRITTEN)
    return {path.relative_to(site).as_posix(): path.read_bytes() for path in files}


def old_site():
    site = Path("www/site").absolute()
    replace_folder(site, OLD)
    for name, content in THEIRS.items():
        write(site / name, content.decode())
    return site


@pytest.fixture
def site():
    return old_site()


@pytest.mark.parametrize("lacks", ["nothing", "exchange", "links"])
def test_a_users_files_stay_and_a_dropped_boards_go(site, monkeypatch, lacks):
    def refuse(*_):
        raise OSError(errno.EPERM, "not permitted")

    if lacks == "exchange":
        monkeypatch.setattr(folder, "_exchange", lambda *_: False)
    if lacks == "links":
        monkeypatch.setattr(os, "link", refuse)
    (site / "empty").mkdir()
    (site / "elsewhere").symlink_to(Path(write("outside/file", "x")).parent.absolute())
    (site / "dangling").symlink_to("nowhere")
    site.chmod(0o750)
    assert replace_folder(site, NEW) == []
    assert (site / "elsewhere").readlink() == Path("outside").absolute()
    (site / "elsewhere").unlink()
    assert held(site) == NEW | THEIRS
    assert [(site / "empty").is_dir(), (site / "dangling").is_symlink(), Path("outside/file").exists()] == [True] * 3
    assert (site.stat().st_mode & 0o777, list(site.parent.iterdir())) == (0o750, [site])


@pytest.mark.parametrize("how", ["one step", "two steps"])
def test_a_kill_at_any_step_leaves_a_whole_site_and_the_next_run_mends_the_rest(how):
    seen = set()
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-W", "ignore", "-c", KILLED, how], **pipes) as child:
        for step in itertools.count():
            site = old_site()
            print(step, file=child.stdin, flush=True)
            status = int(child.stdout.readline())
            state = [OLD | THEIRS, NEW | THEIRS, {}].index(held(site))
            seen.add((status, ["old", "new", "absent"][state]))
            assert replace_folder(site, OLD) == []
            assert (held(site), list(site.parent.iterdir())) == (OLD | THEIRS, [site])
            shutil.rmtree(site)
            if status == 0:
                break
    exchanges = how == "one step" and folder._exchange(Path(write("a/x", "")).parent, Path(write("b/x", "")).parent)
    assert seen == {(9, "old"), (9, "new"), (0, "new"), *[(9, "absent")] * (not exchanges)}


def test_a_full_disk_changes_nothing(site, monkeypatch):
    def full(path, mode="r", *rest, opened=Path.open, **more):
        if path.name == "added.html":
            raise OSError(errno.ENOSPC, "No space left on device")
        return opened(path, mode, *rest, **more)

    monkeypatch.setattr(Path, "open", full)
    with pytest.raises(auditor.InputError, match=r"is as it was.*No space"):
        replace_folder(site, NEW)
    assert (held(site), list(site.parent.iterdir())) == (OLD | THEIRS, [site])


def test_what_a_user_saves_during_the_change_is_not_lost(site, monkeypatch):
    def late(*paths, exchange=folder._exchange):
        write(site / "notes/late.txt", "late")
        (site / "CNAME").unlink()
        write(site / "CNAME", "saved again")
        return exchange(*paths)

    monkeypatch.setattr(folder, "_exchange", late)
    [warning] = replace_folder(site, NEW)
    [left] = set(site.parent.iterdir()) - {site}
    assert (warning.code, str(left) in warning.message) == ("site_leftover", True)
    assert (held(site), held(left)) == (NEW | THEIRS | {"notes/late.txt": b"late"}, {"CNAME": b"saved again"})


@pytest.mark.parametrize("name", ["kept.html", "added.html", "Added.HTML", "added.html/inside", WRITTEN])
def test_a_file_that_it_did_not_write_is_never_replaced(site, name):
    write(site / name, "mine")
    before = held(site)
    with pytest.raises(auditor.InputError, match="did not write"):
        replace_folder(site, NEW)
    assert (held(site), (site / name).read_text()) == (before, "mine")


def test_a_dropped_page_that_was_edited_stays(site):
    write(site / "dropped.html", "edited")
    replace_folder(site, NEW)
    assert held(site) == NEW | THEIRS | {"dropped.html": b"edited"}


def test_the_list_cannot_name_a_file_outside(site):
    outside = Path(write("www/x", "old"))
    (site / WRITTEN).write_text((site / WRITTEN).read_text().replace("dropped.html", "../x"))
    replace_folder(site, NEW)
    assert outside.exists()


def test_a_folder_that_is_not_a_site(cli, monkeypatch):
    board = write("s.csv", wins(5, 5, 20))
    write("theirs/index.html", "mine")
    assert "holds index.html" in cli.error("site", board, "-o", "theirs")
    assert held(Path("theirs")) == {"index.html": b"mine"}
    Path("theirs/index.html").rename("theirs/about.html")
    with monkeypatch.context() as patch:
        patch.setattr(folder, "MOST_ADOPTED", 0)
        assert "and no site" in cli.error("site", board, "-o", "theirs")
    Path("link").symlink_to("theirs")
    cli("site", board, "-o", "link")
    cli("site", write("t.csv", wins(5, 5, 20)), "-o", "link")
    assert Path("link").is_symlink()
    assert set(held(Path("theirs"))) == {
        "about.html",
        "index.html",
        "t.html",
        "t.json",
        "t.csv",
        "t.models.csv",
        "t.svg",
    }
