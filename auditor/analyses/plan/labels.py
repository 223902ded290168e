"""What a number of human labels buys."""

from typing import Any

from auditor.analyses.plan.label_result import LabelPlan
from auditor.errors import OptionError
from auditor.options.values import number, whole_number
from auditor_adapters.core.provenance import Notice
from auditor_stats.base.inputs import MIN_LABELS


def plan_labels(labels: int, rho2: float, n: int, alpha: float, power: float) -> LabelPlan:
    from auditor_stats.alignment import label_worth

    labels = whole_number("labels", labels, least=MIN_LABELS)
    n = whole_number("n", n, least=labels)
    if not 0 <= number("rho2", rho2) <= 1:
        raise OptionError(f"--rho2 is a squared correlation, from 0 to 1, not {rho2:g}. `auditor alignment` gives it.")
    worth = label_worth(labels, float(rho2), n, alpha=alpha, power=power)
    figures: dict[str, Any] = vars(worth) | {"warnings": tuple(Notice(*caution) for caution in worth.warnings)}
    return LabelPlan(labels=labels, rho2=float(rho2), n=n, alpha=alpha, target_power=power, **figures)
