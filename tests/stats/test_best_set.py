import numpy as np
import pytest
from scipy import stats

import auditor
from auditor_stats.corrections import best_set as module
from auditor_stats.corrections.best_set import best_set, lead_z
from tests.boards import ROOT, seeds, table


def close_board(seed, models=14, items=200):
    """Half of the models are close to the best. They share parts of their noise, as models of one family do."""
    random = np.random.default_rng(seed)
    skill = -np.append(np.linspace(0, 0.4, models - models // 2), np.linspace(0.6, 3, models // 2))
    families = random.normal(size=(3, items))[random.integers(3, size=models)]
    return random.permutation(skill)[:, None] + families + random.normal(size=(models, items)) * 0.7


def leads(scores):
    """The z of each model's lead over each other, from SciPy's t-test on the items that they share."""
    z = np.zeros((len(scores), len(scores)))
    for a, b in zip(*np.triu_indices(len(scores), 1), strict=True):
        test = stats.ttest_rel(scores[a], scores[b], nan_policy="omit")
        z[a, b] = np.sign(test.statistic) * stats.norm.isf(test.pvalue / 2)
    return z - z.T


def directly(scores, alpha):
    """Each model's clearest defeat and its critical value, with no screening, and errors drawn from the covariance."""
    z, (models, items), first = leads(scores), scores.shape, alpha / 10
    errors = np.random.default_rng(1).multivariate_normal(np.zeros(models), np.cov(scores) / items, 40_000)
    critical = []
    for own in range(models):
        defeats = [
            (errors[:, rival] - errors[:, own]) / stats.sem(scores[rival] - scores[own])
            + min(0, stats.norm.isf(first / (models - 1)) - z[own, rival])
            for rival in range(models)
            if rival != own
        ]
        critical.append(np.quantile(np.max(defeats, axis=0), 1 - alpha + first))
    return -z.min(axis=1), np.array(critical)


def found(scores, worst, alpha=0.05, seed=0):
    z, variances = leads(scores), stats.sem(scores[:, None] - scores, axis=2) ** 2
    return best_set(worst, z.__getitem__, lambda some: variances[np.ix_(some, some)], alpha, seed)


@pytest.mark.parametrize("alpha", [0.05, 0.2])
@pytest.mark.parametrize("seed", seeds(10))
def test_the_critical_values_are_those_of_the_direct_computation(seed, alpha):
    scores = close_board(seed)
    worst, critical = directly(scores, alpha)
    # The quantile of 2,000 draws has an error of about 0.04.
    near = worst < 4
    assert found(scores, critical - 0.15, alpha)[near].all()
    assert not found(scores, critical + 0.15, alpha)[near].any()
    assert (critical[near] + 0.15 < stats.norm.isf(alpha / (len(scores) - 1))).any()


@pytest.mark.parametrize("seed", seeds(10, 3))
def test_an_audit_gives_the_set_of_the_direct_computation(seed):
    scores = close_board(seed)
    worst, critical = directly(scores, 0.05)
    chosen = auditor.audit(table(dict(enumerate(scores)))).summary.best_set
    kept, clear = np.isin(np.arange(len(scores)).astype(str), chosen), np.abs(worst - critical) > 0.15
    assert kept[clear].tolist() == (worst <= critical)[clear].tolist()


def test_with_missing_items_the_set_is_bonferronis():
    scores = close_board(0)
    scores[np.random.default_rng(0).random(scores.shape) < 0.1] = np.nan
    expected = np.flatnonzero(-leads(scores).min(axis=1) <= stats.norm.isf(0.05 / (len(scores) - 1)))
    chosen = auditor.audit(table(dict(enumerate(scores))).dropna()).summary.best_set
    assert sorted(map(int, chosen)) == expected.tolist()
    assert 1 < len(chosen) < len(scores)


def test_too_many_rivals_get_bonferronis_set(monkeypatch):
    scores = close_board(0)
    limit = stats.norm.isf(0.05 / (len(scores) - 1))
    worst = np.full(len(scores), limit - 0.01)
    assert not found(scores, worst).all()
    monkeypatch.setattr(module, "MOST_RIVALS", 3)
    assert found(scores, worst).all()


def test_copies_of_a_model_stay_or_go_together():
    scores = close_board(0)
    chosen = auditor.audit(table(dict(enumerate([*scores, *scores])))).summary.best_set
    originals, copies = ({int(name) % len(scores) for name in chosen if int(name) // len(scores) == k} for k in (0, 1))
    assert originals == copies
    assert len(originals) > 1


def test_a_pair_with_no_test_is_a_tie():
    z = lead_z(np.array([0.05, 0.05, np.nan, 0]), np.array([1, -1, 1, 1]))
    assert z[:3] == pytest.approx([1.96, -1.96, 0], abs=1e-3)
    assert 30 < z[3] < np.inf


@pytest.mark.parametrize(
    ("name", "size", "contenders"), [("swe-bench-verified", 11, 19), ("open-llm-musr", 23, 85), ("mmlu-pro", 1, 1)]
)
def test_the_shipped_boards(name, size, contenders):
    summary = auditor.audit(ROOT / "snapshots" / f"{name}.tally", average="micro").summary
    assert (len(summary.best_set), len(summary.contenders)) == (size, contenders)
    assert summary.contenders[0] == summary.best_set[0]
    assert set(summary.best_set) <= set(summary.contenders)
