"""Auditing a board for a report: the audit itself, and what its map, cards and history add."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np

from auditor.board import Board
from auditor.engine.auditing import audit_board, audit_chosen, audit_pair, cluster_gaps, rankings_of
from auditor.engine.explaining import explain
from auditor.errors import InputError, OptionError
from auditor.judged.options import Choices
from auditor.judged.results import BAND_LEVELS, Alignment, Band
from auditor.options import Criteria, Reading
from auditor.reporting.contents import MOST_MAPPED, Card, Contents, Section, anchor
from auditor.results import Audit, PairResult
from auditor.targets import open_board, open_snapshot

MOST_CARDS = 2000
MOST_SNAPSHOTS = 12


def gather(target: Any, pair: Sequence[str] | None, reading: Reading, criteria: Criteria, command: str) -> Contents:
    board = open_board(target, reading)
    models = min(criteria.top or len(board.models), len(board.models))
    if not pair and criteria.pairs == "all" and (cards := models * (models - 1) // 2) > MOST_CARDS:
        raise OptionError(f"{cards:,} pairs are too many for a page. Lower --top, or use `audit --format csv`.")

    def audited(board: Board, criteria: Criteria) -> Audit:
        return (
            audit_pair(board, pair[0], pair[1], reading, criteria, None)
            if pair
            else audit_board(board, reading, criteria)
        )

    audit = audited(board, criteria)
    shown = _by_benchmark(audit.pairs)
    names = {name: [m.model for m in audit.models if (m.benchmark or "") == name] for name in shown}
    # Under --family shown, no other pair has a corrected verdict.
    every = {name: list(combinations(own[:MOST_MAPPED], 2)) for name, own in names.items()}
    mapped = _by_benchmark(audit.pairs if criteria.family == "shown" else audit_chosen(board, every, criteria))
    past = dict(_earlier(board, {name: [(p.a, p.b) for p in own] for name, own in shown.items()}, reading, criteria))
    snapshots = [*past, board.source.snapshot or 0] if past else []
    bands = []
    if reading.judged:
        raw = replace(board, benchmarks=tuple(replace(benchmark, judged=None) for benchmark in board.benchmarks))
        for level in BAND_LEVELS:
            at_level = replace(criteria, alpha=round(1 - level, 9))
            bands += _bands(audit, board, at_level, level, raw=False) + _bands(audit, raw, at_level, level, raw=True)

    rankings, sections = {ranking.name: ranking for ranking in rankings_of(board, criteria)[0]}, []
    for benchmark in audit.benchmarks:
        name = benchmark.benchmark or ""
        ranking, cards_of = rankings[name], []
        for found in shown[name]:
            rows = ranking.order[np.array([found.rank_a - 1])], ranking.order[np.array([found.rank_b - 1])]
            earlier = [*(pairs.get(anchor(found)) for pairs in past.values()), found] if past else []
            cards_of.append(
                Card(found, explain(found, benchmark, audit.settings), list(cluster_gaps(ranking, rows)), earlier)
            )
        sections.append(
            Section(
                benchmark=benchmark,
                models=[model for model in audit.models if model.benchmark == benchmark.benchmark],
                cards=cards_of,
                mapped={(found.rank_a, found.rank_b): found for found in mapped[name]},
                bands=[band for band in bands if band.benchmark == benchmark.benchmark],
                alignment=alignment_of(target, replace(reading, benchmark=(name,) * bool(name)), criteria),
            )
        )
    return Contents(audit, sections, snapshots, bool(pair), command)


def alignment_of(target: Any, reading: Reading, criteria: Criteria) -> Alignment | None:
    if not reading.judged:
        return None
    from auditor.judged.aligning import align_judge

    return align_judge(target, reading, Choices.of({"alpha": criteria.alpha, "seed": criteria.seed}))


def _by_benchmark(pairs: Sequence[PairResult]) -> dict[str, list[PairResult]]:
    found: dict[str, list[PairResult]] = {}
    for pair in pairs:
        found.setdefault(pair.benchmark or "", []).append(pair)
    return found


def _earlier(
    board: Board, pairs: Mapping[str, Sequence[tuple[str, str]]], reading: Reading, criteria: Criteria
) -> Iterator[tuple[int, dict[str, PairResult]]]:
    """The same pairs in the snapshots before this one, spread evenly where there are many."""
    last = board.source.snapshot if board.source.kind == "stored" else None
    for snapshot in sorted(set(np.linspace(1, last or 1, MOST_SNAPSHOTS).round().astype(int).tolist()))[:-1]:
        found: Sequence[PairResult] = ()
        # An early snapshot may lack the chosen models or benchmarks, and then has no verdicts.
        with suppress(InputError):
            found = audit_chosen(open_snapshot(board.source.name, snapshot, reading), pairs, criteria)
        yield snapshot, {anchor(pair): pair for pair in found}


def _bands(audit: Audit, board: Board, criteria: Criteria, level: float, *, raw: bool) -> list[Band]:
    """The intervals of the audit's own models and pairs, in its order, on this board at this level."""
    rankings, bands = {ranking.name: ranking for ranking in rankings_of(board, criteria)[0]}, []
    for name, pairs in _by_benchmark(audit.pairs).items():
        ranking = rankings[name]
        row = {model: i for i, model in enumerate(ranking.models)}
        models = [model.model for model in audit.models if (model.benchmark or "") == name]
        figures = np.array([ranking.scores.mean, *ranking.score_interval(criteria.alpha)]).T
        bands += [Band.of(name or None, model, None, raw, level, *figures[row[model]]) for model in models]
        gaps = ranking.gaps(*np.array([(row[pair.a], row[pair.b]) for pair in pairs]).T, by_cluster=False)
        figures = np.array([gaps.estimate.mean, *ranking.gap_interval(gaps, criteria.alpha)]).T
        bands += [Band.of(name or None, p.a, p.b, raw, level, *own) for p, own in zip(pairs, figures, strict=True)]
    return bands
