"""What a page says of each of many pairs, held so that whatever repeats is stored once."""

from collections.abc import Callable
from typing import Any, NamedTuple

# They stand for the names of the higher and the lower model, so that many pairs share a sentence.
ABOVE, BELOW = "\ue000", "\ue001"


class Choice(NamedTuple):
    """A model as a picker offers it. Links have its `name` and readers see its `label`, with any footnote as `note`."""

    name: str
    label: str
    rank: str
    score: str
    could_be: str
    note: str = ""


class Finding(NamedTuple):
    """A call with its sign and words, the higher model's `lead`, the sentences, and the heading of what comes next."""

    call: str
    sign: str
    words: str
    lead: str
    said: str
    heading: str = ""


class Answer(NamedTuple):
    finding: Finding
    interval: tuple[str, ...] = ()
    to_settle: tuple[str, ...] = ()


class PairAnswers:
    """For pairs of the first `models`. Each part of an answer is a number, by which its text is looked up."""

    def __init__(self, models: int) -> None:
        self._codes = [[0] * (models * (models - 1) // 2) for _ in Answer._fields]
        self._texts: list[dict[tuple[str, ...], int]] = [{} for _ in Answer._fields]

    def add(self, above: int, below: int, answer: Answer) -> None:
        """By the two ranks. A pair that is never added keeps the number 0."""
        place = (below - 1) * (below - 2) // 2 + above - 1
        for codes, texts, part in zip(self._codes, self._texts, answer, strict=True):
            codes[place] = texts.setdefault(part, len(texts) + 1)

    def as_data(self, clean: Callable[[str], str]) -> dict[str, Any]:
        return {
            name: {"codes": codes, "texts": [None, *(list(map(clean, part)) for part in texts)]}
            for name, codes, texts in zip(Answer._fields, self._codes, self._texts, strict=True)
        }
