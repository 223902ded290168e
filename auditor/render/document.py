"""A page for people, made once and then written for a terminal or as Markdown."""

import re
from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Lines:
    """Sentences that each start a line."""

    lines: Sequence[str]


@dataclass(frozen=True)
class Bullets:
    lines: Sequence[str]
    warning: bool = False


@dataclass(frozen=True)
class Versus:
    """A cell with two models' names. A narrow table may shorten them."""

    a: str
    b: str


Cell = str | Versus


@dataclass(frozen=True)
class Table:
    """`align` has a letter for each column: r for right, l for left, and w for left and free to wrap."""

    header: Sequence[str]
    align: str
    rows: Sequence[Sequence[Cell]]


Block = Heading | Lines | Bullets | Table
Document = list[Block]

# Controls, line separators, and the marks that turn the direction of text around.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Spell out the characters with which a stranger's name could steer a terminal or break a line."""
    return _UNPRINTABLE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)
