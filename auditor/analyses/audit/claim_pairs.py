"""The pairs behind a claim, each with the interval that could support it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from auditor.model.claim import Claim, Look
from auditor.options.parsers import LEAST_GROWTH
from auditor.rankings.protocol import Gaps, Ranking
from auditor_adapters.support.groups import grouped
from auditor_stats.base.arrays import Bools, Floats, Ints
from auditor_stats.sequential.spending import Looks


class Rules(NamedTuple):
    """Whether the runs lens counts, whether missing items count against a claim, and how many benchmarks it spans."""

    over_runs: bool = True
    worst_case: bool = True
    benchmarks: int = 1


class Outcomes(NamedTuple):
    """A figure for each pair. `least` is the lower limit once missing items count against the model."""

    n: Floats
    gap: Floats
    low: Floats
    high: Floats
    refutes: Bools
    least: Floats
    model_lacks: Floats
    rival_lacks: Floats
    over_runs: Bools


@dataclass(frozen=True)
class ClaimPair:
    """One pair of `Outcomes`. With the spending test, `looks` counts its looks, and `new_look` is this check's."""

    ranking: Ranking
    rival: str
    level: float
    n: float
    gap: float
    low: float
    high: float
    refutes: bool
    least: float
    model_lacks: float
    rival_lacks: float
    over_runs: bool
    looks: int | None = None
    new_look: Look | None = None


def outcomes(
    ranking: Ranking, models: Ints, rivals: Ints, claim: Claim, rules: Rules, level: Callable[[float], float] = float
) -> Outcomes:
    """Hold each model against its row of rivals. `level` turns an α into that of this look.

    Support is an intersection-union test, so it needs no correction. Refutation is a union, so it takes Bonferroni's.
    """
    gaps = ranking.gaps(np.repeat(models, rivals.shape[1]), rivals.ravel())
    untested, shares = np.isnan(gaps.p), rules.benchmarks * (len(ranking.models) - 1 if claim.kind == "best" else 1)

    def interval(of: Gaps, alpha: float) -> Floats:
        return np.where(untested, np.nan, of.claim_interval(level(alpha), claim.test, over_runs=rules.over_runs))

    low, high = interval(gaps, claim.alpha)
    refutes = (high if shares == 1 else interval(gaps, claim.alpha / shares)[1]) < -claim.margin
    lacks, least = np.array(gaps.lacking()) * rules.worst_case, low
    if lacks.any():
        worst = interval(gaps.worst_case(), claim.alpha)[0] if ranking.range else -np.inf
        least = np.where(lacks.any(axis=0), np.minimum(low, worst), low)
    return Outcomes(gaps.n, gaps.gap, low, high, refutes, least, lacks[0], lacks[1], gaps.runs_differ & rules.over_runs)


def claim_pairs(
    claim: Claim, ranking: Ranking, rules: Rules, earlier: Sequence[Look], snapshot: int
) -> Iterator[ClaimPair]:
    model = np.array([ranking.models.index(claim.model)])
    rivals = np.flatnonzero([name != claim.model and claim.other in (None, name) for name in ranking.models])

    def tested(some: Ints, level: Callable[[float], float]) -> Iterator[ClaimPair]:
        found = outcomes(ranking, model, some[None], claim, rules, level)
        for rival, figures in zip(some, zip(*(column.tolist() for column in found), strict=True), strict=True):
            yield ClaimPair(ranking, ranking.models[rival], level(claim.alpha), *figures)

    if ranking.looks:
        # The rounds of labels spend α already, whatever test the claim names.
        yield from (replace(pair, looks=len(ranking.looks.sizes)) for pair in tested(rivals, ranking.level))
        return
    if claim.test != "spending":
        yield from tested(rivals, float)
        return
    gaps = ranking.gaps(np.repeat(model, len(rivals)), rivals)
    history = grouped([look for look in earlier if look.ranking == ranking.name], lambda look: look.rival)
    information = np.where(np.isnan(gaps.p), 0, np.rint(gaps.information)).astype(int).tolist()
    sizes = {
        rival: _sizes(history.get(ranking.models[rival], []), size)
        for rival, size in zip(rivals.tolist(), information, strict=True)
    }
    for own, some in grouped(sizes, sizes.__getitem__).items():
        for pair in tested(np.array(some), Looks.open_ended(own).level if own else float):
            yield _at_its_last_look(pair, history.get(pair.rival, []), own, snapshot)


def _sizes(earlier: Sequence[Look], now: int) -> tuple[int, ...]:
    sizes = tuple(look.size for look in earlier)
    return (*sizes, now) if now and now >= LEAST_GROWTH * max(sizes, default=0) else sizes


def _at_its_last_look(pair: ClaimPair, earlier: Sequence[Look], sizes: Sequence[int], snapshot: int) -> ClaimPair:
    """Items that are too few for a new look wait for the next, since testing them would be a look that spends no α."""
    pair = replace(pair, looks=len(sizes))
    if len(sizes) > len(earlier):
        figures = sizes[-1], int(pair.n), pair.gap, pair.low, pair.high, pair.refutes
        return replace(pair, new_look=Look(pair.ranking.name, pair.rival, snapshot, *figures))
    if not earlier or (last := earlier[-1]).n == pair.n:
        return pair
    least = min(last.low, pair.least) if pair.model_lacks or pair.rival_lacks else last.low
    return replace(pair, n=last.n, gap=last.gap, low=last.low, high=last.high, refutes=last.refutes, least=least)
