"""Deciding a claim from the intervals of its pairs."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from auditor.analyses.audit.records import ClaimResult, ClaimStatus
from auditor.errors import InputError
from auditor.model.board import Board
from auditor.model.claim import Claim
from auditor.model.source import OVERALL
from auditor.output.columns import finite
from auditor.rankings.means import BenchmarkRanking, Ranking
from auditor_adapters.support.names import listing
from auditor_stats.base.arrays import Bools, Floats, Ints
from auditor_stats.paired.anytime import Evidence
from auditor_stats.paired.estimates import MIN_ITEMS


@dataclass(frozen=True)
class Outcomes:
    """Arrays of claims x rivals. The interval is the one that could support the claim."""

    supports: Bools
    refutes: Bools
    n: Floats
    gap: Floats
    low: Floats
    high: Floats


def has_anytime(ranking: Ranking) -> bool:
    return isinstance(ranking, BenchmarkRanking) and ranking.range is not None and ranking.raw is None


def outcomes(ranking: Ranking, models: Ints, rivals: Ints, claim: Claim, benchmarks: int = 1) -> Outcomes:
    """Hold each model against its row of rivals.

    Support needs every rival on every benchmark, so it takes α whole. Any one of them can refute, so they share α.
    """
    gaps = ranking.gaps(np.repeat(models, rivals.shape[1]), rivals.ravel(), by_cluster=True)
    gap = gaps.estimate

    def interval(alpha: float) -> tuple[Floats, Floats]:
        if claim.test == "anytime" and has_anytime(ranking) and isinstance(ranking, BenchmarkRanking):
            assert gaps.differences is not None
            evidence = Evidence.of(
                gaps.differences, gap, ranking.gap_limit, macro=ranking.benchmark.macro, binary=False
            )
            low, high = evidence.interval(alpha, ranking.gap_limit)
        else:
            # With no range, a gap that is the same on every item has no interval, and is taken as it is.
            ends = ranking.gap_interval(gaps, alpha)
            low, high = (np.where(np.isinf(end) & (gap.variance == 0), gap.mean, end) for end in ends)
        return np.where(gaps.tested, low, np.nan), np.where(gaps.tested, high, np.nan)

    low, high = interval(claim.alpha)
    shares = rivals.shape[1] * benchmarks
    refutes = (high if shares == 1 else interval(claim.alpha / shares)[1]) < -claim.margin
    supports = low > -claim.margin
    n, mean, low, high = (column.reshape(rivals.shape) for column in (gap.n, gap.mean, low, high))
    return Outcomes(supports.reshape(rivals.shape), refutes.reshape(rivals.shape), n, mean, low, high)


def decide(claim: Claim, rankings: Sequence[Ranking], board: Board) -> ClaimResult:
    """The figures are those of the pair that refutes the claim, or else of the one that is furthest from support."""
    chosen = [r for r in rankings if (r.name == claim.benchmark if claim.benchmark else r.name != OVERALL)]
    cases, reason = [], _unranked(claim, board)
    for ranking in chosen:
        if ranking.range and claim.margin >= ranking.range[1] - ranking.range[0]:
            raise InputError(
                f"A margin of {claim.margin:g} spans all possible scores, so no model could miss it. "
                "Give it in the scores' own units: on scores from 0 to 1, 0.01 is one point."
            )
        if absent := [name for name in (claim.model, claim.other) if name and name not in ranking.models]:
            reason = f"{absent[0]} has no scores on {ranking.name}." if ranking.name else f"{absent[0]} has no scores."
            continue
        rivals = [i for i, name in enumerate(ranking.models) if name != claim.model and claim.other in (None, name)]
        found = outcomes(ranking, np.array([ranking.models.index(claim.model)]), np.array([rivals]), claim, len(chosen))
        cases += [(ranking, ranking.models[rival], found, i) for i, rival in enumerate(rivals)]
    if not cases:
        return undecided(claim, reason or f"There is no ranking {claim.benchmark}.")

    def closeness(case: tuple[Ranking, str, Outcomes, int]) -> tuple[bool, float]:
        return not case[2].refutes[0, case[3]], float(np.nan_to_num(case[2].low[0, case[3]], nan=-np.inf))

    ranking, rival, found, i = min(cases, key=closeness)
    status: ClaimStatus = "undecided"
    if found.refutes[0, i]:
        status, reason = "refuted", None
    elif found.supports[0, i] and reason is None:
        status = "supported"
    elif np.isnan(found.low[0, i]):
        reason = reason or f"{claim.model} and {rival} share under {MIN_ITEMS} items."
    anytime = claim.test == "anytime" and all(map(has_anytime, chosen))
    return ClaimResult(
        **vars(replace(claim, test="anytime" if anytime else "fixed")),
        claim=claim.text,
        status=status,
        reason=reason,
        rival=rival,
        decided_on=ranking.name or None,
        n=int(found.n[0, i]),
        gap=finite(found.gap[0, i]),
        low=finite(found.low[0, i]),
        high=finite(found.high[0, i]),
        in_points=ranking.in_points,
    )


def _unranked(claim: Claim, board: Board) -> str | None:
    """A benchmark that only one model has makes no ranking, yet a claim about it is still open."""
    for benchmark in board.benchmarks:
        if len(benchmark.models) == 1 and claim.benchmark in (None, OVERALL, benchmark.name):
            [owner] = benchmark.models
            if owner != claim.model and claim.other in (None, owner):
                return f"{claim.model} has no scores on {benchmark.name}."
            if owner == claim.model and claim.other:
                return f"{claim.other} has no scores on {benchmark.name}."
    return None


def withheld(claim: Claim, result: ClaimResult, unread: Collection[str]) -> ClaimResult | None:
    """The claim as undecided, if what could not be read bears on it. A file of no known model is named ''."""
    named = {claim.model, result.rival} if result.status == "refuted" else {claim.model, claim.other or claim.model}
    if claim.other is None and result.status != "refuted":
        named.update(unread)
    if missing := sorted(model for model in set(unread) if model and model in named):
        return undecided(claim, f"{listing(missing, 3)} could not be read.")
    if "" in unread and result.status == "supported":
        return undecided(claim, "A run of an unknown model could not be read.")
    return None


def undecided(claim: Claim, reason: str) -> ClaimResult:
    return ClaimResult(**vars(claim), claim=claim.text, status="undecided", reason=reason)
