"""Warnings about a comparison."""

from dataclasses import replace

import numpy as np

from auditor_stats.base.arrays import Bools
from auditor_stats.base.inputs import listed
from auditor_stats.base.least import MIN_ITEMS
from auditor_stats.base.problems import Caution
from auditor_stats.comparison.intervals import uses_wilson
from auditor_stats.comparison.pair_tests import PairTests
from auditor_stats.comparison.study import Study
from auditor_stats.comparison.verdicts import Verdicts
from auditor_stats.corrections.all_pairs import ROMANO_WOLF_RESAMPLES
from auditor_stats.paired.significance import sign_test_floor
from auditor_stats.ppi.cautions import judge_cautions
from auditor_stats.small_samples.intervals import EDGE, effective_items, limit_beyond_wilson
from auditor_stats.small_samples.pivots import Pivot
from auditor_stats.small_samples.scales import UNIT, distinct, grid_step

# Rating scales run at most from 0 to 100, and people use few of their points.
TOP_RATING = 100
MOST_RATINGS = 21


def data_cautions(study: Study) -> list[Caution]:
    cautions = _rating_scale(study) + _assumed_range(study)
    if short := [study.names[i] for i in np.flatnonzero(study.means.n < MIN_ITEMS)]:
        message = f"{listed(short)}: under {MIN_ITEMS} items, so there are means and gaps but no statistics."
        cautions.append(Caution("too_few_items", message))
    if study.human is not None:
        counts = (study.paired_gaps if study.options.paired else study.means).n_labels
        cautions += judge_cautions(study.scores, study.human, counts.min())
    return cautions


def verdict_cautions(study: Study, pivot: Pivot, tests: PairTests, verdicts: Verdicts) -> list[Caution]:
    options, cautions = study.options, _p_floor(study, pivot, tests, verdicts) + _wilson_short(study)
    if options.by_rank and (split := (verdicts.adjusted <= options.alpha) != verdicts.differs).any():
        message = (
            f"The rank test and the interval of the mean gap disagree on {_pairs(study, split)}. They ask different "
            "questions; whether a pair differs, and the ranks, follow the mean."
        )
        cautions.append(Caution("rank_test_disagrees", message))
    on_these_items = replace(pivot, down=0.0, up=0.0).p_value() <= verdicts.level
    if (held := on_these_items & (pivot.p_value() > verdicts.level) & ~verdicts.differs).any():
        message = (
            f"The gap between {_pairs(study, held)} is steady on these items, but a few extreme scores, too rare to "
            "be sure of seeing in so few, would undo it. Add items or labels, or turn the guard off if there are none."
        )
        cautions.append(Caution("rare_scores", message))
    if (constant := pivot.se == 0).any():
        message = (
            f"The gap between {_pairs(study, constant)} is the same on every item. It gets the exact sign test, and "
            "an interval that only the range of the scores can bound."
        )
        cautions.append(Caution("constant_gap", message))
    return cautions


def _rating_scale(study: Study) -> list[Caution]:
    if study.scale.kind != "unbounded" or study.options.score_type is not None:
        return []
    values = distinct(study.scores if study.runs is None else study.runs)
    low, high = float(values[0]), float(values[-1])
    coarse = len(values) <= MOST_RATINGS and grid_step(values, high - low) is not None
    if not coarse or low < 0 or high > TOP_RATING:
        return []
    message = (
        f"The scores look like a rating scale ({len(values)} values from {low:g} to {high:g}). Declare its range, "
        "so that intervals can allow for its bounds."
    )
    return [Caution("rating_scale", message)]


def _assumed_range(study: Study) -> list[Caution]:
    options, largest = study.options, np.nanmax(study.scores)
    chosen = options.score_range is not None or options.score_type is not None
    if chosen or study.scale.bounds != UNIT or study.scale.kind == "binary":
        return []
    message = (
        f"No score is above {largest:.3g}, yet the intervals allow for scores up to 1. If these are costs or times, "
        "choose the score type unbounded; otherwise declare their range."
    )
    return [Caution("assumed_range", message)] if largest < EDGE else []


def _wilson_short(study: Study) -> list[Caution]:
    if not uses_wilson(study):
        return []
    shares = study.means.mean
    limits = limit_beyond_wilson(shares, effective_items(study.means), study.options.level)
    reaches = [
        f"{name} ({share:.1%}) could be as {'high' if limit > share else 'low'} as {_near_bound(limit)}"
        for name, share, limit in zip(study.names, shares, limits, strict=True)
        if not np.isnan(limit)
    ]
    message = (
        "After only one or two failures or successes, a score's interval stops short on the side of the nearer bound. "
        f"By the exact limit, {listed(reaches)}. Gaps and ranks are not affected."
    )
    return [Caution("wilson_short", message)] if reaches else []


def _near_bound(share: float) -> str:
    """A percentage that keeps two digits of its distance from 0 or 100."""
    decimals = 1 - int(np.floor(np.log10(100 * max(min(share, 1 - share), 1e-12))))
    return f"{share:.{max(decimals, 1)}%}"


def _p_floor(study: Study, pivot: Pivot, tests: PairTests, verdicts: Verdicts) -> list[Caution]:
    options, exact = study.options, float(sign_test_floor(pivot.n.min()))
    if tests.method.name == "bootstrap-t" and options.families / (ROMANO_WOLF_RESAMPLES + 1) > options.alpha:
        message = (
            f"With {ROMANO_WOLF_RESAMPLES:,} resamples no p-value can reach the corrected level, so only constant "
            "gaps can be found. Choose another correction."
        )
    elif (tests.method.name == "mcnemar" and exact / 2 > verdicts.level) or (
        (tests.method.name == "wilcoxon" or (pivot.se == 0).any()) and exact > verdicts.level
    ):
        message = (
            f"On {pivot.n.min():.0f} items even a win on every one cannot reach the corrected level of "
            f"{verdicts.level:.2g} in an exact test. Add items, or compare fewer models."
        )
    else:
        return []
    return [Caution("p_floor", message)]


def _pairs(study: Study, marked: Bools) -> str:
    pairs = np.flatnonzero(marked)
    return study.pair_name(pairs[0]) + (f" (and {len(pairs) - 1} more pair(s))" if len(pairs) > 1 else "")
