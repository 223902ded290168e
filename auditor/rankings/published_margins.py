"""What can be relied on of each published score, and the warnings where that is less than usual."""

from collections.abc import Iterator

import numpy as np

from auditor.model.board import Benchmark
from auditor.rankings.protocol import MOST_NAMED
from auditor_adapters.core.provenance import Notice
from auditor_adapters.support.names import listing
from auditor_stats.base.arrays import Bools, Floats, divide
from auditor_stats.paired.bounds import Margins, fitting_counts

# A stated error within this share of that of right-or-wrong items says nothing that their number does not.
LIKE_BINOMIAL = 0.1
# Two errors of this share add up to the gap's error at a correlation of a half. Smaller ones are not relied on.
SMALL = 0.5
# Averaged scores miss every count at a known rate. With this share of those misses, all are taken to be averaged.
AVERAGED = 1 / 3


def margins_of(benchmark: Benchmark, origin: float, width: float) -> tuple[Margins, list[Notice]]:
    rows, macro = benchmark.published, benchmark.scoring.average == "macro"
    figures = [(row.score - origin, row.rounding, row.error, row.n, row.weight) for row in rows]
    score, rounding, error, n, weight = np.array(figures, dtype=float).T
    score, rounding, error, scales = score / width, rounding / width, error / width, np.array([r.scale for r in rows])
    # Such an error followed a ±, and may be only the spread between seeds.
    error = np.where(macro & (scales == "in_range"), np.nan, error)
    low, high = score - rounding, score + rounding
    if benchmark.scoring.range:
        low, high = np.clip(low, 0, 1), np.clip(high, 0, 1)
    sized = (scales != "unknown") & (n > 0) & (not macro)
    zero_or_one, (fewest, most) = sized & (scales == "right_or_wrong"), fitting_counts(low, high, n)
    over_binomial = divide(error, np.sqrt(divide(np.where(sized, score * (1 - score), np.nan), n)))
    # The usual formula gives a perfect score no error at all.
    like_binomial = (np.abs(over_binomial - 1) <= LIKE_BINOMIAL) | (np.isin(score, (0, 1)) & (error * n < 1))
    small = zero_or_one & (over_binomial < SMALL)
    error = np.where(small | (zero_or_one & (fewest <= most) & like_binomial), np.nan, error)
    by_error = zero_or_one & ~np.isnan(error)
    zero_or_one &= ~by_error & ~small
    misfits = zero_or_one & (fewest > most)
    all_averaged = misfits.any() and misfits.sum() >= AVERAGED * np.maximum(1 - 2 * rounding * n, 0)[zero_or_one].sum()
    counted = zero_or_one & ~misfits & (not all_averaged)
    low, high = np.where(counted, divide(fewest, n), low), np.where(counted, divide(most, n), high)
    margins = Margins(low, high, n, sized & ~by_error, counted, weight, error)
    notices = [
        *_misfits(benchmark, misfits, all_averaged=bool(all_averaged)),
        *_sizes(benchmark, n),
        *_errors(benchmark, margins, small),
    ]
    return margins, notices


def _named(benchmark: Benchmark, marked: Bools) -> list[int]:
    """The best first."""
    return sorted(np.flatnonzero(marked).tolist(), key=lambda i: -benchmark.sign * benchmark.published[i].score)


def _misfits(benchmark: Benchmark, misfits: Bools, *, all_averaged: bool) -> Iterator[Notice]:
    if rows := [benchmark.published[i] for i in _named(benchmark, misfits)]:
        named = listing((f"{row.model} ({100 * row.score:.6g}% of {row.n:,})" for row in rows), MOST_NAMED)
        yield Notice(
            "impossible_score",
            f"No number of right answers gives the score of {named}. Check the score and the number of items. "
            f"{'All scores' if all_averaged else 'Such scores'} are taken as means of partial credit or of several "
            "runs, for which a lead can be real but is never surely too close. "
            "For a macro average, add --average macro.",
        )


def _sizes(benchmark: Benchmark, n: Floats) -> Iterator[Notice]:
    sizes, models = np.unique(n[n > 0], return_counts=True)
    if len(sizes) > 1:
        usual = int(sizes[::-1][models[::-1].argmax()])
        rows = (benchmark.published[i] for i in _named(benchmark, (n > 0) & (n != usual)))
        yield Notice(
            "unlike_sizes",
            f"{listing((f'{row.model} has {row.n:,} items' for row in rows), MOST_NAMED)}, and not {usual:,}. A lead "
            "between unlike sizes is real only if neither set of items is the harder, and is never surely too close.",
        )


def _errors(benchmark: Benchmark, margins: Margins, small: Bools) -> Iterator[Notice]:
    stated = ~np.isnan(margins.error)
    if stated.any():
        both = ", or what their number of items allows if that is more" if (stated & margins.shares).any() else ""
        yield Notice(
            "stated_errors",
            f"A gap's error is taken as the sum of the two stated errors{both}, with any interval read as 95%. "
            "Such a gap can be real, but is never surely too close.",
        )
    if small.any():
        names = listing((benchmark.models[i] for i in _named(benchmark, small)), MOST_NAMED)
        yield Notice(
            "small_errors",
            f"The stated errors of {names} are under half those of right-or-wrong items, as the spread between seeds "
            "often is. So the number of items bounds these scores instead. If the errors are over items that earn "
            "partial credit, name the score after its metric, such as ROUGE, or give the errors without a size.",
        )
    unbounded = (~stated & ~margins.shares).any()
    if unbounded and benchmark.scoring.average != "macro":
        yield Notice(
            "no_bounds",
            "By its name, this score is no mean of items that each score from 0 to 1, so their number does not limit "
            "its error, and no lead can be called. Give each score's standard error in a column se, or audit the "
            "models' outputs, as with --metric macro-f1 or bleu.",
        )
    elif unbounded:
        yield Notice(
            "no_bounds",
            "The number of items does not limit the error of a macro average, since a small subtask can sway it. "
            "So no lead can be called. Give each score's standard error in a column se, or each subtask's own score.",
        )
