import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from auditor_stats.paired.anytime import Evidence, beta_log_e, betting_log_e
from auditor_stats.paired.estimates import micro_average
from auditor_stats.paired.tally import Sums


def evidence_of_sums(n, total, squares, *, binary):
    sums = Sums(*(np.array([[x]], dtype=float) for x in (n, total, squares, n)))
    return Evidence.of(sums, micro_average(sums), 1, macro=False, binary=binary)


def evidence(n, only_a, only_b):
    return evidence_of_sums(n, only_a - only_b, only_a + only_b, binary=True)


@pytest.mark.parametrize(("discordant", "z"), [(100, 3.031), (2000, 3.275)])
def test_thresholds(discordant, z):
    lead = np.array([z - 0.001, z + 0.001]) * math.sqrt(discordant)
    below, above = beta_log_e((discordant + lead) / 2, (discordant - lead) / 2)
    assert below < math.log(20) < above


def test_fourteen_discordant_items_are_never_enough():
    fourteen, fifteen = beta_log_e(np.array([14.0, 15.0]), np.zeros(2))
    assert fourteen < math.log(20) < fifteen


def test_worked_interval():
    assert np.ravel(evidence(12032, 2006, 1699).interval(0.05, 1)) == pytest.approx([0.008291, 0.042743], abs=1e-6)


@pytest.mark.parametrize("discordant", [1, 15, 200])
def test_under_the_null_the_e_values_have_a_mean_of_at_most_one(discordant):
    b = np.arange(discordant + 1.0)
    chance = stats.binom.pmf(b, discordant, 0.5)
    assert chance @ np.exp(beta_log_e(b, discordant - b)) == pytest.approx(1)
    assert chance @ np.exp(betting_log_e(2 * b - discordant, np.full_like(b, discordant))) <= 1


@given(st.integers(0, 60), st.integers(0, 60), st.integers(15, 300))
def test_the_interval_holds_exactly_the_gaps_that_are_not_rejected(only_a, only_b, ties):
    d = np.repeat([1, -1, 0], [only_a, only_b, ties])
    low, high = np.ravel(evidence(len(d), only_a, only_b).interval(0.05, 1))
    trials = np.linspace(-0.999, 0.999, 201)
    x = (d - trials[:, None]) / (1 + np.abs(trials[:, None]))
    bets = 0.9 * 2 ** (-np.arange(20) / 2)
    capital = np.prod(1 + np.concatenate([bets, -bets])[:, None, None] * x, axis=2).mean(axis=0)
    assert list(capital < 20) == list((low < trials) & (trials < high))

    # Other scores have a lower bound on that capital, so their interval is never the narrower.
    bound = evidence_of_sums(len(d), only_a - only_b, only_a + only_b, binary=False)
    wide_low, wide_high = np.ravel(bound.interval(0.05, 1))
    kept = betting_log_e(x.sum(axis=1), (x**2).sum(axis=1)) < math.log(20)
    assert list(kept) == list((wide_low < trials) & (trials < wide_high))
    assert wide_low <= low + 1e-9 and high <= wide_high + 1e-9


def test_with_no_losses_the_size_is_where_fifteen_wins_are_expected():
    assert evidence(50, 50, 0).required_items(0.05, 0.8)[0] == 15
    assert evidence(1000, 10, 0).required_items(0.05, 0.5)[0] == pytest.approx(1450, abs=50)


@pytest.mark.parametrize(("gap", "findable"), [(2e-5, False), (3e-5, True)])
def test_a_gap_on_which_every_bet_loses_needs_infinitely_many_items(gap, findable):
    d = gap + np.tile([0.2, -0.2], 50)
    [needed] = evidence_of_sums(len(d), d.sum(), d @ d, binary=False).required_items(0.05, 0.8)
    smallest_bet = 0.9 * 2**-9.5
    assert (np.log1p(smallest_bet * d).mean() > 0) == findable
    assert needed < 1e12 if findable else needed == math.inf
