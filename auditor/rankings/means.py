"""Rankings: the models of one benchmark, or of all together, with their scores and gaps."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from auditor.model.board import UNIT_RANGE, Benchmark
from auditor.model.source import OVERALL
from auditor.rankings.order import rank_order
from auditor_adapters.core.provenance import Notice
from auditor_stats.base.arrays import Bools, Floats, Ints, divide
from auditor_stats.paired.estimates import (
    MIN_ITEMS,
    TIE_DECIMALS,
    Estimate,
    macro_average,
    mean_of_benchmarks,
    micro_average,
)
from auditor_stats.paired.intervals import (
    UNBOUNDED,
    Bounds,
    Interval,
    bonett_price,
    bonett_price_se,
    mean_interval,
    wilson,
)
from auditor_stats.paired.significance import discordant_counts, mcnemar_mid_p, t_test
from auditor_stats.paired.tally import PairSums, Sums


@dataclass(frozen=True)
class Corrected:
    """What gaps that human labels corrected have in place of sums."""

    pairs: tuple[Ints, Ints]
    p: Floats
    n_labels: Floats
    labels_needed: Floats


@dataclass(frozen=True)
class Gaps:
    """The lead of a over b in some pairs. Only a single benchmark has the sums behind it."""

    estimate: Estimate
    differences: Sums | None = None
    sums: PairSums | None = None
    corrected: Corrected | None = None

    @property
    def label_df(self) -> Floats | None:
        """With a few labels, sizes take Student's quantiles and not the normal ones."""
        return None if self.corrected is None else self.estimate.df

    @property
    def tested(self) -> Bools:
        return (self.estimate.n >= MIN_ITEMS) & ~np.isnan(self.estimate.variance)


class Ranking(ABC):
    """Models are numbered in the order of their names, and `order` lists those numbers from first to last."""

    name: str
    models: tuple[str, ...]
    scores: Estimate
    items: int
    range: Bounds | None
    lower_is_better: bool
    in_points: bool
    # Pooled 0/1 scores, which have methods of their own.
    counts_wins = False
    # How many numbers a pair's sums take.
    width: int
    # Where human labels correct a judge: its own ranking, the labels of each model, and warnings.
    raw: "BenchmarkRanking | None" = None
    n_labels: Floats | None = None
    notices: Sequence[Notice] = ()

    @abstractmethod
    def gaps(self, a: Ints, b: Ints, *, by_cluster: bool) -> Gaps:
        """Without `by_cluster`, clusters are kept apart only if the average needs them."""

    @property
    def sign(self) -> int:
        return -1 if self.lower_is_better else 1

    @cached_property
    def order(self) -> Ints:
        return rank_order(self.scores.mean, self.lower_is_better)

    @cached_property
    def ranks(self) -> Ints:
        return np.argsort(self.order) + 1

    @property
    def gap_limit(self) -> float:
        return np.inf if self.range is None else self.range[1] - self.range[0]

    def p_values(self, gaps: Gaps) -> Floats:
        gap = gaps.estimate
        if gaps.corrected is not None:
            p = gaps.corrected.p
        elif self.counts_wins and gaps.differences is not None:
            p = mcnemar_mid_p(*discordant_counts(gaps.differences))
        else:
            p = t_test(gap.mean, gap.unbiased_se, gap.df)
        return np.where(gaps.tested, p, np.nan)

    def gap_interval(self, gaps: Gaps, alpha: float) -> Interval:
        if self.counts_wins and gaps.differences is not None:
            return bonett_price(*discordant_counts(gaps.differences), gaps.estimate.n, alpha)
        return mean_interval(gaps.estimate, alpha, (-self.gap_limit, self.gap_limit))

    def score_interval(self, alpha: float) -> Interval:
        if self.counts_wins:
            return wilson(self.scores.mean, self.scores.n, alpha)
        return mean_interval(self.scores, alpha, self.range or UNBOUNDED)


class BenchmarkRanking(Ranking):
    """One benchmark, on the scale of its item scores. A chance correction acts only on `displayed`."""

    def __init__(self, benchmark: Benchmark) -> None:
        self.benchmark = benchmark
        self.name, self.models, self.items = benchmark.name, benchmark.models, benchmark.items
        self.range, self.lower_is_better = benchmark.range, benchmark.scoring.lower_is_better
        self.in_points = self.range == UNIT_RANGE or benchmark.scoring.weighted
        self.binary = benchmark.binary
        self.counts_wins = self.binary and not benchmark.macro
        self.width = len(benchmark.cluster_sizes)
        self.average = macro_average if benchmark.macro else micro_average
        own = self.average(benchmark.tally.model_sums())
        self.scores = replace(own, mean=own.mean + benchmark.tally.offset)

    def gaps(self, a: Ints, b: Ints, *, by_cluster: bool) -> Gaps:
        sums = self.benchmark.tally.pair_sums(a, b, pooled=not (by_cluster or self.benchmark.macro))
        differences = sums.differences(self.sign)
        return Gaps(self.average(differences), differences, sums)

    @cached_property
    def chance(self) -> Floats:
        """The score of guessing: one for each cluster, or one for all."""
        chance = self.benchmark.scoring.chance
        if isinstance(chance, Mapping):
            return np.array([chance.get(cluster, 0.0) for cluster in self.benchmark.clusters or [""]])
        return np.array([chance or 0.0])

    def rescaled(self, sums: Sums) -> Estimate:
        """The average of scores or differences on the scale that the board displays."""
        return self.average(sums.scaled(1 / (1 - self.chance)))

    @cached_property
    def displayed(self) -> tuple[Floats, Bools]:
        """Each model's score with guessing rescaled to 0, and whether the floor at 0 raised it."""
        if not self.chance.any():
            return self.scores.mean, np.zeros(len(self.models), dtype=bool)
        own = self.benchmark.tally.model_sums()
        if len(self.chance) == 1:
            means, weights = self.scores.mean[:, None], np.ones((len(self.models), 1))
        else:
            means = own.cluster_means + self.benchmark.tally.offset
            weights = np.sign(own.n) if self.benchmark.macro else own.n
        above = (means - self.chance) / (1 - self.chance)
        floored = np.asarray(((np.round(above, TIE_DECIMALS) < 0) & (weights > 0)).any(axis=1))
        return divide((np.maximum(above, 0) * weights).sum(axis=1), weights.sum(axis=1)), floored


class OverallRanking(Ranking):
    """The mean of several benchmarks' displayed scores, for the models that have them all."""

    def __init__(self, parts: Sequence[BenchmarkRanking], models: Sequence[str]) -> None:
        self.parts, self.name, self.models = parts, OVERALL, tuple(models)
        self.items, self.width = sum(part.items for part in parts), sum(part.width for part in parts)
        self.lower_is_better = parts[0].lower_is_better
        self.in_points = all(part.in_points for part in parts)
        low, high = np.mean([part.range or UNBOUNDED for part in parts], axis=0).tolist()
        self.range = (low, high) if np.isfinite(high - low) else None
        self.rows = [np.flatnonzero(np.isin(part.models, self.models)) for part in parts]
        self.scores = mean_of_benchmarks(
            [
                replace(part.rescaled(part.benchmark.tally.model_sums()), mean=part.displayed[0]).take(rows)
                for part, rows in zip(parts, self.rows, strict=True)
            ]
        )

    @property
    def gap_limit(self) -> float:
        return float(np.mean([part.gap_limit / (1 - part.chance.max()) for part in self.parts]))

    def gaps(self, a: Ints, b: Ints, *, by_cluster: bool) -> Gaps:
        estimates = []
        for part, rows in zip(self.parts, self.rows, strict=True):
            pooled = len(part.chance) == 1 and not part.benchmark.macro
            sums = part.benchmark.tally.pair_sums(rows[a], rows[b], pooled=pooled)
            differences = sums.differences(self.sign)
            gap = part.rescaled(differences)
            if part.counts_wins:
                # A small benchmark often shows no lone win, yet it is what makes the mean uncertain.
                least = bonett_price_se(*discordant_counts(differences), gap.n) / (1 - part.chance.min())
                gap = replace(gap, unbiased_se=np.maximum(gap.unbiased_se, least))
            estimates.append(gap)
        return Gaps(mean_of_benchmarks(estimates))
