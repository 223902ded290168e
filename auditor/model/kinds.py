"""The kinds of ranking, and the words in which pages speak of each."""

from dataclasses import dataclass
from typing import Literal

from auditor_adapters.support.names import count

Kind = Literal["items", "votes", "corpus", "published"]


@dataclass(frozen=True)
class Words:
    """`item` is one piece of evidence, and `whole` what holds them all. `unit` is that of a score that is no share.

    Where models have `shared` items, a gap rests on those that both have, and a model can lack some.
    Where gaps are only `bounded`, their figures are those of the worst case, and a call can depend on the items.
    Where models are `voted` on in pairs, every gap rests on the votes of the whole ranking.
    """

    item: str = "item"
    whole: str = "benchmark"
    score: str = "score"
    unit: str = ""
    shared: bool = True
    bounded: bool = False
    voted: bool = False

    @property
    def items(self) -> str:
        return f"{self.item}s"

    @property
    def needed(self) -> str:
        """What it would take to make a lead real."""
        return "correlation needed" if self.bounded else f"{self.items} needed"

    def count(self, number: int) -> str:
        return count(number, self.item)


ITEMS = Words()
WORDS: dict[Kind, Words] = {
    "items": ITEMS,
    "votes": Words("vote", whole="board", score="rating", unit="rating point", shared=False, voted=True),
    "corpus": ITEMS,
    "published": Words(shared=False, bounded=True),
}
