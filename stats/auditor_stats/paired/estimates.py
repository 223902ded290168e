"""A mean and its error, under each way of averaging: over items, over clusters, over benchmarks."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from auditor_stats.base.arrays import Floats, Ints, divide
from auditor_stats.base.least import MIN_ITEMS
from auditor_stats.base.rounding import without_dust
from auditor_stats.paired.tally import Sums


@dataclass(frozen=True)
class Estimate:
    """Means over `n` items, a row each.

    `variance` is σ² = n·se², with divisor n. Student's t uses `unbiased_se` on `df` degrees of freedom.
    `effective_n` is the number of equally weighted items that would be as informative.
    """

    n: Floats
    mean: Floats
    variance: Floats
    unbiased_se: Floats
    df: Floats
    effective_n: Floats

    @property
    def se(self) -> Floats:
        return np.sqrt(divide(self.variance, self.n))

    def take(self, rows: Ints) -> "Estimate":
        return Estimate(**{name: column[rows] for name, column in vars(self).items()})


def micro_average(sums: Sums) -> Estimate:
    """The mean over items."""
    n = sums.n.sum(axis=1)
    mean = divide(sums.total.sum(axis=1), n)
    return _estimate(sums, mean, divide(sums.squares.sum(axis=1), n) - mean**2, effective_n=n)


def macro_average(sums: Sums) -> Estimate:
    """The unweighted mean of the cluster means.

    A small cluster's own variance is often zero by chance, so it takes at least the pooled one.
    """
    pooled, clusters, means = micro_average(sums), sums.clusters, sums.means_from_origin
    within = np.maximum(divide(sums.squares, sums.n, 0.0) - means**2, 0)
    within = np.where(sums.n < MIN_ITEMS, np.maximum(within, pooled.variance[:, None]), within)
    squared_se = divide(divide(within, sums.n, 0.0).sum(axis=1), clusters**2)
    effective_n = divide(clusters**2, divide(1, sums.n, 0.0).sum(axis=1))
    return _estimate(sums, divide(means.sum(axis=1), clusters), pooled.n * squared_se, effective_n)


def mean_of_benchmarks(parts: Sequence[Estimate]) -> Estimate:
    """The unweighted mean of independent estimates.

    The degrees of freedom are Welch and Satterthwaite's, since the smallest benchmark carries most of the
    error. A row with too few items in any benchmark has a mean and no variance.
    """
    count = len(parts)
    sizes, means = np.array([part.n for part in parts]), np.array([part.mean for part in parts])
    n = sizes.sum(axis=0)
    errors = np.array([part.unbiased_se**2 for part in parts])
    variance = n * np.sum([part.se**2 for part in parts], axis=0) / count**2
    freedom = np.array([part.df for part in parts])
    return Estimate(
        n=n,
        mean=without_dust(means.mean(axis=0), np.abs(means).max(axis=0)),
        variance=np.where(sizes.min(axis=0) >= MIN_ITEMS, variance, np.nan),
        unbiased_se=np.sqrt(errors.sum(axis=0)) / count,
        df=divide(errors.sum(axis=0) ** 2, divide(errors**2, freedom).sum(axis=0), n - 1),
        effective_n=count**2 / np.sum([divide(1, part.effective_n) for part in parts], axis=0),
    )


def _estimate(sums: Sums, mean: Floats, variance: Floats, effective_n: Floats) -> Estimate:
    n = sums.n.sum(axis=1)
    noise = divide(sums.noise, n)
    constant = variance <= noise
    # Sums that cannot show a spread cannot vouch for a gap of its size, which would have no error at all.
    mean = sums.origin + np.where(constant & (mean**2 <= 10 * noise), 0.0, mean)
    mean = without_dust(mean, np.sqrt(divide(sums.magnitude.sum(axis=1), n)))
    variance = np.where(constant, 0.0, variance)
    return Estimate(n, mean, variance, np.sqrt(divide(variance, n - 1)), n - 1, effective_n)
