"""What a board of votes says beside its calls: win rates, what else sways a vote, and what other rules would do."""

import math
from collections.abc import Iterator, Sequence

from auditor.analyses.audit.records import BenchmarkResult, ClaimResult, Doubt, ModelResult, PairResult, Settings
from auditor.model.coefficient import Coefficient
from auditor.model.kinds import VOTES
from auditor.output.numbers import interval_name, ordinal
from auditor.rankings.calls import call_name, varies_under
from auditor.rankings.lenses import CLUSTER, MIN_CLUSTERS
from auditor_adapters.support.names import count, listing

# Rating points that multiply the odds by ten.
SCALE = 400
MOST_NAMED = 3


def chance(gap: float) -> str:
    """Of winning a vote, with a lead of these rating points."""
    return f"{50 + 50 * math.tanh(gap * math.log(10) / SCALE / 2):.1f}%"


def win_rate(pair: PairResult, benchmark: BenchmarkResult, alpha: float) -> Iterator[str]:
    if pair.wins is None or pair.ties is None or pair.losses is None or pair.gap is None:
        return
    ends = (
        ""
        if pair.ci_low is None or pair.ci_high is None
        else f" ({interval_name(alpha)} {chance(pair.ci_low)} to {chance(pair.ci_high)})"
    )
    ties = "leaving out ties" if benchmark.ties == "drop" else "counting a tie as half"
    record = f"{count(pair.wins, 'win')}, {count(pair.ties, 'tie')} and {count(pair.losses, 'loss', 'losses')}"
    votes = "labelled votes" if benchmark.judged else "votes"
    if benchmark.models == 2 and not benchmark.judged and not any(own.held for own in benchmark.coefficients):
        # As counted, since a model that never lost is fitted with an imagined tie.
        half = pair.ties / 2 * (benchmark.ties != "drop")
        rate = (pair.wins + half) / (pair.wins + pair.losses + 2 * half)
        if rate == 1 and pair.ci_low is not None:
            ends = f" ({interval_name(alpha)} {chance(pair.ci_low)} to 100%)"
        yield f"{pair.a} has {record}. That is a win rate of {rate:.1%}{ends}, {ties}, where 50% is no lead."
        return
    yield f"{pair.a} should win {chance(pair.gap)} of its votes against {pair.b}{ends}, {ties}, where 50% is no lead."
    if pair.wins + pair.ties + pair.losses:
        yield f"In the {votes} between the two, it has {record}."
    else:
        yield f"There are no {votes} between the two, so that rests on their votes against others."


def doubts(benchmark: BenchmarkResult, models: Sequence[ModelResult], pairs: int, alpha: float) -> Iterator[str]:
    """`models` are those shown, and `pairs` counts their pairs."""
    by_rule = {doubt.rule: doubt for doubt in benchmark.doubts}

    def here(own: Coefficient) -> str:
        varies = benchmark.clusters >= MIN_CLUSTERS and (own.cluster_p_value or 0) > alpha
        return f" on these {benchmark.cluster_noun}" if varies else ""

    if held := [own for own in benchmark.coefficients if own.held]:
        effects = listing(
            f"{own.name} ({_effect(own) + here(own) if _is_clear(own) else 'no clear effect'})" for own in held
        )
        changes = _changes(by_rule.get("control"), "With nothing held equal,", pairs)
        yield " ".join([f"These ratings hold equal {effects}.", *_moves(models, benchmark), *changes])
    if position := next((own for own in benchmark.coefficients if not own.held), None):
        said = ["Neither side is shown to have an advantage."]
        if _is_clear(position):
            side, points = "first" if position.value > 0 else "second", benchmark.plain_units.distance(position.points)
            said = [f"Being shown {side} is worth about {points}{here(position)}."]
        if _is_clear(position) or by_rule["position"].changed:
            said += _changes(by_rule["position"], "With --control position,", pairs)
        yield " ".join(said)
    other = "With ties as half a win," if benchmark.ties == "drop" else "With ties left out,"
    yield from _changes(by_rule.get("ties"), other, pairs)


def gate_caveats(gate: ClaimResult, pair: PairResult, benchmark: BenchmarkResult, settings: Settings) -> Iterator[str]:
    """What a gate that passes does not show."""
    if not gate.passed:
        return
    if CLUSTER in varies_under(pair, settings.lenses):
        least = pair.cluster_ci_low if pair.a == gate.model else pair.cluster_ci_high and -pair.cluster_ci_high
        if not gate.margin or (least is not None and least <= -gate.margin):
            noun = benchmark.cluster_noun
            yield f"That holds on these {noun} only: other {noun} might not show it."
    for doubt in benchmark.doubts:
        if doubt.rule == "position" and doubt.changed:
            yield from _changes(doubt, "The gate does not hold the sides equal: with --control position,", 1)


def _is_clear(own: Coefficient) -> bool:
    return own.ci_low > 0 or own.ci_high < 0


def _effect(own: Coefficient) -> str:
    if own.name == "position":
        return f"the {'first' if own.value > 0 else 'second'} side wins more often"
    return f"{'more' if own.value > 0 else 'less'} of it wins"


def _moves(models: Sequence[ModelResult], benchmark: BenchmarkResult) -> Iterator[str]:
    moved = [
        (model, model.uncontrolled_rank or model.rank) for model in models if model.uncontrolled_rank != model.rank
    ]
    furthest = sorted(moved, key=lambda entry: -abs(entry[0].rank - entry[1]))[:MOST_NAMED]
    if furthest:
        said = (f"{model.model} from {ordinal(was)} to {ordinal(model.rank)}" for model, was in furthest)
        rest = [f"{len(moved) - len(furthest):,} more"] if len(moved) > len(furthest) else []
        yield f"That moves {listing([*said, *rest])}."
    else:
        yield "That moves no model shown." if len(models) < benchmark.models else "That moves no model."


def _changes(doubt: Doubt | None, under: str, pairs: int) -> Iterator[str]:
    if doubt is None:
        return
    if not doubt.changed:
        yield f"{under} {'the call stays the same' if pairs == 1 else 'no call shown changes'}."
        return
    said = []
    for own in doubt.changed:
        call = call_name(own.call, VOTES)
        if own.reversed and own.call not in ("too_close", "too_few_items"):
            said.append(f"the order reverses, and {own.b} leads{f' {own.a}' * (pairs > 1)} ({call})")
        else:
            said.append(f"{f'{own.a} over {own.b}' if pairs > 1 else 'the call'} becomes {call}")
    if pairs == 1:
        yield f"{under} {said[0]}."
    else:
        said.sort(key=lambda change: not change.startswith("the order reverses"))
        rest = [f"and {len(said) - MOST_NAMED:,} more"] * (len(said) > MOST_NAMED)
        yield f"{under} {count(len(said), 'call changes', 'calls change')}: {'; '.join(said[:MOST_NAMED] + rest)}."
