"""The PPI tests, in the manner of `scipy.stats`: arrays in, a named result out.

Every test takes the judge's scores as positional arrays, and these keywords:

- `human`: one array of human labels for each array of scores, in the same order, with NaN where an item has no
  label. The labelled items must be a random choice, and at least 15.
- `score_range`: the lowest and highest possible score. Without it, scores from 0 to 1 are taken to have that range.
- `alpha`: intervals have confidence 1 − α. Tests are two-sided.
- `guard`: allow for judge errors and extreme scores that the labels happened to miss.
- `seed`: for the bootstrap that tunes the judge's weight. The order of the items never matters.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from auditor_stats.anova import Effects, box_f, tempered_p
from auditor_stats.arrays import Floats, divide
from auditor_stats.inputs import (
    MIN_LABELS,
    InputError,
    Notice,
    as_labels,
    as_scores,
    check_label_counts,
    check_seed,
    check_share,
)
from auditor_stats.intervals import Bounds
from auditor_stats.pivots import Pivot, interval_and_p
from auditor_stats.ppi import effects
from auditor_stats.ppi.cautions import few_labels, weak_judge
from auditor_stats.ppi.effects import Corrected, Sample
from auditor_stats.ppi.means import Corrector
from auditor_stats.scales import detect_scale, differences
from auditor_stats.small_samples import allow_for_skew, allow_for_unseen_gaps, guarded_welch_pivot
from auditor_stats.summaries import Summary, centred, correlation, summarise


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
    warnings: tuple[Notice, ...]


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
    warnings: tuple[Notice, ...]


def ppi_ttest_rel(
    a: ArrayLike,
    b: ArrayLike,
    *,
    human: Sequence[ArrayLike],
    score_range: Bounds | None = None,
    alpha: float = 0.05,
    guard: bool = True,
    seed: int = 0,
) -> PPITestResult:
    """The paired t-test: is the mean human score of `a` that of `b`? The estimate is the mean of a − b.

    Here the judge adds half a point to `a`, which is truly no better:

    >>> random = np.random.default_rng(2)
    >>> truth = random.normal(size=(2, 300))
    >>> judge = truth + random.normal([[0.5], [0]], 0.4, (2, 300))
    >>> labels = np.where(np.arange(300) < 40, truth, np.nan)
    >>> result = ppi_ttest_rel(judge[0], judge[1], human=labels)
    >>> result.pvalue > 0.05, result.n_labels, result.df
    (True, (40, 40), 39.0)
    """
    study = _Study.of((a, b), human, True, score_range, alpha, guard, seed)
    pivot, weights = study.paired_gaps()
    return study.two_sample(pivot, float(weights[0]))


def ppi_ttest_ind(
    a: ArrayLike,
    b: ArrayLike,
    *,
    human: Sequence[ArrayLike],
    equal_var: bool = False,
    score_range: Bounds | None = None,
    alpha: float = 0.05,
    guard: bool = True,
    seed: int = 0,
) -> PPITestResult:
    """Welch's t-test of two independent groups. The estimate is the mean human score of `a` less that of `b`.

    `equal_var=True` gives Student's test, which pools the variance of the human scores; the judge may still be
    better on one group than on the other. Unlike SciPy's, the default is Welch's.

    >>> random = np.random.default_rng(1)
    >>> truth = random.normal([[1], [0]], 1, (2, 300))
    >>> judge = truth + random.normal(0, 0.4, (2, 300))
    >>> labels = np.where(np.arange(300) < 40, truth, np.nan)
    >>> low, high = ppi_ttest_ind(judge[0], judge[1], human=labels).interval
    >>> 0 < low < 1 < high
    True
    """
    study = _Study.of((a, b), human, False, score_range, alpha, guard, seed)
    corrected = effects.independent_means(study.samples, study.corrector)
    found, weight, scale = corrected.effects, corrected.weight, study.corrector.scale
    if equal_var:
        found = _pooled(found, study.samples, weight)
    pivot = _pivot(found, scale.gap_bounds, factor=2)
    if equal_var and not weight:
        pivot = replace(pivot, df=np.array([sum(found.dfs)], dtype=float))
    if guard:
        first, second = (summarise((group.y - weight * group.f)[None]) for group in study.samples)
        means = np.clip([[group.y.mean() + weight * group.shift] for group in study.samples], *scale.bounds)
        pivot = allow_for_unseen_gaps(
            allow_for_skew(pivot, first.third - second.third), means[0], means[1], False, scale
        )
    return study.two_sample(pivot, weight)


def ppi_wilcoxon(
    a: ArrayLike,
    b: ArrayLike,
    *,
    human: Sequence[ArrayLike],
    score_range: Bounds | None = None,
    alpha: float = 0.05,
    guard: bool = True,
    seed: int = 0,
) -> PPITestResult:
    """Wilcoxon's signed-rank test: are the human differences a − b symmetric about zero? It is no test of the mean.

    The estimate, from −½ to ½, is the chance that two differences sum to more than zero, less ½. Ties count half.

    >>> random = np.random.default_rng(1)
    >>> truth = random.normal([[1], [0]], 1, (2, 300))
    >>> judge = truth + random.normal(0, 0.4, (2, 300))
    >>> labels = np.where(np.arange(300) < 40, truth, np.nan)
    >>> result = ppi_wilcoxon(judge[0], judge[1], human=labels)
    >>> result.pvalue < 0.001, round(result.estimate, 1)
    (True, 0.3)
    """
    study = _Study.of((a, b), human, True, score_range, alpha, guard, seed)
    gaps = Sample(*(differences(side[0], side[1]) for side in study.samples[0].sides))
    corrected = effects.signed_ranks(gaps, study.corrector)
    return study.two_sample(_pivot(corrected.effects, (-0.5, 0.5)), corrected.weight)


def ppi_mannwhitneyu(
    a: ArrayLike,
    b: ArrayLike,
    *,
    human: Sequence[ArrayLike],
    score_range: Bounds | None = None,
    alpha: float = 0.05,
    guard: bool = True,
    seed: int = 0,
) -> PPITestResult:
    """Mann and Whitney's test of two independent groups, whose spreads may differ. It is no test of the mean.

    The estimate, from −½ to ½, is the chance that people score an item of `a` above an item of `b`, less ½. Ties
    count half. The statistic is a t, not U.

    >>> random = np.random.default_rng(1)
    >>> truth = random.normal([[1], [0]], 1, (2, 300))
    >>> judge = truth + random.normal(0, 0.4, (2, 300))
    >>> labels = np.where(np.arange(300) < 40, truth, np.nan)
    >>> result = ppi_mannwhitneyu(judge[0], judge[1], human=labels)
    >>> result.pvalue < 0.001, result.estimate > 0.2
    (True, True)
    """
    study = _Study.of((a, b), human, False, score_range, alpha, guard, seed)
    corrected = effects.independent_ranks(study.samples, study.corrector)
    return study.two_sample(_pivot(corrected.effects, (-0.5, 0.5), factor=2), corrected.weight)


def ppi_f_oneway(
    *samples: ArrayLike,
    human: Sequence[ArrayLike],
    score_range: Bounds | None = None,
    alpha: float = 0.05,
    guard: bool = True,
    seed: int = 0,
) -> PPIOmnibusResult:
    """One-way ANOVA: do independent groups have one mean human score? Their variances may differ.

    The estimate is each group's mean less the average of the means.

    >>> random = np.random.default_rng(1)
    >>> truth = random.normal([[1], [0], [-1]], 1, (3, 300))
    >>> judge = truth + random.normal(0, 0.4, (3, 300))
    >>> result = ppi_f_oneway(*judge, human=np.where(np.arange(300) < 40, truth, np.nan))
    >>> result.pvalue < 0.001, [round(effect) for effect in result.estimate]
    (True, [1, 0, -1])
    """
    study = _Study.of(samples, human, False, score_range, alpha, guard, seed)
    corrected = effects.independent_means(study.samples, study.corrector)
    return study.omnibus(corrected, study.corrector.scale.width, study.independent_gaps() if guard else None)


def ppi_anova_rm(
    *samples: ArrayLike,
    human: Sequence[ArrayLike],
    score_range: Bounds | None = None,
    alpha: float = 0.05,
    guard: bool = True,
    seed: int = 0,
) -> PPIOmnibusResult:
    """Repeated-measures ANOVA: do models on the same items have one mean human score? Sphericity is not assumed.

    An item counts as labelled when it is for every model. The estimate is each model's mean less the average.

    >>> random = np.random.default_rng(1)
    >>> truth = random.normal([[1], [0], [-1]], 1, (3, 300))
    >>> judge = truth + random.normal(0, 0.4, (3, 300))
    >>> result = ppi_anova_rm(*judge, human=np.where(np.arange(300) < 40, truth, np.nan))
    >>> result.pvalue < 0.001, [round(effect) for effect in result.estimate]
    (True, [1, 0, -1])
    """
    study = _Study.of(samples, human, True, score_range, alpha, guard, seed)
    corrected = effects.paired_means(study.samples[0], study.corrector)
    return study.omnibus(corrected, study.corrector.scale.width, study.paired_gaps()[0] if guard else None)


def ppi_friedman(
    *samples: ArrayLike,
    human: Sequence[ArrayLike],
    score_range: Bounds | None = None,
    alpha: float = 0.05,
    guard: bool = True,
    seed: int = 0,
) -> PPIOmnibusResult:
    """Friedman's test: do models on the same items have one mean rank, as people would rank them on each item?

    An item counts as labelled when it is for every model. The estimate is each model's mean rank less the average
    rank; a higher score has a higher rank.

    >>> random = np.random.default_rng(1)
    >>> truth = random.normal([[1], [0], [-1]], 1, (3, 300))
    >>> judge = truth + random.normal(0, 0.4, (3, 300))
    >>> result = ppi_friedman(*judge, human=np.where(np.arange(300) < 40, truth, np.nan))
    >>> result.pvalue < 0.001, result.estimate[0] > result.estimate[1] > result.estimate[2]
    (True, True)
    """
    study = _Study.of(samples, human, True, score_range, alpha, guard, seed)
    return study.omnibus(effects.paired_ranks(study.samples[0], study.corrector), (len(samples) - 1) / 2)


def ppi_kruskal(
    *samples: ArrayLike,
    human: Sequence[ArrayLike],
    score_range: Bounds | None = None,
    alpha: float = 0.05,
    guard: bool = True,
    seed: int = 0,
) -> PPIOmnibusResult:
    """Kruskal and Wallis's test: do people tend to score any of these independent groups above the others?

    The estimate is, for each group, the chance that its item beats an item of a random group, less ½.

    >>> random = np.random.default_rng(1)
    >>> truth = random.normal([[1], [0], [-1]], 1, (3, 300))
    >>> judge = truth + random.normal(0, 0.4, (3, 300))
    >>> result = ppi_kruskal(*judge, human=np.where(np.arange(300) < 40, truth, np.nan))
    >>> result.pvalue < 0.001, result.estimate[0] > result.estimate[1] > result.estimate[2]
    (True, True)
    """
    study = _Study.of(samples, human, False, score_range, alpha, guard, seed)
    return study.omnibus(effects.independent_ranks(study.samples, study.corrector), 0.5)


@dataclass(frozen=True)
class _Study:
    """Checked input: one sample for each independent group, or a single one that holds the paired table."""

    samples: Sequence[Sample]
    corrector: Corrector
    n_labels: tuple[int, ...]
    alpha: float

    @classmethod
    def of(
        cls,
        scores: Sequence[ArrayLike],
        human: Sequence[ArrayLike],
        paired: bool,
        score_range: Bounds | None,
        alpha: float,
        guard: bool,
        seed: int,
    ) -> "_Study":
        check_share(alpha, "alpha")
        check_seed(seed)
        if len(scores) < 2:
            raise InputError("A test needs at least two samples. Pass each as an argument of its own.")
        if not hasattr(human, "__len__") or len(human) != len(scores):
            raise InputError(f"Pass human= {len(scores)} arrays of labels, one for each array of judge scores.")
        judge = [as_scores(sample, "judge's scores", [1]) for sample in scores]
        labels = [as_labels(sample, judged) for sample, judged in zip(human, judge, strict=True)]
        if any(np.isnan(judged).any() for judged in judge):
            raise InputError("The judge's scores hold NaN. Leave out the items that the judge did not score.")
        n_labels = tuple(int((~np.isnan(sample)).sum()) for sample in labels)
        check_label_counts(n_labels, [f"sample {i + 1}" for i in range(len(judge))])
        corrector = Corrector(detect_scale(np.concatenate(judge), np.concatenate(labels), score_range), guard, seed)
        if not paired:
            return cls(list(map(Sample.of, judge, labels)), corrector, n_labels, alpha)
        if len({len(judged) for judged in judge}) > 1:
            raise InputError("Paired samples must be equally long. Pass the same items, in one order, for each.")
        table = Sample.of(np.array(judge), np.array(labels))
        if table.n_labels < MIN_LABELS:
            raise InputError(
                f"{table.n_labels} items are labelled in every sample, and a paired test needs {MIN_LABELS}. "
                "Label the same randomly chosen items for each."
            )
        return cls([table], corrector, (table.n_labels,) * len(judge), alpha)

    def paired_gaps(self) -> tuple[Pivot, Floats]:
        """Every pair's gap, and its weight."""
        table = self.samples[0]
        a, b = np.triu_indices(len(table.y), 1)
        gaps = self.corrector.gaps(table.judged, table.human, a, b)
        means = self.corrector.means(table.judged, table.human).mean
        return self.corrector.gap_pivot(gaps, means[a], means[b]), gaps.weight

    def independent_gaps(self) -> Pivot:
        means = Summary.joined([self.corrector.means(group.judged[None], group.human[None]) for group in self.samples])
        a, b = np.triu_indices(len(self.samples), 1)
        return guarded_welch_pivot(means.take(a), means.take(b), self.corrector.scale, always_skew=True)

    def two_sample(self, pivot: Pivot, weight: float) -> PPITestResult:
        low, high, p = (float(figure[0]) for figure in interval_and_p(pivot, self.alpha))
        estimate = float(pivot.mean[0])
        statistic = float(divide(estimate, pivot.se[0], np.copysign(np.inf, estimate) if estimate else 0.0))
        df = float(pivot.df[0])
        return PPITestResult(
            statistic, p, estimate, (low, high), df, self.n_labels, weight, self.alpha, self._warnings()
        )

    def omnibus(self, corrected: Corrected, largest: float, pairs: Pivot | None = None) -> PPIOmnibusResult:
        """`largest` bounds an effect. The allowances that `pairs` make for skew and unseen scores carry over."""
        found, test = corrected.effects, box_f(corrected.effects)
        pivot = _marginal_pivot(found, (-largest, largest))
        if pairs:
            pivot = replace(pivot, se=pivot.se * _widening(pairs, len(pivot.se), self.alpha))
        low, high = pivot.interval(self.alpha)
        return PPIOmnibusResult(
            statistic=test.statistic,
            pvalue=tempered_p(test, pairs) if pairs else test.p_value,
            estimate=tuple(pivot.mean.tolist()),
            interval=tuple(zip(low.tolist(), high.tolist(), strict=True)),
            df=test.df,
            n_labels=self.n_labels,
            weight=corrected.weight,
            alpha=self.alpha,
            warnings=self._warnings(),
        )

    def _warnings(self) -> tuple[Notice, ...]:
        notices = few_labels(min(self.n_labels))
        if any(sample.n_unlabelled for sample in self.samples):
            y, f = (np.concatenate([centred(s.sides[side])[2].ravel() for s in self.samples]) for side in (0, 1))
            constant = not any(centred(sample.judged)[2].any() for sample in self.samples)
            notices += weak_judge(float(correlation(y, f)), constant)
        return tuple(notices)


def _widening(pairs: Pivot, samples: int, alpha: float) -> Floats:
    """For each sample, the mean factor by which the allowances lengthen the longer arm of its pairs' intervals."""
    varies = pairs.se > 0
    widened, plain = (np.abs(np.subtract(p.interval(alpha), p.mean)).max(axis=0) for p in (pairs, pairs.unwidened))
    factors = np.zeros((samples, samples))
    factors[np.triu_indices(samples, 1)] = np.divide(widened, plain, out=np.ones_like(plain), where=varies)
    return np.asarray((factors + factors.T).sum(axis=1) / (samples - 1))


def _marginal_pivot(found: Effects, bounds: Bounds, factor: float = 1) -> Pivot:
    parts, dfs = np.array([np.diag(part) for part in found.parts]), np.array(found.dfs, dtype=float)
    variance = parts.sum(axis=0)
    df = np.round(divide(variance**2, (parts**2 / dfs[:, None]).sum(axis=0), dfs.sum()), 9)
    estimate = np.clip(factor * found.estimate, *bounds)
    return Pivot(estimate, estimate, factor * np.sqrt(variance), df, np.full_like(df, dfs.min() + 1), bounds)


def _pivot(found: Effects, bounds: Bounds, factor: float = 1) -> Pivot:
    """The first effect alone. Of two groups it is half of their gap, hence the factor."""
    return _marginal_pivot(
        Effects(found.estimate[:1], [part[:1, :1] for part in found.parts], found.dfs), bounds, factor
    )


def _pooled(found: Effects, groups: Sequence[Sample], weight: float) -> Effects:
    """Give each group the pooled variance of the labels, in the share of it that the judge leaves unexplained."""
    own: Floats = np.array([centred(group.y)[2].var(ddof=1) for group in groups])
    pooled = np.average(own, weights=found.dfs)
    left = [
        divide((group.y - weight * group.f).var(ddof=1), spread, 1.0) for group, spread in zip(groups, own, strict=True)
    ]
    change = np.minimum(left, 1) * (pooled - own) / np.add(found.dfs, 1)
    # A group's effect is half of the gap, so it carries a quarter of the variance.
    parts = [part[:1, :1] + extra / 4 for part, extra in zip(found.parts, change, strict=True)]
    return Effects(found.estimate[:1], parts, found.dfs)
