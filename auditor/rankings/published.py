"""Ranking by published scores. Its figures are those of the worst way in which the items could have fallen."""

from collections.abc import Iterator
from copy import copy
from functools import cached_property

import numpy as np

from auditor.model.board import UNIT_RANGE, Benchmark
from auditor.model.claim import ClaimTest
from auditor.options.criteria import Criteria
from auditor.output.columns import Columns
from auditor.rankings.lenses import FIXED, MULTIPLICITY, Lens, LensFigures
from auditor.rankings.protocol import Findings, PairTests, Ranking
from auditor.rankings.published_margins import margins_of
from auditor.rankings.verdicts import only
from auditor_adapters.core.provenance import Notice
from auditor_stats.base.arrays import Bools, Floats, Ints, batches, divide, round_up
from auditor_stats.base.least import MIN_ITEMS
from auditor_stats.corrections.multiplicity import Family
from auditor_stats.paired.bounds import GapBounds
from auditor_stats.paired.intervals import UNBOUNDED, Interval, wilson
from auditor_stats.paired.sample_size import critical_z, detectable_gap

MOST_DISTINCT = 4000


class PublishedRanking(Ranking):
    """`margins` are in shares of the range, which starts at `origin` and is `width` wide."""

    kind, test = "published", "bounds"
    # A pair takes some 16 numbers on the way to its p-value.
    gap_width, test_width = 16, 4

    def __init__(self, benchmark: Benchmark) -> None:
        self.benchmarks, self.name, self.models = [benchmark], benchmark.name, benchmark.models
        self.items, self.range, self.average = benchmark.items, benchmark.scoring.range, benchmark.scoring.average
        self.lower_is_better, self.in_points = benchmark.scoring.lower_is_better, self.range == UNIT_RANGE
        self.scores = np.array([row.score for row in benchmark.published])
        self.origin, self.width = (self.range[0], benchmark.gap_limit) if self.range else (0.0, 1.0)
        self.margins, self._notices = margins_of(benchmark, self.origin, self.width)
        self.at_best = False

    def best_case(self) -> Ranking:
        best = copy(self)
        best.at_best = True
        vars(best).pop("_by_score", None)
        return best

    def gaps(self, a: Ints, b: Ints) -> "PublishedGaps":
        return PublishedGaps(self, a, b)

    def bounds(self, a: Ints, b: Ints) -> GapBounds:
        return GapBounds(self.margins.take(a), self.margins.take(b))

    def test_pairs(self, a: Ints, b: Ints) -> PairTests:
        gap, no_twins = self.benchmarks[0].sign * (self.scores[a] - self.scores[b]), (a[:0], b[:0])
        if self._by_score is None:
            return PairTests(self.gaps(a, b).p, gap, True, no_twins)
        table, place = self._by_score
        return PairTests(table[place[a], place[b]], gap, True, no_twins)

    @cached_property
    def _by_score(self) -> tuple[Floats, Ints] | None:
        """The p-value of each two distinct scores, and each model's place among those. On a large board most repeat."""
        figures = np.nan_to_num(np.array(self.margins, dtype=float), nan=-1)
        _, first, place = np.unique(figures, axis=1, return_index=True, return_inverse=True)
        if len(first) > MOST_DISTINCT:
            return None
        table, (a, b) = np.empty((len(first), len(first))), np.triu_indices(len(first))
        for batch in batches(len(a), self.gap_width):
            table[a[batch], b[batch]] = table[b[batch], a[batch]] = self.gaps(first[a[batch]], first[b[batch]]).p
        return table, place.ravel()

    def has_evidence(self, a: Ints, b: Ints) -> bool:
        return True

    def score_interval(self, alpha: float) -> Interval:
        own, half = self.margins, critical_z(alpha) * self.margins.largest_error()
        low, high = (
            np.where(own.counted, wilson(np.where(own.counted, end, 0), np.maximum(own.n, 1), alpha)[side], end + more)
            for side, (end, more) in enumerate(((own.low, -half), (own.high, half)))
        )
        limits = self.range or UNBOUNDED
        return np.clip(self.origin + self.width * low, *limits), np.clip(self.origin + self.width * high, *limits)

    def model_columns(self, alpha: float) -> Columns:
        own, (low, high) = self.margins, self.score_interval(alpha)
        by_count = np.sqrt(divide(np.where(own.counted, own.low * (1 - own.low), 0), own.n))
        error = self.width * np.where(own.counted, by_count, own.largest_error())
        return {"n": own.n} | only(_enough(own.n), {"se": error, "ci_low": low, "ci_high": high})

    def why_untested(self, *, any_evidence: bool, any_p: bool) -> str | None:
        return None if any_p else f"a score on under {MIN_ITEMS} items is too little for any statistic."

    def cautions(self, found: Findings, criteria: Criteria) -> Iterator[Notice]:
        yield from self._notices


class PublishedGaps:
    def __init__(self, ranking: PublishedRanking, a: Ints, b: Ints) -> None:
        self.sizes = ranking.margins.n[a], ranking.margins.n[b]
        if ranking.lower_is_better:
            a, b = b, a
        self.bounds = ranking.bounds(a, b)
        self.n, self.gap = self.bounds.n, ranking.scores[a] - ranking.scores[b]
        self.width, self.limit = ranking.width, ranking.width if ranking.range else np.inf
        self.at_best, self.runs_differ = ranking.at_best, np.zeros(len(a), dtype=bool)
        self.information, self.lost = self.n, np.zeros(len(a))

    @cached_property
    def p(self) -> Floats:
        tested = _enough(self.bounds.a.n) & _enough(self.bounds.b.n)
        return np.where(tested, self.bounds.p_low() if self.at_best else self.bounds.p_high(), np.nan)

    @property
    def runs_p(self) -> Floats:
        return self.p

    def interval(self, alpha: float) -> Interval:
        low, high = (np.clip(self.width * end, -self.limit, self.limit) for end in self.bounds.interval(alpha))
        return low, high

    def claim_interval(self, alpha: float, test: ClaimTest, *, over_runs: bool) -> Interval:
        low, high = self.interval(alpha)
        return (self.width * self.bounds.highest_low(alpha) if self.at_best else low) - self.lost, high

    def lacking(self) -> tuple[Floats, Floats]:
        """As far as the sizes show it."""
        more = np.where(self.n > 0, self.sizes[1] - self.sizes[0], 0)
        return np.maximum(more, 0), np.maximum(-more, 0)

    def worst_case(self) -> "PublishedGaps":
        """An item that only one of the two has can be lost by the whole range."""
        worst = copy(self)
        worst.lost = self.limit * divide(np.add(*self.lacking()), np.maximum(*self.sizes), 0.0)
        return worst

    def counts(self) -> Columns:
        return {}

    def anytime_lens(self, criteria: Criteria) -> Columns:
        return {}

    def statistics(self, p: Floats, family: Family, criteria: Criteria) -> Columns:
        bounds, alpha, power, level = self.bounds, criteria.alpha, criteria.power, family.level(p)
        q_at, adjusted = bounds.q_high if self.at_best else bounds.q_low, family.adjusted(p)
        columns = self._lens(FIXED, q_at(alpha, power), True, p, *self.interval(alpha))
        columns |= self._lens(MULTIPLICITY, q_at(level, power), adjusted <= family.alpha, adjusted)
        error = self.width * bounds.error
        columns |= {"se": error} | only(error > 0, {"mde": detectable_gap(error, alpha, power)})
        columns |= {"fixed_q_low": bounds.q_low(alpha, power), "fixed_q_high": bounds.q_high(alpha, power)}
        columns |= {"p_low": bounds.p_low(), "p_high": bounds.p_high()}
        columns |= {"rho_needed": self._rho(alpha, power), "multiplicity_rho_needed": self._rho(level, power)}
        if (least := criteria.min_gap) is not None:
            low, high = self.interval(2 * alpha)
            columns["equivalent"] = (low > -least) & (high < least)
        return columns

    def _rho(self, alpha: Floats | float, power: float) -> Floats:
        """Only where the scores allow that correlation, and a lower one too."""
        bounds, rho = self.bounds, self.bounds.rho_needed(alpha, power)
        decides = (bounds.q_low(alpha, power) < 1) & (bounds.least > 0) & (rho <= bounds.largest_rho())
        return np.where(decides, rho, np.nan)

    def _lens(self, lens: Lens, q: Floats, significant: Bools | bool, evidence: Floats, *ends: Floats) -> Columns:
        needed = np.where(self.n > 0, round_up(divide(self.n, q, np.inf)), np.nan)
        return lens.columns(LensFigures(needed, q, (q >= 1) & significant, evidence, *ends))


def _enough(n: Floats) -> Bools:
    """A score of unknown size has a stated error."""
    return np.asarray((n >= MIN_ITEMS) | (n == 0))
