"""Counts over the pairs that are shown."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from operator import attrgetter
from statistics import median
from typing import get_args

import numpy as np

from auditor.analyses.audit.records import (
    GapBand,
    LeftOut,
    LensCounts,
    PairResult,
    Sensitivity,
    Summary,
    Verdict,
    VerdictCounts,
)
from auditor.rankings.lenses import LENSES, Lens
from auditor.rankings.protocol import Pairs, Ranking
from auditor_stats.base.rounding import rounded_share

# As shares of the score's scale: under 1 point, 1 to 2, 2 to 5, 5 to 10, and more.
BAND_EDGES = (0, 0.01, 0.02, 0.05, 0.1, math.inf)
RESAMPLES = 1000
MOST_RESAMPLED_PAIRS = 5000


def summarise(pairs: Sequence[PairResult], contenders: Sequence[str], rankings: Sequence[Ranking]) -> Summary:
    detectable = [pair.mde for pair in pairs if pair.mde is not None]
    verdicts = Counter(pair.verdict for pair in pairs)
    return Summary(
        pairs=len(pairs),
        unresolved=LensCounts(**{lens.name: _unresolved(pairs, lens) for lens in LENSES}),
        mde=median(detectable) if detectable else None,
        contenders=tuple(contenders),
        verdicts=VerdictCounts(*(verdicts[verdict] for verdict in get_args(Verdict))),
        by_gap=_bands(pairs, max(map(_scale, rankings))),
    )


def sensitivity(ranking: Ranking, shown: Pairs, pairs: Sequence[PairResult], seed: int) -> Sensitivity | None:
    """Vary the clusters behind the design effects of the pairs that have one."""
    clustered = np.array([pair.cluster_q is not None for pair in pairs])
    if not 0 < clustered.sum() <= MOST_RESAMPLED_PAIRS:
        return None
    fixed_q = np.array([pair.fixed_q for pair in pairs if pair.cluster_q is not None])
    varied = ranking.unresolved_as_clusters_vary((shown[0][clustered], shown[1][clustered]), fixed_q, RESAMPLES, seed)
    if varied is None:
        return None
    resampled, left_out = varied
    low, high = np.quantile(resampled, [0.025, 0.975], method="inverted_cdf")
    return Sensitivity(
        observed=sum(pair.cluster_q < 1 for pair in pairs if pair.cluster_q is not None),
        resampled=tuple(np.bincount(resampled.astype(int), minlength=len(fixed_q) + 1).tolist()),
        low=int(low),
        high=int(high),
        left_out=tuple(map(LeftOut, ranking.clusters, left_out.astype(int).tolist())),
    )


def _unresolved(pairs: Sequence[PairResult], lens: Lens) -> int | None:
    outcomes = Counter(map(attrgetter(lens.keys.resolved), pairs))
    return outcomes[False] if outcomes[False] or outcomes[True] else None


def _scale(ranking: Ranking) -> float:
    """The width of the range. With no range, the power of ten next above the spread of the models' scores."""
    if ranking.in_points:
        return 1.0
    if ranking.range is not None:
        return ranking.range[1] - ranking.range[0]
    return float(10.0 ** math.ceil(math.log10(np.ptp(ranking.scores) or 1)))


def _bands(pairs: Sequence[PairResult], scale: float) -> tuple[GapBand, ...]:
    tested = [pair for pair in pairs if pair.fixed_resolved is not None]
    size = rounded_share(np.abs(np.array([pair.gap for pair in tested], dtype=float)) / scale)
    unresolved = np.array([not pair.fixed_resolved for pair in tested], dtype=bool)
    bands = []
    for low, high in pairwise(BAND_EDGES):
        inside = (size >= low) & (size < high)
        top = high * scale if math.isfinite(high) else None
        bands.append(GapBand(low * scale, top, int(inside.sum()), int((inside & unresolved).sum())))
    return tuple(bands)
