"""Each pair's p-value and effect size."""

from dataclasses import dataclass

import numpy as np

from auditor_stats.base.arrays import Floats, divide
from auditor_stats.base.records import Method
from auditor_stats.base.rounding import item_differences
from auditor_stats.comparison.intervals import CHOSEN
from auditor_stats.comparison.study import Study
from auditor_stats.corrections.all_pairs import romano_wolf
from auditor_stats.paired.significance import mcnemar_mid_p
from auditor_stats.ppi.hypotheses import ppi_mannwhitneyu, ppi_wilcoxon
from auditor_stats.small_samples.intervals import student_pivot
from auditor_stats.small_samples.pivots import Pivot
from auditor_stats.small_samples.ranks import mann_whitney, signed_rank


@dataclass(frozen=True)
class PairTests:
    """`adjusted` is set by a test that brings its own correction."""

    method: Method
    p: Floats
    effect_size: Floats
    effect_name: str
    adjusted: Floats | None = None


def pair_tests(study: Study, interval: Method, pivot: Pivot) -> PairTests:
    options, (a, b) = study.options, study.pairs
    if options.by_rank:
        return _rank_tests(study)
    judged = study.human is not None
    quantity = f"whether the two models' mean {'human ' if judged else ''}scores are equal"
    effect = _standardised(study, pivot.mean)
    if options.correction == "romano-wolf":
        p, adjusted = romano_wolf(study.scores, a, b, options.seed)
        reason = "Romano and Wolf's correction resamples the studentised gap."
        return PairTests(Method("bootstrap-t", reason, quantity), p, *effect, adjusted)
    if options.test == "t" and options.paired:
        p = student_pivot(study.paired_gaps, pivot.bounds).p_value()
        return PairTests(Method("ppi-t" if judged else "t", CHOSEN, quantity), p, *effect)
    if options.test == "mcnemar" or (interval.name == "bonett-price" and study.zero_or_one):
        reason = "Only the items that one model alone gets right tell paired 0/1 scores apart."
        return PairTests(Method("mcnemar", reason, quantity), mcnemar_mid_p(*study.discordant_counts), *effect)
    reason = "The test inverts the interval, so the two agree."
    return PairTests(Method(interval.name, reason, quantity), pivot.p_value(), *effect)


def _standardised(study: Study, gap: Floats) -> tuple[Floats, str]:
    if study.options.paired:
        return divide(gap, study.paired_gaps.sd), "Cohen's dz"
    first, second = (study.means.take(side) for side in study.pairs)
    pooled = (first.df * first.sd**2 + second.df * second.sd**2) / (first.df + second.df)
    return divide(gap, np.sqrt(pooled)), "Cohen's d"


def _rank_tests(study: Study) -> PairTests:
    p, effect = np.array([_rank_test(study, a, b) for a, b in zip(*study.pairs, strict=True)]).T
    quantity = (
        "whether the paired differences are symmetric about zero, not whether the means are equal"
        if study.options.paired
        else "whether an item of either model is as likely to score higher, not whether the means are equal"
    )
    name = f"{'' if study.human is None else 'ppi-'}{study.options.test}"
    return PairTests(Method(name, CHOSEN, quantity), p, effect, "rank-biserial correlation")


def _rank_test(study: Study, a: int, b: int) -> tuple[float, float]:
    options = study.options
    in_a, in_b = ~np.isnan(study.scores[[a, b]])
    first, second = study.scores[a, in_a], study.scores[b, in_b]
    if study.human is None:
        return signed_rank(item_differences(first, second)) if options.paired else mann_whitney(first, second)
    test = ppi_wilcoxon if options.paired else ppi_mannwhitneyu
    human = study.human[a, in_a], study.human[b, in_b]
    result = test(first, second, human=human, guard=options.guard, seed=options.seed)
    return result.pvalue, 2 * result.estimate
