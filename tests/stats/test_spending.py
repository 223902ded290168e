import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from auditor_stats.sequential.spending import Looks

growing = st.lists(st.integers(15, 3000), min_size=1, max_size=5, unique=True).map(sorted)


@pytest.mark.parametrize(
    ("looks", "levels"),
    [
        (Looks.within_budget([30, 60, 120, 240], 240), [0.0125, 0.0161, 0.0174, 0.0182]),
        (Looks.within_budget([30, 50, 70, 90], 90), [0.0193, 0.0213, 0.0192, 0.0178]),
        (Looks.open_ended([640, 800, 1000, 1250]), [0.0250, 0.0102, 0.0077, 0.0064]),
        (Looks.within_budget([40], 40), [0.05]),
    ],
)
def test_levels_are_the_reference_values(looks, levels):
    assert looks.levels(0.05) == pytest.approx(levels, abs=5e-5)


@pytest.mark.parametrize("sizes", [[30, 60, 120], [200, 201, 400], [15, 3000]])
def test_all_looks_together_err_by_alpha(sizes):
    limits = stats.norm.isf(np.array(Looks.within_budget(sizes, sizes[-1]).levels(0.05)) / 2)
    correlation = np.sqrt(np.minimum.outer(sizes, sizes) / np.maximum.outer(sizes, sizes))
    never = stats.multivariate_normal(cov=correlation, seed=0).cdf(limits, lower_limit=-limits)
    assert 1 - never == pytest.approx(0.05, abs=1e-4)


@given(growing)
def test_a_later_look_leaves_the_earlier_levels_as_they_were(sizes):
    earlier = Looks.open_ended(sizes).levels(0.05)
    assert Looks.open_ended([*sizes, sizes[-1] + 1]).levels(0.05)[:-1] == pytest.approx(earlier, rel=1e-4)


@pytest.mark.parametrize("sizes", [[30], [30, 60], [30, 50, 70, 240]])
def test_the_repeated_p_value_is_the_alpha_at_which_a_look_just_rejects(sizes):
    looks, alphas = Looks.within_budget(sizes, 240), [1e-14, 3e-7, 0.001, 0.05, 0.3]
    assert looks.repeated_p([looks.level(alpha) for alpha in alphas]) == pytest.approx(alphas, rel=1e-2, abs=0)
    assert looks.repeated_p(looks.level(0.05)) == pytest.approx(0.05, rel=1e-4)
    np.testing.assert_equal(looks.repeated_p([0, 1, np.nan]), [0, 1, np.nan])
