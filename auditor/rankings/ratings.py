"""The ratings of one pool of votes under its board's rules, in rating points."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from auditor.model.coefficient import Coefficient
from auditor.model.votes import Votes
from auditor_adapters.table.headers import POSITION
from auditor_stats.base.arrays import Bools, Floats, Ints
from auditor_stats.base.least import MIN_ITEMS
from auditor_stats.paired.intervals import UNBOUNDED, student
from auditor_stats.paired.significance import t_test
from auditor_stats.votes.clusters import Clustered
from auditor_stats.votes.fit import MEAN_RATING, POINTS, NoFitError, direct_equivalent, fit_votes, gap_variance
from auditor_stats.votes.graph import circles
from auditor_stats.votes.judged import by_people, fit_corrected
from auditor_stats.votes.matches import TIE, Matches


class Ratings:
    """`trusted` are the votes that the ratings stand for: the people's, where they correct a judge."""

    def __init__(self, votes: Votes, *, guard: bool = True) -> None:
        self.votes, voting, counted = votes, votes.voting, self.counted(votes)
        features = [_feature(counted, voting.traits, name) for name in voting.control]
        self.matches = matches = replace(counted, features=np.reshape(features, (len(features), len(counted.a))).T)
        self.trusted = by_people(matches) if votes.judged else matches
        self.fit = fit_corrected(matches, guard=guard) if votes.judged else fit_votes(matches)
        self.n, self.own_n = matches.votes, matches.by_model(matches.count)
        self.evidence = self.trusted.by_model(self.trusted.count)
        self.circle = circles(self.trusted)
        # A rating with no limit would move all the others.
        in_centre = self.circle == 0 if (self.circle == 0).sum() > 1 else np.ones(matches.models, dtype=bool)
        self._centre, strengths = in_centre / in_centre.sum(), self.fit.parameters[: matches.models]
        self.scores = MEAN_RATING + POINTS * np.round(strengths - self._centre @ strengths, 12)
        if voting.anchor and voting.anchor[0] in votes.models:
            self.scores += voting.anchor[1] - self.scores[votes.models.index(voting.anchor[0])]
        self.df = max(self.trusted.votes - len(self.fit.parameters) + 1, 1)
        # What MacKinnon and White call HC1, since a fit leaves its own residuals too small.
        self.small_sample = np.sqrt(self.trusted.votes / self.df)

    @staticmethod
    def counted(votes: Votes) -> Matches:
        return votes.matches.take(votes.matches.outcome != TIE) if votes.voting.ties == "drop" else votes.matches

    @property
    def testable(self) -> Bools:
        return self.evidence >= MIN_ITEMS

    @property
    def own_df(self) -> Floats:
        return np.clip(self.evidence - 1, 1, self.df)

    @cached_property
    def se(self) -> Floats:
        """Of each rating's distance from the mean rating."""
        covariance = self.fit.covariance[: self.matches.models, : self.matches.models]
        variance = np.diag(covariance) - 2 * covariance @ self._centre + self._centre @ covariance @ self._centre
        return POINTS * np.sqrt(np.where(variance > 1e-14, variance, 0))

    def variance(self, a: Ints, b: Ints) -> Floats:
        return POINTS**2 * gap_variance(self.fit.covariance, a, b)

    def gap_df(self, a: Ints, b: Ints) -> Floats:
        """Welch's, for two means of as many votes as the models have."""
        shares, freedom = 1 / self.evidence, self.own_df
        return np.minimum(
            (shares[a] + shares[b]) ** 2 / (shares[a] ** 2 / freedom[a] + shares[b] ** 2 / freedom[b]), self.df
        )

    @cached_property
    def clusters(self) -> int:
        found = np.count_nonzero(np.bincount(self.matches.cluster[self.matches.cluster >= 0]))
        return int(found) if found > 1 else 0

    @cached_property
    def clustered(self) -> Clustered | None:
        return Clustered.of(self.fit) if self.clusters else None

    @cached_property
    def design(self) -> Floats:
        return direct_equivalent(self.trusted)

    @cached_property
    def direct(self) -> tuple[Floats, Floats]:
        """As [a, b], a's wins over b and their ties, also where the ratings leave ties out."""
        met = by_people(self.votes.matches) if self.votes.judged else self.votes.matches
        points = (met.outcome == 1, met.outcome == 0, (met.outcome > 0) & (met.outcome < 1))
        won, lost, tied = (met.by_sides(met.count * own) for own in points)
        return won + lost.T, tied + tied.T

    def effects(self, alpha: float) -> Iterator[Coefficient]:
        for place, name in enumerate(self.votes.voting.control, self.matches.models):
            value, se = self.fit.parameters[place], np.sqrt(self.fit.covariance[place, place])
            low, high = student(value, se * self.small_sample, np.array(self.df), alpha, UNBOUNDED)
            effect = Coefficient(
                name, float(value), float(se), float(low), float(high), POINTS * float(value), held=True
            )
            if self.clustered:
                error, df = np.sqrt(self.clustered.covariance[place, place]), np.array(self.clustered.clusters - 1)
                p = t_test(value, np.maximum(error, se * self.small_sample), df)
                effect = replace(effect, cluster_se=float(error), cluster_p_value=float(p))
            yield effect


def _feature(matches: Matches, traits: tuple[str, ...], name: str) -> Floats:
    """In standard deviations. Arena also centres it, which is harmless only where the sides were shuffled.

    Where one model is always side a and longer, the ratings would be those at its usual extra length.
    """
    if name == POSITION:
        return np.ones(len(matches.a))
    ratio, shares = matches.features[:, traits.index(name)], matches.count / matches.count.sum()
    mean = shares @ ratio
    if (spread := np.sqrt(shares @ (ratio - mean) ** 2)) < 1e-12:
        raise NoFitError
    shuffled = abs(mean) <= 3 * spread / np.sqrt(matches.votes)
    return np.asarray((ratio - mean * shuffled) / spread)
