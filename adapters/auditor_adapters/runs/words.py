"""Scores that are written as words."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

from auditor_adapters.core.source import OTHER_WORDS
from auditor_adapters.core.verdicts import are_verdicts, value_options
from auditor_adapters.runs.run import Measured
from auditor_adapters.support.names import quoted

# More or longer texts than this are answers and no grades, and a stored warning must not quote them.
MOST_WORDS, LONGEST_WORD = 20, 30


def with_words(measured: Measured, words: Mapping[str, float | None]) -> Measured:
    """The items with the scores that --value gives. A word that has none makes the measure unusable."""
    if not measured.texts:
        return measured
    items, unknown, first = list(measured.items), Counter[str](), None
    for place, text in measured.texts.items():
        if text.lower() in words or (items[place].score is None and OTHER_WORDS in words):
            items[place] = items[place]._replace(score=words.get(text.lower(), words.get(OTHER_WORDS)))
        elif items[place].score is None:
            unknown[text] += 1
            first = first or items[place]
    if first is None or measured.unusable:
        return replace(measured, items=items)
    cause = f"item {first.id} has text as its value"
    if len(unknown) > MOST_WORDS or max(map(len, unknown)) > LONGEST_WORD:
        return replace(measured, unusable=cause)
    words_found = [word for word, _ in unknown.most_common()]
    flags = (
        value_options(words_found, beside_numbers=len(measured.texts) < len(items)) if are_verdicts(words_found) else []
    )
    listed = quoted(words_found, MOST_WORDS)
    return replace(measured, unusable=cause, fix=f"Score {listed} with {' '.join(flags) or '--value WORD=NUMBER'}.")
