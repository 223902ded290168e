"""Checks on scores and labels."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from auditor_stats.base.arrays import Floats
from auditor_stats.base.problems import AnalysisError

# Below this many human labels a variance is too uncertain to use.
MIN_LABELS = 15


def as_scores(values: ArrayLike, what: str, dimensions: Sequence[int]) -> Floats:
    """An array of floats with one of these numbers of dimensions. NaN and None mark what is missing."""
    try:
        scores = np.asarray(values, dtype=float)
    except (TypeError, ValueError) as error:
        raise AnalysisError(
            f"The {what} must be a rectangular array of numbers, with NaN where one is missing."
        ) from error
    if scores.ndim not in dimensions:
        wanted = " or ".join(map(str, dimensions))
        raise AnalysisError(f"The {what} have shape {scores.shape}. Pass an array with {wanted} dimension(s).")
    if not scores.size:
        raise AnalysisError(f"There are no {what}. Pass at least one item.")
    if np.isinf(scores).any():
        raise AnalysisError(f"The {what} hold an infinite value. Replace it, or leave its item out.")
    return scores


def as_labels(values: ArrayLike, judge: Floats) -> Floats:
    """Human labels in the same places as the judge's scores."""
    human = as_scores(values, "human labels", [judge.ndim])
    if human.shape != judge.shape:
        raise AnalysisError(
            f"The human labels have shape {human.shape} and the judge's scores {judge.shape}. "
            "Pass a label for every score, with NaN where an item has none."
        )
    return human


def names_for(names: Sequence[str] | None, count: int, noun: str = "model") -> tuple[str, ...]:
    if names is None:
        return tuple(f"{noun} {i + 1}" for i in range(count))
    if len(names) != count:
        raise AnalysisError(f"There are {len(names)} names for {count} {noun}s. Pass one name for each.")
    return tuple(names)


def listed(names: Sequence[str], most: int = 3) -> str:
    """The first few names, for a message."""
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


def check_share(value: float, name: str) -> None:
    if not 0 < value < 1:
        raise AnalysisError(f"{name} must lie between 0 and 1, not {value}.")


def check_alpha_and_seed(alpha: float, seed: int) -> None:
    check_share(alpha, "alpha")
    if not isinstance(seed, int | np.integer) or seed < 0:
        raise AnalysisError(f"The seed must be a whole number from 0 up, not {seed!r}.")


def check_choice(value: str | None, choices: Sequence[str], name: str) -> None:
    if value is not None and value not in choices:
        raise AnalysisError(f"There is no {name} {value!r}. Choose from: {', '.join(choices)}.")


def label_counts(human: Iterable[Floats], names: Sequence[str]) -> tuple[int, ...]:
    """The number of labels in each row, which must be enough."""
    counts = tuple(int((~np.isnan(row)).sum()) for row in human)
    if short := [f"{name} has {count}" for name, count in zip(names, counts, strict=True) if count < MIN_LABELS]:
        raise AnalysisError(
            f"Too few human labels: {listed(short)}. Label at least {MIN_LABELS} randomly chosen items for each, "
            "and 30 or more if you can."
        )
    return counts


def check_labels_are_judged(judge: Floats, human: Floats, names: Sequence[str]) -> None:
    for name, stray in zip(names, (np.isnan(judge) & ~np.isnan(human)).sum(axis=1), strict=True):
        if stray:
            raise AnalysisError(
                f"{name} has {stray} human label(s) with no judge score. Score those items, or drop them."
            )
