"""Which models' items are far from the score that their source published."""

from collections.abc import Collection, Sequence

import numpy as np

from auditor.model.board import Benchmark
from auditor_adapters.core.provenance import Check
from auditor_stats.base.arrays import Bools

# A point where scores are shares, and otherwise this share of the larger score. Rounding is under a tenth of it.
FAR = 0.01
DISPLAYED = "/displayed"


def far_on(checks: Sequence[Check], benchmarks: Sequence[Benchmark], models: Collection[str]) -> tuple[Check, ...]:
    """The failed checks of these models. A mean of benchmarks is as doubtful as any of them."""
    if all(check.agrees for check in checks):
        return ()
    own = set(models)
    return tuple(check for b in benchmarks for check in _whole(checks, b) if check.model in own and _is_far(check))


def flags(far: Sequence[Check], models: Sequence[str]) -> Bools:
    marked = {check.model for check in far}
    return np.array([model in marked for model in models], dtype=bool)


def _whole(checks: Sequence[Check], benchmark: Benchmark) -> list[Check]:
    """The checks of a benchmark as a whole, or of the benchmarks that --group made its subtasks."""
    names = {benchmark.name, *(benchmark.clusters if benchmark.scoring.cluster_noun == "subtasks" else ())}
    whole: dict[tuple[str, str], Check] = {}
    # A rescaled score speaks for the items only where the plain one was not published.
    for check in sorted(checks, key=lambda check: (not check.task.endswith(DISPLAYED), _is_far(check))):
        task = check.task.removesuffix(DISPLAYED)
        if task in names or not (benchmark.name or "/" in task):
            whole[check.model, task] = check
    return [check for _, check in sorted(whole.items())]


def _is_far(check: Check) -> bool:
    scale = max(1, abs(check.score), abs(check.published))
    return not check.agrees and abs(check.score - check.published) > FAR * scale
