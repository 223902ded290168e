"""The script that the benchmarks time an audit against does the work that it is said to."""

from itertools import combinations

import numpy as np
import pytest
from baseline import load, p_values, pair_sums
from large_boards import write_board
from scipy import stats


@pytest.mark.parametrize(("name", "missing"), [("board.csv", 0), ("board.parquet", 0.1)])
def test_the_baseline_gives_each_pairs_z_test(tmp_path, name, missing):
    scores = load(str(write_board(tmp_path / name, models=4, items=60, missing=missing)))
    assert scores.shape == (4, 60)
    assert np.isnan(scores).mean() == pytest.approx(missing, abs=0.05)
    shared = [(a - b)[~np.isnan(a - b)] for a, b in combinations(scores, 2)]
    direct = [2 * stats.norm.sf(abs(d.mean()) / stats.sem(d, ddof=0)) for d in shared]
    assert p_values(*pair_sums(scores)) == pytest.approx(direct, rel=1e-3)
