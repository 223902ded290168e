"""A benchmark that a judge scored, ranked and tested after its correction by human labels."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np

from auditor.errors import InputError
from auditor.model.board import Benchmark
from auditor.options.criteria import Criteria
from auditor.output.columns import Columns
from auditor.rankings import cautions
from auditor.rankings.gaps import MeanGaps
from auditor.rankings.item_gaps import ItemGaps
from auditor.rankings.lenses import FIXED
from auditor.rankings.means import BenchmarkRanking, MeanRanking
from auditor.rankings.protocol import Findings
from auditor_adapters.core.provenance import Notice
from auditor_stats.alignment.randomness import randomness_checks
from auditor_stats.base.arrays import Floats, Ints
from auditor_stats.base.least import MIN_ITEMS
from auditor_stats.corrections.multiplicity import Family
from auditor_stats.paired.clusters import clustering
from auditor_stats.paired.estimates import Estimate
from auditor_stats.paired.intervals import Interval
from auditor_stats.ppi.board import JudgedBoard, judged_board
from auditor_stats.sequential.spending import Looks


class JudgedRanking(MeanRanking):
    """`raw` is the ranking by the judge alone."""

    def __init__(self, raw: BenchmarkRanking, criteria: Criteria, looks: Looks | None = None) -> None:
        self.raw, self.benchmarks, self.power, benchmark = raw, raw.benchmarks, criteria.power, raw.benchmark
        if benchmark.macro:
            raise InputError("Human labels correct a mean over items, and not a macro average. Add --average micro.")
        self.name, self.models, self.items, self.range = raw.name, raw.models, raw.items, raw.range
        self.lower_is_better, self.in_points = raw.lower_is_better, raw.in_points
        self.clusters, self.cluster_noun, self.average = raw.clusters, raw.cluster_noun, raw.average
        self.test, self.run_scores, self.looks = "ppi-t", raw.run_scores, looks
        # A pair's items are held while it is corrected.
        self.gap_width = self.test_width = raw.items
        judge, human = benchmark.scores_by_item().judged()
        given: dict[str, Any] = {"names": self.models, "guard": criteria.guard, "seed": criteria.seed}
        self._corrected = cache(partial(judged_board, judge, human, score_range=benchmark.scoring.range, **given))
        self.board = board = self._corrected(alpha=self.level(criteria.alpha))
        self.means, self.scores = _estimate(board.n, board.mean, board.variance, board.n_labels), board.mean
        self._of_labels = [Notice(*said) for said in board.warnings] + unrandom_labels(judge, human, in_order=False)

    def gaps(self, a: Ints, b: Ints, *, pooled: bool = False) -> MeanGaps:
        return CorrectedGaps(self.board, self.raw.benchmark, a, b, self.power)

    def score_interval(self, alpha: float) -> Interval:
        board = self._corrected(alpha=self.level(alpha))
        return board.ci_low, board.ci_high

    def model_columns(self, alpha: float) -> Columns:
        raw, chance = self.raw, self.raw.chance
        displayed = {"displayed_score": chance.displayed(self.scores)[0]} if chance.shares.any() else {}
        beside = {"n_labels": self.board.n_labels, "raw_score": raw.scores, "raw_rank": raw.ranks}
        return super().model_columns(alpha) | displayed | beside

    def gap_variances(self) -> None:
        """Each gap gives the judge a weight of its own."""

    def why_untested(self, *, any_evidence: bool, any_p: bool) -> str | None:
        if any_p or not any_evidence:
            return super().why_untested(any_evidence=any_evidence, any_p=any_p)
        return (
            f"no two models have {MIN_ITEMS} items that are labelled for both. "
            "Label the same random items for every model, as `auditor label` draws them."
        )

    def cautions(self, found: Findings, criteria: Criteria) -> Iterator[Notice]:
        yield from cautions.missing_items(self.raw.benchmark, found.shown)
        yield from self._of_labels
        yield from cautions.odd_pairs(found, " with labels")
        yield from cautions.degenerate_models(self, self.means, found.twin)
        yield from cautions.about_clusters(self, self.raw.benchmark, criteria)
        yield from cautions.few_runs(self, self.raw.benchmark, found.shown, criteria)


class CorrectedGaps(MeanGaps):
    def __init__(self, board: JudgedBoard, benchmark: Benchmark, a: Ints, b: Ints, power: float) -> None:
        self.board, self.benchmark, self.pairs = board, benchmark, (a, b)
        self.found = found = board.gaps(a, b, power=power)
        estimate = _estimate(found.n, benchmark.sign * found.mean, found.variance, found.n_labels)
        super().__init__(estimate, benchmark.gap_limit, benchmark.run_variation.of_pairs(a, b))
        self.size_df = estimate.df

    def interval(self, alpha: float) -> Interval:
        found = self.found if alpha == self.board.alpha else replace(self.board, alpha=alpha).gaps(*self.pairs)
        ends = self.benchmark.sign * found.ci_low, self.benchmark.sign * found.ci_high
        return np.minimum(*ends), np.maximum(*ends)

    def lacking(self) -> tuple[Floats, Floats]:
        return ItemGaps(self.benchmark, *self.pairs).lacking()

    def counts(self) -> Columns:
        return {"n_labels": self.found.n_labels, "raw_gap": ItemGaps(self.benchmark, *self.pairs).gap}

    def statistics(self, p: Floats, family: Family, criteria: Criteria) -> Columns:
        # Every lens tests at this round's level.
        criteria = replace(criteria, alpha=self.board.alpha)
        columns, raw = super().statistics(p, family, criteria), ItemGaps(self.benchmark, *self.pairs)
        # A gap that is open needs more labels than it has, also where skew is what keeps it open.
        labels = np.maximum(self.found.labels_needed, (self.found.n_labels + 1) * ~columns[FIXED.keys.resolved])
        columns |= {"labels_needed": np.where(labels > self.n, np.inf, labels), "raw_p_value": raw.p}
        # The labels are too few to show how clusters differ, so the design effect is that of the judge's differences.
        found = clustering(raw.differences, raw.estimate, criteria.cluster_size, macro=False)
        se, df = self.estimate.unbiased_se * np.sqrt(found.design_effect), np.minimum(self.estimate.df, found.df)
        return columns | self._cluster_lens(replace(found, se=se, df=df), raw.differences.clusters, np.inf, criteria)

    def _test(self) -> Floats:
        return self.found.p_value


def _estimate(n: Floats, mean: Floats, variance: Floats, labels: Floats) -> Estimate:
    """σ² = N·V, where V is the corrected variance, so that N* assumes that the labelled share stays as it is."""
    return Estimate(n, mean, n * variance, np.sqrt(variance), labels - 1, labels)


def unrandom_labels(judge: Floats, human: Floats, *, in_order: bool = True) -> list[Notice]:
    """Without `in_order`, the items' order is not held against them."""
    checks = [check for check in randomness_checks(judge, human, {}) if in_order or check.name != "item_order"]
    if not any(check.flagged for check in checks):
        return []
    message = (
        "The labelled items do not look like a random choice, and the correction holds only for one. "
        "`auditor alignment` says more, and `auditor label` draws one."
    )
    return [Notice("labels_not_random", message)]
