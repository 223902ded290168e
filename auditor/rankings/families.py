"""The tests of every pair of a ranking, and the families in which they are corrected."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from auditor.options.criteria import Criteria
from auditor.rankings.means import BenchmarkRanking, Ranking
from auditor.rankings.threads import in_threads
from auditor_adapters.support.progress import counting
from auditor_stats.base.arrays import Floats, Ints
from auditor_stats.corrections.multiplicity import Family, rank_intervals
from auditor_stats.paired.estimates import MIN_ITEMS
from auditor_stats.paired.significance import mcnemar_mid_p
from auditor_stats.paired.tally import all_pairs, pair_position

BLOCK = 1 << 20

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
        models, start = len(ranking.models), 0
        size = models * (models - 1) // 2
        p, lead, any_shared, twin = np.empty(size), np.empty(size, dtype=np.int8), False, np.arange(models)
        blocks = all_pairs(models, BLOCK if ranking.counts_wins else BLOCK // ranking.width)
        with counting(f"Testing {size:,} pairs", size) as advance:
            for tested in in_threads(partial(_test_wins if ranking.counts_wins else _test_gaps, ranking), blocks):
                block = slice(start, start := start + len(tested.p))
                p[block], lead[block] = tested.p, np.sign(tested.gap)
                any_shared |= tested.any_shared
                np.minimum.at(twin, tested.twins[1], tested.twins[0])
                advance(len(tested.p))
        return cls(p, lead, any_shared, twin)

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


class _Tested(NamedTuple):
    p: Floats
    gap: Floats
    any_shared: bool
    twins: Pairs


def _test_gaps(ranking: Ranking, pairs: Pairs) -> _Tested:
    a, b = pairs
    gaps, own_n = ranking.gaps(a, b, by_cluster=False), ranking.scores.n
    gap = gaps.estimate
    twins = (gap.mean == 0) & (gap.variance == 0) & (gap.n == own_n[a]) & (gap.n == own_n[b])
    return _Tested(ranking.p_values(gaps), np.nan_to_num(gap.mean), bool(gap.n.any()), (a[twins], b[twins]))


def _test_wins(ranking: Ranking, pairs: Pairs) -> _Tested:
    """McNemar's test needs only the lone wins. Counting the shared items, too, would double the work.

    Models that differ on enough items share enough, and are no twins. So only the others are counted.
    """
    assert isinstance(ranking, BenchmarkRanking)
    a, b = pairs
    only_a, only_b = ranking.benchmark.tally.lone_wins(a, b)
    p, gap, close = mcnemar_mid_p(only_a, only_b), ranking.sign * (only_a - only_b), only_a + only_b < MIN_ITEMS
    if not close.any():
        return _Tested(p, gap, True, (a[close], b[close]))
    counted = _test_gaps(ranking, (a[close], b[close]))
    p[close] = counted.p
    return _Tested(p, gap, counted.any_shared or not close.all(), counted.twins)


def families(tests: Sequence[AllPairs], shown: Sequence[Pairs], criteria: Criteria) -> tuple[Family, Family]:
    """For rankings that are corrected together: Holm over all their pairs, and the family that was asked for."""
    every_p = tests[0].p if len(tests) == 1 else np.concatenate([test.p for test in tests])
    holm = Family.of(every_p, "holm", criteria.alpha)
    if criteria.family == "shown":
        shown_p = np.concatenate([test.p_of(*pairs) for test, pairs in zip(tests, shown, strict=True)])
        return holm, Family.of(shown_p, criteria.correction, criteria.alpha)
    return holm, holm if criteria.correction == "holm" else Family.of(every_p, criteria.correction, criteria.alpha)
