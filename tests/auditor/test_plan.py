import numpy as np
import pytest
from statsmodels.stats.power import NormalIndPower

import auditor
from auditor_stats.paired import planned_size as margins
from auditor_stats.paired.sample_size import required_items


def test_the_papers_example(cli):
    plan = cli.json("plan", "--p-a", 0.65, "--p-b", 0.60, "--rho", 0.30)
    assert [plan[key] for key in ("n_star", "connor_n_star", "shortcut_n", "mde")] == [1028, 1034, 515, None]
    assert "Next: add 528 items" in cli.words("plan", "--p-a", 0.65, "--p-b", 0.60, "--rho", 0.30, "--n", 500)
    page = cli.words("plan", "--p-a", 0.65, "--p-b", 0.60, "--rho", 0.30, "--details")
    assert all(text in page for text in ("1,028", "1,034", "515", "Lemma 1"))


def test_the_unpaired_size_is_statsmodels():
    effect = 0.05 / np.sqrt((0.65 * 0.35 + 0.6 * 0.4) / 2)
    expected = NormalIndPower().solve_power(effect, alpha=0.05, power=0.8)
    assert auditor.plan(0.65, 0.60, 0.3).unpaired_n == np.ceil(expected)


def test_n_star_items_have_the_power_and_detect_the_gap():
    plan = auditor.plan(0.60, 0.65, 0.30, n=1028)
    assert (plan.power, plan.q, plan.mde) == pytest.approx((0.8, 1, 0.05), rel=1e-3)


@pytest.mark.parametrize(("p", "rho", "constant"), [(0.5, 0.3, 1 / 3), (0.7, 0, 0.28345), (0.8, 0.8, 3.43424)])
def test_lemma_one(p, rho, constant):
    p_a, p_b = p + 0.001, p - 0.001
    plan = auditor.plan(p_a, p_b, rho)
    exact = margins.shortcut_items(p_a, p_b, rho, 0.05, 0.8) / required_items(
        0.002, margins.paired_variance(p_a, p_b, rho), 0.05, 0.8
    )
    assert plan.lemma_constant == pytest.approx(constant, abs=1e-5)
    assert plan.lemma_ratio - 0.5 == pytest.approx(exact - 0.5, rel=1e-3)


def test_comparisons_share_alpha():
    assert auditor.plan(0.65, 0.6, 0.3, comparisons=9).n_star == auditor.plan(0.65, 0.6, 0.3, alpha=0.05 / 9).n_star


@pytest.mark.parametrize("rho", [0.5, 1])
def test_equal_accuracies_have_no_size(cli, rho):
    arguments = "plan", "--p-a", 0.6, "--p-b", 0.6, "--rho", rho, "--n", 100
    plan = cli.json(*arguments)
    assert (plan["n_star"], plan["q"], plan["power"]) == (None, 0, pytest.approx(0.05))
    assert "no number of items" in cli.words(*arguments)


@pytest.mark.parametrize(
    ("values", "message"),
    [((65, 60, 0.3), "between 0 and 1"), ((0.9, 0.5, 0.9), "from -0.333 to 0.333"), ((0.6, 0.5, "nan"), "finite")],
)
def test_impossible_margins_are_refused(cli, values, message):
    assert message in cli.error("plan", "--p-a", values[0], "--p-b", values[1], "--rho", values[2], status=2)
