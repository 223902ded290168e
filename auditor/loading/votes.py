"""From counted votes in DuckDB to a board."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from auditor.errors import DataError, InputError
from auditor.model.board import Board, about
from auditor.model.rounds import UNPLANNED, Rounds
from auditor.model.source import Source
from auditor.model.votes import Ballot, Votes
from auditor.options.read import ReadOptions, VoteOptions
from auditor.options.values import flag
from auditor_adapters.core.provenance import Notice, Provenance, Scoring, Voting
from auditor_adapters.core.scores import Scores
from auditor_adapters.support import limits
from auditor_adapters.support.names import count, one_meant, option, suggest
from auditor_adapters.support.sql import literal
from auditor_adapters.table.headers import POSITION
from auditor_adapters.table.votes.layout import LOSER, NO_SIDES
from auditor_stats.votes.matches import NO_CLUSTER, Matches

# These say how item scores are read or averaged.
FOR_ITEMS = ("missing", "average", "chance", "range", "group", "repeats", "match", "metric", "per", "reference")


def refuse_vote_options(reading: ReadOptions, where: str) -> None:
    if given := reading.given("count_column", *VoteOptions.declared()):
        raise InputError(f"{given[0]} is for votes, and {where} has item scores. Leave it out.")


def chosen_voting(own: Voting, scores: Scores, reading: ReadOptions, where: str) -> Voting:
    """A board's own rules, with what the options override."""
    given = reading.given(*FOR_ITEMS)
    if reading.lower_is_better:
        given.append(flag("lower_is_better"))
    if given:
        raise InputError(f"{given[0]} is for item scores, and {where} has votes. Leave it out.")
    control = reading.controls if reading.control else own.control
    for name in control:
        if name not in (*own.traits, POSITION):
            typed = name if name in reading.control else "style"
            raise InputError(
                f"{where} was made without {option('--control', typed)}, so it lacks those counts. "
                + suggest(typed, [*own.traits, POSITION])
            )
    anchor = own.anchor and (reading.rename.get(own.anchor[0], own.anchor[0]), own.anchor[1])
    if reading.anchor:
        anchor = one_meant(reading.anchor[0], scores.distinct("model"), "model", where), reading.anchor[1]
    voting = replace(own, control=control, ties=reading.ties or own.ties, anchor=anchor)
    if voting.ties == "drop" and reading.judged:
        raise InputError("A judge and people tie on different votes, so labels need the ties. Add --ties half.")
    return voting


def load_votes(scores: Scores, provenance: Provenance, voting: Voting, source: Source, reading: ReadOptions) -> Board:
    notices = [notice for notice in provenance.notices if reading.judged or notice.code != UNPLANNED]
    sided = not any(LOSER in origin.columns for origin in source.origins)
    if POSITION in voting.control and not sided:
        raise InputError(f"{source.name} {NO_SIDES}. Leave out --control position.")
    with scores.working(f"Arranging the votes of {source.name}"):
        found = [_votes(scores, name, own, voting, reading, source.name) for name, own in provenance.scoring.items()]
    notices += [about(votes.name, notice) for votes, said in found for notice in said]
    if not (boards := tuple(replace(votes, sided=sided) for votes, _ in found if votes.models)):
        raise InputError(f"{source.name} has no vote between two of the models that are left. Keep more of them.")
    rounds = None
    if reading.judged:
        labelled = max(own.matches.take(own.matches.labelled).votes for own in boards)
        planned = all(notice.code != UNPLANNED for notice in notices)
        rounds = Rounds(provenance.rounds, labelled, max(own.matches.votes for own in boards), planned, kind="votes")
        notices += rounds.cautions()
    return Board(source, (), "pairwise", tuple(notices), provenance.unread_names, rounds=rounds, votes=boards)


def _votes(
    scores: Scores, name: str, scoring: Scoring, voting: Voting, reading: ReadOptions, where: str
) -> tuple[Votes, list[Notice]]:
    own = f"scores where benchmark = {literal(name)}"
    scores.fetch(
        f"""create or replace table voted as select name, row_number() over (order by name) - 1 as number
        from (select distinct unnest([model, rival]) as name from (select distinct model, rival from {own})
            where model != rival)"""
    )
    models = tuple(model for (model,) in scores.fetch("select name from voted order by number"))
    limits.VOTED_MODELS.check(len(models), where)
    human = "coalesce(human, 'nan')" if reading.judged else "'nan'::double"
    traits = [f", coalesce(traits[{i + 1}], 0) as trait{i}" for i in range(len(voting.traits))]
    # In a fixed order, so that neither the files' order nor the threads change a last digit.
    columns = scores.connection.execute(
        f"""select coalesce(cluster::integer, {NO_CLUSTER}) as cluster, a.number::smallint as a,
            b.number::smallint as b, score::float as score, {human} as human {"".join(traits)},
            sum(votes)::double as votes
        from (from {own} and model != rival) join voted a on a.name = model join voted b on b.name = rival
        group by all order by all"""
    ).fetchnumpy()
    if any(np.ma.is_masked(column) for column in columns.values()):
        raise DataError(f"{where} has a vote that lacks its outcome or its count. Make it again from the table.")
    cluster, a, b = (np.asarray(columns.pop(name), dtype=np.intp) for name in ("cluster", "a", "b"))
    outcome, labels, *features, votes = (np.asarray(column, dtype=float) for column in columns.values())
    if not (np.isin(outcome, (0, 0.5, 1)).all() and (votes > 0).all() and np.isfinite(features).all()):
        raise DataError(f"{where} has a vote that is no win, tie or loss. Make it again from the table.")
    # Narrowing leaves gaps among the numbers.
    cluster[cluster >= 0] = np.unique(cluster[cluster >= 0], return_inverse=True)[1]
    matches = Matches(
        len(models), a, b, outcome, votes, labels, cluster, np.reshape(features, (len(features), len(a))).T
    )
    ballots = list(_unlabelled(scores, own, judged=reading.judged)) if reading.for_sheet else []
    [(joined,)] = scores.fetch(f"select sum(votes) from {own} and model = rival") if reading.rename else [(0,)]
    said = f"{count(joined or 0, 'vote is', 'votes are')} left out for being between models that --rename joins."
    votes_of = Votes(name, models, matches, scoring, voting, reading.judged, ballots)
    return votes_of, [Notice("self_votes", said)] if joined else []


def _unlabelled(scores: Scores, own: str, *, judged: bool) -> Iterator[Ballot]:
    rows = f"select model, item, score, facts from {own} and model != rival and (human is null or {not judged})"
    for model, item, outcome, facts in scores.fetch(f"{rows} order by item"):
        yield Ballot(model, item, outcome, dict(zip(scores.fact_names, facts or (), strict=False)))
