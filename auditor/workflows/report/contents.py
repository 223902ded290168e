"""What a report shows: the audit itself, and what its map, cards and history add. Every figure is one of an audit's."""

import hashlib
import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np

from auditor.analyses.audit.auditor import Auditor
from auditor.analyses.audit.charts import MOST_MAPPED
from auditor.analyses.audit.leaderboard import Leaderboard
from auditor.analyses.audit.records import ClusterGap, PairResult
from auditor.analyses.audit.result import Audit
from auditor.analyses.compare.records import BAND_LEVELS, Band
from auditor.analyses.judge.result import Alignment
from auditor.analyses.marks import marked
from auditor.errors import InputError, OptionError
from auditor.loading.labels import without_unlabelled
from auditor.loading.targets import open_board, open_snapshot
from auditor.model.board import Board
from auditor.options.compare import CompareOptions
from auditor.options.criteria import Criteria
from auditor.options.read import ReadOptions
from auditor_adapters.support.groups import grouped

MOST_CARDS = 2000
MOST_SNAPSHOTS = 12


@dataclass(frozen=True)
class Card:
    """`earlier` has the pair at each of the report's snapshots, or None where that lacks a model. No name is marked."""

    pair: PairResult
    clusters: Sequence[ClusterGap]
    earlier: Sequence[PairResult | None]


@dataclass(frozen=True)
class Section:
    """One ranking, with a card for each pair that is shown. `mapped` has the pairs of its first models."""

    shown: Leaderboard
    cards: Sequence[Card]
    mapped: Sequence[PairResult]
    bands: Sequence[Band]
    alignment: Alignment | None


@dataclass(frozen=True)
class Contents:
    audit: Audit
    sections: Sequence[Section]
    snapshots: Sequence[int]
    one_pair: bool


def anchor(pair: PairResult) -> str:
    """From the names and not the ranks, so that a link still finds its pair in a later report."""
    names = repr((pair.benchmark, sorted((pair.a, pair.b))))
    return "pair-" + hashlib.sha256(names.encode()).hexdigest()[:10]


def gather(target: Any, pair: Sequence[str] | None, reading: ReadOptions, criteria: Criteria) -> Contents:
    board = open_board(target, reading)
    board = without_unlabelled(board, pair) if pair else board
    auditor = Auditor(board, criteria)
    size = math.comb(len(board.models[: criteria.top or None]), 2)
    if not pair and criteria.pairs == "all" and size > MOST_CARDS:
        raise OptionError(f"{size:,} pairs are too many for a page. Lower --top, or use `audit --format csv`.")
    audit = auditor.pair(pair[0], pair[1], reading) if pair else auditor.audit(reading)
    shown, mapped = _by_benchmark(audit.pairs), _by_benchmark(_mapped_pairs(audit, auditor))
    past = dict(_earlier(board, {name: [(p.a, p.b) for p in own] for name, own in shown.items()}, reading, criteria))
    bands = list(_judged_bands(audit, auditor)) if reading.judged else []
    sections = []
    for leaderboard in audit.leaderboards():
        benchmark = leaderboard.benchmark
        name = benchmark.benchmark or ""
        alone = replace(board, benchmarks=tuple(auditor.ranking(name).benchmarks))
        cards = []
        for found in shown[name]:
            earlier = [*(pairs.get(anchor(found)) for pairs in past.values()), found] if past else []
            cards.append(Card(found, auditor.cluster_gaps(found), earlier))
        own_bands = marked([b for b in bands if b.benchmark == benchmark.benchmark], benchmark.far_from_published)
        alignment = alignment_of(alone, criteria.alpha, criteria.seed)
        sections.append(Section(leaderboard, cards, mapped[name], own_bands, alignment))
    snapshots = [*past, board.source.snapshot or 0] if past else []
    return Contents(audit, sections, snapshots, one_pair=bool(pair))


def alignment_of(board: Board, alpha: float, seed: int) -> Alignment | None:
    if not board.benchmarks[0].judged:
        return None
    from auditor.analyses.judge.agreement import align_judge

    return align_judge(board, CompareOptions(alpha=alpha, seed=seed))


def _by_benchmark(pairs: Sequence[PairResult]) -> dict[str, list[PairResult]]:
    return grouped(pairs, lambda pair: pair.benchmark or "")


def _mapped_pairs(audit: Audit, auditor: Auditor) -> Sequence[PairResult]:
    if auditor.criteria.family == "shown":
        # No other pair has a corrected verdict.
        return audit.pairs
    every = {
        name: list(combinations([model.model for model in models[:MOST_MAPPED]], 2))
        for name, models in grouped(audit.models, lambda model: model.benchmark or "").items()
    }
    return auditor.chosen(every)


def _earlier(
    board: Board, pairs: Mapping[str, Sequence[tuple[str, str]]], reading: ReadOptions, criteria: Criteria
) -> Iterator[tuple[int, dict[str, PairResult]]]:
    """The same pairs in the snapshots before this one, spread evenly where there are many."""
    last = board.source.snapshot if board.source.kind == "stored" else None
    for snapshot in sorted(set(np.linspace(1, last or 1, MOST_SNAPSHOTS).round().astype(int).tolist()))[:-1]:
        found: Sequence[PairResult] = ()
        # An early snapshot may lack the chosen models or benchmarks, and then has no verdicts.
        with suppress(InputError):
            found = Auditor(open_snapshot(board.source.name, snapshot, reading), criteria).chosen(pairs)
        yield snapshot, {anchor(pair): pair for pair in found}


def _judged_bands(audit: Audit, corrected: Auditor) -> Iterator[Band]:
    board = corrected.board
    unlabelled = tuple(replace(benchmark, item_scores=None) for benchmark in board.benchmarks)
    judge_alone = Auditor(replace(board, benchmarks=unlabelled), corrected.criteria)
    for level in BAND_LEVELS:
        yield from _bands(audit, corrected, level, raw=False)
        yield from _bands(audit, judge_alone, level, raw=True)


def _bands(audit: Audit, auditor: Auditor, level: float, *, raw: bool) -> Iterator[Band]:
    """The intervals of the audit's own models and pairs, in its order, at this level."""
    alpha = round(1 - level, 9)
    for name, pairs in grouped(audit.pairs, lambda pair: pair.benchmark).items():
        ranking = auditor.ranking(name)
        row = {model: i for i, model in enumerate(ranking.models)}
        models = [model.model for model in audit.models if model.benchmark == name]
        figures = np.array([ranking.scores, *ranking.score_interval(alpha)]).T
        yield from (Band.of(name, model, None, raw, level, *figures[row[model]]) for model in models)
        gaps = ranking.gaps(*np.array([(row[pair.a], row[pair.b]) for pair in pairs]).T)
        figures = np.array([gaps.gap, *gaps.interval(ranking.level(alpha))]).T
        yield from (Band.of(name, p.a, p.b, raw, level, *own) for p, own in zip(pairs, figures, strict=True))
