"""What is shown of one ranking, as the rows of a result."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from auditor.analyses.audit.records import BenchmarkResult, ModelResult, PairResult
from auditor.analyses.audit.summary import sensitivity, summarise
from auditor.model.board import about
from auditor.options.criteria import Criteria
from auditor.output.columns import Columns, as_batch, rows_of
from auditor.output.rows import Batch
from auditor.rankings.families import AllPairs
from auditor.rankings.far_from_published import flags
from auditor.rankings.protocol import Findings, Pairs, Ranking
from auditor.rankings.threads import in_threads
from auditor.rankings.verdicts import pair_figures
from auditor_adapters.core.provenance import Check, Notice
from auditor_adapters.support.progress import counting
from auditor_stats.base.arrays import Ints, batches
from auditor_stats.corrections.multiplicity import Family

# About what a pair's figures take, which sets how many are computed at once.
NUMBERS_PER_PAIR = 64


@dataclass(frozen=True)
class Shown:
    """`models` run from first to last. `holm` gives the rank intervals, and `family` the adjusted p-values."""

    ranking: Ranking
    criteria: Criteria
    tests: AllPairs
    holm: Family
    family: Family
    models: Ints
    pairs: Pairs
    far: tuple[Check, ...]

    def model_rows(self) -> list[ModelResult]:
        ranking, (best, worst) = self.ranking, self._rank_intervals
        columns = ranking.model_columns(self.criteria.alpha) | {
            "model": np.array(ranking.models, dtype=object),
            "score": ranking.scores,
            "rank": ranking.ranks,
            "rank_low": best,
            "rank_high": worst,
            "far_from_published": flags(self.far, ranking.models),
        }
        shown = {name: column[self.models] for name, column in columns.items()}
        return rows_of(ModelResult, shown, {"benchmark": ranking.name or None})

    def pair_batches(self) -> Iterator[Batch]:
        ranking = self.ranking
        names, far = np.array(ranking.models, dtype=object), flags(self.far, ranking.models)

        def figures(batch: slice) -> Columns:
            a, b = self.pairs[0][batch], self.pairs[1][batch]
            found = pair_figures(ranking.gaps(a, b), self.tests.p_of(a, b), self.family, self.criteria)
            found |= {"a_far_from_published": far[a], "b_far_from_published": far[b]}
            return found | {"a": names[a], "b": names[b], "rank_a": ranking.ranks[a], "rank_b": ranking.ranks[b]}

        for columns in in_threads(figures, batches(len(self.pairs[0]), max(ranking.gap_width, NUMBERS_PER_PAIR))):
            batch = as_batch(PairResult, columns, {"benchmark": ranking.name or None})
            self._findings.count(batch)
            yield batch

    def pair_rows(self) -> list[PairResult]:
        rows: list[PairResult] = []
        with counting("Sizing the gaps", len(self.pairs[0])) as advance:
            for batch in self.pair_batches():
                rows += map(PairResult, *batch.values())
                advance(len(batch["a"]))
        return rows

    def cautions(self) -> list[Notice]:
        """These are whole only once the pairs have been gone through."""
        return [about(self.ranking.name, notice) for notice in self.ranking.cautions(self._findings, self.criteria)]

    def described(self, rows: Sequence[PairResult]) -> BenchmarkResult:
        ranking, best = self.ranking, self._rank_intervals[0]
        return BenchmarkResult(
            benchmark=ranking.name or None,
            models=len(ranking.models),
            items=ranking.items,
            clusters=len(ranking.clusters),
            cluster_noun=ranking.cluster_noun,
            average=ranking.average,
            range=ranking.range,
            lower_is_better=ranking.lower_is_better,
            in_points=ranking.in_points,
            test=ranking.test,
            family_size=self.family.size,
            summary=summarise(rows, [ranking.models[i] for i in ranking.order if best[i] == 1], [ranking]),
            cluster_sensitivity=sensitivity(ranking, self.pairs, rows, self.criteria.seed),
            far_from_published=self.far,
        )

    @cached_property
    def _rank_intervals(self) -> tuple[Ints, Ints]:
        return self.tests.rank_intervals(self.holm)

    @cached_property
    def _findings(self) -> Findings:
        return Findings(self.models, self.tests.twin)
