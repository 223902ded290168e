"""Deciding a claim from the intervals of its pairs."""

import math
from collections.abc import Collection, Sequence
from dataclasses import fields, replace
from typing import NamedTuple

import numpy as np

from auditor.analyses.audit.claim_pairs import ClaimPair, Rules, claim_pairs
from auditor.analyses.audit.failures import unknown_direction, unsound_rival
from auditor.analyses.audit.records import ClaimResult, ClaimStatus
from auditor.errors import InputError
from auditor.model.board import Board
from auditor.model.claim import Claim, Look
from auditor.model.source import OVERALL
from auditor.options.amounts import in_score_units
from auditor.options.criteria import Criteria
from auditor.output.numbers import Units, percent, rounded_up
from auditor.rankings.cautions import large_amount, range_option
from auditor.rankings.lenses import RUNS
from auditor.rankings.protocol import Ranking
from auditor_adapters.core.provenance import UNKNOWN_MODEL, Notice
from auditor_adapters.support.names import count, listing
from auditor_stats.base.records import finite
from auditor_stats.paired.sample_size import critical_z, size_constant

IF_DELIBERATE = 'If the subset is deliberate, add --missing pairwise, or missing = "pairwise" in a watchlist.'


class Decision(NamedTuple):
    """`looks` are those that this decision took, which a later one needs."""

    result: ClaimResult
    warnings: Sequence[Notice] = ()
    looks: Sequence[Look] = ()


def decide(
    stated: Claim, rankings: Sequence[Ranking], board: Board, criteria: Criteria, earlier: Sequence[Look] = ()
) -> Decision:
    """The figures are those of the pair that refutes the claim, or else of the one that is furthest from support."""
    chosen = [r for r in rankings if (r.name == stated.benchmark if stated.benchmark else r.name != OVERALL)]
    if stated.other:
        chosen = [own for own in chosen if not own.apart or stated.model in own.models] or chosen
    claim, text = _in_units(stated, chosen or rankings)
    if claim.test == "anytime" and chosen:
        claim = replace(claim, test=chosen[0].repeated_test)
    if len(chosen) > 1:
        text += " on each benchmark"
    warnings = list(large_amount("margin", stated.margin, chosen))
    rules = Rules(RUNS.counts(criteria.lenses, None), not board.missing_chosen, len(chosen))
    pairs, reason = list[ClaimPair](), _unranked(claim, board) or unsound_rival(claim, board)
    for ranking in chosen:
        if absent := [name for name in (claim.model, claim.other) if name and name not in ranking.models]:
            reason = f"{absent[0]} has no scores on {ranking.name}." if ranking.name else f"{absent[0]} has no scores."
        else:
            pairs += claim_pairs(claim, ranking, rules, earlier, board.source.snapshot or 0)
    direction = unknown_direction(board, [own.name for ranking in chosen for own in ranking.benchmarks])
    if direction or not pairs:
        reason = direction or reason or f"There is no ranking {claim.benchmark}."
        return Decision(ClaimResult(**vars(claim), claim=text, status="undecided", reason=reason), warnings)

    pair = min(pairs, key=lambda pair: (not pair.refutes, -math.inf if math.isnan(pair.low) else pair.least, pair.low))
    status: ClaimStatus = "undecided"
    if pair.refutes:
        status, reason = "refuted", None
    elif pair.least > -claim.margin and reason is None:
        status = "supported"
    else:
        reason = reason or _why_untested(claim, pair)
    if pair.ranking.looks:
        claim = replace(claim, test="spending")
    elif claim.test == "anytime" and not all(ranking.has_anytime_interval for ranking in chosen):
        claim = replace(claim, test="fixed")
    result = ClaimResult(
        **vars(claim),
        claim=text,
        status=status,
        reason=reason,
        rival=pair.rival,
        decided_on=pair.ranking.name or None,
        n=int(pair.n),
        gap=finite(pair.gap),
        low=finite(pair.low),
        high=finite(pair.high),
        in_points=pair.ranking.in_points,
        over_runs=pair.over_runs,
        looks=pair.looks,
        level=pair.level,
        ranking_kind=pair.ranking.kind,
    )
    if status == "undecided" and reason is None and claim.other and math.isfinite(pair.low):
        result = _with_advice(result, [own for own in pairs if own.least <= -claim.margin], criteria.power)
    return Decision(result, warnings, [own.new_look for own in pairs if own.new_look])


def _in_units(stated: Claim, rankings: Sequence[Ranking]) -> tuple[Claim, str]:
    """The claim with its margin in score units, and its words with the margin in the gap's unit."""
    margin = margin_in_units(stated.margin, rankings)
    units = Units(all(ranking.in_points for ranking in rankings), unit=rankings[0].words.unit)
    return replace(stated, margin=margin), stated.text(units.amount(margin, 6))


def margin_in_units(stated: float, rankings: Sequence[Ranking]) -> float:
    margin = in_score_units("margin", stated, [ranking.hundred_points for ranking in rankings])
    if any(ranking.range and margin >= ranking.range[1] - ranking.range[0] for ranking in rankings):
        raise InputError(
            f"A margin of {margin:g} spans all possible scores, so no model could miss it. A bare number is in the "
            "scores' own units. For one point of a score from 0 to 1, write 1pt."
        )
    return margin


def _why_untested(claim: Claim, pair: ClaimPair) -> str | None:
    lacks = {claim.model: pair.model_lacks, pair.rival: pair.rival_lacks}
    said = [f"{model} lacks {count(int(items), 'item')} that the other has." for model, items in lacks.items() if items]
    if math.isnan(pair.low):
        return " ".join([pair.ranking.too_few(claim.model, pair.rival), *said])
    if not said:
        return None
    if pair.ranking.range:
        said.append(f"A claim must also hold if those go against {claim.model}.")
    else:
        said.append(f"With no known range{range_option(pair.ranking)}, those could undo any lead.")
    said.append(IF_DELIBERATE)
    return " ".join(said)


def _with_advice(result: ClaimResult, failing: Sequence[ClaimPair], power: float) -> ClaimResult:
    """What would support a claim that only lacks evidence."""
    margin, items = rounded_up(-min(pair.least for pair in failing) or 1e-9), None
    ranking = failing[0].ranking
    words = ranking.words
    if ranking.best_case() and all(pair.gap > -result.margin for pair in failing):
        said = "This is a single test, in the worst case that the scores allow, so their items could still pass."
        if not all(_passes_at_best(result, pair) for pair in failing):
            said = "Their items would not pass either, however they fell. It takes more items."
    elif any(pair.gap <= -result.margin for pair in failing):
        said = f"If the gap stays as it is, no number of {words.items} would pass."
    elif any(pair.over_runs for pair in failing):
        said = "More runs of each model could pass, where more items would help little."
    elif result.test != "fixed" or ranking.judged:
        said = ""
    else:
        needed = max(pair.n * ((pair.gap - pair.low) / (pair.gap + result.margin)) ** 2 for pair in failing)
        likely = needed * float(size_constant(result.alpha, power) / critical_z(result.alpha) ** 2)
        items, each = int(rounded_up(needed)), " in each benchmark" if len(failing) > 1 else ""
        said = (
            f"If the gap stays as it is, about {items:,} {words.items}{each} would pass. Since luck can move it, "
            f"a chance of {percent(power)} takes about {rounded_up(likely):,.0f}."
        )
    weaker = "A margin" if result.kind == "not_worse_than" else "Asking only for not worse, with a margin"
    if ranking.range and margin >= ranking.range[1] - ranking.range[0]:
        return replace(result, items_needed=items, to_pass=said or None)
    said += f" {weaker} of {result.units.amount(margin)}{',' * (result.kind == 'beats')} would pass now."
    return replace(result, items_needed=items, margin_needed=margin, to_pass=said.strip())


def _passes_at_best(result: ClaimResult, pair: ClaimPair) -> bool:
    best = pair.ranking.best_case() or pair.ranking
    gaps = best.gaps(*(np.array([best.models.index(name)]) for name in (result.model, pair.rival)))
    return bool(gaps.claim_interval(pair.level, result.test, over_runs=False)[0][0] > -result.margin)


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


def withheld(result: ClaimResult, unread: Collection[str]) -> ClaimResult | None:
    """The claim as undecided, if what could not be read bears on it."""
    named = {result.model, result.rival if result.status == "refuted" else result.other}
    if result.other is None and result.status != "refuted":
        named.update(unread)
    if missing := sorted(model for model in unread if model in named and model != UNKNOWN_MODEL):
        reason = f"{listing(dict.fromkeys(missing), 3)} could not be read whole."
    elif UNKNOWN_MODEL in unread and result.status == "supported":
        reason = "A run of an unknown model could not be read."
    else:
        return None
    stated = {field.name: getattr(result, field.name) for field in fields(Claim)}
    return ClaimResult(**stated, claim=result.claim, status="undecided", reason=reason)
