"""Models from first to last, their tiers, and the pairs of them that are shown."""

import numpy as np

from auditor.options.criteria import PairsChoice
from auditor_stats.base.arrays import Floats, Ints
from auditor_stats.base.rounding import tied_means


def rank_order(scores: Floats, lower_is_better: bool) -> Ints:
    """From first to last. Ties keep their order, which is that of the names."""
    return np.argsort(tied_means(scores if lower_is_better else -scores), kind="stable")


def shared_ranks(scores: Floats, lower_is_better: bool) -> Ints:
    """Tied models all have the first of their ranks."""
    losses = tied_means(scores if lower_is_better else -scores)
    return np.searchsorted(np.sort(losses), losses) + 1


def tiers(order: Ints, best: Ints | Floats, worst: Ints | Floats) -> Ints:
    """Each model's tier, from its rank interval. A tier ends where every model above beats every model below.

    Wins among the first r models cancel their losses, so their balance is r(k − r) only if they beat all the rest.
    """
    models, above = len(order), np.arange(1, len(order) + 1)
    balance = np.cumsum(((models - worst) - (best - 1))[order])
    ends = balance == above * (models - above)
    return np.asarray((np.cumsum(ends) - ends + 1)[np.argsort(order)])


def shown_pairs(models: Ints, which: PairsChoice) -> tuple[Ints, Ints]:
    """The pairs of some models that are in the order of their ranks."""
    if which == "all":
        above, below = np.triu_indices(len(models), 1)
    else:
        below = np.arange(1, len(models))
        above = below - 1 if which == "adjacent" else np.zeros_like(below)
    return models[above], models[below]
