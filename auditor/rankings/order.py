"""Models from first to last, and the pairs of them that are shown."""

import numpy as np

from auditor.options.criteria import PairsChoice
from auditor_stats.base.arrays import Floats, Ints
from auditor_stats.base.rounding import tied_means


def rank_order(scores: Floats, lower_is_better: bool) -> Ints:
    """From first to last. Ties keep their order, which is that of the names."""
    return np.argsort(tied_means(scores if lower_is_better else -scores), kind="stable")


def shown_pairs(models: Ints, which: PairsChoice) -> tuple[Ints, Ints]:
    """The pairs of some models that are in the order of their ranks."""
    if which == "all":
        above, below = np.triu_indices(len(models), 1)
    else:
        below = np.arange(1, len(models))
        above = below - 1 if which == "adjacent" else np.zeros_like(below)
    return models[above], models[below]
