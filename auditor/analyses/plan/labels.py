"""What a number of human labels buys."""

from auditor.analyses.plan.result import LabelPlan
from auditor.errors import OptionError
from auditor.options.values import check_levels, number, whole_number
from auditor_adapters.core.provenance import Notice
from auditor_stats.base.inputs import MIN_LABELS


def plan_labels(labels: int, rho2: float, n: int, alpha: float, power: float) -> LabelPlan:
    from auditor.output.columns import finite
    from auditor_stats.alignment import label_budget

    alpha, power = check_levels(alpha, power)
    labels = whole_number("labels", labels, least=MIN_LABELS)
    n = whole_number("n", n, least=labels)
    if not 0 <= number("rho2", rho2) <= 1:
        raise OptionError(f"--rho2 is a squared correlation, from 0 to 1, not {rho2:g}. `auditor alignment` gives it.")
    budget = label_budget(labels, float(rho2), n, alpha=alpha, power=power)
    return LabelPlan(
        labels=labels,
        rho2=float(rho2),
        n=n,
        alpha=alpha,
        target_power=power,
        effective_labels=budget.effective_labels,
        width_ratio=budget.width_ratio,
        most_effective_labels=finite(budget.most_effective_labels),
        mde_sd=budget.mde,
        labels_only_mde_sd=budget.labels_only_mde,
        warnings=tuple(Notice(*warning) for warning in budget.warnings),
    )
