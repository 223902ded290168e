"""A warning where a table's `overall`, the mean of its benchmarks, disagrees with the plain mean of its rows."""

from collections.abc import Iterator, Sequence

import numpy as np

from auditor.loading.screening import Screen
from auditor.model.board import Benchmark
from auditor_adapters.core.provenance import Notice, Provenance
from auditor_stats.base.rounding import tied_means


def unlike_plain_mean(screen: Screen, provenance: Provenance, benchmarks: Sequence[Benchmark]) -> Iterator[Notice]:
    column = next((origin.columns["benchmark"] for origin in provenance.origins if "benchmark" in origin.columns), None)
    if column is None or len({benchmark.items for benchmark in benchmarks}) < 2:
        return
    if any(benchmark.scoring.metric for benchmark in benchmarks):
        return
    found = screen.scores.fetch(
        f"""select model, avg(mean), sum(mean * items) / sum(items) from (
            select model, benchmark, avg(score) as mean, count(score) as items from (
                select model, benchmark, item, avg(score) as score from scores group by all) group by all)
        group by model having count(mean) = {len(benchmarks)} order by 2, 3, 1"""
    )
    if len(found) < 2:
        return
    models, overall, plain = zip(*found, strict=True)
    turned = np.flatnonzero((np.diff(tied_means(overall)) > 0) & (np.diff(tied_means(plain)) < 0))
    if not len(turned):
        return
    at = turned[0] if benchmarks[0].scoring.lower_is_better else turned[-1]
    shared_ids = screen.scores.fetch(
        "select 1 from scores group by item having min(benchmark) < max(benchmark) limit 1"
    )
    fix = "--group 'all=*'" if screen.stored or shared_ids or column.startswith("(") else "--benchmark-column none"
    yield Notice(
        "overall_unlike_mean",
        f"overall gives each value of {column!r} the same weight, and that reverses the plain mean of all items: "
        f"{models[at]} has {plain[at]:.4g} and {models[at + 1]} has {plain[at + 1]:.4g}. "
        f"For the plain mean, add {fix}.",
    )
