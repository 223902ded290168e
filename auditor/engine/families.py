"""The tests of every pair of a ranking, and the families in which they are corrected."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from auditor.engine.rankings import Ranking
from auditor.options import Criteria
from auditor_stats.arrays import Floats, Ints
from auditor_stats.multiplicity import Family, rank_intervals
from auditor_stats.tally import all_pairs, pair_position

BLOCK = 1 << 19

Pairs = tuple[Ints, Ints]


@dataclass(frozen=True)
class AllPairs:
    """Each pair's p-value and the sign of its gap, in the order of `all_pairs`. Nothing else is kept of it.

    `twin` is, for each model, the first one that scores exactly as it does on every item: mostly itself.
    """

    p: Floats
    lead: NDArray[np.int8]
    any_shared: bool
    twin: Ints

    @classmethod
    def of(cls, ranking: Ranking) -> "AllPairs":
        models, own_n = len(ranking.models), ranking.scores.n
        p_values, leads, any_shared, twin = [], [], False, np.arange(models)
        for a, b in all_pairs(models, BLOCK if ranking.counts_wins else BLOCK // ranking.width):
            gaps = ranking.gaps(a, b, by_cluster=False)
            gap = gaps.estimate
            p_values.append(ranking.p_values(gaps))
            leads.append(np.sign(np.nan_to_num(gap.mean)).astype(np.int8))
            any_shared |= bool(gap.n.any())
            twins = (gap.mean == 0) & (gap.variance == 0) & (gap.n == own_n[a]) & (gap.n == own_n[b])
            np.minimum.at(twin, b[twins], a[twins])
        return cls(np.concatenate(p_values), np.concatenate(leads), any_shared, twin)

    def p_of(self, a: Ints, b: Ints) -> Floats:
        return self.p[pair_position(a, b, len(self.twin))]

    def rank_intervals(self, holm: Family) -> tuple[Ints, Ints]:
        return rank_intervals(len(self.twin), self._findings(holm.largest_rejected))

    def _findings(self, largest_p: float) -> Iterator[Pairs]:
        start = 0
        for a, b in all_pairs(len(self.twin), BLOCK):
            block = slice(start, start := start + len(a))
            found, a_leads = self.p[block] <= largest_p, self.lead[block] > 0
            yield np.where(a_leads, a, b)[found], np.where(a_leads, b, a)[found]


def families(tests: Sequence[AllPairs], shown: Sequence[Pairs], criteria: Criteria) -> tuple[Family, Family]:
    """For rankings that are corrected together: Holm over all their pairs, and the family that was asked for."""
    every_p = np.concatenate([test.p for test in tests])
    holm = Family.of(every_p, "holm", criteria.alpha)
    if criteria.family == "shown":
        shown_p = np.concatenate([test.p_of(*pairs) for test, pairs in zip(tests, shown, strict=True)])
        return holm, Family.of(shown_p, criteria.correction, criteria.alpha)
    return holm, holm if criteria.correction == "holm" else Family.of(every_p, criteria.correction, criteria.alpha)
