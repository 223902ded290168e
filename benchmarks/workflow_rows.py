"""What the simulations of whole workflows share: a row of their table, and real boards tilted to a known truth."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp, softmax

from auditor_stats.base.arrays import Floats

MOST_FALSE = 0.075


@dataclass(frozen=True)
class Rate:
    hits: int
    trials: int

    @classmethod
    def of(cls, outcomes: object) -> "Rate":
        return cls(int(np.sum(np.asarray(outcomes))), int(np.size(np.asarray(outcomes))))

    @property
    def share(self) -> float:
        return self.hits / self.trials

    def __str__(self) -> str:
        """With one Monte Carlo standard error."""
        return f"{self.share:.1%} ± {100 * math.sqrt(self.share * (1 - self.share) / self.trials):.1f}"


@dataclass(frozen=True)
class Row:
    """A row that is only `for_contrast` shows what the product advises against, and is not held to the target."""

    workflow: str
    data: str
    false: Rate
    power: Rate | None = None
    remark: str = ""
    for_contrast: bool = False
    most_false: float = MOST_FALSE

    @property
    def misses(self) -> bool:
        return not self.for_contrast and self.false.share > self.most_false


def tilted(differences: Floats, gaps: Floats | float = 0.0) -> Floats:
    """The items' chances, proportional to exp(t·d), under which each row of differences has exactly this mean.

    They keep the real skew and ties, which simulated scores lack.
    """
    centred = np.atleast_2d(differences) - np.reshape(gaps, (-1, 1))
    centred = centred / centred.std(axis=1, keepdims=True)
    found = minimize(
        lambda t: (logsumexp(t @ centred), centred @ softmax(t @ centred)),
        np.zeros(len(centred)),
        jac=True,
        options={"gtol": 1e-9},
    )
    chances = softmax(found.x @ centred)
    if np.abs(centred @ chances).max() > 1e-6:
        raise ValueError("No weights give these items such gaps.")
    return np.asarray(chances)
