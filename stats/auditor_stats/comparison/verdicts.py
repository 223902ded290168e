"""The correction for testing every pair, the simultaneous intervals, and which pairs differ."""

from dataclasses import dataclass, replace

import numpy as np

from auditor_stats.base.arrays import Bools, Floats
from auditor_stats.base.choices import PairCorrection
from auditor_stats.base.records import Method
from auditor_stats.comparison.pair_tests import PairTests
from auditor_stats.comparison.study import Options, Study
from auditor_stats.corrections.all_pairs import shaffer, sidak, sidak_level
from auditor_stats.corrections.multiplicity import Family
from auditor_stats.paired.intervals import Interval, reconciled
from auditor_stats.small_samples.pivots import Pivot

_STEPWISE = (
    "You chose this stepwise correction; where it finds a gap that the interval alone would not, that ends at 0."
)
REASONS: dict[PairCorrection, str] = {
    "sidak": "Šidák's correction gives p-values and simultaneous intervals one level, so the two agree.",
    "bonferroni": "Bonferroni's correction gives p-values and simultaneous intervals one level, so the two agree.",
    "holm": _STEPWISE,
    "shaffer": _STEPWISE,
    "romano-wolf": _STEPWISE,
    "bh": "You chose to limit the share of false findings, so the intervals and ranks do not all hold at once.",
}


@dataclass(frozen=True)
class Verdicts:
    """`level` is the α at which each interval was built."""

    method: Method
    level: float
    adjusted: Floats
    interval: Interval
    differs: Bools


def decide(study: Study, pivot: Pivot, tests: PairTests, options: Options) -> Verdicts:
    size = len(tests.p)
    alpha = options.alpha / options.families
    correction = options.correction or ("sidak" if options.paired else "bonferroni")
    if tests.adjusted is None:
        adjusted = _adjust(options.over_looks(tests.p), correction, len(study.scores))
    else:
        adjusted = options.over_looks(tests.adjusted)
    adjusted = np.minimum(adjusted * options.families, 1)
    differs = adjusted <= options.alpha
    if correction == "bh":
        # Benjamini and Yekutieli's intervals, which exclude zero for exactly the findings.
        found = differs
        if options.by_rank:
            found = _adjust(options.over_looks(pivot.p_value()), "bh", len(study.scores)) <= alpha
        level = alpha * max(int(found.sum()), 1) / size
    elif correction == "sidak" or (options.paired and correction != "bonferroni"):
        level = sidak_level(alpha, size)
    else:
        level = alpha / size
    p, level = tests.p, options.at_this_look(level)
    if options.by_rank:
        # A rank test says nothing of the mean, so the interval's own test decides.
        p = pivot.p_value()
        differs = p <= level
    differs &= pivot.mean != 0
    interval = reconciled(pivot.interval(level), pivot.mean, p, level, differs)
    method = Method(correction, REASONS[correction]) if size > 1 else Method("none", "There is only one pair.")
    if options.families > 1:
        shared = f"The error rate is split evenly over {options.families} such comparisons."
        method = Method(correction if size > 1 else "bonferroni", f"{method.reason} {shared}")
    if options.looks:
        method = replace(method, reason=f"{method.reason} The error rate is spent over the planned rounds of labels.")
    return Verdicts(method, level, adjusted, interval, differs)


def _adjust(p: Floats, correction: PairCorrection, models: int) -> Floats:
    if len(p) == 1:
        return p
    if correction in ("holm", "bonferroni", "bh"):
        # Adjusted p-values do not depend on the family's α.
        return Family.of(p, correction, alpha=1).adjusted(p)
    return sidak(p) if correction == "sidak" else shaffer(p, models)
