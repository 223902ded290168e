"""Pseudo-scores: a number for each item whose mean is the corpus's score, and whose spread gives its error."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from auditor_stats.base.arrays import Bools, Floats, Ints, batches
from auditor_stats.corpus.formulas import formula_of
from auditor_stats.paired.tally import ClosePairs, ItemTally, PairSums, Sums

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# A ratio whose denominator comes from fewer items has no usable error.
FEWEST_IN_DENOMINATOR = 10
# Sums of squares and their products must stay finite.
LARGEST = 1e60
DUST = 1e-12
FEW_IN_CLASS = 50


def pseudo_scores(metric: str, counts: "csr_array") -> Floats:
    """θ + (N − 1)(mean of all θ₋ᵢ − θ₋ᵢ), from a row of counts for each item. All are NaN if θ has no usable error."""
    items, whole = counts.shape[0], np.asarray(counts.sum(axis=0))
    if not items or (metric == "ratio" and np.count_nonzero(counts.toarray()[:, 1]) < FEWEST_IN_DENOMINATOR):
        return np.full(items, np.nan)
    formula = formula_of(metric, whole)
    score, without = formula(whole[None]), np.concatenate([formula(rest) for rest in _less(whole, counts)])
    if items == 1:
        without = np.zeros(1)
    if not (np.abs(np.append(without, score)) < LARGEST).all():
        return np.full(items, np.nan)
    return np.asarray(score + (items - 1) * (without.mean() - without))


def unseen_variance(metric: str, counts: "csr_array") -> float:
    """What the jackknife cannot see of a score's squared error: a rare class's few items may all be right by luck.

    It is the square of what hangs on one more item, right or wrong, of the rare class that sways the score most. So
    Bonett and Price's interval adds a win for each side.
    """
    if metric not in ("f1", "macro_f1", "mcc"):
        return 0.0
    whole = np.asarray(counts.sum(axis=0))
    size, formula, largest = len(whole) // 3, formula_of(metric, whole), 0.0
    rare = np.flatnonzero((whole[size : 2 * size] > 0) & (whole[size : 2 * size] < FEW_IN_CLASS))
    for own in (rare[batch] for batch in batches(len(rare), len(whole))):
        rows, (right, wrong) = np.arange(len(own))[:, None], np.tile(whole, (2, len(own), 1))
        right[rows, own[:, None] + [0, size, 2 * size]] += 1
        # The wrong prediction is the commonest other class.
        first, second = np.argsort(-whole[size : 2 * size])[:2]
        wrong[rows, np.column_stack([size + own, 2 * size + np.where(own == first, second, first)])] += 1
        largest = max(largest, float(np.abs(formula(right) - formula(wrong)).max()))
    return largest**2


def swap_effects(metric: str, old: "csr_array", new: "csr_array") -> Floats:
    """For each item, how far the old score moves if that item alone takes its new counts."""
    whole, change = np.asarray(old.sum(axis=0)), old - new
    formula = formula_of(metric, whole)
    score = formula(whole[None])
    effects = np.concatenate([formula(swapped) for swapped in _less(whole, change)]) - score
    return np.where(np.abs(effects) > DUST * np.abs(score), effects, 0.0)


def _less(whole: Floats, rows: "csr_array") -> Iterator[Floats]:
    """The sums less each row, in blocks. Means over runs are no whole numbers, so a 0 may come out as dust."""
    for batch in batches(rows.shape[0], len(whole)):
        rest = whole - rows[batch].toarray()
        yield np.where(np.abs(rest) > DUST * np.abs(whole), rest, 0.0)


class CorpusTally:
    """The tally of pseudo-scores. `counts` has a row for each cell of `present`, which is models x items.

    A pseudo-score depends on the other items, so two models that have different items get new ones, on those shared.
    A score's squared error gains its `unseen_variance`, and a gap's gains the mean of its two models'.
    """

    def __init__(self, metric: str, counts: "csr_array", present: Bools, cluster_sizes: Ints) -> None:
        self._metric, self._counts, self._present = metric, counts, present
        self._starts = np.cumsum(cluster_sizes) - cluster_sizes
        sets: dict[bytes, int] = {}
        self._item_set = np.array([sets.setdefault(np.packbits(row).tobytes(), len(sets)) for row in present])
        scores, unseen = zip(*(self._on(model, own) for model, own in enumerate(present)), strict=True)
        self._own, self._unseen = ItemTally(np.array(scores), cluster_sizes), np.array(unseen)[:, None]
        self.offset = self._own.offset

    def model_sums(self) -> Sums:
        sums = self._own.model_sums()
        squares = sums.squares + sums.n * self._unseen
        return Sums(sums.n, sums.total, squares, squares)

    def pair_sums(self, a: Ints, b: Ints, *, pooled: bool = False) -> PairSums:
        sums = self._own.pair_sums(a, b, pooled=pooled)
        of_a, of_b = sums.n * self._unseen[a], sums.n * self._unseen[b]
        sums = replace(sums, aa=sums.aa + of_a, bb=sums.bb + of_b, ab=sums.ab + (of_a + of_b) / 4)
        if not (unlike := self._item_set[a] != self._item_set[b]).any():
            return sums

        @lru_cache(maxsize=64)
        def on_shared(model: int, item_set: int) -> tuple[Floats, float]:
            return self._on(model, self._present[model] & self._present[np.argmax(self._item_set == item_set)])

        columns = np.array([sums.n, sums.a, sums.b, sums.aa, sums.bb, sums.ab])
        for row in np.flatnonzero(unlike):
            (x, of_x), (y, of_y) = on_shared(a[row], self._item_set[b[row]]), on_shared(b[row], self._item_set[a[row]])
            x, y = x - self.offset, y - self.offset
            squares = x * x + of_x, y * y + of_y, x * y + (of_x + of_y) / 4
            terms = np.where(np.isnan(x + y), 0.0, [np.ones(len(x)), x, y, *squares])
            columns[:, row] = np.add.reduceat(terms, [0] if pooled else self._starts, axis=1)
        close = sums.close and ClosePairs(*(part[~unlike[sums.close.rows]] for part in sums.close))
        return replace(PairSums(*columns), close=close)

    def discordant_counts(self, a: Ints, b: Ints) -> tuple[Floats, Floats]:
        raise TypeError("Pseudo-scores are no wins and losses.")

    def _on(self, model: int, items: Bools) -> tuple[Floats, float]:
        """A model's pseudo-scores on some items, and what each one's square gains for the `unseen_variance`."""
        scores, counts = np.full(len(items), np.nan), self._counts[model * len(items) + np.flatnonzero(items)]
        scores[items] = pseudo_scores(self._metric, counts)
        return scores, counts.shape[0] * unseen_variance(self._metric, counts)
