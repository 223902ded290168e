"""For a log of votes with names of its own: the options that would read it."""

from collections.abc import Mapping, Sequence
from itertools import combinations

from auditor_adapters.support.names import option, plain, quoted
from auditor_adapters.table.votes.layout import SIDES, hold_rivals, hold_words
from auditor_adapters.table.votes.outcomes import OUTCOMES

MOST_OUTCOMES = 7
HINTS = {
    "1": {"left", "a", "first"},
    "0": {"right", "b", "second"},
    "0.5": {"same", "tie", "tied", "draw", "equal", "both", "neither", "good", "bad"},
}
FILLERS = {"is", "are", "the", "much", "slightly", "better", "wins", "won", "model", "answer", "response"}


def as_votes(sample: Mapping[str, Sequence[str]]) -> str | None:
    """`sample` has each column's first cells. None where the table does not look like votes."""
    pairs = list(combinations([name for name, texts in sample.items() if hold_words(texts[:1000])], 2))
    usual = [pair for pair in pairs if tuple(sorted(map(plain, pair))) in SIDES]
    sides = next(iter(usual), None) or next((p for p in pairs if hold_rivals(*(sample[n][:1000] for n in p))), None)
    if sides is None:
        return None
    models = {text for side in sides for text in sample[side]}
    others = {name: set(texts) - {""} for name, texts in sample.items() if name not in sides}
    few = {name: own - models for name, own in others.items() if len(own) > 1 and len(own - models) <= MOST_OUTCOMES}
    flags = [] if usual else [option("--model-column", ",".join(sides))]
    said = f"It looks like votes between the models in {quoted(sides)}."
    if not few:
        return f"{said} If so, add {' '.join([*flags, '--score-column NAME'])}, with the column that says who won."
    column = min(few, key=lambda name: sum(_points(word) == "POINTS" for word in few[name]) / (len(few[name]) or 1))
    values = [f"{word}={_points(word)}" for word in sorted(few[column]) if word.lower() not in OUTCOMES]
    flags += [option("--score-column", column), *(option("--value", value) for value in values)]
    meaning = " A value is 1 where the first of the two wins, 0 where the second does, and 0.5 for a tie."
    return f"{said} If so, add {' '.join(flags)}.{meaning * bool(values)}"


def _points(word: str) -> str:
    """Only where the word leaves no doubt, which 'left worse' would."""
    parts = set(plain(word).split("_")) - FILLERS
    return next((points for points, hints in HINTS.items() if parts and parts <= hints), "POINTS")
