"""The change from the old model to the new on some rankings, tested as one family."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from auditor.analyses.diff.records import Outcome
from auditor.options.criteria import Criteria
from auditor.rankings.lenses import RUNS
from auditor.rankings.protocol import Gaps, Pairs, Ranking
from auditor_stats.corrections.multiplicity import Family
from auditor_stats.paired.intervals import reconciled
from auditor_stats.sequential.spending import Looks


@dataclass(frozen=True)
class Contrast:
    """The two models on one ranking. Its `gaps` are the lead of the new one."""

    ranking: Ranking
    old: str
    new: str

    @property
    def pair(self) -> Pairs:
        return np.array([self.ranking.models.index(self.new)]), np.array([self.ranking.models.index(self.old)])

    @cached_property
    def gaps(self) -> Gaps:
        return self.ranking.gaps(*self.pair)

    @property
    def lacks(self) -> tuple[int, int]:
        """How many of the other's items the old model lacks, and how many the new one does."""
        new_lacks, old_lacks = self.gaps.lacking()
        return int(old_lacks[0]), int(new_lacks[0])

    def by_cluster(self) -> list["Contrast"]:
        return [
            Contrast(own, self.old, self.new) for own in self.ranking.cluster_rankings(*map(int, np.ravel(self.pair)))
        ]


class Tested(NamedTuple):
    """All but `gap` are NaN on too few items. `unreconciled_high` is `high` before it is fitted to the test."""

    gap: float
    low: float
    high: float
    p: float
    adjusted: float
    outcome: Outcome
    over_runs: bool
    unreconciled_high: float

    def is_worse_by(self, margin: float) -> bool:
        return self.outcome == "worse" and (not margin or self.high < -margin)


def tested(family: Sequence[Gaps], criteria: Criteria, looks: Looks | None = None) -> list[Tested]:
    """Holm's correction decides. The intervals are Bonferroni's, and exclude zero exactly where Holm's test rejects."""
    counts = RUNS.counts(criteria.lenses, None)
    over_runs = [counts and bool(gaps.runs_differ[0]) for gaps in family]
    p = np.array([(gaps.runs_p if runs else gaps.p)[0] for gaps, runs in zip(family, over_runs, strict=True)])
    holm = Family.of(p, "holm", criteria.alpha, looks)
    adjusted, level = holm.adjusted(p), criteria.alpha / max(holm.size, 1)
    level = looks.level(level) if looks else level
    gap, differs = np.array([gaps.gap[0] for gaps in family]), adjusted <= criteria.alpha
    ends = np.reshape([gaps.claim_interval(level, "fixed", over_runs=counts) for gaps in family], (-1, 2)).T
    low, high = np.where(np.isnan(p), np.nan, reconciled((ends[0], ends[1]), gap, p, level, differs))
    outcome = np.where(differs, np.where(gap < 0, "worse", "better"), "too_close")
    columns = gap, low, high, p, adjusted, outcome, np.array(over_runs), np.where(np.isnan(p), np.nan, ends[1])
    return list(map(Tested, *(column.tolist() for column in columns)))
