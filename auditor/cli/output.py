"""Printing: results go to standard output, and everything else to standard error."""

import os
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import nullcontext

import click

from auditor.analyses.audit.records import PairResult
from auditor.analyses.audit.result import PairStream
from auditor.cli.pipes import reader_left
from auditor.output.data import write_batches, write_csv, write_json
from auditor.output.markdown import to_markdown
from auditor.output.page import Page, warnings
from auditor.output.result import Batch, Result
from auditor.output.terminal import to_terminal
from auditor_adapters.support.progress import counting, displayed_by


def show(result: Result, output_format: str = "table") -> None:
    if output_format == "json":
        write_json(result, sys.stdout)
    elif output_format == "csv":
        rows = result.csv_rows()
        write_csv(rows, sys.stdout)
        echo([warnings(rows.warnings)], err=True)
    elif output_format == "markdown":
        click.echo(to_markdown(result.page()), nl=False)
    else:
        echo(result.page())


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
    width = max(shutil.get_terminal_size().columns, 40)
    click.echo(to_terminal(page, width), nl=False, err=err, color=False if os.environ.get("NO_COLOR") else None)
