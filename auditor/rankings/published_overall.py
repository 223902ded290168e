"""The overall ranking of a published table that prints the mean of its benchmarks."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from auditor.model.board import Benchmark
from auditor.model.source import OVERALL, Source
from auditor.rankings.protocol import Ranking
from auditor.rankings.published import PublishedRanking
from auditor_adapters.core.provenance import Notice, Scoring
from auditor_adapters.core.published import AVERAGE_COLUMN, PublishedScore
from auditor_adapters.support.names import listing
from auditor_stats.base.arrays import Floats, Ints
from auditor_stats.paired.bounds import GapBounds, MeanGapBounds, error_of_mean


def published_rankings(benchmarks: Sequence[Benchmark], source: Source) -> tuple[list[Ranking], list[Notice]]:
    parts = [PublishedRanking(benchmark) for benchmark in benchmarks]
    if len(parts) < 2 or not any(AVERAGE_COLUMN in origin.columns for origin in source.origins):
        return [*parts], []
    complete = sorted(set.intersection(*(set(part.models) for part in parts)))
    if len({(part.range, part.lower_is_better) for part in parts}) > 1:
        reason = "the benchmarks differ in their unit or their direction"
    elif unbounded := [part.name for part in parts if np.isnan(part.margins.largest_error()).any()]:
        reason = f"nothing limits the error of {listing(unbounded, 3)}"
    elif len(complete) < 2:
        reason = "no two models have every benchmark"
    else:
        others = sorted({model for part in parts for model in part.models} - set(complete))
        said = f"overall leaves out the models that lack a benchmark: {listing(others, 3)}."
        return [PublishedOverall(parts, complete), *parts], [Notice("not_in_overall", said)] * bool(others)
    return [*parts], [Notice("no_overall", f"There is no overall ranking, because {reason}.")]


class PublishedOverall(PublishedRanking):
    """The benchmarks weigh the same, so the smallest has the most say in the error."""

    def __init__(self, parts: Sequence[PublishedRanking], models: Sequence[str]) -> None:
        self._parts = [(part, np.flatnonzero(np.isin(part.models, models))) for part in parts]
        first, margins = parts[0], [part.margins.take(rows) for part, rows in self._parts]
        errors = first.width * error_of_mean([own.largest_error() for own in margins])
        rows = []
        for i, model in enumerate(models):
            own = [part.benchmarks[0].published[places[i]] for part, places in self._parts]
            score, rounding = np.mean([(row.score, row.rounding) for row in own], axis=0).tolist()
            n = sum(row.n for row in own) * all(row.n for row in own)
            rows.append(PublishedScore(OVERALL, model, score, rounding, n, "unknown", float(errors[i])))
        scoring = Scoring(range=first.range, lower_is_better=first.lower_is_better)
        super().__init__(Benchmark.of_published(OVERALL, rows, scoring))
        # The benchmarks give their own warnings.
        self.benchmarks, self._notices = [part.benchmarks[0] for part in parts], []

    def bounds(self, a: Ints, b: Ints) -> GapBounds:
        parts = [part.bounds(rows[a], rows[b]) for part, rows in self._parts]
        return MeanGapBounds(self.margins.take(a), self.margins.take(b), parts)

    @cached_property
    def _by_score(self) -> tuple[Floats, Ints] | None:
        """Equal means can have unlike parts."""
        return None
