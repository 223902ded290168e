"""The test that stops early, against its definition item by item, and against its error rate."""

from itertools import permutations

import numpy as np
import pytest

from auditor_stats.sequential.early_stopping import Race, Stop, predictors
from tests.boards import seeds


def board(seed, size, models=8, binary=True):
    random = np.random.default_rng(seed)
    latent = random.normal(size=size) + random.normal(size=(models, size)) + random.normal(0, 0.3, (models, 1))
    return (latent > 0) * 1.0 if binary else 1 / (1 + np.exp(-latent))


def direct_evidence(new, old, others, weights, margin):
    size, residuals, capital, evidence = len(old), [], np.ones((2, 4)), []
    nearest = sorted(others, key=lambda row: abs(row.mean() - old.mean()))[:5]
    features = np.column_stack([old, *([np.mean(others, axis=0), np.mean(nearest, axis=0)] if nearest else [])])
    predicted, target = old, sum(weights * old) - margin * size
    for t, score in enumerate(new):
        if t in (50, 100, 200, 400):
            centre, width = features[:t].mean(axis=0), features.shape[1]
            rows = np.vstack([features[:t] - centre, np.sqrt(0.5) * np.eye(width)])
            slopes = np.linalg.lstsq(rows, np.append(new[:t] - new[:t].mean(), np.zeros(width)), rcond=None)[0]
            predicted = np.clip(new[:t].mean() + (features - centre) @ slopes, 0, 1)
        left = size - t
        needed, expected = (target - sum(weights[:t] * new[:t])) / left, np.mean(weights[t:] * predicted[t:])
        variance = max(0.01, (2.5 + (t * np.var(residuals) if t else 0)) / (t + 10))
        residuals.append(weights[t] * (score - predicted[t]))
        for row, side in enumerate((1, -1)):
            most = 0.75 / max(max(weights) + side * (needed - expected), 0.5)
            for column, gap in enumerate((0.005, 0.015, 0.045, 0.135)):
                bet = min(gap * size / (left * variance), most)
                capital[row, column] *= 1 + bet * side * (residuals[-1] + expected - needed)
        evidence.append(capital.mean(axis=1))
    return np.array(evidence).T


@pytest.mark.parametrize(
    ("seen", "others", "binary", "weighted", "margin"),
    [(1, 0, True, False, 0), (50, 0, True, False, 0), (101, 6, True, False, 0.02), (230, 2, False, True, 0.01)],
)
def test_the_evidence_is_that_of_the_definition(seen, others, binary, weighted, margin):
    new, old, *rest = board(seen, 260, 2 + others, binary)
    weights = np.resize([0.5, 0.5, 0.75, 2.25], 260) if weighted else np.ones(260)
    race = Race(new[:seen], predictors(old, np.reshape(rest, (others, 260))), weights, margin)
    assert np.exp(race.log_evidence()) == pytest.approx(direct_evidence(new[:seen], old, rest, weights, margin))


def test_over_all_orders_of_a_tie_the_evidence_has_a_mean_of_one():
    new, old = np.array([1, 0, 0.5, 1, 0]), np.array([0, 1, 1, 0.25, 1])
    weights = np.array([0.5, 0.5, 1, 1, 2])
    margin = np.mean(weights * (old - new))
    races = [Race(new[o], old[None, o], weights[o], margin) for o in map(list, permutations(range(5)))]
    evidence = np.exp([race.log_evidence() for race in races])
    assert evidence.std(axis=0).min() > 0.01
    assert evidence.mean(axis=0) == pytest.approx(np.ones((2, 5)))


@pytest.mark.parametrize("seed", seeds(5))
@pytest.mark.parametrize("unrelated", [False, True])
def test_on_the_boundary_each_side_errs_by_at_most_alpha(seed, unrelated):
    new, old, *others = board(seed, 300)
    features = predictors(old, board(seed + 1, 300) if unrelated else np.array(others))
    random, stops = np.random.default_rng(seed), []
    for _ in range(400):
        order = random.permutation(300)
        stops.append(Race(new[order], features[:, order], np.ones(300), old.mean() - new.mean()).stop(0.2, 0.2))
    assert not any(stop.certain and stop.side == 1 for stop in stops)
    for side in (1, -1):
        assert 0.04 < np.mean([stop.side == side and not stop.certain for stop in stops]) < 0.2 + 0.04


def test_later_items_never_change_a_decision():
    new, old = board(3, 2000, 2)
    race = Race(new, old[None], np.ones(2000), old.mean() - new.mean() + 0.08)
    stop = race.stop(0.05, 0.05)
    assert (stop.side, stop.certain) == (1, False) and stop.items < 1000
    for seen in (0, stop.items - 1, stop.items, stop.items + 77):
        asked = Race(new[:seen], race.features, race.weights, race.margin).stop(0.05, 0.05)
        assert asked == (stop if seen >= stop.items else Stop(0, seen))


@pytest.mark.parametrize(
    ("new", "old", "margin", "expected"),
    [
        ([1, 1], [0, 0, 1, 0], 0, Stop(1, 2, True)),
        ([0, 0], [1, 1, 0, 0], 0, Stop(-1, 2, True)),
        ([0, 0, 1, 1], [1, 0, 0, 0], 0, Stop(1, 4, True)),
        ([0.1, 0.2, 0], [0.3, 0, 0], 0, Stop(-1, 3, True)),
        ([1, 0, 0, 0], [1, 1, 0, 0], 0.25, Stop(-1, 4, True)),
    ],
)
def test_arithmetic_decides_too_and_a_tie_does_not_pass(new, old, margin, expected):
    assert Race(np.array(new, float), np.array([old], float), np.ones(len(old)), margin).stop(0.05, 0.05) == expected
