"""A judged leaderboard: corrected means, corrected gaps, and the labels that would settle a gap."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit

from auditor_stats.base import inputs
from auditor_stats.base.arrays import Bools, Floats, Ints, bisect
from auditor_stats.base.inputs import MIN_LABELS
from auditor_stats.base.problems import Caution
from auditor_stats.base.resamples import canonical_order
from auditor_stats.base.rounding import with_copies_restored
from auditor_stats.paired.intervals import Bounds
from auditor_stats.ppi.cautions import judge_cautions
from auditor_stats.ppi.guard import guard_variance
from auditor_stats.ppi.means import Corrector
from auditor_stats.ppi.weight import useful_rho2
from auditor_stats.small_samples.pivots import interval_and_p
from auditor_stats.small_samples.scales import detect_scale
from auditor_stats.small_samples.summaries import Summary


@dataclass(frozen=True)
class JudgedGaps(Summary):
    """Corrected gaps a − b, a row each. A pair with under 15 shared labels has only its counts.

    The marginal interval and `p_value` are those of `compare`: they also allow for skew and for unseen scores, so
    they can be more cautious than a plain t-test. `labels_needed` is infinite where labelling every item would not do.
    """

    ci_low: Floats
    ci_high: Floats
    p_value: Floats
    labels_needed: Floats


@dataclass(frozen=True)
class JudgedBoard(Summary):
    """Each model's corrected mean, and its marginal interval."""

    ci_low: Floats
    ci_high: Floats
    alpha: float
    warnings: tuple[Caution, ...]
    _judge: Floats = field(repr=False)
    _human: Floats = field(repr=False)
    _corrector: Corrector = field(repr=False)

    def gaps(self, a: Ints, b: Ints, *, power: float = 0.8, level: ArrayLike | None = None) -> JudgedGaps:
        """The pairs of these rows. `level` is the α, or each pair's, for `labels_needed`; by default the board's."""
        level = self.alpha if level is None else level
        inputs.check_share(power, "power")
        gaps = self._corrector.gaps(self._judge, self._human, a, b)
        pivot = self._corrector.gap_pivot(gaps, self.take(a), self.take(b))
        low, high, p = interval_and_p(pivot, self.alpha)
        needed = labels_needed(gaps, pivot.towards_zero, np.asarray(level, dtype=float), power)
        return JudgedGaps(**vars(gaps), ci_low=low, ci_high=high, p_value=p, labels_needed=needed)


def judged_board(
    judge: ArrayLike,
    human: ArrayLike,
    *,
    names: Sequence[str] | None = None,
    score_range: Bounds | None = None,
    alpha: float = 0.05,
    guard: bool = True,
    seed: int = 0,
) -> JudgedBoard:
    """Correct a models x items table. NaN marks what is missing, and a label with no judge score is not used."""
    inputs.check_alpha_and_seed(alpha, seed)
    scores = inputs.as_scores(judge, "judge's scores", [2])
    labels = np.where(np.isnan(scores), np.nan, inputs.as_labels(human, scores))
    fewest_labels = min(inputs.label_counts(labels, inputs.names_for(names, len(scores))))
    corrector = Corrector(detect_scale(scores, labels, score_range), guard, seed)
    order = canonical_order(scores, labels)
    scores, labels = (with_copies_restored(table[:, order]) for table in (scores, labels))
    means = corrector.means(scores, labels)
    low, high = corrector.mean_interval(means, alpha)
    about: dict[str, Any] = {
        "ci_low": low,
        "ci_high": high,
        "warnings": tuple(judge_cautions(scores, labels, fewest_labels)),
    }
    return JudgedBoard(**vars(means) | about, alpha=alpha, _judge=scores, _human=labels, _corrector=corrector)


def labels_needed(gaps: Summary, reach: Floats, level: Floats, power: float) -> Floats:
    """The fewest labels, from 15 to all items, with which each gap is found with this power.

    `reach` is `Pivot.towards_zero`.
    """
    rho2 = useful_rho2(gaps.correlation)
    items = np.maximum(gaps.n, MIN_LABELS)
    judged_part = gaps.sd**2 * rho2 / items
    # 1 − ρ² is what the best weight would leave. The weight in use is capped and shrunk, and may leave more.
    left_now = gaps.variance - guard_variance(gaps.guard, gaps.n_labels) - judged_part
    residual = np.maximum(gaps.sd**2 * (1 - rho2), gaps.n_labels * left_now)

    def suffice(count: Floats) -> Bools:
        labels = np.ceil(count)
        variance = residual / labels + judged_part + guard_variance(gaps.guard, labels)
        se = np.sqrt(variance)
        critical = np.maximum(-stdtrit(labels - 1, level / 2) * se, (1 - level ** (1 / labels)) * reach)
        return np.asarray((critical + stdtrit(labels - 1, power) * se <= np.abs(gaps.mean)) & (gaps.mean != 0))

    steps = int(np.log2(items.max(initial=1))) + 2
    fewest = np.ceil(bisect(suffice, np.full_like(items, MIN_LABELS - 1), items, steps))
    # The bisection can stop just past a whole number.
    fewest = np.where((fewest > MIN_LABELS) & suffice(fewest - 1), fewest - 1, fewest)
    return np.where(np.isnan(gaps.mean + level), np.nan, np.where(suffice(items), fewest, np.inf))
