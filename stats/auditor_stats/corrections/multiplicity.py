"""Corrections for testing many pairs, and the rank intervals that follow from them."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from auditor_stats.base.arrays import Floats, Ints
from auditor_stats.base.choices import Correction
from auditor_stats.sequential.spending import Looks


@dataclass(frozen=True)
class Family:
    """Tests that are corrected together. Its methods take p-values of its own members.

    With `looks`, those are the latest look's, and the correction also allows for the other looks.
    """

    correction: Correction
    alpha: float
    sorted_p: Floats
    sorted_adjusted: Floats
    looks: Looks | None = None

    @classmethod
    def of(cls, p_values: Floats, correction: Correction, alpha: float, looks: Looks | None = None) -> "Family":
        """Correct these p-values. NaN marks a pair that was not tested, which leaves the family."""
        size = len(p_values) - np.count_nonzero(np.isnan(p_values))
        ordered = np.sort(p_values)[:size]
        p = looks.repeated_p(ordered) if looks else ordered
        if correction == "holm":
            adjusted = np.arange(size, 0, -1, dtype=float)
            adjusted *= p
            np.maximum.accumulate(adjusted, out=adjusted)
        elif correction == "bh":
            adjusted = np.minimum.accumulate((p * size / np.arange(1, size + 1))[::-1])[::-1]
        else:
            adjusted = p * size
        return cls(correction, alpha, ordered, np.minimum(adjusted, 1, out=adjusted), looks)

    @property
    def size(self) -> int:
        return len(self.sorted_p)

    @property
    def rejections(self) -> int:
        return int(np.searchsorted(self.sorted_adjusted, self.alpha, side="right"))

    @property
    def largest_rejected(self) -> float:
        """A member is rejected when its p-value is at most this."""
        return float(self.sorted_p[self.rejections - 1]) if self.rejections else -np.inf

    def adjusted(self, p: Floats) -> Floats:
        if not self.size:
            return np.full_like(p, np.nan)
        place = np.minimum(np.searchsorted(self.sorted_p, p), self.size - 1)
        return np.where(np.isnan(p), np.nan, self.sorted_adjusted[place])

    def level(self, p: Floats) -> Floats:
        """The level α′ at which the procedure tests each member."""
        shares = self._shares(p)
        return np.array([self.looks.level(share) for share in shares]) if self.looks else shares

    def _shares(self, p: Floats) -> Floats:
        size = max(self.size, 1)
        if self.correction == "holm":
            # Ties share the lowest place, also where rounding has parted them.
            ahead = np.searchsorted(self.sorted_p, p * (1 - 1e-9))
            return np.asarray(self.alpha / np.maximum(size - np.minimum(ahead, self.rejections), 1))
        return np.full_like(p, self.alpha * (max(self.rejections, 1) if self.correction == "bh" else 1) / size)


def rank_intervals(models: int, findings: Iterable[tuple[Ints, Ints]]) -> tuple[Ints, Ints]:
    """Each model's best and worst possible rank, from blocks of (winners, losers) of significant pairs."""
    best, worst = np.ones(models, dtype=np.intp), np.full(models, models, dtype=np.intp)
    for winners, losers in findings:
        best += np.bincount(losers, minlength=models)
        worst -= np.bincount(winners, minlength=models)
    return best, worst
