"""Is first place real, and which ranks are interchangeable?"""

from collections.abc import Iterator, Sequence
from statistics import median_low

from auditor.analyses.answer import bounds
from auditor.analyses.answer.standing import Lead, Standing
from auditor.model.source import OVERALL
from auditor.output.numbers import ordinal, spread
from auditor.rankings.calls import BEATS
from auditor.rankings.lenses import CLUSTER, RUNS
from auditor_adapters.support.groups import grouped
from auditor_adapters.support.names import count, listing

MOST_NAMED = 3
# A tier of more models than this is a chain of close neighbours, whose ends may well differ.
LONG_TIER = 5
COULD_BE = '"Could be" gives the ranks that luck leaves open.'
NOT_EQUAL = "Too close does not mean equal."
SEED_LUCK = "it may be the luck of the runs: other seeds might not show it"


def answer(standing: Standing) -> list[str]:
    return [" ".join(first_place(standing)), *open_ranks(standing), *misranked(standing)]


def first_place(standing: Standing) -> Iterator[str]:
    models, lead, best = standing.every_model, standing.first_lead, standing.best_set
    tied = [model.model for model in models if model.shared_rank == 1]
    first = "first overall" if standing.name == OVERALL else "first"
    untested = standing.untested
    if len(tied) > 1:
        yield f"{listing(tied, MOST_NAMED)} tie for {first}."
    elif untested and tied[0] not in untested and models[1].model in untested:
        yield f"{tied[0]} is {first}."
    elif lead is None or lead.gap is None or lead.call == "too_few_items":
        few = f", but there are too few {standing.words.items} to tell whether that is luck" if lead else ""
        yield f"{tied[0]} is {first}{few}."
    elif lead.gap <= 0:
        ahead = f"leads it by {standing.units.distance(lead.gap)}" if lead.gap else "ties with it"
        yield f"{tied[0]} is {first} by its score, but {models[1].model} {ahead} {_side_by_side(standing)}."
        yield f"{'That lead' if lead.call in BEATS else 'That'} is {standing.call_words(lead)}."
    elif list(best) == tied and not standing.first_is_settled and len(models) > 2 and RUNS not in lead.varies:
        yield f"{tied[0]} is {first}, by {_lead(standing, lead.gap)}, and is very likely the best or tied for best."
        still = standing.words.open_lead
        yield f"It is not shown to beat every other: among {standing.pairs:,} pairs, some of its leads are {still}."
        return
    else:
        yield f"{tied[0]} is {first}, by {_lead(standing, lead.gap)}."
        yield _luck(standing, lead)
    if standing.first_is_settled or not standing.tested or len(models) == 2 or not best:
        return
    if untested and (others := [model for model in best if model not in untested]):
        few = (
            f"{listing(untested, MOST_NAMED)} {'has' if len(untested) == 1 else 'have'} too few {standing.words.items}"
        )
        yield f"{few} to be ruled out. Of the rest, {_best(others, len(models) - len(untested), standing.kind)}"
    else:
        said = _best(best, len(models), standing.kind)
        yield said if len(best) == 1 else said[0].upper() + said[1:]


def _best(best: Sequence[str], models: int, kind: str) -> str:
    if len(best) == 1:
        return f"{best[0]} is very likely the best, or tied for best."
    if len(best) <= MOST_NAMED and len(best) < models:
        return f"the best is very likely {listing(best, last='or')}."
    return f"{'any of the' if len(best) == models else 'any of'} {len(best):,} {kind}s could be the best."


def _lead(standing: Standing, gap: float) -> str:
    """With a word on why, where it is plainly not the difference of the two scores."""
    apart = abs(standing.every_model[0].score - standing.every_model[1].score)
    unlike = abs(apart - gap) > gap / 10 and standing.units.score(apart) != standing.units.score(gap)
    distance = standing.units.distance(gap)
    return f"{distance} {_side_by_side(standing)}" if unlike else distance


def _luck(standing: Standing, lead: Lead) -> str:
    if lead.call == "depends":
        return bounds.NOT_LUCK if lead.not_luck else bounds.DEPENDS
    if lead.call in BEATS and RUNS in lead.varies:
        return f"That is {standing.call_words(lead)}, but {SEED_LUCK}."
    if not standing.first_is_settled:
        if lead.call in BEATS:
            return f"That lead is {standing.call_words(lead)}, but one over a lower {standing.kind} is not settled."
        return "That is too close to call: it may be luck."
    if lead.call == "narrow":
        return (
            f"That is unlikely to be luck, but it is narrow: other {standing.words.items} like these might not show it."
        )
    if standing.name == OVERALL:
        return "On these benchmarks that is not luck."
    return f"On these {standing.noun} that is not luck." if standing.noun else "That lead is real: it is not luck."


def open_ranks(standing: Standing) -> Iterator[str]:
    models = standing.every_model
    if len(models) == 2 or not standing.tested:
        return
    shown = {model.tier for model in standing.models}
    tiers = [own for tier, own in grouped(models, lambda model: model.tier).items() if tier in shown and len(own) > 1]
    if not tiers:
        runs = " for these runs" if any(RUNS in lead.varies for lead in standing.leads) else ""
        yield f"Each of {'the' if len(shown) == len(models) else 'the top'} {len(shown):,} beats all below it{runs}."
        return
    spans = [spread([own[0].rank, own[-1].rank]) for own in tiers]
    said = f"The order within ranks {listing(spans, 6)} is not settled."
    close = median_low((model.rank_high or 0) - (model.rank_low or 0) for model in models)
    if max(map(len, tiers)) > LONG_TIER and close < len(models) - 1:
        near = "Most ranks cannot be told apart" if 2 * close > len(models) else "Near ranks cannot be told apart"
        said += (
            f" {near}, though distant ones can: a typical {standing.kind} is {standing.words.open_against} "
            f"{close:,} of the other {len(models) - 1:,}."
        )
    yield said


def misranked(standing: Standing) -> Iterator[str]:
    """The model whose rank the judge alone gets most wrong, of those that the labels are sure of if there are any."""
    moved = [m for m in standing.every_model if m.raw_rank not in (None, m.rank) and m.rank_low and m.rank_high]
    wrong = [m for m in moved if not (m.rank_low or 0) <= (m.raw_rank or 0) <= (m.rank_high or 0)]
    if not moved:
        if standing.judged and standing.tested:
            yield f"The judge alone gives the same order{_unconfirmed(standing)}."
        return
    model = max(wrong or moved, key=lambda m: (abs(m.rank - (m.raw_rank or 0)), abs(m.score - (m.raw_score or 0))))
    units, raw = standing.units, model.raw_score or 0
    yield (
        f"The judge alone {'misranks' if wrong else 'may misrank'} {model.model}: it puts it "
        f"{ordinal(model.raw_rank or 0)} with {units.score(raw)}, where the labels put it {ordinal(model.rank)} with "
        f"{units.score(model.score)}, which is {units.distance(raw - model.score)} "
        f"{'lower' if model.score < raw else 'higher'}."
    )


def _unconfirmed(standing: Standing) -> str:
    """The judge's largest lead of those that the labels shrink and leave open."""
    raw = [model.raw_score or 0 for model in standing.every_model]
    leads = [(abs(raw[own.above - 1] - raw[own.below - 1]), own) for own in standing.leads if own.call == "too_close"]
    if not (shrunk := [(gap, lead) for gap, lead in leads if gap > (lead.gap or 0)]):
        return ""
    gap, lead = max(shrunk, key=lambda entry: entry[0])
    pair = f"{standing.name_at(lead.above)} over {standing.name_at(lead.below)}"
    return f", but the labels do not confirm its lead of {standing.units.distance(gap)} for {pair}"


def legend(standing: Standing) -> Iterator[str]:
    """What the words in a table of these leads mean."""
    calls = {lead.call for lead in standing.leads}
    varies = {lens for lead in standing.leads if lead.call in BEATS for lens in lead.varies}
    if any(lead.call == "real_here" and CLUSTER in lead.varies for lead in standing.leads):
        yield f"* Real on these {standing.noun}. The lead varies between them."
    if RUNS in varies:
        yield f"** For these runs only, as {SEED_LUCK}."
    # With two models, the first sentence has said so.
    if "narrow" in calls and len(standing.every_model) > 2:
        yield f"A narrow lead is unlikely to be luck, but other {standing.words.items} like these might not show it."
    if any(lead.not_luck for lead in standing.leads) and len(standing.every_model) > 2:
        yield "A lead marked + is unlikely to be luck. What depends on the items is whether it is narrow or real."
    yield from odd_leads(standing)


def odd_leads(standing: Standing) -> Iterator[str]:
    if standing.judged and standing.tested and standing.words.corrected_note:
        yield standing.words.corrected_note
    if any((lead.gap or 0) < 0 for lead in standing.leads):
        yield f"A negative lead means that the lower {standing.kind} is ahead {_side_by_side(standing)}."


def _side_by_side(standing: Standing) -> str:
    return "when their labels are set side by side" if standing.judged else "on the items that both have"


def among_several(standings: Sequence[Standing]) -> str:
    """Not every ranking has every model."""
    every = count(len({model.model for own in standings for model in own.every_model}), standings[0].kind)
    cut = [len(own.models) for own in standings if own.models[-1].rank == len(own.models) < len(own.every_model)]
    return f"top {max(cut):,} of {every}" if cut else every


def among(standing: Standing) -> str:
    """'top 10 of 29 models'."""
    every = count(len(standing.every_model), standing.kind)
    shown = len(standing.models)
    return f"top {shown:,} of {every}" if standing.models[-1].rank == shown < len(standing.every_model) else every
