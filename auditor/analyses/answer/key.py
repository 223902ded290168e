"""The key to a page or a chart: each call's sign, and what it means."""

from collections.abc import Iterable
from typing import get_args

from auditor.analyses.answer.bounds import NOT_LUCK
from auditor.analyses.answer.sentences import SEED_LUCK
from auditor.analyses.answer.standing import Lead, Standing
from auditor.rankings.calls import BEATS, Call
from auditor.rankings.lenses import CLUSTER, RUNS

SIGNS: dict[Call, str] = {
    "real": "●",
    "real_here": "◐",
    "narrow": "△",
    "too_close": "○",
    "too_few_items": "?",
    "depends": "◇",
}
MEANINGS: dict[Call, str] = {
    "real": "The lead is not luck.",
    "real_here": "The lead is not luck, but other {noun} might not show it.",
    "narrow": "The lead is unlikely to be luck, but other {items} like these might not show it.",
    "too_close": "The lead may be luck. That does not make the models equal.",
    "too_few_items": "There are too few {items} to tell.",
    "depends": "The scores alone cannot tell whether the lead is luck: that depends on which items each got right.",
}
TURNED = "↓"


def label(standing: Standing, lead: Lead) -> str:
    """A lead that may be the luck of the runs never reads like one that is not."""
    said = standing.call_words(lead)
    return f"{said}, for these runs" if lead.call == "narrow" and RUNS in lead.varies else said


def meaning(standing: Standing, lead: Lead) -> str:
    noun, items = standing.noun or "clusters", standing.words.items
    if lead.call in BEATS and RUNS in lead.varies:
        said = f"The lead holds in these runs, but {SEED_LUCK}."
        if lead.call == "narrow":
            return f"{said} Nor might other {items}."
        return f"{said} Nor might other {noun}." if CLUSTER in lead.varies else said
    return NOT_LUCK if lead.not_luck else MEANINGS[lead.call].format(noun=noun, items=items)


def sign(lead: Lead) -> str:
    """Where no gap is shown beside it, it must say if the lower model is the one that wins."""
    shown = f"{SIGNS[lead.call]}+" if lead.not_luck else SIGNS[lead.call]
    return shown + TURNED if lead.beats and (lead.gap or 0) < 0 else shown


def one_of_each(standing: Standing, leads: Iterable[Lead]) -> list[Lead]:
    """A lead for each wording of a call, from the strongest to the weakest."""
    worded = {label(standing, lead): lead for lead in leads}
    return sorted(worded.values(), key=lambda lead: get_args(Call).index(lead.call))


def words(standing: Standing, leads: Iterable[Lead]) -> dict[str, str]:
    """For a chart, which has one mark for each call."""
    said: dict[str, str] = {}
    for lead in one_of_each(standing, leads):
        said[lead.call] = " or ".join(filter(None, (said.get(lead.call), label(standing, lead))))
    return said
