"""What is shown of one ranking: the rows of a result, and the counts over them."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from operator import attrgetter
from statistics import median
from typing import get_args

import numpy as np

from auditor.analyses.audit.records import (
    BenchmarkResult,
    GapBand,
    LeftOut,
    LensCounts,
    ModelResult,
    PairResult,
    Sensitivity,
    Summary,
    Verdict,
    VerdictCounts,
)
from auditor.model.board import about
from auditor.options.criteria import Criteria
from auditor.output.columns import Columns, as_batch, rows_of
from auditor.output.numbers import finest_step
from auditor.output.result import Batch
from auditor.rankings.calls import BEATS
from auditor.rankings.families import AllPairs, best_on_other_runs
from auditor.rankings.far_from_published import flags
from auditor.rankings.lenses import LENSES, RUNS, Lens
from auditor.rankings.order import shared_ranks, tiers
from auditor.rankings.protocol import Findings, Pairs, Ranking
from auditor.rankings.threads import in_threads
from auditor.rankings.verdicts import pair_figures, shared_by_both
from auditor_adapters.core.provenance import Check, Notice
from auditor_adapters.support.progress import counting
from auditor_stats.base.arrays import Ints, batches
from auditor_stats.base.rounding import rounded_share
from auditor_stats.corrections.multiplicity import Family

# About what a pair's figures take, which sets how many are computed at once.
NUMBERS_PER_PAIR = 64
# As shares of the score's scale: under 1 point, 1 to 2, 2 to 5, 5 to 10, and more.
BAND_EDGES = (0, 0.01, 0.02, 0.05, 0.1, math.inf)
RESAMPLES = 1000
MOST_RESAMPLED_PAIRS = 5000


@dataclass(frozen=True)
class Shown:
    """`models` run from first to last. `holm` gives the rank intervals, and `family` the adjusted p-values."""

    ranking: Ranking
    criteria: Criteria
    tests: AllPairs
    holm: Family
    family: Family
    models: Ints
    pairs: Pairs
    far: tuple[Check, ...]
    # Where gaps are only bounded, the family of their best cases.
    at_best: Family | None = None

    @cached_property
    def model_rows(self) -> list[ModelResult]:
        """Of every model, from first to last."""
        ranking, (best, worst) = self.ranking, self._rank_intervals
        columns = ranking.model_columns(self.criteria.alpha) | {
            "model": np.array(ranking.models, dtype=object),
            "score": ranking.scores,
            "rank": ranking.ranks,
            "rank_low": best,
            "rank_high": worst,
            "far_from_published": flags(self.far, ranking.models),
            "tier": tiers(ranking.order, best, worst),
            "shared_rank": shared_ranks(ranking.scores, ranking.lower_is_better),
        }
        shown = {name: column[ranking.order] for name, column in columns.items()}
        return rows_of(ModelResult, shown, {"benchmark": ranking.name or None})

    def pair_columns(self, *, calls_only: bool = False) -> Iterator[Columns]:
        ranking = self.ranking
        names, far = np.array(ranking.models, dtype=object), flags(self.far, ranking.models)

        def figures(batch: slice) -> Columns:
            a, b = self.pairs[0][batch], self.pairs[1][batch]
            gaps, p = ranking.gaps(a, b), self.tests.p_of(a, b)
            found = pair_figures(gaps, p, self.family, self.criteria, calls_only=calls_only)
            if self.at_best and (best := ranking.best_case()):
                hoped = best.gaps(a, b)
                found = shared_by_both(found, pair_figures(hoped, hoped.p, self.at_best, self.criteria))
            found |= {"a_far_from_published": far[a], "b_far_from_published": far[b]}
            return found | {"a": names[a], "b": names[b], "rank_a": ranking.ranks[a], "rank_b": ranking.ranks[b]}

        return in_threads(figures, batches(len(self.pairs[0]), max(ranking.gap_width, NUMBERS_PER_PAIR)))

    def pair_batches(self, *, calls_only: bool = False) -> Iterator[Batch]:
        for columns in self.pair_columns(calls_only=calls_only):
            batch = as_batch(PairResult, columns, {"benchmark": self.ranking.name or None})
            self._findings.count(batch)
            yield batch

    def pair_rows(self) -> list[PairResult]:
        rows: list[PairResult] = []
        with counting("Sizing the gaps", len(self.pairs[0])) as advance:
            for batch in self.pair_batches():
                rows += map(PairResult, *batch.values())
                advance(len(batch["a"]))
        return rows

    def cautions(self) -> list[Notice]:
        """These are whole only once the pairs have been gone through."""
        return [about(self.ranking.name, notice) for notice in self.ranking.cautions(self._findings, self.criteria)]

    def described(self, rows: Sequence[PairResult]) -> BenchmarkResult:
        ranking, unbeaten = self.ranking, self._rank_intervals[0] == 1
        could_be_best = self.tests.best_set(ranking, self.criteria)
        # Where Holm's last steps are the sharper, a model that is shown to be beaten does not stay in the set.
        if (could_be_best & unbeaten).any():
            could_be_best &= unbeaten
        if RUNS.counts(self.criteria.lenses, None) and any(model.run_scores for model in self.model_rows):
            could_be_best |= best_on_other_runs(ranking, self.criteria.alpha)
        contenders, best = ([ranking.models[i] for i in ranking.order if kept[i]] for kept in (unbeaten, could_be_best))
        return BenchmarkResult(
            benchmark=ranking.name or None,
            models=len(ranking.models),
            items=ranking.items,
            clusters=len(ranking.clusters),
            cluster_noun=ranking.cluster_noun,
            average=ranking.average,
            range=ranking.range,
            lower_is_better=ranking.lower_is_better,
            in_points=ranking.in_points,
            test=ranking.test,
            family_size=self.family.size,
            summary=summarise(rows, contenders, best, [ranking]),
            cluster_sensitivity=sensitivity(ranking, self.pairs, rows, self.criteria),
            far_from_published=self.far,
            kind=ranking.kind,
            metric=ranking.metric,
            metric_detail=ranking.metric_detail,
            ties=ranking.ties,
            coefficients=tuple(ranking.coefficients(self.criteria.alpha)),
            finest=finest_step(
                ((model.score, model.ci_low, model.ci_high) for model in self.model_rows),
                (pair.gap for pair in rows if pair.call in BEATS),
            ),
        )

    @cached_property
    def _rank_intervals(self) -> tuple[Ints, Ints]:
        return self.tests.rank_intervals(self.holm)

    @cached_property
    def _findings(self) -> Findings:
        return Findings(self.models, self.tests.twin)


def summarise(
    pairs: Sequence[PairResult], contenders: Sequence[str], best_set: Sequence[str], rankings: Sequence[Ranking]
) -> Summary:
    detectable = [pair.mde for pair in pairs if pair.mde is not None]
    verdicts = Counter(pair.verdict for pair in pairs)
    return Summary(
        pairs=len(pairs),
        unresolved=LensCounts(**{lens.name: _unresolved(pairs, lens) for lens in LENSES}),
        mde=median(detectable) if detectable else None,
        contenders=tuple(contenders),
        verdicts=VerdictCounts(*(verdicts[verdict] for verdict in get_args(Verdict))),
        by_gap=_bands(pairs, max(map(_scale, rankings))),
        best_set=tuple(best_set),
    )


def sensitivity(ranking: Ranking, shown: Pairs, pairs: Sequence[PairResult], criteria: Criteria) -> Sensitivity | None:
    """Vary the clusters behind the design effects of the pairs that have one."""
    clustered = np.array([pair.cluster_q is not None for pair in pairs])
    if not 0 < clustered.sum() <= MOST_RESAMPLED_PAIRS:
        return None
    fixed_q = np.array([pair.fixed_q for pair in pairs if pair.cluster_q is not None])
    varied = ranking.unresolved_as_clusters_vary(
        (shown[0][clustered], shown[1][clustered]), fixed_q, RESAMPLES, criteria
    )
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
