"""Two runs of a model: what changed, and in what order to run the items."""

import sys
from typing import Any

import click

import auditor
from auditor.cli import flags
from auditor.cli.commands.program import main
from auditor.cli.output import show
from auditor.cli.preload import preload_scipy
from auditor.output.page import printable


@main.command()
@click.argument("old", type=flags.PATH)
@click.argument("new", type=flags.PATH, nargs=-1, required=True)
@click.option("--in", "board", type=flags.PATH, multiple=True, metavar="TARGET", help="The board that has both models.")
@click.option("--changed", type=flags.PATH, metavar="FILE", help="Write the items that changed: .csv or .jsonl.")
@flags.output("Also write a page with those items side by side: .html, or .md without them.")
@flags.output_format
@flags.of(auditor.diff)
def diff(old: str, new: tuple[str, ...], board: tuple[str, ...], output_format: str, **options: Any) -> None:
    """What changed between two runs, and may I ship it?

    OLD and NEW are each a file or folder with one model's results, in any format. With --in, they are two models
    of that board. With --order, NEW is all the batches that have been run so far.

    \b
    Examples:
      auditor diff results/main results/branch --fail-if worse
      auditor diff baseline quantised --in scores.csv -o diff.html
    """
    if board and len(new) > 1:
        raise click.UsageError("With --in, OLD and NEW are one model each. Give --in again for each further file.")
    preload_scipy()
    result = auditor.diff(old, new if len(new) > 1 else new[0], board=board or None, **options)
    show(result, output_format)
    for written in filter(None, (options["changed"], options["output"])):
        click.echo(printable(f"Wrote {written}"), err=True)
    if result.gate is not None and not result.gate.passed:
        # A terminal has just shown it, while a log may have only standard error.
        if output_format != "table" or not sys.stdout.isatty():
            click.echo(printable(result.gate.sentence), err=True)
        sys.exit(4 if result.early and result.early.next_batch else 3)


@main.command()
@click.argument("baseline", type=flags.PATH, nargs=-1, required=True)
@flags.output("The order to write.", default="order.csv")
@click.option("--first", type=int, metavar="K", help="Also write the first K items as a batch for your harness.")
@flags.output_format
@flags.of(auditor.order)
def order(baseline: tuple[str, ...], output_format: str, **options: Any) -> None:
    """In what order do I run the items, to stop early?

    BASELINE is a whole run of the old model. Run the new model in batches, in this order, and after each ask
    `auditor diff OLD NEW --order FILE --require ...` whether that was enough.

    \b
    Example:
      auditor order results/old -o order.csv --first 200
    """
    show(auditor.order(baseline, **options), output_format)
