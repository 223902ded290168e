"""Printing: results go to standard output, and everything else to standard error."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import nullcontext

import click

from auditor.analyses.audit.records import PairResult
from auditor.analyses.audit.result import PairStream
from auditor.cli.pipes import reader_left
from auditor.output.data import write_batches, write_csv, write_json
from auditor.output.page import Page, printable, warnings
from auditor.output.result import Batch, Result
from auditor.output.terminal import terminal_width, to_terminal
from auditor.workflows.site.result import Site
from auditor.workflows.watch.results import Check
from auditor_adapters.support.progress import counting, displayed_by


def show(result: Result, output_format: str = "table", *, details: bool = False, rows: str | None = None) -> None:
    if output_format == "json":
        write_json(result, sys.stdout)
    elif output_format == "csv":
        chosen = result.model_rows() if rows == "models" else result.csv_rows()
        write_csv(chosen, sys.stdout)
        echo([warnings(chosen.warnings)], err=True)
    elif output_format == "latex":
        click.echo(result.text("latex"), nl=False)
        echo([warnings(result.model_rows().warnings)], err=True)
    elif output_format == "markdown":
        click.echo(result.text("markdown", details=details), nl=False)
    else:
        echo(result.details() if details else result.page())


def show_stream(pairs: PairStream) -> None:
    """Print each batch as CSV as soon as it is computed."""

    def counted(advance: Callable[[int], None]) -> Iterator[Batch]:
        for batch in pairs.batches:
            yield batch
            if reader_left():
                return
            advance(len(batch["a"]))

    # On a terminal the rows themselves show the progress, and a bar would be drawn among them.
    hidden = displayed_by(None) if sys.stdout.isatty() else nullcontext()
    with hidden, counting(f"Writing {pairs.size:,} pairs", pairs.size) as advance:
        write_batches(counted(advance), PairResult, sys.stdout)
    echo([warnings(pairs.warnings)], err=True)


def echo(page: Page, *, err: bool = False) -> None:
    color = False if os.environ.get("NO_COLOR") else None
    click.echo(to_terminal(page, terminal_width()), nl=False, err=err, color=color)


def end_check(result: Check | Site, output_format: str, *, shown: bool) -> None:
    """A failure or a warning is always shown."""
    errors = [printable(f"Error: {board.name}: {board.error}") for board in result.boards if board.error]
    if shown or result.warnings or errors:
        show(result, output_format)
    for error in errors:
        click.echo(error, err=True)
    sys.exit(result.exit_status)
