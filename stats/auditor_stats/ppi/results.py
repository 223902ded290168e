"""What the PPI tests return."""

from dataclasses import dataclass

from auditor_stats.base.problems import Caution


@dataclass(frozen=True)
class PPITestResult:
    """A test of two samples.

    `statistic` is the estimate over its standard error, on `df` degrees of freedom. `pvalue` is at most `alpha`
    exactly when `interval` excludes zero; the guard can make it larger than the statistic alone implies.
    `n_labels` counts the labels used in each sample, and `weight` is the judge's λ, from 0 (ignored) to 1.
    """

    statistic: float
    pvalue: float
    estimate: float
    interval: tuple[float, float]
    df: float
    n_labels: tuple[int, ...]
    weight: float
    alpha: float
    warnings: tuple[Caution, ...]


@dataclass(frozen=True)
class PPIOmnibusResult:
    """A test that several samples are alike.

    `statistic` is an F on the two `df`. `estimate` holds each sample's effect, which sum to zero, and `interval`
    their marginal intervals. The guard can make `pvalue` larger than the statistic alone implies.
    `n_labels` and `weight` are as in `PPITestResult`.
    """

    statistic: float
    pvalue: float
    estimate: tuple[float, ...]
    interval: tuple[tuple[float, float], ...]
    df: tuple[float, float]
    n_labels: tuple[int, ...]
    weight: float
    alpha: float
    warnings: tuple[Caution, ...]
