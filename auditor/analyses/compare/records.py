"""The rows and parts of a comparison. `docs/output.md` explains every field."""

from dataclasses import dataclass, field
from typing import Literal

from auditor.rankings.calls import Call
from auditor_stats.base.records import Methods, Omnibus, finite

BAND_LEVELS = (0.68, 0.90, 0.95, 0.99)
JudgeAlone = Literal["reversed", "overstated", "unconfirmed", "missed"]


@dataclass(frozen=True, slots=True)
class ComparedModel:
    """With human labels the figures are corrected, and those that start with `raw` are the judge's alone."""

    benchmark: str | None
    level: str | None
    model: str
    rank: int
    score: float
    n: int
    ci_low: float | None
    ci_high: float | None
    rank_low: int | None
    rank_high: int | None
    run_variance: float | None
    stability: float | None
    n_labels: int | None
    raw_rank: int | None
    raw_score: float | None
    raw_ci_low: float | None
    raw_ci_high: float | None
    far_from_published: bool = False
    tier: int = 1
    shared_rank: int = 1
    run_scores: tuple[float, ...] | None = None


@dataclass(frozen=True, slots=True)
class ComparedPair:
    """`a` ranks above `b`, and the gap is its lead. The intervals of all pairs hold at once."""

    benchmark: str | None
    level: str | None
    a: str
    b: str
    n: int
    gap: float
    se: float | None
    ci_low: float | None
    ci_high: float | None
    p_value: float | None
    p_adjusted: float | None
    effect_size: float | None
    effect_name: str | None
    differs: bool | None
    reversed: bool
    rank_a: int
    rank_b: int
    n_labels: int | None
    raw_gap: float | None
    raw_ci_low: float | None
    raw_ci_high: float | None
    raw_p_adjusted: float | None
    raw_differs: bool | None
    judge_alone: JudgeAlone | None
    a_far_from_published: bool = False
    b_far_from_published: bool = False
    call: Call = "too_few_items"
    cluster_resolved: bool | None = None
    runs_resolved: bool | None = None


@dataclass(frozen=True, slots=True)
class Band:
    """One of the nested intervals of a model's score or, with `other`, of its lead. `raw` is the judge alone."""

    benchmark: str | None
    model: str
    other: str | None
    raw: bool
    level: float
    estimate: float | None
    low: float | None
    high: float | None

    @classmethod
    def of(
        cls, benchmark: str | None, model: str, other: str | None, raw: bool, level: float, *figures: float | None
    ) -> "Band":
        estimate, low, high = (None if x is None else finite(x) for x in figures)
        return cls(benchmark, model, other, raw, level, estimate, low, high)


@dataclass(frozen=True)
class JudgeCounts:
    """On how many of all pairs the judge alone would have misled, in each way."""

    reversed: int
    overstated: int
    missed: int
    unconfirmed: int


@dataclass(frozen=True)
class Part:
    """One comparison, of `compared` models with `differing` pairs, shown or not."""

    level: str | None
    compared: int
    differing: int | None
    contenders: tuple[str, ...]
    judge_alone: JudgeCounts | None
    methods: Methods
    models: tuple[ComparedModel, ...]
    pairs: tuple[ComparedPair, ...]
    omnibus: Omnibus | None
    best_set: tuple[str, ...] = field(default=(), kw_only=True)
    # For its sentences: also the models that are not shown, and what the clusters are called, if there are any.
    every_model: tuple[ComparedModel, ...] = field(default=(), repr=False, compare=False, kw_only=True)
    cluster_noun: str | None = field(default=None, repr=False, compare=False, kw_only=True)

    @property
    def judged(self) -> bool:
        """Whether human labels correct its scores."""
        return self.models[0].raw_score is not None


@dataclass(frozen=True)
class Factor:
    """A second factor. In `levels`, the rows' `model`, `a` and `b` are its levels."""

    column: str
    within: tuple[Part, ...]
    levels: Part
    interaction: Omnibus | None


@dataclass(frozen=True)
class ParetoModel:
    model: str
    score: float
    second: float
    on_front: bool
    front_share: float | None
    standing: Literal["front", "dominated", "undecided"]
    dominated_by: tuple[str, ...]


@dataclass(frozen=True)
class Pareto:
    column: str
    lower_is_better: bool
    models: tuple[ParetoModel, ...]


@dataclass(frozen=True)
class CompareSettings:
    alpha: float
    range: tuple[float, float] | None
    lower_is_better: bool
    paired: bool
    guard: bool
    p_values: bool
    seed: int
    top: int
    pairs: str | None
