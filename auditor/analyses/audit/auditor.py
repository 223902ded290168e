"""Auditing a board, or one pair on it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, fields
from functools import cached_property

import numpy as np

from auditor.analyses.audit.cautions import OddPairs, cautions
from auditor.analyses.audit.claims import decide, withheld
from auditor.analyses.audit.explanation import explain
from auditor.analyses.audit.records import BenchmarkResult, ClusterGap, ModelResult, PairResult, Settings
from auditor.analyses.audit.result import Audit, PairAudit, PairStream
from auditor.analyses.audit.rows import model_rows, pair_batches
from auditor.analyses.audit.summary import sensitivity, summarise
from auditor.errors import InputError
from auditor.model.board import Board
from auditor.model.claim import Claim
from auditor.options.criteria import Criteria
from auditor.options.read import ReadOptions
from auditor.output.rows import Batch
from auditor.rankings.families import AllPairs, Pairs, families
from auditor.rankings.far_from_published import far_in, flags
from auditor.rankings.means import BenchmarkRanking, OverallRanking, Ranking
from auditor.rankings.order import shown_pairs
from auditor.rankings.standings import rankings_of
from auditor_adapters.core.provenance import Check, Notice
from auditor_adapters.support import limits
from auditor_adapters.support.names import suggest
from auditor_adapters.support.progress import counting
from auditor_stats.base.arrays import Bools, Ints
from auditor_stats.corrections.multiplicity import Family
from auditor_stats.paired.estimates import MIN_ITEMS

# Gives the models of a ranking that are shown, from first to last, and the pairs of them.
Showing = Callable[[Ranking], tuple[Ints, Pairs]]


@dataclass(frozen=True)
class _Shown:
    """What is shown of one ranking. `holm` gives its rank intervals, and `family` its adjusted p-values."""

    ranking: Ranking
    tests: AllPairs
    holm: Family
    family: Family
    models: Ints
    pairs: Pairs
    far: tuple[Check, ...]

    @property
    def is_far(self) -> Bools:
        return flags(self.far, self.ranking.models)


class Auditor:
    """Ranks a board and tests all its pairs once, however many questions are then asked of it."""

    def __init__(self, board: Board, criteria: Criteria) -> None:
        self.board, self.criteria = board, criteria
        self.rankings, self._notices = rankings_of(board, criteria)
        self._benchmarks = [ranking for ranking in self.rankings if isinstance(ranking, BenchmarkRanking)]

    def audit(self, reading: ReadOptions) -> Audit:
        if self.criteria.pairs == "all":
            sizes = [len(ranking.models[: self.criteria.top or None]) for ranking in self.rankings]
            limits.HELD_PAIRS.check(sum(size * (size - 1) // 2 for size in sizes), self.board.source.name)
        return self._audit(self._shown(self._top), reading)

    def stream(self) -> PairStream:
        shown, warnings = self._shown(self._top), [*self.board.notices, *self._notices]

        def batches() -> Iterator[Batch]:
            for part in shown:
                odd = OddPairs()
                for batch in pair_batches(
                    part.ranking, part.pairs, part.tests, part.family, self.criteria, part.is_far
                ):
                    odd.count(batch)
                    yield batch
                warnings.extend(cautions(part.ranking, part.models, odd, part.tests, self.criteria))

        return PairStream(sum(len(part.pairs[0]) for part in shown), batches(), warnings)

    def pair(self, a: str, b: str, reading: ReadOptions, gate: Claim | None = None) -> PairAudit:
        def both(ranking: Ranking) -> tuple[Ints, Pairs]:
            models = ranking.order[np.isin(ranking.models, [a, b])[ranking.order]]
            models = models if len(models) == 2 else models[:0]
            return models, (models[:1], models[1:])

        self._check_pair(a, b, reading, both)
        shown = self._shown(both)
        audit, requirement = self._audit(shown, reading), None
        if gate:
            decided = decide(gate, self.rankings, self.board)
            requirement = withheld(gate, decided, self.board.unread) or decided
        return PairAudit(
            **{field.name: getattr(audit, field.name) for field in fields(audit)},
            requirement=requirement,
            clusters=tuple(gap for part in shown for gap in cluster_gaps(part.ranking, part.pairs)),
            explanations=tuple(
                explain(pair, benchmark, audit.settings)
                for pair, benchmark in zip(audit.pairs, audit.benchmarks, strict=True)
            ),
        )

    def chosen(self, pairs: Mapping[str, Sequence[tuple[str, str]]]) -> list[PairResult]:
        """The figures of some pairs of each ranking, as far as it has their models."""

        def named(ranking: Ranking) -> tuple[Ints, Pairs]:
            ranks = dict(zip(ranking.models, ranking.ranks.tolist(), strict=True))
            places = [sorted((ranks[a], ranks[b])) for a, b in pairs.get(ranking.name, ()) if a in ranks and b in ranks]
            a, b = ranking.order[np.array(places, dtype=int).reshape(-1, 2) - 1].T
            return ranking.order[:1], (a, b)

        return [pair for part in self._shown(named) for pair in self._pair_rows(part, OddPairs())]

    def _top(self, ranking: Ranking) -> tuple[Ints, Pairs]:
        models = ranking.order[: self.criteria.top or None]
        return models, shown_pairs(models, self.criteria.pairs)

    def _check_pair(self, a: str, b: str, reading: ReadOptions, both: Showing) -> None:
        where, models = self.board.source.name, self.board.models
        for model in (a, b):
            if model not in models:
                among = " among those chosen with --models" if reading.models else ""
                raise InputError(f"{where} has no model {model!r}{among}. {suggest(model, models)}")
        if a == b:
            raise InputError(f"A pair needs two models, but {a!r} was given twice.")
        pairs = ((ranking, both(ranking)[1]) for ranking in self.rankings)
        if not any(len(pair[0]) and ranking.gaps(*pair, by_cluster=False).estimate.n.any() for ranking, pair in pairs):
            raise InputError(f"{where}: {a!r} and {b!r} have no shared items. Run both on the same items.")

    @cached_property
    def _tests(self) -> dict[str, AllPairs]:
        tests = {ranking.name: AllPairs.of(ranking) for ranking in self.rankings}
        own = [tests[ranking.name] for ranking in self._benchmarks]
        if not any(test.any_shared for test in own):
            raise InputError(
                f"{self.board.source.name}: there are no shared items, since no two models have the same item id. "
                "Give each item one id for all models, or name the column of ids with --item-column."
            )
        if self._benchmarks[0].raw is not None and all(np.isnan(test.p).all() for test in own):
            raise InputError(
                f"{self.board.source.name}: no two models have {MIN_ITEMS} items that are labelled for both. "
                "Label the same random items for every model, as `auditor label` draws them."
            )
        return tests

    def _shown(self, showing: Showing) -> list[_Shown]:
        """The pairs of `overall` are one family, and those of all benchmarks another."""
        overall = [ranking for ranking in self.rankings if isinstance(ranking, OverallRanking)]
        parts = []
        for rankings in (overall, self._benchmarks) if overall else (self._benchmarks,):
            tests, shown = [self._tests[ranking.name] for ranking in rankings], list(map(showing, rankings))
            holm, family = families(tests, [pairs for _, pairs in shown], self.criteria)
            parts += [
                _Shown(ranking, test, holm, family, models, pairs, far_in(self.board.source.checks, ranking))
                for ranking, test, (models, pairs) in zip(rankings, tests, shown, strict=True)
                if len(models)
            ]
        return parts

    def _pair_rows(self, part: _Shown, odd: OddPairs) -> list[PairResult]:
        rows: list[PairResult] = []
        with counting("Sizing the gaps", len(part.pairs[0])) as advance:
            for batch in pair_batches(part.ranking, part.pairs, part.tests, part.family, self.criteria, part.is_far):
                odd.count(batch)
                rows += map(PairResult, *batch.values())
                advance(len(batch["a"]))
        return rows

    def _audit(self, shown: Sequence[_Shown], reading: ReadOptions) -> Audit:
        benchmarks: list[BenchmarkResult] = []
        models: list[ModelResult] = []
        pairs: list[PairResult] = []
        warnings: list[Notice] = [*self.board.notices, *self._notices]
        overall_pairs = 0
        for part in shown:
            odd, ranks = OddPairs(), part.tests.rank_intervals(part.holm)
            rows = self._pair_rows(part, odd)
            benchmarks.append(_describe(part, rows, ranks[0], self.criteria.seed))
            models += model_rows(part.ranking, part.models, ranks, self.criteria.alpha, part.is_far)
            pairs += rows
            warnings += cautions(part.ranking, part.models, odd, part.tests, self.criteria)
            if isinstance(part.ranking, OverallRanking):
                overall_pairs = len(rows)
        averages = {ranking.benchmark.scoring.average for ranking in self._benchmarks}
        settings = Settings(
            **asdict(self.criteria),
            average=averages.pop() if len(averages) == 1 else None,
            missing=self.board.missing,
            models=reading.models,
            benchmark=reading.benchmark,
        )
        summary = summarise(pairs[overall_pairs:], benchmarks[0].summary.contenders, self._benchmarks)
        return Audit(
            self.board.source, settings, summary, tuple(benchmarks), tuple(models), tuple(pairs), tuple(warnings)
        )


def _describe(part: _Shown, rows: Sequence[PairResult], best_ranks: Ints, seed: int) -> BenchmarkResult:
    ranking = part.ranking
    benchmark = ranking.benchmark if isinstance(ranking, BenchmarkRanking) else None
    return BenchmarkResult(
        benchmark=ranking.name or None,
        models=len(ranking.models),
        items=ranking.items,
        clusters=len(benchmark.clusters) if benchmark else 0,
        cluster_noun=benchmark.scoring.cluster_noun if benchmark else "clusters",
        average=("macro" if benchmark.macro else "micro") if benchmark else None,
        range=ranking.range,
        lower_is_better=ranking.lower_is_better,
        in_points=ranking.in_points,
        test="mcnemar-mid-p" if ranking.counts_wins else "t" if ranking.raw is None else "ppi-t",
        family_size=part.family.size,
        summary=summarise(rows, [ranking.models[i] for i in ranking.order if best_ranks[i] == 1], [ranking]),
        cluster_sensitivity=sensitivity(ranking, part.pairs, rows, seed),
        far_from_published=part.far,
    )


def cluster_gaps(ranking: Ranking, pair: Pairs) -> Iterator[ClusterGap]:
    if isinstance(ranking, BenchmarkRanking) and len(pair[0]) and ranking.raw is None:
        sums = ranking.benchmark.tally.pair_sums(*pair).differences(ranking.sign)
        for cluster, n, gap in zip(ranking.benchmark.clusters, sums.n[0], sums.cluster_means[0], strict=False):
            if n:
                yield ClusterGap(ranking.name or None, cluster, int(n), float(gap) + 0.0)
