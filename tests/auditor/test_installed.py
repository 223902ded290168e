"""The program as a shell meets it: help, completion, colour, pipes, signals and progress."""

import os
import pty
import re
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from threading import Event

import duckdb
import pytest
from click.testing import CliRunner

from auditor.cli import progress
from auditor.cli.commands import main
from auditor.cli.group import OUT_OF_MEMORY
from auditor_adapters.core.scores import Scores
from auditor_adapters.support.progress import displayed_by, stage
from tests.boards import random_board, wins, write

AUDITOR = Path(sys.executable).with_name("auditor")
# Only a program that hangs meets this.
PATIENCE = 120


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    """The temporary folder of the programs that a test starts."""
    folder = tmp_path / "scratch"
    folder.mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("PATH", f"{AUDITOR.parent}{os.pathsep}{os.environ['PATH']}")
    for name in ("NO_COLOR", "FORCE_COLOR", "PYTHONUNBUFFERED"):
        monkeypatch.delenv(name, raising=False)
    return folder


def run(*command, **how):
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.run(command, text=True, timeout=PATIENCE, **(streams | how))


def after(setup):
    """The program, started after some code, and never slow enough to log its stages."""
    start = "from auditor.cli import progress, run\nprogress.LOG_SECONDS = 3600\nrun()"
    return sys.executable, "-c", f"import os, signal, threading\n{setup}\n{start}"


def on_terminal(*command):
    ours, theirs = pty.openpty()
    with subprocess.Popen(command, stdout=theirs, stderr=theirs) as program, os.fdopen(ours, "rb", 0) as screen:
        os.close(theirs)
        shown = b""
        # Linux ends a terminal's output with an error.
        with suppress(OSError):
            while more := screen.read(65536):
                shown += more
    assert program.returncode == 0, shown
    return shown.decode()


def test_the_version_is_the_packages():
    assert run(AUDITOR, "--version").stdout == f"auditor, version {version('leaderboard-auditor')}\n"


@pytest.mark.parametrize("name", main.commands)
def test_each_commands_help_has_an_example(cli, name):
    assert re.search(rf"Examples?:\n +auditor {name}\b", cli(name, "--help"))


@pytest.mark.parametrize("arguments", ["--help", "--version", "compare --help"])
def test_help_imports_no_heavy_library(arguments):
    log = run(sys.executable, "-X", "importtime", AUDITOR, *arguments.split(), check=True).stderr
    imported = {line.split()[-1] for line in log.splitlines()}
    assert "click" in imported
    assert not imported & {"datasets", "duckdb", "httpx", "matplotlib", "numpy", "pandas", "pyarrow", "scipy"}


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("au", "plain,audit"),
        ("audit s.csv --format j", "plain,json"),
        ("audit s.csv --min", "plain,--min-gap"),
        ("audit sc", "file,sc"),
        ("audit a.csv sc", "file,sc"),
        ("pair sc", "file,sc"),
        ("pull sc", "file,sc"),
        ("check wa", "file,wa"),
        ("report s.csv -o pa", "file,pa"),
        ("compare s.csv --labels sh", "file,sh"),
    ],
)
def test_what_completion_offers(typed, offered):
    asked = {"_AUDITOR_COMPLETE": "bash_complete", "COMP_WORDS": f"auditor {typed}"}
    result = CliRunner().invoke(main, prog_name="auditor", env=asked | {"COMP_CWORD": str(len(typed.split()))})
    assert result.stdout.split() == [offered]


@pytest.mark.parametrize(
    ("shell", "script", "expected"),
    [
        (
            "bash",
            'eval "$(_AUDITOR_COMPLETE=bash_source auditor)"; COMP_WORDS=(auditor au); COMP_CWORD=1; '
            "_auditor_completion auditor; echo $COMPREPLY",
            "audit",
        ),
        (
            "zsh",
            'autoload compinit; compinit -uD; eval "$(_AUDITOR_COMPLETE=zsh_source auditor)"; echo $_comps[auditor]',
            "_auditor_completion",
        ),
        ("fish", "_AUDITOR_COMPLETE=fish_source auditor | source; complete -C 'auditor audit sc'", "scores.csv"),
    ],
    ids=["bash", "zsh", "fish"],
)
def test_shells_take_the_completion_script(shell, script, expected):
    if not shutil.which(shell):
        pytest.skip(f"needs {shell}")
    write("scores.csv", "")
    done = run(shell, "-c", script)
    assert done.stdout.split()[:1] == [expected], done.stderr


def test_no_color_is_obeyed(monkeypatch):
    assert "\x1b[" in on_terminal(AUDITOR, "boards")
    monkeypatch.setenv("NO_COLOR", "1")
    plain = on_terminal(AUDITOR, "boards")
    assert "mmlu-pro" in plain
    assert "\x1b" not in plain


@pytest.fixture
def closed_pipe():
    reading, writing = os.pipe()
    os.close(reading)
    yield writing
    os.close(writing)


@pytest.mark.parametrize(
    "arguments", ["--help", "audit s.csv", "audit s.csv --format json", "audit s.csv --pairs all --format csv"]
)
def test_a_closed_pipe_is_no_error(closed_pipe, scratch, arguments):
    write("s.csv", wins(60, 20, 400))
    done = run(*after(""), *arguments.split(), stdout=closed_pipe)
    assert done.returncode == 0
    assert not re.search("Error|Traceback|pipe", done.stderr)
    assert not list(scratch.iterdir())


def test_a_closed_pipe_does_not_pass_a_failed_gate(closed_pipe):
    write("s.csv", wins(60, 20, 400))
    done = run(AUDITOR, "pair", "s.csv", "B", "A", "--require", "better", stdout=closed_pipe, stderr=closed_pipe)
    assert done.returncode == 3


def test_streaming_ends_when_its_reader_leaves(closed_pipe):
    endless = """
import auditor, itertools, types
pairs = auditor.stream_pairs("mmlu-pro")
batches = itertools.repeat(next(iter(pairs.batches)))
auditor.stream_pairs = lambda *_, **__: types.SimpleNamespace(batches=batches, size=1, warnings=())
"""
    done = run(*after(endless), "audit", "mmlu-pro", "--format", "csv", stdout=closed_pipe)
    assert (done.returncode, done.stderr) == (0, "")


# Each sends the signal from inside the work. The first query never ends by itself.
IN_DUCKDB = """
from auditor_adapters.core.scores import Scores
def add(self, *_, **__):
    assert self.folder.parent.samefile(os.environ["TMPDIR"])
    threading.Timer(0.2, os.kill, [os.getpid(), {number}]).start()
    self.fetch("select sum(hash(range)) from range(1000000000000000)")
Scores.add = add
"""
IN_A_THREAD = """
from auditor.rankings import families
families.BLOCK = 2
from concurrent.futures import ThreadPoolExecutor
submit, once = ThreadPoolExecutor.submit, threading.Lock()
def signalling(work, *arguments):
    if once.acquire(blocking=False):
        os.kill(os.getpid(), {number})
    return work(*arguments)
ThreadPoolExecutor.submit = lambda pool, *job: submit(pool, signalling, *job)
"""
BLAMED_ON_THE_FILE = """
import duckdb
from auditor_adapters.core.scores import Scores
def add(*_, **__):
    try:
        signal.raise_signal({number})
    except KeyboardInterrupt:
        pass
    raise duckdb.InterruptException("INTERRUPT Error: Interrupted!")
Scores.add = add
"""


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM], ids=["SIGINT", "SIGTERM"])
@pytest.mark.parametrize("place", [IN_DUCKDB, IN_A_THREAD, BLAMED_ON_THE_FILE], ids=["duckdb", "thread", "blamed"])
def test_a_signal_stops_the_work_cleanly(scratch, place, number):
    write("s.csv", random_board(1))
    # Tests that run as a background job inherit an ignored SIGINT.
    setup = "signal.signal(signal.SIGINT, signal.default_int_handler)" + place.format(number=int(number))
    done = run(*after(setup), "audit", "s.csv")
    assert (done.returncode, done.stdout, done.stderr) == (128 + number, "", "\nStopped.\n")
    assert not list(scratch.iterdir())


@pytest.mark.parametrize("kind", [MemoryError, duckdb.OutOfMemoryException])
@pytest.mark.parametrize("step", ["add", "__init__"])
def test_running_out_of_memory_is_one_line(cli, monkeypatch, kind, step):
    def fail(*arguments, **options):
        raise kind("Out of Memory Error: failed to allocate")

    monkeypatch.setattr(Scores, step, fail)
    assert cli.error("audit", write("s.csv", random_board(1))) == f"Error: {OUT_OF_MEMORY}\n"


def test_quick_work_shows_no_progress(capsys):
    with displayed_by(progress.stage_display()), stage("Reading s.csv"):
        pass
    assert capsys.readouterr() == ("", "")


def test_long_work_is_one_line_in_a_log(monkeypatch):
    lines, logged = [], Event()
    monkeypatch.setattr(progress, "LOG_SECONDS", 0)
    monkeypatch.setattr("click.echo", lambda line, err: (lines.append((line, err)), logged.set()))
    with displayed_by(progress.stage_display()), stage("Reading s.csv"), stage("A part of it"):
        assert logged.wait(PATIENCE)
    assert lines == [("Reading s.csv.", True)]


def test_long_work_is_a_bar_on_a_terminal():
    script = """
import threading
from auditor.cli import progress
progress.TERMINAL_SECONDS, asked = 0, threading.Event()
with progress.stage_display()(progress.Stage("Reading [red].csv", lambda: asked.set() or 0.5)):
    asked.wait(120)
"""
    shown = on_terminal(sys.executable, "-c", script)
    assert "Reading [red].csv" in shown
    assert "50%" in shown
    hide_cursor, show_cursor, erase_line = "\x1b[?25l", "\x1b[?25h", "\x1b[2K"
    assert shown.rindex(show_cursor) > shown.rindex(hide_cursor)
    assert shown.endswith(erase_line)
