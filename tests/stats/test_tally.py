import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from auditor_stats.paired.estimates import micro_average
from auditor_stats.paired.tally import ItemTally, StoredTally, all_pairs, pair_position


@given(
    st.integers(0, 10**6), st.booleans(), st.sampled_from([0, 0.3]), st.lists(st.integers(1, 9), min_size=1, max_size=4)
)
def test_sums_are_those_of_the_shared_items(seed, binary, missing, sizes):
    random = np.random.default_rng(seed)
    shape = 4, sum(sizes)
    scores = random.integers(0, 2, shape) * 1.0 if binary else random.normal(100, 5, shape)
    scores[1:][random.random((3, shape[1])) < missing] = np.nan
    tally = ItemTally(scores, np.array(sizes))
    a, b = np.array([3, 0, 1]), np.array([0, 3, 2])
    for source in (tally, StoredTally.of(tally)):
        sums = source.pair_sums(a, b)
        for row in range(3):
            for g, block in enumerate(np.split(scores - tally.offset, np.cumsum(sizes)[:-1], axis=1)):
                x, y = block[[a[row], b[row]]][:, ~np.isnan(block[a[row]] + block[b[row]])]
                expected = len(x), x.sum(), y.sum(), x @ x, y @ y, x @ y
                assert [
                    field[row, g] for field in (sums.n, sums.a, sums.b, sums.aa, sums.bb, sums.ab)
                ] == pytest.approx(expected)
        pooled = source.pair_sums(a, b, pooled=True)
        assert pooled.ab[:, 0] == pytest.approx(sums.ab.sum(axis=1))


@given(st.integers(2, 30), st.integers(1, 100))
def test_blocks_hold_every_pair_once(models, size):
    a, b = map(np.concatenate, zip(*all_pairs(models, size), strict=True))
    assert np.array_equal([a, b], np.triu_indices(models, 1))
    assert np.array_equal(pair_position(b, a, models), np.arange(len(a)))


def gap_of(scores):
    tally = ItemTally(np.array(scores), np.array([len(scores[0])]))
    return micro_average(tally.pair_sums(np.array([0]), np.array([1])).differences())


def test_scores_far_from_zero_keep_their_precision():
    scores = 1e9 + np.random.default_rng(0).normal(size=(2, 200))
    assert gap_of(scores).variance[0] == pytest.approx((scores[0] - scores[1]).var(), rel=1e-9)


def test_a_copy_saved_in_single_precision_is_no_finding():
    scores = np.random.default_rng(0).random(200)
    gap = gap_of([scores, scores.astype(np.float32)])
    assert (gap.mean[0], gap.variance[0]) == (0, 0)


def test_a_constant_lead_has_no_variance():
    scores = np.random.default_rng(0).random(200) * 0.9
    gap = gap_of([scores + 0.1, scores])
    assert (gap.mean[0], gap.variance[0]) == (pytest.approx(0.1), 0)
