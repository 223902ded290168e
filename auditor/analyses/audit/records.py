"""The rows and parts of an audit. Their fields are the keys of its JSON.

None stands for a figure that is infinite or does not apply. `docs/output.md` explains every field.
"""

import warnings
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from auditor.model.claim import ClaimKind, ClaimTest
from auditor.model.coefficient import Coefficient
from auditor.model.kinds import WORDS, Kind, Words
from auditor.options.criteria import FamilyChoice, LensName, PairsChoice
from auditor.options.read import Missing
from auditor.output.numbers import Units, percent
from auditor.rankings.calls import Call
from auditor.rankings.lenses import Lens
from auditor_adapters.core.provenance import Average, Check, Ties
from auditor_stats.base.choices import CORRECTED_TEST, AuditTest, ClusterSize, Correction

Verdict = Literal["resolved", "fragile", "unresolved", "too_few_items", "depends"]
ClaimStatus = Literal["supported", "refuted", "undecided"]


@dataclass(frozen=True, slots=True)
class ModelResult:
    """One model's place in one ranking."""

    benchmark: str | None
    model: str
    rank: int
    score: float
    n: int
    ci_low: float | None
    ci_high: float | None
    rank_low: int
    rank_high: int
    se: float | None
    displayed_score: float | None
    n_labels: int | None
    raw_score: float | None
    raw_rank: int | None
    far_from_published: bool = False
    run_scores: tuple[float, ...] | None = None
    tier: int = 1
    shared_rank: int = 1
    uncontrolled_score: float | None = None
    uncontrolled_rank: int | None = None


@dataclass(frozen=True, slots=True)
class PairResult:
    """One pair, with `a` ranked above `b`. A positive gap means that `a` does better on their shared items."""

    benchmark: str | None
    a: str
    b: str
    n: int
    gap: float | None
    se: float | None
    ci_low: float | None
    ci_high: float | None
    only_a: int | None
    only_b: int | None
    rho: float | None
    p_value: float | None
    p_adjusted: float | None
    mde: float | None
    fixed_n_star: int | None
    fixed_q: float | None
    fixed_q_low: float | None
    fixed_q_high: float | None
    multiplicity_n_star: int | None
    multiplicity_q: float | None
    icc: float | None
    design_effect: float | None
    cluster_n_star: int | None
    cluster_q: float | None
    cluster_p_value: float | None
    clusters_needed: int | None
    log_e: float | None
    anytime_n_star: int | None
    anytime_q: float | None
    anytime_low: float | None
    anytime_high: float | None
    reversed: bool
    equivalent: bool | None
    verdict: Verdict
    fragile_under: str | None
    fixed_resolved: bool | None
    multiplicity_resolved: bool | None
    cluster_resolved: bool | None
    anytime_resolved: bool | None
    rank_a: int
    rank_b: int
    clusters: int | None
    cluster_se: float | None
    cluster_df: float | None
    cluster_ci_low: float | None
    cluster_ci_high: float | None
    cluster_q_limit: float | None
    min_gap_n_star: int | None
    run_noise_share: float | None
    many_runs_n_star: int | None
    n_labels: int | None
    labels_needed: int | None
    raw_gap: float | None
    raw_p_value: float | None
    a_far_from_published: bool = False
    b_far_from_published: bool = False
    runs_p_value: float | None = None
    runs_resolved: bool | None = None
    runs_ci_low: float | None = None
    runs_ci_high: float | None = None
    call: Call = "too_few_items"
    p_low: float | None = None
    p_high: float | None = None
    rho_needed: float | None = None
    multiplicity_rho_needed: float | None = None
    win_probability: float | None = None
    wins: int | None = None
    ties: int | None = None
    losses: int | None = None
    matches_needed: int | None = None


@dataclass(frozen=True)
class LensCounts:
    """How many shown pairs each lens leaves unresolved; None where it applies to none."""

    fixed: int | None
    multiplicity: int | None
    cluster: int | None
    anytime: int | None
    runs: int | None = None

    def under(self, lens: Lens) -> int | None:
        unresolved: int | None = getattr(self, lens.name)
        return unresolved


@dataclass(frozen=True)
class VerdictCounts:
    resolved: int
    fragile: int
    unresolved: int
    too_few_items: int
    depends: int = 0


@dataclass(frozen=True)
class GapBand:
    """The shown pairs whose gap is at least `low` and under `high`, and those the fixed lens leaves open."""

    low: float
    high: float | None
    pairs: int
    unresolved: int


@dataclass(frozen=True)
class Summary:
    pairs: int
    unresolved: LensCounts
    mde: float | None
    contenders: tuple[str, ...]
    verdicts: VerdictCounts
    by_gap: tuple[GapBand, ...]
    best_set: tuple[str, ...] = ()


@dataclass(frozen=True)
class LeftOut:
    cluster: str
    unresolved: int


@dataclass(frozen=True)
class Sensitivity:
    """How many shown pairs have a clustered q under 1, as the clusters behind the design effect vary.

    `resampled[k]` resamples gave the count k; `low` and `high` hold the middle 95% of them.
    """

    observed: int
    resampled: tuple[int, ...]
    low: int
    high: int
    left_out: tuple[LeftOut, ...]


@dataclass(frozen=True)
class OtherCall:
    """`reversed` says that b is then ahead."""

    a: str
    b: str
    call: Call
    reversed: bool


@dataclass(frozen=True)
class Doubt:
    """The shown pairs whose call would be another if this `rule` were."""

    rule: str
    changed: tuple[OtherCall, ...]


@dataclass(frozen=True)
class BenchmarkResult:
    """One ranking of an audit: a benchmark, or `overall`."""

    benchmark: str | None
    models: int
    items: int
    clusters: int
    cluster_noun: str
    average: Average | None
    range: tuple[float, float] | None
    lower_is_better: bool
    in_points: bool
    test: AuditTest
    family_size: int
    summary: Summary
    cluster_sensitivity: Sensitivity | None
    far_from_published: tuple[Check, ...] = ()
    kind: Kind = "items"
    metric: str | None = None
    metric_detail: str | None = None
    ties: Ties | None = None
    coefficients: tuple[Coefficient, ...] = ()
    doubts: tuple[Doubt, ...] = ()
    # The least that its tables must be able to show.
    finest: float | None = field(default=None, repr=False, compare=False, kw_only=True)

    @property
    def words(self) -> Words:
        return WORDS[self.kind]

    @property
    def judged(self) -> bool:
        """Whether human labels correct its scores."""
        return self.test == CORRECTED_TEST

    @cached_property
    def units(self) -> Units:
        return Units.fitting(self.in_points, self.summary.mde, unit=self.words.unit).showing(self.finest)

    @cached_property
    def plain_units(self) -> Units:
        """With no more decimals than a reader needs."""
        plain = Units.fitting(self.in_points, self.summary.mde, least_decimals=1, unit=self.words.unit)
        return plain.showing(self.finest)


@dataclass(frozen=True)
class Settings:
    """The options as they took effect. `average` is None where benchmarks differ in it."""

    alpha: float
    power: float
    correction: Correction
    family: FamilyChoice
    lenses: tuple[LensName, ...] | None
    min_gap: float | None
    seed: int
    guard: bool
    top: int
    pairs: PairsChoice
    average: Average | None
    missing: Missing
    models: tuple[str, ...]
    benchmark: tuple[str, ...]
    cluster_size: ClusterSize = "weighted"
    round_level: float | None = None


@dataclass(frozen=True)
class ClusterGap:
    benchmark: str | None
    cluster: str
    n: int
    gap: float


@dataclass(frozen=True)
class Focus:
    """Where one model stands in one ranking: how many others it beats, and what would make it first beyond doubt.

    That is a lead of `lead_needed` over `rival`, which is `gain_needed` more than it has.
    """

    benchmark: str | None
    model: str
    could_be_best: bool
    beats: int
    beaten_by: int
    too_close: int
    too_few_items: int
    rival: str | None
    lead_needed: float | None
    gain_needed: float | None
    depends: int = 0


@dataclass(frozen=True)
class Explanation:
    """Sentences on one pair in one ranking: what was found, and what it would take to settle it."""

    benchmark: str | None
    finding: tuple[str, ...]
    to_settle: tuple[str, ...]


@dataclass(frozen=True)
class ClaimResult:
    """A claim, with the gap to the `rival` that decides it. `reason` says why it could not be tested in full."""

    claim: str
    status: ClaimStatus
    model: str
    kind: ClaimKind
    other: str | None
    margin: float
    benchmark: str | None
    test: ClaimTest
    alpha: float
    reason: str | None = None
    rival: str | None = None
    decided_on: str | None = None
    n: int = 0
    gap: float | None = None
    low: float | None = None
    high: float | None = None
    in_points: bool = False
    record_since: int | None = None
    passed: bool = False
    over_runs: bool = False
    looks: int | None = None
    level: float | None = None
    items_needed: int | None = None
    margin_needed: float | None = None
    to_pass: str | None = None
    call: Call | None = None
    ranking_kind: Kind = "items"
    caveats: tuple[str, ...] = field(default=(), repr=False, compare=False, kw_only=True)

    def __post_init__(self) -> None:
        object.__setattr__(self, "passed", self.status == "supported")

    def __bool__(self) -> bool:
        """Always true, since programs ask `if result.requirement` to learn whether there is a gate."""
        if not self.passed:
            said = f"This claim is {self.status}, yet it counts as true like any object. Test its .passed instead."
            warnings.warn(said, stacklevel=2)
        return True

    @property
    def units(self) -> Units:
        unit = WORDS[self.ranking_kind].unit
        if self.in_points or self.low is None or self.high is None:
            return Units(self.in_points, unit=unit)
        return Units.fitting(False, self.high - self.low or abs(self.gap or 0), unit=unit)

    def __repr__(self) -> str:
        return f"<ClaimResult: {self.sentence}>"

    @property
    def headline(self) -> str:
        # Without these words, a line of a log would read as if it asserted the claim.
        aside = {"supported": "", "undecided": " (the data do not show it)", "refuted": " (shown to be false)"}[
            self.status
        ]
        return f"{self.status.capitalize()}: {self.claim}{aside}."

    @property
    def sentence(self) -> str:
        """The status, and the gap that it rests on."""
        sentences = [self.headline]
        if self.low is not None:
            units, words = self.units.around(self.low, self.high), WORDS[self.ranking_kind]
            against = f" over {self.rival}" if self.other is None else ""
            on = f" on {self.decided_on}" if self.decided_on != self.benchmark else ""
            size = f" on {self.n:,} {words.items}" if self.n else ""
            test = words.claim_test.format(test=self.test)
            look = f" at look {self.looks:,}" if self.looks else ""
            sentences.append(
                f"Its lead{against}{on} is {units.named(units.gap(self.gap))}{size}{look}, "
                f"{test} {percent(1 - self.alpha)} interval {units.interval(self.low, self.high)}."
            )
        if self.status == "undecided" and self.high is not None and self.high < -self.margin:
            sentences.append("Refuting it takes more, since any of several rivals or benchmarks could do so by luck.")
        if self.over_runs:
            sentences.append("It allows for variation between whole runs, such as seeds.")
            if self.status == "undecided":
                sentences.append("That costs power where seeds do not matter, and --lenses fixed leaves it out.")
        if self.passed and self.call == "depends":
            sentences.append("On the board the call depends on the items, but this claim holds however they fell.")
        if self.passed and self.call == "too_close":
            sentences.append(f"On the board the two are too close to call, and both are true: {self._why_both}.")
        return " ".join(filter(None, [*sentences, *self.caveats, self.reason, self.to_pass]))

    @property
    def _why_both(self) -> str:
        if (self.low or 0) <= 0:
            return "this asks only that the model is not much worse"
        return "this was asked in advance, while the board's call must allow for luck among all its pairs"
