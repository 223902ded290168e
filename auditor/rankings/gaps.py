"""Gaps between means, and the figures that each lens gives them."""

import numpy as np

from auditor.model.claim import ClaimTest
from auditor.options.criteria import Criteria
from auditor.output.columns import Columns
from auditor.rankings.lenses import CLUSTER, FIXED, MULTIPLICITY, Lens, LensFigures
from auditor.rankings.verdicts import only
from auditor_stats.base.arrays import Bools, Floats, divide, round_up
from auditor_stats.corrections.multiplicity import Family
from auditor_stats.paired.clusters import Clustering
from auditor_stats.paired.estimates import MIN_ITEMS, Estimate
from auditor_stats.paired.intervals import Interval, gap_interval, student
from auditor_stats.paired.sample_size import detectable_gap, required_items, resolution_interval
from auditor_stats.paired.significance import t_test


class MeanGaps:
    """Gaps that are known by their mean and variance, and lie within ±`limit`. They get a t-test, and two lenses."""

    # With a few labels, sizes take Student's quantiles and not the normal ones.
    size_df: Floats | None = None

    def __init__(self, estimate: Estimate, limit: float) -> None:
        self.estimate, self.limit, self.n, self.gap = estimate, limit, estimate.n, estimate.mean

    @property
    def p(self) -> Floats:
        return np.where(testable(self.estimate), self._test(), np.nan)

    def interval(self, alpha: float) -> Interval:
        return gap_interval(self.estimate, alpha, self.limit)

    def claim_interval(self, alpha: float, test: ClaimTest) -> Interval:
        # With no range, a gap that is the same on every item has an open end, where it is taken as it is.
        low, high = (np.where(np.isinf(x) & (self.estimate.variance == 0), self.gap, x) for x in self.interval(alpha))
        return low, high

    def counts(self) -> Columns:
        return {}

    def statistics(self, p: Floats, family: Family, criteria: Criteria) -> Columns:
        gap, alpha, power, df = self.estimate, criteria.alpha, criteria.power, self.size_df
        adjusted = family.adjusted(p)
        # The guard can widen a corrected gap's interval beyond what its variance, and so its q, shows.
        columns = self._lens(FIXED, self._needed(alpha, power), df is None or p <= alpha, p, *self.interval(alpha))
        columns |= self._lens(MULTIPLICITY, self._needed(family.level(p), power), adjusted <= alpha, adjusted)
        # Two models that never differ say nothing of what the benchmark can detect.
        columns |= {"se": gap.se} | only(gap.variance > 0, {"mde": detectable_gap(gap.se, alpha, power, df)})
        columns["fixed_q_low"], columns["fixed_q_high"] = resolution_interval(gap, alpha, power, df)
        if (least := criteria.min_gap) is not None:
            low, high = self.interval(2 * alpha)
            columns["equivalent"] = (low > -least) & (high < least)
            columns["min_gap_n_star"] = round_up(required_items(least, self._variance_at(least), alpha, power, df))
        return columns

    def _test(self) -> Floats:
        return t_test(self.gap, self.estimate.unbiased_se, self.estimate.df)

    def _variance_at(self, gap: float) -> Floats:
        return self.estimate.variance

    def _needed(self, alpha: Floats | float, power: float) -> Floats:
        return required_items(self.gap, self.estimate.variance, alpha, power, self.size_df)

    def _lens(self, lens: Lens, needed: Floats, significant: Bools | bool, evidence: Floats, *ends: Floats) -> Columns:
        q = self.n / needed
        figures = LensFigures(round_up(needed), q, (q >= 1) & significant, evidence, *ends)
        return {key: column for key, column in zip(lens.keys, figures, strict=True) if key and column is not None}

    def _cluster_lens(self, found: Clustering, clusters: Floats, limit: float, criteria: Criteria) -> Columns:
        p, fixed = found.p_value(self.estimate), self._needed(criteria.alpha, criteria.power)
        ends = student(self.gap, found.se, found.df, criteria.alpha, (-limit, limit))
        # Clusters that agree exactly give no estimate of their spread.
        low, high = (np.where(found.se > 0, end, np.nan) for end in ends)
        columns = self._lens(CLUSTER, found.design_effect * fixed, p <= criteria.alpha, p, low, high)
        columns |= {
            "icc": found.icc,
            "design_effect": found.design_effect,
            "clusters": clusters,
            "clusters_needed": round_up(divide(clusters, columns[CLUSTER.keys.q], np.inf)),
            "cluster_se": found.se,
            "cluster_df": found.df,
            "cluster_q_limit": divide(clusters / fixed, found.icc, np.inf),
        }
        return only(found.apply, columns)


def testable(estimate: Estimate) -> Bools:
    return (estimate.n >= MIN_ITEMS) & ~np.isnan(estimate.variance)
