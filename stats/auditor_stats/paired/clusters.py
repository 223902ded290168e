"""Related items: the design effect, the clustered test, and how much both depend on the clusters drawn."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from auditor_stats.base.arrays import Bools, Floats, batches, divide
from auditor_stats.base.choices import ClusterSize
from auditor_stats.paired.estimates import Estimate
from auditor_stats.paired.significance import t_test
from auditor_stats.paired.tally import Sums

# Adds up a pairs x clusters array over some choice of clusters.
Total = Callable[[Floats], Floats]


@dataclass(frozen=True)
class Clustering:
    """What clusters do to each pair's gap. Figures are NaN where they do not `apply`.

    `size` is the cluster size in the design effect.
    """

    apply: Bools
    icc: Floats
    size: Floats
    design_effect: Floats
    se: Floats
    df: Floats

    def p_value(self, gap: Estimate) -> Floats:
        """Clusters that agree exactly give no estimate of their spread, so the test on the items stands."""
        return np.where(self.se == 0, t_test(gap.mean, gap.unbiased_se, gap.df), t_test(gap.mean, self.se, self.df))


def clustering(differences: Sums, gap: Estimate, size: ClusterSize, *, macro: bool) -> Clustering:
    """The design effect and clustered error of each pair.

    Under a micro average the error is CR2, with Bell and McCaffrey's degrees of freedom. Under a macro
    average it is that of a t-test on the cluster gaps.
    """
    clusters = differences.clusters
    apply = (clusters > 1) & (gap.n > clusters)
    icc, effect = _design_effect(differences, gap, _all_clusters, size, macro)
    if macro:
        variance, df = _variance_of_mean_gap(differences, gap, _all_clusters), clusters - 1
    else:
        share = divide(differences.n, gap.n[:, None])
        residuals = differences.total - differences.n * _centre(differences, gap)
        variance = divide(_all_clusters(divide(residuals**2, 1 - share)), gap.n**2)
        leverage = divide(share**2, 1 - share)
        df = divide(1, _all_clusters(share**2) + _all_clusters(leverage) ** 2 - _all_clusters(leverage**2))
    variance = np.where(variance * gap.n**2 <= differences.noise, 0.0, variance)
    figures = icc, _size(differences.n, _all_clusters, size), effect, np.sqrt(variance), df
    return Clustering(apply, *(np.where(apply, x, np.nan) for x in figures))


def unresolved_without_each(
    differences: Sums, gap: Estimate, fixed_q: Floats, size: ClusterSize, *, macro: bool
) -> Floats:
    """For each cluster, how many pairs have a clustered q under 1 when their design effect leaves it out."""
    _, effect = _design_effect(differences, gap, lambda x: _all_clusters(x) - x.T, size, macro)
    return np.asarray((fixed_q < effect).sum(axis=1, dtype=float))


def unresolved_in_resamples(
    differences: Sums, gap: Estimate, fixed_q: Floats, size: ClusterSize, *, macro: bool, resamples: int, seed: int
) -> Floats:
    """The same count in each resample of whole clusters. The gap and σ² are held as observed."""
    counts = []
    for draws in _draws(differences.n.shape[1], len(fixed_q), resamples, seed):
        _, effect = _design_effect(differences, gap, _weighted_by(draws), size, macro)
        counts.append((fixed_q < effect).sum(axis=1, dtype=float))
    return np.concatenate(counts)


def _draws(clusters: int, pairs: int, resamples: int, seed: int) -> Iterator[Floats]:
    """How often each resample draws each cluster. A seed gives the same draws however they are batched."""
    random = np.random.default_rng(seed)
    for batch in batches(resamples, max(clusters, pairs)):
        yield random.multinomial(clusters, np.full(clusters, 1 / clusters), batch.stop - batch.start).astype(float)


def _weighted_by(draws: Floats) -> Total:
    return lambda x: draws @ x.T


def _centre(differences: Sums, gap: Estimate) -> Floats:
    """The gap as a column, measured from where the sums are."""
    return (gap.mean - differences.origin)[:, None]


def _all_clusters(x: Floats) -> Floats:
    return np.asarray(x.sum(axis=1))


def _size(sizes: Floats, total: Total, size: ClusterSize) -> Floats:
    """A mean over items feels the size of the average item's cluster. The mean size understates that, unless even."""
    weights = sizes if size == "weighted" else np.sign(sizes)
    return divide(total(weights * sizes), total(weights), 1.0)


def _design_effect(
    differences: Sums, gap: Estimate, total: Total, size: ClusterSize, macro: bool
) -> tuple[Floats, Floats]:
    """The one-way ANOVA estimate of the ICC, and 1 + (cluster size − 1)·ICC. Macro has no ICC."""
    if macro:
        effect = np.fmax(divide(_variance_of_mean_gap(differences, gap, total), gap.se**2, 1.0), 1)
        return np.full_like(effect, np.nan), effect
    sizes, means = differences.n, differences.means_from_origin
    n, clusters = total(sizes), total(np.sign(sizes))
    between = _spread(means - _centre(differences, gap), sizes, total)
    between = divide(np.where(between > differences.noise, between, 0), clusters - 1, 0.0)
    within = divide(np.maximum(total(differences.squares - sizes * means**2), 0), n - clusters)
    typical_size = divide(n - divide(total(sizes**2), n), clusters - 1)
    icc = np.fmax(divide(between - within, between + (typical_size - 1) * within), 0)
    return icc, 1 + (_size(sizes, total, size) - 1) * icc


def _variance_of_mean_gap(differences: Sums, gap: Estimate, total: Total) -> Floats:
    present = np.sign(differences.n)
    clusters = total(present)
    spread = _spread(differences.means_from_origin - _centre(differences, gap), present, total)
    return divide(np.maximum(spread, 0), clusters * (clusters - 1))


def _spread(values: Floats, weights: Floats, total: Total) -> Floats:
    """The weighted sum of squares about the weighted mean."""
    return total(weights * values**2) - divide(total(weights * values) ** 2, total(weights), 0.0)
