import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportion_confint

from auditor_stats.corrections.multiplicity import Family
from auditor_stats.paired.intervals import wilson
from auditor_stats.paired.sample_size import size_constant
from auditor_stats.paired.significance import mcnemar_mid_p
from tests import direct

p_values = st.lists(st.sampled_from([0, 0.001, 0.01, 1]) | st.floats(0, 0.2), min_size=1, max_size=20)


@given(st.integers(0, 3000), st.integers(0, 3000))
def test_mid_p_is_scipys(b, c):
    assert mcnemar_mid_p(np.array([b * 1.0]), np.array([c * 1.0]))[0] == pytest.approx(direct.mid_p(b, c), rel=1e-8)


@given(st.integers(1, 500), st.floats(0, 1), st.sampled_from([0.01, 0.05, 0.2]))
def test_wilson_is_statsmodels(n, share, alpha):
    right = round(n * share)
    found = np.ravel(wilson(np.array([right / n]), np.array([n * 1.0]), alpha))
    assert found == pytest.approx(proportion_confint(right, n, alpha, "wilson"), abs=1e-12)


@given(p_values, st.sampled_from([("holm", "holm"), ("bonferroni", "bonferroni"), ("bh", "fdr_bh")]))
def test_adjusted_p_values_are_statsmodels(p, names):
    family = Family.of(np.array([*p, np.nan]), names[0], 0.051)
    rejected, adjusted, *_ = multipletests(p, 0.051, names[1])
    assert family.adjusted(np.array(p)) == pytest.approx(adjusted)
    assert family.rejections == rejected.sum()
    assert list(np.array(p) <= family.largest_rejected) == list(rejected)


@pytest.mark.parametrize(
    ("correction", "divisors"),
    [("holm", [5, 5, 3, 2, 2]), ("bonferroni", [5] * 5), ("bh", [5 / 3] * 5)],
)
def test_levels(correction, divisors):
    p = np.array([0.001, 0.001, 0.01, 0.3, 0.9])
    assert Family.of(p, correction, 0.05).level(p) == pytest.approx(0.05 / np.array(divisors))


def test_what_bonferroni_costs():
    assert size_constant(0.05, 0.8) == pytest.approx(7.84888, abs=1e-5)
    assert size_constant(0.05 / np.array([40, 9]), 0.8) / 7.84888 == pytest.approx([2.109, 1.665], abs=1e-3)
