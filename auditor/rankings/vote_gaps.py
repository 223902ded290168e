"""Gaps between ratings. Each rests on all the votes of its pool, and not only on those between the two."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy.special import expit

from auditor.options.criteria import Criteria
from auditor.output.columns import Columns
from auditor.rankings.gaps import MeanGaps
from auditor.rankings.lenses import CLUSTER, FIXED, MULTIPLICITY
from auditor.rankings.ratings import Ratings
from auditor_stats.base.arrays import Floats, Ints, divide, round_up
from auditor_stats.corrections.multiplicity import Family
from auditor_stats.paired.estimates import Estimate
from auditor_stats.paired.intervals import UNBOUNDED, student
from auditor_stats.paired.sample_size import size_constant
from auditor_stats.paired.significance import t_test
from auditor_stats.votes.clusters import Clustered
from auditor_stats.votes.fit import POINTS, gap_variance
from auditor_stats.votes.judged import CorrectedFit


class VoteGaps(MeanGaps):
    """σ² = n·V, so that N* is the votes that the pool needs at its present mix of matches.

    `raw` are the ratings by a judge alone, and `level` turns an α into that of this round of labels.
    """

    def __init__(
        self, ratings: Ratings, a: Ints, b: Ints, raw: Ratings | None, level: Callable[[float], float]
    ) -> None:
        self.ratings, self.pairs, self.raw, self.level = ratings, (a, b), raw, level
        n, gap = np.full(len(a), float(ratings.n)), ratings.scores[a] - ratings.scores[b]
        self.variance = variance = np.where(ratings.testable[a] & ratings.testable[b], ratings.variance(a, b), np.nan)
        se, df = np.sqrt(variance) * ratings.small_sample, ratings.gap_df(a, b)
        super().__init__(Estimate(n, np.where(np.abs(gap) > 1e-8, gap, 0), n * variance, se, df, df + 1), np.inf)
        self.size_df = df if raw else None

    @property
    def information(self) -> Floats:
        """In hundredths of a direct vote, since it is stored as a whole number."""
        return divide(100, gap_variance(self.ratings.design, *self.pairs), 0.0)

    def counts(self) -> Columns:
        (a, b), (wins, ties) = self.pairs, self.ratings.direct
        columns = {"wins": wins[a, b], "ties": ties[a, b], "losses": wins[b, a]}
        columns["win_probability"] = expit(self.gap / POINTS)
        if self.raw:
            columns["n_labels"] = np.full(len(a), float(self.ratings.trusted.votes))
            columns["raw_gap"] = self.raw.scores[a] - self.raw.scores[b]
        return columns

    def statistics(self, p: Floats, family: Family, criteria: Criteria) -> Columns:
        criteria = replace(criteria, alpha=self.level(criteria.alpha))
        columns = super().statistics(p, family, criteria)
        if clustered := self.ratings.clustered:
            columns |= self._clustered(clustered, criteria)
        if self.raw and isinstance(fit := self.ratings.fit, CorrectedFit):
            return columns | self._labels(fit, self.raw, columns[FIXED.keys.resolved], criteria)
        needed = self._direct_votes(family.level(p), criteria.power)
        return columns | {"matches_needed": np.where(columns[MULTIPLICITY.keys.resolved], 0, np.maximum(needed, 1))}

    def _direct_votes(self, level: Floats, power: float) -> Floats:
        """Precisions add up: the pool's, and that of the further votes between the two."""
        wanted = divide(size_constant(level, power), self.gap**2, np.inf) - divide(1, self.variance, 0.0)
        chance = expit(self.gap / POINTS)
        return round_up(divide(wanted * POINTS**2 * (self.ratings.fit.dispersion or 1), chance * (1 - chance), np.inf))

    def _labels(self, fit: CorrectedFit, raw: Ratings, resolved: Floats, criteria: Criteria) -> Columns:
        of_judge, labels = POINTS**2 * gap_variance(fit.of_judge, *self.pairs), self.ratings.trusted.votes
        room = np.maximum(self.gap**2 / size_constant(criteria.alpha, criteria.power, self.size_df) - of_judge, 0)
        needed = round_up(divide(labels * (self.variance - of_judge), room, np.inf))
        needed = np.maximum(needed, np.where(resolved, 1, labels + 1))
        raw_p = VoteGaps(raw, *self.pairs, None, float).p
        return {"labels_needed": np.where(needed > self.n, np.inf, needed), "raw_p_value": raw_p}

    def _clustered(self, clustered: Clustered, criteria: Criteria) -> Columns:
        """Clusters that happen to agree do not make a gap surer than its votes do."""
        variance = POINTS**2 * gap_variance(clustered.covariance, *self.pairs)
        df, clusters = np.minimum(clustered.df(*self.pairs), self.estimate.df), clustered.holding(*self.pairs)
        # The factor G/(G − 1) is that of the clusters which count for this pair, and not that of all.
        se = np.sqrt(variance * (1 - 1 / clustered.clusters) * (1 + 1 / df))
        se, effect = np.maximum(se, self.estimate.unbiased_se), np.maximum(divide(variance, self.variance, 1.0), 1)
        p, ends = (
            t_test(self.gap, se, df),
            student(self.gap, np.where(se > 0, se, np.nan), df, criteria.alpha, UNBOUNDED),
        )
        columns = self._lens(
            CLUSTER, effect * self._needed(criteria.alpha, criteria.power), p <= criteria.alpha, p, *ends
        )
        return columns | {
            "design_effect": effect,
            "clusters": clusters,
            "clusters_needed": round_up(divide(clusters, columns["cluster_q"], np.inf)),
            "cluster_se": np.sqrt(variance),
            "cluster_df": df,
        }
