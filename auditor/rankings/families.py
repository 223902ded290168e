"""The tests of every pair of a ranking, and the families in which they are corrected."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from auditor.options.criteria import Criteria
from auditor.rankings.protocol import Pairs, Ranking
from auditor.rankings.threads import in_threads
from auditor_adapters.support.progress import counting
from auditor_stats.base.arrays import Bools, Floats, Ints
from auditor_stats.corrections.best_set import best_set, lead_z
from auditor_stats.corrections.multiplicity import Family, rank_intervals
from auditor_stats.paired.tally import all_pairs, pair_position
from auditor_stats.sequential.spending import Looks

BLOCK = 1 << 20


@dataclass(frozen=True)
class AllPairs:
    """Each pair's p-value and the sign of its gap, in the order of `all_pairs`. Nothing else is kept of it.

    `twin` is, for each model, the first one that it cannot be told from: mostly itself.
    """

    p: Floats
    lead: NDArray[np.int8]
    any_evidence: bool
    twin: Ints
    looks: Looks | None = None

    @classmethod
    def of(cls, ranking: Ranking) -> "AllPairs":
        models, start = len(ranking.models), 0
        size = models * (models - 1) // 2
        p, lead, any_evidence, twin = np.empty(size), np.empty(size, dtype=np.int8), False, np.arange(models)
        blocks = all_pairs(models, BLOCK // ranking.test_width)
        with counting(f"Testing {size:,} pairs", size) as advance:
            for tested in in_threads(lambda pairs: ranking.test_pairs(*pairs), blocks):
                block = slice(start, start := start + len(tested.p))
                p[block], lead[block] = tested.p, np.sign(tested.gap)
                any_evidence |= tested.any_evidence
                np.minimum.at(twin, tested.twins[1], tested.twins[0])
                advance(len(tested.p))
        return cls(p, lead, any_evidence, twin, ranking.looks)

    def why_untested(self, ranking: Ranking) -> str | None:
        return ranking.why_untested(any_evidence=self.any_evidence, any_p=not np.isnan(self.p).all())

    def p_of(self, a: Ints, b: Ints) -> Floats:
        return self.p[pair_position(a, b, len(self.twin))]

    def rank_intervals(self, holm: Family) -> tuple[Ints, Ints]:
        return rank_intervals(len(self.twin), self._findings(holm.largest_rejected))

    def best_set(self, ranking: Ranking, criteria: Criteria) -> Bools:
        models, worst = len(self.twin), np.ones(len(self.twin))
        for a, b, block in self._blocks():
            np.fmin.at(worst, np.where(self.lead[block] > 0, b, a), self.p[block])

        if self.looks:
            worst = self.looks.repeated_p(worst)

        def leads(some: Ints) -> Floats:
            a, b = np.meshgrid(some, np.arange(models), indexing="ij")
            place = np.where(a == b, 0, pair_position(a, b, models))
            return lead_z(self.p[place], self.lead[place] * np.sign(b - a))

        return best_set(lead_z(worst, np.ones(models)), leads, ranking.gap_variances(), criteria.alpha, criteria.seed)

    def _blocks(self) -> Iterator[tuple[Ints, Ints, slice]]:
        start = 0
        for a, b in all_pairs(len(self.twin), BLOCK):
            yield a, b, slice(start, start := start + len(a))

    def _findings(self, largest_p: float) -> Iterator[Pairs]:
        for a, b, block in self._blocks():
            found, a_leads = self.p[block] <= largest_p, self.lead[block] > 0
            yield np.where(a_leads, a, b)[found], np.where(a_leads, b, a)[found]


def best_on_other_runs(ranking: Ranking, alpha: float) -> Bools:
    """The models whose defeats may all be the luck of the runs, by one-sided tests with Bonferroni's correction."""
    models = len(ranking.models)
    kept, level = np.ones(models, dtype=bool), ranking.level(2 * alpha / max(models - 1, 2))
    for rival in ranking.order:
        if not len(others := np.flatnonzero(kept & (np.arange(models) != rival))):
            break
        gaps = ranking.gaps(np.full_like(others, rival), others)
        kept[others] = ~((gaps.gap > 0) & (gaps.runs_p <= level))
        if rival == ranking.order[0]:
            kept[others] &= gaps.runs_differ
    return kept


def families(tests: Sequence[AllPairs], shown: Sequence[Pairs], criteria: Criteria) -> tuple[Family, Family]:
    """For rankings that are corrected together: Holm over all their pairs, and the family that was asked for."""
    every_p = tests[0].p if len(tests) == 1 else np.concatenate([test.p for test in tests])
    corrected = partial(Family.of, alpha=criteria.alpha, looks=tests[0].looks)
    holm = corrected(every_p, "holm")
    if criteria.family == "shown":
        shown_p = np.concatenate([test.p_of(*pairs) for test, pairs in zip(tests, shown, strict=True)])
        return holm, corrected(shown_p, criteria.correction)
    return holm, holm if criteria.correction == "holm" else corrected(every_p, criteria.correction)
