"""Auditing a board, or one model or pair on it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from functools import cached_property
from itertools import chain

import numpy as np

from auditor.analyses.audit.claims import decide, withheld
from auditor.analyses.audit.doubts import gate_caveats
from auditor.analyses.audit.explanation import explain
from auditor.analyses.audit.focus import focus_on
from auditor.analyses.audit.records import (
    BenchmarkResult,
    ClusterGap,
    Doubt,
    ModelResult,
    OtherCall,
    PairResult,
    Settings,
)
from auditor.analyses.audit.result import Audit, FocusAudit, PairAudit, PairStream
from auditor.analyses.audit.shown import Shown, summarise
from auditor.analyses.labelling import Labelling
from auditor.errors import InputError
from auditor.model.board import Board, is_rank
from auditor.model.claim import Claim
from auditor.model.source import OVERALL
from auditor.options.amounts import in_score_units
from auditor.options.criteria import Criteria
from auditor.options.read import ReadOptions
from auditor.output.columns import Columns
from auditor.output.result import Batch
from auditor.rankings.calls import BEATS
from auditor.rankings.cautions import large_amount
from auditor.rankings.families import AllPairs, families
from auditor.rankings.far_from_published import far_on
from auditor.rankings.order import shown_pairs
from auditor.rankings.protocol import Pairs, Ranking
from auditor.rankings.standings import rankings_of
from auditor_adapters.core.provenance import UNNAMED, Notice
from auditor_adapters.support import limits
from auditor_adapters.support.names import meant, one_meant, suggest
from auditor_stats.base.arrays import Ints

# Gives the models of a ranking that are shown, from first to last, and the pairs of them.
Showing = Callable[[Ranking], tuple[Ints, Pairs]]


class Auditor:
    """Ranks a board and tests all its pairs once, however many questions are then asked of it."""

    def __init__(self, board: Board, criteria: Criteria, rankings: Sequence[Ranking] = ()) -> None:
        """`rankings` take the place of the board's own."""
        self.board, self.criteria = board, criteria
        self.rankings, self._notices = (list(rankings), []) if rankings else rankings_of(board, criteria)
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

    def focus(self, name: str, reading: ReadOptions) -> FocusAudit:
        model, said = self._named(name, reading)

        def against_all(ranking: Ranking) -> tuple[Ints, Pairs]:
            order, own = ranking.order, np.asarray(ranking.models)[ranking.order] == model
            if not own.any():
                return order[:0], (order[:0], order[:0])
            place, others = own.argmax(), np.flatnonzero(~own)
            shown = order[own | (np.arange(len(order)) < (self.criteria.top or len(order)))]
            return shown, (order[np.minimum(others, place)], order[np.maximum(others, place)])

        if not (shown := self._shown(against_all)):
            raise InputError(f"{self.board.source.name}: no other model has a benchmark that {model!r} has.")
        audit = self._audit(shown, reading, said)
        found = (focus_on(model, board, part.family) for board, part in zip(audit.unmarked(), shown, strict=True))
        return FocusAudit(**vars(audit), focus=tuple(found))

    def pair(self, first: str, second: str, reading: ReadOptions, gate: Claim | None = None) -> PairAudit:
        # A gate must not pass on another model because its own is absent.
        (a, of_a), (b, of_b) = (self._named(name, reading, whole=gate is not None) for name in (first, second))

        def both(ranking: Ranking) -> tuple[Ints, Pairs]:
            models = ranking.order[np.isin(ranking.models, [a, b])[ranking.order]]
            models = models if len(models) == 2 else models[:0]
            return models, (models[:1], models[1:])

        self._check_pair(a, b, both)
        shown = self._shown(both)
        audit, requirement = self._audit(shown, reading, [*of_a, *of_b]), None
        if gate:
            decided, warnings, _ = decide(replace(gate, model=a, other=b), self.rankings, self.board, self.criteria)
            for pair, benchmark in zip(audit.pairs, audit.benchmarks, strict=True):
                if pair.benchmark == decided.decided_on:
                    said = tuple(gate_caveats(decided, pair, benchmark, audit.settings))
                    decided = replace(decided, call=pair.call, caveats=said)
            unknown = withheld(decided, self.board.unread)
            audit = replace(audit, warnings=(*warnings, *audit.warnings))
            requirement = decided if unknown is None else unknown
            undecided = int(requirement.status == "undecided")
            audit = replace(
                audit, labelling=Labelling.of(self.board.rounds, gate.alpha, undecided, "claim", audit.warnings)
            )
        clusters = list(map(self.cluster_gaps, audit.pairs))
        return PairAudit(
            **vars(audit),
            requirement=requirement,
            clusters=tuple(chain.from_iterable(clusters)),
            explanations=tuple(
                explain(pair, benchmark, audit.settings, clusters=own, gate=requirement)
                for pair, benchmark, own in zip(audit.pairs, audit.benchmarks, clusters, strict=True)
            ),
            named=(a, b),
        )

    def chosen(self, pairs: Mapping[str, Sequence[tuple[str, str]]]) -> list[PairResult]:
        """The figures of some pairs of each ranking, as far as it has their models."""
        return [pair for part in self._chosen(pairs) for pair in part.pair_rows()]

    def calls_of(self, pairs: Mapping[str, Sequence[tuple[str, str]]]) -> Iterator[Columns]:
        """As `chosen`, for many pairs: in blocks of arrays, with no anytime lens or verdict."""
        for part in self._chosen(pairs):
            yield from part.pair_columns(calls_only=True)

    def _chosen(self, pairs: Mapping[str, Sequence[tuple[str, str]]]) -> list[Shown]:
        def named(ranking: Ranking) -> tuple[Ints, Pairs]:
            ranks = dict(zip(ranking.models, ranking.ranks.tolist(), strict=True))
            places = [sorted((ranks[a], ranks[b])) for a, b in pairs.get(ranking.name, ()) if a in ranks and b in ranks]
            a, b = ranking.order[np.array(places, dtype=int).reshape(-1, 2) - 1].T
            return ranking.order[:1], (a, b)

        return self._shown(named)

    def calls_among(self, benchmark: str | None, models: int) -> Iterator[Batch]:
        """Every pair of a ranking's first models, with no anytime lens or verdict. The family must be the board."""

        def first(ranking: Ranking) -> tuple[Ints, Pairs]:
            own = ranking.order[: models if ranking is self.ranking(benchmark) else 0]
            return own, shown_pairs(own, "all")

        for part in self._shown(first):
            yield from part.pair_batches(calls_only=True)

    def ranking(self, benchmark: str | None) -> Ranking:
        return next(ranking for ranking in self.rankings if ranking.name == (benchmark or UNNAMED))

    def cluster_gaps(self, pair: PairResult) -> list[ClusterGap]:
        ranking = self.ranking(pair.benchmark)
        found = ranking.cluster_gaps(ranking.order[pair.rank_a - 1], ranking.order[pair.rank_b - 1])
        return [ClusterGap(pair.benchmark, *gap) for gap in found]

    def _top(self, ranking: Ranking) -> tuple[Ints, Pairs]:
        models = ranking.order[: self.criteria.top or None]
        return models, shown_pairs(models, self.criteria.pairs)

    def _named(self, name: str, reading: ReadOptions, *, whole: bool = False) -> tuple[str, list[Notice]]:
        """The model that a name, a short name or a rank stands for. A warning says which, unless that is plain."""
        self.board.check_scored(name)
        models, first = self.board.models, self.rankings[0]
        where = self.board.source.name + (", as narrowed by --models," if reading.models else "")
        if not whole and is_rank(name, self.board):
            if not 1 <= (rank := int(name.lstrip("#"))) <= len(first.models):
                raise InputError(f"{where} has no model {name!r}, and its ranks run from 1 to {len(first.models):,}.")
            model = first.models[first.order[rank - 1]]
            on = f" on {first.name}" if len(self.rankings) > 1 else ""
            return model, [Notice("short_name", f"{name!r} is taken as rank {rank:,}{on}: {model}.")]
        if whole and not meant(name, models, whole=True) and (is_rank(name, self.board) or meant(name, models)):
            said = "A gate takes whole names, so that it cannot pass on another model."
            raise InputError(
                f"{where} has no model {name!r}. {said} {suggest(name, models) if meant(name, models) else ''}".strip()
            )
        model = one_meant(name, models, "model", where, whole=whole)
        if meant(name, models, whole=True):
            return model, []
        return model, [Notice("short_name", f"{name!r} is taken as {model}.")]

    def _check_pair(self, a: str, b: str, both: Showing) -> None:
        where = self.board.source.name
        if a == b:
            raise InputError(f"A pair needs two models, but {a!r} was given twice.")
        pairs = ((ranking, both(ranking)[1]) for ranking in self.rankings)
        if not any(len(pair[0]) and ranking.has_evidence(*pair) for ranking, pair in pairs):
            raise InputError(f"{where}: {self.rankings[0].words.unjoined.format(a=a, b=b)}")

    @cached_property
    def _tests(self) -> dict[str, AllPairs]:
        tests = {ranking.name: AllPairs.of(ranking) for ranking in self.rankings}
        reasons = [tests[ranking.name].why_untested(ranking) for ranking in self._benchmarks]
        if all(reasons):
            raise InputError(f"{self.board.source.name}: {reasons[0]}")
        return tests

    @cached_property
    def _best_tests(self) -> dict[str, AllPairs]:
        """Of the rankings whose gaps are only bounded."""
        return {ranking.name: AllPairs.of(best) for ranking in self.rankings if (best := ranking.best_case())}

    @cached_property
    def _variants(self) -> dict[str, tuple["Auditor", set[str]]]:
        """For each rule that could be another, the board under it, and the rankings in which that differs."""
        variants = {ranking.name: dict(ranking.variants()) for ranking in self.rankings}
        return {
            rule: (
                Auditor(self.board, self.criteria, [variants[own.name].get(rule, own) for own in self.rankings]),
                {name for name, own in variants.items() if rule in own},
            )
            for rule in dict.fromkeys(chain.from_iterable(variants.values()))
        }

    def _doubts(self, name: str, pairs: Sequence[PairResult]) -> Iterator[Doubt]:
        for rule, (other, differing) in self._variants.items():
            if name in differing:
                found = other.chosen({name: [(pair.a, pair.b) for pair in pairs]})
                calls = {(own.a, own.b): (own.call, False) for own in found}
                calls |= {(own.b, own.a): (own.call, True) for own in found}
                then = (OtherCall(p.a, p.b, *calls.get((p.a, p.b), ("too_few_items", False))) for p in pairs)
                both = zip(pairs, then, strict=True)
                yield Doubt(rule, tuple(o for p, o in both if o.call != p.call or (o.reversed and o.call in BEATS)))

    def _shown(self, showing: Showing) -> list[Shown]:
        """The pairs of `overall` are one family, and those of all benchmarks another."""
        overall = [ranking for ranking in self.rankings if ranking.name == OVERALL]
        parts = []
        for rankings in (overall, self._benchmarks) if overall else (self._benchmarks,):
            tests, shown = [self._tests[ranking.name] for ranking in rankings], list(map(showing, rankings))
            holm, family = families(tests, [pairs for _, pairs in shown], self.criteria)
            hoped = [self._best_tests[ranking.name] for ranking in rankings if ranking.name in self._best_tests]
            at_best = families(hoped, [pairs for _, pairs in shown], self.criteria)[1] if hoped else None
            for ranking, test, (models, pairs) in zip(rankings, tests, shown, strict=True):
                if len(models):
                    far = far_on(self.board.source.checks, ranking.benchmarks, ranking.models)
                    parts.append(Shown(ranking, self.criteria, test, holm, family, models, pairs, far, at_best))
        return parts

    def _audit(self, shown: Sequence[Shown], reading: ReadOptions, said: Sequence[Notice] = ()) -> Audit:
        benchmarks: list[BenchmarkResult] = []
        models: list[ModelResult] = []
        every_model: list[ModelResult] = []
        pairs: list[PairResult] = []
        warnings: list[Notice] = [*said, *self.board.notices, *self._notices]
        for part in shown:
            rows = part.pair_rows()
            benchmarks.append(replace(part.described(rows), doubts=tuple(self._doubts(part.ranking.name, rows))))
            every_model += (ranked := part.model_rows)
            models += (ranked[rank - 1] for rank in part.ranking.ranks[part.models])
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
        unsettled = sum(pair.call not in BEATS and not pair.equivalent for pair in pairs)
        found = summary, tuple(benchmarks), tuple(models), tuple(pairs), tuple(warnings)
        labelling = Labelling.of(self.board.rounds, alpha, unsettled, notices=warnings)
        return Audit(self.board.source, settings, *found, labelling=labelling, every_model=tuple(every_model))
