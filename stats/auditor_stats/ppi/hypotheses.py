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

from numpy.typing import ArrayLike

from auditor_stats.base.rounding import item_differences
from auditor_stats.paired.intervals import Bounds
from auditor_stats.ppi import effects
from auditor_stats.ppi.effects import Sample
from auditor_stats.ppi.results import PPIOmnibusResult, PPITestResult
from auditor_stats.ppi.samples import LabelledSamples, first_effect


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

    >>> import numpy as np
    >>> random = np.random.default_rng(2)
    >>> truth = random.normal(size=(2, 300))
    >>> judge = truth + random.normal([[0.5], [0]], 0.4, (2, 300))
    >>> labels = np.where(np.arange(300) < 40, truth, np.nan)
    >>> result = ppi_ttest_rel(judge[0], judge[1], human=labels)
    >>> result.pvalue > 0.05, result.n_labels, result.df
    (True, (40, 40), 39.0)
    """
    given = LabelledSamples.of((a, b), human, score_range, alpha, guard, seed, paired=True)
    pivot, weights = given.paired_gaps()
    return given.two_sample(pivot, float(weights[0]))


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

    >>> import numpy as np
    >>> random = np.random.default_rng(1)
    >>> truth = random.normal([[1], [0]], 1, (2, 300))
    >>> judge = truth + random.normal(0, 0.4, (2, 300))
    >>> labels = np.where(np.arange(300) < 40, truth, np.nan)
    >>> low, high = ppi_ttest_ind(judge[0], judge[1], human=labels).interval
    >>> 0 < low < 1 < high
    True
    """
    given = LabelledSamples.of((a, b), human, score_range, alpha, guard, seed, paired=False)
    return given.two_sample(*given.independent_gap(equal_var))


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

    >>> import numpy as np
    >>> random = np.random.default_rng(1)
    >>> truth = random.normal([[1], [0]], 1, (2, 300))
    >>> judge = truth + random.normal(0, 0.4, (2, 300))
    >>> labels = np.where(np.arange(300) < 40, truth, np.nan)
    >>> result = ppi_wilcoxon(judge[0], judge[1], human=labels)
    >>> result.pvalue < 0.001, round(result.estimate, 1)
    (True, 0.3)
    """
    given = LabelledSamples.of((a, b), human, score_range, alpha, guard, seed, paired=True)
    gaps = Sample(*(item_differences(side[0], side[1]) for side in given.samples[0].sides))
    corrected = effects.signed_ranks(gaps, given.corrector)
    return given.two_sample(first_effect(corrected.effects, (-0.5, 0.5)), corrected.weight)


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

    >>> import numpy as np
    >>> random = np.random.default_rng(1)
    >>> truth = random.normal([[1], [0]], 1, (2, 300))
    >>> judge = truth + random.normal(0, 0.4, (2, 300))
    >>> labels = np.where(np.arange(300) < 40, truth, np.nan)
    >>> result = ppi_mannwhitneyu(judge[0], judge[1], human=labels)
    >>> result.pvalue < 0.001, result.estimate > 0.2
    (True, True)
    """
    given = LabelledSamples.of((a, b), human, score_range, alpha, guard, seed, paired=False)
    corrected = effects.independent_ranks(given.samples, given.corrector)
    return given.two_sample(first_effect(corrected.effects, (-0.5, 0.5), factor=2), corrected.weight)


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

    >>> import numpy as np
    >>> random = np.random.default_rng(1)
    >>> truth = random.normal([[1], [0], [-1]], 1, (3, 300))
    >>> judge = truth + random.normal(0, 0.4, (3, 300))
    >>> result = ppi_f_oneway(*judge, human=np.where(np.arange(300) < 40, truth, np.nan))
    >>> result.pvalue < 0.001, [round(effect) for effect in result.estimate]
    (True, [1, 0, -1])
    """
    given = LabelledSamples.of(samples, human, score_range, alpha, guard, seed, paired=False)
    corrected = effects.independent_means(given.samples, given.corrector)
    return given.omnibus(corrected, given.corrector.scale.width, given.independent_gaps() if guard else None)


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

    >>> import numpy as np
    >>> random = np.random.default_rng(1)
    >>> truth = random.normal([[1], [0], [-1]], 1, (3, 300))
    >>> judge = truth + random.normal(0, 0.4, (3, 300))
    >>> result = ppi_anova_rm(*judge, human=np.where(np.arange(300) < 40, truth, np.nan))
    >>> result.pvalue < 0.001, [round(effect) for effect in result.estimate]
    (True, [1, 0, -1])
    """
    given = LabelledSamples.of(samples, human, score_range, alpha, guard, seed, paired=True)
    corrected = effects.paired_means(given.samples[0], given.corrector)
    return given.omnibus(corrected, given.corrector.scale.width, given.paired_gaps()[0] if guard else None)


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

    >>> import numpy as np
    >>> random = np.random.default_rng(1)
    >>> truth = random.normal([[1], [0], [-1]], 1, (3, 300))
    >>> judge = truth + random.normal(0, 0.4, (3, 300))
    >>> result = ppi_friedman(*judge, human=np.where(np.arange(300) < 40, truth, np.nan))
    >>> result.pvalue < 0.001, result.estimate[0] > result.estimate[1] > result.estimate[2]
    (True, True)
    """
    given = LabelledSamples.of(samples, human, score_range, alpha, guard, seed, paired=True)
    return given.omnibus(effects.paired_ranks(given.samples[0], given.corrector), (len(samples) - 1) / 2)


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

    >>> import numpy as np
    >>> random = np.random.default_rng(1)
    >>> truth = random.normal([[1], [0], [-1]], 1, (3, 300))
    >>> judge = truth + random.normal(0, 0.4, (3, 300))
    >>> result = ppi_kruskal(*judge, human=np.where(np.arange(300) < 40, truth, np.nan))
    >>> result.pvalue < 0.001, result.estimate[0] > result.estimate[1] > result.estimate[2]
    (True, True)
    """
    given = LabelledSamples.of(samples, human, score_range, alpha, guard, seed, paired=False)
    return given.omnibus(effects.independent_ranks(given.samples, given.corrector), 0.5)
