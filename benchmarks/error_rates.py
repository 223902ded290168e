"""Simulated error rates of the audit, at α = 0.05 and power 0.8. Exits with 1 if one is out of its bounds."""

import math
import sys
from collections.abc import Iterator, Sequence
from typing import Any, get_args

import numpy as np
from numpy.typing import NDArray

import auditor
from auditor.analyses.audit.claim_pairs import Rules, outcomes
from auditor.model.board import Benchmark
from auditor.model.claim import Claim, ClaimKind, ClaimTest
from auditor.options.criteria import Criteria
from auditor.output.columns import Columns
from auditor.rankings.families import AllPairs
from auditor.rankings.item_gaps import ItemGaps
from auditor.rankings.means import BenchmarkRanking
from auditor.rankings.overall import OverallRanking
from auditor.rankings.protocol import Ranking
from auditor.rankings.verdicts import pair_figures
from auditor_adapters.core.provenance import Scoring
from auditor_stats.corrections.multiplicity import Family
from auditor_stats.paired.tally import ItemTally

ALPHA = Criteria.alpha
# Items in each cluster of two public benchmarks.
MMLU_PRO = (1351, 1299, 1132, 1101, 969, 924, 844, 818, 798, 789, 717, 499, 410, 381)
SWE_BENCH = (231, 75, 44, 34, 32, 22, 22, 19, 10, 8, 2, 1)

Scores = NDArray[Any]


def ranking_of(scores: Scores, sizes: Sequence[int] = (), *, macro: bool = False) -> BenchmarkRanking:
    models = tuple(f"{i:06}" for i in range(len(scores)))
    cluster_sizes = np.array(sizes or [scores.shape[1]])
    clusters, scoring = tuple(map(str, range(len(sizes)))), Scoring(average="macro" if macro else "micro")
    tally = ItemTally(scores.astype(float), cluster_sizes)
    return BenchmarkRanking(Benchmark("", models, clusters, cluster_sizes, (0, 1), scoring, tally, None))


def trial_figures(ranking: Ranking) -> Columns:
    """The audit's figures where each trial is a pair: model i against model i + trials."""
    a = np.arange(len(ranking.models) // 2)
    gaps = ranking.gaps(a, a + len(a))
    p = gaps.p
    return pair_figures(gaps, p, Family.of(p, "holm", ALPHA), Criteria())


def paired(random: np.random.Generator, only_a: Any, only_b: Any, shape: tuple[int, int]) -> Scores:
    """0/1 scores of the trials' first models, then of their second, with these chances of a lone win."""
    draw = random.random(shape)
    both = draw > (1 + only_a + only_b) / 2
    return np.vstack([(draw < only_a) | both, ((draw >= only_a) & (draw < only_a + only_b)) | both])


def power_at_n_star(p_a: float, p_b: float, rho: float, rounds: int = 16) -> float:
    random, n = np.random.default_rng(1), auditor.plan(p_a, p_b, rho).n_star or 0
    both = p_a * p_b + rho * math.sqrt(p_a * (1 - p_a) * p_b * (1 - p_b))
    trials = (trial_figures(ranking_of(paired(random, p_a - both, p_b - both, (250, n)))) for _ in range(rounds))
    return float(np.mean([figures["p_value"] <= ALPHA for figures in trials]))


def clustered_false_positives(sizes: Sequence[int], *, macro: bool = False, rounds: int = 40) -> dict[str, float]:
    """Equal models whose gap varies from cluster to cluster, with an ICC near 0.036."""
    random, outcomes = np.random.default_rng(2), []
    for _ in range(rounds):
        shift = np.repeat(np.clip(random.normal(0, 0.104, (100, len(sizes))), -0.3, 0.3), sizes, axis=1)
        scores = paired(random, 0.15 + shift / 2, 0.15 - shift / 2, shift.shape)
        figures = trial_figures(ranking_of(scores, sizes, macro=macro))
        outcomes.append(
            [figures["cluster_p_value"] <= ALPHA, figures["cluster_resolved"] == 1, figures["p_value"] <= ALPHA]
        )
    return dict(zip(("test", "lens", "unclustered"), np.mean(outcomes, axis=(0, 2)).tolist(), strict=True))


def macro_false_positives(sizes: Sequence[int], rounds: int = 16) -> float:
    random = np.random.default_rng(3)
    trials = (ranking_of(paired(random, 0.1, 0.1, (250, sum(sizes))), sizes, macro=True) for _ in range(rounds))
    return float(np.mean([trial_figures(ranking)["p_value"] <= ALPHA for ranking in trials]))


def false_alarms(*, binary: bool, looks: int = 50, step: int = 40, rounds: int = 8) -> dict[str, float]:
    """Equal models, tested again each time that `step` items are added."""
    random, outcomes, a = np.random.default_rng(4), [], np.arange(125)
    for _ in range(rounds):
        shape = len(a), looks * step
        scores = paired(random, 0.15, 0.15, shape) if binary else random.beta(0.5, 0.5, (2 * len(a), shape[1]))
        alarms = np.zeros((2, len(a)), dtype=bool)
        for look in range(1, looks + 1):
            gaps = ItemGaps(ranking_of(scores[:, : look * step]).benchmark, a, a + len(a))
            log_e = gaps.evidence(binary=binary).log_e()
            alarms |= [log_e >= -math.log(ALPHA), gaps.p <= ALPHA]
        outcomes.append(alarms)
    return dict(zip(("anytime", "fixed"), np.mean(outcomes, axis=(0, 2)).tolist(), strict=True))


def false_claims(
    kind: ClaimKind, *, binary: bool, test: ClaimTest = "anytime", looks: int = 50, rounds: int = 8
) -> float:
    """How often a claim that is only just false is ever supported, with 40 more items at each look.

    The model equals its rival or, for not_worse_than, trails it by exactly the margin. For best there is also a
    clearly worse rival, which is the hardest case.
    """
    random, trials, margin = np.random.default_rng(7), 125, 0.02 * (kind == "not_worse_than")
    claim, models, supported = Claim("", kind, None, margin, None, test, ALPHA), np.arange(trials), []
    means = np.repeat([0.6 - margin, 0.6, 0.2][: 2 + (kind == "best")], trials)[:, None]
    rivals = models[:, None] + trials * np.arange(1, len(means) // trials)
    for _ in range(rounds):
        shape = len(means), 40 * looks
        scores = random.random(shape) < means if binary else random.beta(means, 1 - means, shape)
        rankings = (ranking_of(scores[:, : 40 * look]) for look in range(1, looks + 1))
        least = np.array([outcomes(r, models, rivals, claim, Rules()).least.reshape(rivals.shape) for r in rankings])
        supported.append((least > -margin).all(axis=2).any(axis=0))
    return float(np.mean(supported))


def rank_coverage(spacing: float, models: int = 10, items: int = 500, trials: int = 1000) -> float:
    """How often every model's rank interval holds its true rank, all at once."""
    random, covered = np.random.default_rng(5), 0
    skill, truth = -spacing * np.arange(models)[:, None], np.arange(1, models + 1)
    for _ in range(trials):
        scores = skill + random.normal(size=items) + random.logistic(size=(models, items)) > 0
        tests = AllPairs.of(ranking_of(scores))
        best, worst = tests.rank_intervals(Family.of(tests.p, "holm", ALPHA))
        covered += bool(((best <= truth) & (truth <= worst)).all())
    return covered / trials


def overall_coverage(sizes: Sequence[int], only_a: float, only_b: float, rounds: int = 16) -> float:
    random, covered = np.random.default_rng(6), []
    for _ in range(rounds):
        parts = [ranking_of(paired(random, only_a, only_b, (250, size))) for size in sizes]
        figures = trial_figures(OverallRanking(parts, parts[0].models))
        covered.append((figures["ci_low"] <= only_a - only_b) & (only_a - only_b <= figures["ci_high"]))
    return float(np.mean(covered))


def figures() -> Iterator[tuple[str, float, float, float]]:
    """Each rate, with the least and the most that it may be: about three standard errors from its aim."""
    for margins in ((0.65, 0.60, 0.30), (0.90, 0.80, 0.50)):
        yield f"power at N*, {margins}", power_at_n_star(*margins), 0.78, 0.84
    for name, sizes, macro in (
        ("MMLU-Pro", MMLU_PRO, False),
        ("SWE-bench", SWE_BENCH, False),
        ("MMLU-Pro", MMLU_PRO, True),
    ):
        found = clustered_false_positives(sizes, macro=macro)
        what = f"false positives, {name}'s clusters{', macro' * macro}"
        yield f"{what}: test", found["test"], 0.035, 0.066
        yield f"{what}: lens", found["lens"], 0, found["test"]
        yield f"{what}: unclustered", found["unclustered"], 0.3, 1
    yield "false positives, macro average, SWE-bench's sizes", macro_false_positives(SWE_BENCH), 0, 0.07
    for scores, binary in (("0/1 scores", True), ("fractions", False)):
        found = false_alarms(binary=binary)
        yield f"false alarms in 50 looks, {scores}: anytime", found["anytime"], 0, ALPHA
        yield f"false alarms in 50 looks, {scores}: fixed", found["fixed"], 0.25, 1
        for kind in get_args(ClaimKind):
            yield f"false {kind} in 50 looks, {scores}", false_claims(kind, binary=binary), 0, ALPHA
    yield "false beats in 50 looks, by the fixed interval", false_claims("beats", binary=True, test="fixed"), 0.1, 1
    yield "rank coverage, equal models", rank_coverage(0), 0.95, 1
    yield "rank coverage, 2 points apart", rank_coverage(0.1), 0.95, 1
    yield "overall coverage, 300 + 1,000 + 2,000 items", overall_coverage((300, 1000, 2000), 0.15, 0.12), 0.94, 0.96
    yield "overall coverage, 30 + 1,000 items", overall_coverage((30, 1000), 0.15, 0.10), 0.94, 1
    yield "overall coverage, 30 + 1,000 items, rare wins", overall_coverage((30, 1000), 0.05, 0.005), 0.94, 1
    yield "overall coverage, 15 + 15 items", overall_coverage((15, 15), 0.15, 0.05), 0.94, 1


def main() -> int:
    missed = False
    for name, rate, least, most in figures():
        held = least <= rate <= most
        print(f"{name}: {rate:.1%}" + ("" if held else f", which is outside {least:.1%} to {most:.1%}"))
        missed |= not held
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
