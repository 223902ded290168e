"""The rows of a result: one for each model and pair that is shown."""

import numpy as np

from auditor.engine.columns import Columns, rows_of
from auditor.engine.families import AllPairs, Pairs
from auditor.engine.lenses import pair_figures
from auditor.engine.rankings import BenchmarkRanking, Ranking
from auditor.options import Criteria
from auditor.results import ModelResult, PairResult
from auditor_stats.arrays import Ints, batches
from auditor_stats.estimates import MIN_ITEMS
from auditor_stats.multiplicity import Family


def model_rows(ranking: Ranking, shown: Ints, ranks: tuple[Ints, Ints], alpha: float) -> list[ModelResult]:
    scores = ranking.scores
    low, high = ranking.score_interval(alpha)
    tested = (scores.n >= MIN_ITEMS) & ~np.isnan(scores.variance)
    columns: Columns = {
        "model": np.array(ranking.models, dtype=object),
        "rank": ranking.ranks,
        "score": scores.mean,
        "n": scores.n,
        "se": np.where(tested, scores.se, np.nan),
        "ci_low": np.where(tested, low, np.nan),
        "ci_high": np.where(tested, high, np.nan),
        "rank_low": ranks[0],
        "rank_high": ranks[1],
    }
    if isinstance(ranking, BenchmarkRanking) and ranking.chance.any():
        columns["displayed_score"] = ranking.displayed[0]
    if ranking.raw is not None and ranking.n_labels is not None:
        columns |= {"n_labels": ranking.n_labels, "raw_score": ranking.raw.scores.mean, "raw_rank": ranking.raw.ranks}
    columns = {name: column[shown] for name, column in columns.items()}
    return rows_of(ModelResult, columns, {"benchmark": ranking.name or None})


def pair_rows(ranking: Ranking, shown: Pairs, tests: AllPairs, family: Family, criteria: Criteria) -> list[PairResult]:
    names, rows = np.array(ranking.models, dtype=object), []
    for batch in batches(len(shown[0]), max(ranking.width, 32)):
        a, b = shown[0][batch], shown[1][batch]
        figures = pair_figures(ranking, a, b, ranking.gaps(a, b, by_cluster=True), tests.p_of(a, b), family, criteria)
        figures |= {"a": names[a], "b": names[b], "rank_a": ranking.ranks[a], "rank_b": ranking.ranks[b]}
        rows += rows_of(PairResult, figures, {"benchmark": ranking.name or None})
    return rows
