"""Showing long work on standard error: a bar on a terminal, and one line in a log."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event, Thread

import click

from auditor.output.numbers import bytes_text
from auditor.output.page import printable
from auditor_adapters.support.progress import Display, Stage

# A command that ends sooner than this shows nothing.
TERMINAL_SECONDS, LOG_SECONDS = 1.0, 5.0
TICK_SECONDS = 0.2


def stage_display() -> Display:
    on_terminal = sys.stderr.isatty()
    silent_until = time.monotonic() + (TERMINAL_SECONDS if on_terminal else LOG_SECONDS)

    @contextmanager
    def display(stage: Stage) -> Iterator[None]:
        done = Event()

        def draw() -> None:
            # A download shows from its start.
            if stage.size is None and done.wait(max(silent_until - time.monotonic(), TICK_SECONDS)):
                return
            if on_terminal:
                _draw_bar(stage, done)
            else:
                click.echo(f"{printable(stage.what)}{f' {bytes_text(stage.size)}' if stage.size else ''}.", err=True)

        # A thread, since the work spends seconds at a time inside DuckDB and NumPy.
        drawing = Thread(target=draw)
        drawing.start()
        try:
            yield
        finally:
            done.set()
            drawing.join()

    return display


def _draw_bar(stage: Stage, done: Event) -> None:
    from rich import progress
    from rich.console import Console

    if stage.size:
        figures = [progress.DownloadColumn(), progress.TimeRemainingColumn()]
    else:
        figures = [progress.TaskProgressColumn(), progress.TimeElapsedColumn()]
    columns, total = [progress.TextColumn("{task.description}", markup=False), progress.BarColumn()], stage.size or 1
    with progress.Progress(
        *columns, *figures, console=Console(stderr=True), transient=True, redirect_stdout=False
    ) as bar:
        task = bar.add_task(printable(stage.what), total=None)
        while not done.wait(TICK_SECONDS):
            if (share := stage.share()) is not None:
                bar.update(task, total=total, completed=min(share, 0.99) * total)
