"""The commands."""

import sys
from importlib import import_module
from pathlib import Path
from threading import Thread
from typing import Any

import click

import auditor
from auditor.cli import flags, judged_commands, watch_commands
from auditor.cli.group import Commands
from auditor.cli.output import show, show_stream
from auditor.output.page import printable


@click.group(
    cls=Commands,
    commands=[
        judged_commands.compare,
        judged_commands.alignment,
        judged_commands.label,
        watch_commands.history,
        watch_commands.remove,
        watch_commands.check,
        watch_commands.schedule,
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="leaderboard-auditor", prog_name="auditor")
def main() -> None:
    """Say which ranks on a leaderboard are real, from per-item results.

    \b
    Example:
      auditor audit mmlu-pro
    """


@main.command()
@flags.target
@flags.output_format
@flags.of(auditor.audit)
def audit(target: tuple[str, ...], output_format: str, **options: Any) -> None:
    """Which of these ranks are real?

    TARGET is one or more files or folders, - for standard input, a stored board (NAME or NAME@SNAPSHOT), an
    exported snapshot, or the name of a shipped one. A folder may hold a harness's output, or a file for each
    model. A table has the columns model, item and score, or a column for each model.

    \b
    Examples:
      auditor audit scores.csv
      auditor audit results/ --metric acc_norm
      auditor audit swe-bench-verified --top 20
    """
    _preload_scipy()
    if output_format == "csv":
        show_stream(auditor.stream_pairs(target, **options))
    else:
        show(auditor.audit(target, **options), output_format)


@main.command()
@flags.target
@click.argument("a")
@click.argument("b")
@flags.output_format
@flags.of(auditor.pair)
def pair(target: tuple[str, ...], a: str, b: str, output_format: str, **options: Any) -> None:
    """Everything about one pair, and what would settle it.

    TARGET is as for audit. A and B are two of its models, in either order but for --require.

    \b
    Examples:
      auditor pair mmlu-pro Meta-Llama-3-70B jamba-1.5-large
      auditor pair results/ candidate baseline --require not-worse --margin 0.01
    """
    _preload_scipy()
    result = auditor.pair(target, a, b, **options)
    show(result, output_format)
    if result.requirement and result.requirement.status != "supported":
        click.echo(printable(result.requirement.sentence), err=True)
        sys.exit(3)


@main.command()
@click.option("--p-a", type=float, help="One model's expected accuracy, from 0 to 1.")
@click.option("--p-b", type=float, help="The other's.")
@click.option("--rho", type=float, help="The correlation of their item scores; see `pair`.")
@click.option("--n", type=int, help="The items you have, to learn what they can detect.")
@click.option("--comparisons", default=1, show_default=True, help="How many pairs will share alpha.")
@click.option("--labels", type=int, help="Instead: how many of --n judged items people will label.")
@click.option("--rho2", type=float, help="With --labels: the judge's squared correlation with them; see `alignment`.")
@flags.output_format
@flags.of(auditor.plan)
def plan(output_format: str, **options: Any) -> None:
    """How many items do I need? What can I detect?

    \b
    Examples:
      auditor plan --p-a 0.65 --p-b 0.60 --rho 0.30 --n 500
      auditor plan --labels 30 --rho2 0.4 --n 300
    """
    show(auditor.plan(**options), output_format)


@main.command()
@click.argument("source", type=flags.PATH, nargs=-1, required=True)
@click.option("--as", "name", metavar="NAME", help="The board to store it as.")
@click.option("--dry-run", is_flag=True, help="List the files and their size. Fetch nothing large, and store nothing.")
@flags.output_format
@flags.of(auditor.pull)
def pull(source: tuple[str, ...], output_format: str, **options: Any) -> None:
    """Store a snapshot of a board.

    SOURCE is files or folders, with tables or a harness's output, or one of the sources that `auditor boards`
    lists. --range, --average, --chance and --lower-is-better are stored with it, as its defaults.

    \b
    Examples:
      auditor pull results/ --as nightly
      auditor pull oll-v1 --benchmark arc --best 20 --as arc
    """
    show(auditor.pull(source, **options), output_format)


@main.command()
@flags.output_format
@flags.of(auditor.boards)
def boards(output_format: str, db: str | None) -> None:
    """What do I have, and what can I pull?

    \b
    Example:
      auditor boards
    """
    show(auditor.boards(db=db), output_format)


@main.command()
@flags.target
@flags.output("The file to write, such as board.tally.", required=True)
@click.option("--title", help="The title that its audits show.")
@click.option("--credit", help="Whose results these are, and under what licence.")
@click.option("--cluster-noun", metavar="PLURAL", help="What to call its clusters, such as 'subjects'.")
@flags.of(auditor.export)
def export(target: tuple[str, ...], **options: Any) -> None:
    """Write a board as a small file that anyone can audit.

    The file holds sums and no item table, so it is small enough for git.

    \b
    Example:
      auditor export nightly -o nightly.tally
    """
    show(auditor.export(target, **options))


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


def _preload_scipy() -> None:
    """DuckDB reads without holding the interpreter, so SciPy loads meanwhile at no cost."""
    # Two threads must not both be first to import NumPy.
    import_module("numpy")
    Thread(target=import_module, args=["scipy.special"]).start()
