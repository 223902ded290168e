"""Checking a watchlist, once or regularly."""

from pathlib import Path
from typing import Any, get_args

import click

import auditor
from auditor.cli import flags
from auditor.cli.commands.program import main
from auditor.cli.output import echo, end_check
from auditor.output.page import Bullets, printable
from auditor.workflows.watch.results import Scheduler


@main.command()
@click.argument("watchlist", type=flags.PATH)
@flags.strict
@flags.quiet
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
    end_check(result, output_format, shown=not quiet or bool(result.changes))


@main.command()
@click.argument("watchlist", type=flags.PATH)
@click.option("--every", default="1d", show_default=True, help="Such as 15m, 6h, 1d or 1w.")
@click.option("--for", "scheduler", type=click.Choice(get_args(Scheduler)), required=True, help="Your scheduler.")
@flags.output("Write the files there, and not to standard output.", "FOLDER")
@click.option("--install", metavar="PACKAGE", help="For GitHub: what pip is to install, such as a git+https URL.")
@click.option("--site", type=flags.PATH, metavar="FOLDER", help="Rebuild this site at each check. GitHub publishes it.")
@flags.strict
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
