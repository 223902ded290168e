"""What a plan can say with no correlation: the sizes that any would need, and the call on two published scores."""

import math
from dataclasses import replace

import numpy as np

from auditor.analyses.plan.result import Plan
from auditor.model.board import UNIT_RANGE, Benchmark
from auditor.options.criteria import Criteria
from auditor.rankings.published import PublishedRanking
from auditor.rankings.verdicts import pair_figures, shared_by_both
from auditor_adapters.core.provenance import UNNAMED, Notice, Scoring
from auditor_adapters.core.published import PublishedScore
from auditor_adapters.table.published.figures import figure, roundings
from auditor_stats.base.arrays import round_up
from auditor_stats.base.records import finite
from auditor_stats.corrections.multiplicity import Family
from auditor_stats.paired.planned_size import paired_variance
from auditor_stats.paired.sample_size import required_items


def with_bounds(plan: Plan, least_rho: float, most_rho: float) -> Plan:
    level = plan.alpha / plan.comparisons
    variances = [paired_variance(plan.p_a, plan.p_b, rho) for rho in (most_rho, least_rho)]
    needed = round_up(required_items(plan.gap, variances, level, plan.target_power)).tolist()
    low, high = (int(size) if math.isfinite(size) else None for size in needed)
    plan = replace(plan, rho_assumed=True, n_star_low=low, n_star_high=high)
    return _called(plan, plan.n, Criteria(alpha=level, power=plan.target_power)) if plan.n else plan


def _called(plan: Plan, n: int, criteria: Criteria) -> Plan:
    """As an audit of a table of the two scores would, so both allow for their rounding alike."""
    shares = {"--p-a": plan.p_a, "--p-b": plan.p_b}
    typed = [own for name, share in shares.items() if (own := figure(f"{share:.12f}".rstrip("0"), name))]
    rounded = zip(shares.items(), roundings(typed, 1), strict=True)
    rows = (PublishedScore(UNNAMED, name, share, rounding, n) for (name, share), rounding in rounded)
    ranking = PublishedRanking(Benchmark.of_published(UNNAMED, rows, Scoring(range=UNIT_RANGE)))
    ends = (own.gaps(np.array([0]), np.array([1])) for own in (ranking, ranking.best_case()))
    found = shared_by_both(
        *(pair_figures(end, end.p, Family.of(end.p, "holm", criteria.alpha), criteria) for end in ends)
    )
    p_low, p_high, rho = (finite(float(found[key][0])) for key in ("p_low", "p_high", "rho_needed"))
    call = found["call"].tolist()[0]
    said = (
        f"These are not both counts of right answers among {n:,} items, so they are taken as means of partial credit "
        "or of several runs. Then a lead can be real, but is never surely too close."
    )
    warnings = (Notice("impossible_score", said),) * (not ranking.margins.counted.all())
    return replace(plan, call=call, p_low=p_low, p_high=p_high, rho_needed=rho, warnings=warnings)
