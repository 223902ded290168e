"""The judge's bias for each model. A bias that all models share leaves the gaps alone; one that varies does not."""

import numpy as np

from auditor_stats.base.arrays import Floats
from auditor_stats.base.rounding import centred, item_differences
from auditor_stats.paired.intervals import Interval
from auditor_stats.small_samples import intervals as small
from auditor_stats.small_samples.anova import Effects, FTest, box_f, centring
from auditor_stats.small_samples.scales import Scale
from auditor_stats.small_samples.summaries import summarise


def biases(judge: Floats, human: Floats, scale: Scale, alpha: float) -> tuple[Floats, Interval]:
    """Each model's mean of judge − human on its labelled items, and its marginal interval."""
    errors = item_differences(judge, human)
    summary = summarise(errors)
    if scale.kind == "binary":
        return summary.mean, small.bonett_price_pivot(summary, np.nansum(np.abs(errors), axis=1)).interval(alpha)
    pivot = small.allow_for_skew(small.student_pivot(summary, scale.gap_bounds), summary.third)
    human_mean = centred(human).mean
    pivot = small.allow_for_unseen_gaps(pivot, human_mean + summary.mean, human_mean, small.mostly_tied(summary), scale)
    return summary.mean, pivot.interval(alpha)


def bias_varies(judge: Floats, human: Floats) -> FTest:
    """Box's F on the biases. Two of them covary through the labelled items that their models share, if any."""
    n, mean, deviations = centred(item_differences(judge, human))
    influence = centring(len(n)) @ (deviations / np.sqrt(n * (n - 1))[:, None])
    return box_f(Effects(centred(mean).deviations, [influence @ influence.T], [n.min() - 1]))
