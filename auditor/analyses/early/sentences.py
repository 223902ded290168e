"""An early decision in plain words."""

from collections.abc import Sequence
from dataclasses import dataclass

from auditor.analyses.audit.records import ClaimStatus
from auditor.analyses.early.contest import Contest
from auditor.model.board import UNIT_RANGE
from auditor.output.numbers import Units, percent
from auditor_adapters.support.names import count, listing


@dataclass(frozen=True)
class Wording:
    contests: Sequence[Contest]
    status: ClaimStatus
    margin: float
    alpha: float
    # Whether rows that record a failure, such as a timeout, count with their scores.
    has_errors: bool

    def answer(self) -> str:
        used, total = sum(own.stop.items for own in self.contests), sum(len(own.ids) for own in self.contests)
        after = f"after {used:,} of {count(total, 'item')}"
        asked = f"within {self._amount} of OLD, or better" if self.margin else "better"
        if self.status == "undecided":
            return f"Run more items: {after}, it is still open whether NEW is {asked}."
        stop = " You can stop the run." if any(len(own.lacking) for own in self.contests) else ""
        if self.has_errors:
            stop = (
                f" Rows that record an error count with their scores, so {'stop the run' if stop else 'rely on this'} "
                "only if the model was at fault there. Otherwise make those scores blank, and ask again."
            )
        if self.status == "supported":
            where = ", on every benchmark" if len(self.contests) > 1 else ""
            return f"Gate passed {after}: NEW is {asked}{where}.{stop}"
        failed = [own for own in self.contests if own.stop.side < 0]
        if all(own.is_worse for own in failed):
            found = f"worse by more than {self._amount}" if self.margin else "worse"
        else:
            found = f"worse by {self._amount} or more" if self.margin else "not better"
        where = f" on {listing((own.benchmark.name for own in failed), 3)}" if len(self.contests) > 1 else ""
        return f"Gate failed {after}: NEW is {found}{where}.{stop}"

    def caution(self) -> str:
        whose = "this benchmark's" if len(self.contests) == 1 else "these benchmarks'"
        said = [f"This decides the comparison on {whose} own items, and not on others like them."]
        if self.status != "undecided" and not self._is_certain:
            said.append(f"At most {percent(self.alpha)} of random orders lead to another answer than the whole run.")
        if any(own.stop.items < len(own.ids) for own in self.contests):
            said.append("Do not publish the score so far: it is of a part, and stopping early exaggerates the gap.")
        return " ".join(said)

    @property
    def _is_certain(self) -> bool:
        if self.status == "supported":
            return all(own.stop.certain for own in self.contests)
        return any(own.stop.certain and own.stop.side < 0 for own in self.contests)

    @property
    def _amount(self) -> str:
        return Units(all(own.benchmark.range == UNIT_RANGE for own in self.contests)).amount(self.margin, 6)
