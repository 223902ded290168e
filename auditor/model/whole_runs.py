"""Which of a model's runs are whole, and so can show how far runs differ."""

import numpy as np

from auditor.model.items import ItemScores, RunTable
from auditor_stats.base.arrays import Floats
from auditor_stats.paired.whole_runs import RunSums

# A run that stopped a little early must not switch off the runs lens.
WHOLE_SHARE = 0.9
# So many runs fall into the order of their numbers on every item only if they were sorted.
FEWEST_SORTED = 5
# On a few hard items, a sound run may get nothing right. It has failed only if luck is less likely than this.
MOST_LUCK = 0.001


def whole_runs(items: ItemScores) -> dict[str, RunSums]:
    """For each model with two or more, their sums on the items that they all have."""
    found = {}
    for row, model in enumerate(items.models):
        if (table := items.run_tables.get(model)) is not None:
            scored = ~np.isnan(table.scores)
            whole = scored.sum(axis=1) >= WHOLE_SHARE * np.count_nonzero(~np.isnan(items.values[row]))
            shared = scored[whole].all(axis=0)
            if whole.sum() > 1 and shared.sum() > 1:
                names = [name for name, kept in zip(table.names, whole, strict=True) if kept]
                scores = table.scores[np.ix_(whole, shared)]
                if not _sorted_by_outcome(scores):
                    found[model] = RunSums.of(names, scores, items.cluster_of[shared], items.cluster_of.max() + 1)
    return found


def failed_runs(table: RunTable, items: int, *, lower_is_better: bool) -> list[str]:
    """The whole runs that have the model's worst score on every item, beside runs that do not."""
    scored = ~np.isnan(table.scores)
    worst = table.scores == (np.nanmax if lower_is_better else np.nanmin)(table.scores)
    failed = (worst == scored).all(axis=1) & (scored.sum(axis=1) >= WHOLE_SHARE * items)
    if not failed.any():
        return []
    # The chance that some run would, were each item's scores dealt out to the runs at random.
    own = scored[failed].all(axis=0)
    luck = len(failed) * np.prod(worst[:, own].sum(axis=0) / scored[:, own].sum(axis=0))
    if luck > MOST_LUCK or (_sorted_by_outcome(table.scores) and np.diff(table.scores[~failed], axis=0).any()):
        return []
    return [name for name, has in zip(table.names, failed, strict=True) if has]


def _sorted_by_outcome(scores: Floats) -> bool:
    """A table that was made from counts of passes numbers each item's passes first, or last. Those are no runs."""
    steps = np.diff(scores, axis=0)
    one_way = steps.any() and (steps.min() >= 0 or steps.max() <= 0)
    return bool(len(scores) >= FEWEST_SORTED and one_way and np.isin(scores, (0, 1)).all())
