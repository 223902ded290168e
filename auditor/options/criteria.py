"""The options that say which pairs are shown and how they are judged."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, get_args

from auditor.errors import OptionError
from auditor.options.values import (
    Names,
    check_levels,
    listed,
    number,
    one_of,
    whole_number,
    yes_or_no,
)
from auditor_stats.base.choices import Correction as Correction

FamilyChoice = Literal["board", "shown"]
LensName = Literal["fixed", "multiplicity", "cluster", "anytime"]
PairsChoice = Literal["adjacent", "all", "leader"]
LENS_NAMES: tuple[LensName, ...] = get_args(LensName)


@dataclass(frozen=True)
class Criteria:
    """The checked options that say which pairs are shown and how they are judged."""

    alpha: float = 0.05
    power: float = 0.8
    correction: Correction = "holm"
    family: FamilyChoice = "board"
    # None chooses every lens that applies.
    lenses: tuple[LensName, ...] | None = None
    min_gap: float | None = None
    seed: int = 0
    guard: bool = True
    top: int = 10
    pairs: PairsChoice = "adjacent"

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> "Criteria":
        given = {name: default if options.get(name) is None else options[name] for name, default in vars(cls()).items()}
        given["alpha"], given["power"] = check_levels(given["alpha"], given["power"])
        one_of("correction", given["correction"], get_args(Correction))
        one_of("family", given["family"], get_args(FamilyChoice))
        one_of("pairs", given["pairs"], get_args(PairsChoice))
        given["seed"] = whole_number("seed", given["seed"], least=0)
        given["top"] = whole_number("top", given["top"], least=0)
        if given["top"] == 1:
            raise OptionError("--top 1 shows no pair. Give 2 or more, or 0 for all models.")
        if given["min_gap"] is not None:
            given["min_gap"] = number("min_gap", given["min_gap"])
            if given["min_gap"] <= 0:
                raise OptionError("--min-gap must be above 0. It is in score units: 0.01 is one point.")
        given["guard"] = yes_or_no("guard", given["guard"])
        given["lenses"] = _lenses(given["lenses"])
        return cls(**given)


def _lenses(value: Names | None) -> tuple[LensName, ...] | None:
    chosen = {one_of("lenses", lens, LENS_NAMES) for lens in listed(value)}
    # The fixed lens is what tells fragile from unresolved, so it always takes part.
    return tuple(lens for lens in LENS_NAMES if lens in chosen or lens == "fixed") if chosen else None


Requirement = Literal["better", "not-worse"]
