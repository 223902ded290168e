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
    """

    def __init__(self, metric: str, counts: "csr_array", present: Bools, cluster_sizes: Ints) -> None:
        self._metric, self._counts, self._present = metric, counts, present
        self._starts = np.cumsum(cluster_sizes) - cluster_sizes
        sets: dict[bytes, int] = {}
        self._item_set = np.array([sets.setdefault(np.packbits(row).tobytes(), len(sets)) for row in present])
        self._own = ItemTally(np.array([self._on(model, own) for model, own in enumerate(present)]), cluster_sizes)
        self.offset = self._own.offset

    def model_sums(self) -> Sums:
        return self._own.model_sums()

    def pair_sums(self, a: Ints, b: Ints, *, pooled: bool = False) -> PairSums:
        sums = self._own.pair_sums(a, b, pooled=pooled)
        if not (unlike := self._item_set[a] != self._item_set[b]).any():
            return sums

        @lru_cache(maxsize=64)
        def on_shared(model: int, item_set: int) -> Floats:
            shared = self._present[model] & self._present[np.argmax(self._item_set == item_set)]
            return self._on(model, shared) - self.offset

        columns = np.array([sums.n, sums.a, sums.b, sums.aa, sums.bb, sums.ab])
        for row in np.flatnonzero(unlike):
            both = np.array([on_shared(a[row], self._item_set[b[row]]), on_shared(b[row], self._item_set[a[row]])])
            known = ~np.isnan(both).any(axis=0)
            x, y = np.where(known, both, 0.0)
            terms = np.array([known, x, y, x * x, y * y, x * y])
            columns[:, row] = np.add.reduceat(terms, [0] if pooled else self._starts, axis=1)
        close = sums.close and ClosePairs(*(part[~unlike[sums.close.rows]] for part in sums.close))
        return replace(PairSums(*columns), close=close)

    def discordant_counts(self, a: Ints, b: Ints) -> tuple[Floats, Floats]:
        raise TypeError("Pseudo-scores are no wins and losses.")

    def _on(self, model: int, items: Bools) -> Floats:
        scores = np.full(len(items), np.nan)
        scores[items] = pseudo_scores(self._metric, self._counts[model * len(items) + np.flatnonzero(items)])
        return scores
