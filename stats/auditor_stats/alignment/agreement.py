"""Measures of agreement between a judge and people, with bootstrap intervals."""

import numpy as np
from scipy.special import ndtr, stdtrit

from auditor_stats.base.arrays import Floats, divide
from auditor_stats.base.records import Agreement, finite
from auditor_stats.base.resamples import canonical_order, resample_counts
from auditor_stats.base.rounding import LAST_BITS
from auditor_stats.paired.intervals import wilson
from auditor_stats.small_samples.scales import Scale

RESAMPLES = 2000
# Landis and Koch's words for κ, each up to its limit.
KAPPA_WORDS = ((0.0, "poor"), (0.2, "slight"), (0.4, "fair"), (0.6, "moderate"), (0.8, "substantial"))


def measure_names(scale: Scale, judge_is_binary: bool) -> tuple[str, ...]:
    """The measures that suit a scale, the main one first."""
    if scale.kind == "binary" and judge_is_binary:
        return "kappa", "agreement", "pearson", "spearman"
    if scale.kind == "likert":
        return "weighted_kappa", "icc", "pearson", "spearman"
    return "pearson", "spearman", "icc"


def agreements(judge: Floats, human: Floats, names: tuple[str, ...], alpha: float, seed: int) -> tuple[Agreement, ...]:
    """Measure all labelled cells together. Whole items are resampled, because an item's cells are not independent."""
    used = ~np.isnan(human).all(axis=0)
    judge, human = judge[:, used], human[:, used]
    order = canonical_order(judge, human)
    judge, human = judge[:, order], human[:, order]
    labelled, items = ~np.isnan(human), human.shape[1]
    item, y, f = np.nonzero(labelled)[1], human[labelled], judge[labelled]
    seen = measures(y, f, np.ones((1, len(y))))
    blocks = [measures(y, f, counts[:, item]) for counts in resample_counts(items, RESAMPLES, seed, len(y))]
    # Hesterberg's expanded percentiles, since plain ones are too narrow on few items.
    tail = float(ndtr(np.sqrt(items / (items - 1)) * stdtrit(items - 1, alpha / 2)))
    found = []
    for name in names:
        value, draws = float(seen[name][0]), np.concatenate([block[name] for block in blocks])
        draws = draws[~np.isnan(draws)]
        low, high = np.quantile(draws, [tail, 1 - tail]) if draws.size and np.ptp(draws) > 1e-9 else (np.nan, np.nan)
        if name == "agreement":
            # Resamples cannot show a disagreement that the labels missed.
            least, most = wilson(np.array(value), np.array(float(items if np.isnan(low) else len(y))), alpha)
            low, high = np.fmin(low, least), np.fmax(high, most)
        wording = _wording(value) if "kappa" in name else None
        found.append(Agreement(name, finite(value), finite(low), finite(high), wording))
    return tuple(found)


def measures(y: Floats, f: Floats, weights: Floats) -> dict[str, Floats]:
    """Every measure, for each row of weights on the cells."""
    n = weights.sum(axis=1)
    var_y, var_f, covariance = _moments(y, f, weights)
    offset = (weights @ (f - y) / n) ** 2
    # With quadratic weights on an even grid κ needs only moments, and on 0/1 scores it is Cohen's.
    kappa = divide(2 * covariance, var_y + var_f + offset)
    error = (var_y + var_f - 2 * covariance) / (n - 1)
    rank_y, rank_f, rank_covariance = _moments(_ranks(y, weights), _ranks(f, weights), weights)
    return {
        "agreement": weights @ (y == f) / n,
        "kappa": kappa,
        "weighted_kappa": kappa,
        "icc": divide(2 * covariance, var_y + var_f + (offset - error) * (n - 1) / n),
        "pearson": np.clip(divide(covariance, np.sqrt(var_y * var_f)), -1, 1),
        "spearman": np.clip(divide(rank_covariance, np.sqrt(rank_y * rank_f)), -1, 1),
    }


def _moments(y: Floats, f: Floats, weights: Floats) -> tuple[Floats, Floats, Floats]:
    shares = weights / weights.sum(axis=1, keepdims=True)
    dy, df = (side - (shares * side).sum(axis=1, keepdims=True) for side in (y, f))
    var_y, var_f = ((shares * side**2).sum(axis=1) for side in (dy, df))
    varies_y, varies_f = (np.sqrt(var) > 8 * LAST_BITS * np.abs(side).max() for var, side in ((var_y, y), (var_f, f)))
    return var_y * varies_y, var_f * varies_f, (shares * dy * df).sum(axis=1) * varies_y * varies_f


def _ranks(values: Floats, weights: Floats) -> Floats:
    """Each cell's mid-rank in each resample, up to a constant."""
    _, group, sizes = np.unique(values, return_inverse=True, return_counts=True)
    totals = np.add.reduceat(weights[:, np.argsort(group)], np.cumsum(sizes) - sizes, axis=1)
    return np.asarray((np.cumsum(totals, axis=1) - totals / 2)[:, group])


def _wording(kappa: float) -> str | None:
    return None if np.isnan(kappa) else next((word for limit, word in KAPPA_WORDS if kappa <= limit), "almost perfect")
