"""What a number of human labels is worth, with a judge on the other items."""

from dataclasses import dataclass

from scipy.special import stdtrit

from auditor_stats.base.arrays import Floats, divide
from auditor_stats.base.inputs import MIN_LABELS, check_share
from auditor_stats.base.problems import AnalysisError, Caution
from auditor_stats.base.records import finite
from auditor_stats.ppi.cautions import few_labels, weak_judge


@dataclass(frozen=True)
class LabelWorth:
    """The best case: it assumes the best weight, and leaves the guard out.

    `width_ratio` is an interval's width over that from the labels alone. `most_effective_labels` is the worth of
    these labels with endless judged items. `mde_sd` and `labels_only_mde_sd` are detectable gaps, in standard
    deviations of the human scores or of their differences.
    """

    effective_labels: float
    width_ratio: float
    most_effective_labels: float | None
    mde_sd: float
    labels_only_mde_sd: float
    warnings: tuple[Caution, ...]


def effective_labels(labels: Floats | float, rho2: Floats | float, items: Floats | float) -> Floats:
    """How many labels alone would be as precise."""
    return divide(labels, 1 - rho2 * (1 - divide(labels, items)))


def label_worth(labels: int, rho2: float, n: int, *, alpha: float = 0.05, power: float = 0.8) -> LabelWorth:
    """What `labels` random labels among `n` judged items buy.

    >>> round(label_worth(30, 0.4, 300).effective_labels)
    47
    """
    check_share(alpha, "alpha")
    check_share(power, "power")
    if not 0 <= rho2 <= 1:
        raise AnalysisError(f"rho2 is a squared correlation, so it must lie from 0 to 1, not {rho2}.")
    if not MIN_LABELS <= labels <= n:
        raise AnalysisError(f"Plan for at least {MIN_LABELS} labels, and no more than the {n} items; not {labels}.")
    effective = float(effective_labels(labels, rho2, n))
    distance = float(stdtrit(labels - 1, power) - stdtrit(labels - 1, alpha / 2))
    return LabelWorth(
        effective_labels=effective,
        width_ratio=(labels / effective) ** 0.5,
        most_effective_labels=finite(divide(labels, 1 - rho2)),
        mde_sd=distance / effective**0.5,
        labels_only_mde_sd=distance / labels**0.5,
        warnings=(*few_labels(labels), *weak_judge(rho2**0.5, constant=False)),
    )
