"""The test that all models are alike. It is about the same quantity as the pairs' test, and does not gate them."""

from dataclasses import replace

import numpy as np

from auditor_stats.base.arrays import Floats, divide
from auditor_stats.base.inputs import MIN_LABELS
from auditor_stats.comparison.results import Method, Omnibus
from auditor_stats.comparison.study import Study
from auditor_stats.ppi.effects import Sample, independent_ranks, paired_means, paired_ranks
from auditor_stats.small_samples.anova import (
    Effects,
    FTest,
    about_item_means,
    box_f,
    independent_effects,
    one_way_f,
    paired_effects,
    tempered_p,
)
from auditor_stats.small_samples.pivots import Pivot
from auditor_stats.small_samples.ranks import friedman, kruskal_wallis

MEANS = "whether all models have the same mean score"
HUMAN_MEANS = "whether all models have the same mean human score"
RANKS = "whether all models have the same mean rank, not the same mean score"
MATCHES_RANK_TEST = "It matches the rank test that you chose for the pairs."
NO_SPHERICITY = "The models share their items; Greenhouse and Geisser's correction lets their variances differ."
UNEQUAL_VARIANCES = "The groups are independent, and Box's degrees of freedom let their variances differ."


def omnibus(study: Study, pivot: Pivot, p_values: Floats, tests: str | None) -> Omnibus:
    """`pivot` and `p_values` are the pairs', and `tests` says what they are about."""
    if not study.options.paired:
        found = _unpaired(study)
    else:
        found = _paired(study) if study.human is None else _corrected_paired(study, study.human, p_values, tests)
    if study.options.by_rank or len(found.df) != 2:
        return found
    return replace(found, p_value=tempered_p(FTest(found.statistic, (found.df[0], found.df[1]), found.p_value), pivot))


def _corrected_paired(study: Study, human: Floats, p_values: Floats, tests: str | None) -> Omnibus:
    sample = Sample.of(study.scores, human)
    if sample.n_labels < MIN_LABELS:
        reason = f"Under {MIN_LABELS} items are labelled for every model, so the pairs' least p-value is corrected."
        p = min(float(p_values.min()) * len(p_values), 1.0)
        return Omnibus(Method("least-p", reason, f"for every pair, {tests}"), np.nan, (), p, np.nan, None)
    if study.options.by_rank:
        ranks = paired_ranks(sample, study.corrector).effects
        concordance = min(12 * ranks.mean_square / (len(study.scores) ** 2 - 1), 1)
        return f_omnibus(Method("ppi-friedman", MATCHES_RANK_TEST, RANKS), ranks, concordance, "Kendall's W")
    effects = paired_means(sample, study.corrector).effects
    return f_omnibus(
        Method("ppi-rm-anova", NO_SPHERICITY, HUMAN_MEANS), effects, omega_squared(effects, study.means.sd)
    )


def f_omnibus(method: Method, effects: Effects, effect_size: float, effect_name: str = "omega squared") -> Omnibus:
    test = box_f(effects)
    return Omnibus(method, test.statistic, test.df, test.p_value, effect_size, effect_name)


def omega_squared(effects: Effects, sd: Floats) -> float:
    """The effects' variance, as a share of that plus the variance of one model's scores."""
    return float(divide(effects.mean_square, effects.mean_square + np.mean(sd**2), 0.0))


def _paired(study: Study) -> Omnibus:
    models, items = study.scores.shape
    if study.options.by_rank or study.zero_or_one:
        if study.zero_or_one:
            method = Method("cochran-q", "On paired 0/1 scores Friedman's test is Cochran's Q.", MEANS)
        else:
            method = Method("friedman", MATCHES_RANK_TEST, RANKS)
        statistic, p = friedman(study.scores)
        return Omnibus(method, statistic, (models - 1,), p, statistic / (items * (models - 1)), "Kendall's W")
    effects = paired_effects(about_item_means(study.scores))
    return f_omnibus(Method("rm-anova", NO_SPHERICITY, MEANS), effects, omega_squared(effects, study.means.sd))


def _unpaired(study: Study) -> Omnibus:
    means, present = study.means, ~np.isnan(study.scores)
    if study.options.by_rank:
        groups = [row[kept] for row, kept in zip(study.scores, present, strict=True)]
        if study.human is None:
            statistic, p = kruskal_wallis(groups)
            method = Method("kruskal-wallis", MATCHES_RANK_TEST, RANKS)
            return Omnibus(method, statistic, (len(groups) - 1,), p, statistic / (present.sum() - 1), "epsilon squared")
        samples = [Sample.of(group, row[kept]) for group, row, kept in zip(groups, study.human, present, strict=True)]
        ranks = independent_ranks(samples, study.corrector).effects
        method = Method("ppi-kruskal-wallis", MATCHES_RANK_TEST, RANKS)
        return f_omnibus(method, ranks, min(12 * ranks.mean_square, 1), "epsilon squared")
    effects = independent_effects(means)
    size = omega_squared(effects, means.sd)
    if study.human is not None:
        return f_omnibus(Method("ppi-box-anova", UNEQUAL_VARIANCES, HUMAN_MEANS), effects, size)
    if not study.zero_or_one:
        return f_omnibus(Method("box-anova", UNEQUAL_VARIANCES, MEANS), effects, size)
    test, method = one_way_f(means), Method("anova", "Groups of 0/1 scores with one mean have one variance.", MEANS)
    return Omnibus(method, test.statistic, test.df, test.p_value, size, "omega squared")
