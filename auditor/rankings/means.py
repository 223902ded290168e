"""Ranking by a mean over items: what all such rankings share, and that of one benchmark."""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from auditor.model.board import UNIT_RANGE, Benchmark
from auditor.options.criteria import Criteria
from auditor.output.columns import Columns
from auditor.rankings import cautions
from auditor.rankings.chance import Chance
from auditor.rankings.gaps import MeanGaps, testable
from auditor.rankings.item_gaps import ItemGaps
from auditor.rankings.protocol import Findings, Pairs, PairTests, Ranking
from auditor.rankings.verdicts import only
from auditor_adapters.core.provenance import Notice
from auditor_stats.base.arrays import Floats, Ints, batches
from auditor_stats.base.choices import AuditTest
from auditor_stats.base.least import MIN_ITEMS
from auditor_stats.paired.clusters import unresolved_in_resamples, unresolved_without_each
from auditor_stats.paired.estimates import Estimate
from auditor_stats.paired.intervals import UNBOUNDED, Interval, mean_interval, wilson
from auditor_stats.paired.significance import mcnemar_mid_p
from auditor_stats.paired.tally import Sums
from auditor_stats.paired.whole_runs import RunScores


class MeanRanking(Ranking):
    means: Estimate
    run_scores: Sequence[RunScores | None]

    @abstractmethod
    def gaps(self, a: Ints, b: Ints, *, pooled: bool = False) -> MeanGaps:
        """`pooled` gaps need no more than their test."""

    def test_pairs(self, a: Ints, b: Ints) -> PairTests:
        gaps, own_n = self.gaps(a, b, pooled=True), self.means.n
        twins = (gaps.gap == 0) & (gaps.estimate.variance == 0) & (gaps.n == own_n[a]) & (gaps.n == own_n[b])
        return PairTests(gaps.p, np.nan_to_num(gaps.gap), bool(gaps.n.any()), (a[twins], b[twins]))

    def score_interval(self, alpha: float) -> Interval:
        return mean_interval(self.means, alpha, self.range or UNBOUNDED)

    def model_columns(self, alpha: float) -> Columns:
        low, high = self.score_interval(alpha)
        runs = np.fromiter((own and tuple(own.scores.tolist()) for own in self.run_scores), dtype=object)
        figures = only(testable(self.means), {"se": self.means.se, "ci_low": low, "ci_high": high})
        return {"n": self.means.n, "run_scores": runs} | figures

    def gap_variances(self) -> Callable[[Ints], Floats] | None:
        def variances(models: Ints) -> Floats:
            matrix, (a, b) = np.zeros((len(models), len(models))), np.triu_indices(len(models), 1)
            for batch in batches(len(a), self.test_width):
                matrix[a[batch], b[batch]] = self.gaps(models[a[batch]], models[b[batch]], pooled=True).estimate.se ** 2
            return np.nan_to_num(matrix + matrix.T)

        return variances if (self.means.n == self.items).all() else None

    def why_untested(self, *, any_evidence: bool, any_p: bool) -> str | None:
        if any_evidence:
            return None
        return (
            "there are no shared items, since no two models have the same item id. "
            "Give each item one id for all models, or name the column of ids with --item-column."
        )


class BenchmarkRanking(MeanRanking):
    """One benchmark, on the scale of its item scores. A chance correction acts only on the displayed score."""

    def __init__(self, benchmark: Benchmark) -> None:
        self.benchmark, self.benchmarks, scoring = benchmark, [benchmark], benchmark.scoring
        self.name, self.models, self.items = benchmark.name, benchmark.models, benchmark.items
        self.range, self.lower_is_better = benchmark.range, scoring.lower_is_better
        self.in_points = self.range == UNIT_RANGE or scoring.weighted
        self.clusters, self.cluster_noun = benchmark.clusters, scoring.cluster_noun
        self.metric, self.metric_detail = scoring.metric, scoring.detail
        self.average = "macro" if benchmark.macro else "micro"
        self.test: AuditTest = "mcnemar-mid-p" if benchmark.counts_wins else "t"
        self.has_anytime_interval = self.range is not None
        self.gap_width = len(benchmark.cluster_sizes)
        self.test_width = 1 if benchmark.counts_wins else self.gap_width
        own = benchmark.average(benchmark.tally.model_sums())
        self.means = replace(own, mean=own.mean + benchmark.tally.offset)
        self.scores, self.chance, self.run_scores = self.means.mean, Chance(benchmark), benchmark.run_scores()

    def gaps(self, a: Ints, b: Ints, *, pooled: bool = False) -> MeanGaps:
        return ItemGaps(self.benchmark, a, b, pooled=pooled)

    def test_pairs(self, a: Ints, b: Ints) -> PairTests:
        """McNemar's test needs only the lone wins. Counting the shared items, too, would double the work.

        Models that differ on enough items share enough, and are no twins. So only the others are counted.
        """
        if self.test != "mcnemar-mid-p":
            return super().test_pairs(a, b)
        only_a, only_b = self.benchmark.tally.discordant_counts(a, b)
        p, gap = mcnemar_mid_p(only_a, only_b), self.benchmark.sign * (only_a - only_b)
        if not (close := only_a + only_b < MIN_ITEMS).any():
            return PairTests(p, gap, True, (a[close], b[close]))
        counted = super().test_pairs(a[close], b[close])
        p[close] = counted.p
        return PairTests(p, gap, counted.any_evidence or not close.all(), counted.twins)

    def score_interval(self, alpha: float) -> Interval:
        return wilson(self.scores, self.means.n, alpha) if self.benchmark.counts_wins else super().score_interval(alpha)

    def model_columns(self, alpha: float) -> Columns:
        displayed = {"displayed_score": self.chance.displayed(self.scores)[0]} if self.chance.shares.any() else {}
        return super().model_columns(alpha) | displayed

    def cautions(self, found: Findings, criteria: Criteria) -> Iterator[Notice]:
        yield from cautions.missing_items(self.benchmark, found.shown)
        yield from cautions.odd_pairs(found)
        yield from cautions.degenerate_models(self, self.means, found.twin)
        yield from cautions.about_clusters(self, self.benchmark, criteria)
        yield from cautions.no_range(self.benchmark, criteria)
        yield from cautions.few_runs(self, self.benchmark, found.shown, criteria)

    def cluster_gaps(self, a: int, b: int) -> Iterator[tuple[str, int, float]]:
        sums = ItemGaps(self.benchmark, np.array([a]), np.array([b])).differences
        for cluster, n, gap in zip(self.clusters, sums.n[0], sums.cluster_means[0], strict=False):
            if n:
                yield cluster, int(n), float(gap) + 0.0

    def cluster_rankings(self, a: int, b: int) -> Iterator[Ranking]:
        return map(BenchmarkRanking, self.benchmark.by_cluster(a, b))

    def shared_scores(self, a: Ints, b: Ints) -> tuple[Floats, Floats]:
        sums, offset = self.benchmark.tally.pair_sums(a, b), self.benchmark.tally.offset
        of_a, of_b = Sums(sums.n, sums.a, sums.aa, sums.aa), Sums(sums.n, sums.b, sums.bb, sums.bb)
        return self.benchmark.average(of_a).mean + offset, self.benchmark.average(of_b).mean + offset

    def unresolved_as_clusters_vary(
        self, pairs: Pairs, fixed_q: Floats, resamples: int, criteria: Criteria
    ) -> tuple[Floats, Floats]:
        resampled, left_out, macro = np.zeros(resamples), np.zeros(self.gap_width), self.benchmark.macro
        for batch in batches(len(fixed_q), self.gap_width):
            gaps = ItemGaps(self.benchmark, pairs[0][batch], pairs[1][batch])
            held = gaps.differences, gaps.estimate, fixed_q[batch], criteria.cluster_size
            resampled += unresolved_in_resamples(*held, macro=macro, resamples=resamples, seed=criteria.seed)
            left_out += unresolved_without_each(*held, macro=macro)
        return resampled, left_out
