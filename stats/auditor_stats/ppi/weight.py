"""How far to trust the judge: the weight λ, by bootstrap-adaptive power tuning."""

from functools import lru_cache

import numpy as np

from auditor_stats.base.arrays import Floats, batches, divide
from auditor_stats.base.resamples import resample_counts

RESAMPLES = 800
# The bootstrap's target counts as much as this many labels.
TARGET_LABELS = 20
# Fewer unlabelled items say little about their own spread, and take that of all judge scores.
ENOUGH_UNLABELLED = 30
# With thousands of labels the target hardly counts, so fewer resamples keep the matrix under this size.
MOST_COUNTS = 2_000_000


def tune(y: Floats, f: Floats, unlabelled_noise: Floats, seed: int) -> tuple[Floats, Floats]:
    """λ and its variance for each row.

    `y` and `f` are deviations, as rows x components x labelled items in a canonical order. `unlabelled_noise` is
    s²(u)/M, summed over the components. Where either side is constant, every resample gives 0, and so λ is 0.
    """
    n = y.shape[2]
    counts, trust = _counts(n, seed), n / (n + TARGET_LABELS)
    raw = _best_weight(y, f, unlabelled_noise, np.ones((n, 1)))[:, 0]
    target, variance = np.empty_like(raw), np.empty_like(raw)
    for rows in batches(len(y), y.shape[1] * counts.shape[1]):
        resampled = _best_weight(y[rows], f[rows], unlabelled_noise[rows], counts)
        target[rows], variance[rows] = (resampled >= 0.5 - 1e-9).mean(axis=1), resampled.var(axis=1, ddof=1)
    return trust * raw + (1 - trust) * target, variance


def useful_rho2(rho: Floats | float) -> Floats:
    """ρ², or 0 for a judge that is constant or runs against the labels, since that saves no label."""
    return np.asarray(np.maximum(np.nan_to_num(rho), 0) ** 2)


def _best_weight(y: Floats, f: Floats, unlabelled_noise: Floats, counts: Floats) -> Floats:
    """The λ from 0 to 1 that minimises the variance, as rows x resamples."""
    rows, components, n = y.shape
    sum_y, sum_f = ((side.reshape(-1, n) @ counts).reshape(rows, components, -1) for side in (y, f))
    products = (y * f).sum(axis=1) @ counts - (sum_y * sum_f).sum(axis=1) / n
    judge = (f * f).sum(axis=1)
    squares = judge @ counts - (sum_f * sum_f).sum(axis=1) / n
    spread = squares + n * (n - 1) * unlabelled_noise[:, None]
    spread = np.where(spread > 1e-9 * judge.sum(axis=1, keepdims=True), spread, 0.0)
    return np.clip(divide(products, spread, 0.0), 0, 1)


@lru_cache(maxsize=4)
def _counts(n: int, seed: int) -> Floats:
    """Items x resamples. Each resample comes with its mirror image, so that a − b and b − a get one weight."""
    half = np.vstack(list(resample_counts(n, max(min(RESAMPLES, MOST_COUNTS // n), 20) // 2, seed)))
    counts = np.ascontiguousarray(np.vstack([half, half[:, ::-1]]).T)
    counts.flags.writeable = False
    return counts
