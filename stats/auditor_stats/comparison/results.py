"""What a comparison returns. Columns are arrays with a row for each model or pair; NaN does not apply."""

from dataclasses import dataclass

from auditor_stats.base.arrays import Bools, Floats, Ints
from auditor_stats.base.problems import Caution
from auditor_stats.base.records import Methods, Omnibus


@dataclass(frozen=True)
class ModelColumns:
    """Models in the order given. Intervals are marginal, and rank intervals simultaneous.

    With repeated runs, `run_variance` is the mean variance between runs of an item, and `stability` the share of
    a single run's variance that is due to the item.
    """

    n: Floats
    n_labels: Floats
    mean: Floats
    ci_low: Floats
    ci_high: Floats
    rank_low: Floats
    rank_high: Floats
    run_variance: Floats
    stability: Floats


@dataclass(frozen=True)
class PairColumns:
    """Every pair of rows a < b, with the gap a − b and its simultaneous interval.

    `differs` is always about the mean. In an unpaired design `n` and `n_labels` are the smaller model's.
    """

    a: Ints
    b: Ints
    n: Floats
    n_labels: Floats
    gap: Floats
    se: Floats
    ci_low: Floats
    ci_high: Floats
    p_value: Floats
    p_adjusted: Floats
    effect_size: Floats
    effect_name: str | None
    differs: Bools


@dataclass(frozen=True)
class ComparisonColumns:
    """`omnibus` is None for two models, and where there are too few items for statistics.

    `at_other_alphas` has the comparison at each of those that were asked for, of which only the intervals differ.
    """

    methods: Methods
    models: ModelColumns
    pairs: PairColumns
    omnibus: Omnibus | None
    warnings: tuple[Caution, ...]
    at_other_alphas: tuple["ComparisonColumns", ...] = ()
