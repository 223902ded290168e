"""Printing: results go to standard output, and everything else to standard error."""

import os
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

import click

from auditor.errors import AuditorError, OptionError
from auditor.render.context import warnings
from auditor.render.data import write_csv, write_json
from auditor.render.document import Document, printable
from auditor.render.figures import bytes_text
from auditor.render.markdown import to_markdown
from auditor.render.terminal import to_terminal
from auditor.results import Result
from auditor_adapters.provenance import Notice

Shown = TypeVar("Shown", bound=Result)


class Commands(click.Group):
    """Turns the API's errors into a message, with exit status 2 for wrong usage and otherwise 1."""

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except AuditorError as error:
            kind = click.UsageError if isinstance(error, OptionError) else click.ClickException
            raise kind(printable(str(error))) from error


def show(
    result: Shown,
    output_format: str,
    page: Callable[[Shown], Document],
    rows: tuple[Iterable[object], type],
    notices: Sequence[Notice] = (),
) -> None:
    """Print a result. CSV has its `rows` and no room for `notices`, which then go to standard error."""
    if output_format == "json":
        write_json(result, sys.stdout)
    elif output_format == "csv":
        write_csv(*rows, sys.stdout)
        echo([warnings(notices)], err=True)
    elif output_format == "markdown":
        click.echo(to_markdown(page(result)), nl=False)
    else:
        echo(page(result))


def echo(page: Document, *, err: bool = False) -> None:
    width = max(shutil.get_terminal_size().columns, 40)
    click.echo(to_terminal(page, width), nl=False, err=err, color=False if os.environ.get("NO_COLOR") else None)


@contextmanager
def download_bar() -> Iterator[Callable[[int, int], None]]:
    """A bar on a terminal, from the first byte that is downloaded. A log gets one line."""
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
