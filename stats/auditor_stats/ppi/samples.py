"""The samples that a PPI test was given, and the steps from their corrected effects to its result."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from auditor_stats.base import inputs
from auditor_stats.base.arrays import Floats, divide
from auditor_stats.base.inputs import MIN_LABELS
from auditor_stats.base.problems import AnalysisError, Caution
from auditor_stats.base.rounding import centred, with_copies_restored
from auditor_stats.paired.intervals import Bounds
from auditor_stats.ppi import effects
from auditor_stats.ppi.cautions import precision_cautions
from auditor_stats.ppi.effects import CorrectedEffects, Sample
from auditor_stats.ppi.means import Corrector
from auditor_stats.ppi.results import PPIOmnibusResult, PPITestResult
from auditor_stats.small_samples.anova import Effects, box_f, tempered_p
from auditor_stats.small_samples.intervals import (
    allow_for_skew,
    allow_for_unseen_gaps,
    allow_for_unseen_tail,
    guarded_welch_pivot,
)
from auditor_stats.small_samples.pivots import Pivot, interval_and_p
from auditor_stats.small_samples.scales import detect_scale
from auditor_stats.small_samples.summaries import Summary, summarise


@dataclass(frozen=True)
class LabelledSamples:
    """One sample for each independent group, or a single one that holds the paired table."""

    samples: Sequence[Sample]
    corrector: Corrector
    n_labels: tuple[int, ...]
    alpha: float

    @classmethod
    def of(
        cls,
        scores: Sequence[ArrayLike],
        human: Sequence[ArrayLike],
        score_range: Bounds | None,
        alpha: float,
        guard: bool,
        seed: int,
        *,
        paired: bool,
    ) -> "LabelledSamples":
        inputs.check_alpha_and_seed(alpha, seed)
        if len(scores) < 2:
            raise AnalysisError("A test needs at least two samples. Pass each as an argument of its own.")
        if not hasattr(human, "__len__") or len(human) != len(scores):
            raise AnalysisError(f"Pass human= {len(scores)} arrays of labels, one for each array of judge scores.")
        judge = [inputs.as_scores(sample, "judge's scores", [1]) for sample in scores]
        labels = [inputs.as_labels(sample, judged) for sample, judged in zip(human, judge, strict=True)]
        if any(np.isnan(judged).any() for judged in judge):
            raise AnalysisError("The judge's scores hold NaN. Leave out the items that the judge did not score.")
        n_labels = inputs.label_counts(labels, inputs.names_for(None, len(judge), "sample"))
        corrector = Corrector(detect_scale(np.concatenate(judge), np.concatenate(labels), score_range), guard, seed)
        if not paired:
            return cls(list(map(Sample.of, judge, labels)), corrector, n_labels, alpha)
        if len({len(judged) for judged in judge}) > 1:
            raise AnalysisError("Paired samples must be equally long. Pass the same items, in one order, for each.")
        table = Sample.of(*(with_copies_restored(np.array(side)) for side in (judge, labels)))
        if table.n_labels < MIN_LABELS:
            raise AnalysisError(
                f"{table.n_labels} items are labelled in every sample, and a paired test needs {MIN_LABELS}. "
                "Label the same randomly chosen items for each."
            )
        return cls([table], corrector, (table.n_labels,) * len(judge), alpha)

    def paired_gaps(self) -> tuple[Pivot, Floats]:
        """Every pair's gap, and its weight."""
        table = self.samples[0]
        a, b = np.triu_indices(len(table.y), 1)
        gaps = self.corrector.gaps(table.judged, table.human, a, b)
        means = self.corrector.means(table.judged, table.human)
        return self.corrector.gap_pivot(gaps, means.take(a), means.take(b)), gaps.weight

    def independent_gap(self, equal_var: bool) -> tuple[Pivot, float]:
        """The gap between two groups, and the weight that they share."""
        corrected = effects.independent_means(self.samples, self.corrector)
        weight, scale = corrected.weight, self.corrector.scale
        found = _pooled(corrected.effects, self.samples, weight) if equal_var else corrected.effects
        pivot = first_effect(found, scale.gap_bounds, factor=2)
        if equal_var and not weight:
            pivot = replace(pivot, df=np.array([sum(found.dfs)], dtype=float))
        if self.corrector.guard:
            first, second = (summarise((group.y - weight * group.f)[None]) for group in self.samples)
            means = np.clip([[group.y.mean() + weight * group.shift] for group in self.samples], *scale.bounds)
            pivot = allow_for_unseen_tail(allow_for_skew(pivot, first.third - second.third), first, second, scale)
            pivot = allow_for_unseen_gaps(pivot, means[0], means[1], sparse=False, scale=scale)
        return pivot, weight

    def independent_gaps(self) -> Pivot:
        """Every pair's guarded gap, from means that each have a weight of their own."""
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

    def omnibus(self, corrected: CorrectedEffects, largest: float, pairs: Pivot | None = None) -> PPIOmnibusResult:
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

    def _warnings(self) -> tuple[Caution, ...]:
        judge = [row for sample in self.samples for row in np.atleast_2d(sample.judged)]
        human = [row for sample in self.samples for row in np.atleast_2d(sample.human)]
        return tuple(precision_cautions(judge, human, min(self.n_labels)))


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


def first_effect(found: Effects, bounds: Bounds, factor: float = 1) -> Pivot:
    """The first effect alone. Of two groups it is half of their gap, hence the factor."""
    return _marginal_pivot(
        Effects(found.estimate[:1], [part[:1, :1] for part in found.parts], found.dfs), bounds, factor
    )


def _pooled(found: Effects, groups: Sequence[Sample], weight: float) -> Effects:
    """Give each group the pooled variance of the labels, in the share of it that the judge leaves unexplained."""
    own: Floats = np.array([centred(group.y).deviations.var(ddof=1) for group in groups])
    pooled = np.average(own, weights=found.dfs)
    unexplained = [
        divide((group.y - weight * group.f).var(ddof=1), spread, 1.0) for group, spread in zip(groups, own, strict=True)
    ]
    change = np.minimum(unexplained, 1) * (pooled - own) / np.add(found.dfs, 1)
    # A group's effect is half of the gap, so it carries a quarter of the variance.
    parts = [part[:1, :1] + extra / 4 for part, extra in zip(found.parts, change, strict=True)]
    return Effects(found.estimate[:1], parts, found.dfs)
