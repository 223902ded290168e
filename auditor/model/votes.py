"""A benchmark of votes, on which models meet in pairs and share no items."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress
from typing import NamedTuple

from auditor_adapters.core.provenance import Scoring, Voting
from auditor_stats.base.arrays import Bools
from auditor_stats.votes.matches import Matches


class Ballot(NamedTuple):
    """One vote, as a label sheet needs it."""

    model: str
    item: str
    outcome: float
    texts: Mapping[str, str]


@dataclass(frozen=True)
class Votes:
    """Models are in the order of their names. The features of `matches` are the `traits` of `voting`.

    `unlabelled` is filled only for a label sheet. Unless `sided`, it is not known who was shown on which side.
    """

    name: str
    models: tuple[str, ...]
    matches: Matches
    scoring: Scoring
    voting: Voting
    judged: bool = False
    unlabelled: Sequence[Ballot] = field(default=(), repr=False)
    sided: bool = True

    def among(self, kept: Bools) -> "Votes":
        return replace(self, models=tuple(compress(self.models, kept)), matches=self.matches.among(kept))
