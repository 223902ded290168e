"""The options that say which pairs are shown and how they are judged."""

from dataclasses import dataclass
from typing import Any, Literal, get_args

from auditor.errors import OptionError
from auditor.options.amounts import amount
from auditor.options.declaration import Options, choice, option, path, repeatable, switch, text, whole_number
from auditor.options.values import Names, PathLike, listed, number, one_of
from auditor_stats.base.choices import ClusterSize, Correction

Failure = Literal["worse"]
FamilyChoice = Literal["board", "shown"]
LensName = Literal["fixed", "multiplicity", "cluster", "anytime", "runs"]
PairsChoice = Literal["adjacent", "all", "leader"]
Requirement = Literal["better", "not-worse"]
LENS_NAMES: tuple[LensName, ...] = get_args(LensName)


def _alpha(name: str, value: Any) -> float:
    if not 0 < number(name, value) <= 0.5:
        raise OptionError(f"--alpha must be above 0 and at most 0.5, such as 0.05, not {value:g}.")
    return float(value)


def _power(name: str, value: Any) -> float:
    # Below one half, a gap could count as resolved without being significant.
    if not 0.5 <= number(name, value) < 1:
        raise OptionError(f"--power must be at least 0.5 and below 1, such as 0.8, not {value:g}.")
    return float(value)


def _lenses(name: str, value: Names) -> tuple[LensName, ...] | None:
    """None chooses every lens that applies."""
    chosen = {one_of(name, lens, LENS_NAMES) for lens in listed(value)}
    # The fixed lens is what tells fragile from unresolved, so it always takes part.
    return tuple(lens for lens in LENS_NAMES if lens in chosen or lens == "fixed") if chosen else None


@dataclass(frozen=True)
class InferenceOptions(Options):
    """What an audit and a comparison share."""

    alpha: float = option("The two-sided false-positive rate.", _alpha, 0.05, kind=float)
    seed: int = whole_number("For resampling and random draws.", 0, least=0)
    guard: bool = switch("Allow for rare scores and judge errors that were not seen.", True, "--no-guard")
    top: int = whole_number("How many models to show; 0 for all.", 10, least=0)

    def __post_init__(self) -> None:
        if self.top == 1:
            raise OptionError("--top 1 shows no pair. Give 2 or more, or 0 for all models.")


@dataclass(frozen=True)
class Criteria(InferenceOptions):
    power: float = option("The chance of finding a real gap.", _power, 0.8, kind=float)
    correction: Correction = choice(Correction, "The correction for many pairs.", "holm")
    family: FamilyChoice = choice(FamilyChoice, "Correct for all pairs of the board, or those shown.", "board")
    lenses: tuple[LensName, ...] | None = repeatable(
        "NAMES", f"The lenses of the verdict: {', '.join(LENS_NAMES)}.", _lenses
    )
    min_gap: float | None = option("The smallest gap that matters, such as 1pt.", amount, metavar="GAP")
    pairs: PairsChoice = choice(PairsChoice, "Which pairs of the models to show.", "adjacent")
    cluster_size: ClusterSize = choice(
        ClusterSize, "The size in the design effect: weighted by items, or the paper's mean.", "weighted"
    )


@dataclass(frozen=True)
class Gate(Options):
    require: Requirement | None = choice(
        Requirement, "Exit 3 unless the data show A to be better than B, or not worse."
    )
    margin: float | None = option("For not-worse: how much worse is too much, such as 1pt.", amount, metavar="GAP")

    def __post_init__(self) -> None:
        if (self.margin is not None) != (self.require == "not-worse"):
            raise OptionError("--require not-worse, and only that, needs a --margin, such as 1pt.")


@dataclass(frozen=True)
class DiffGate(Options):
    fail_if: Failure | None = choice(Failure, "Exit 3 if some benchmark is shown to be worse.")
    require: Requirement | None = choice(Requirement, "Exit 3 unless NEW is shown to be better, or not worse.")
    margin: float | None = option("How much worse is too much, such as 1pt.", amount, metavar="GAP")
    order: PathLike | None = path("FILE", "Decide --require from the start of this order, or exit 4 for more items.")

    def __post_init__(self) -> None:
        if self.fail_if and self.require:
            raise OptionError("Give one gate: --fail-if, or the stricter --require.")
        if self.order is not None and not self.require:
            raise OptionError("--order needs a question to decide. Add --require better, or --require not-worse.")
        if self.require == "not-worse" and self.margin is None:
            raise OptionError("--require not-worse needs a --margin, such as 1pt.")
        if self.margin is not None and self.require == "better":
            raise OptionError("--require better takes no --margin. Leave it out, or use --require not-worse.")


@dataclass(frozen=True)
class Subject(Options):
    focus: str | None = text("MODEL", "Say where one model stands: is it the best, and whom does it beat?")
