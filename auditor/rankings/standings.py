"""Which rankings a board has."""

from auditor.errors import InputError
from auditor.model.board import Board
from auditor.options.criteria import Criteria
from auditor.rankings.cautions import similar_names
from auditor.rankings.corpus import CorpusRanking
from auditor.rankings.means import BenchmarkRanking
from auditor.rankings.overall import OverallRanking
from auditor.rankings.protocol import Ranking
from auditor.rankings.published_overall import published_rankings
from auditor_adapters.core.provenance import Notice
from auditor_adapters.support.names import count, listing


def rankings_of(board: Board, criteria: Criteria) -> tuple[list[Ranking], list[Notice]]:
    """The overall ranking, where there can be one, and then each benchmark's."""
    where, notices = board.source.name, list(similar_names(board))
    if board.votes:
        from auditor.rankings.pools import vote_rankings

        rankings, said = vote_rankings(board, criteria)
        return rankings, [*notices, *said]
    if len(board.models) < 2:
        rerun = next((notice.message for notice in board.notices if notice.code == "rerun"), None)
        rerun = rerun and f"{rerun.partition(' To take them all')[0]} To compare two runs, use `auditor diff OLD NEW`."
        raise InputError(
            f"{where} has one model to audit, {board.models[0]!r}, and an audit compares two or more. "
            + (
                f"It lacks {listing(filter(None, board.unread), 3)}: pull it with a larger --best, or other --models."
                if any(board.unread) and board.source.kind == "stored"
                else board.why_left_out()
                or rerun
                or "Add another model's scores, or check --model-column and --models."
            )
        )
    if not (ranked := [benchmark for benchmark in board.benchmarks if len(benchmark.models) > 1]):
        raise InputError(f"{where}: there are no shared items, since no two models have the same benchmark.")
    if alone := [benchmark.name for benchmark in board.benchmarks if len(benchmark.models) < 2]:
        notices.append(Notice("one_model", f"Left out, because only one model has them: {listing(alone)}."))
    if board.published:
        rankings, said = published_rankings(ranked, board.source)
        return rankings, [*notices, *said]
    parts = [(CorpusRanking if own.corpus else BenchmarkRanking)(own) for own in ranked]
    own = [_corrected(part, board, criteria) for part in parts]
    if len(parts) == 1:
        return own, notices

    complete = sorted(set.intersection(*(set(part.models) for part in parts)))
    units = {part.in_points or (part.metric, part.metric_detail) for part in parts}
    if parts[0].benchmark.judged:
        reason = "human labels correct each benchmark by itself"
    elif len(units) > 1 and any(part.benchmark.corpus for part in parts):
        reason = "the benchmarks' metrics are in different units"
    elif len({part.lower_is_better for part in parts}) > 1:
        reason = "lower scores are better on only some benchmarks"
    elif len(complete) < 2:
        reason = "no two models have every benchmark"
    else:
        if others := sorted(set(board.models) - set(complete)):
            lacking = count(len(others), "model that lacks", "models that lack")
            notices.append(Notice("not_in_overall", f"overall leaves out {lacking} a benchmark: {listing(others, 3)}."))
        return [OverallRanking(parts, complete), *parts], notices
    notices.append(Notice("no_overall", f"There is no overall ranking, because {reason}. Try --benchmark."))
    return own, notices


def _corrected(ranking: BenchmarkRanking, board: Board, criteria: Criteria) -> Ranking:
    if not ranking.benchmark.judged:
        return ranking
    from auditor.rankings.judged import JudgedRanking

    return JudgedRanking(ranking, criteria, board.rounds.looks if board.rounds else None)
