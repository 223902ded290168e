"""The bounds from two means, against every way in which the items could have fallen."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from auditor_stats.paired.bounds import GapBounds, Margins, fitting_counts
from tests.boards import examples

K = (stats.norm.isf(0.025) + stats.norm.ppf(0.8)) ** 2


def margins(low, high, n, counted=True, weight=1.0):
    return Margins(*(np.array([figure]) for figure in (low, high, float(n), True, counted, weight, np.nan)))


def mid_p(only_a, only_b):
    fewer, either = min(only_a, only_b), only_a + only_b
    return 1.0 if only_a == only_b else 2 * stats.binom.cdf(fewer, either, 0.5) - stats.binom.pmf(fewer, either, 0.5)


def q_of(differences):
    needed = K * differences.var() / differences.mean() ** 2 if differences.mean() else np.inf
    return len(differences) / max(needed, 15)


def vectors(values):
    return st.lists(st.tuples(values, values), min_size=15, max_size=60).map(lambda rows: np.array(rows, float).T)


@examples(60)
@given(vectors(st.integers(0, 1)), st.sampled_from([None, 2, 3]))
def test_the_items_p_and_q_lie_within_the_bounds_from_their_means(items, decimals):
    (a, b), n = items, items.shape[1]

    def known(scores):
        shown, rounding = (round(scores.mean(), decimals), 0.5 * 10**-decimals) if decimals else (scores.mean(), 0)
        fewest, most = fitting_counts(np.array(shown - rounding), np.array(shown + rounding), n)
        assert fewest <= scores.sum() <= most
        return margins(fewest / n, most / n, n)

    bounds = GapBounds(known(a), known(b))
    assert bounds.p_low() * (1 - 1e-9) <= mid_p((a > b).sum(), (a < b).sum()) <= bounds.p_high() * (1 + 1e-9)
    assert bounds.q_low(0.05, 0.8) * (1 - 1e-9) <= q_of(a - b) <= bounds.q_high(0.05, 0.8) * (1 + 1e-9)


@pytest.mark.parametrize(("right_a", "right_b", "n"), [(30, 20, 40), (12, 5, 60), (20, 0, 20), (9, 9, 30), (3, 19, 25)])
def test_both_ends_occur(right_a, right_b, n):
    both = range(max(right_a + right_b - n, 0), min(right_a, right_b) + 1)
    tables = [(right_a - shared, right_b - shared) for shared in both]
    p = [mid_p(*table) for table in tables]
    q = [q_of(np.repeat([1, -1, 0], [*table, n - sum(table)])) for table in tables]
    bounds = GapBounds(*(margins(right / n, right / n, n) for right in (right_a, right_b)))
    assert (*bounds.p_low(), *bounds.p_high()) == pytest.approx((min(p), max(p)))
    assert (*bounds.q_low(0.05, 0.8), *bounds.q_high(0.05, 0.8)) == pytest.approx((min(q), max(q)))


@examples(30)
@given(vectors(st.sampled_from([0, 0.25, 0.5, 1])), st.booleans())
def test_fractions_have_an_upper_bound_only_also_with_weights(items, weighted):
    weights = np.resize([3, 2, 1] if weighted else [1], items.shape[1])
    a, b = items * weights / weights.mean()
    bounds = GapBounds(*(margins(x.mean(), x.mean(), len(x), False, weights.max() / weights.mean()) for x in (a, b)))
    assert bounds.p_low() == 0
    assert stats.sem(a - b) <= bounds.error + 1e-9
    if np.ptp(a - b) > 1e-9:
        assert stats.ttest_1samp(a - b, 0).pvalue <= bounds.p_high() + 1e-9


def test_at_the_correlation_that_is_needed_the_items_are_just_enough():
    [rho] = GapBounds(margins(0.65, 0.65, 1000), margins(0.6, 0.6, 1000)).rho_needed(0.05, 0.8)
    variance = 0.65 * 0.35 + 0.6 * 0.4 - 2 * rho * np.sqrt(0.65 * 0.35 * 0.6 * 0.4)
    assert K * variance / 0.05**2 == pytest.approx(1000)
