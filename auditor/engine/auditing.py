"""Auditing a board, or one pair on it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, fields

import numpy as np

from auditor.board import Benchmark, Board
from auditor.claim import Claim
from auditor.engine.cautions import cautions, similar_names
from auditor.engine.claims import decide, withheld
from auditor.engine.columns import shown_pairs
from auditor.engine.explaining import explain
from auditor.engine.families import AllPairs, Pairs, families
from auditor.engine.rankings import BenchmarkRanking, OverallRanking, Ranking
from auditor.engine.rows import model_rows, pair_rows
from auditor.engine.summary import sensitivity, summarise
from auditor.errors import InputError
from auditor.options import Criteria, Reading
from auditor.results import Audit, BenchmarkResult, ClusterGap, ModelResult, PairAudit, PairResult, Settings
from auditor_adapters.names import count, listing, suggest
from auditor_adapters.provenance import Notice
from auditor_stats.arrays import Ints
from auditor_stats.estimates import MIN_ITEMS

# Gives the models of a ranking that are shown, from first to last, and the pairs of them.
Showing = Callable[[Ranking], tuple[Ints, Pairs]]


@dataclass(frozen=True)
class _Section:
    result: BenchmarkResult
    models: list[ModelResult]
    pairs: list[PairResult]
    warnings: list[Notice]


def audit_board(board: Board, reading: Reading, criteria: Criteria) -> Audit:
    def top(ranking: Ranking) -> tuple[Ints, Pairs]:
        models = ranking.order[: criteria.top or None]
        return models, shown_pairs(models, criteria.pairs)

    return _audit(board, *rankings_of(board, criteria), top, reading, criteria)


def audit_pair(board: Board, a: str, b: str, reading: Reading, criteria: Criteria, gate: Claim | None) -> PairAudit:
    where = board.source.name
    for model in (a, b):
        if model not in board.models:
            among = " among those chosen with --models" if reading.models else ""
            raise InputError(f"{where} has no model {model!r}{among}. {suggest(model, board.models)}")
    if a == b:
        raise InputError(f"A pair needs two models, but {a!r} was given twice.")

    def both(ranking: Ranking) -> tuple[Ints, Pairs]:
        models = ranking.order[np.isin(ranking.models, [a, b])[ranking.order]]
        models = models if len(models) == 2 else models[:0]
        return models, (models[:1], models[1:])

    rankings, notices = rankings_of(board, criteria)
    if not any(
        len(pair[0]) and r.gaps(*pair, by_cluster=False).estimate.n.any() for r in rankings if (pair := both(r)[1])
    ):
        raise InputError(f"{where}: {a!r} and {b!r} have no shared items. Run both on the same items.")
    audit = _audit(board, rankings, notices, both, reading, criteria)
    requirement = decide(gate, rankings, board) if gate else None
    if gate and requirement:
        requirement = withheld(gate, requirement, board.unread) or requirement
    return PairAudit(
        **{field.name: getattr(audit, field.name) for field in fields(audit)},
        requirement=requirement,
        clusters=tuple(gap for ranking in rankings for gap in cluster_gaps(ranking, both(ranking)[1])),
        explanations=tuple(
            explain(pair, benchmark, audit.settings)
            for pair, benchmark in zip(audit.pairs, audit.benchmarks, strict=True)
        ),
    )


def audit_chosen(
    board: Board, chosen: Mapping[str, Sequence[tuple[str, str]]], criteria: Criteria
) -> Sequence[PairResult]:
    """The figures of some pairs of each ranking, as far as it has their models."""

    def named(ranking: Ranking) -> tuple[Ints, Pairs]:
        ranks = dict(zip(ranking.models, ranking.ranks.tolist(), strict=True))
        places = [sorted((ranks[a], ranks[b])) for a, b in chosen.get(ranking.name, ()) if a in ranks and b in ranks]
        a, b = ranking.order[np.array(places, dtype=int).reshape(-1, 2) - 1].T
        return ranking.order[:1], (a, b)

    return _audit(board, *rankings_of(board, criteria), named, Reading(), criteria).pairs


def rankings_of(board: Board, criteria: Criteria) -> tuple[list[Ranking], list[Notice]]:
    """The overall ranking, where there can be one, and then each benchmark's."""
    where, notices = board.source.name, list(similar_names(board))
    if len(board.models) < 2:
        raise InputError(
            f"{where} has one model to audit, {board.models[0]!r}, and an audit compares two or more. "
            "Add another model's scores, or check --model-column and --models."
        )
    parts = [_ranking(benchmark, criteria) for benchmark in board.benchmarks if len(benchmark.models) > 1]
    if not parts:
        raise InputError(f"{where}: there are no shared items, since no two models have the same benchmark.")
    if alone := [benchmark.name for benchmark in board.benchmarks if len(benchmark.models) < 2]:
        notices.append(Notice("one_model", f"Left out, because only one model has them: {listing(alone)}."))
    if len(parts) == 1:
        return [*parts], notices

    complete = sorted(set.intersection(*(set(part.models) for part in parts)))
    if parts[0].raw is not None:
        reason = "human labels correct each benchmark by itself"
    elif len({part.lower_is_better for part in parts}) > 1:
        reason = "lower scores are better on only some benchmarks"
    elif len(complete) < 2:
        reason = "no two models have every benchmark"
    else:
        if others := sorted(set(board.models) - set(complete)):
            lacking = count(len(others), "model that lacks", "models that lack")
            notices.append(Notice("not_in_overall", f"overall leaves out {lacking} a benchmark: {listing(others, 3)}."))
        return [OverallRanking(parts, complete), *parts], notices
    notices.append(Notice("no_overall", f"There is no overall ranking, because {reason}. Try --benchmark."))
    return [*parts], notices


def _ranking(benchmark: Benchmark, criteria: Criteria) -> BenchmarkRanking:
    if benchmark.judged is None:
        return BenchmarkRanking(benchmark)
    from auditor.engine.judged_ranking import JudgedRanking

    return JudgedRanking(benchmark, *benchmark.judged, criteria)


def _audit(
    board: Board, rankings: list[Ranking], notices: list[Notice], showing: Showing, reading: Reading, criteria: Criteria
) -> Audit:
    parts = [ranking for ranking in rankings if isinstance(ranking, BenchmarkRanking)]
    tests = [AllPairs.of(part) for part in parts]
    if not any(test.any_shared for test in tests):
        raise InputError(
            f"{board.source.name}: there are no shared items, since no two models have the same item id. "
            "Give each item one id for all models, or name the column of ids with --item-column."
        )
    if parts[0].raw is not None and all(np.isnan(test.p).all() for test in tests):
        raise InputError(
            f"{board.source.name}: no two models have {MIN_ITEMS} items that are labelled for both. "
            "Label the same random items for every model, as `auditor label` draws them."
        )
    sections = list(_sections(parts, tests, showing, criteria))
    benchmark_pairs = [pair for section in sections for pair in section.pairs]
    if isinstance(rankings[0], OverallRanking):
        sections[:0] = _sections(rankings[:1], [AllPairs.of(rankings[0])], showing, criteria)
    averages = {part.benchmark.scoring.average for part in parts}
    return Audit(
        source=board.source,
        settings=Settings(
            **asdict(criteria),
            average=averages.pop() if len(averages) == 1 else None,
            missing=board.missing,
            models=reading.models,
            benchmark=reading.benchmark,
        ),
        summary=summarise(benchmark_pairs, sections[0].result.summary.contenders, parts),
        benchmarks=tuple(section.result for section in sections),
        models=tuple(model for section in sections for model in section.models),
        pairs=tuple(pair for section in sections for pair in section.pairs),
        warnings=(*board.notices, *notices, *(notice for section in sections for notice in section.warnings)),
    )


def _sections(
    rankings: Sequence[Ranking], tests: Sequence[AllPairs], showing: Showing, criteria: Criteria
) -> Iterator[_Section]:
    """The results of rankings whose pairs form one family."""
    shown = [showing(ranking) for ranking in rankings]
    holm, family = families(tests, [pairs for _, pairs in shown], criteria)
    for ranking, test, (models, pairs) in zip(rankings, tests, shown, strict=True):
        if not len(models):
            continue
        best, worst = test.rank_intervals(holm)
        rows = pair_rows(ranking, pairs, test, family, criteria)
        benchmark = ranking.benchmark if isinstance(ranking, BenchmarkRanking) else None
        result = BenchmarkResult(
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
            family_size=family.size,
            summary=summarise(rows, [ranking.models[i] for i in ranking.order if best[i] == 1], [ranking]),
            cluster_sensitivity=sensitivity(ranking, pairs, rows, criteria.seed),
        )
        warnings = cautions(ranking, models, rows, test, criteria)
        yield _Section(result, model_rows(ranking, models, (best, worst), criteria.alpha), rows, warnings)


def cluster_gaps(ranking: Ranking, pair: Pairs) -> Iterator[ClusterGap]:
    if isinstance(ranking, BenchmarkRanking) and len(pair[0]) and ranking.raw is None:
        sums = ranking.benchmark.tally.pair_sums(*pair).differences(ranking.sign)
        for cluster, n, gap in zip(ranking.benchmark.clusters, sums.n[0], sums.cluster_means[0], strict=False):
            if n:
                yield ClusterGap(ranking.name or None, cluster, int(n), float(gap) + 0.0)
