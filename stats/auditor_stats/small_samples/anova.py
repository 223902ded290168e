"""Box's F test that several effects are all zero. It assumes neither equal variances nor sphericity."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import fdtrc, stdtrit

from auditor_stats.base.arrays import Floats, divide
from auditor_stats.base.rounding import centred
from auditor_stats.paired.significance import sign_test_floor
from auditor_stats.small_samples.pivots import Pivot
from auditor_stats.small_samples.summaries import Summary


@dataclass(frozen=True)
class Effects:
    """Estimated effects. Each independent sample adds one of `parts` to their covariance, on its own `dfs`."""

    estimate: Floats
    parts: Sequence[Floats]
    dfs: Sequence[float]

    @property
    def covariance(self) -> Floats:
        return np.asarray(sum(self.parts))

    @property
    def df(self) -> float:
        """Satterthwaite's degrees of freedom for the total variance."""
        noise = sum((part**2).sum() / df for part, df in zip(self.parts, self.dfs, strict=True))
        return float(divide(np.trace(self.covariance) ** 2, noise, sum(self.dfs)))

    @property
    def mean_square(self) -> float:
        """The mean squared effect, less what noise adds to it."""
        return max(float(self.estimate @ self.estimate - np.trace(self.covariance)), 0) / len(self.estimate)


@dataclass(frozen=True)
class FTest:
    statistic: float
    df: tuple[float, float]
    p_value: float


def box_f(effects: Effects) -> FTest:
    """On paired scores this is repeated-measures ANOVA with Greenhouse and Geisser's correction."""
    covariance, signal = effects.covariance, float(effects.estimate @ effects.estimate)
    noise = float(np.trace(covariance))
    if noise <= 1e-18 * signal:
        p = float(sign_test_floor(min(effects.dfs) + 1)) if signal else 1.0
        return FTest(np.inf if signal else 0.0, (1.0, effects.df), p)
    df = noise**2 / float((covariance**2).sum()), effects.df
    return FTest(signal / noise, df, float(fdtrc(*df, signal / noise)))


def tempered_p(test: FTest, pairs: Pivot) -> float:
    """An F test knows nothing of skew or of unseen scores, so F shrinks as those shrink the pairs' largest t²."""
    widened, plain = (-stdtrit(pairs.df, np.maximum(p.p_value(), 1e-100) / 2).min() for p in (pairs, pairs.unwidened))
    if not 0 <= widened < plain or np.isinf(test.statistic):
        return test.p_value
    return float(fdtrc(*test.df, test.statistic * (widened / plain) ** 2))


def centring(size: int) -> Floats:
    """The matrix that takes each of `size` values less their mean."""
    return np.eye(size) - 1 / size


def about_item_means(scores: Floats, axis: int = 0) -> Floats:
    """Scores less each item's mean over one axis, with exactly 0 where they differ from it only by rounding."""
    return np.moveaxis(centred(np.moveaxis(scores, axis, -1)).deviations, -1, axis)


def paired_effects(contrasts: Floats) -> Effects:
    """The means of the rows of a table whose columns are independent items."""
    _, mean, deviations = centred(contrasts)
    n = contrasts.shape[1]
    return Effects(mean, [deviations @ deviations.T / (n * (n - 1))], [n - 1])


def independent_effects(means: Summary) -> Effects:
    """Independent means, less their average."""
    rows = centring(len(means.mean))
    parts = [variance * np.outer(row, row) for variance, row in zip(means.variance, rows, strict=True)]
    return Effects(centred(means.mean).deviations, parts, list(means.df))


def one_way_f(means: Summary) -> FTest:
    """The classical F test. It suits 0/1 scores, whose variances are equal when their means are."""
    df = len(means.n) - 1.0, float(means.df.sum())
    between = means.n @ (means.mean - np.average(means.mean, weights=means.n)) ** 2 / df[0]
    statistic = float(divide(between, means.df @ means.sd**2 / df[1], np.inf if np.ptp(means.mean) else 0.0))
    return FTest(statistic, df, float(fdtrc(*df, statistic)))
