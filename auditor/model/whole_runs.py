"""Which of a model's runs are whole, and so can show how far runs differ."""

import numpy as np

from auditor.model.items import ItemScores
from auditor_stats.base.arrays import Floats
from auditor_stats.paired.whole_runs import RunSums

# A run that stopped a little early must not switch off the runs lens.
WHOLE_SHARE = 0.9
# So many runs fall into the order of their numbers on every item only if they were sorted.
FEWEST_SORTED = 5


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


def _sorted_by_outcome(scores: Floats) -> bool:
    """A table that was made from counts of passes numbers each item's passes first, or last. Those are no runs."""
    steps = np.diff(scores, axis=0)
    one_way = steps.any() and (steps.min() >= 0 or steps.max() <= 0)
    return bool(len(scores) >= FEWEST_SORTED and one_way and np.isin(scores, (0, 1)).all())
