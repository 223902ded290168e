"""Pages to share."""

from pathlib import Path
from typing import Any

import click

import auditor
from auditor.cli import flags
from auditor.cli.commands.program import main
from auditor.cli.output import end_check
from auditor.output.page import printable


@main.command()
@flags.target
@flags.output("An .html or .md file.", default="audit.html")
@click.option("--pair", nargs=2, metavar="A B", help="Write only this pair's page.")
@flags.plots
@flags.of(auditor.report)
def report(target: tuple[str, ...], **options: Any) -> None:
    """Write an audit as a page to share.

    The page is one file that works offline. TARGET and the options are as for audit.

    \b
    Examples:
      auditor report mmlu-pro -o audit.html
      auditor report scores.csv -o audit.md --plots figures
    """
    written = auditor.report(target, **options)
    figures = f", and {len(written.plots)} figure files in {options['plots']}" if written.plots else ""
    click.echo(printable(f"Wrote {Path(written.path).absolute()}{figures}"))


@main.command()
@click.argument("targets", type=flags.PATH, nargs=-1)
@flags.output("The site's folder. Your own files in it are kept.", "FOLDER", default="site")
@flags.strict
@flags.quiet
@flags.output_format
@flags.of(auditor.site)
def site(targets: tuple[str, ...], quiet: bool, output_format: str, **options: Any) -> None:
    """Publish several boards as a static site.

    Each of TARGETS is one board, as for audit, and with none they are the shipped boards. A watchlist (.toml) in
    their place is checked first, and the site then has its claims and changes. It exits as check does.

    \b
    Examples:
      auditor site mmlu-pro scores.csv -o public
      auditor site watchlist.toml -o public
    """
    result = auditor.site(targets, **options)
    news = result.check is not None and bool(result.check.changes or result.check.warnings)
    end_check(result, output_format, shown=not quiet or news)
