"""The commands for small and judged evaluations."""

from typing import Any

import click

import auditor
from auditor.cli import flags
from auditor.cli.output import show
from auditor.options import compare as choices
from auditor.options.criteria import PairsChoice
from auditor.output.page import printable

by = click.option("--by", metavar="COLUMN", help="A second factor that every model was run under, such as the prompt.")
score_type = flags.choice("--score-type", choices.ScoreType, "[default: from the data]")


@click.command()
@flags.target
@flags.together(flags.labelled, by)
@click.option("--pareto", metavar="COLUMN", help="A second metric, for the Pareto front.")
@click.option("--pareto-lower-is-better", is_flag=True, help="For a second metric such as cost.")
@click.option("--pareto-range", type=(float, float), metavar="LOW HIGH", help="The second metric's limits.")
@click.option("--unpaired", is_flag=True, help="Each model was given its own random items.")
@flags.choice("--missing", choices.Completion, "Keep the items that all models have, or count a missing one as wrong.")
@score_type
@flags.choice("--interval", choices.IntervalMethod, "[default: from the data]")
@flags.choice("--test", choices.PairTest, "[default: from the data]")
@flags.choice("--correction", choices.PairCorrection, "[default: from the data]")
@click.option("--p-values/--no-p-values", default=True, help="Whether to give p-values and the omnibus test.")
@click.option("--top", default=0, help="How many models to show. [default: all]")
@flags.choice("--pairs", PairsChoice, "Which pairs of them to show. [default: all, as far as a table can hold]")
@flags.output("Also write a page with gradient plots: .html, or .md.")
@flags.together(flags.plots, flags.alpha, flags.guard, flags.seed, flags.output_format, flags.source)
def compare(target: tuple[str, ...], output_format: str, **options: Any) -> None:
    """Which models differ, on few items or by an LLM judge?

    The methods are chosen from the data, and the output says which and why. With human labels on a random few
    of the items, the judge's bias is corrected.

    \b
    Examples:
      auditor compare ratings.csv --range 1 5
      auditor compare ratings.csv --range 1 5 --labels sheet.csv
    """
    result = auditor.compare(target, **options)
    show(result, output_format)
    for written in filter(None, (options["output"], options["plots"])):
        click.echo(printable(f"Wrote {written}"), err=True)


@click.command()
@flags.target
@flags.together(flags.labelled, by)
@flags.repeated("--check", "COLUMNS", "Other columns in which labelled and unlabelled items should be alike.")
@flags.choice("--selection", choices.Selection, "How the labelled items were chosen.")
@flags.together(score_type, flags.alpha, flags.seed, flags.output_format, flags.source)
def alignment(target: tuple[str, ...], output_format: str, **options: Any) -> None:
    """How well does the judge follow the human labels?

    \b
    Example:
      auditor alignment ratings.csv --range 1 5 --human human
    """
    result = auditor.judge_alignment(target, **options)
    show(result, output_format)


@click.command()
@flags.target
@flags.output("The sheet to write.", default="labels.csv")
@click.option("--n", default=30, show_default=True, help="How many items to draw. Each has a row for every model.")
@flags.repeated("--show", "COLUMNS", "The columns that a person needs to judge a row.")
@flags.together(flags.labelled, by, flags.seed, flags.source)
def label(target: tuple[str, ...], **options: Any) -> None:
    """Draw a random sheet for people to label.

    The rows are shuffled, and show neither the model nor the judge's score. With --labels or --human, items
    that have labels already are left out.

    \b
    Example:
      auditor label ratings.csv --n 30 --show question,answer -o sheet.csv
    """
    show(auditor.label(target, **options))
