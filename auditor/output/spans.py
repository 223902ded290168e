"""Words that carry more than their letters. HTML shows the rest, and any other writer takes `str()` of them."""

import re
from dataclasses import dataclass
from typing import Literal

SpanStyle = Literal["plain", "prose", "figure", "term", "strong", "soft", "small", "link", "break", "verdict", "sign"]


@dataclass(frozen=True)
class Versus:
    """Two models' names. A narrow table may shorten them."""

    a: str
    b: str

    def __str__(self) -> str:
        return f"{self.a} / {self.b}"


class Span:
    """`key` is a figure's JSON key, a link's anchor or a verdict's name. `prose` is typeset, as sentences are.

    As a cell of a table it is ordered by `sort`, and `label` stands in for its column's header on a phone.
    """

    def __init__(
        self, *parts: "Text", style: SpanStyle = "plain", key: str = "", sort: float | None = None, label: str = ""
    ) -> None:
        self.parts, self.style, self.key, self.sort, self.label = parts, style, key, sort, label

    def __str__(self) -> str:
        return "".join(map(str, self.parts))


Text = str | Versus | Span


def figure(key: str, text: str, sort: float | None = None, label: str = "") -> Span:
    return Span(text, style="figure", key=key, sort=sort, label=label)


def soft(text: str) -> Span:
    return Span(text, style="soft")


def with_terms(template: str, **values: object) -> Span:
    """Our own words, with the terms that they explain in [brackets]. `values` go in last, so they stay text."""
    pieces = (piece.format(**values) for piece in re.split(r"[\[\]]", template))
    return Span(*(Span(piece, style="term") if i % 2 else piece for i, piece in enumerate(pieces)))
