"""The stored boards, and exports."""

from typing import Any

import click

import auditor
from auditor.cli import flags
from auditor.cli.commands.program import main
from auditor.cli.output import echo, show
from auditor.output.page import Lines, printable
from auditor_adapters.support.names import count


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
