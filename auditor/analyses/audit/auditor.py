"""Auditing a board, or one pair on it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, fields, replace
from functools import cached_property

import numpy as np

from auditor.analyses.audit.claims import decide, withheld
from auditor.analyses.audit.explanation import explain
from auditor.analyses.audit.records import BenchmarkResult, ClusterGap, ModelResult, PairResult, Settings
from auditor.analyses.audit.result import Audit, PairAudit, PairStream
from auditor.analyses.audit.shown import Shown, summarise
from auditor.analyses.labelling import Labelling
from auditor.errors import InputError
from auditor.model.board import Board
from auditor.model.claim import Claim
from auditor.model.source import OVERALL
from auditor.options.amounts import in_score_units
from auditor.options.criteria import Criteria
from auditor.options.read import ReadOptions
from auditor.output.result import Batch
from auditor.rankings.cautions import large_amount
from auditor.rankings.families import AllPairs, families
from auditor.rankings.far_from_published import far_on
from auditor.rankings.order import shown_pairs
from auditor.rankings.protocol import Pairs, Ranking
from auditor.rankings.standings import rankings_of
from auditor_adapters.core.provenance import UNNAMED, Notice
from auditor_adapters.support import limits
from auditor_adapters.support.names import suggest
from auditor_stats.base.arrays import Ints

# Gives the models of a ranking that are shown, from first to last, and the pairs of them.
Showing = Callable[[Ranking], tuple[Ints, Pairs]]


class Auditor:
    """Ranks a board and tests all its pairs once, however many questions are then asked of it."""

    def __init__(self, board: Board, criteria: Criteria) -> None:
        self.board, self.criteria = board, criteria
        self.rankings, self._notices = rankings_of(board, criteria)
        if criteria.min_gap is not None:
            self._notices += large_amount("min_gap", criteria.min_gap, self.rankings)
            scales = [ranking.hundred_points for ranking in self.rankings]
            self.criteria = replace(criteria, min_gap=in_score_units("min_gap", criteria.min_gap, scales))
        self._benchmarks = [ranking for ranking in self.rankings if ranking.name != OVERALL]

    def audit(self, reading: ReadOptions) -> Audit:
        if self.criteria.pairs == "all":
            sizes = [len(ranking.models[: self.criteria.top or None]) for ranking in self.rankings]
            limits.HELD_PAIRS.check(sum(size * (size - 1) // 2 for size in sizes), self.board.source.name)
        return self._audit(self._shown(self._top), reading)

    def stream(self) -> PairStream:
        shown, warnings = self._shown(self._top), [*self.board.notices, *self._notices]

        def batches() -> Iterator[Batch]:
            for part in shown:
                yield from part.pair_batches()
                warnings.extend(part.cautions())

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
            decided, warnings, _ = decide(gate, self.rankings, self.board, self.criteria)
            unknown = withheld(decided, self.board.unread)
            audit = replace(audit, warnings=(*warnings, *audit.warnings))
            requirement = decided if unknown is None else unknown
            undecided = int(requirement.status == "undecided")
            audit = replace(audit, labelling=Labelling.of(self.board.rounds, gate.alpha, undecided, "claim"))
        return PairAudit(
            **{field.name: getattr(audit, field.name) for field in fields(audit)},
            requirement=requirement,
            clusters=tuple(gap for pair in audit.pairs for gap in self.cluster_gaps(pair)),
            explanations=tuple(
                explain(pair, benchmark, audit.settings, gate=requirement)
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

        return [pair for part in self._shown(named) for pair in part.pair_rows()]

    def ranking(self, benchmark: str | None) -> Ranking:
        return next(ranking for ranking in self.rankings if ranking.name == (benchmark or UNNAMED))

    def cluster_gaps(self, pair: PairResult) -> list[ClusterGap]:
        ranking = self.ranking(pair.benchmark)
        found = ranking.cluster_gaps(ranking.order[pair.rank_a - 1], ranking.order[pair.rank_b - 1])
        return [ClusterGap(pair.benchmark, *gap) for gap in found]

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
        if not any(len(pair[0]) and ranking.gaps(*pair).n.any() for ranking, pair in pairs):
            raise InputError(f"{where}: {a!r} and {b!r} have no shared items. Run both on the same items.")

    @cached_property
    def _tests(self) -> dict[str, AllPairs]:
        tests = {ranking.name: AllPairs.of(ranking) for ranking in self.rankings}
        reasons = [tests[ranking.name].why_untested(ranking) for ranking in self._benchmarks]
        if all(reasons):
            raise InputError(f"{self.board.source.name}: {reasons[0]}")
        return tests

    def _shown(self, showing: Showing) -> list[Shown]:
        """The pairs of `overall` are one family, and those of all benchmarks another."""
        overall = [ranking for ranking in self.rankings if ranking.name == OVERALL]
        parts = []
        for rankings in (overall, self._benchmarks) if overall else (self._benchmarks,):
            tests, shown = [self._tests[ranking.name] for ranking in rankings], list(map(showing, rankings))
            holm, family = families(tests, [pairs for _, pairs in shown], self.criteria)
            for ranking, test, (models, pairs) in zip(rankings, tests, shown, strict=True):
                if len(models):
                    far = far_on(self.board.source.checks, ranking.benchmarks, ranking.models)
                    parts.append(Shown(ranking, self.criteria, test, holm, family, models, pairs, far))
        return parts

    def _audit(self, shown: Sequence[Shown], reading: ReadOptions) -> Audit:
        benchmarks: list[BenchmarkResult] = []
        models: list[ModelResult] = []
        pairs: list[PairResult] = []
        warnings: list[Notice] = [*self.board.notices, *self._notices]
        for part in shown:
            rows = part.pair_rows()
            benchmarks.append(part.described(rows))
            models += part.model_rows()
            pairs += rows
            warnings += part.cautions()
        averages = {benchmark.scoring.average for ranking in self._benchmarks for benchmark in ranking.benchmarks}
        alpha = self.criteria.alpha
        settings = Settings(
            **asdict(self.criteria),
            average=averages.pop() if len(averages) == 1 else None,
            missing=self.board.missing,
            models=reading.models,
            benchmark=reading.benchmark,
            round_level=self.rankings[0].level(alpha) if self.rankings[0].looks else None,
        )
        own_pairs = [pair for pair in pairs if pair.benchmark != OVERALL]
        first = benchmarks[0].summary
        summary = summarise(own_pairs, first.contenders, first.best_set, self._benchmarks)
        unsettled = sum((pair.p_adjusted is None or pair.p_adjusted > alpha) and not pair.equivalent for pair in pairs)
        found = summary, tuple(benchmarks), tuple(models), tuple(pairs), tuple(warnings)
        return Audit(self.board.source, settings, *found, labelling=Labelling.of(self.board.rounds, alpha, unsettled))
