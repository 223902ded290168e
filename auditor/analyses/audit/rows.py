"""The rows of a result: one for each model and pair that is shown."""

from collections.abc import Iterator

import numpy as np

from auditor.analyses.audit.records import ModelResult, PairResult
from auditor.options.criteria import Criteria
from auditor.output.columns import Columns, as_batch, rows_of
from auditor.output.rows import Batch
from auditor.rankings.families import AllPairs, Pairs
from auditor.rankings.figures import pair_figures
from auditor.rankings.means import BenchmarkRanking, Ranking
from auditor.rankings.threads import in_threads
from auditor_stats.base.arrays import Bools, Ints, batches
from auditor_stats.corrections.multiplicity import Family
from auditor_stats.paired.estimates import MIN_ITEMS

# About what a pair's figures take, which sets how many are computed at once.
NUMBERS_PER_PAIR = 64


def model_rows(ranking: Ranking, shown: Ints, ranks: tuple[Ints, Ints], alpha: float, far: Bools) -> list[ModelResult]:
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
        "far_from_published": far,
    }
    if isinstance(ranking, BenchmarkRanking) and ranking.chance.any():
        columns["displayed_score"] = ranking.displayed[0]
    if ranking.raw is not None and ranking.n_labels is not None:
        columns |= {"n_labels": ranking.n_labels, "raw_score": ranking.raw.scores.mean, "raw_rank": ranking.raw.ranks}
    columns = {name: column[shown] for name, column in columns.items()}
    return rows_of(ModelResult, columns, {"benchmark": ranking.name or None})


def pair_batches(
    ranking: Ranking, shown: Pairs, tests: AllPairs, family: Family, criteria: Criteria, far: Bools
) -> Iterator[Batch]:
    names = np.array(ranking.models, dtype=object)

    def figures(batch: slice) -> Columns:
        a, b = shown[0][batch], shown[1][batch]
        found = pair_figures(ranking, a, b, ranking.gaps(a, b, by_cluster=True), tests.p_of(a, b), family, criteria)
        found |= {"a_far_from_published": far[a], "b_far_from_published": far[b]}
        return found | {"a": names[a], "b": names[b], "rank_a": ranking.ranks[a], "rank_b": ranking.ranks[b]}

    for columns in in_threads(figures, batches(len(shown[0]), max(ranking.width, NUMBERS_PER_PAIR))):
        yield as_batch(PairResult, columns, {"benchmark": ranking.name or None})
