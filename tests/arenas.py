"""Simulated votes, and the slow, direct fit that ours is held against."""

import numpy as np
import pandas as pd
from scipy import optimize, special

POINTS = 400 / np.log(10)
WINNERS = {1.0: "model_a", 0.0: "model_b", 0.5: "tie"}


def voted(random, odds, ties=0.3):
    """Winners whose mean points are those of the odds."""
    p = special.expit(odds)
    tie, draw = 2 * ties * np.minimum(p, 1 - p), random.random(len(p))
    return np.where(draw < tie, "tie", np.where(draw < p + tie / 2, "model_a", "model_b"))


def arena(seed=0, strengths=(1.0, 0.5, 0.45, -0.5), votes=2000, first=0.0, names="abcdefghij"):
    random, k = np.random.default_rng(seed), len(strengths)
    a = random.integers(k, size=votes)
    b = (a + random.integers(1, k, size=votes)) % k
    models, odds = np.array([f"model-{name}" for name in names]), np.take(strengths, a) - np.take(strengths, b)
    return pd.DataFrame({"model_a": models[a], "model_b": models[b], "winner": voted(random, odds + first)})


def counted(*rows):
    return pd.DataFrame(rows, columns=["model_a", "model_b", "winner", "count"])


def design(votes, features=()):
    """A row of x for each vote, with the last model's strength fixed at 0."""
    models = sorted({*votes.model_a, *votes.model_b})
    x = np.array([(votes.model_a == m).astype(float) - (votes.model_b == m) for m in models[:-1]] + list(features)).T
    return models, x


def points(winners):
    return winners.map({word: own for own, word in WINNERS.items()}).to_numpy(float)


def direct_fit(votes, features=(), clusters=None):
    """The models, the parameters by a general root finder, and their sandwich covariance."""
    (models, x), y = design(votes, features), points(votes.winner)
    found = optimize.root(lambda t: x.T @ (y - special.expit(x @ t)), np.zeros(x.shape[1]), tol=1e-12).x
    p = special.expit(x @ found)
    bread, terms = np.linalg.inv(x.T @ (x * (p * (1 - p))[:, None])), x * (y - p)[:, None]
    if clusters is not None:
        terms = pd.DataFrame(terms).groupby(np.asarray(clusters)).sum().to_numpy()
    return models, found, bread @ terms.T @ terms @ bread


def direct_gap(models, found, covariance, a, b):
    """A gap and its error, in rating points."""
    contrast = np.zeros(len(found))
    contrast[: len(models) - 1] = [(m == a) - (m == b) for m in models[:-1]]
    return POINTS * contrast @ found, POINTS * np.sqrt(contrast @ covariance @ contrast)
