"""Sizing a benchmark before it is run, and a set of human labels before they are made."""

import math
from typing import Any

from auditor.analyses.plan.bounds import with_bounds
from auditor.analyses.plan.result import LabelPlan, Plan
from auditor.errors import OptionError
from auditor.model.correlation import TYPICAL
from auditor.options.values import flag, number, whole_number
from auditor_adapters.core.provenance import Notice
from auditor_stats.base.arrays import round_up
from auditor_stats.base.inputs import MIN_LABELS
from auditor_stats.base.least import MIN_ITEMS
from auditor_stats.base.rounding import rounded_share
from auditor_stats.paired import planned_size as margins
from auditor_stats.paired.sample_size import achieved_power, detectable_gap, required_items


def plan_size(
    p_a: float, p_b: float, rho: float | None, *, n: int | None, alpha: float, power: float, comparisons: int
) -> Plan:
    if rho is None:
        _check_margins(p_a, p_b, 0)
        low, high = margins.correlation_limits(p_a, p_b)
        typical = plan_size(p_a, p_b, min(TYPICAL, high), n=n, alpha=alpha, power=power, comparisons=comparisons)
        return with_bounds(typical, low, high)
    _check_margins(p_a, p_b, rho)
    p_a, p_b, rho = float(p_a), float(p_b), float(rho)
    level = alpha / whole_number("comparisons", comparisons, least=1)
    n = None if n is None else whole_number("n", n, least=MIN_ITEMS)
    gap, variance = float(rounded_share(p_a - p_b)), margins.paired_variance(p_a, p_b, rho)
    needed = float(required_items(gap, variance, level, power))
    shortcut = margins.shortcut_items(p_a, p_b, rho, level, power) if gap else math.inf
    curvature = margins.shortcut_curvature((p_a + p_b) / 2, rho) if gap and rho < 1 else None
    return Plan(
        p_a=p_a,
        p_b=p_b,
        rho=rho,
        alpha=alpha,
        target_power=power,
        comparisons=int(comparisons),
        gap=gap,
        n_star=_size(needed),
        connor_n_star=_size(margins.connor_items(gap, variance, level, power)),
        shortcut_n=_size(shortcut),
        unpaired_n=_size(float(required_items(gap, margins.paired_variance(p_a, p_b, 0), level, power))),
        shortcut_ratio=shortcut / needed if gap else None,
        lemma_ratio=None if curvature is None else 0.5 - gap**2 * curvature / 2,
        lemma_constant=None if curvature is None else abs(curvature) / 2,
        n=n,
        mde=None if n is None else float(detectable_gap(math.sqrt(variance / n), level, power)),
        q=None if n is None else n / needed,
        power=None if n is None else achieved_power(gap, variance, n, level),
    )


def _check_margins(p_a: float, p_b: float, rho: float) -> None:
    for name, accuracy in (("p_a", p_a), ("p_b", p_b)):
        if not 0 < number(name, accuracy) < 1:
            fix = f" For {accuracy:g}%, write {accuracy / 100:g}." if 1 < accuracy < 100 else ""
            raise OptionError(f"{flag(name)} is an accuracy between 0 and 1, such as 0.65, not {accuracy:g}.{fix}")
    low, high = margins.correlation_limits(p_a, p_b)
    if not low - 1e-9 <= number("rho", rho) <= high + 1e-9:
        raise OptionError(
            f"Two models with accuracies {p_a:g} and {p_b:g} cannot correlate by {rho:g}. "
            f"--rho must be from {math.ceil(low * 1000) / 1000:g} to {math.floor(high * 1000) / 1000:g}."
        )


def _size(needed: float) -> int | None:
    return int(round_up(needed)) if math.isfinite(needed) else None


def plan_labels(labels: int, rho2: float, n: int, alpha: float, power: float) -> LabelPlan:
    from auditor_stats.alignment import label_worth

    labels = whole_number("labels", labels, least=MIN_LABELS)
    n = whole_number("n", n, least=labels)
    if not 0 <= number("rho2", rho2) <= 1:
        raise OptionError(f"--rho2 is a squared correlation, from 0 to 1, not {rho2:g}. `auditor alignment` gives it.")
    worth = label_worth(labels, float(rho2), n, alpha=alpha, power=power)
    figures: dict[str, Any] = vars(worth) | {"warnings": tuple(Notice(*caution) for caution in worth.warnings)}
    return LabelPlan(labels=labels, rho2=float(rho2), n=n, alpha=alpha, target_power=power, **figures)
