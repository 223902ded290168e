"""Which items changed between two models, and which only flip from run to run."""

from functools import cache
from math import comb
from typing import NamedTuple

import numpy as np

from auditor_stats.base.arrays import Bools, Floats, divide
from auditor_stats.base.rounding import difference

# The level in each tail of Fisher's test of one item.
TAIL = 0.005


class Flips(NamedTuple):
    """For each item: the mean of `new` less that of `old`, whether the runs bear that change out, and the chance that
    they would if all runs were one model's. An item that either lacks has NaN, False and 0.
    """

    change: Floats
    steady: Bools
    chance: Floats


def flips(old: Floats, new: Floats) -> Flips:
    """Both are runs x items, with NaN for what is missing.

    An item's scores are cut at their mean over all runs. Its change is steady where that cut parts the old runs from
    the new or, since many runs seldom part so cleanly, where Fisher's exact test rejects.
    """
    (old_runs, old_total), (new_runs, new_total) = (
        ((~np.isnan(x)).sum(axis=0), np.nansum(x, axis=0)) for x in (old, new)
    )
    change = difference(divide(new_total, new_runs), divide(old_total, old_runs))
    cut = divide(old_total + new_total, old_runs + new_runs)
    old_above, new_above = ((difference(x, np.broadcast_to(cut, x.shape)) > 0).sum(axis=0) for x in (old, new))
    tables, table_of = np.unique([old_runs, new_runs, old_above + new_above, new_above], axis=1, return_inverse=True)
    steady, chance = np.zeros((2, tables.shape[1]))
    for i, (*margins, seen) in enumerate(tables.T.tolist()):
        telling = _telling(*margins)
        steady[i], chance[i] = seen in telling, sum(telling.values())
    table_of = table_of.ravel()
    # Two single scores that differ always part, however little is between them.
    steady_items = (steady[table_of] > 0) | ((old_runs == 1) & (new_runs == 1))
    return Flips(change, steady_items & (np.abs(change) > 0), chance[table_of])


@cache
def _telling(old_runs: int, new_runs: int, above: int) -> dict[int, float]:
    """The numbers of new runs above the cut that show a change, each with its hypergeometric chance."""
    if not old_runs or not new_runs:
        return {}
    ways = comb(old_runs + new_runs, above)
    chances = np.array([comb(new_runs, x) * comb(old_runs, above - x) / ways for x in range(above + 1)])
    tails = np.minimum(np.cumsum(chances), np.cumsum(chances[::-1])[::-1])
    parted = {(0, old_runs), (new_runs, 0)}
    return {x: float(chance) for x, chance in enumerate(chances) if tails[x] <= TAIL or (x, above - x) in parted}
