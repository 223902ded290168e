"""The rows of a result: one for each model and pair that is shown."""

import math
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from auditor.engine.families import AllPairs, Pairs
from auditor.engine.lenses import Columns, pair_figures
from auditor.engine.rankings import BenchmarkRanking, Ranking
from auditor.options import Criteria
from auditor.results import ModelResult, PairResult, field_types
from auditor_stats.arrays import Ints, batches
from auditor_stats.estimates import MIN_ITEMS
from auditor_stats.multiplicity import Family

Row = TypeVar("Row")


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
    return _rows(ModelResult, ranking, {name: column[shown] for name, column in columns.items()})


def pair_rows(ranking: Ranking, shown: Pairs, tests: AllPairs, family: Family, criteria: Criteria) -> list[PairResult]:
    names, rows = np.array(ranking.models, dtype=object), []
    for batch in batches(len(shown[0]), max(ranking.width, 32)):
        a, b = shown[0][batch], shown[1][batch]
        figures = pair_figures(ranking, a, b, ranking.gaps(a, b, by_cluster=True), tests.p_of(a, b), family, criteria)
        figures |= {"a": names[a], "b": names[b], "rank_a": ranking.ranks[a], "rank_b": ranking.ranks[b]}
        rows += _rows(PairResult, ranking, figures)
    return rows


def finite(value: Any) -> float | None:
    return float(value) if math.isfinite(value) else None


def _rows(row_type: type[Row], ranking: Ranking, columns: Columns) -> list[Row]:
    size = len(columns["n"])
    columns = columns | {"benchmark": np.full(size, ranking.name or None, dtype=object)}
    cells = [
        _cells(columns[name], kind) if name in columns else [None] * size
        for name, kind in field_types(row_type).items()
    ]
    return [row_type(*row) for row in zip(*cells, strict=True)]


def _cells(column: NDArray[Any], kind: type) -> list[Any]:
    if kind is str:
        return list(column.tolist())
    # Adding zero turns −0.0 into 0.0.
    return [kind(value) if math.isfinite(value) else None for value in (column + 0.0).tolist()]
