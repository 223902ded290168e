"""Gaps between means, and the figures that each lens gives them."""

import numpy as np
from scipy.special import ndtri

from auditor.model.claim import ClaimTest
from auditor.options.criteria import Criteria
from auditor.output.columns import Columns
from auditor.rankings.lenses import CLUSTER, FIXED, MULTIPLICITY, RUNS, Lens, LensFigures
from auditor.rankings.verdicts import only
from auditor_stats.base.arrays import Bools, Floats, divide, round_up
from auditor_stats.base.least import MIN_ITEMS
from auditor_stats.corrections.multiplicity import Family
from auditor_stats.paired.clusters import Clustering
from auditor_stats.paired.estimates import Estimate
from auditor_stats.paired.intervals import UNBOUNDED, Interval, gap_interval, student
from auditor_stats.paired.sample_size import detectable_gap, required_items, resolution_interval
from auditor_stats.paired.significance import t_test
from auditor_stats.paired.whole_runs import RunVariation


class MeanGaps:
    """Gaps that are known by their mean and variance, and lie within ±`limit`. They get a t-test, and two lenses."""

    # With a few labels, sizes take Student's quantiles and not the normal ones.
    size_df: Floats | None = None

    def __init__(self, estimate: Estimate, limit: float, runs: RunVariation | None = None) -> None:
        self.estimate, self.limit, self.n, self.gap = estimate, limit, estimate.n, estimate.mean
        self.runs = runs or RunVariation.unknown(len(self.n))

    @property
    def runs_differ(self) -> Bools:
        return self.runs.excess > 0

    @property
    def information(self) -> Floats:
        return self.estimate.effective_n

    def lacking(self) -> tuple[Floats, Floats]:
        return np.zeros_like(self.n), np.zeros_like(self.n)

    def worst_case(self) -> "MeanGaps":
        return _WithLostItems(self)

    @property
    def p(self) -> Floats:
        return np.where(testable(self.estimate), self._test(), np.nan)

    @property
    def runs_p(self) -> Floats:
        return self._over_runs(self.p)

    def interval(self, alpha: float) -> Interval:
        return gap_interval(self.estimate, alpha, self.limit)

    def claim_interval(self, alpha: float, test: ClaimTest, *, over_runs: bool) -> Interval:
        if test == "anytime" and (ends := self._anytime_interval(alpha)):
            return self._widened_by_runs(ends, alpha) if over_runs else ends
        ends = self._runs_interval(alpha) if over_runs else self.interval(alpha)
        # With no range, a gap that is the same on every item has an open end, where it is taken as it is.
        low, high = (np.where(np.isinf(x) & (self.estimate.variance == 0), self.gap, x) for x in ends)
        return low, high

    def counts(self) -> Columns:
        return {}

    def statistics(self, p: Floats, family: Family, criteria: Criteria) -> Columns:
        gap, alpha, power, df = self.estimate, criteria.alpha, criteria.power, self.size_df
        adjusted = family.adjusted(p)
        # The guard can widen a corrected gap's interval beyond what its variance, and so its q, shows.
        columns = self._lens(FIXED, self._needed(alpha, power), df is None or p <= alpha, p, *self.interval(alpha))
        columns |= self._lens(MULTIPLICITY, self._needed(family.level(p), power), adjusted <= family.alpha, adjusted)
        # Two models that never differ say nothing of what the benchmark can detect.
        columns |= {"se": gap.se} | only(gap.variance > 0, {"mde": detectable_gap(gap.se, alpha, power, df)})
        columns["fixed_q_low"], columns["fixed_q_high"] = resolution_interval(gap, alpha, power, df)
        if (least := criteria.min_gap) is not None:
            low, high = self.interval(2 * alpha)
            columns["equivalent"] = (low > -least) & (high < least)
            columns["min_gap_n_star"] = round_up(required_items(least, self._variance_at(least), alpha, power, df))
        return columns | self._runs_lens(p, alpha)

    def anytime_lens(self, criteria: Criteria) -> Columns:
        return {}

    def _anytime_interval(self, alpha: float) -> Interval | None:
        return None

    def _runs_lens(self, p: Floats, alpha: float) -> Columns:
        if not (applies := self.runs.unmeasured == 0).any():
            return {}
        p = self._over_runs(p)
        return only(applies, RUNS.columns(LensFigures(None, None, p <= alpha, p, *self._runs_interval(alpha))))

    def _over_runs(self, p: Floats) -> Floats:
        return np.where(self.runs_differ & ~np.isnan(p), t_test(self.gap, *self.runs.error(self.estimate)), p)

    def _runs_interval(self, alpha: float) -> Interval:
        """Where runs differ by no more than their items' noise, it is the ordinary interval."""
        over_runs = student(self.gap, *self.runs.error(self.estimate), alpha, (-self.limit, self.limit))
        low, high = np.where(self.runs_differ, over_runs, self.interval(alpha))
        return low, high

    def _widened_by_runs(self, ends: Interval, alpha: float) -> Interval:
        """The runs stay the same from look to look, so what they add to one look's width is added, in squares."""
        half = student(self.gap, *self.runs.error(self.estimate), alpha, UNBOUNDED)[1] - self.gap
        added = np.maximum(half**2 - (ndtri(alpha / 2) * self.estimate.unbiased_se) ** 2, 0)
        widened = self.gap + np.array([[-1], [1]]) * np.sqrt((np.array(ends) - self.gap) ** 2 + added)
        low, high = np.where(self.runs_differ, np.clip(widened, -self.limit, self.limit), ends)
        return low, high

    def _test(self) -> Floats:
        return t_test(self.gap, self.estimate.unbiased_se, self.estimate.df)

    def _variance_at(self, gap: float) -> Floats:
        return self.estimate.variance

    def _needed(self, alpha: Floats | float, power: float) -> Floats:
        return required_items(self.gap, self.estimate.variance, alpha, power, self.size_df)

    def _lens(self, lens: Lens, needed: Floats, significant: Bools | bool, evidence: Floats, *ends: Floats) -> Columns:
        q = self.n / needed
        return lens.columns(LensFigures(round_up(needed), q, (q >= 1) & significant, evidence, *ends))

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
            "clusters_needed": round_up(divide(clusters, columns["cluster_q"], np.inf)),
            "cluster_se": found.se,
            "cluster_df": found.df,
            "cluster_q_limit": divide(self.n / found.size / fixed, found.icc, np.inf),
        }
        return only(found.apply, columns)


class _WithLostItems(MeanGaps):
    """Where the other model's score on an unshared item is not known either, the item is lost by the whole range."""

    def __init__(self, shared: MeanGaps) -> None:
        super().__init__(shared.estimate, shared.limit)
        self.shared, self.lost = shared, sum(shared.lacking())

    def claim_interval(self, alpha: float, test: ClaimTest, *, over_runs: bool) -> Interval:
        ends = self.shared.claim_interval(alpha, test, over_runs=over_runs)
        low, high = (divide(self.n * end - self.lost * self.limit, self.n + self.lost) for end in ends)
        return low, high


def testable(estimate: Estimate) -> Bools:
    return (estimate.n >= MIN_ITEMS) & ~np.isnan(estimate.variance)
