"""Where values lie along an axis of a chart."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

# Ticks for a logarithmic axis, from dense to sparse: the multiples of a power of ten, and the step between powers.
LOG_STEPS = (((1, 2, 5), 1), ((1, 3), 1), ((1,), 1), ((1,), 2), ((1,), 4))


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    logarithmic: bool = False

    @classmethod
    def around(cls, values: Iterable[float | None], *, logarithmic: bool = False) -> "Axis":
        known = [value for value in values if value is not None] or [0.0]
        low, high = min(known), max(known)
        if logarithmic:
            return cls(low / 1.6, high * 1.6, True)
        margin = (high - low) * 0.06 or abs(low) * 0.1 or 0.01
        return cls(low - margin, high + margin)

    def at(self, value: float) -> float:
        """The place along the axis, from 0 to 100."""
        scale = math.log if self.logarithmic else float
        return round(100 * (scale(value) - scale(self.low)) / (scale(self.high) - scale(self.low)), 2)

    def ticks(self, most: int = 4) -> list[float]:
        """Round values, at least a little way in from each end so that their labels fit."""
        if self.logarithmic:
            powers = range(math.floor(math.log10(self.low)), math.ceil(math.log10(self.high)) + 1)
            choices = [[m * 10.0**power for power in powers[::skip] for m in steps] for steps, skip in LOG_STEPS]
        else:
            unit = 10.0 ** math.floor(math.log10(self.high - self.low) - 1)
            steps = (unit * multiple for multiple in (1, 2, 5, 10, 20, 50, 100))
            choices = [[s * i for i in range(math.ceil(self.low / s), math.floor(self.high / s) + 1)] for s in steps]
        inside = [[tick for tick in ticks if 4 <= self.at(tick) <= 96] for ticks in choices]
        return next((ticks for ticks in inside if len(ticks) <= most), [])
