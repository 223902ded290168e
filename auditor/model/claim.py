"""A claim about a model, as a watchlist or a gate states it."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from auditor.options.criteria import Gate

ClaimKind = Literal["beats", "not_worse_than", "best"]
ClaimTest = Literal["anytime", "fixed", "spending"]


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

    def text(self, margin: str) -> str:
        """`margin` is in words, with its unit."""
        said = {
            "beats": f"beats {self.other}",
            "not_worse_than": f"is within {margin} of {self.other}, or better",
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


class Look(NamedTuple):
    """What a claim with the spending test found of one rival on one ranking. `size` sets the level of later looks."""

    ranking: str
    rival: str
    snapshot: int
    size: int
    n: int
    gap: float
    low: float
    high: float
    refutes: bool
