"""Deciding a claim from the intervals of its pairs."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from auditor.analyses.audit.records import ClaimResult, ClaimStatus
from auditor.errors import InputError
from auditor.model.board import Board
from auditor.model.claim import Claim
from auditor.model.source import OVERALL
from auditor.rankings.lenses import ANYTIME
from auditor.rankings.protocol import Ranking
from auditor_adapters.core.provenance import UNKNOWN_MODEL
from auditor_adapters.support.names import listing
from auditor_stats.base.arrays import Bools, Floats, Ints
from auditor_stats.base.records import finite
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


def outcomes(ranking: Ranking, models: Ints, rivals: Ints, claim: Claim, benchmarks: int = 1) -> Outcomes:
    """Hold each model against its row of rivals.

    Support is an intersection-union test, so it needs no correction. Refutation is a union, so it takes Bonferroni's.
    """
    gaps = ranking.gaps(np.repeat(models, rivals.shape[1]), rivals.ravel())
    untested = np.isnan(gaps.p)

    def interval(alpha: float) -> tuple[Floats, Floats]:
        low, high = gaps.claim_interval(alpha, claim.test)
        return np.where(untested, np.nan, low), np.where(untested, np.nan, high)

    low, high = interval(claim.alpha)
    shares = rivals.shape[1] * benchmarks
    refutes = (high if shares == 1 else interval(claim.alpha / shares)[1]) < -claim.margin
    supports = low > -claim.margin
    n, mean, low, high = (column.reshape(rivals.shape) for column in (gaps.n, gaps.gap, low, high))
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
    anytime = claim.test == "anytime" and all(ANYTIME in ranking.lenses for ranking in chosen)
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
    """The claim as undecided, if what could not be read bears on it."""
    named = {claim.model, result.rival} if result.status == "refuted" else {claim.model, claim.other or claim.model}
    if claim.other is None and result.status != "refuted":
        named.update(unread)
    if missing := sorted((set(unread) - {UNKNOWN_MODEL}) & named):
        return undecided(claim, f"{listing(missing, 3)} could not be read.")
    if UNKNOWN_MODEL in unread and result.status == "supported":
        return undecided(claim, "A run of an unknown model could not be read.")
    return None


def undecided(claim: Claim, reason: str) -> ClaimResult:
    return ClaimResult(**vars(claim), claim=claim.text, status="undecided", reason=reason)
