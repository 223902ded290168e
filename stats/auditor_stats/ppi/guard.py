"""The guard against judge errors that the labels happened to miss: the variance of one more disagreement."""

import numpy as np

from auditor_stats.base.arrays import Bools, Floats
from auditor_stats.small_samples.scales import Scale


def error_size(scale: Scale, sd: Floats, overhang: Floats | float = 0.0) -> Floats:
    """The size h of that disagreement.

    `sd` is the larger of the labels' spread and the judge's. `overhang` is how far the judge's scores reach beyond
    those on the labelled items: nothing has checked such scores, so they may be errors of that size.
    """
    if scale.kind == "unbounded":
        return np.clip(overhang, 2 * sd, 3 * sd)
    return np.full_like(sd, 1.0 if scale.kind == "binary" else scale.width / 2)


def guarded_share(weight: Floats | float, coarse: Bools | bool) -> Floats:
    """The share of h² that counts: λ², for the part of the estimate that rests on the judge.

    Labels that are `coarse` (0/1, ranks or constant) can miss a rare outcome by themselves, so the rest counts too.
    """
    return np.asarray(np.square(weight) + coarse * np.square(1 - weight))


def guard_variance(squared_size: Floats | float, labels: Floats | float) -> Floats:
    return np.asarray(squared_size / (labels * (labels + 2)))
