"""What goes around every command: its progress, and how it ends when it fails or is stopped."""

import signal
from typing import Any

import click

from auditor.cli.progress import stage_display
from auditor.errors import AuditorError, OptionError
from auditor.render.document import printable
from auditor_adapters.progress import displayed_by


class Commands(click.Group):
    """Turns the API's errors into a message, with exit status 2 for wrong usage and otherwise 1."""

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with displayed_by(None if "--quiet" in ctx.args else stage_display()):
                return super().invoke(ctx)
        except AuditorError as error:
            kind = click.UsageError if isinstance(error, OptionError) else click.ClickException
            raise kind(printable(str(error))) from error
        except KeyboardInterrupt:
            click.echo("\nStopped.", err=True)
            ctx.exit(128 + signal.SIGINT)
