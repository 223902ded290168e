"""The models that could be the best: Hsu's comparisons with the best, with Romano, Shaikh and Wolf's two steps.

The set holds a given best model with confidence 1 − α. It need not hold every model that is tied for best.
"""

import math
from collections.abc import Callable

import numpy as np
from scipy.special import ndtri

from auditor_stats.base.arrays import Bools, Floats, Ints

DRAWS = 2000
# The share of α that the first step spends on finding the rivals that are clearly behind.
FIRST_STEP = 0.1
# A rival that is this many standard errors beyond the first step's limit cannot matter.
FAR_BEHIND = 4
# The draws take a time that grows with the cube of the rivals.
MOST_RIVALS = 1500


def lead_z(p: Floats, sign: Floats) -> Floats:
    """The z-score that a two-sided p-value stands for. A pair with no test is a tie."""
    return np.asarray(np.nan_to_num(-sign * ndtri(np.clip(p, 1e-300, 1) / 2)))


def best_set(
    worst: Floats, leads: Callable[[Ints], Floats], variances: Callable[[Ints], Floats] | None, alpha: float, seed: int
) -> Bools:
    """`worst` is the z of each model's clearest defeat, or 0.

    `leads` gives the z of some models' leads over every model, and `variances` the matrix of the squared errors of
    some models' gaps. Without it, the set is Bonferroni's.
    """
    rivals, first = len(worst) - 1, FIRST_STEP * alpha
    by_bonferroni = np.asarray(worst <= -ndtri(alpha / rivals))
    kept = np.asarray(worst <= -ndtri(alpha - first))
    doubtful = np.flatnonzero(~kept & (worst <= -ndtri((alpha - first) / rivals)))
    if variances is None or len(doubtful) > MOST_RIVALS:
        return by_bonferroni
    if not len(doubtful):
        return kept
    z, clearly = leads(doubtful), -ndtri(first / rivals)
    near = np.flatnonzero((z < clearly + FAR_BEHIND).any(axis=0))
    if len(near) > MOST_RIVALS:
        return by_bonferroni
    variance = variances(near)
    # Only ratios matter, and single precision has a narrow range.
    variance = variance / (variance.max() or 1)
    noise, place = _noise(variance, seed), math.ceil((DRAWS + 1) * (1 - alpha + first))
    for model, own, lead in zip(doubtful, np.searchsorted(near, doubtful), z[:, near], strict=True):
        others = variance[own] > 0
        defeats = noise[others] - noise[own]
        defeats /= np.sqrt(variance[own, others, None]).astype(np.float32)
        defeats += np.minimum(clearly - lead[others, None], 0).astype(np.float32)
        # At a tiny α the draws cannot reach the quantile, and the model stays.
        kept[model] = np.count_nonzero(defeats.max(axis=0, initial=-np.inf) < worst[model]) < place
    return kept


def _noise(variance: Floats, seed: int) -> Floats:
    """Normal errors of the models' scores, a column for each draw, whose differences have these variances."""
    centred = variance - variance.mean(axis=0)
    values, vectors = np.linalg.eigh(-(centred - centred.mean(axis=1, keepdims=True)) / 2)
    # The symmetric root does not depend on the signs of the eigenvectors, so a seed gives one set on every machine.
    root = (vectors * np.sqrt(np.maximum(values, 0))) @ vectors.T
    draws = np.random.default_rng(seed).standard_normal((len(variance), DRAWS), dtype=np.float32)
    return np.asarray(root.astype(np.float32) @ draws)
