"""The calls of a comparison. Whether a pair differs is its own finding, and the rest follows the audit's lenses."""

from dataclasses import replace

import numpy as np

from auditor.analyses.audit.auditor import Auditor
from auditor.analyses.sample import Sample
from auditor.model.board import Benchmark, Board
from auditor.options.compare import CompareOptions
from auditor.options.criteria import Criteria
from auditor.output.columns import Columns
from auditor.rankings.lenses import CLUSTER, MULTIPLICITY, RUNS
from auditor.rankings.verdicts import calls
from auditor_stats.base.arrays import Bools, Floats, Ints
from auditor_stats.comparison import ComparisonColumns
from auditor_stats.corrections.best_set import best_set, lead_z
from auditor_stats.paired.sample_size import detectable_gap
from auditor_stats.sequential.spending import Looks


def audit_of(board: Board, found: Sample, choices: CompareOptions) -> Auditor | None:
    """Of the same scores, if an audit has their design. Like the comparison, it averages over items."""
    if choices.unpaired or (found.items.levels and found.benchmark.judged):
        return None
    whole = found.benchmark
    same = Benchmark.of(whole.name, found.items, replace(whole.scoring, average="micro"), whole.extremes)
    criteria = Criteria(alpha=choices.alpha, guard=choices.guard, seed=choices.seed)
    return Auditor(replace(board, benchmarks=(same,)), criteria)


def call_columns(pairs: Columns, models: int, alpha: float, audit: Auditor | None) -> Columns:
    """Without an audit only the multiplicity lens applies, with Bonferroni's level and the comparison's own error."""
    differs = pairs["differs"] == 1
    lenses = np.full((3, len(differs)), np.nan)
    if audit is None:
        level = alpha / (models * (models - 1) / 2)
        lenses[0] = np.abs(pairs["gap"]) >= detectable_gap(pairs["se"], level, Criteria.power)
    elif differs.any():
        named = list(zip(pairs["a"][differs], pairs["b"][differs], strict=True))
        lenses[:, differs] = np.hstack(list(map(_lenses, audit.calls_of({audit.rankings[0].name: named}))))
    call = calls(~np.isnan(pairs["differs"]), differs, lenses[0] == 1, (lenses[1:] == 0).any(axis=0))
    return {"call": call, "cluster_resolved": lenses[1], "runs_resolved": lenses[2]}


def _lenses(found: Columns) -> Floats:
    """Whether the multiplicity, cluster and runs lenses resolve each pair, with NaN where one does not count."""
    blank = np.full(len(found["n"]), np.nan)
    multiplicity, cluster, runs = (found.get(lens.keys.resolved, blank) for lens in (MULTIPLICITY, CLUSTER, RUNS))
    return np.array([multiplicity, np.where(CLUSTER.counts(None, found.get("clusters", blank)), cluster, np.nan), runs])


def could_be_best(found: ComparisonColumns, sign: int, choices: CompareOptions, looks: Looks | None) -> Bools:
    """By the audit's method, from the comparison's own tests. A test of ranks says nothing of the best mean."""
    pairs, models = found.pairs, len(found.models.mean)
    unbeaten = np.asarray(~(found.models.rank_low > 1))
    if found.methods.test is None or choices.test in ("wilcoxon", "mann-whitney"):
        return unbeaten
    z, variance = np.zeros((2, models, models))
    z[pairs.a, pairs.b] = lead_z(looks.repeated_p(pairs.p_value) if looks else pairs.p_value, sign * np.sign(pairs.gap))
    variance[pairs.a, pairs.b] = np.nan_to_num(pairs.se) ** 2
    z, variance = z - z.T, variance + variance.T

    def variances(some: Ints) -> Floats:
        return np.asarray(variance[np.ix_(some, some)])

    # Each corrected gap gives the judge a weight of its own, so their errors come from no one covariance.
    judged = np.isfinite(found.models.n_labels).any()
    kept = best_set(-z.min(axis=1), z.__getitem__, None if judged else variances, choices.alpha, choices.seed)
    return kept & unbeaten if (kept & unbeaten).any() else unbeaten
