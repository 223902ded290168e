"""How well people agree with each other, beside how well the judge agrees with one of them."""

from itertools import permutations

import numpy as np

from auditor_stats.alignment.agreement import agreements, measure_names
from auditor_stats.base.arrays import Floats
from auditor_stats.base.records import RaterAgreement
from auditor_stats.paired.intervals import Bounds
from auditor_stats.small_samples.scales import UNIT, detect_scale, distinct


def rater_agreement(
    judge: Floats, ratings: Floats, *, score_range: Bounds | None = None, alpha: float = 0.05, seed: int = 0
) -> RaterAgreement | None:
    """`judge` is answers x items, and `ratings` has one such table for each person, with NaN for no label.

    Each two labels of an answer count in both orders, so who gave which plays no part, and κ is Fleiss's. None
    where under two items have an answer with several labels.
    """
    ratings = np.sort(np.where(np.isnan(judge), np.nan, ratings), axis=0)
    several = (~np.isnan(ratings)).sum(axis=0) > 1
    if (items := several.any(axis=0)).sum() < 2:
        return None
    judge, ratings = judge[:, items], np.where(several, ratings, np.nan)[:, :, items]
    first, second = (np.vstack(side) for side in zip(*permutations(ratings, 2), strict=True))
    second = np.where(np.isnan(first), np.nan, second)
    judged, each = np.tile(judge, (len(ratings), 1)), np.vstack(list(ratings))
    names = measure_names(detect_scale(judged, each, score_range), bool(np.isin(distinct(judge), UNIT).all()))
    return RaterAgreement(
        raters=int((~np.isnan(ratings)).sum(axis=0).max()),
        n=int(several.sum()),
        between=agreements(first, second, names, alpha, seed),
        with_judge=agreements(judged, each, names, alpha, seed),
    )
