import numpy as np
import pytest
from scipy import stats

from auditor_stats.paired.clusters import unresolved_in_resamples, unresolved_without_each
from auditor_stats.paired.estimates import macro_average, micro_average
from auditor_stats.paired.tally import ItemTally
from tests import direct

SIZES = [30, 12, 25, 40, 18, 22]


@pytest.mark.parametrize(("macro", "size"), [(False, "weighted"), (False, "mean"), (True, "weighted")])
def test_sensitivity_is_that_of_rebuilding_the_data(macro, size):
    random = np.random.default_rng(1)
    scores = random.normal(size=(9, sum(SIZES))) + np.repeat(random.normal(0, 0.4, (9, 6)), SIZES, axis=1)
    sums = ItemTally(scores, np.array(SIZES)).pair_sums(np.arange(8), np.arange(1, 9)).differences()
    gap = (macro_average if macro else micro_average)(sums)
    fixed_q = np.linspace(1.1, 6, 8)

    def unresolved(clusters):
        total = 0
        for i in range(8):
            every = np.split(scores[i] - scores[i + 1], np.cumsum(SIZES)[:-1])
            groups = [every[g] for g in clusters]
            if macro:
                effect = stats.sem([group.mean() for group in groups]) ** 2 / gap.se[i] ** 2
            else:
                sizes = [len(group) for group in groups]
                typical = np.average(sizes, weights=sizes if size == "weighted" else None)
                effect = 1 + (typical - 1) * direct.icc(groups)
            total += fixed_q[i] < effect
        return total

    left_out = unresolved_without_each(sums, gap, fixed_q, size, macro=macro)
    assert list(left_out) == [unresolved([g for g in range(6) if g != out]) for out in range(6)]
    draws = np.random.default_rng(7).multinomial(6, [1 / 6] * 6, 25)
    resampled = unresolved_in_resamples(sums, gap, fixed_q, size, macro=macro, resamples=25, seed=7)
    assert list(resampled) == [unresolved(np.repeat(range(6), times)) for times in draws]
    assert len(set(resampled)) > 2
