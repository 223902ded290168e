"""The Bradley-Terry fit by Newton's method, with no penalty, and its sandwich covariance."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import expit

from auditor_stats.base.arrays import Floats, Ints, divide
from auditor_stats.votes.graph import imagined_ties
from auditor_stats.votes.matches import Matches

# Rating points for one unit of log-odds.
POINTS = 400 / math.log(10)
MEAN_RATING = 1000.0
MOST_STEPS = 60
SMALLEST_STEP = 1e-9
# No gap is surer than if this many of the votes behind it had been tosses of a coin.
OPEN_VOTES = 4


class NoFitError(ValueError):
    """The likelihood has no single finite maximum, as when a feature decides every vote."""


@dataclass(frozen=True)
class Fit:
    """`parameters` are the strengths, which sum to zero, and then the features' coefficients, all in log-odds.

    They make the sum of count·residual·x over the rows of `matches` zero. `bread` is H⁺, and `meat` is G.
    """

    matches: Matches
    parameters: Floats
    residuals: Floats
    bread: Floats
    meat: Floats

    @cached_property
    def covariance(self) -> Floats:
        return self.bread @ self.meat @ self.bread

    @cached_property
    def dispersion(self) -> float:
        """The variance of a vote over that of a coin with the same odds. Ties bring it under 1."""
        p, count = expit(self.matches.log_odds(self.parameters)), self.matches.count
        return float(count @ self.residuals**2 / (count @ (p * (1 - p))))


def fit_votes(matches: Matches) -> Fit:
    """The models must be one pool."""
    rows = matches.joined(imagined_ties(matches))
    parameters, bread = solve(rows, rows.count, rows.count * rows.outcome)
    residuals = rows.outcome - expit(rows.log_odds(parameters))
    squares = rows.count * residuals**2
    return Fit(rows, parameters, residuals, bread, rows.gram(squares + shortfall(rows, parameters, bread, squares)))


def shortfall(rows: Matches, parameters: Floats, bread: Floats, squares: Floats) -> Floats:
    """What each row must add to its squared residuals, so that those of its pair of models reach their floor.

    The fit passes through a lone link and through ties, and leaves no residual there however little they show.
    A vote that is one of m behind a gap has a leverage of about 1/m, so the floors of the m add up to `OPEN_VOTES`.
    """
    p, k = expit(rows.log_odds(parameters)), rows.models
    reach = gap_variance(bread, *np.indices((k, k)))[rows.a, rows.b]
    for place, feature in enumerate(rows.features.T, k):
        reach += feature * (2 * (bread[place, rows.a] - bread[place, rows.b]) + rows.features @ bread[place, k:])
    floors = rows.count * p * (1 - p) * np.minimum(OPEN_VOTES * p * (1 - p) * reach, 1)
    least, seen = rows.by_sides(floors), rows.by_sides(squares)
    # With a feature such as position, the votes in one order may be the only link.
    if not rows.features.shape[1]:
        least, seen = least + least.T, seen + seen.T
    return np.asarray(floors * divide(np.maximum(least - seen, 0), least, 0.0)[rows.a, rows.b])


def solve(rows: Matches, weights: Floats, wins: Floats) -> tuple[Floats, Floats]:
    """The parameters at which Σ (wins − weight·p)·x is zero, and H⁺ there."""
    if (rows.features == rows.features[0]).all():
        rows, weights, wins = _by_pair(rows, weights, wins)

    def loss(parameters: Floats) -> float:
        odds = rows.log_odds(parameters)
        return float(weights @ np.logaddexp(0, odds) - wins @ odds)

    parameters = np.zeros(rows.models + rows.features.shape[1])
    least = loss(parameters)
    for _ in range(MOST_STEPS):
        p = expit(rows.log_odds(parameters))
        bread = pseudo_inverse(rows.gram(weights * p * (1 - p)), rows.models)
        step = bread @ rows.total(wins - weights * p)
        if np.abs(step).max() < SMALLEST_STEP:
            return parameters + step, bread
        while (found := loss(parameters + step)) > least + 1e-12 * abs(least):
            step /= 2
        parameters, least = parameters + step, found
    raise NoFitError


def pseudo_inverse(gram: Floats, models: int) -> Floats:
    """Only a shift of all strengths may leave the odds as they are."""
    shift = np.zeros_like(gram)
    shift[:models, :models], scale = 1 / models, np.trace(gram) / len(gram)
    try:
        inverse = np.linalg.inv(gram + scale * shift)
    except np.linalg.LinAlgError as error:
        raise NoFitError from error
    if not np.abs(inverse).max() * scale < 1e11:
        raise NoFitError
    return np.asarray(inverse - shift / scale)


def gap_variance(covariance: Floats, a: Ints, b: Ints) -> Floats:
    """What rounding leaves of a zero is made zero."""
    variance = covariance[a, a] + covariance[b, b] - 2 * covariance[a, b]
    return np.where(variance > 1e-14, variance, 0.0)


def direct_equivalent(matches: Matches) -> Floats:
    """A matrix whose `gap_variance` is one over the direct votes that would say as much. No outcome enters it."""
    plain = replace(matches, features=matches.features[:, :0])
    return pseudo_inverse(plain.gram(plain.count), plain.models)


def _by_pair(rows: Matches, weights: Floats, wins: Floats) -> tuple[Matches, Floats, Floats]:
    """Rows that differ only in their outcome or their cluster have the same odds, and are summed."""
    weights, wins = rows.by_sides(weights), rows.by_sides(wins)
    a, b = np.nonzero((weights != 0) | (wins != 0))
    pooled = Matches.plain(rows.models, a, b, np.zeros(len(a)))
    return replace(pooled, features=np.tile(rows.features[0], (len(a), 1))), weights[a, b], wins[a, b]
