"""Words that carry more than their letters. HTML shows the rest, and any other writer takes `str()` of them."""

import re
from dataclasses import dataclass
from typing import Literal

SpanStyle = Literal[
    "plain",
    "prose",
    "figure",
    "term",
    "strong",
    "soft",
    "small",
    "link",
    "file",
    "image",
    "label",
    "break",
    "verdict",
    "sign",
]


@dataclass(frozen=True)
class Versus:
    """Two models' names. A narrow table may shorten them."""

    a: str
    b: str

    def __str__(self) -> str:
        return f"{self.a} / {self.b}"


class Span:
    """`key` is a figure's JSON key, a link's anchor, a file's or an image's address, or a verdict's call.

    `prose` is typeset, as sentences are. A `label` shows only where a table has no room for its header.
    """

    def __init__(self, *parts: "Text", style: SpanStyle = "plain", key: str = "") -> None:
        self.parts, self.style, self.key = parts, style, key

    def __str__(self) -> str:
        return "".join(map(str, self.parts))


Text = str | Versus | Span


def figure(key: str, text: str) -> Span:
    return Span(text, style="figure", key=key)


def soft(text: str) -> Span:
    return Span(text, style="soft")


def with_terms(template: str, **values: object) -> Span:
    """Our own words, with the terms that they explain in [brackets]. `values` go in last, so they stay text."""
    pieces = (piece.format(**values) for piece in re.split(r"[\[\]]", template))
    return Span(*(Span(piece, style="term") if i % 2 else piece for i, piece in enumerate(pieces)))
