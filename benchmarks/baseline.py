"""The least that an audit must do: load a long table's scores with DuckDB, and multiply their matrix by itself."""

import argparse

import duckdb
import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float32]


def load(table: str) -> Matrix:
    """Models by items, with NaN where a score is missing."""
    with duckdb.connect() as db:
        db.execute(
            "create table scores as select model::text as model, item::text as item, score from query_table(?)", [table]
        )
        for column in ("model", "item"):
            db.execute(f"create type {column}s as enum (select distinct {column} from scores)")
        cells = db.sql(
            """select enum_code(model::models) as model, enum_code(item::items) as item, score::float as score
            from scores where score is not null"""
        ).fetchnumpy()
    scores = np.full((int(cells["model"].max()) + 1, int(cells["item"].max()) + 1), np.nan, np.float32)
    scores[cells["model"], cells["item"]] = cells["score"]
    return scores


def pair_sums(scores: Matrix) -> tuple[Matrix, Matrix, Matrix]:
    """For each pair, the number of shared items, and the sums of their differences and of the squares of those."""
    present = ~np.isnan(scores)
    if present.all():
        products = scores @ scores.T
        shared = np.full((1, 1), scores.shape[1], np.float32)
        totals, squares = scores.sum(axis=1, keepdims=True), products.diagonal()[:, None]
    else:
        scores, has = np.nan_to_num(scores), present.astype(np.float32)
        products, shared = scores @ scores.T, has @ has.T
        totals, squares = scores @ has.T, scores**2 @ has.T
    return shared, totals - totals.T, squares + squares.T - 2 * products


def p_values(shared: Matrix, differences: Matrix, squares: Matrix) -> Matrix:
    """Of the paired z-test, for each pair once. A pair that never differs has NaN."""
    from scipy.special import ndtr  # Its import is part of the time only where p-values are.

    with np.errstate(divide="ignore", invalid="ignore"):
        z = differences / np.sqrt(squares - differences**2 / shared)
    return 2 * ndtr(-np.abs(z[np.triu_indices(len(z), 1)]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", help="CSV or Parquet, with the columns model, item and score")
    parser.add_argument("--p", action="store_true", help="also compute every pair's p-value")
    given = parser.parse_args()
    scores = load(given.table)
    sums = pair_sums(scores)
    print(f"{scores.shape[0]:,} models by {scores.shape[1]:,} items")
    if given.p:
        print(f"{np.count_nonzero(p_values(*sums) <= 0.05):,} pairs have p <= 0.05")


if __name__ == "__main__":
    main()
