"""Where a board's human labels stand in their plan of rounds."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from auditor.model.kinds import WORDS, Kind
from auditor_adapters.core.provenance import Notice

if TYPE_CHECKING:
    from auditor_stats.sequential.spending import Looks

# The code of every warning that the error rate is not held.
UNPLANNED = "unplanned_labels"
# A round that lacks at most this share of its own items is complete, since a few get skipped or excluded.
SLACK = 0.1


def not_held(message: str) -> Notice:
    return Notice(UNPLANNED, message)


@dataclass(frozen=True)
class Rounds:
    """`totals` are the planned running totals, if any. Of the `items`, the model with the most has `labelled`.

    `planned` is False where the sheets show that they left the plan. `command` draws the next sheet.
    """

    totals: tuple[int, ...]
    labelled: int
    items: int
    planned: bool = True
    command: str | None = None
    kind: Kind = "items"

    @property
    def number(self) -> int:
        """The round that the labels belong to, from 1."""
        return 1 + sum(total < self.labelled for total in self.totals[:-1])

    @property
    def complete(self) -> bool:
        if not self.totals:
            return True
        start, total = (0, *self.totals)[self.number - 1 : self.number + 1]
        return min(total, self.items) - self.labelled <= SLACK * (total - start)

    @property
    def beyond(self) -> bool:
        return bool(self.totals) and self.labelled > self.totals[-1]

    @property
    def held(self) -> bool:
        return self.planned and self.complete and not self.beyond

    @property
    def next_number(self) -> int:
        """The round that further labels would go to."""
        return self.number + self.complete

    @property
    def due(self) -> int:
        """The items that the plan asks for next, and 0 once it is over."""
        if self.next_number > len(self.totals):
            return 0
        return min(self.totals[self.next_number - 1], self.items) - self.labelled

    @property
    def looks(self) -> "Looks | None":
        """A single round spends all of α at once."""
        from auditor_stats.sequential.spending import Looks

        return Looks.within_budget(self.totals[: self.number], self.totals[-1]) if len(self.totals) > 1 else None

    def level(self, alpha: float) -> float:
        """That of a single test in this round."""
        return self.looks.level(alpha) if self.looks else alpha

    def cautions(self) -> list[Notice]:
        items = WORDS[self.kind].items
        if self.beyond:
            said = f"{self.labelled:,} {items} have labels, and the plan ended at {self.totals[-1]:,}"
        elif not self.complete:
            total = self.totals[self.number - 1]
            said = f"Round {self.number} ends at {total:,} labelled {items}, and this look is at {self.labelled:,}"
        else:
            return []
        return [not_held(f"{said}, so the error rate is not held.")]
