"""The mean of several benchmarks' displayed scores, for the models that have them all."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from auditor.model.source import OVERALL
from auditor.options.criteria import Criteria
from auditor.rankings import cautions
from auditor.rankings.gaps import MeanGaps
from auditor.rankings.means import BenchmarkRanking, MeanRanking
from auditor.rankings.protocol import Findings
from auditor_adapters.core.provenance import Notice
from auditor_stats.base.arrays import Floats, Ints
from auditor_stats.paired.estimates import mean_of_benchmarks
from auditor_stats.paired.intervals import UNBOUNDED, bonett_price_se
from auditor_stats.paired.significance import discordant_counts
from auditor_stats.paired.whole_runs import RunScores, RunVariation


class OverallRanking(MeanRanking):
    def __init__(self, parts: Sequence[BenchmarkRanking], models: Sequence[str]) -> None:
        self.parts, self.benchmarks = parts, [part.benchmark for part in parts]
        self.name, self.models, self.test = OVERALL, tuple(models), "t"
        self.items = sum(part.items for part in parts)
        self.gap_width = self.test_width = sum(part.gap_width for part in parts)
        self.lower_is_better = parts[0].lower_is_better
        if len({(part.metric, part.metric_detail) for part in parts}) == 1:
            self.metric, self.metric_detail = parts[0].metric, parts[0].metric_detail
        self.in_points = all(part.in_points for part in parts)
        low, high = np.mean([part.range or UNBOUNDED for part in parts], axis=0).tolist()
        self.range = (low, high) if np.isfinite(high - low) else None
        self.limit = float(np.mean([part.benchmark.gap_limit / (1 - part.chance.shares.max()) for part in parts]))
        self.rows = [np.flatnonzero(np.isin(part.models, self.models)) for part in parts]
        displayed = (
            replace(part.chance.rescaled(part.benchmark.tally.model_sums()), mean=part.chance.displayed(part.scores)[0])
            for part in parts
        )
        self.means = mean_of_benchmarks([own.take(rows) for own, rows in zip(displayed, self.rows, strict=True)])
        self.scores = self.means.mean
        each = [part.benchmark.run_scores(part.chance.shares) for part in parts]
        by_model = zip(*([own[i] for i in rows] for own, rows in zip(each, self.rows, strict=True)), strict=True)
        self.run_scores = [RunScores.mean_of(own) if all(own) else None for own in by_model]
        self.run_variation = RunVariation.of(self.run_scores)

    @property
    def hundred_points(self) -> float | None:
        scales = {part.hundred_points for part in self.parts}
        return scales.pop() if len(scales) == 1 else super().hundred_points

    def gaps(self, a: Ints, b: Ints, *, pooled: bool = False) -> MeanGaps:
        return OverallGaps(self, a, b)

    def cautions(self, found: Findings, criteria: Criteria) -> Iterator[Notice]:
        yield from cautions.odd_pairs(found, " in some benchmark")
        if len({(1.0,) if part.in_points else part.range for part in self.parts}) > 1:
            yield Notice("mixed_scales", "The benchmarks are on different scales, so the widest sways the mean most.")
        for part, rows in zip(self.parts, self.rows, strict=True):
            if (floored := part.chance.displayed(part.scores)[1][rows]).any():
                yield Notice(
                    "chance_floor",
                    f"On {part.name}, a score below chance is raised to 0 for {cautions.named(self, floored)}. "
                    "Ranks use that floor; gaps and their tests do not.",
                )


class OverallGaps(MeanGaps):
    def __init__(self, ranking: OverallRanking, a: Ints, b: Ints, *, worst: bool = False) -> None:
        self.ranking, self.pairs, estimates = ranking, (a, b), []
        for part, rows in zip(ranking.parts, ranking.rows, strict=True):
            benchmark, chance = part.benchmark, part.chance
            pooled = len(chance.shares) == 1 and not benchmark.macro and not worst
            sums = benchmark.tally.pair_sums(rows[a], rows[b], pooled=pooled)
            differences = (benchmark.worst_case(sums, rows[a], rows[b]) if worst else sums).differences(benchmark.sign)
            gap = chance.rescaled(differences)
            if benchmark.counts_wins:
                # A small benchmark often shows no lone win, yet it is what makes the mean uncertain.
                least = bonett_price_se(*discordant_counts(differences), gap.n) / (1 - chance.shares.min())
                gap = replace(gap, unbiased_se=np.maximum(gap.unbiased_se, least))
            estimates.append(gap)
        super().__init__(mean_of_benchmarks(estimates), ranking.limit, ranking.run_variation.of_pairs(a, b))

    def lacking(self) -> tuple[Floats, Floats]:
        (a, b), own = self.pairs, self.ranking.means.n
        return own[b] - self.n, own[a] - self.n

    def worst_case(self) -> MeanGaps:
        return OverallGaps(self.ranking, *self.pairs, worst=True)
