"""A snapshot with its rankings and its audit, which the steps of a check share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from auditor.board import Board
from auditor.engine.auditing import audit_board, audit_chosen, rankings_of
from auditor.engine.rankings import Ranking
from auditor.options import Criteria, Reading
from auditor.results import Audit, PairResult

# A ranking's name, and two of its models in either order.
PairKey = tuple[str, frozenset[str]]


def pair_key(benchmark: str | None, a: str, b: str) -> PairKey:
    return benchmark or "", frozenset((a, b))


@dataclass(frozen=True)
class Audited:
    board: Board
    criteria: Criteria

    @cached_property
    def rankings(self) -> list[Ranking]:
        return rankings_of(self.board, self.criteria)[0]

    @cached_property
    def audit(self) -> Audit:
        return audit_board(self.board, Reading(), self.criteria)

    @cached_property
    def orders(self) -> dict[str, list[str]]:
        """Each ranking's models, from first to last."""
        return {ranking.name: [ranking.models[i] for i in ranking.order] for ranking in self.rankings}

    def pairs(self, chosen: Mapping[str, Sequence[tuple[str, str]]]) -> dict[PairKey, PairResult]:
        """The figures of some pairs of each ranking. Each call audits the board, so ask for all at once."""
        if not any(chosen.values()):
            return {}
        found = audit_chosen(self.board, chosen, self.criteria)
        return {pair_key(pair.benchmark, pair.a, pair.b): pair for pair in found}
