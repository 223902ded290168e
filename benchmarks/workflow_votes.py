"""Boards of votes: how often a gap's interval misses, and how often equal models are told apart.

Votes are drawn from real arenas, whose fit on all their votes is then the truth.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import duckdb
import numpy as np
from scipy.special import expit
from workflow_boards import Random, stream
from workflow_rows import Rate, Row

from auditor.analyses.audit.claims import decide
from auditor.model.board import Board
from auditor.model.claim import Claim, Look
from auditor.model.source import Source
from auditor.model.votes import Votes
from auditor.options.criteria import Criteria
from auditor.rankings.families import AllPairs, families
from auditor.rankings.protocol import Ranking
from auditor.rankings.standings import rankings_of
from auditor.rankings.verdicts import pair_figures
from auditor_adapters.core.provenance import Provenance, Scoring, Voting
from auditor_stats.base.arrays import Floats
from auditor_stats.votes.fit import POINTS, fit_votes
from auditor_stats.votes.matches import Matches

CRITERIA = Criteria()
MOST_MISSED = 0.08
EVERY = slice(None)
Draw = Callable[[Random], Matches]


def real(data: Path, name: str, cluster: str = "null", judge: str = "winner") -> Matches:
    """`human` has the people's vote on every row."""

    def points(column: str) -> str:
        return f"(case {column} when 'model_a' then 1 when 'model_b' then 0 else 0.5 end)::double"

    rows = duckdb.sql(
        f"""select model_a, model_b, {points(judge)} as judge, {points("winner")} as human,
        coalesce({cluster}, -1) as cluster from '{data}/votes/votes-{name}.parquet'"""
    ).fetchnumpy()
    models, sides = np.unique([rows["model_a"], rows["model_b"]], return_inverse=True)
    plain = Matches.plain(len(models), *sides.reshape(2, -1), rows["judge"])
    return replace(plain, human=rows["human"], cluster=rows["cluster"].astype(int))


def board_of(matches: Matches, *, judged: bool = False) -> Board:
    names = tuple(f"{i:03}" for i in range(matches.models))
    votes = Votes("", names, matches, Scoring(), Voting(), judged)
    return Board(Source.of(Provenance("drawn"), "drawn", "file"), (), "pairwise", (), votes=(votes,))


def ranked(matches: Matches, *, judged: bool = False) -> Ranking:
    return rankings_of(board_of(matches, judged=judged), CRITERIA)[0][0]


def truth_of(arena: Matches) -> Floats:
    return POINTS * fit_votes(replace(arena, outcome=arena.human)).parameters


def some_votes(arena: Matches, votes: int, labels: int = 0) -> Draw:
    def draw(random: Random) -> Matches:
        drawn = arena.take(random.integers(len(arena.a), size=votes))
        return replace(drawn, human=np.where(np.arange(votes) < labels, drawn.human, np.nan))

    return draw


def some_clusters(arena: Matches, clusters: int) -> Draw:
    members = [np.flatnonzero(arena.cluster == own) for own in np.unique(arena.cluster)]

    def draw(random: Random) -> Matches:
        drawn = [members[i] for i in random.integers(len(members), size=clusters)]
        numbers = np.repeat(np.arange(clusters), list(map(len, drawn)))
        return replace(arena.take(np.concatenate(drawn)), cluster=numbers)

    return draw


def levelled(draw: Draw) -> Draw:
    """The same matches and ties, with each winner by the toss of a coin."""

    def level(random: Random) -> Matches:
        drawn = draw(random)
        turned = random.random(len(drawn.a)) < 0.5
        outcome, human = (np.where(turned, 1 - own, own) for own in (drawn.outcome, drawn.human))
        return replace(drawn, outcome=outcome, human=human)

    return level


def two_models(win: float, tie: float, judge_errs: float = 0.0) -> Matches:
    """A population of 2,000 votes. Where the judge errs, it votes for the first model."""
    place = (np.arange(2000) + 0.5) / 2000
    human = np.where(place < win, 1.0, np.where(place < win + tie, 0.5, 0.0))
    judge = np.where(np.arange(2000) % 100 < 100 * judge_errs, 1.0, human)
    return replace(Matches.plain(2, np.zeros(2000, dtype=int), np.ones(2000, dtype=int), judge), human=human)


def thin_link(link: Matches, votes: int) -> Draw:
    """Two pairs of equal models with 200 votes each. Only `votes` from `link` join the first pair to the second."""
    within = some_votes(two_models(0.4, 0.2), 200)

    def draw(random: Random) -> Matches:
        parts = within(random), some_votes(link, votes)(random), within(random)
        first, between, last = (replace(own, models=4, a=own.a + i, b=own.b + i) for i, own in enumerate(parts))
        return first.joined(between).joined(last)

    return draw


def by_question(arena: Matches, spread: float) -> Draw:
    """Equal models, each of which is better on some questions by this many log-odds, on a real arena's matches."""
    cluster = np.unique(arena.cluster, return_inverse=True)[1]

    def draw(random: Random) -> Matches:
        own = random.normal(0, spread, (cluster.max() + 1, arena.models))
        won = random.random(len(cluster)) < expit(own[cluster, arena.a] - own[cluster, arena.b])
        return replace(arena, outcome=np.where(arena.outcome == 0.5, 0.5, won), cluster=cluster)

    return draw


@dataclass(frozen=True)
class Trials:
    trials: int
    seed: int

    def missed(
        self, data: str, draw: Draw, truth: Floats, *, lens: str = "", judged: bool = False, only: slice = EVERY
    ) -> Row:
        """Of the intervals of the gaps between true neighbours, or `only` some, as far as they are given."""
        random, misses, asked = stream(self.seed, data), list[Floats](), 0
        for _ in range(self.trials):
            ranking = ranked(draw(random), judged=judged)
            own = truth[list(map(int, ranking.models))]
            a, b = (order := np.argsort(-own, kind="stable"))[:-1], order[1:]
            gaps = ranking.gaps(a, b)
            found = pair_figures(gaps, gaps.p, families([AllPairs.of(ranking)], [(a, b)], CRITERIA)[0], CRITERIA)
            low, high, gap = found[f"{lens}ci_low"], found[f"{lens}ci_high"], own[a] - own[b]
            misses.append(((gap < low) | (gap > high))[only][~np.isnan(low[only])])
            asked += len(truth[1:][only])
        rate = Rate.of(np.concatenate(misses))
        remark = f"{1 - rate.trials / asked:.0%} of the gaps get no interval" * (rate.trials < 0.995 * asked)
        name = "interval over clusters" if lens else "corrected interval" if judged else "interval"
        return Row(f"{name} misses", data, rate, remark=remark, most_false=MOST_MISSED)

    def any_false(self, data: str, draw: Draw, *, judged: bool = False) -> Row:
        random, found = stream(self.seed, data), []
        for _ in range(self.trials):
            tests = AllPairs.of(ranked(draw(random), judged=judged))
            found.append(families([tests], [], CRITERIA)[0].rejections > 0)
        return Row("any lead among equal models", data, Rate.of(found))

    def ever_decided(self, data: str, draw: Draw, first: int, looks: int = 8) -> Row:
        """A claim about the two busiest of equal models, checked whenever the votes have grown by half."""
        random, decided = stream(self.seed, data), []
        for _ in range(self.trials):
            votes, earlier, status = draw(random), list[Look](), "undecided"
            a, b = (f"{i:03}" for i in np.argsort(-votes.by_model(votes.count))[:2])
            claim = Claim(a, "beats", b, 0.0, None, "anytime", CRITERIA.alpha)
            for size in np.minimum(first * 1.5 ** np.arange(looks), len(votes.a)).astype(int):
                if status == "undecided":
                    board = board_of(votes.take(np.arange(size)))
                    result, _, new = decide(claim, rankings_of(board, CRITERIA)[0], board, CRITERIA, earlier)
                    status, earlier = result.status, [*earlier, *new]
            decided.append(status != "undecided")
        return Row(f"claim is ever decided, in {looks} looks", data, Rate.of(decided))


def rows(data: Path, trials: int, seed: int) -> Iterator[Row]:
    run, arena = Trials(trials, seed), real(data, "arena-2023")
    truth = truth_of(arena)
    for votes in (300, 1000, 3000):
        yield run.missed(f"Arena 2023, {votes:,} votes", some_votes(arena, votes), truth)
    for win, tie, votes in ((0.5, 0.2, 30), (0.85, 0.05, 30), (0.1, 0.85, 100), (0.5, 0.2, 300)):
        pair = two_models(win, tie)
        yield run.missed(
            f"two models, {win:.0%} wins, {tie:.0%} ties, {votes} votes", some_votes(pair, votes), truth_of(pair)
        )

    for win, tie, votes in ((0.35, 0.3, 1), (0.6, 0.3, 3), (0.35, 0.3, 5), (0.15, 0.85, 15)):
        pair = two_models(win, tie)
        name = f"two pools, a link of {votes} with {win:.0%} wins, {tie:.0%} ties"
        yield run.missed(name, thin_link(pair, votes), np.repeat(truth_of(pair), 2), only=slice(1, 2))

    questions, star = real(data, "llmfao", "question_id"), real(data, "arena-hard-star", "question_id")
    clustered = (
        ("LLMFAO, 13 questions", some_clusters(questions, 13), truth_of(questions)),
        ("LLMFAO, 13 voters", some_clusters(real(data, "llmfao", "voter"), 13), truth_of(questions)),
        ("Arena-Hard, 13 questions", some_clusters(star, 13), truth_of(star)),
        ("LLMFAO's matches, 13 simulated questions", by_question(questions, 1.0), np.zeros(questions.models)),
    )
    for case in clustered:
        yield run.missed(*case, lens="cluster_")
    yield replace(run.missed(*clustered[0]), for_contrast=True, remark="as if the votes were independent")

    for judge, name, labels in (("gpt4", "GPT-4", 300), ("gpt4", "GPT-4", 1000), ("gpt35", "GPT-3.5", 1000)):
        draw = some_votes(real(data, "arena-2023", judge=f"winner_{judge}"), 12_000, labels)
        yield run.missed(f"Arena 2023, 12,000 votes by {name}, {labels:,} labels", draw, truth, judged=True)
    by_gpt4 = real(data, "arena-2023", judge="winner_gpt4")
    alone = run.missed("Arena 2023, 12,000 votes by GPT-4", some_votes(by_gpt4, 12_000), truth)
    yield replace(alone, for_contrast=True, remark="the judge alone")
    for errs, labels in ((0.05, 30), (0.1, 30), (0.3, 30), (0.05, 100), (0.3, 100)):
        pair = two_models(0.4, 0.1, errs)
        name = f"two models, 1,000 votes, {errs:.0%} given to one, {labels} labels"
        yield run.missed(name, some_votes(pair, 1000, labels), truth_of(pair), judged=True)

    for votes in (300, 1000, 3000):
        yield run.any_false(f"Arena 2023's matches, {votes:,} votes", levelled(some_votes(arena, votes)))
    yield run.any_false("LLMFAO's matches, 1,000 votes", levelled(some_votes(questions, 1000)))
    for tie, votes in ((0.0, 30), (0.9, 100)):
        yield run.any_false(
            f"two models, {tie:.0%} ties, {votes} votes", levelled(some_votes(two_models(0, tie), votes))
        )
    yield run.any_false(
        "Arena 2023's matches, GPT-4 and 500 labels", levelled(some_votes(by_gpt4, 6000, 500)), judged=True
    )
    yield run.ever_decided("Arena 2023's matches, 300 to 5,100 votes", levelled(some_votes(arena, 5100)), 300)
