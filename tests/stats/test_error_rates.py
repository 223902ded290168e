"""Short runs of benchmarks/error_rates.py. The bounds leave about three standard errors around the nominal rate."""

import error_rates as rates
import pytest

LOOKS = 10


@pytest.mark.parametrize("margins", [(0.65, 0.60, 0.30), (0.90, 0.80, 0.50)])
def test_power_at_n_star(margins):
    assert 0.765 <= rates.power_at_n_star(*margins, rounds=5) <= 0.855


@pytest.mark.parametrize(
    ("sizes", "macro"), [(rates.MMLU_PRO, False), (rates.SWE_BENCH, False), (rates.MMLU_PRO, True)]
)
def test_the_clustered_test_holds_its_level(sizes, macro):
    found = rates.clustered_false_positives(sizes, macro=macro, rounds=5)
    assert 0.02 <= found["test"] <= 0.08
    assert found["lens"] <= found["test"]
    assert found["unclustered"] > 0.3


def test_tiny_clusters_do_not_break_the_macro_test():
    assert rates.macro_false_positives(rates.SWE_BENCH, rounds=6) <= 0.075


@pytest.mark.parametrize("binary", [True, False])
def test_fifty_looks(binary):
    found = rates.false_alarms(binary=binary, rounds=2)
    assert found["anytime"] <= 0.05
    assert found["fixed"] > 0.25


@pytest.mark.parametrize("spacing", [0, 0.1])
def test_rank_intervals_cover_together(spacing):
    assert rates.rank_coverage(spacing, trials=150) >= 0.95


def test_the_overall_interval_covers():
    assert 0.933 <= rates.overall_coverage((300, 1000, 2000), 0.15, 0.12, rounds=6) <= 0.967


@pytest.mark.parametrize("case", [((30, 1000), 0.15, 0.10), ((30, 1000), 0.05, 0.005), ((15, 15), 0.15, 0.05)])
def test_the_overall_interval_covers_with_a_small_benchmark(case):
    assert rates.overall_coverage(*case, rounds=6) >= 0.94


@pytest.mark.parametrize("kind", ["beats", "not_worse_than", "best"])
@pytest.mark.parametrize("binary", [True, False])
def test_a_false_claim_is_rarely_supported_in_repeated_looks(kind, binary):
    assert rates.false_claims(kind, binary=binary, looks=LOOKS, rounds=1) <= 0.05


def test_the_fixed_interval_does_not_hold_over_repeated_looks():
    assert rates.false_claims("beats", binary=True, test="fixed", looks=LOOKS, rounds=4) > 0.065
