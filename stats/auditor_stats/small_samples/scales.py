"""What kind of scores these are, and between which bounds they lie."""

from dataclasses import dataclass
from typing import get_args

import numpy as np

from auditor_stats.base.arrays import Floats
from auditor_stats.base.choices import ScoreType
from auditor_stats.base.inputs import check_choice
from auditor_stats.base.problems import AnalysisError
from auditor_stats.base.rounding import TEXT_ERROR
from auditor_stats.paired.intervals import UNBOUNDED, Bounds

UNIT: Bounds = (0.0, 1.0)
MOST_GRID_POINTS = 50


@dataclass(frozen=True)
class Scale:
    kind: ScoreType
    bounds: Bounds
    reason: str

    @property
    def width(self) -> float:
        return self.bounds[1] - self.bounds[0]

    @property
    def gap_bounds(self) -> Bounds:
        return -self.width, self.width


def detect_scale(
    scores: Floats, human: Floats | None = None, declared: Bounds | None = None, kind: ScoreType | None = None
) -> Scale:
    """Decide on all models together. Bounds are declared or [0, 1], and never the sample's extremes."""
    check_choice(kind, get_args(ScoreType), "score type")
    judged = distinct(scores)
    target = judged if human is None else distinct(human)
    values = np.union1d(judged, target)
    if declared is not None:
        bounds = _checked_range(declared)
        _check_within(target, bounds, "scores" if human is None else "human labels")
        _check_within(judged, bounds, "judge's scores")
    else:
        bounds = UNIT if ((values >= 0) & (values <= 1)).all() else UNBOUNDED
    # The labels decide: a judge may give a probability where people say right or wrong.
    binary = bounds == UNIT and bool(np.isin(target, UNIT).all())
    if kind is not None:
        return _chosen(kind, bounds, binary)
    if binary:
        return Scale("binary", UNIT, f"Every {'score' if human is None else 'human label'} is 0 or 1.")
    if bounds == UNBOUNDED:
        return Scale("unbounded", bounds, "No range was declared, and the scores do not all lie from 0 to 1.")
    span = f"from {bounds[0]:.12g} to {bounds[1]:.12g}"
    if step := grid_step(values, bounds[1] - bounds[0]):
        return Scale("likert", bounds, f"The scores lie {span}, in steps of {step:.3g}.")
    return Scale("continuous", bounds, f"The scores lie {span}, on no coarse grid.")


def distinct(scores: Floats) -> Floats:
    return np.unique(scores[~np.isnan(scores)])


def grid_step(values: Floats, width: float) -> float | None:
    """The step of the coarse grid on which these sorted values lie, if there is one."""
    gaps = np.diff(values)
    gaps = gaps[gaps > TEXT_ERROR * width]
    if not gaps.size:
        return None
    step = float(gaps.min())
    even = np.abs(gaps / step - np.round(gaps / step)).max() <= 0.05
    return step if even and round(width / step) + 1 <= MOST_GRID_POINTS else None


def _checked_range(declared: Bounds) -> Bounds:
    if len(declared) != 2 or not np.isfinite(declared).all() or declared[0] >= declared[1]:
        raise AnalysisError(f"The range must be two finite numbers, the lower first, not {declared}.")
    return float(declared[0]), float(declared[1])


def _check_within(values: Floats, bounds: Bounds, what: str) -> None:
    slack = TEXT_ERROR * (bounds[1] - bounds[0])
    if values.size and (values[0] < bounds[0] - slack or values[-1] > bounds[1] + slack):
        raise AnalysisError(
            f"The {what} run from {values[0]:.12g} to {values[-1]:.12g}, outside the range {bounds[0]:.12g} to "
            f"{bounds[1]:.12g}. Correct them, or declare the range that they were given on."
        )


def _chosen(kind: ScoreType, bounds: Bounds, binary: bool) -> Scale:
    if kind == "binary" and not binary:
        raise AnalysisError("Binary scores must all be 0 or 1, with no other range. Choose another score type.")
    if kind != "unbounded" and bounds == UNBOUNDED:
        raise AnalysisError(f"The score type {kind!r} needs bounds. Declare the range of the scores.")
    return Scale(kind, UNBOUNDED if kind == "unbounded" else bounds, "You chose this score type.")
