"""Ranking by votes: one pool of models, with Bradley-Terry ratings."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

import numpy as np

from auditor.model.coefficient import Coefficient
from auditor.model.votes import Votes
from auditor.options.criteria import Criteria
from auditor.output.columns import Columns
from auditor.rankings import vote_cautions
from auditor.rankings.order import rank_order
from auditor.rankings.protocol import Findings, PairTests, Ranking
from auditor.rankings.ratings import Ratings
from auditor.rankings.verdicts import only
from auditor.rankings.vote_gaps import VoteGaps
from auditor_adapters.core.provenance import Notice
from auditor_adapters.table.headers import POSITION
from auditor_stats.base.arrays import Floats, Ints
from auditor_stats.base.least import MIN_ITEMS
from auditor_stats.paired.intervals import UNBOUNDED, Interval, student
from auditor_stats.sequential.spending import Looks
from auditor_stats.votes.fit import NoFitError
from auditor_stats.votes.graph import pools, sides_vary


class VoteRanking(Ranking):
    """With `apart`, the board has other pools, whose ratings are on scales of their own."""

    kind, benchmarks, range, lower_is_better, in_points = "votes", (), None, False, False
    repeated_test = "spending"

    def __init__(self, votes: Votes, criteria: Criteria, looks: Looks | None = None, *, apart: bool = False) -> None:
        self.votes, self.criteria, self.looks, self.apart = votes, criteria, looks, apart
        self.ratings = ratings = Ratings(votes, guard=criteria.guard)
        self.name, self.models, self.items, self.scores = votes.name, votes.models, ratings.n, ratings.scores
        self.ties = votes.voting.ties
        self.test = "ppi-t" if votes.judged else "bradley-terry"
        # Voters have no names here.
        self.clusters, self.cluster_noun = ("",) * ratings.clusters, votes.scoring.cluster_noun

    def gaps(self, a: Ints, b: Ints) -> VoteGaps:
        return VoteGaps(self.ratings, a, b, self._judge_alone, self.level)

    def test_pairs(self, a: Ints, b: Ints) -> PairTests:
        gaps = self.gaps(a, b)
        return PairTests(gaps.p, gaps.gap, True, (a[:0], b[:0]))

    def score_interval(self, alpha: float) -> Interval:
        ratings = self.ratings
        se = np.where(ratings.se > 0, ratings.se * ratings.small_sample, np.nan)
        return student(self.scores, se, ratings.own_df, self.level(alpha), UNBOUNDED)

    def model_columns(self, alpha: float) -> Columns:
        ratings, (low, high) = self.ratings, self.score_interval(alpha)
        columns = {"n": ratings.own_n} | only(ratings.testable, {"se": ratings.se, "ci_low": low, "ci_high": high})
        if raw := self._judge_alone:
            columns |= {"n_labels": ratings.evidence, "raw_score": raw.scores, "raw_rank": _ranks(raw.scores)}
        if self.votes.voting.control:
            plain = Ratings(self._under(control=()), guard=self.criteria.guard).scores
            columns |= {"uncontrolled_score": plain, "uncontrolled_rank": _ranks(plain)}
        return columns

    def gap_variances(self) -> Callable[[Ints], Floats]:
        return lambda models: self.ratings.variance(models[:, None], models[None, :])

    def why_untested(self, *, any_evidence: bool, any_p: bool) -> str | None:
        return None

    def too_few(self, a: str, b: str) -> str:
        if few := [model for model in (a, b) if not self.ratings.testable[self.models.index(model)]]:
            kind = vote_cautions.evidence_name(self.votes)
            return f"{' and '.join(few)} {'has' if len(few) == 1 else 'have'} under {MIN_ITEMS} {kind}."
        return f"The votes give the gap between {a} and {b} no interval."

    def cautions(self, found: Findings, criteria: Criteria) -> Iterator[Notice]:
        yield from vote_cautions.of_ratings(self, self.ratings, criteria)
        if self._position_is_open and not self._with_position:
            said = "The side of an answer has an effect too large to measure, as when the first always wins."
            yield Notice("position_decides", f"{said} These ratings may show only who was put there more often.")

    def coefficients(self, alpha: float) -> list[Coefficient]:
        effects = list(self.ratings.effects(self.level(alpha)))
        if other := self._with_position:
            effects.append(replace(list(other.ratings.effects(self.level(alpha)))[-1], held=False))
        return effects

    def variants(self) -> Iterator[tuple[str, Ranking]]:
        voting, matches = self.votes.voting, self.votes.matches
        if not self.votes.judged and (matches.outcome == 0.5).any():
            other = self._under(ties="drop" if voting.ties == "half" else "half")
            # Without its ties a model may have met nobody.
            other = other.among(pools(Ratings.counted(other)) == 0)
            if len(other.models) > 1 and (ranking := self._variant(other)):
                yield "ties", ranking
        if self._with_position:
            yield POSITION, self._with_position
        if voting.control and (ranking := self._variant(self._under(control=()))):
            yield "control", ranking

    @cached_property
    def _position_is_open(self) -> bool:
        """People's labels have put a judge's taste for a side right already."""
        votes = self.votes
        is_open = votes.sided and not votes.judged and POSITION not in votes.voting.control
        return is_open and sides_vary(self.ratings.matches)

    @cached_property
    def _with_position(self) -> "VoteRanking | None":
        control = *self.votes.voting.control, POSITION
        return self._variant(self._under(control=control)) if self._position_is_open else None

    @cached_property
    def _judge_alone(self) -> Ratings | None:
        return Ratings(replace(self.votes, judged=False)) if self.votes.judged else None

    def _under(self, **rules: object) -> Votes:
        return replace(self.votes, voting=replace(self.votes.voting, **rules))  # type: ignore[arg-type]

    def _variant(self, votes: Votes) -> "VoteRanking | None":
        with suppress(NoFitError):
            return VoteRanking(votes, self.criteria, self.looks, apart=self.apart)
        return None


def _ranks(scores: Floats) -> Ints:
    return np.argsort(rank_order(scores, False)) + 1
