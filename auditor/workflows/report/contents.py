"""What a report shows: the audit, and what its search, map and history add. Every figure is one of an audit's."""

import hashlib
import math
from collections import namedtuple
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from functools import cached_property, partial
from itertools import combinations, pairwise
from typing import Any, cast

import numpy as np

from auditor.analyses.audit.auditor import Auditor
from auditor.analyses.audit.charts import MOST_MAPPED
from auditor.analyses.audit.leaderboard import Leaderboard
from auditor.analyses.audit.records import ClusterGap, PairResult
from auditor.analyses.audit.result import Audit
from auditor.analyses.compare.records import BAND_LEVELS, Band
from auditor.analyses.judge.result import Alignment
from auditor.analyses.marks import footnotes, marked
from auditor.errors import InputError, OptionError
from auditor.loading.labels import without_unlabelled
from auditor.loading.targets import open_board, open_snapshot
from auditor.model.board import Board
from auditor.options.compare import CompareOptions
from auditor.options.criteria import Criteria
from auditor.options.read import ReadOptions
from auditor.output.answers import ABOVE, BELOW
from auditor.output.numbers import Units
from auditor_adapters.support.groups import grouped

MOST_LISTED_PAIRS = 2000
MOST_SNAPSHOTS = 12
# A reader can compare any two of this many models. With many benchmarks they are fewer, so that the page still opens.
MOST_MODELS = 1000
MOST_PAIRS = 3_500_000


class Reported(Leaderboard):
    """On a page the statistics have the decimals of the answer, so that no gap shows in two ways."""

    @cached_property
    def units(self) -> Units:
        return self.benchmark.plain_units


@dataclass(frozen=True)
class Listed:
    """One of the audit's pairs. `earlier` has it at each of the report's snapshots, or None where that lacks a model.

    No name is marked.
    """

    pair: PairResult
    clusters: Sequence[ClusterGap]
    earlier: Sequence[PairResult | None]


@dataclass(frozen=True)
class Section:
    """One ranking. `whole` has the models that a reader can find, each with its lead over the next.

    `mapped` has the pairs of its first models, and `every_pair` gives those of the first `reach`, with no names.
    """

    shown: Leaderboard
    whole: Leaderboard
    listed: Sequence[Listed]
    mapped: Sequence[PairResult]
    reach: int
    every_pair: Callable[[], Iterable[PairResult]]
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
    return contents_of(open_board(target, reading, or_votes=True), pair, reading, criteria)


def contents_of(board: Board, pair: Sequence[str] | None, reading: ReadOptions, criteria: Criteria) -> Contents:
    board = without_unlabelled(board, pair) if pair else board
    auditor = Auditor(board, criteria)
    size = math.comb(len(board.models[: criteria.top or None]), 2)
    if not pair and criteria.pairs == "all" and size > MOST_LISTED_PAIRS:
        raise OptionError(f"{size:,} pairs are too many for a page. Lower --top, or use `audit --format csv`.")
    audit = auditor.pair(pair[0], pair[1], reading) if pair else auditor.audit(reading)
    reach = 0 if pair else _reach([benchmark.models for benchmark in audit.benchmarks])
    # With a family of the pairs shown, no other pair has a call.
    alone = bool(pair) or criteria.family == "shown"
    shown = _by_benchmark(audit.pairs)
    near = shown if alone else _by_benchmark(auditor.chosen(_near_pairs(audit, reach)))
    past = dict(_earlier(board, {name: [(p.a, p.b) for p in own] for name, own in shown.items()}, reading, criteria))
    bands = list(_judged_bands(audit, auditor)) if reading.judged else []
    sections = []
    for unmarked in audit.unmarked():
        benchmark, far = unmarked.benchmark, unmarked.benchmark.far_from_published
        name = benchmark.benchmark or ""
        listed = []
        for found in shown[name]:
            earlier = [*(pairs.get(anchor(found)) for pairs in past.values()), found] if past else []
            listed.append(Listed(found, auditor.cluster_gaps(found), earlier))
        top = Reported(*(getattr(unmarked, field.name) for field in fields(unmarked)))
        own_board = replace(board, benchmarks=tuple(auditor.ranking(name).benchmarks))
        section = Section(
            shown=marked(top, far),
            whole=marked(top if pair else _whole(top, near[name], reach), far),
            listed=listed,
            mapped=[found for found in near[name] if pair or found.rank_b <= min(len(top.models), MOST_MAPPED)],
            reach=min(reach, benchmark.models),
            every_pair=partial(map, _unnamed, shown[name]) if alone else partial(_every_pair, auditor, name, reach),
            bands=marked([band for band in bands if band.benchmark == benchmark.benchmark], far),
            alignment=alignment_of(own_board, criteria.alpha, criteria.seed),
        )
        sections.append(section)
    snapshots = [*past, board.source.snapshot or 0] if past else []
    return Contents(audit, sections, snapshots, one_pair=bool(pair))


def alignment_of(board: Board, alpha: float, seed: int) -> Alignment | None:
    if not board.judged or board.votes:
        return None
    from auditor.analyses.judge.agreement import align_judge

    return align_judge(board, CompareOptions(alpha=alpha, seed=seed))


def _by_benchmark(pairs: Sequence[PairResult]) -> dict[str, list[PairResult]]:
    return grouped(pairs, lambda pair: pair.benchmark or "")


def _reach(sizes: Sequence[int]) -> int:
    """How many of each ranking's first models a reader can compare."""
    return next(
        reach
        for reach in range(MOST_MODELS, 0, -1)
        if sum(math.comb(min(size, reach), 2) for size in sizes) <= MOST_PAIRS
    )


def _near_pairs(audit: Audit, reach: int) -> dict[str, list[tuple[str, str]]]:
    """The neighbours of the leaderboard, and the pairs of the map."""
    pairs = {}
    for shown in audit.unmarked():
        names = [model.model for model in shown.every_model[: max(reach, len(shown.models))]]
        mapped = combinations(names[: min(len(shown.models), MOST_MAPPED)], 2)
        pairs[shown.benchmark.benchmark or ""] = list(dict.fromkeys([*pairwise(names), *mapped]))
    return pairs


def _whole(shown: Leaderboard, near: Sequence[PairResult], reach: int) -> Leaderboard:
    models = shown.every_model[: max(reach, len(shown.models))]
    notes = footnotes(shown.benchmark.far_from_published, {model.model for model in models})
    return replace(shown, models=models, pairs=[p for p in near if p.rank_b == p.rank_a + 1], footnotes=notes)


def _unnamed(pair: PairResult) -> PairResult:
    return replace(pair, a=ABOVE, b=BELOW)


def _every_pair(auditor: Auditor, benchmark: str, reach: int) -> Iterator[PairResult]:
    """They are only read, and tuples are made ten times as fast as the frozen record."""
    row = namedtuple("row", [field.name for field in fields(PairResult)])  # type: ignore[misc]
    for batch in auditor.calls_among(benchmark, reach):
        batch |= {"a": [ABOVE] * len(batch["a"]), "b": [BELOW] * len(batch["b"])}
        yield from cast(Iterator[PairResult], map(row._make, zip(*batch.values(), strict=True)))


def _earlier(
    board: Board, pairs: Mapping[str, Sequence[tuple[str, str]]], reading: ReadOptions, criteria: Criteria
) -> Iterator[tuple[int, dict[str, PairResult]]]:
    """The same pairs in the snapshots before this one, spread evenly where there are many."""
    last = board.source.snapshot if board.source.kind == "stored" else None
    for snapshot in sorted(set(np.linspace(1, last or 1, MOST_SNAPSHOTS).round().astype(int).tolist()))[:-1]:
        found: Sequence[PairResult] = ()
        # An early snapshot may lack the chosen models or benchmarks, and then has no calls.
        with suppress(InputError):
            found = Auditor(open_snapshot(board.source.name, snapshot, reading), criteria).chosen(pairs)
        yield snapshot, {anchor(pair): pair for pair in found}


def _judged_bands(audit: Audit, corrected: Auditor) -> Iterator[Band]:
    board = corrected.board
    unlabelled = tuple(replace(benchmark, item_scores=None) for benchmark in board.benchmarks)
    votes = tuple(replace(own, judged=False) for own in board.votes)
    judge_alone = Auditor(replace(board, benchmarks=unlabelled, votes=votes), corrected.criteria)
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
