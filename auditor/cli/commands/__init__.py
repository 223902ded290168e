"""The commands, in files like those of `auditor.api`. Importing one adds it to `main`."""

from auditor.cli.commands.auditing import audit, pair, plan
from auditor.cli.commands.judges import alignment, compare, label
from auditor.cli.commands.pages import report, site
from auditor.cli.commands.program import main
from auditor.cli.commands.runs import diff, order
from auditor.cli.commands.store import boards, export, history, pull, remove
from auditor.cli.commands.watching import check, schedule

__all__ = [
    "alignment",
    "audit",
    "boards",
    "check",
    "compare",
    "diff",
    "export",
    "history",
    "label",
    "main",
    "order",
    "pair",
    "plan",
    "pull",
    "remove",
    "report",
    "schedule",
    "site",
]
