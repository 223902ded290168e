"""Flags: those that follow from the declared options, and the few that only the command line has."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from auditor.options.declaration import Option
from auditor.options.keywords import options_of
from auditor.options.values import flag

Command = TypeVar("Command", bound=Callable[..., Any])

# Shells complete these with file names. Nothing is checked here, since the API says what is wrong with a path.
PATH = click.Path(readable=False)


def of(function: Callable[..., Any]) -> Callable[[Command], Command]:
    """A flag for each declared option of a public function."""

    def add(command: Command) -> Command:
        for name, option in reversed(options_of(function).items()):
            command = _flag(name, option)(command)
        return command

    return add


def _flag(name: str, option: Option) -> Callable[[Any], Any]:
    if option.kind is bool and option.negation:
        return click.option(f"{flag(name)}/{option.negation}", default=option.default, help=option.help)
    if option.kind is bool:
        return click.option(flag(name), is_flag=True, help=option.help)
    kind: Any = PATH if option.kind is Path else option.kind
    return click.option(
        flag(name),
        type=click.Choice(option.choices, case_sensitive=False) if option.choices else kind,
        default=option.default,
        show_default=True,
        multiple=option.repeatable,
        metavar=option.metavar,
        help=option.help + " Repeatable." * option.repeatable,
    )


def output(help: str, metavar: str = "FILE", **more: Any) -> Callable[[Any], Any]:
    return click.option("-o", "--output", type=PATH, metavar=metavar, show_default=True, help=help, **more)


target = click.argument("target", type=PATH, nargs=-1, required=True)
plots = click.option("--plots", type=PATH, metavar="FOLDER", help="Also write the figures there, as SVG and PNG.")


def _formats(*more: str) -> Callable[[Any], Any]:
    choices = click.Choice(["table", "json", "csv", "markdown", *more], case_sensitive=False)
    said = "How to print the result."
    return click.option("--format", "output_format", type=choices, default="table", show_default=True, help=said)


def showing(command: Command) -> Command:
    """For a command whose result is a leaderboard."""
    kinds = click.Choice(["pairs", "models"], case_sensitive=False)
    rows = click.option("--rows", type=kinds, help="Print these as CSV. With --format csv, the default is pairs.")
    shown: Command = _formats("latex")(details(rows(command)))
    return shown


def chosen_format(output_format: str, rows: str | None) -> str:
    if rows and output_format not in ("table", "csv"):
        raise click.UsageError(f"--rows chooses what CSV holds, so it does not go with --format {output_format}.")
    return "csv" if rows else output_format


output_format = _formats()
details = click.option("--details", is_flag=True, help="Also print the statistics behind the answer.")
strict = click.option("--strict", is_flag=True, help="Let an undecided claim fail too.")
quiet = click.option("--quiet", is_flag=True, help="Print nothing unless something changed or failed.")
