"""A snapshot with its rankings and its audit, which the steps of a check share."""

from collections.abc import Mapping, Sequence
from functools import cached_property

from auditor.analyses.audit.auditor import Auditor
from auditor.analyses.audit.records import PairResult
from auditor.analyses.audit.result import Audit
from auditor.options.read import ReadOptions
from auditor_adapters.core.provenance import UNNAMED

# A ranking's name, and two of its models in either order.
PairKey = tuple[str, frozenset[str]]


def pair_key(benchmark: str | None, a: str, b: str) -> PairKey:
    return benchmark or UNNAMED, frozenset((a, b))


class Audited(Auditor):
    @cached_property
    def result(self) -> Audit:
        return self.audit(ReadOptions())

    @cached_property
    def orders(self) -> dict[str, list[str]]:
        """Each ranking's models, from first to last."""
        return {ranking.name: [ranking.models[i] for i in ranking.order] for ranking in self.rankings}

    def pairs(self, chosen: Mapping[str, Sequence[tuple[str, str]]]) -> dict[PairKey, PairResult]:
        """The figures of some pairs of each ranking."""
        if not any(chosen.values()):
            return {}
        return {pair_key(pair.benchmark, pair.a, pair.b): pair for pair in self.chosen(chosen)}
