"""Checks that the labelled items look like a random choice. None can see a choice made on the human score alone."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import chdtrc, gammaln, kolmogorov

from auditor_stats.base.arrays import Bools, Floats
from auditor_stats.base.problems import AnalysisError
from auditor_stats.base.records import RandomnessCheck, finite
from auditor_stats.base.rounding import snapped
from auditor_stats.corrections.multiplicity import Family

# Each kind of check flags this share of truly random choices at most.
FLAG_LEVEL = 0.02
MOST_CATEGORIES = 20


def randomness_checks(judge: Floats, human: Floats, columns: Mapping[str, ArrayLike]) -> tuple[RandomnessCheck, ...]:
    """Models that were labelled on the same items are one draw, and are tested once; draws share the error rate."""
    judged, has_label = ~np.isnan(judge), ~np.isnan(human)
    draws: dict[tuple[bytes, bytes], list[int]] = {}
    for model in np.flatnonzero((judged & ~has_label).any(axis=1)).tolist():
        draws.setdefault((judged[model].tobytes(), has_label[model].tobytes()), []).append(model)
    if not draws:
        return ()
    tables = {name: _column(name, values, judge.shape) for name, values in columns.items()}
    found: dict[tuple[str, str | None], list[tuple[str, float]]] = {}
    for models in draws.values():
        present = judged[models[0]]
        labelled = has_label[models[0], present]
        scores = snapped(judge[models][:, present].mean(axis=0))
        found.setdefault(("judge_scores", None), []).append(_same_distribution(scores, labelled))
        found.setdefault(("item_order", None), []).append(("runs", _runs_p(labelled)))
        for name, table in tables.items():
            values = table[models][:, present]
            item_values = values.mean(axis=0) if values.dtype == float else values[0]
            found.setdefault(("column", name), []).append(_same_distribution(item_values, labelled))
    p = np.array([np.minimum(np.fmin.reduce([p for _, p in tests]) * len(tests), 1) for tests in found.values()])
    # The columns, which follow the two fixed checks, share one error rate too.
    p[2:] = Family.of(p[2:], "holm", FLAG_LEVEL).adjusted(p[2:])
    return tuple(
        RandomnessCheck(name, column, tests[0][0], finite(value), bool(value < FLAG_LEVEL))
        for ((name, column), tests), value in zip(found.items(), p, strict=True)
    )


def runs_test(labelled: int, unlabelled: int, runs: int) -> float:
    """Wald and Wolfowitz's exact test: twice the smaller tail of the number of runs."""
    counts = np.arange(2, 2 * min(labelled, unlabelled) + 2)
    fewer, more = counts // 2, (counts + 1) // 2
    ways = np.logaddexp(
        _log_choose(labelled - 1, fewer - 1) + _log_choose(unlabelled - 1, more - 1),
        _log_choose(labelled - 1, more - 1) + _log_choose(unlabelled - 1, fewer - 1),
    )
    law = np.exp(ways - _log_choose(labelled + unlabelled, labelled))
    return min(2 * float(min(law[counts <= runs].sum(), law[counts >= runs].sum())), 1.0)


def _runs_p(labelled: Bools) -> float:
    return runs_test(int(labelled.sum()), int((~labelled).sum()), 1 + int((labelled[1:] != labelled[:-1]).sum()))


def _log_choose(total: int, chosen: ArrayLike) -> Floats:
    return np.asarray(gammaln(total + 1) - gammaln(np.add(chosen, 1)) - gammaln(np.subtract(total + 1, chosen)))


def _column(name: str, values: ArrayLike, shape: tuple[int, ...]) -> NDArray[Any]:
    column = np.asarray(values)
    if column.shape not in (shape, shape[1:]):
        raise AnalysisError(
            f"The column {name!r} has shape {column.shape}. Pass a value for each of the {shape[1]} items."
        )
    return np.broadcast_to(column.astype(float if column.dtype.kind in "biuf" else str), shape)


def _same_distribution(values: NDArray[Any], labelled: Bools) -> tuple[str, float]:
    numeric = values.dtype == float
    if numeric:
        values, labelled = values[~np.isnan(values)], labelled[~np.isnan(values)]
    levels, level = np.unique(values, return_inverse=True)
    table = np.array([np.bincount(level[side], minlength=len(levels)) for side in (labelled, ~labelled)], dtype=float)
    sizes = table.sum(axis=1)
    if len(levels) < 2 or not sizes.all() or (not numeric and len(levels) > MOST_CATEGORIES):
        return "none", np.nan
    if numeric and len(levels) > 2:
        distance = np.abs(np.diff(np.cumsum(table, axis=1) / sizes[:, None], axis=0)).max()
        root = np.sqrt(sizes.prod() / sizes.sum())
        return "kolmogorov-smirnov", float(kolmogorov((root + 0.12 + 0.11 / root) * distance))
    return "chi-squared", _chi_squared(table)


def _chi_squared(table: Floats) -> float:
    """Categories that expect under two labelled items are merged: one label in a rare one would look like a choice."""
    shares = table.sum(axis=1) / table.sum()
    rare = table.sum(axis=0) * shares.min() < 2
    if rare.sum() > 1 and not rare.all():
        table = np.column_stack([table[:, ~rare], table[:, rare].sum(axis=1)])
    expected = np.outer(shares, table.sum(axis=0))
    yates = 0.5 if table.shape[1] == 2 else 0.0
    statistic = (np.maximum(np.abs(table - expected) - yates, 0) ** 2 / expected).sum()
    return float(chdtrc(table.shape[1] - 1, statistic))
