"""Which ranks on a leaderboard are real? What this package exports is the public API.

>>> import auditor
>>> auditor.plan(p_a=0.65, p_b=0.60, rho=0.30).n_star
1028
"""

from typing import TYPE_CHECKING

from auditor.analyses.audit.records import ModelResult, PairResult
from auditor.analyses.audit.result import Audit, FocusAudit, PairAudit, PairStream
from auditor.analyses.compare.result import Comparison
from auditor.analyses.diff.result import Diff
from auditor.analyses.early.result import Order
from auditor.analyses.judge.result import Alignment, Sheet
from auditor.analyses.plan.result import LabelPlan, Plan
from auditor.api import (
    audit,
    boards,
    check,
    compare,
    diff,
    export,
    history,
    judge_alignment,
    label,
    order,
    pair,
    plan,
    pull,
    read,
    remove,
    report,
    schedule,
    site,
    stream_pairs,
)
from auditor.errors import AuditorError, AuditorWarning, DataError, InputError, OptionError, StoreError
from auditor.workflows.report.result import Report
from auditor.workflows.site.result import Site
from auditor.workflows.store.results import Boards, DryRun, Export, Pull
from auditor.workflows.watch.results import Check, History, Removal, Schedule

if TYPE_CHECKING:
    from auditor.ppi import (
        PPIOmnibusResult,
        PPITestResult,
        ppi_anova_rm,
        ppi_f_oneway,
        ppi_friedman,
        ppi_kruskal,
        ppi_mannwhitneyu,
        ppi_ttest_ind,
        ppi_ttest_rel,
        ppi_wilcoxon,
    )
else:

    def __getattr__(name: str) -> object:
        """The PPI tests bring NumPy and SciPy, which `--help` must not wait for."""
        if name not in __all__:
            raise AttributeError(f"module 'auditor' has no attribute {name!r}")
        from auditor import ppi

        return getattr(ppi, name)


__all__ = [
    "Alignment",
    "Audit",
    "AuditorError",
    "AuditorWarning",
    "Boards",
    "Check",
    "Comparison",
    "DataError",
    "Diff",
    "DryRun",
    "Export",
    "FocusAudit",
    "History",
    "InputError",
    "LabelPlan",
    "ModelResult",
    "OptionError",
    "Order",
    "PPIOmnibusResult",
    "PPITestResult",
    "PairAudit",
    "PairResult",
    "PairStream",
    "Plan",
    "Pull",
    "Removal",
    "Report",
    "Schedule",
    "Sheet",
    "Site",
    "StoreError",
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
    "ppi_anova_rm",
    "ppi_f_oneway",
    "ppi_friedman",
    "ppi_kruskal",
    "ppi_mannwhitneyu",
    "ppi_ttest_ind",
    "ppi_ttest_rel",
    "ppi_wilcoxon",
    "pull",
    "read",
    "remove",
    "report",
    "schedule",
    "site",
    "stream_pairs",
]
