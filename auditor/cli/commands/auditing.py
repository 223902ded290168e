"""Auditing a board, and sizing one."""

import sys
from typing import Any

import click

import auditor
from auditor.cli import flags
from auditor.cli.commands.program import main
from auditor.cli.output import show, show_stream
from auditor.cli.preload import preload_scipy
from auditor.output.page import printable


class Share(click.types.FloatParamType):
    def convert(self, value: object, param: click.Parameter | None, ctx: click.Context | None) -> float:
        try:
            return float(f"{value[:-1].strip()}e-2" if isinstance(value, str) and value.endswith("%") else str(value))
        except ValueError:
            self.fail(f"{value!r} is not an accuracy, such as 0.845 or 84.5%.", param, ctx)


@main.command()
@flags.target
@flags.showing
@flags.of(auditor.audit)
def audit(target: tuple[str, ...], output_format: str, details: bool, rows: str | None, **options: Any) -> None:
    """Which of these ranks are real?

    TARGET is one or more files or folders, - for standard input, a stored board (NAME or NAME@SNAPSHOT), an
    exported snapshot, or the name of a shipped one. A folder may hold a harness's output, or a file for each
    model. A table has the columns model, item and score, or a column for each model.

    \b
    Examples:
      auditor audit scores.csv
      auditor audit results/ --metric acc_norm
      auditor audit swe-bench-verified --top 20
      auditor audit mmlu-pro --focus gemini-1.5-flash
    """
    preload_scipy()
    output_format, focus = flags.chosen_format(output_format, rows), options.pop("focus")
    if output_format == "csv" and rows != "models" and focus is None:
        show_stream(auditor.stream_pairs(target, **options))
    else:
        show(auditor.audit(target, focus=focus, **options), output_format, details=details, rows=rows)


@main.command()
@flags.target
@click.argument("a")
@click.argument("b")
@flags.showing
@flags.of(auditor.pair)
def pair(
    target: tuple[str, ...], a: str, b: str, output_format: str, details: bool, rows: str | None, **options: Any
) -> None:
    """Does one model beat another, and what would settle it?

    TARGET is as for audit. A and B are two of its models: each a name, a part of one that no other has, or a
    rank. With --require, they are whole names and their order matters.

    \b
    Examples:
      auditor pair mmlu-pro Meta-Llama-3-70B jamba-1.5-large
      auditor pair results/ candidate baseline --require not-worse --margin 1pt
    """
    preload_scipy()
    output_format = flags.chosen_format(output_format, rows)
    result = auditor.pair(target, a, b, **options)
    show(result, output_format, details=details, rows=rows)
    if (gate := result.requirement) is not None and not gate.passed:
        # A page has said why already.
        said = gate.headline if output_format == "table" else gate.sentence
        click.echo(printable(said), err=True)
        sys.exit(3)


@main.command()
@click.option("--p-a", type=Share(), help="One model's expected accuracy, from 0 to 1.")
@click.option("--p-b", type=Share(), help="The other's.")
@click.option("--rho", type=float, help="The correlation of their item scores; see `pair`. [default: bounds for any]")
@click.option("--n", type=int, help="The items you have, to learn what they can detect.")
@click.option("--comparisons", default=1, show_default=True, help="How many pairs will share alpha.")
@click.option("--labels", type=int, help="Instead: how many of --n judged items people will label.")
@click.option("--rho2", type=float, help="With --labels: the judge's squared correlation with them; see `alignment`.")
@flags.output_format
@flags.details
@flags.of(auditor.plan)
def plan(output_format: str, details: bool, **options: Any) -> None:
    """How many items do I need? What can I detect?

    \b
    Examples:
      auditor plan --p-a 0.65 --p-b 0.60 --rho 0.30 --n 500
      auditor plan --p-a 0.852 --p-b 0.841 --n 1319
      auditor plan --labels 30 --rho2 0.4 --n 300
    """
    show(auditor.plan(**options), output_format, details=details)
