"""The public functions. Each imports its machinery when it is called, so that `--help` and `plan` start fast.

The records of `auditor.options` pick their own options from a function's `locals()`, and check them.
"""

from auditor.api.arguments import ArrowTable, Progress, Target
from auditor.api.auditing import audit, pair, plan, read, stream_pairs
from auditor.api.judges import compare, judge_alignment, label
from auditor.api.pages import report, site
from auditor.api.runs import diff, order
from auditor.api.store import boards, export, history, pull, remove
from auditor.api.watching import check, schedule

__all__ = [
    "ArrowTable",
    "Progress",
    "Target",
    "audit",
    "boards",
    "check",
    "compare",
    "diff",
    "export",
    "history",
    "judge_alignment",
    "label",
    "order",
    "pair",
    "plan",
    "pull",
    "read",
    "remove",
    "report",
    "schedule",
    "site",
    "stream_pairs",
]
