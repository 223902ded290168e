"""Runs that look as if they broke off, with a 0 written for every item after that."""

from collections.abc import Iterator
from operator import itemgetter

import numpy as np

from auditor.loading.rows import ScoreRows
from auditor.model.items import ItemScores
from auditor_adapters.core.provenance import Notice, Scoring
from auditor_stats.base.arrays import Floats, divide

# The order of the items takes a further pass over the table.
MOST_SCORES = 1_000_000
# The right answers that the model would be expected to have among its last zeros.
FEWEST_LOST = 20
RECENT, FEWEST_CHANGES = 100, 10
MOST_NAMED = 3


def broken_off(rows: ScoreRows, items: ItemScores, scoring: Scoring) -> Iterator[Notice]:
    """Items are often sorted by subject or difficulty, so the last are held against the other models' scores there."""
    shares = rows.extremes[0] == 0 and rows.extremes[1] <= 1 and not scoring.lower_is_better and not scoring.metric
    if not shares or items.levels or len(rows.models) < 2 or len(rows.score) > MOST_SCORES:
        return
    if (order := rows.order("item")) is None:
        return
    if not len(suspects := np.flatnonzero(~(items.values[:, 0, order[-FEWEST_LOST:]] > 0).any(axis=1))):
        return
    values = items.values[:, 0, order]
    scored, values = ~np.isnan(values), np.nan_to_num(values)
    others = divide(values.sum(axis=0) - values, scored.sum(axis=0) - scored, 0.0) * scored
    tails = [(model, *_lost(values[model], others[model])) for model in suspects]
    for model, start, lost in sorted(tails, key=itemgetter(2), reverse=True)[:MOST_NAMED]:
        if lost >= FEWEST_LOST:
            yield Notice(
                "broken_off",
                f"{rows.models[model]} has 0 on its last {np.count_nonzero(scored[model, start:]):,} items in a row, "
                f"where its other scores suggest about {lost:,.0f} right. If its run broke off, finish it or blank "
                "those.",
            )


def _lost(own: Floats, others: Floats) -> tuple[int, float]:
    """Where the last zeros start, and the score that they would hold had the model gone on as it did just before."""
    end = int(np.flatnonzero(own)[-1]) + 1 if own.any() else 0
    before = slice(max(end - RECENT, 0), end)
    # A table that is sorted by a score or a gap ends in zeros too, but has other long rows of equal scores.
    if min(np.count_nonzero(np.diff(row)) for row in (own[before], others[end:])) < FEWEST_CHANGES:
        return end, 0.0
    return end, float(min(divide(own[before].sum(), others[before].sum(), 0.0).item(), 1) * others[end:].sum())
