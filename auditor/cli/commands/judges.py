"""Few items, and judges that human labels correct."""

from typing import Any

import click

import auditor
from auditor.cli import flags
from auditor.cli.commands.program import main
from auditor.cli.output import show
from auditor.output.page import printable


@main.command()
@flags.target
@flags.output("Also write a page with gradient plots: .html, or .md.")
@flags.plots
@flags.showing
@flags.of(auditor.compare)
def compare(target: tuple[str, ...], output_format: str, details: bool, rows: str | None, **options: Any) -> None:
    """Which models differ, on few items or by an LLM judge?

    The methods are chosen from the data, and --details says which and why. With human labels on a random few
    of the items, the judge's bias is corrected.

    \b
    Examples:
      auditor compare ratings.csv --range 1 5
      auditor compare ratings.csv --range 1 5 --labels sheet.csv
    """
    output_format = flags.chosen_format(output_format, rows)
    show(auditor.compare(target, **options), output_format, details=details, rows=rows)
    for written in filter(None, (options["output"], options["plots"])):
        click.echo(printable(f"Wrote {written}"), err=True)


@main.command()
@flags.target
@flags.output_format
@flags.of(auditor.judge_alignment)
def alignment(target: tuple[str, ...], output_format: str, **options: Any) -> None:
    """How well does the judge follow the human labels?

    \b
    Example:
      auditor alignment ratings.csv --range 1 5 --human human
    """
    result = auditor.judge_alignment(target, **options)
    show(result, output_format)


@main.command()
@flags.target
@flags.output("The sheet to write.", default="labels.csv")
@click.option("--n", default=30, show_default=True, help="How many items to draw. Each has a row for every model.")
@flags.of(auditor.label)
def label(target: tuple[str, ...], **options: Any) -> None:
    """Draw a random sheet for people to label.

    The rows are shuffled, and show neither the model nor the judge's score. With --labels or --human, items
    that have labels already are left out. To look at results between sheets, plan that with --rounds: the sheets
    record the plan, and with the earlier ones as --labels this draws the next round.

    \b
    Example:
      auditor label ratings.csv --rounds 30,60,120 --show question,answer -o sheet.csv
    """
    if click.get_current_context().get_parameter_source("n") is click.core.ParameterSource.DEFAULT:
        del options["n"]
    show(auditor.label(target, **options))
