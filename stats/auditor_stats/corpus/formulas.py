"""Each metric as a function of summed counts. It takes a row of sums for each corpus, and gives a score for each."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from auditor_stats.base.arrays import Bools, Floats, Ints, divide

Formula = Callable[[Floats], Floats]
CHRF_BETA = 2


def class_columns(labels: Floats, predictions: Floats, classes: Floats) -> tuple[Ints, Floats, int]:
    """Where each item's three counts go, what they are, and the width: hits, labels and predictions of each class.

    One more class holds the predictions that are none of the sorted `classes`.
    """
    size = len(classes) + 1
    label, predicted = (
        np.where(np.isin(own, classes), np.searchsorted(classes, own), size - 1) for own in (labels, predictions)
    )
    ones = np.ones(len(labels))
    columns = np.column_stack([label, size + label, 2 * size + predicted])
    return columns, np.column_stack([labels == predictions, ones, ones]), 3 * size


def _f1_by_class(sums: Floats) -> Floats:
    hits, labels, predictions = np.split(sums, 3, axis=1)
    return divide(2 * hits, labels + predictions, 0.0)


def f1(sums: Floats) -> Floats:
    """Of the second of two classes."""
    return _f1_by_class(sums)[:, 1]


def macro_f1(sums: Floats, classes: Bools) -> Floats:
    return np.asarray(_f1_by_class(sums)[:, classes].mean(axis=1))


def mcc(sums: Floats) -> Floats:
    """Gorodkin's form, which is Matthews's for two classes. A constant prediction scores 0."""
    hits, labels, predictions = np.split(sums, 3, axis=1)
    n = labels.sum(axis=1)
    # Summed in this way, a constant's spread is exactly 0.
    spreads = [(own * (own.sum(axis=1, keepdims=True) - own)).sum(axis=1) for own in (labels, predictions)]
    return divide(n * hits.sum(axis=1) - (labels * predictions).sum(axis=1), np.sqrt(spreads[0] * spreads[1]), 0.0)


def bleu(sums: Floats) -> Floats:
    """From the output's and the reference's length, four matches and four totals, with mteval's smoothing."""
    length, reference, matches, totals = sums[:, 0], sums[:, 1], sums[:, 2:6], sums[:, 6:]
    smoothed = np.where(matches > 0, matches, 0.5 ** np.cumsum(matches == 0, axis=1))
    brevity = np.exp(np.minimum(0, 1 - divide(reference, length, 0.0)))
    return np.where(matches.any(axis=1), 100 * brevity * divide(smoothed, totals, 0.0).prod(axis=1) ** 0.25, 0.0)


def chrf(sums: Floats) -> Floats:
    """From each order's n-grams in the output, in the reference and in both. An order that one lacks does not count."""
    output, reference, matches = sums[:, 0::3], sums[:, 1::3], sums[:, 2::3]
    orders = ((output > 0) & (reference > 0)).sum(axis=1)
    precision, recall = (divide(divide(matches, own, 0.0).sum(axis=1), orders, 0.0) for own in (output, reference))
    return 100 * divide((1 + CHRF_BETA**2) * precision * recall, CHRF_BETA**2 * precision + recall, 0.0)


def ratio(sums: Floats) -> Floats:
    return divide(sums[:, 0], sums[:, 1])


def perplexity(sums: Floats) -> Floats:
    with np.errstate(over="ignore"):
        return np.exp(ratio(sums))


def bits_per_byte(sums: Floats) -> Floats:
    return np.asarray(ratio(sums) / np.log(2))


def formula_of(metric: str, whole: Floats) -> Formula:
    """Macro-F1 is over the classes that are labels in the `whole` corpus, whichever item is then left out."""
    if metric == "macro_f1":
        return partial(macro_f1, classes=np.split(whole, 3)[1] > 0)
    return {own.__name__: own for own in (f1, mcc, bleu, chrf, ratio, perplexity, bits_per_byte)}[metric]


def corpus_score(metric: str, rows: ArrayLike, *, classes: bool) -> float:
    """From a row for each item: its label and prediction if the metric is one of `classes`, and else its counts."""
    counts = np.asarray(rows, dtype=float)
    whole = counts.sum(axis=0)
    if classes:
        labels = np.union1d(counts[:, 0], [0, 1] if metric == "f1" else [])
        columns, ones, width = class_columns(counts[:, 0], counts[:, 1], labels)
        whole = np.bincount(columns.ravel(), ones.ravel(), width)
    return float(formula_of(metric, whole)(whole[None])[0])
