"""Which models' items are far from the score that their source published."""

from collections.abc import Collection, Sequence

import numpy as np

from auditor.rankings.means import BenchmarkRanking, OverallRanking, Ranking
from auditor_adapters.core.provenance import Check, Scoring
from auditor_stats.base.arrays import Bools

# A point where scores are shares, and otherwise this share of the larger score. Rounding is under a tenth of it.
FAR = 0.01
DISPLAYED = "/displayed"


def far_on(checks: Sequence[Check], benchmark: str, scoring: Scoring, clusters: Collection[str]) -> tuple[Check, ...]:
    """The failed checks of a benchmark as a whole, or of the benchmarks that --group made its subtasks."""
    names = {benchmark, *(clusters if scoring.cluster_noun == "subtasks" else ())}
    whole: dict[tuple[str, str], Check] = {}
    # A rescaled score speaks for the items only where the plain one was not published.
    for check in sorted(checks, key=lambda check: (not check.task.endswith(DISPLAYED), _is_far(check))):
        task = check.task.removesuffix(DISPLAYED)
        if task in names or not (benchmark or "/" in task):
            whole[check.model, task] = check
    return tuple(check for _, check in sorted(whole.items()) if _is_far(check))


def far_in(checks: Sequence[Check], ranking: Ranking) -> tuple[Check, ...]:
    """`overall` is as doubtful as any of its benchmarks."""
    if all(check.agrees for check in checks):
        return ()
    parts = ranking.parts if isinstance(ranking, OverallRanking) else [ranking]
    own, ranked = [part.benchmark for part in parts if isinstance(part, BenchmarkRanking)], set(ranking.models)
    return tuple(c for b in own for c in far_on(checks, b.name, b.scoring, b.clusters) if c.model in ranked)


def flags(far: Sequence[Check], models: Sequence[str]) -> Bools:
    marked = {check.model for check in far}
    return np.array([model in marked for model in models], dtype=bool)


def _is_far(check: Check) -> bool:
    scale = max(1, abs(check.score), abs(check.published))
    return not check.agrees and abs(check.score - check.published) > FAR * scale
