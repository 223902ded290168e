"""Array types, and the arithmetic that every module shares."""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Bools = NDArray[np.bool_]


def divide(top: ArrayLike, bottom: ArrayLike, otherwise: ArrayLike = np.nan) -> Floats:
    """Return top / bottom, or `otherwise` where the bottom is zero."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(np.equal(bottom, 0), otherwise, np.true_divide(top, bottom))


def round_up(size: ArrayLike) -> Floats:
    """Round a required size up, without letting floating-point error add an item."""
    return np.asarray(np.ceil(np.multiply(size, 1 - 1e-12)))


def batches(count: int, width: int, cells: int = 1 << 19) -> Iterator[slice]:
    """Cut `count` rows of `width` numbers into slices of about `cells` numbers."""
    step = max(cells // max(width, 1), 1)
    for start in range(0, count, step):
        yield slice(start, min(start + step, count))


def bisect(holds: Callable[[Floats], Bools], fails_at: Floats, holds_at: Floats, steps: int = 44) -> Floats:
    """Bisect every row at once for the point where a condition starts to hold."""
    for _ in range(steps):
        middle = (fails_at + holds_at) / 2
        held = holds(middle)
        fails_at, holds_at = np.where(held, fails_at, middle), np.where(held, middle, holds_at)
    return holds_at
