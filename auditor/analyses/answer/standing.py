"""One ranking as a reader is told of it: its models, and the call on each lead."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Protocol

from auditor.model.kinds import ITEMS, Words
from auditor.output.numbers import Units
from auditor.rankings.calls import BEATS, Call, call_words
from auditor.rankings.lenses import RUNS, Lens


class Placed(Protocol):
    """A model's row in an audit or a comparison."""

    @property
    def model(self) -> str: ...
    @property
    def score(self) -> float: ...
    @property
    def ci_low(self) -> float | None: ...
    @property
    def ci_high(self) -> float | None: ...
    @property
    def rank(self) -> int: ...
    @property
    def shared_rank(self) -> int: ...
    @property
    def tier(self) -> int: ...
    @property
    def rank_low(self) -> int | None: ...
    @property
    def rank_high(self) -> int | None: ...
    @property
    def raw_score(self) -> float | None: ...
    @property
    def raw_rank(self) -> int | None: ...
    @property
    def far_from_published(self) -> bool: ...
    @property
    def run_scores(self) -> tuple[float, ...] | None: ...


class Lead(NamedTuple):
    """Of the model at rank `above` over the one at `below`. `needed` is the items, or the labels, as text."""

    above: int
    below: int
    gap: float | None
    call: Call
    varies: tuple[Lens, ...]
    needed: str = ""
    # It depends on the items, but only whether it is narrow or real.
    not_luck: bool = False

    @property
    def beats(self) -> bool:
        return self.call in BEATS or self.not_luck


@dataclass(frozen=True)
class Standing:
    """`models` are those shown, and `every_model` runs from first to last. `noun` names the clusters, if there are any.

    `pairs` is how many were corrected for. `neighbours` says that the leads are those of each model over the next.
    """

    name: str | None
    models: Sequence[Placed]
    every_model: Sequence[Placed]
    leads: Sequence[Lead]
    best_set: Sequence[str]
    units: Units
    pairs: int
    noun: str | None = None
    neighbours: bool = True
    kind: str = "model"
    words: Words = ITEMS
    # Where the board shows its scores rescaled for guessing, those of the models that are shown.
    rescaled: Sequence[float | None] = ()

    @property
    def judged(self) -> bool:
        return self.every_model[0].raw_score is not None

    @cached_property
    def first_lead(self) -> Lead | None:
        return next((lead for lead in self.leads if lead[:2] == (1, 2)), None)

    @property
    def first_is_settled(self) -> bool:
        """Not where the lead may be the luck of the runs."""
        lead = self.first_lead
        return self.every_model[0].rank_high == 1 and (lead is None or (lead.beats and RUNS not in lead.varies))

    @property
    def tested(self) -> bool:
        return any(lead.call != "too_few_items" for lead in self.leads)

    @property
    def untested(self) -> list[str]:
        """The models that could be the best only because they have too little evidence for an interval."""
        lacking = [model.model for model in self.every_model if model.ci_low is None and model.ci_high is None]
        anywhere = {
            model.model for model in self.every_model if (model.rank_low, model.rank_high) == (1, len(self.every_model))
        }
        found = [model for model in lacking if model in anywhere and model in self.best_set]
        return found if len(self.every_model) - len(lacking) > 1 else []

    @property
    def beaten_contenders(self) -> list[str]:
        """The models that are beaten in these runs, yet could be the best, since only that allows for other runs."""
        if not self.tested or not any(model.run_scores for model in self.every_model):
            return []
        return [model.model for model in self.every_model if model.model in self.best_set and (model.rank_low or 1) > 1]

    def name_at(self, rank: int) -> str:
        return self.every_model[rank - 1].model

    def call_words(self, lead: Lead) -> str:
        if lead.not_luck:
            return "depends +"
        return call_words(lead.call, lead.varies, self.noun or "clusters", self.words)

    def rank_text(self, model: Placed) -> str:
        following = self.every_model[model.shared_rank : model.shared_rank + 1]
        tied = any(other.shared_rank == model.shared_rank for other in following)
        return f"{'=' * tied}{model.shared_rank:,}"
