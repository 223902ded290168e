"""What a kind of ranking must offer. Nothing here assumes that models share items, or that a score is a mean."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress
from typing import NamedTuple, Protocol

import numpy as np

from auditor.model.board import Benchmark
from auditor.model.claim import ClaimTest
from auditor.model.coefficient import Coefficient
from auditor.model.kinds import WORDS, Kind, Words
from auditor.options.criteria import Criteria
from auditor.output.columns import Columns
from auditor.output.result import Batch
from auditor.rankings.order import rank_order
from auditor_adapters.core.provenance import Average, Notice, Ties
from auditor_stats.base.arrays import Bools, Floats, Ints
from auditor_stats.base.choices import CORRECTED_TEST, AuditTest
from auditor_stats.base.least import MIN_ITEMS
from auditor_stats.corrections.multiplicity import Family
from auditor_stats.paired.intervals import Bounds, Interval
from auditor_stats.sequential.spending import Looks

Pairs = tuple[Ints, Ints]
MOST_NAMED = 3


class PairTests(NamedTuple):
    """The least that is needed of every pair. `twins` are the pairs that cannot be told apart in any way."""

    p: Floats
    gap: Floats
    any_evidence: bool
    twins: Pairs


@dataclass
class Findings:
    """What a ranking's warnings need of its audit, whose pairs may be too many to keep.

    `twin` is, for each model, the first one that it cannot be told from: mostly itself.
    """

    shown: Ints
    twin: Ints
    first_reversed: list[tuple[str, str, int]] = field(default_factory=list)
    reversed: int = 0
    too_few_items: int = 0

    def count(self, batch: Batch) -> None:
        turned = list(compress(zip(batch["a"], batch["b"], batch["n"], strict=True), batch["reversed"]))
        self.first_reversed = (self.first_reversed + turned)[:MOST_NAMED]
        self.reversed += len(turned)
        self.too_few_items += batch["verdict"].count("too_few_items")


class Gaps(Protocol):
    """The lead of a over b in some pairs. `n` counts what each rests on, and `p` is NaN where that is too little."""

    n: Floats
    gap: Floats

    @property
    def p(self) -> Floats: ...

    def interval(self, alpha: float) -> Interval: ...

    def claim_interval(self, alpha: float, test: ClaimTest, *, over_runs: bool) -> Interval:
        """The interval that decides a claim. Without the anytime lens it is the fixed one, whatever the test."""

    @property
    def runs_differ(self) -> Bools:
        """Where the runs lens counts."""

    @property
    def runs_p(self) -> Floats:
        """The p-value that allows for whole runs, which is `p` where they do not differ."""

    @property
    def information(self) -> Floats:
        """A size to which the gap's precision is proportional as the evidence grows."""

    def lacking(self) -> tuple[Floats, Floats]:
        """How many of b's items a lacks, and how many of a's b lacks."""

    def worst_case(self) -> "Gaps":
        """With a's missing items at the worst score and b's at the best. The scores must have a range."""

    def counts(self) -> Columns:
        """Further fields of a pair, which it has even without a test."""

    def statistics(self, p: Floats, family: Family, criteria: Criteria) -> Columns:
        """The figures of each lens that applies, and any other fields. `p` is as the family has it."""

    def anytime_lens(self, criteria: Criteria) -> Columns:
        """Apart from the others, since it takes ten times as long as they do and no call rests on it."""


class Ranking(Protocol):
    """Models are numbered in the order of their names. A class that inherits from this gets the defaults."""

    name: str
    benchmarks: Sequence[Benchmark]
    models: tuple[str, ...]
    scores: Floats
    items: int
    range: Bounds | None
    lower_is_better: bool
    in_points: bool
    test: AuditTest
    # Pages take their words from it.
    kind: Kind = "items"
    # Where the score is no plain mean: its name, and its signature or what it divides.
    metric: str | None = None
    metric_detail: str | None = None
    has_anytime_interval: bool = False
    # What decides a claim that must hold over many looks, unless it names another test.
    repeated_test: ClaimTest = "anytime"
    # Whether it is one of several that part the models between them.
    apart: bool = False
    # The rule for tied votes.
    ties: Ties | None = None
    clusters: tuple[str, ...] = ()
    cluster_noun: str = "clusters"
    average: Average | None = None
    # How many numbers a pair takes in `gaps` and in `test_pairs`, which sets the size of their blocks.
    gap_width: int = 1
    test_width: int = 1
    # Where the evidence comes in planned rounds. The p-values and intervals of its `Gaps` stay those of one look.
    looks: Looks | None = None

    def gaps(self, a: Ints, b: Ints) -> Gaps: ...

    def test_pairs(self, a: Ints, b: Ints) -> PairTests:
        """All pairs go through this, so it must be fast."""

    def score_interval(self, alpha: float) -> Interval: ...

    def model_columns(self, alpha: float) -> Columns:
        """Every model's fields, other than its name, score and ranks."""

    def why_untested(self, *, any_evidence: bool, any_p: bool) -> str | None:
        """If an audit of this ranking would say nothing, the reason and its fix."""

    def cautions(self, found: Findings, criteria: Criteria) -> Iterable[Notice]: ...

    def cluster_gaps(self, a: int, b: int) -> Iterable[tuple[str, int, float]]:
        """The name, size and gap of each cluster."""
        return ()

    def cluster_rankings(self, a: int, b: int) -> Iterable["Ranking"]:
        """Each cluster in which two models can be tested, as a ranking of those two that has the cluster's name."""
        return ()

    def shared_scores(self, a: Ints, b: Ints) -> tuple[Floats, Floats]:
        """The scores of a and of b on what their gap rests on."""
        return self.scores[a], self.scores[b]

    def unresolved_as_clusters_vary(
        self, pairs: Pairs, fixed_q: Floats, resamples: int, criteria: Criteria
    ) -> tuple[Floats, Floats] | None:
        """How many pairs have a clustered q under 1: in each resample of the clusters, and without each cluster."""
        return None

    def gap_variances(self) -> Callable[[Ints], Floats] | None:
        """What gives the matrix of the squared errors of some models' gaps, if those come from one covariance."""
        return None

    def has_evidence(self, a: Ints, b: Ints) -> bool:
        """Whether anything is known of the gap in any of these pairs."""
        return bool(self.gaps(a, b).n.any())

    def best_case(self) -> "Ranking | None":
        """Where gaps are only bounded, and its own figures are the worst case: the same ranking at the other end."""
        return None

    def coefficients(self, alpha: float) -> Iterable[Coefficient]:
        return ()

    def variants(self) -> Iterable[tuple[str, "Ranking"]]:
        """The same evidence under other rules that one could defend, each with the name of the rule that differs."""
        return ()

    def level(self, alpha: float) -> float:
        """That of a single test at this look."""
        return self.looks.level(alpha) if self.looks else alpha

    @property
    def words(self) -> Words:
        return WORDS[self.kind]

    @property
    def judged(self) -> bool:
        """Whether human labels correct its scores."""
        return self.test == CORRECTED_TEST

    def too_few(self, a: str, b: str) -> str:
        """Why a pair has no test."""
        return f"{a} and {b} share under {MIN_ITEMS} items."

    @property
    def hundred_points(self) -> float | None:
        """In score units, if the scores are shares or percentages."""
        return 1 if self.in_points else 100 if self.range == (0, 100) else None

    @cached_property
    def order(self) -> Ints:
        """The models' numbers, from first to last."""
        return rank_order(self.scores, self.lower_is_better)

    @cached_property
    def ranks(self) -> Ints:
        return np.argsort(self.order) + 1
