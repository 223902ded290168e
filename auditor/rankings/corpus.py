"""Ranking by a corpus metric, as the mean of its pseudo-scores. They have no limits, and none for a cluster alone."""

from collections.abc import Iterator

from auditor.model.board import Benchmark
from auditor.options.criteria import Criteria
from auditor.rankings.means import BenchmarkRanking
from auditor.rankings.protocol import Findings, Ranking
from auditor_adapters.core.metrics import CORPUS
from auditor_adapters.core.provenance import Notice
from auditor_stats.paired.intervals import Interval, mean_interval


class CorpusRanking(BenchmarkRanking):
    kind = "corpus"

    def __init__(self, benchmark: Benchmark) -> None:
        super().__init__(benchmark)
        self.definition = CORPUS[benchmark.scoring.metric or ""]
        self.in_points, self.test, self.average = self.definition.in_points, "jackknife-t", None

    @property
    def hundred_points(self) -> float | None:
        return top if (top := self.definition.bounds[1]) in (1, 100) else None

    def score_interval(self, alpha: float) -> Interval:
        return mean_interval(self.means, alpha, self.definition.bounds)

    def cautions(self, found: Findings, criteria: Criteria) -> Iterator[Notice]:
        for notice in super().cautions(found, criteria):
            if notice.code == "all_zero_models":
                yield Notice(notice.code, notice.message.replace(" on every item", ""))
            elif notice.code != "no_range":
                yield notice

    def cluster_gaps(self, a: int, b: int) -> Iterator[tuple[str, int, float]]:
        return iter(())

    def cluster_rankings(self, a: int, b: int) -> Iterator[Ranking]:
        return iter(())
