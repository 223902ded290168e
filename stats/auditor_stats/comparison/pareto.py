"""Which models no other beats on two metrics at once."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from auditor_stats.base.arrays import Bools, Floats
from auditor_stats.base.choices import ScoreType
from auditor_stats.base.inputs import as_scores
from auditor_stats.base.least import MIN_ITEMS
from auditor_stats.base.problems import AnalysisError, Caution
from auditor_stats.base.resamples import canonical_order, resample_counts
from auditor_stats.base.rounding import difference, with_copies_restored, without_dust
from auditor_stats.comparison.one_factor import analyse
from auditor_stats.comparison.results import ComparisonColumns
from auditor_stats.comparison.study import Options, Study
from auditor_stats.paired.intervals import Bounds

Standing = Literal["front", "dominated", "undecided"]
RESAMPLES = 2000


@dataclass(frozen=True)
class ParetoFront:
    """A row for each model.

    `on_front` is what the means say, and `front_share` the share of resamples of the items in which that is so: a
    description, not an error rate. `standing` is what the data prove, for all models at once with confidence
    1 − α: `dominated` when another model is better on both metrics, and `front` when the model is better than each
    other on at least one. `dominates[i, j]` marks the proven cases. `metrics` compares the models on each metric.
    """

    on_front: Bools
    front_share: Floats
    standing: tuple[Standing, ...]
    dominates: Bools
    metrics: tuple[ComparisonColumns, ComparisonColumns]
    warnings: tuple[Caution, ...]


def pareto_front(
    first: ArrayLike,
    second: ArrayLike,
    *,
    lower_is_better: tuple[bool, bool] = (False, False),
    score_ranges: tuple[Bounds | None, Bounds | None] = (None, None),
    score_types: tuple[ScoreType | None, ScoreType | None] = (None, None),
    names: Sequence[str] | None = None,
    alpha: float = 0.05,
    guard: bool = True,
    seed: int = 0,
) -> ParetoFront:
    """Find the front of two complete models x items tables, which hold the same items in the same order."""
    tables = as_scores(first, "first metric's scores", [2]), as_scores(second, "second metric's scores", [2])
    if tables[0].shape != tables[1].shape or (np.isnan(tables[0]) != np.isnan(tables[1])).any():
        raise AnalysisError("The two metrics must cover the same models and items. Keep only the items that have both.")
    # The pairs of both metrics share one error rate, so all standings hold at once.
    shared = Options(alpha=alpha, guard=guard, seed=seed, families=2)
    options = [
        replace(shared, score_range=bounds, score_type=kind, lower_is_better=lower)
        for bounds, kind, lower in zip(score_ranges, score_types, lower_is_better, strict=True)
    ]
    one, other = (analyse(Study.of(table, None, names, own)) for table, own in zip(tables, options, strict=True))
    signs = np.where(lower_is_better, -1.0, 1.0)
    merits = (signs[:, None, None] * [with_copies_restored(table) for table in tables])[:, :, ~np.isnan(tables[0][0])]
    merits = merits[:, :, canonical_order(merits)]
    _, models, items = merits.shape
    # Leads over the first model keep their precision in a sum, however large the scores are.
    merits = difference(merits, merits[:, :1])
    size = np.abs(merits).sum(axis=2)
    share = np.full(models, np.nan)
    if items >= MIN_ITEMS:
        blocks = resample_counts(items, RESAMPLES, seed, models**2)
        share = np.sum([_on_front(merits @ counts.T, size).sum(axis=1) for counts in blocks], axis=0) / RESAMPLES
    wins = _proven_wins(one, signs[0]), _proven_wins(other, signs[1])
    dominates, safe = wins[0] & wins[1], (wins[0] | wins[1]).sum(axis=1) == models - 1
    standing: list[Standing] = [
        "dominated" if beaten else "front" if clear else "undecided"
        for beaten, clear in zip(dominates.sum(axis=0), safe, strict=True)
    ]
    warnings = tuple(dict.fromkeys((*one.warnings, *other.warnings)))
    on_front = _on_front(merits.sum(axis=2, keepdims=True), size)[:, 0]
    return ParetoFront(on_front, share, tuple(standing), dominates, (one, other), warnings)


def _on_front(totals: Floats, size: Floats) -> Bools:
    """Models x samples, from metrics x models x samples where more is better. `size` is that of each row's terms."""
    leads = without_dust(totals[:, :, None] - totals[:, None, :], (size[:, :, None] + size[:, None, :])[..., None])
    return np.asarray(~((leads >= 0).all(axis=0) & (leads > 0).any(axis=0)).any(axis=0))


def _proven_wins(result: ComparisonColumns, sign: float) -> Bools:
    pairs, wins = result.pairs, np.zeros((len(result.models.n),) * 2, dtype=bool)
    wins[pairs.a, pairs.b] = pairs.differs & (sign * pairs.gap > 0)
    wins[pairs.b, pairs.a] = pairs.differs & (sign * pairs.gap < 0)
    return wins
