"""Repeated runs of an item: their mean, and the noise that more runs would remove.

After Wang, arXiv 2512.21326.
"""

import numpy as np

from auditor_stats.base.arrays import Floats, Ints, divide
from auditor_stats.base.rounding import single_precision, with_copies_restored
from auditor_stats.paired.tally import Sums


def average_runs(cells: Ints, scores: Floats, shape: tuple[int, int]) -> tuple[Floats, Floats]:
    """Average the runs in each cell of a models x items matrix; `cells` are flat positions in it.

    Returns the means, and the variance that sampling adds to each: v/k for k runs. An item that was run
    once takes its model's mean v. A model that never repeats an item has no estimate, so NaN.
    """
    # A fixed order of addition keeps the last digit independent of the order of the rows.
    order = np.lexsort((scores, cells))
    cells, scores, size = cells[order], scores[order], shape[0] * shape[1]
    runs = np.bincount(cells, minlength=size).reshape(shape)
    means = divide(np.bincount(cells, scores, size).reshape(shape), runs)
    deviations = np.bincount(cells, (scores - means.flat[cells]) ** 2, size).reshape(shape)
    repeated = runs > 1
    within = divide(deviations, np.maximum(runs - 1, 0), 0.0)
    typical = divide(within.sum(axis=1), repeated.sum(axis=1))
    fits, fills = single_precision(scores)
    models = cells // shape[1]
    precision = np.bincount(models, ~fits, shape[0]) == 0, np.bincount(models, fills, shape[0]) > 0
    return with_copies_restored(means, precision), divide(np.where(repeated, within, typical[:, None]), runs)


def noise_variance(differences: Sums, noise_a: Floats, noise_b: Floats, *, macro: bool) -> Floats:
    """The part of each pair's σ² that is sampling noise, from each model's mean v/k in each cluster.

    A model with no estimate adds nothing, so the result is then a lower bound. With neither it is NaN.
    """
    known = ~(np.isnan(noise_a) & np.isnan(noise_b)).all(axis=1)
    noise, sizes = np.nan_to_num(noise_a) + np.nan_to_num(noise_b), differences.n
    n = sizes.sum(axis=1)
    if macro:
        variance = n * divide(divide(noise, sizes, 0.0).sum(axis=1), differences.clusters**2)
    else:
        variance = divide((noise * sizes).sum(axis=1), n)
    return np.where(known, variance, np.nan)
