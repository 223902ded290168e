"""The one rule for what is only rounding. `docs/methods.md` states it.

Only the last digits of a double are measured against the scores' size. Every wider allowance is a share of their
spread, so that neither an offset nor a unit changes what counts as a difference.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from auditor_stats.base.arrays import Bools, Floats, divide

# Two doubles that differ by this share of their size differ in their last few bits.
LAST_BITS = 4 * 2.0**-52
# The error that a long sum gathers, as a share of the size of its terms.
SUM_ERROR = 1e-13
# What writing scores to ten decimals costs, as a share of their spread.
TEXT_ERROR = 1e-9
# The step between single-precision numbers, as a share of their size.
SINGLE_STEP = 2.0**-23


def difference(first: Floats, second: Floats) -> Floats:
    """first − second, with exactly 0 where the two differ in their last bits."""
    gaps = first - second
    return np.where(np.abs(gaps) <= LAST_BITS * np.abs(first), 0.0, gaps)


def item_differences(first: Floats, second: Floats) -> Floats:
    """Rows of `difference`s over the items. A row that varies only by rounding is made constant, or else zero."""
    shape = first.shape
    first, second = np.atleast_2d(first, second)
    gaps = difference(first, second)
    low, high = _extremes(gaps)
    size = np.fmax(*(np.abs(_extremes(side)).max(axis=0) for side in (first, second)))
    # No allowance reaches this bound, so most rows need no closer look.
    rows = np.flatnonzero((high - low <= 8 * TEXT_ERROR * size) & (low < high) | (low == high) & (low != 0))
    if rows.size:
        near, shared = gaps[rows], ~np.isnan(gaps[rows])
        slack = LAST_BITS * np.fmax(np.abs(first[rows]), np.abs(second[rows]))
        slack += TEXT_ERROR * _typical_spread(np.where(shared, first[rows], np.nan))
        for level in (np.nanmedian(near, axis=1, keepdims=True), 0.0):
            steady = ~(np.abs(near - level) > slack).any(axis=1, keepdims=True)
            gaps[rows] = np.where(steady & shared, level, gaps[rows])
    return gaps.reshape(shape)


class Centred(NamedTuple):
    n: Floats
    mean: Floats
    deviations: Floats


def centred(values: Floats) -> Centred:
    """Each row's count, mean and deviations, skipping NaN. Missing values and constant rows deviate by exactly 0."""
    present = ~np.isnan(values)
    n, (low, high) = present.sum(axis=-1).astype(float), _extremes(values)
    varies = difference(high, low) > 0
    mean = np.where(varies, divide(np.where(present, values, 0.0).sum(axis=-1), n), (low + high) / 2)
    deviations = np.where(present & varies[..., None], values - mean[..., None], 0.0)
    return Centred(n, without_dust(mean, high - low), deviations)


def without_dust(total: ArrayLike, size: ArrayLike) -> Floats:
    """A sum or a mean of terms of this size, with exactly 0 where they cancel but for rounding."""
    return np.where(np.abs(total) < np.multiply(SUM_ERROR, size), 0.0, total)


def rounded_share(share: Floats | float) -> Floats:
    """A figure on the scale of 0 to 1, less the error of its sums, for holding against a fixed limit."""
    return np.asarray(np.round(share, round(-np.log10(SUM_ERROR))))


def snapped(values: Floats) -> Floats:
    """Scores or differences, with those that differ only by rounding made equal, since ranks would split such ties."""
    low, high = _extremes(values.ravel())
    # Differences carry the rounding of their scores, which are the larger.
    return _merged(values, lambda _: 100 * SUM_ERROR * (high - low))


def tied_means(means: ArrayLike) -> Floats:
    """Means, with those that differ only by the error of their sums made equal. An offset adds none of that."""
    return _merged(np.asarray(means, dtype=float), lambda sizes: SUM_ERROR * np.minimum(sizes, 1))


def _merged(values: Floats, slack: Callable[[Floats], Floats]) -> Floats:
    """Neighbours within their last bits and `slack` take one size, whatever their signs."""
    sizes, place = np.unique(np.append(np.abs(values), 0.0), return_inverse=True)
    starts = np.append(True, ~(np.diff(sizes) <= LAST_BITS * sizes[1:] + slack(sizes[1:])))
    return np.asarray(np.sign(values) * sizes[starts][np.cumsum(starts) - 1][place[:-1]].reshape(values.shape))


def single_precision(scores: NDArray[np.floating[Any]]) -> tuple[Bools, Bools]:
    """Which scores fit single precision, and which of those need its last bits, as 0, 1 and halves do not."""
    with np.errstate(over="ignore"):
        single = scores.astype(np.float32)
    return (single == scores) | np.isnan(scores), (single == scores) & (single.view(np.uint32) & 3 > 0)


def with_copies_restored(scores: Floats, precision: tuple[Bools, Bools] | None = None) -> Floats:
    """A models x items table, where a model that is another one saved in single precision gets that one's scores.

    Size alone cannot tell such a copy from a real small gap, so its scores must show that they were rounded.
    For means of runs, `precision` is the `single_precision` of the runs, with a row for each model.
    """
    fits, fills = (flags.reshape(len(scores), -1) for flags in precision or single_precision(scores))
    single = fits.all(axis=1)
    copies, originals = np.flatnonzero(single & fills.any(axis=1)), np.flatnonzero(~single)
    if not (copies.size and originals.size):
        return scores
    restored = scores.copy()
    for copy in copies:
        items = np.flatnonzero(~np.isnan(scores[copy]))
        own = scores[copy, items]
        spread = _typical_spread(own[None]).item()
        # Whole numbers in the millions fill single precision too, but there a step is a real part of the spread.
        slack = np.minimum(SINGLE_STEP * np.maximum(np.abs(own), spread), 1e-3 * max(spread, 1))
        alike = originals
        # A few items rule out most models.
        for part in (slice(32), slice(None)):
            alike = alike[~(np.abs(scores[np.ix_(alike, items[part])] - own[part]) > slack[part]).any(axis=1)]
        for original in scores[alike[::-1]]:
            restored[copy, items] = np.where(np.isnan(original[items]), restored[copy, items], original[items])
    return restored


def _typical_spread(rows: Floats) -> Floats:
    """The median distance of the scores from their median, without those on it. One huge score cannot move it."""
    distances = np.abs(difference(rows, np.nanmedian(rows, axis=1, keepdims=True)))
    apart = distances > 0
    return np.asarray(
        np.nanmedian(np.where(apart | ~apart.any(axis=1, keepdims=True), distances, np.nan), axis=1, keepdims=True)
    )


def _extremes(values: Floats) -> tuple[Floats, Floats]:
    """The least and the most of each row, skipping NaN."""
    return np.fmin.reduce(values, axis=-1, initial=np.nan), np.fmax.reduce(values, axis=-1, initial=np.nan)
