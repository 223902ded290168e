"""Mid-ranks, and the classical tests on them. These test how often one side is ahead, not the mean."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc, ndtr

from auditor_stats.base.arrays import Floats, divide
from auditor_stats.base.rounding import snapped

# Up to this many nonzero differences, the signed-rank test is exact.
MOST_EXACT = 200


class ChiSquared(NamedTuple):
    statistic: float
    df: tuple[int]
    p_value: float


def mid_cdf(sample: Floats, at: Floats) -> Floats:
    """The share of the sample below each point, with half of those that equal it."""
    ordered = np.sort(sample)
    return (np.searchsorted(ordered, at, "left") + np.searchsorted(ordered, at, "right")) / (2 * len(ordered))


def mid_ranks(values: Floats) -> Floats:
    ordered = np.sort(values)
    return (np.searchsorted(ordered, values, "left") + np.searchsorted(ordered, values, "right") + 1) / 2


def ranks_within_items(scores: Floats) -> Floats:
    """Each model's mid-rank on each item of a models x items table, less the average rank."""
    scores = snapped(scores)
    return np.array([np.sign(row - scores).sum(axis=0) / 2 for row in scores])


def signed_rank(gaps: Floats) -> tuple[float, float]:
    """Wilcoxon's p-value and the rank-biserial correlation. Zeros are dropped; ties keep the test exact."""
    gaps = snapped(gaps)
    gaps = gaps[gaps != 0]
    if not gaps.size:
        return 1.0, 0.0
    ranks = mid_ranks(np.abs(gaps))
    lead, total = float(ranks @ np.sign(gaps)), float(ranks.sum())
    if gaps.size > MOST_EXACT:
        return float(2 * ndtr(-abs(lead) / np.sqrt(ranks @ ranks))), lead / total
    # The law of twice the smaller rank sum under random signs, up to the value that was seen.
    law = np.zeros(round(total - abs(lead)) + 1)
    law[0] = 1
    for doubled in np.rint(2 * ranks).astype(int):
        law[doubled:] += law[:-doubled].copy()
        law /= 2
    return min(2 * float(law.sum()), 1.0), lead / total


def mann_whitney(first: Floats, second: Floats) -> tuple[float, float]:
    """The p-value, corrected for ties and continuity, and the rank-biserial correlation."""
    ranks = mid_ranks(snapped(np.concatenate([first, second])))
    products = len(first) * len(second)
    lead = float((ranks[: len(first)] - ranks.mean()).sum())
    z = divide(max(abs(lead) - 0.5, 0), np.sqrt(products * ranks.var() / (len(ranks) - 1)), 0.0)
    return float(2 * ndtr(-z)), 2 * lead / products


def friedman(scores: Floats) -> ChiSquared:
    """Friedman's χ², corrected for ties, and its p-value. On 0/1 scores this is Cochran's Q."""
    ranks, df = ranks_within_items(scores), len(scores) - 1
    statistic = float(divide(df * (ranks.sum(axis=1) ** 2).sum(), (ranks**2).sum(), 0.0))
    return ChiSquared(statistic, (df,), float(chdtrc(df, statistic)))


def kruskal_wallis(groups: Sequence[Floats]) -> ChiSquared:
    """Kruskal and Wallis's H, corrected for ties, and its p-value."""
    ranks = mid_ranks(snapped(np.concatenate(groups)))
    parts = np.split(ranks - ranks.mean(), np.cumsum([len(group) for group in groups])[:-1])
    statistic = float(divide(sum(part.sum() ** 2 / len(part) for part in parts), ranks.var(ddof=1), 0.0))
    return ChiSquared(statistic, (len(groups) - 1,), float(chdtrc(len(groups) - 1, statistic)))
