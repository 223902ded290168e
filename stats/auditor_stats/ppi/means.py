"""Corrected means and paired gaps, each with a weight of its own, and their intervals."""

from dataclasses import dataclass, replace

import numpy as np

from auditor_stats.base.arrays import Bools, Floats, Ints, divide
from auditor_stats.base.inputs import MIN_LABELS
from auditor_stats.base.rounding import centred, difference, snapped
from auditor_stats.paired.intervals import Bounds, Interval
from auditor_stats.ppi.guard import error_size, guard_variance, guarded_share
from auditor_stats.ppi.weight import ENOUGH_UNLABELLED, tune
from auditor_stats.small_samples import intervals as small
from auditor_stats.small_samples.pivots import Pivot
from auditor_stats.small_samples.scales import Scale
from auditor_stats.small_samples.summaries import Summary, correlation, pair_differences, summarise


@dataclass(frozen=True)
class Corrector:
    """Corrects models x items tables of judge scores. A row with too few labels gets NaN."""

    scale: Scale
    guard: bool
    seed: int

    def means(self, judge: Floats, human: Floats) -> Summary:
        return self._rows(judge, human, self.scale.bounds)

    def gaps(self, judge: Floats, human: Floats, a: Ints, b: Ints) -> Summary:
        """The gaps a − b, on the items that both have. An item is labelled when it is for both."""
        blocks = pair_differences(a, b, judge, human)
        return Summary.joined([self._rows(judged, labelled, self.scale.gap_bounds) for judged, labelled in blocks])

    def mean_interval(self, means: Summary, alpha: float) -> Interval:
        if self.scale.kind == "binary":
            return small.effective_wilson(means, alpha)
        pivot = small.student_pivot(means, self.scale.bounds)
        if self.guard:
            pivot = small.allow_for_unseen_scores(small.allow_for_skew(pivot, means.third))
        return pivot.interval(alpha)

    def gap_pivot(self, gaps: Summary, first: Summary, second: Summary) -> Pivot:
        """`first` and `second` are the means of each pair's models."""
        pivot = small.student_pivot(gaps, self.scale.gap_bounds)
        if not self.guard:
            return pivot
        pivot = small.allow_for_unseen_tail(small.allow_for_skew(pivot, gaps.third), first, second, self.scale)
        return small.allow_for_unseen_gaps(pivot, first.mean, second.mean, small.mostly_tied(gaps), self.scale)

    def _rows(self, judge: Floats, human: Floats, bounds: Bounds) -> Summary:
        labelled = ~np.isnan(judge) & ~np.isnan(human)
        counts = labelled.sum(axis=1)
        groups = [np.flatnonzero(counts == count) for count in np.unique(counts)]
        parts = [self._equally_labelled(judge[rows], human[rows], labelled[rows]) for rows in groups]
        summary = Summary.joined(parts).take(np.argsort(np.concatenate(groups)))
        return replace(summary, mean=np.clip(summary.mean, *bounds))

    def _equally_labelled(self, judge: Floats, human: Floats, labelled: Bools) -> Summary:
        rows, n = len(judge), int(labelled[0].sum())
        items = (~np.isnan(judge)).sum(axis=1).astype(float)
        if n < MIN_LABELS:
            return Summary(items, np.full(rows, float(n)), *np.full((8, rows), np.nan))
        y, f = human[labelled].reshape(rows, n), judge[labelled].reshape(rows, n)
        order = np.lexsort((snapped(f), snapped(y)), axis=1)
        y, f = np.take_along_axis(y, order, axis=1), np.take_along_axis(f, order, axis=1)
        labels, y_deviations = summarise(y), centred(y).deviations
        _, f_mean, f_deviations = centred(f)
        rest = summarise(judge[~labelled].reshape(rows, -1))
        judge_sd = rest.sd
        if (rest.n < ENOUGH_UNLABELLED).any():
            judge_sd = np.where(rest.n < ENOUGH_UNLABELLED, summarise(judge).sd, rest.sd)
        noise, helps = divide(judge_sd**2, rest.n, 0.0), rest.n > 0
        tuned = tune(y_deviations[:, None], f_deviations[:, None], noise, self.seed)
        weight, weight_variance = np.where(helps, tuned, 0.0)
        shift = np.where(helps, difference(rest.mean, f_mean), 0.0)
        residuals = summarise(y_deviations - weight[:, None] * f_deviations)
        coarse = (labels.sd == 0) | (self.scale.kind == "binary")
        overhang = np.maximum(np.nanmax(judge, axis=1) - f.max(axis=1), f.min(axis=1) - np.nanmin(judge, axis=1))
        size = error_size(self.scale, np.maximum(labels.sd, judge_sd), overhang)
        guard = np.where(helps & self.guard, guarded_share(weight, coarse) * size**2, 0.0)
        return replace(
            labels,
            n=items,
            mean=labels.mean + weight * shift,
            variance=residuals.variance + weight**2 * noise + shift**2 * weight_variance + guard_variance(guard, n),
            third=residuals.third + weight**3 * np.nan_to_num(rest.third),
            weight=weight,
            correlation=correlation(y_deviations, f_deviations),
            guard=guard,
        )
