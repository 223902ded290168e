"""The lenses: the ways in which a gap can be doubted. A ranking computes their figures, and pages use their words."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

from auditor.options.criteria import LensName

# With fewer clusters the variance between them is a guess.
MIN_CLUSTERS = 5

Figure = TypeVar("Figure")


class LensFigures(NamedTuple, Generic[Figure]):
    """What a lens finds: the items needed, the items there are over those, a p- or e-value, and an interval."""

    n_star: Figure
    q: Figure
    resolved: Figure
    evidence: Figure
    low: Figure | None = None
    high: Figure | None = None


@dataclass(frozen=True)
class Lens:
    """`keys` are the fields of a pair that hold its figures."""

    name: LensName
    keys: LensFigures[str]
    least_clusters: int = 0

    def of(self, pair: object) -> LensFigures[Any] | None:
        """Its figures for a pair, or None where it does not apply."""
        figures = LensFigures[Any](*(key and getattr(pair, key) for key in self.keys))
        return None if figures.q is None else figures

    def counts(self, chosen: Collection[LensName] | None, clusters: Any) -> Any:
        """Whether it has a say in the verdict of a pair with this many clusters, or of an array of pairs."""
        return self.name in chosen if chosen else not self.least_clusters or clusters >= self.least_clusters


FIXED = Lens("fixed", LensFigures("fixed_n_star", "fixed_q", "fixed_resolved", "p_value", "ci_low", "ci_high"))
MULTIPLICITY = Lens(
    "multiplicity", LensFigures("multiplicity_n_star", "multiplicity_q", "multiplicity_resolved", "p_adjusted")
)
CLUSTER = Lens(
    "cluster",
    LensFigures(
        "cluster_n_star", "cluster_q", "cluster_resolved", "cluster_p_value", "cluster_ci_low", "cluster_ci_high"
    ),
    least_clusters=MIN_CLUSTERS,
)
ANYTIME = Lens(
    "anytime", LensFigures("anytime_n_star", "anytime_q", "anytime_resolved", "log_e", "anytime_low", "anytime_high")
)
LENSES = (FIXED, MULTIPLICITY, CLUSTER, ANYTIME)
