"""A claim about a model, as a watchlist or a gate states it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, get_args

from auditor.errors import OptionError
from auditor.options.criteria import Requirement
from auditor.options.values import (
    number,
    one_of,
)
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


def required_claim(a: str, b: str, options: Mapping[str, Any], alpha: float) -> Claim | None:
    """A gate looks once, at a fixed set of items."""
    require = options.get("require") and one_of("require", options["require"], get_args(Requirement))
    margin = options.get("margin")
    if (margin is not None) != (require == "not-worse") or (margin is not None and number("margin", margin) <= 0):
        raise OptionError("--require not-worse, and only that, needs a --margin above 0: 0.01 is one point.")
    if not require:
        return None
    return Claim(a, "beats" if require == "better" else "not_worse_than", b, float(margin or 0), None, "fixed", alpha)
