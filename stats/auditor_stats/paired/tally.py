"""The tally: for each cluster, the sums from which every figure follows."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from auditor_stats.base.arrays import Floats, Ints, batches, divide
from auditor_stats.base.rounding import LAST_BITS, SUM_ERROR, centred, item_differences, with_copies_restored

# Sums of products give the variance of a − b to about seven digits while it is this share of the scores' squares.
RESOLUTION = 1e-8
Product = Callable[[NDArray[Any], NDArray[Any]], NDArray[Any]]


@dataclass(frozen=True)
class Sums:
    """Sums of one quantity, with a row for each model or pair and a column for each cluster.

    `magnitude` is the size of the terms that `squares` was computed from, which bounds its rounding error.
    Each row's quantity enters less its `origin`.
    """

    n: Floats
    total: Floats
    squares: Floats
    magnitude: Floats
    origin: Floats | float = 0.0

    def take(self, rows: Ints) -> "Sums":
        origin = self.origin if isinstance(self.origin, float) else self.origin[rows]
        return Sums(self.n[rows], self.total[rows], self.squares[rows], self.magnitude[rows], origin)

    def about_zero(self) -> "Sums":
        if not np.any(self.origin):
            return self
        origin = np.reshape(self.origin, (-1, 1))
        added = origin * (2 * self.total + self.n * origin)
        return Sums(self.n, self.total + self.n * origin, self.squares + added, self.magnitude + added)

    def scaled(self, factor: Floats) -> "Sums":
        """The sums of the quantity times one factor, or a factor for each cluster."""
        sums = self if len(factor) == 1 else self.about_zero()
        square = factor**2
        return Sums(
            sums.n, sums.total * factor, sums.squares * square, sums.magnitude * square, sums.origin * factor[0]
        )

    @property
    def noise(self) -> Floats:
        """For each row, the sum of squares that cannot be told from zero."""
        return np.asarray(SUM_ERROR * self.magnitude.sum(axis=1))

    @property
    def clusters(self) -> Floats:
        """For each row, the number of clusters that have items."""
        return np.asarray(np.sign(self.n).sum(axis=1))

    @property
    def cluster_means(self) -> Floats:
        """The mean in each cluster, and 0 in an empty one."""
        return divide(self.about_zero().total, self.n, 0.0)

    @property
    def means_from_origin(self) -> Floats:
        """The `cluster_means` that go with `squares`."""
        return divide(self.total, self.n, 0.0)


class ClosePairs(NamedTuple):
    """The pairs whose differences are too steady for sums of products to show, summed from the items instead.

    `rows` says which they are. `total` and `squares` are of a − b less `origin`, with a column for each cluster.
    """

    rows: Ints
    origin: Floats
    total: Floats
    squares: Floats


@dataclass(frozen=True)
class PairSums:
    """Sums over the items that two models share, with a row for each pair and a column for each cluster."""

    n: Floats
    a: Floats
    b: Floats
    aa: Floats
    bb: Floats
    ab: Floats
    close: ClosePairs | None = None

    def differences(self, sign: int = 1) -> Sums:
        """The sums of a − b, or of b − a when `sign` is −1."""
        magnitude = self.aa + self.bb
        total, squares = sign * (self.a - self.b), np.maximum(magnitude - 2 * self.ab, 0)
        if self.close is None:
            return Sums(self.n, total, squares, magnitude)
        rows, origin = self.close.rows, np.zeros(len(total))
        origin[rows], total[rows] = sign * self.close.origin, sign * self.close.total
        squares[rows] = magnitude[rows] = self.close.squares
        return Sums(self.n, total, squares, magnitude, origin)

    def filled(self, own_a: Sums, own_b: Sums, for_a: float, for_b: float) -> "PairSums":
        """Over the items that either model has, with these scores for those that each lacks. `own` are its sums."""
        a_lacks, b_lacks = own_b.n - self.n, own_a.n - self.n
        return PairSums(
            n=self.n + a_lacks + b_lacks,
            a=own_a.total + a_lacks * for_a,
            b=own_b.total + b_lacks * for_b,
            aa=own_a.squares + a_lacks * for_a**2,
            bb=own_b.squares + b_lacks * for_b**2,
            ab=self.ab + for_a * (own_b.total - self.b) + for_b * (own_a.total - self.a),
        )

    def correlation(self) -> Floats:
        """Pearson's ρ over all shared items. A constant model has none."""
        n, a, b, aa, bb, ab = (s.sum(axis=1) for s in (self.n, self.a, self.b, self.aa, self.bb, self.ab))
        spread_a, spread_b = n * aa - a**2, n * bb - b**2
        varies = (spread_a > SUM_ERROR * n * aa) & (spread_b > SUM_ERROR * n * bb)
        return np.clip(divide(n * ab - a * b, np.sqrt(np.where(varies, spread_a * spread_b, 0))), -1, 1)


class Tally(Protocol):
    """Gives the sums of any models and pairs. Scores enter less `offset`, which keeps squares precise."""

    @property
    def offset(self) -> float: ...

    def model_sums(self) -> Sums:
        """The sums of each model's own scores."""

    def pair_sums(self, a: Ints, b: Ints, *, pooled: bool = False) -> PairSums:
        """The sums of the pairs (a[i], b[i]); if `pooled`, with all clusters in one column."""

    def discordant_counts(self, a: Ints, b: Ints) -> tuple[Floats, Floats]:
        """For 0/1 scores, the shared items on which only a scored 1, and those on which only b did."""


class ItemTally:
    """A tally that multiplies out the pairs it is asked for from the score matrix.

    `scores` has a row for each model and NaN for a missing item. Its columns are ordered by cluster.
    """

    def __init__(self, scores: NDArray[np.floating[Any]], cluster_sizes: Ints) -> None:
        missing = np.isnan(scores)
        self._binary = bool(((scores == 0) | (scores == 1) | missing).all())
        if not self._binary and scores.dtype == float:
            scores = with_copies_restored(np.asarray(scores, dtype=float))
        low, high = float(np.nanmin(scores)), float(np.nanmax(scores))
        self.offset = 0.0 if low >= 0 and high <= 1 else min(max(0.0, low), high)
        # Single precision counts exactly up to 2**24, at twice the speed.
        dtype = np.float32 if self._binary and scores.shape[1] <= 2**24 else np.float64
        self._values: NDArray[Any] = scores.astype(dtype)
        self._values -= self.offset
        self._values[missing] = 0
        self._edges = np.concatenate([[0], np.cumsum(cluster_sizes)])

        total = self._by_cluster(self._values)
        squares = total if self._binary else self._by_cluster(self._values**2)
        self._present = (~missing).astype(dtype) if missing.any() else None
        sizes = np.broadcast_to(cluster_sizes.astype(float), total.shape)
        n = sizes if self._present is None else self._by_cluster(self._present)
        self._own = Sums(n, total, squares, squares)

    def model_sums(self) -> Sums:
        return self._own

    def pair_sums(self, a: Ints, b: Ints, *, pooled: bool = False) -> PairSums:
        edges = self._edges[[0, -1]] if pooled else self._edges
        sums = self._product_sums(a, b, edges, pooled)
        # Counts are exact.
        return sums if self._binary else replace(sums, close=self._close_pairs(a, b, sums, edges))

    def _close_pairs(self, a: Ints, b: Ints, sums: PairSums, edges: Ints) -> ClosePairs | None:
        n, lead, magnitude, ab = (s.sum(axis=1) for s in (sums.n, sums.a - sums.b, sums.aa + sums.bb, sums.ab))
        unseen = RESOLUTION * magnitude + n * (2 * LAST_BITS * self.offset) ** 2
        rows = np.flatnonzero((magnitude - 2 * ab - divide(lead**2, n) < unseen) & (a != b))
        parts = []
        for batch in batches(len(rows), self._values.shape[1]):
            _, origin, rest = centred(item_differences(self._scores(a[rows[batch]]), self._scores(b[rows[batch]])))
            parts.append((origin, *(np.add.reduceat(terms, edges[:-1], axis=1) for terms in (rest, rest**2))))
        return ClosePairs(rows, *map(np.concatenate, zip(*parts, strict=True))) if parts else None

    def _scores(self, models: Ints) -> Floats:
        return np.where(self._present is None or self._present[models] > 0, self._values[models] + self.offset, np.nan)

    def _product_sums(self, a: Ints, b: Ints, edges: Ints, pooled: bool) -> PairSums:
        products = _multiplier(a, b, edges)
        values, present = self._values, self._present
        ab = products(values, values)
        if present is None:
            n, total, own_squares = (
                s.sum(axis=1, keepdims=True) if pooled else s for s in (self._own.n, self._own.total, self._own.squares)
            )
            return PairSums(n[a], total[a], total[b], own_squares[a], own_squares[b], ab)
        sum_a, sum_b = products(values, present), products(present, values)
        aa, bb = sum_a, sum_b
        if not self._binary:
            aa, bb = (_multiplier(*pairs, edges, _squares_times)(values, present) for pairs in ((a, b), (b, a)))
        return PairSums(products(present, present), sum_a, sum_b, aa, bb, ab)

    def discordant_counts(self, a: Ints, b: Ints) -> tuple[Floats, Floats]:
        products, ones = _multiplier(a, b, self._edges[[0, -1]]), self._values
        if self._present is not None:
            return products(ones, self._zeros)[:, 0], products(self._zeros, ones)[:, 0]
        both, total = products(ones, ones)[:, 0], self._own.total.sum(axis=1)
        return total[a] - both, total[b] - both

    @cached_property
    def _zeros(self) -> NDArray[Any]:
        return np.asarray(self._present - self._values)

    def _by_cluster(self, matrix: NDArray[Any]) -> Floats:
        return np.add.reduceat(matrix, self._edges[:-1], axis=1).astype(float)


@dataclass(frozen=True)
class StoredTally:
    """A tally that holds every pair's sums and no item.

    Each array is indexed [a, b, cluster], and sums over the items that a and b share: their count, a's
    scores, a's squares, and the products of the two. `close_pairs` has a row for each of the `ClosePairs`:
    a, b, the origin, the totals and the squares.
    """

    n: Floats
    totals: Floats
    squares: Floats
    products: Floats
    offset: float
    close_pairs: Floats | None = None

    @classmethod
    def of(cls, tally: Tally, among: Ints | None = None) -> "StoredTally":
        """Work out every pair of another tally, or those `among` some of its models."""
        among = np.arange(len(tally.model_sums().n)) if among is None else among
        models, clusters = len(among), tally.model_sums().n.shape[1]
        a, b = np.divmod(np.arange(models * models), models)
        sums = tally.pair_sums(among[a], among[b])
        n, totals, squares, products = (s.reshape(models, models, clusters) for s in (sums.n, sums.a, sums.aa, sums.ab))
        close = sums.close and np.column_stack([a[sums.close.rows], b[sums.close.rows], *sums.close[1:]])
        return cls(n, totals, squares, products, tally.offset, close)

    def of_cluster(self, cluster: int) -> "StoredTally":
        n, totals, squares, products = (s[..., [cluster]] for s in (self.n, self.totals, self.squares, self.products))
        columns = [0, 1, 2, 3 + cluster, 3 + self.n.shape[2] + cluster]
        close = None if self.close_pairs is None else self.close_pairs[:, columns]
        return StoredTally(n, totals, squares, products, self.offset, close)

    def select(self, models: Ints) -> "StoredTally":
        """The tally of some of the models."""
        grid, close = np.ix_(models, models), None
        if self.close_pairs is not None:
            places = self._close_places[grid]
            close = np.column_stack([*np.nonzero(places >= 0), self.close_pairs[places[places >= 0], 2:]])
        return StoredTally(self.n[grid], self.totals[grid], self.squares[grid], self.products[grid], self.offset, close)

    def model_sums(self) -> Sums:
        own = np.diag_indices(len(self.n))
        return Sums(self.n[own], self.totals[own], self.squares[own], self.squares[own])

    def pair_sums(self, a: Ints, b: Ints, *, pooled: bool = False) -> PairSums:
        def pool(columns: Floats) -> Floats:
            return columns.sum(axis=1, keepdims=True) if pooled else columns

        totals, squares, close = self.totals, self.squares, None
        if self.close_pairs is not None:
            places = self._close_places[a, b]
            kept = self.close_pairs[places[places >= 0]]
            close = ClosePairs(np.flatnonzero(places >= 0), kept[:, 2], *map(pool, np.hsplit(kept[:, 3:], 2)))
        n, a_total, b_total = pool(self.n[a, b]), pool(totals[a, b]), pool(totals[b, a])
        return PairSums(n, a_total, b_total, pool(squares[a, b]), pool(squares[b, a]), pool(self.products[a, b]), close)

    @cached_property
    def _close_places(self) -> Ints:
        """Each pair's row of `close_pairs`, or −1."""
        places = np.full(self.n.shape[:2], -1)
        if self.close_pairs is not None:
            places[tuple(self.close_pairs[:, :2].T.astype(np.intp))] = np.arange(len(self.close_pairs))
        return places

    def discordant_counts(self, a: Ints, b: Ints) -> tuple[Floats, Floats]:
        both = self.products[a, b].sum(axis=1)
        return self.totals[a, b].sum(axis=1) - both, self.totals[b, a].sum(axis=1) - both


def all_pairs(models: int, size: int) -> Iterator[tuple[Ints, Ints]]:
    """Yield every pair a < b, ordered by a and then b, in blocks of about `size` pairs."""
    first = 0
    while first < models - 1:
        last = min(first + max(size // (models - first), 1), models - 1)
        a, b = np.triu_indices(last - first, 1, models - first)
        yield a + first, b + first
        first = last


def pair_position(a: Ints, b: Ints, models: int) -> Ints:
    """Where each pair, given in either order, comes in `all_pairs`."""
    low, high = np.minimum(a, b), np.maximum(a, b)
    return np.asarray(low * models - low * (low + 1) // 2 + high - low - 1)


def _squares_times(left: NDArray[Any], right: NDArray[Any]) -> NDArray[Any]:
    """left² @ right, a few rows at a time, since all the squares would take as much memory as the scores."""
    return np.concatenate([left[rows] ** 2 @ right for rows in batches(*left.shape)])


def _multiplier(a: Ints, b: Ints, edges: Ints, times: Product = np.matmul) -> Product:
    """Gives, for each pair and each span of columns, the dot product of a's row of one matrix and b's of another."""
    (rows, row_of), (columns, column_of) = _distinct(a), _distinct(b)

    def products(left: NDArray[Any], right: NDArray[Any]) -> Floats:
        left, right = left[rows], right[columns]
        by_cluster = [times(left[:, i:j], right[:, i:j].T)[row_of, column_of] for i, j in pairwise(edges)]
        return np.stack(by_cluster, axis=1, dtype=float)

    return products


def _distinct(models: Ints) -> tuple[Ints | slice, Ints]:
    """Rows that hold these models, and each entry's place in them. A slice saves copying their scores."""
    used = np.bincount(models) > 0
    distinct = np.flatnonzero(used)
    if distinct[-1] - distinct[0] < 2 * len(distinct):
        return slice(distinct[0], distinct[-1] + 1), models - distinct[0]
    return distinct, (np.cumsum(used) - 1)[models]
