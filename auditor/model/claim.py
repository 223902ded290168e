"""A claim about a model, as a watchlist or a gate states it."""

from dataclasses import dataclass
from typing import Literal

from auditor.options.criteria import Gate
from auditor_stats.base.choices import Correction as Correction

ClaimKind = Literal["beats", "not_worse_than", "best"]
ClaimTest = Literal["anytime", "fixed"]


@dataclass(frozen=True)
class Claim:
    """`other` is None for `best`. Without a `benchmark` the claim is about each."""

    model: str
    kind: ClaimKind
    other: str | None
    margin: float
    benchmark: str | None
    test: ClaimTest
    alpha: float

    @property
    def text(self) -> str:
        said = {
            "beats": f"beats {self.other}",
            "not_worse_than": f"is within {self.margin:g} of {self.other}, or better",
            "best": "is the best",
        }[self.kind]
        return f"{self.model} {said}" + (f" on {self.benchmark}" if self.benchmark else "")

    @classmethod
    def of_gate(cls, gate: Gate, a: str, b: str, alpha: float) -> "Claim | None":
        """A gate looks once, at a fixed set of items."""
        if gate.require is None:
            return None
        return cls(
            a, "beats" if gate.require == "better" else "not_worse_than", b, gate.margin or 0.0, None, "fixed", alpha
        )
