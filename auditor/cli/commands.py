"""The commands."""

import sys
from importlib import import_module
from pathlib import Path
from threading import Thread
from typing import Any, get_args

import click

import auditor
from auditor.cli import flags
from auditor.cli.group import Commands
from auditor.cli.output import echo, show, show_stream
from auditor.output.page import Bullets, Lines, printable
from auditor.workflows.watch.results import Scheduler
from auditor_adapters.support.names import count


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="leaderboard-auditor", prog_name="auditor")
def main() -> None:
    """Say which ranks on a leaderboard are real.

    \b
    Example:
      auditor audit mmlu-pro
    """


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
    _preload_scipy()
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
    _preload_scipy()
    output_format = flags.chosen_format(output_format, rows)
    result = auditor.pair(target, a, b, **options)
    show(result, output_format, details=details, rows=rows)
    if (gate := result.requirement) is not None and not gate.passed:
        # A page has said why already.
        said = gate.headline if output_format == "table" else gate.sentence
        click.echo(printable(said), err=True)
        sys.exit(3)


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
    _preload_scipy()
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
@click.option("--p-a", type=float, help="One model's expected accuracy, from 0 to 1.")
@click.option("--p-b", type=float, help="The other's.")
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


@main.command()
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


@main.command()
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
    _end_check(result, output_format, shown=not quiet or bool(result.changes))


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
    _end_check(result, output_format, shown=not quiet or news)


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


def _end_check(result: auditor.Check | auditor.Site, output_format: str, *, shown: bool) -> None:
    """A failure or a warning is always shown."""
    errors = [printable(f"Error: {board.name}: {board.error}") for board in result.boards if board.error]
    if shown or result.warnings or errors:
        show(result, output_format)
    for error in errors:
        click.echo(error, err=True)
    sys.exit(result.exit_status)


def _preload_scipy() -> None:
    """DuckDB reads without holding the interpreter, so SciPy loads meanwhile at no cost."""
    # Two threads must not both be first to import NumPy.
    import_module("numpy")
    Thread(target=import_module, args=["scipy.special"]).start()
