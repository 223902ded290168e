"""Simulated scores, judges and labels whose true means are known."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.special import expit, ndtr, ndtri

from auditor_stats.base.arrays import Floats
from auditor_stats.paired.intervals import Bounds


@dataclass(frozen=True)
class Shape:
    """Turns a normal latent quality into a score.

    `first_spread` stretches the first model's latent quality, and `first_score` gives it a rule of its own.
    """

    score: Callable[[Floats], Floats]
    declared: Bounds | None = None
    first_spread: float = 1.0
    first_score: Callable[[Floats], Floats] | None = None

    def scores(self, latent: Floats, leads: Floats) -> Floats:
        spreads = np.where(np.arange(len(leads)) == 0, self.first_spread, 1)
        quality = latent * spreads[:, None] + leads[:, None]
        scores = self.score(quality).astype(float)
        if self.first_score:
            scores[0] = self.first_score(quality[0])
        return scores


def _rating(quality: Floats) -> Floats:
    return np.clip(np.round(quality), 1, 5)


def _rarely_zero(quality: Floats) -> Floats:
    return np.where(quality < ndtri(0.05), 0, 0.92 + 0.06 * ndtr(quality))


# Shapes with unequal spreads are symmetric, so that the spread moves neither the mean nor the mean rank.
SHAPES = {
    "binary": Shape(lambda z: z > 0),
    "binary, 93% right": Shape(lambda z: z > ndtri(0.07)),
    "Likert": Shape(lambda z: _rating(3 + z), (1, 5)),
    "Likert, near ceiling": Shape(lambda z: _rating(5.3 + 1.3 * z), (1, 5)),
    "Likert, polarised": Shape(lambda z: _rating(3 + 4 * z), (1, 5)),
    "continuous": Shape(expit),
    "continuous, unequal spread": Shape(lambda z: expit(z / 2), first_spread=3),
    "continuous, 0.95 with 5% zeros": Shape(_rarely_zero),
    "normal": Shape(lambda z: 50 + 10 * z),
    "normal, unequal spread": Shape(lambda z: 50 + 10 * z, first_spread=3),
    "lognormal": Shape(np.exp),
}
ALMOST_ALL_RIGHT = Shape(lambda z: z > ndtri(0.01))
LONG_TAILS = {
    "exponential": Shape(lambda z: -np.log(ndtr(-z))),
    "Pareto, index 3": Shape(lambda z: ndtr(-z) ** (-1 / 3)),
    "log-probability": Shape(lambda z: np.log(ndtr(z + 1))),
}
VERY_LONG_TAIL = Shape(lambda z: np.exp(1.5 * z))
# The first model has the others' mean and another shape, so the differences are lopsided although the models tie.
LOPSIDED = {
    "5% zeros against steady": Shape(lambda z: 0.873925 + 0.06 * ndtr(z), first_score=_rarely_zero),
    "1 or 5 against about 4": Shape(
        lambda z: 4 + np.clip(np.round(0.6 * z), -1, 1), (1, 5), first_score=lambda z: 1 + 4.0 * (z > ndtri(0.25))
    ),
    "lognormal against normal": Shape(lambda z: np.exp(0.5) + z, first_score=np.exp),
}


@dataclass(frozen=True)
class Judge:
    """Sees the latent quality with this correlation.

    It adds `bias` to the first model's quality, and gives a share `blunders` of that model's items a very low score.
    """

    correlation: float
    bias: float = 0.0
    blunders: float = 0.0


JUDGES = {
    "useless": Judge(0.0),
    "fair": Judge(0.8),
    "nearly perfect": Judge(0.99),
    "biased": Judge(0.9, bias=0.5),
    "rare large errors": Judge(0.999, blunders=0.05),
}


@cache
def true_means(shape: Shape, leads: tuple[float, ...]) -> Floats:
    """By quadrature. Models that tie with the first, up to its error, get exactly the first's mean."""
    quantiles = ndtri((np.arange(400_000) + 0.5) / 400_000)
    means = shape.scores(quantiles[None], np.array(leads)).mean(axis=1)
    return np.where(np.abs(means - means[0]) < 1e-4, means[0], means)


def latent_quality(random: np.random.Generator, models: int, items: int, paired: bool) -> Floats:
    """On shared items, half of the variance is the item's."""
    own = random.normal(size=(models, items))
    return (own + random.normal(size=items)) / np.sqrt(2) if paired else own


def judge_scores(random: np.random.Generator, judge: Judge, shape: Shape, latent: Floats, leads: Floats) -> Floats:
    seen = judge.correlation * latent + np.sqrt(1 - judge.correlation**2) * random.normal(size=latent.shape)
    seen[0] = np.where(random.random(latent.shape[1]) < judge.blunders, -4, seen[0] + judge.bias)
    return shape.scores(seen, leads)


def hide_labels(random: np.random.Generator, truth: Floats, counts: tuple[int, ...], paired: bool) -> Floats:
    """Keep a random few labels. `counts` is repeated over the models; paired models share their labelled items."""
    places = random.random((1 if paired else len(truth), truth.shape[1])).argsort(axis=1)
    return np.where(places < np.resize(counts, len(truth))[:, None], truth, np.nan)
