"""The program, which each command joins."""

import click

from auditor.cli.group import Commands


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="leaderboard-auditor", prog_name="auditor")
def main() -> None:
    """Say which ranks on a leaderboard are real.

    \b
    Example:
      auditor audit mmlu-pro
    """
