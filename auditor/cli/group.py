"""What goes around every command: its progress, and how it ends when it fails or is stopped."""

from typing import Any

import click

from auditor.cli.help import GroupedCommand
from auditor.cli.progress import stage_display
from auditor.cli.stopping import stoppable
from auditor.errors import AuditorError, OptionError
from auditor.output.page import printable
from auditor_adapters.support.progress import displayed_by

MOST_USED = ("audit", "pair", "diff", "report", "site", "compare", "plan")
OUT_OF_MEMORY = (
    "There is not enough memory for this board. Take a part of it with --models or --benchmark, "
    "or free some memory and some room in the temporary folder."
)


class Commands(click.Group):
    """Turns the API's errors into a message, with exit status 2 for wrong usage and otherwise 1."""

    command_class = GroupedCommand

    def list_commands(self, ctx: click.Context) -> list[str]:
        first = [name for name in MOST_USED if name in self.commands]
        return [*first, *sorted(self.commands.keys() - first)]

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with stoppable(), displayed_by(None if "--quiet" in ctx.args else stage_display()):
                return super().invoke(ctx)
        except Exception as error:
            if _out_of_memory(error):
                raise click.ClickException(OUT_OF_MEMORY) from error
            if not isinstance(error, AuditorError):
                raise
            kind = click.UsageError if isinstance(error, OptionError) else click.ClickException
            raise kind(printable(error.with_flags)) from error


def _out_of_memory(error: BaseException | None) -> bool:
    """Causes count, since a reader or the store may have put DuckDB's error down to its file."""
    if error is None:
        return False
    # By name, since the command line does not import DuckDB.
    named = type(error).__name__ == "OutOfMemoryException"
    return named or isinstance(error, MemoryError) or _out_of_memory(error.__cause__)
