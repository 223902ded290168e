"""Intervals for means and gaps from few items, and their guards against what a small sample misses."""

from dataclasses import replace

import numpy as np
from scipy.special import betaincinv

from auditor_stats.base.arrays import Bools, Floats, divide
from auditor_stats.base.least import MIN_ITEMS
from auditor_stats.base.rounding import difference
from auditor_stats.paired.intervals import Bounds, Interval, wilson
from auditor_stats.small_samples.pivots import NORMAL_DF, Pivot
from auditor_stats.small_samples.scales import Scale
from auditor_stats.small_samples.summaries import Summary

# A mean in this outer share of the range is near a bound, where rare failures decide a gap.
EDGE = 0.2
# A small sample understates its skewness, most of all when it has missed the tail.
SKEW_INFLATION = 3.0
# Up to this many failures or successes, Wilson's 95% interval can cover under 90%.
MOST_RARE = 2


def student_pivot(summary: Summary, bounds: Bounds) -> Pivot:
    return Pivot(summary.mean, summary.mean, np.sqrt(summary.variance), summary.df, summary.n_labels, bounds)


def logit_mean_pivot(means: Summary, bounds: Bounds) -> Pivot:
    """Logit-t. A corrected mean can lie on a bound, where it has no logit and gets Student's interval."""
    return replace(student_pivot(means, bounds), on_logit=(means.mean > bounds[0]) & (means.mean < bounds[1]))


def logit_gap_pivot(gaps: Summary, bounds: Bounds) -> Pivot:
    """Logit-t, up to half of the largest gap. Beyond that it would read a larger gap as weaker evidence."""
    return replace(student_pivot(gaps, bounds), on_logit=np.abs(gaps.mean) <= bounds[1] / 2)


def nig_pivot(gaps: Summary, bounds: Bounds) -> Pivot:
    """The posterior of a paired gap under a normal-inverse-gamma prior."""
    n = gaps.n
    squares = bounds[1] ** 2 / 8 + (n - 1) * gaps.sd**2 + n * gaps.mean**2 / (n + 1)
    return Pivot(gaps.mean, n * gaps.mean / (n + 1), np.sqrt(squares / ((n + 4) * (n + 1))), n + 4, n, bounds)


def bonett_price_pivot(gaps: Summary, discordant: Floats) -> Pivot:
    """Bonett and Price's interval, also for means of runs. `discordant` counts the items that one model alone wins."""
    n = gaps.n
    squares = (n - 1) * gaps.sd**2 + n * gaps.mean**2
    centre = n * gaps.mean / (n + 2)
    variance = (squares + 2 * (squares + 2) / (discordant + 2)) / (n + 2) - centre**2
    return Pivot(gaps.mean, centre, np.sqrt(variance / (n + 2)), np.full_like(n, NORMAL_DF), n, (-1, 1))


def agresti_caffo_pivot(first: Summary, second: Summary) -> Pivot:
    """The gap between two independent proportions, after one more success and one more failure for each."""
    a, b = ((side.n * side.mean + 1) / (side.n + 2) for side in (first, second))
    se = np.sqrt(a * (1 - a) / (first.n + 2) + b * (1 - b) / (second.n + 2))
    n = np.minimum(first.n, second.n)
    return Pivot(first.mean - second.mean, a - b, se, np.full_like(n, NORMAL_DF), n, (-1, 1))


def welch_pivot(first: Summary, second: Summary, bounds: Bounds) -> Pivot:
    gap, variance = difference(first.mean, second.mean), first.variance + second.variance
    df = divide(variance**2, first.variance**2 / first.df + second.variance**2 / second.df, first.df + second.df)
    return Pivot(gap, gap, np.sqrt(variance), df, np.minimum(first.n_labels, second.n_labels), bounds)


def effective_wilson(means: Summary, alpha: float) -> Interval:
    """Wilson's interval, on as many items as would give a proportion this variance."""
    return wilson(means.mean, effective_items(means), alpha)


def effective_items(means: Summary) -> Floats:
    return np.clip(divide(means.mean * (1 - means.mean), means.variance, 0.0), means.n_labels, means.n)


def limit_beyond_wilson(share: Floats, n: Floats, alpha: float) -> Floats:
    """After one or two failures or successes, the exact one-sided limit towards the nearer bound. Otherwise NaN.

    Wilson's interval stops short there. This is Brown, Cai and DasGupta's remedy, with the binomial law in place of
    Poisson's.
    """
    rare = np.minimum(share, 1 - share)
    least = betaincinv(n * rare, n * (1 - rare) + 1, alpha)
    short = (np.rint(n * rare) >= 1) & (np.rint(n * rare) <= MOST_RARE) & (least < wilson(rare, n, alpha)[0])
    return np.where(short, np.where(share < 0.5, least, 1 - least), np.nan)


def allow_for_skew(pivot: Pivot, third: Floats) -> Pivot:
    return replace(pivot, skew=SKEW_INFLATION * divide(third, pivot.se**3, 0.0))


def allow_for_skew_where_unseen(pivot: Pivot, third: Floats) -> Pivot:
    """Only in the rows that already allow for unseen scores."""
    return allow_for_skew(pivot, np.where(pivot.down > 0, third, 0.0))


def allow_for_unseen_tail(pivot: Pivot, first: Summary, second: Summary, scale: Scale) -> Pivot:
    """Lengthen a gap's far side by the skewness of the two models' own scores, where chance does not explain it.

    Skewed scores spread as they move towards their tail, so a sample that misses the tail understates the gap. Its
    differences then look symmetric, but each model's scores do not. The allowance fades as more items show the tail.
    """
    if scale.kind != "unbounded":
        return pivot
    skew = np.abs(sum(divide(side.third, side.variance**1.5, 0.0) for side in (first, second))) / 2
    # On normal scores, a mean's estimated skewness has a standard error very near √6/(n + 5).
    noise = np.sqrt(sum(6 / (side.n_labels + 5) ** 2 for side in (first, second))) / 2
    return replace(pivot, far_skew=np.where(skew > 2 * noise, SKEW_INFLATION * skew * divide(MIN_ITEMS, pivot.n), 0.0))


def allow_for_unseen_scores(pivot: Pivot) -> Pivot:
    """Let items that the sample missed lie at either bound."""
    if np.isinf(pivot.bounds[1]):
        return pivot
    return replace(pivot, down=pivot.mean - pivot.bounds[0], up=pivot.bounds[1] - pivot.mean)


def allow_for_unseen_gaps(pivot: Pivot, first: Floats, second: Floats, sparse: Bools | bool, scale: Scale) -> Pivot:
    """Let one model score at a bound on items that the sample missed, where such items would decide the gap.

    That is where a model's mean (`first`, `second`) is near a bound, or the pair is `sparse`: it mostly ties.
    """
    if scale.kind == "unbounded":
        return pivot
    low, high = scale.bounds
    margin = np.minimum(np.minimum(first, second) - low, high - np.maximum(first, second))
    exposed = (margin < EDGE * scale.width) | sparse
    down, up = np.maximum(first - low, high - second), np.maximum(high - first, second - low)
    return replace(pivot, down=np.where(exposed, down, 0.0), up=np.where(exposed, up, 0.0))


def guarded_welch_pivot(first: Summary, second: Summary, scale: Scale, *, always_skew: bool) -> Pivot:
    constant = np.minimum(first.sd, second.sd) == 0
    pivot = allow_for_unseen_gaps(
        welch_pivot(first, second, scale.gap_bounds), first.mean, second.mean, constant, scale
    )
    pivot, third = allow_for_unseen_tail(pivot, first, second, scale), first.third - second.third
    return allow_for_skew(pivot, third) if always_skew else allow_for_skew_where_unseen(pivot, third)


def mostly_tied(gaps: Summary) -> Bools:
    return gaps.ties >= 0.5
