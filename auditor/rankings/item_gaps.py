"""Gaps on the items that two models share in one benchmark. Their sums allow every lens."""

import numpy as np

from auditor.model.board import Benchmark
from auditor.options.criteria import Criteria
from auditor.output.columns import Columns
from auditor.rankings.gaps import MeanGaps
from auditor.rankings.lenses import ANYTIME
from auditor_stats.base.arrays import Floats, Ints, divide, round_up
from auditor_stats.corrections.multiplicity import Family
from auditor_stats.paired.anytime import Evidence
from auditor_stats.paired.clusters import clustering
from auditor_stats.paired.intervals import Interval, bonett_price
from auditor_stats.paired.runs import noise_variance
from auditor_stats.paired.sample_size import required_items
from auditor_stats.paired.significance import discordant_counts, mcnemar_mid_p


class ItemGaps(MeanGaps):
    def __init__(self, benchmark: Benchmark, a: Ints, b: Ints, *, pooled: bool = False, worst: bool = False) -> None:
        """`pooled` sums take all clusters as one, which is faster and leaves no cluster lens."""
        self.benchmark, self.pairs = benchmark, (a, b)
        self.sums = benchmark.tally.pair_sums(a, b, pooled=pooled and not benchmark.macro)
        if worst:
            self.sums = benchmark.worst_case(self.sums, a, b)
        self.differences = self.sums.differences(benchmark.sign)
        super().__init__(
            benchmark.average(self.differences), benchmark.gap_limit, benchmark.run_variation.of_pairs(a, b)
        )

    def lacking(self) -> tuple[Floats, Floats]:
        (a, b), own = self.pairs, self.benchmark.tally.model_sums().n.sum(axis=1)
        return own[b] - self.n, own[a] - self.n

    def worst_case(self) -> MeanGaps:
        return ItemGaps(self.benchmark, *self.pairs, worst=True)

    def interval(self, alpha: float) -> Interval:
        if self.benchmark.counts_wins:
            return bonett_price(*discordant_counts(self.differences), self.n, alpha)
        return super().interval(alpha)

    def counts(self) -> Columns:
        if not self.benchmark.binary:
            return {}
        only_a, only_b = discordant_counts(self.differences)
        return {"only_a": only_a, "only_b": only_b}

    def statistics(self, p: Floats, family: Family, criteria: Criteria) -> Columns:
        found = clustering(self.differences, self.estimate, criteria.cluster_size, macro=self.benchmark.macro)
        return {
            **super().statistics(p, family, criteria),
            **self._cluster_lens(found, self.differences.clusters, self.limit, criteria),
            **self._run_noise(criteria),
            "rho": self.sums.correlation(),
        }

    def anytime_lens(self, criteria: Criteria) -> Columns:
        if self.benchmark.range is None:
            return {}
        evidence, alpha = self.evidence(binary=self.benchmark.binary), criteria.alpha
        log_e, needed = evidence.log_e(), evidence.required_items(alpha, criteria.power)
        # On a few items with a large gap, q can reach 1 before the e-value reaches 1/α.
        return self._lens(ANYTIME, needed, log_e >= -np.log(alpha), log_e, *evidence.interval(alpha, self.limit))

    def evidence(self, *, binary: bool) -> Evidence:
        return Evidence.of(self.differences, self.estimate, self.limit, macro=self.benchmark.macro, binary=binary)

    def _anytime_interval(self, alpha: float) -> Interval | None:
        return self.benchmark.range and self.evidence(binary=self.benchmark.binary).interval(alpha, self.limit)

    def _test(self) -> Floats:
        return mcnemar_mid_p(*discordant_counts(self.differences)) if self.benchmark.counts_wins else super()._test()

    def _variance_at(self, gap: float) -> Floats:
        """0/1 scores that far apart must differ on at least that share of the items."""
        return np.maximum(self.estimate.variance, gap * (1 - gap) * self.benchmark.counts_wins)

    def _run_noise(self, criteria: Criteria) -> Columns:
        if (noise := self.benchmark.run_noise) is None:
            return {}
        (a, b), variance = self.pairs, self.estimate.variance
        removable = np.minimum(
            noise_variance(self.differences, noise[a], noise[b], macro=self.benchmark.macro), variance
        )
        needed = required_items(self.gap, variance - removable, criteria.alpha, criteria.power)
        return {"run_noise_share": divide(removable, variance), "many_runs_n_star": round_up(needed)}
