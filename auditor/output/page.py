"""A page for people: a list of blocks, made once and then written for a terminal, as Markdown or as HTML."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from auditor.output.answers import Choice, PairAnswers
from auditor.output.charts import Bands, Curve, Drawing, Grid
from auditor.output.numbers import ABSENT
from auditor.output.spans import Text
from auditor_adapters.core.provenance import Notice

Cell = Text | Drawing
MOST_OF_A_KIND = 8


@dataclass(frozen=True)
class Title:
    """What a page is about: a board's name, any one `part` of it, and its size. `links` lead to its sections.

    On a site, `around` leads to the index and to what the site adds to the page.
    """

    name: str
    facts: str
    part: str | None = None
    question: str = ""
    links: Sequence[Text] = ()
    around: Sequence[Text] = ()

    @property
    def text(self) -> str:
        return f"{self.name}, {self.part}: {self.facts}" if self.part else f"{self.name}: {self.facts}"


@dataclass(frozen=True)
class Heading:
    """An `unseen` heading is there for screen readers."""

    text: str
    level: int = 3
    anchor: str = ""
    unseen: bool = False


@dataclass(frozen=True)
class Lines:
    """Sentences that each start a line in a terminal, and are one paragraph elsewhere. A command is `unbroken`."""

    lines: Sequence[str]
    unbroken: bool = False


@dataclass(frozen=True)
class Bullets:
    lines: Sequence[Text]
    warning: bool = False


@dataclass(frozen=True)
class Table:
    """`align` has a letter for each column: r for right, l for left, w for left and free to wrap, d for drawings,
    h for the rows' headings and n for headings that are names.

    `data` has each row's attributes. `groups` numbers each row's group, such as its tier, and a writer sets the
    groups apart. HTML puts `group_names` above them.
    """

    header: Sequence[Cell]
    align: str
    rows: Sequence[Sequence[Cell]]
    style: str = ""
    caption: Text = ""
    data: Sequence[Mapping[str, str]] = ()
    groups: Sequence[int] = ()
    group_names: Mapping[int, str] = field(default_factory=dict)

    def starts_group(self, row: int) -> bool:
        return bool(row and self.groups) and self.groups[row] != self.groups[row - 1]

    @classmethod
    def of(cls, columns: Mapping[str, Sequence[Cell]], wrapped: Collection[str] = (), **align_of: str) -> "Table":
        """From columns, of which those with nothing in them are left out.

        They are numbers, but for the `wrapped`, and those whose header is the value of a letter, as in n="model".
        """
        filled = {name: cells for name, cells in columns.items() if any(cell not in (ABSENT, "") for cell in cells)}
        letters = dict.fromkeys(wrapped, "w") | {name: letter for letter, name in align_of.items()}
        align = "".join(letters.get(name, "r") for name in filled)
        return cls(list(filled), align, list(zip(*filled.values(), strict=True)))


@dataclass(frozen=True)
class Paragraph:
    text: Text
    style: Literal["", "note", "caution", "quote", "command"] = ""
    anchor: str = ""


@dataclass(frozen=True)
class Terms:
    entries: Mapping[Text, str]
    style: Literal["terms", "settings"]


@dataclass(frozen=True)
class Group:
    """Blocks that belong together. A card and a folded part have a `heading`, and a card a `badge` beside it."""

    style: Literal["section", "card", "folded", "answer", "overview", "warnings"]
    blocks: "Page"
    heading: Text = ""
    badge: Text = ""
    anchor: str = ""
    data: Mapping[str, str] = field(default_factory=dict)


class Answers(NamedTuple):
    """One item with two answers to it, each under its heading. `kind` is what a reader can filter by."""

    name: str
    kind: str
    question: str
    target: str
    answers: Mapping[str, str]


@dataclass(frozen=True)
class SideBySide:
    """Users' texts, with their line breaks. Only HTML shows them."""

    items: Sequence[Answers]


@dataclass(frozen=True)
class Search:
    """A table of models, of which the first are `listed` and a reader can find any.

    A row's data are its `model`, its `ranks`, and `best` if it could be the best.
    """

    table: Table
    listed: int


@dataclass(frozen=True)
class Picker:
    """Lets a reader choose any two `models` of a benchmark. `left_out` says why a pair has no answer.

    `more` has further blocks for some pairs, by their ranks, and the rest say `otherwise`. `score` heads the
    scores, and `anchors` are further names by which links find some pairs.
    """

    benchmark: str
    models: Sequence[Choice]
    answers: PairAnswers
    left_out: str = ""
    more: Mapping[tuple[int, int], "Page"] = field(default_factory=dict)
    otherwise: str = ""
    score: str = "Score"
    anchors: Mapping[str, tuple[int, int]] = field(default_factory=dict)


PlainBlock = Heading | Lines | Bullets | Table
Block = PlainBlock | Title | Paragraph | Terms | Group | Search | Picker | Bands | Grid | Curve | SideBySide
Page = list[Block]


def plain(page: Page) -> Iterator[PlainBlock]:
    """The page for a writer that has only headings, sentences, lists and tables. Charts are left out."""
    for block in page:
        if isinstance(block, Title):
            yield Heading(block.text, level=1)
        elif isinstance(block, Paragraph):
            yield Lines([str(block.text)], block.style == "command")
        elif isinstance(block, Terms):
            yield Bullets([f"{term}: {meaning}" for term, meaning in block.entries.items()])
        elif isinstance(block, Group):
            yield from plain([Heading(str(block.heading)), *block.blocks] if block.heading else block.blocks)
        elif isinstance(block, Search):
            yield block.table
        elif isinstance(block, PlainBlock):
            yield block


# Controls, line separators, and the marks that turn the direction of text around.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Spell out the characters with which a stranger's name could steer a terminal or break a line."""
    return _UNPRINTABLE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def warnings(notices: Sequence[Notice]) -> Bullets:
    return Bullets(cut_short([(notice.code, notice.message) for notice in dict.fromkeys(notices)]), warning=True)


def cut_short(messages: Sequence[tuple[str, str]], *, keep: str | None = None) -> list[str]:
    """The lines of (kind, line) pairs. A long row of one kind, other than `keep`, must not bury the others."""
    totals, seen, lines = Counter(kind for kind, _ in messages), Counter[str](), []
    for kind, line in messages:
        seen[kind] += 1
        if kind == keep or seen[kind] <= MOST_OF_A_KIND or totals[kind] == MOST_OF_A_KIND + 1:
            lines.append(line)
        elif seen[kind] == MOST_OF_A_KIND + 1:
            lines.append(f"{totals[kind] - MOST_OF_A_KIND:,} more like the last are in --format json.")
    return lines
