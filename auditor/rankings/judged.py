"""A benchmark that a judge scored, ranked and tested after its correction by human labels."""

from dataclasses import replace

import numpy as np

from auditor.errors import InputError
from auditor.model.board import Benchmark
from auditor.options.criteria import Criteria
from auditor.rankings.label_checks import unrandom_labels
from auditor.rankings.means import BenchmarkRanking, Corrected, Gaps
from auditor_adapters.core.provenance import Notice
from auditor_stats.base.arrays import Floats, Ints
from auditor_stats.paired.estimates import Estimate
from auditor_stats.paired.intervals import Interval
from auditor_stats.ppi.board import judged_board


class JudgedRanking(BenchmarkRanking):
    """σ² = N·V, where V is the corrected variance, so that N* assumes that the labelled share stays as it is."""

    def __init__(self, benchmark: Benchmark, judge: Floats, human: Floats, criteria: Criteria) -> None:
        super().__init__(benchmark)
        if benchmark.macro:
            raise InputError("Human labels correct a mean over items, and not a macro average. Add --average micro.")
        self.raw, self.binary, self.counts_wins = BenchmarkRanking(benchmark), False, False
        # A pair's items are held while it is corrected.
        self.width, self._power = judge.shape[1], criteria.power
        self._board = board = judged_board(
            judge,
            human,
            names=self.models,
            score_range=benchmark.scoring.range,
            alpha=criteria.alpha,
            guard=criteria.guard,
            seed=criteria.seed,
        )
        self.n_labels = board.n_labels
        self.scores = _estimate(board.n, board.mean, board.variance, board.n_labels)
        self.notices = [Notice(*warning) for warning in board.warnings] + unrandom_labels(judge, human, in_order=False)

    def gaps(self, a: Ints, b: Ints, *, by_cluster: bool) -> Gaps:
        found = self._board.gaps(a, b, power=self._power)
        estimate = _estimate(found.n, self.sign * found.gap, found.variance, found.n_labels)
        return Gaps(estimate, corrected=Corrected((a, b), found.p_value, found.n_labels, found.labels_needed))

    def gap_interval(self, gaps: Gaps, alpha: float) -> Interval:
        assert gaps.corrected is not None
        found = replace(self._board, alpha=alpha).gaps(*gaps.corrected.pairs)
        ends = self.sign * found.ci_low, self.sign * found.ci_high
        return np.minimum(*ends), np.maximum(*ends)

    def score_interval(self, alpha: float) -> Interval:
        return self._board.ci_low, self._board.ci_high


def _estimate(n: Floats, mean: Floats, variance: Floats, labels: Floats) -> Estimate:
    return Estimate(n, mean, n * variance, np.sqrt(variance), labels - 1, labels)
