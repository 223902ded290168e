"""Compare k models."""

from collections.abc import Sequence
from dataclasses import fields, replace
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from auditor_stats.base.arrays import Bools, Floats, divide
from auditor_stats.base.least import MIN_ITEMS
from auditor_stats.base.records import Method, Methods
from auditor_stats.base.rounding import centred, difference
from auditor_stats.comparison.cautions import data_cautions, verdict_cautions
from auditor_stats.comparison.intervals import gap_pivot, mean_intervals
from auditor_stats.comparison.omnibus import omnibus
from auditor_stats.comparison.pair_tests import pair_tests
from auditor_stats.comparison.results import ComparisonColumns, ModelColumns, PairColumns
from auditor_stats.comparison.study import Options, Study
from auditor_stats.comparison.verdicts import decide
from auditor_stats.corrections.multiplicity import rank_intervals
from auditor_stats.paired.intervals import Interval
from auditor_stats.small_samples.summaries import summarise

Table = TypeVar("Table", ModelColumns, PairColumns)


def compare(
    scores: ArrayLike, human: ArrayLike | None = None, *, names: Sequence[str] | None = None, **options: Any
) -> ComparisonColumns:
    """Compare the rows of a models x items, or models x items x runs, table. NaN marks a missing score.

    With `human`, a models x items table with NaN where an item has no label, the scores are a judge's and every
    figure is about the human score. The other keywords are the fields of `Options`.

    >>> result = compare([[1] * 18 + [0] * 2, [1] * 8 + [0] * 12])
    >>> result.methods.test.name, result.pairs.gap.tolist(), result.pairs.differs.tolist()
    ('mcnemar', [0.5], [True])
    """
    return analyse(Study.of(scores, human, names, Options(**options)))


def analyse(study: Study) -> ComparisonColumns:
    methods = Methods(Method(study.scale.kind, study.scale.reason), _design(study), _judge(study))
    (models, pairs), cautions, overall = _means_and_gaps(study), data_cautions(study), None
    others = []
    if study.means.n.min() >= MIN_ITEMS:
        mean_method, (models["ci_low"], models["ci_high"]) = mean_intervals(study, study.options)
        pair_method, pivot = gap_pivot(study)
        tests = pair_tests(study, pair_method, pivot)
        verdicts = decide(study, pivot, tests, study.options)
        models["rank_low"], models["rank_high"] = _rank_intervals(study, pivot.mean, verdicts.differs)
        pairs["ci_low"], pairs["ci_high"] = verdicts.interval
        pairs.update(se=pivot.se, p_value=tests.p, p_adjusted=verdicts.adjusted, differs=verdicts.differs)
        pairs.update(effect_size=tests.effect_size, effect_name=tests.effect_name)
        omnibus_method, overall = omnibus(study, pivot, tests) if len(study.scores) > 2 else (None, None)
        methods = replace(methods, mean_interval=mean_method, pair_interval=pair_method, test=tests.method)
        methods = replace(methods, correction=verdicts.method, omnibus=omnibus_method)
        cautions += verdict_cautions(study, pivot, tests, verdicts)
        for options in (replace(study.options, alpha=alpha) for alpha in study.options.other_alphas):
            others.append((mean_intervals(study, options)[1], decide(study, pivot, tests, options).interval))
    found = ComparisonColumns(
        methods, _filled(ModelColumns, models), _filled(PairColumns, pairs), overall, (*cautions,)
    )
    return replace(found, at_other_alphas=tuple(_with_intervals(found, *intervals) for intervals in others))


def _with_intervals(found: ComparisonColumns, of_means: Interval, of_gaps: Interval) -> ComparisonColumns:
    models = replace(found.models, ci_low=of_means[0], ci_high=of_means[1])
    return replace(found, models=models, pairs=replace(found.pairs, ci_low=of_gaps[0], ci_high=of_gaps[1]))


def _means_and_gaps(study: Study) -> tuple[dict[str, Any], dict[str, Any]]:
    """The columns of the models and of the pairs that need no statistics."""
    means, (a, b) = study.means, study.pairs
    if study.options.paired:
        n, n_labels, gap = study.paired_gaps.n, study.paired_gaps.n_labels, study.paired_gaps.mean
    else:
        n, n_labels = (np.minimum(count[a], count[b]) for count in (means.n, means.n_labels))
        gap = difference(means.mean[a], means.mean[b])
    models = {"n": means.n, "mean": means.mean}
    pairs = {"a": a, "b": b, "n": n, "gap": gap, "effect_name": None, "differs": np.zeros(len(a), dtype=bool)}
    if study.human is not None or study.all_labelled:
        models["n_labels"], pairs["n_labels"] = means.n_labels, n_labels
    if study.runs is not None:
        models["run_variance"], models["stability"] = _run_stability(study.runs)
    return models, pairs


def _filled(table: type[Table], columns: dict[str, Any]) -> Table:
    """The table of these columns, with NaN in those that do not apply."""
    blank: dict[str, Any] = {field.name: np.full_like(columns["n"], np.nan) for field in fields(table)}
    return table(**blank | columns)


def _rank_intervals(study: Study, gap: Floats, differs: Bools) -> Floats:
    (a, b), a_wins = study.pairs, (gap > 0) != study.options.lower_is_better
    winners, losers = np.where(a_wins, a, b)[differs], np.where(a_wins, b, a)[differs]
    return np.array(rank_intervals(len(study.scores), [(winners, losers)]), dtype=float)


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
