"""A judge's votes, corrected by people's votes on a random few: PPI++ (Angelopoulos, Duchi and Zrnic, 2023)."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import chdtrc, expit

from auditor_stats.base.arrays import Floats, divide
from auditor_stats.votes.fit import Fit, NoFitError, fit_votes, shortfall, solve
from auditor_stats.votes.graph import imagined_ties
from auditor_stats.votes.matches import Matches


@dataclass(frozen=True)
class CorrectedFit(Fit):
    """`weight` is the λ that the judge gets. `of_judge` is the part of the covariance that no label lessens."""

    weight: float
    of_judge: Floats


def by_people(matches: Matches) -> Matches:
    labelled = matches.take(matches.labelled)
    return replace(labelled, outcome=labelled.human)


def fit_corrected(matches: Matches, *, guard: bool = True) -> CorrectedFit:
    """The labelled votes must join all models. `guard` allows for errors of the judge that the labels have missed."""
    ties = imagined_ties(by_people(matches))
    rows = matches.joined(replace(ties, human=ties.outcome))
    # The correction can take a model's wins below none, where the labels alone still have a fit.
    with suppress(NoFitError):
        return _fit_at(rows, _judge_weight(matches), guard)
    return _fit_at(rows, 0.0, guard)


def _judge_weight(matches: Matches) -> float:
    """The λ that makes the sum of the strengths' variances least."""
    alone, labelled = fit_votes(by_people(matches)), matches.take(matches.labelled)
    n, others = labelled.count.sum(), matches.count[~matches.labelled].sum()
    p, bread = expit(labelled.log_odds(alone.parameters)), alone.bread[: matches.models]
    human, judge = labelled.human - p, labelled.outcome - p

    def trace(first: Floats, second: Floats) -> float:
        return float(((bread @ _spread(labelled, first, second)) * bread).sum())

    if not others or (variance := trace(judge, judge)) < 1e-12 * np.square(bread).sum():
        return 0.0
    return float(np.clip(trace(human, judge) / (variance * (1 + n / others)), 0, 1))


def _fit_at(rows: Matches, weight: float, guard: bool) -> CorrectedFit:
    known = rows.labelled
    labelled, others = rows.take(known), rows.take(~known)
    share = weight * labelled.count.sum() / max(others.count.sum(), 1)
    size = np.where(known, 1 - weight, share)
    wins = np.where(known, rows.human - weight * rows.outcome, share * rows.outcome)
    parameters, bread = solve(rows, rows.count * size, rows.count * wins)
    residuals = wins - size * expit(rows.log_odds(parameters))
    of_judge = _spread(others, residuals[~known], residuals[~known])
    meat = _spread(labelled, residuals[known], residuals[known]) + of_judge
    # As if the judge had been wrong once more for each free rating.
    unseen = guard * weight**2 * (rows.models - 1) * labelled.count / labelled.count.sum()
    squares = labelled.count * residuals[known] ** 2 + unseen
    meat += labelled.gram(unseen + shortfall(labelled, parameters, bread, squares))
    return CorrectedFit(rows, parameters, residuals, bread, meat, weight, bread @ of_judge @ bread)


def _spread(rows: Matches, first: Floats, second: Floats) -> Floats:
    """The sum of the products of first·x and second·x, each about its mean."""
    centre = np.outer(rows.total(rows.count * first), rows.total(rows.count * second)) / max(rows.count.sum(), 1)
    return rows.gram(rows.count * first * second) - centre


def randomness_p(matches: Matches) -> float:
    """Whether the labelled votes are like the others: in the judge's outcome, and in the model on each side."""
    labels, p = matches.count * matches.labelled, []
    if not 0 < (share := labels.sum() / matches.count.sum()) < 1:
        return 1.0
    for group in (np.rint(2 * matches.outcome).astype(int), matches.a, matches.b):
        expected = share * np.bincount(group, matches.count)
        terms = divide((np.bincount(group, labels) - expected) ** 2, expected * (1 - share))[expected >= 5]
        p.append(float(chdtrc(len(terms), terms.sum())) if len(terms) > 1 else 1.0)
    return min(3 * min(p), 1.0)
