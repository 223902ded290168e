"""The command line. Each command calls one function of the public API and prints its result."""

import gc
import io
import signal
import sys

from auditor.cli.pipes import forgiving
from auditor.cli.stopping import stoppable


def run() -> None:
    """The `auditor` program."""
    # Imports make many objects and no garbage. Searching them for cycles would take a tenth of a run.
    gc.set_threshold(100_000)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    sys.stdout, sys.stderr = forgiving(sys.stdout), forgiving(sys.stderr)
    with stoppable():
        from auditor.cli.commands import main

    try:
        main(prog_name="auditor")
    finally:
        # Python now waits for downloads under way. Another Ctrl-C ends that wait, without a traceback.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        gc.freeze()
