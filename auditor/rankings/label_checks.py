"""Whether the labelled items look like a random choice."""

from auditor_adapters.core.provenance import Notice
from auditor_stats.alignment.randomness import randomness_checks
from auditor_stats.base.arrays import Floats


def unrandom_labels(judge: Floats, human: Floats, *, in_order: bool = True) -> list[Notice]:
    """Without `in_order`, the items' order is not held against them."""
    checks = [check for check in randomness_checks(judge, human, {}) if in_order or check.name != "item_order"]
    if not any(check.flagged for check in checks):
        return []
    message = (
        "The labelled items do not look like a random choice, and the correction holds only for one. "
        "`auditor alignment` says more, and `auditor label` draws one."
    )
    return [Notice("labels_not_random", message)]
