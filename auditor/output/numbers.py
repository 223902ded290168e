"""Numbers and names as people read them."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

ABSENT = "-"
# A figure, and the ends of its interval if it has one.
Estimate = tuple[float, float | None, float | None]


@dataclass(frozen=True)
class Units:
    """Shares are shown as points, and other scores as they are, in their `unit` if they have one."""

    in_points: bool
    decimals: int = 2
    unit: str = ""

    @classmethod
    def fitting(cls, in_points: bool, uncertainty: float | None, least_decimals: int = 2, unit: str = "") -> "Units":
        """Show enough decimals for a tenth of the figures' uncertainty."""
        size = uncertainty * (100 if in_points else 1) if uncertainty else 1 if in_points else 0.1
        return cls(in_points, max(least_decimals, 1 - math.floor(math.log10(size))), unit)

    def showing(self, finest: float | None) -> "Units":
        """With a digit for `finest_step`. Scores that are not points can lie powers of ten apart, as costs do."""
        if self.in_points or not finest:
            return self
        return replace(self, decimals=max(self.decimals, -math.floor(math.log10(finest))))

    def around(self, low: float | None, high: float | None) -> "Units":
        """For an interval and the figure in it. One that leaves out 0 must not seem to reach it."""
        nearest = 0 if low is None or high is None or low <= 0 <= high else self.scaled(min(abs(low), abs(high)))
        finer = next((more for more in range(3) if round(nearest, self.decimals + more)), 0)
        return replace(self, decimals=self.decimals + finer)

    @property
    def suffix(self) -> str:
        """For the name of a chart's axis."""
        return f" ({self._name}s)" if self._name else ""

    @property
    def _name(self) -> str:
        return "point" if self.in_points else self.unit

    def named(self, number: str) -> str:
        return f"{number} {self._name}{'s' * (number != '1')}" if self._name else number

    def scaled(self, value: float) -> float:
        # Two sums of the same scores differ in their last bits, which must not round to different digits.
        return float(f"{value * 100 if self.in_points else value:.14g}")

    def score(self, value: float | None) -> str:
        return ABSENT if value is None else f"{self.scaled(value):z,.{self.decimals}f}"

    def gap(self, value: float | None) -> str:
        return f"{self.scaled(value):+,.{self.decimals}f}" if value else self.score(value)

    def interval(self, low: float | None, high: float | None, between: str = " to ") -> str:
        if low is None or high is None:
            return ABSENT
        shown = self.around(low, high)
        return f"{shown.score(low)}{between}{shown.score(high)}"

    def score_intervals(self, intervals: Sequence[tuple[float | None, float | None]]) -> list[str]:
        """A dash saves room for names, where no minus sign could be mistaken for it."""
        between = " to " if any((low or 0) < 0 for low, _ in intervals) else "-"
        return [self.interval(*ends, between) for ends in intervals]

    def distance(self, gap: float) -> str:
        """'6.1 points', with the decimals of the tables. One that they would show as zero is 'under 0.1 points'."""
        text = self.score(abs(gap))
        if gap and not text.strip("0."):
            text = f"under {10.0**-self.decimals:.{self.decimals}f}"
        return self.named(text)

    def amount(self, value: float, digits: int = 3) -> str:
        """'1.3 points', to this many significant digits."""
        return self.named(significant(self.scaled(value), digits))


def finest_step(scores: Iterable[Estimate], leads: Iterable[float | None]) -> float | None:
    """The least that must not round to 0: a tenth of a score that is surely not 0, half its interval, or a lead."""
    steps, largest = [abs(lead) for lead in leads if lead], 0.0
    for score, low, high in scores:
        largest = max(largest, abs(score))
        if low is None or high is None or not low <= 0 <= high:
            steps.append(abs(score) / 10)
        # A score that all but never varies needs no more digits for that.
        if low is not None and high is not None and high - low > abs(score) / 1e4:
            steps.append((high - low) / 2)
    # Anything smaller is left over from the arithmetic.
    return min((step for step in steps if largest / 1e10 < step < math.inf), default=None)


def significant(value: float, digits: int) -> str:
    decimals = max(digits - 1 - math.floor(math.log10(abs(value))), 0) if value else 0
    text = f"{value:,.{decimals}f}"
    return text.rstrip("0").rstrip(".") if decimals else text


def rounded_up(value: float, digits: int = 2) -> float:
    """The next number above with this many significant digits, for a size or a margin that must be enough."""
    exponent = math.floor(math.log10(value)) + 1 - digits
    return float(f"{math.floor(value / 10.0**exponent * (1 + 1e-12)) + 1}e{exponent}")


def percent(share: float) -> str:
    return f"{share * 100:.6g}%"


def interval_name(alpha: float) -> str:
    return f"{percent(1 - alpha)} interval"


def size_text(size: int | None, *, applies: bool = True) -> str:
    if size is None:
        return "infinite" if applies else ABSENT
    return f"{size:,}" if size < 10**9 else f"{size:.1e}"


def rough_size(needed: int, have: int) -> str:
    """Two significant digits, since it rests on a noisy gap. It stays on its own side of what there is."""
    step = 10 ** max(len(str(needed)) - 2, 0)
    rounded = (needed + step // 2) // step * step
    return size_text(rounded + step * ((needed > have) - (rounded > have)))


def ordinal(number: int) -> str:
    ending = "th" if 10 < number % 100 < 14 else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number:,}{ending}"


def bytes_text(size: int | None) -> str:
    if size is None:
        return "unknown"
    power = min((len(str(size)) - 1) // 3, 4)
    return f"{significant(size / 1000**power, 3)} {('bytes', 'kB', 'MB', 'GB', 'TB')[power]}"


def q_text(q: float | None) -> str:
    """A q under 1 is never rounded up to it."""
    if q is None:
        return ABSENT
    return f"{min(q, 0.99):.2f}" if q < 1 else f"{q:.2f}" if q < 100 else f"{q:,.0f}"


def p_text(p: float | None, name: str = "", digits: int = 3) -> str:
    if p is None:
        return ABSENT
    if p < 1e-300:
        return f"{name} < 1e-300".lstrip()
    return f"{name} = {p:.{digits}g}" if name else f"{p:.{digits}g}"


def spread(numbers: Sequence[int], between: str = "-") -> str:
    """'3-5' from the least to the most, or the one number that they all are."""
    return between.join(f"{end:,}" for end in sorted({min(numbers), max(numbers)}))
