"""The parts of a diff. Their fields are the keys of its JSON."""

from dataclasses import dataclass
from typing import Literal

from auditor.analyses.audit.records import ClaimStatus
from auditor.options.criteria import LensName
from auditor.options.read import Missing

Outcome = Literal["worse", "better", "too_close"]
ItemOutcome = Literal["broken", "fixed", "unsteady"]
Rule = Literal["fail-if worse", "require better", "require not-worse"]


@dataclass(frozen=True)
class Change:
    """One benchmark or one cluster, on the `n` items that both runs have. `change` is positive when new is better.

    The interval and `p_adjusted` are corrected for the other rows of its kind, and are None on too few items.
    A benchmark is `worse_here` if it is worse on these very runs, and too close only since runs vary.
    """

    benchmark: str | None
    cluster: str | None
    n: int
    old: float | None
    new: float | None
    change: float | None
    ci_low: float | None
    ci_high: float | None
    p_value: float | None
    p_adjusted: float | None
    broken: int | None
    fixed: int | None
    outcome: Outcome
    unsteady: int | None
    by_chance: float | None
    old_lacks: int
    new_lacks: int
    over_runs: bool
    in_points: bool
    metric: str | None = None
    metric_detail: str | None = None
    n_labels: int | None = None
    lower_is_better: bool = False
    worse_here: bool = False


@dataclass(frozen=True)
class ChangedItem:
    """A row of --changed. With repeated runs the scores are means."""

    benchmark: str | None
    cluster: str | None
    item: str
    outcome: ItemOutcome
    old: float
    new: float
    question: str
    target: str
    old_answer: str
    new_answer: str


@dataclass(frozen=True)
class Difference:
    """A setting that differs between the runs. `benchmarks` is empty where that holds on all of them."""

    setting: str
    old: str | None
    new: str | None
    benchmarks: tuple[str, ...]


@dataclass(frozen=True)
class DiffSettings:
    alpha: float
    lenses: tuple[LensName, ...] | None
    missing: Missing


@dataclass(frozen=True)
class GateResult:
    """`status` is that of the claim that new is better, or not worse by `margin`. Only `passed` decides."""

    rule: Rule
    margin: float
    status: ClaimStatus
    passed: bool
    sentence: str
