"""An effect on votes other than that of the models. Its fields are keys of an audit's JSON."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Coefficient:
    """What sways a vote beside the models, in log-odds and in `points`. The ratings may have it `held` equal."""

    name: str
    value: float
    se: float
    ci_low: float
    ci_high: float
    points: float
    held: bool
    cluster_se: float | None = None
    cluster_p_value: float | None = None
