"""The commands that follow boards over time."""

import sys
from pathlib import Path
from typing import Any, get_args

import click

import auditor
from auditor.cli import flags
from auditor.cli.output import echo, show
from auditor.output.page import Bullets, Lines, printable
from auditor.workflows.watch.schedule_result import Scheduler
from auditor_adapters.support.names import count

strict = click.option("--strict", is_flag=True, help="Let an undecided claim fail too.")


@click.command()
@click.argument("name")
@click.option("--pair", nargs=2, metavar="A B", help="Follow the lead of A over B through the snapshots.")
@flags.output_format
@flags.of(auditor.history)
def history(name: str, output_format: str, **options: Any) -> None:
    """How did a stored board change?

    With --pair, the statistical options and --benchmark apply to its lead.

    \b
    Examples:
      auditor history nightly
      auditor history nightly --pair candidate baseline
    """
    result = auditor.history(name, **options)
    show(result, output_format)


@click.command()
@click.argument("name")
@click.option("-y", "--yes", is_flag=True, help="Do not ask.")
@flags.of(auditor.remove)
def remove(name: str, yes: bool, db: str | None) -> None:
    """Delete a stored board, with all its snapshots.

    \b
    Example:
      auditor remove nightly
    """
    snapshots = count(len(auditor.history(name, db=db).snapshots), "snapshot")
    if not yes:
        click.confirm(f"Delete {printable(name)} and its {snapshots} for good?", abort=True, err=True)
    echo([Lines([f"Removed {auditor.remove(name, db=db).name} and its {snapshots}."])])


@click.command()
@click.argument("watchlist", type=flags.PATH)
@strict
@click.option("--quiet", is_flag=True, help="Print nothing unless something changed or failed.")
@flags.output_format
@flags.of(auditor.check)
def check(watchlist: str, strict: bool, quiet: bool, output_format: str, db: str | None) -> None:
    """Did anything change, and do my claims hold?

    Pulls and audits each board of a WATCHLIST. Exits 3 if a claim is refuted. Changes are also posted to the
    webhook in $AUDITOR_WEBHOOK_URL.

    \b
    Example:
      auditor check watchlist.toml --format markdown
    """
    result = auditor.check(watchlist, strict=strict, db=db)
    errors = [printable(f"Error: {board.name}: {board.error}") for board in result.boards if board.error]
    if not quiet or result.changes or result.warnings or errors:
        show(result, output_format)
    for error in errors:
        click.echo(error, err=True)
    sys.exit(result.exit_status)


@click.command()
@click.argument("watchlist", type=flags.PATH)
@click.option("--every", default="1d", show_default=True, help="Such as 15m, 6h, 1d or 1w.")
@click.option("--for", "scheduler", type=click.Choice(get_args(Scheduler)), required=True, help="Your scheduler.")
@flags.output("Write the files there, and not to standard output.", "FOLDER")
@click.option("--install", metavar="PACKAGE", help="For GitHub: what pip is to install, such as a git+https URL.")
@strict
@flags.of(auditor.schedule)
def schedule(watchlist: str, output: str | None, **options: Any) -> None:
    """Write an entry that checks a watchlist regularly.

    Nothing is installed or started: the steps for that go to standard error.

    \b
    Example:
      auditor schedule watchlist.toml --every 1d --for cron
    """
    result = auditor.schedule(watchlist, output=output, **options)
    for name, text in result.files.items():
        if output:
            click.echo(printable(f"Wrote {Path(output, name)}"))
        else:
            click.echo(f"# {name}\n{text}" if len(result.files) > 1 else text, nl=len(result.files) > 1)
    echo([Bullets(result.steps)], err=True)
