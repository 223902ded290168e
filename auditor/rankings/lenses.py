"""The lenses: the ways in which a gap can be doubted. A ranking computes their figures, and pages use their words."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

from auditor.options.criteria import LensName
from auditor.output.numbers import p_text

# With fewer clusters the variance between them is a guess.
MIN_CLUSTERS = 5

Figure = TypeVar("Figure")


class LensFigures(NamedTuple, Generic[Figure]):
    """What a lens finds: the items needed, the items there are over those, a p- or e-value, and an interval.

    A lens that no number of items would satisfy has neither of the first two.
    """

    n_star: Figure | None
    q: Figure | None
    resolved: Figure
    evidence: Figure
    low: Figure | None = None
    high: Figure | None = None


class LensWords(NamedTuple):
    """What pages say of a lens. They fill in {noun}, the name of the clusters, and the other fields in braces."""

    label: str
    # Its part in "A lens is one way to doubt a gap: ...", with the term in brackets.
    doubt: str
    assumes: str
    # What follows "not once you allow for" and "resolved, also" where a gap fails it.
    phrase: str = ""
    condition: str = ""
    # Why it may apply to no pair of a board, and to none of a board that human labels correct.
    # A lens with no such words is not mentioned where it is absent.
    absent: str = ""
    absent_if_judged: str = ""
    # What it asks, where a pair's lenses are listed.
    check: str = ""
    evidence: Callable[[float | None], str] = lambda p: p_text(p, "p")


@dataclass(frozen=True)
class Lens:
    """`keys` are the fields of a pair that hold its figures."""

    name: LensName
    keys: LensFigures[str]
    words: LensWords
    least_clusters: int = 0

    def label(self, cluster_noun: str) -> str:
        return self.words.label.format(noun=cluster_noun)

    def applies(self, pair: object) -> bool:
        return getattr(pair, self.keys.resolved) is not None

    def of(self, pair: object) -> LensFigures[Any] | None:
        """Its figures for a pair, or None where it does not apply."""
        return LensFigures(*(key and getattr(pair, key) for key in self.keys)) if self.applies(pair) else None

    def columns(self, figures: LensFigures[Any]) -> dict[str, Any]:
        """Its figures for many pairs, under their keys."""
        return {key: column for key, column in zip(self.keys, figures, strict=True) if key and column is not None}

    def counts(self, chosen: Collection[LensName] | None, clusters: Any) -> Any:
        """Whether it has a say in the verdict of a pair with this many clusters, or of an array of pairs."""
        return self.name in chosen if chosen else not self.least_clusters or clusters >= self.least_clusters


FIXED = Lens(
    "fixed",
    LensFigures("fixed_n_star", "fixed_q", "fixed_resolved", "p_value", "ci_low", "ci_high"),
    LensWords(
        "single test",
        doubt="as a [single test]",
        assumes="one pair, chosen in advance; independent {items}",
        check="As a single test",
    ),
)
MULTIPLICITY = Lens(
    "multiplicity",
    LensFigures("multiplicity_n_star", "multiplicity_q", "multiplicity_resolved", "p_adjusted"),
    LensWords(
        "many pairs",
        doubt="as one of [many pairs], some of which differ by luck",
        assumes="many pairs: {family_size:,} {family}, by {correction}",
        phrase="the many pairs compared",
        condition="after a {correction} correction for the {pairs} {family}",
        check="As one of {pairs}",
    ),
)
CLUSTER = Lens(
    "cluster",
    LensFigures(
        "cluster_n_star", "cluster_q", "cluster_resolved", "cluster_p_value", "cluster_ci_low", "cluster_ci_high"
    ),
    LensWords(
        "{noun}",
        doubt="on other [{noun}] like these, since {items} of one kind are related",
        assumes="the {noun} are a sample of others like them",
        phrase="the choice of {noun}",
        condition="after allowing for clusters of related {items}, by a design effect and a clustered test",
        absent="no clusters of {items}",
        check="On other {noun} like these",
    ),
    least_clusters=MIN_CLUSTERS,
)
ANYTIME = Lens(
    "anytime",
    LensFigures("anytime_n_star", "anytime_q", "anytime_resolved", "log_e", "anytime_low", "anytime_high"),
    LensWords(
        "many looks",
        doubt="after [many looks] at a growing benchmark",
        assumes="many looks, as the {whole} grows",
        phrase="repeated looks",
        condition="under an anytime-valid e-process",
        absent="no known range",
        absent_if_judged="corrected by labels",
        check="Under repeated looks",
        evidence=lambda log_e: f"log e = {log_e or 0:.1f}",
    ),
)
RUNS = Lens(
    "runs",
    LensFigures(None, None, "runs_resolved", "runs_p_value", "runs_ci_low", "runs_ci_high"),
    LensWords(
        "other runs",
        doubt="on [other runs] of the same methods, such as other seeds",
        assumes="the whole runs, such as seeds, are a sample of others",
        phrase="the variation between whole runs",
        condition="after allowing for the variation between whole runs",
        check="On other runs, such as seeds",
    ),
)
LENSES = (FIXED, MULTIPLICITY, CLUSTER, ANYTIME, RUNS)
# Those that can make a gap fragile, once the fixed lens resolves it.
FURTHER_LENSES = LENSES[1:]
