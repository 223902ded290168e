"""What a person needs to read to judge an answer. It is read only for a label sheet, and never stored."""

import json
from collections.abc import Sequence
from string import ascii_uppercase
from typing import Any, NamedTuple


class Texts(NamedTuple):
    """`answer` is the model's, and `reference` the one that counts as right."""

    question: str = ""
    answer: str = ""
    reference: str = ""

    @classmethod
    def of(cls, question: Any, answer: Any, reference: Any, choices: Any = None) -> "Texts":
        """From a file's values, of whatever type. Choices that the question does not list are put under it."""
        asked = _text(question)
        listed = list(map(_text, choices)) if isinstance(choices, list) else []
        if not all(choice.strip() in asked for choice in listed) or any(len(choice) < 4 for choice in listed):
            asked += "\n" + "".join(f"\n{mark}. {choice}" for mark, choice in zip(_marks(listed), listed, strict=True))
        return cls(asked.strip(), _text(answer).strip(), _text(reference).strip())


def _marks(choices: Sequence[str]) -> Sequence[object]:
    return ascii_uppercase[: len(choices)] if len(choices) <= len(ascii_uppercase) else range(1, len(choices) + 1)


def _text(value: Any) -> str:
    if isinstance(value, list | tuple):
        return "\n".join(map(_text, value))
    text = json.dumps(value, ensure_ascii=False, default=str) if isinstance(value, dict) else str(value)
    # A generation that was cut off may end in half a character.
    return "" if value is None else text.encode(errors="replace").decode()


def chosen(choices: Any, places: Any) -> list[Any]:
    """The choices at one or more places, as far as there are such."""
    known = choices if isinstance(choices, list) else []
    return [known[i] for i in (places if isinstance(places, list) else [places]) if i in range(len(known))]


def likeliest(choices: Any, log_likelihoods: Sequence[float]) -> list[Any]:
    """The answer of a model that was only asked how likely each choice is."""
    return chosen(choices, max(range(len(log_likelihoods)), key=log_likelihoods.__getitem__, default=None))
