"""Which of a model's runs are whole, and so can show how far runs differ."""

import numpy as np

from auditor.model.items import ItemScores
from auditor_stats.paired.whole_runs import RunSums

# A few unscored samples must not switch off the runs lens.
WHOLE_SHARE = 0.99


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
                found[model] = RunSums.of(names, scores, items.cluster_of[shared], items.cluster_of.max() + 1)
    return found
