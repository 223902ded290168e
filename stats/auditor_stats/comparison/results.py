"""What a comparison returns. Columns are arrays with a row for each model or pair; NaN does not apply."""

from dataclasses import dataclass

from auditor_stats.base.arrays import Bools, Floats, Ints
from auditor_stats.base.inputs import Notice
from auditor_stats.paired.intervals import Bounds


@dataclass(frozen=True)
class Method:
    """A choice, the reason for it in a sentence, and for a test the quantity that its p-value is about."""

    name: str
    reason: str
    tests: str | None = None


@dataclass(frozen=True)
class Methods:
    """A step that was not taken is None."""

    score_type: Method
    design: Method
    judge: Method | None = None
    mean_interval: Method | None = None
    pair_interval: Method | None = None
    test: Method | None = None
    correction: Method | None = None
    omnibus: Method | None = None


@dataclass(frozen=True)
class Models:
    """Models in the order given. Intervals are marginal, and rank intervals simultaneous.

    With repeated runs, `run_variance` is the mean variance between runs of an item, and `stability` the share of
    a single run's variance that is due to the item. `weight` is the judge's λ.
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
    weight: Floats


@dataclass(frozen=True)
class Pairs:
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
    weight: Floats


@dataclass(frozen=True)
class Omnibus:
    """A test that all models are alike. `df` has one number for a χ², two for an F, and none for the least p."""

    method: Method
    statistic: float
    df: tuple[float, ...]
    p_value: float
    effect_size: float
    effect_name: str | None


@dataclass(frozen=True)
class Comparison:
    """`omnibus` is None for two models, and where there are too few items for statistics."""

    methods: Methods
    models: Models
    pairs: Pairs
    omnibus: Omnibus | None
    bounds: Bounds
    alpha: float
    warnings: tuple[Notice, ...]
