"""The command line. Each command calls one function of the public API and prints its result."""

import gc
import io
import sys


def run() -> None:
    """The `auditor` program."""
    # Imports make many objects and no garbage. Searching them for cycles would take a tenth of a run.
    gc.set_threshold(100_000)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    from auditor.cli.commands import main

    try:
        main(prog_name="auditor")
    finally:
        gc.freeze()
