"""The rankings of a board of votes: one for each pool of models that votes join."""

from dataclasses import replace
from itertools import compress

import numpy as np

from auditor.errors import InputError
from auditor.model.board import Board, about
from auditor.model.votes import Votes
from auditor.options.criteria import Criteria
from auditor.rankings.protocol import Ranking
from auditor.rankings.ratings import Ratings
from auditor.rankings.votes import VoteRanking
from auditor_adapters.core.provenance import Notice
from auditor_adapters.support.names import listing
from auditor_adapters.table.headers import POSITION
from auditor_stats.votes.fit import NoFitError
from auditor_stats.votes.graph import pools, sides_vary
from auditor_stats.votes.judged import by_people

MOST_POOLS = 50


def vote_rankings(board: Board, criteria: Criteria) -> tuple[list[Ranking], list[Notice]]:
    where, looks = board.source.name, board.rounds.looks if board.rounds else None
    rankings, notices = list[Ranking](), list[Notice]()
    for votes in board.votes:
        found, said = _pools(votes, where)
        notices += [about(votes.name, notice) for notice in said]
        for pool in found:
            pool, said = _without_idle_controls(pool)
            notices += [about(pool.name, notice) for notice in said]
            control = pool.voting.control
            if POSITION in control and not sides_vary(Ratings.counted(pool)):
                raise InputError(
                    f"{where}: the models' names decide their sides, so a side's advantage cannot be told from a "
                    "lead. If the order was shuffled, write in each row the model that was shown first as model_a, the "
                    "other as model_b, and the winner's name as winner. Otherwise leave out --control position."
                )
            try:
                rankings.append(VoteRanking(pool, criteria, looks, apart=len(found) > 1))
            except NoFitError:
                if not control:
                    raise InputError(f"{where} has gaps too large to fit. Narrow it with --models.") from None
                raise InputError(
                    f"{where}: the effect of {listing(control, last='or')} cannot be measured. It never varies, or "
                    "goes wholly with the models or another control, or decides every vote. Narrow --control."
                ) from None
    if not rankings:
        raise InputError(f"{where} has only ties, so --ties drop leaves no vote. Leave it out.")
    return rankings, notices


def _without_idle_controls(votes: Votes) -> tuple[Votes, list[Notice]]:
    """One count of several, such as bold text, may never vary. If none does, the fit says so."""
    voting, features = votes.voting, Ratings.counted(votes).features
    idle = [name for name in voting.control if name != POSITION and not np.ptp(features[:, voting.traits.index(name)])]
    if not idle or len(idle) == len(voting.control):
        return votes, []
    kept = replace(voting, control=tuple(name for name in voting.control if name not in idle))
    said = f"Not held equal, since the two sides compare alike in every vote: {listing(idle)}."
    return replace(votes, voting=kept), [Notice("idle_controls", said)]


def _pools(votes: Votes, where: str) -> tuple[list[Votes], list[Notice]]:
    """Where people correct a judge, only their votes join two models."""
    pool = pools(by_people(votes.matches) if votes.judged else Ratings.counted(votes))
    sizes, notices = np.bincount(pool), []
    if (alone := sizes[pool] == 1).any():
        names = listing(compress(votes.models, alone), 3)
        if votes.judged:
            notices.append(Notice("unlabelled_models", f"Left out with their votes, since none has a label: {names}."))
        else:
            notices.append(Notice("only_ties", f"Left out, since all their votes are ties: {names}."))
    if (number := int((sizes > 1).sum())) > MOST_POOLS:
        raise InputError(
            f"{where} has {number:,} pools of models that never met. Check that the two columns hold the models' "
            "names, or narrow it with --models."
        )
    found = [votes.among(pool == i) for i in range(number)]
    if number < 2:
        return found, notices
    members = "; ".join(listing(own.models, 3) for own in found[:3]) + "; and more" * (number > 3)
    joins = "labelled vote" if votes.judged else "vote"
    said = f"No {joins} joins these {number:,} pools, so each is ranked alone and their ratings cannot be compared"
    named = [replace(own, name=f"{votes.name}, pool {i}".removeprefix(", ")) for i, own in enumerate(found, 1)]
    return named, [*notices, Notice("pools", f"{said}: {members}.")]
