"""Showing long work on standard error: a bar on a terminal, and one line in a log."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Event, Thread

import click

from auditor.output.numbers import bytes_text
from auditor.output.page import printable
from auditor_adapters.support.progress import Display, Share

# A command that ends sooner than this shows nothing.
TERMINAL_SECONDS, LOG_SECONDS = 1.0, 5.0
TICK_SECONDS = 0.2


def stage_display() -> Display:
    on_terminal = sys.stderr.isatty()
    silent_until = time.monotonic() + (TERMINAL_SECONDS if on_terminal else LOG_SECONDS)

    @contextmanager
    def display(what: str, share: Share) -> Iterator[None]:
        done = Event()

        def draw() -> None:
            if done.wait(max(silent_until - time.monotonic(), TICK_SECONDS)):
                return
            if on_terminal:
                _draw_bar(printable(what), share, done)
            else:
                click.echo(f"{printable(what)}.", err=True)

        # A thread, since the work spends seconds at a time inside DuckDB and NumPy.
        drawing = Thread(target=draw)
        drawing.start()
        try:
            yield
        finally:
            done.set()
            drawing.join()

    return display


def _draw_bar(what: str, share: Share, done: Event) -> None:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn(), TimeElapsedColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(what, total=None)
        while not done.wait(TICK_SECONDS):
            if (completed := share()) is not None:
                bar.update(task, total=1, completed=min(completed, 0.99))


@contextmanager
def download_bar() -> Iterator[Callable[[int, int], None]]:
    """It starts with the first byte that is downloaded."""
    from rich.console import Console
    from rich.progress import BarColumn, DownloadColumn, Progress, TimeRemainingColumn

    console = Console(stderr=True)
    bar = Progress("Downloading", BarColumn(), DownloadColumn(), TimeRemainingColumn(), console=console, transient=True)
    task, started = bar.add_task(""), False

    def advance(done: int, due: int) -> None:
        nonlocal started
        if not started and console.is_terminal:
            bar.start()
        elif not started:
            click.echo(f"Downloading {bytes_text(due)}.", err=True)
        started = True
        bar.update(task, completed=done, total=due)

    try:
        yield advance
    finally:
        if bar.live.is_started:
            bar.stop()
