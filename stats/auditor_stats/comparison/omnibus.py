"""The test that all models are alike. It is about the same quantity as the pairs' test, and does not gate them."""

from dataclasses import replace

import numpy as np

from auditor_stats.base.arrays import Floats, divide
from auditor_stats.base.inputs import MIN_LABELS
from auditor_stats.base.records import Method, Omnibus, finite
from auditor_stats.comparison.pair_tests import PairTests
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
from auditor_stats.small_samples.ranks import ChiSquared, friedman, kruskal_wallis

MEANS = "whether all models have the same mean score"
HUMAN_MEANS = "whether all models have the same mean human score"
RANKS = "whether all models have the same mean rank, not the same mean score"
MATCHES_RANK_TEST = "It matches the rank test that you chose for the pairs."
NO_SPHERICITY = "The models share their items; Greenhouse and Geisser's correction lets their variances differ."
UNEQUAL_VARIANCES = "The groups are independent, and Box's degrees of freedom let their variances differ."
OMEGA, EPSILON, KENDALL = "omega squared", "epsilon squared", "Kendall's W"

# A test's method, its outcome, and the size and name of its effect.
Tested = tuple[Method, FTest | ChiSquared, float, str]


def omnibus(study: Study, pivot: Pivot, pairs: PairTests) -> tuple[Method, Omnibus]:
    """`pivot` is that of the pairs."""
    if not study.options.paired:
        method, test, size, effect_name = _unpaired(study)
    elif study.human is None:
        method, test, size, effect_name = _paired(study)
    elif (sample := Sample.of(study.scores, study.human)).n_labels >= MIN_LABELS:
        method, test, size, effect_name = _corrected_paired(study, sample)
    else:
        return _least_p(pairs)
    if isinstance(test, FTest) and not study.options.by_rank:
        test = replace(test, p_value=tempered_p(test, pivot))
    return method, as_omnibus(method.name, method.tests, test, size, effect_name)


def as_omnibus(name: str, tests: str | None, test: FTest | ChiSquared, size: float, effect_name: str) -> Omnibus:
    df = tuple(map(finite, test.df))
    return Omnibus(name, tests, finite(test.statistic), df, finite(test.p_value), finite(size), effect_name)


def _least_p(pairs: PairTests) -> tuple[Method, Omnibus]:
    reason = f"Under {MIN_LABELS} items are labelled for every model, so the pairs' least p-value is corrected."
    method = Method("least-p", reason, f"for every pair, {pairs.method.tests}")
    p = min(pairs.p.min() * len(pairs.p), 1.0)
    return method, Omnibus(method.name, method.tests, None, (), finite(p), None, None)


def _corrected_paired(study: Study, sample: Sample) -> Tested:
    if study.options.by_rank:
        ranks = paired_ranks(sample, study.corrector).effects
        concordance = min(12 * ranks.mean_square / (len(study.scores) ** 2 - 1), 1)
        return Method("ppi-friedman", MATCHES_RANK_TEST, RANKS), box_f(ranks), concordance, KENDALL
    effects = paired_means(sample, study.corrector).effects
    method = Method("ppi-rm-anova", NO_SPHERICITY, HUMAN_MEANS)
    return method, box_f(effects), omega_squared(effects, study.means.sd), OMEGA


def omega_squared(effects: Effects, sd: Floats) -> float:
    """The effects' variance, as a share of that plus the variance of one model's scores."""
    return float(divide(effects.mean_square, effects.mean_square + np.mean(sd**2), 0.0))


def _paired(study: Study) -> Tested:
    models, items = study.scores.shape
    if study.options.by_rank or study.zero_or_one:
        if study.zero_or_one:
            method = Method("cochran-q", "On paired 0/1 scores Friedman's test is Cochran's Q.", MEANS)
        else:
            method = Method("friedman", MATCHES_RANK_TEST, RANKS)
        test = friedman(study.scores)
        return method, test, test.statistic / (items * (models - 1)), KENDALL
    effects = paired_effects(about_item_means(study.scores))
    return Method("rm-anova", NO_SPHERICITY, MEANS), box_f(effects), omega_squared(effects, study.means.sd), OMEGA


def _unpaired(study: Study) -> Tested:
    means, present = study.means, ~np.isnan(study.scores)
    if study.options.by_rank:
        groups = [row[kept] for row, kept in zip(study.scores, present, strict=True)]
        if study.human is None:
            test, method = kruskal_wallis(groups), Method("kruskal-wallis", MATCHES_RANK_TEST, RANKS)
            return method, test, test.statistic / (present.sum() - 1), EPSILON
        samples = [Sample.of(group, row[kept]) for group, row, kept in zip(groups, study.human, present, strict=True)]
        ranks = independent_ranks(samples, study.corrector).effects
        method = Method("ppi-kruskal-wallis", MATCHES_RANK_TEST, RANKS)
        return method, box_f(ranks), min(12 * ranks.mean_square, 1), EPSILON
    effects = independent_effects(means)
    size = omega_squared(effects, means.sd)
    if study.human is not None:
        return Method("ppi-box-anova", UNEQUAL_VARIANCES, HUMAN_MEANS), box_f(effects), size, OMEGA
    if not study.zero_or_one:
        return Method("box-anova", UNEQUAL_VARIANCES, MEANS), box_f(effects), size, OMEGA
    method = Method("anova", "Groups of 0/1 scores with one mean have one variance.", MEANS)
    return method, one_way_f(means), size, OMEGA
