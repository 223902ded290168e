"""Warnings about the labels and the judge."""

from collections.abc import Iterable, Sequence

import numpy as np

from auditor_stats.base.arrays import Floats
from auditor_stats.base.problems import Caution
from auditor_stats.base.rounding import centred
from auditor_stats.small_samples.summaries import correlation

ADVISED_LABELS = 30
# Below this ρ² a judge adds little to the labels.
USEFUL_RHO2 = 0.2


def few_labels(fewest: float) -> list[Caution]:
    if fewest >= ADVISED_LABELS:
        return []
    message = (
        f"Some results rest on only {fewest:.0f} human labels. Intervals are wide and less sure to hold below "
        f"{ADVISED_LABELS}, so label more items if you can."
    )
    return [Caution("few_labels", message)]


def weak_judge(rho: float, constant: bool) -> list[Caution]:
    outcome = "so the result is about what the human labels alone give."
    if constant:
        return [Caution("constant_judge", f"The judge gives all of a model's items one score, {outcome}")]
    if np.isnan(rho):
        message = f"On the labelled items the judge's scores or the labels do not vary, {outcome}"
    elif rho < 0:
        message = f"The judge runs against the labels (ρ = {rho:.2f}), {outcome} Check that both point the same way."
    elif rho**2 < USEFUL_RHO2:
        message = f"The judge hardly follows the labels (ρ² = {rho**2:.2f}), {outcome}"
    else:
        return []
    return [Caution("weak_judge", message)]


def within_model_correlation(judge: Iterable[Floats], human: Iterable[Floats]) -> float:
    """ρ on the labelled cells, each about its model's mean. A judge gains nothing by knowing the better model."""
    rows = [centred(np.where(np.isnan(y + f), np.nan, [y, f])).deviations for f, y in zip(judge, human, strict=True)]
    return float(correlation(*np.hstack(rows)))


def precision_cautions(judge: Sequence[Floats], human: Sequence[Floats], fewest_labels: float) -> list[Caution]:
    """Whether the labels are few, or the judge adds little to them. Each model has a row, of any length."""
    cautions = few_labels(fewest_labels)
    if any((np.isnan(y) & ~np.isnan(f)).any() for f, y in zip(judge, human, strict=True)):
        constant = not any(centred(row).deviations.any() for row in judge)
        cautions += weak_judge(within_model_correlation(judge, human), constant)
    return cautions


def judge_cautions(judge: Floats, human: Floats, fewest_labels: float) -> list[Caution]:
    return precision_cautions(list(judge), list(human), fewest_labels) + _other_scale(judge, human)


def _other_scale(judge: Floats, human: Floats) -> list[Caution]:
    """A biased judge still lands among the labels on average, and gives no shares where people give ratings."""
    (low, high), (least, most) = ((np.nanmin(x), np.nanmax(x)) for x in (human, judge))
    outside = low < high and not low <= np.nanmean(judge) <= high
    if not outside and not (0 <= least < most <= 1 and np.nanmean(human) > 1):
        return []
    message = (
        f"The judge's scores run from {least:.12g} to {most:.12g} and the labels from {low:.12g} to {high:.12g}, "
        "which looks like another scale. "
        "Its bias and raw gaps then mean nothing, and it helps less: put it on the labels' scale."
    )
    return [Caution("other_scale", message)]
