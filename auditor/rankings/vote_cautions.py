"""The warnings of a ranking by votes."""

from collections.abc import Iterator

import numpy as np

from auditor.model.votes import Votes
from auditor.options.criteria import Criteria
from auditor.rankings.cautions import few_clusters, named
from auditor.rankings.protocol import Ranking
from auditor.rankings.ratings import Ratings
from auditor_adapters.core.provenance import Notice
from auditor_adapters.support.names import count
from auditor_stats.base.least import MIN_ITEMS
from auditor_stats.votes.judged import randomness_p

UNLIKELY = 0.001
# A cluster is busy with this share of the votes, if that is also several times its due.
BUSY_SHARE, BUSY_TIMES = 0.1, 4


def evidence_name(votes: Votes) -> str:
    return "labelled votes" if votes.judged else "votes other than ties" if votes.voting.ties == "drop" else "votes"


def of_ratings(ranking: Ranking, ratings: Ratings, criteria: Criteria) -> Iterator[Notice]:
    votes, kind = ratings.votes, evidence_name(ratings.votes)
    if (few := ~ratings.testable).any():
        said = f"{count(int(few.sum()), 'model has', 'models have')} under {MIN_ITEMS} {kind}, too few for any test"
        leave = " That leaves every rank more open, and --exclude leaves a model out." if len(few) > 2 else ""
        yield Notice("few_votes", f"{said}: {named(ranking, few)}.{leave}")
    yield from _one_sided(ranking, ratings)
    yield from _fixed_sides(ranking, ratings)
    yield from few_clusters(ratings.clusters, ranking.cluster_noun, criteria)
    yield from _busy_cluster(ranking, ratings)
    if (anchor := votes.voting.anchor) and anchor[0] not in ranking.models:
        yield Notice("no_anchor", f"The anchor {anchor[0]} is not among these models, so their mean rating is 1,000.")
    if votes.judged and randomness_p(ratings.matches) < UNLIKELY:
        said = "The labelled votes do not look like a random choice, and the correction holds only for one."
        yield Notice("labels_not_random", f"{said} `auditor label` draws one.")


def _busy_cluster(ranking: Ranking, ratings: Ratings) -> Iterator[Notice]:
    if not ratings.clusters:
        return
    matches = ratings.matches
    share = np.bincount(matches.cluster + 1, matches.count)[1:].max() / matches.votes
    if share >= np.clip(BUSY_TIMES / ratings.clusters, BUSY_SHARE, 0.75):
        said = f"One of the {ratings.clusters:,} {ranking.cluster_noun} accounts for {share:.0%} of the votes"
        yield Notice("busy_cluster", f"{said}, and weighs that much in the ratings.")


def _one_sided(ranking: Ranking, ratings: Ratings) -> Iterator[Notice]:
    if not ratings.circle.any():
        return
    votes = ratings.trusted
    points = np.bincount(votes.a, votes.count * votes.outcome, votes.models)
    points = points + np.bincount(votes.b, votes.count * (1 - votes.outcome), votes.models)
    never_lost, never_won = points == ratings.evidence, points == 0
    cases = {
        "never lost or tied": never_lost,
        "never won or tied": never_won,
        "only ever won, or only ever lost, against the models outside a group": (ratings.circle > 0)
        & ~never_lost
        & ~never_won,
    }
    said = "; ".join(f"{named(ranking, marked)} {case}" for case, marked in cases.items() if marked.any())
    yield Notice(
        "one_sided",
        f"{said}{', by the labels' * ratings.votes.judged}. Such votes set no limit to a rating, so it is fitted with "
        "one imagined tie, and could lie much further out.",
    )


def _fixed_sides(ranking: Ranking, ratings: Ratings) -> Iterator[Notice]:
    """As in a test against a baseline. Names that were sorted leave no model in every vote."""
    matches = ratings.matches
    fixed = {name: side[0] for name, side in (("a", matches.a), ("b", matches.b)) if (side == side[0]).all()}
    if fixed and ratings.votes.sided and not ratings.votes.judged:
        side, model = next(iter(fixed.items()))
        yield Notice(
            "fixed_sides",
            f"{ranking.models[model]} is on side {side} of every vote. If it was always shown there, a taste for one "
            "side cannot be told from a lead.",
        )
