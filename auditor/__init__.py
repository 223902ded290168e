"""Which ranks on a leaderboard are real? What this package exports is the public API.

>>> import auditor
>>> auditor.plan(p_a=0.65, p_b=0.60, rho=0.30).n_star
1028
"""

from auditor.api import audit, boards, export, pair, plan, pull
from auditor.errors import AuditorError, InputError, OptionError, StoreError
from auditor.results import Audit, Boards, DryRun, Export, ModelResult, PairAudit, PairResult, Plan, Pull

__all__ = [
    "Audit",
    "AuditorError",
    "Boards",
    "DryRun",
    "Export",
    "InputError",
    "ModelResult",
    "OptionError",
    "PairAudit",
    "PairResult",
    "Plan",
    "Pull",
    "StoreError",
    "audit",
    "boards",
    "export",
    "pair",
    "plan",
    "pull",
]
