"""Compare k models."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from auditor_stats.base.arrays import Floats, divide
from auditor_stats.base.choices import IntervalMethod, PairCorrection, PairTest, ScoreType
from auditor_stats.base.records import Method, Methods
from auditor_stats.base.rounding import centred, difference
from auditor_stats.comparison.cautions import data_cautions, verdict_cautions
from auditor_stats.comparison.omnibus import omnibus
from auditor_stats.comparison.pair_tests import pair_tests
from auditor_stats.comparison.results import ComparisonColumns, ModelColumns, PairColumns
from auditor_stats.comparison.routing import gap_pivot, mean_intervals
from auditor_stats.comparison.study import Options, Study
from auditor_stats.comparison.verdicts import decide
from auditor_stats.corrections.multiplicity import rank_intervals
from auditor_stats.paired.estimates import MIN_ITEMS
from auditor_stats.paired.intervals import Bounds
from auditor_stats.small_samples.summaries import summarise


def compare(
    scores: ArrayLike,
    human: ArrayLike | None = None,
    *,
    names: Sequence[str] | None = None,
    paired: bool = True,
    score_range: Bounds | None = None,
    score_type: ScoreType | None = None,
    interval: IntervalMethod | None = None,
    test: PairTest | None = None,
    correction: PairCorrection | None = None,
    lower_is_better: bool = False,
    alpha: float = 0.05,
    guard: bool = True,
    seed: int = 0,
) -> ComparisonColumns:
    """Compare the rows of a models x items, or models x items x runs, table. NaN marks a missing score.

    With `human`, a models x items table with NaN where an item has no label, the scores are a judge's and every
    figure is about the human score. `lower_is_better` turns only the ranks around: a gap is always a − b.

    >>> result = compare([[1] * 18 + [0] * 2, [1] * 8 + [0] * 12])
    >>> result.methods.test.name, result.pairs.gap.tolist(), result.pairs.differs.tolist()
    ('mcnemar', [0.5], [True])
    """
    options = Options(paired, score_range, score_type, interval, test, correction, lower_is_better, alpha, guard, seed)
    return analyse(Study.of(scores, human, names, options))


def analyse(study: Study) -> ComparisonColumns:
    described = _describe(study)
    if study.means.n.min() < MIN_ITEMS:
        return described
    mean_method, (low, high) = mean_intervals(study)
    pair_method, pivot = gap_pivot(study)
    tests = pair_tests(study, pair_method, pivot)
    verdicts = decide(study, pivot, tests)
    (a, b), found = study.pairs, verdicts.differs
    a_wins = (pivot.mean > 0) != study.options.lower_is_better
    best, worst = rank_intervals(len(study.scores), [(np.where(a_wins, a, b)[found], np.where(a_wins, b, a)[found])])
    omnibus_method, overall = omnibus(study, pivot, tests) if len(study.scores) > 2 else (None, None)
    return replace(
        described,
        methods=replace(
            described.methods,
            mean_interval=mean_method,
            pair_interval=pair_method,
            test=tests.method,
            correction=verdicts.method,
            omnibus=omnibus_method,
        ),
        models=replace(
            described.models, ci_low=low, ci_high=high, rank_low=best.astype(float), rank_high=worst.astype(float)
        ),
        pairs=replace(
            described.pairs,
            se=pivot.se,
            ci_low=verdicts.interval[0],
            ci_high=verdicts.interval[1],
            p_value=tests.p,
            p_adjusted=verdicts.adjusted,
            effect_size=tests.effect_size,
            effect_name=tests.effect_name,
            differs=found,
        ),
        omnibus=overall,
        warnings=(*described.warnings, *verdict_cautions(study, pivot, tests, verdicts)),
    )


def _describe(study: Study) -> ComparisonColumns:
    """The means and gaps, with no statistics."""
    means, (a, b) = study.means, study.pairs
    if study.options.paired:
        gaps = study.paired_gaps
        n, n_labels, gap, weight = gaps.n, gaps.n_labels, gaps.mean, gaps.weight
    else:
        n, n_labels = (np.minimum(count[a], count[b]) for count in (means.n, means.n_labels))
        gap, weight = difference(means.mean[a], means.mean[b]), np.full(len(a), np.nan)

    def if_labelled(column: Floats) -> Floats:
        return column if study.human is not None or study.all_labelled else _blank(column)

    run_variance, stability = (_blank(means.n), _blank(means.n)) if study.runs is None else _run_stability(study.runs)
    models = ModelColumns(
        n=means.n,
        n_labels=if_labelled(means.n_labels),
        mean=means.mean,
        ci_low=_blank(means.n),
        ci_high=_blank(means.n),
        rank_low=_blank(means.n),
        rank_high=_blank(means.n),
        run_variance=run_variance,
        stability=stability,
        weight=if_labelled(means.weight),
    )
    pairs = PairColumns(
        a=a,
        b=b,
        n=n,
        n_labels=if_labelled(n_labels),
        gap=gap,
        se=_blank(n),
        ci_low=_blank(n),
        ci_high=_blank(n),
        p_value=_blank(n),
        p_adjusted=_blank(n),
        effect_size=_blank(n),
        effect_name=None,
        differs=np.zeros(len(a), dtype=bool),
        weight=if_labelled(weight),
    )
    methods = Methods(Method(study.scale.kind, study.scale.reason), _design(study), _judge(study))
    return ComparisonColumns(methods, models, pairs, None, tuple(data_cautions(study)))


def _blank(like: Floats) -> Floats:
    return np.full_like(like, np.nan)


def _run_stability(runs: Floats) -> tuple[Floats, Floats]:
    """The variance between runs, and the intraclass correlation once the runs' noise is out of the item means."""
    counts, item_means, deviations = centred(runs)
    within = divide((deviations**2).sum(axis=(1, 2)), np.maximum(counts - 1, 0).sum(axis=1))
    between = np.maximum(summarise(item_means).sd ** 2 - within * centred(divide(1, counts)).mean, 0)
    return within, divide(between, between + within)


def _design(study: Study) -> Method:
    runs = "" if study.runs is None else ", and an item's runs are averaged because they are not independent"
    if study.options.paired:
        return Method("paired", f"Every model has every item{runs}.")
    return Method("unpaired", f"You asked to treat the models' items as independent samples{runs}.")


def _judge(study: Study) -> Method | None:
    if study.all_labelled:
        return Method("labels-only", "Every item has a human label, so the judge is not needed.")
    if study.human is None:
        return None
    guard = "with" if study.options.guard else "without"
    return Method(
        "ppi++", f"The human labels correct the judge's bias, {guard} a guard against errors that they missed."
    )
