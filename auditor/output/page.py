"""A page for people, made once and then written for a terminal or as Markdown."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from auditor.output.numbers import ABSENT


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

    def __str__(self) -> str:
        return f"{self.a} / {self.b}"


Cell = str | Versus


@dataclass(frozen=True)
class Table:
    """`align` has a letter for each column: r for right, l for left, and w for left and free to wrap."""

    header: Sequence[str]
    align: str
    rows: Sequence[Sequence[Cell]]

    @classmethod
    def of(cls, columns: Mapping[str, Sequence[Cell]], wrapped: Collection[str]) -> "Table":
        """From columns, of which those with nothing in them are left out. All but the `wrapped` are numbers."""
        filled = {name: cells for name, cells in columns.items() if any(cell != ABSENT for cell in cells)}
        align = "".join("w" if name in wrapped else "r" for name in filled)
        return cls(list(filled), align, list(zip(*filled.values(), strict=True)))


Block = Heading | Lines | Bullets | Table
Page = list[Block]

# Controls, line separators, and the marks that turn the direction of text around.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Spell out the characters with which a stranger's name could steer a terminal or break a line."""
    return _UNPRINTABLE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)
