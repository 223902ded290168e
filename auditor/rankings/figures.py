"""Every figure of some pairs, as columns: the gap, the four lenses and the verdict."""

from dataclasses import replace

import numpy as np

from auditor.options.criteria import LENS_NAMES, Criteria
from auditor.output.columns import Columns
from auditor.rankings.lenses import MIN_CLUSTERS
from auditor.rankings.means import BenchmarkRanking, Gaps, Ranking
from auditor_stats.base.arrays import Bools, Floats, Ints, divide, round_up
from auditor_stats.corrections.multiplicity import Family
from auditor_stats.paired.anytime import Evidence
from auditor_stats.paired.clusters import Clustering, clustering
from auditor_stats.paired.estimates import Estimate
from auditor_stats.paired.intervals import student
from auditor_stats.paired.runs import noise_variance
from auditor_stats.paired.significance import discordant_counts, t_test
from auditor_stats.paired.sizing import detectable_gap, required_items, resolution_interval
from auditor_stats.paired.tally import Sums


def pair_figures(
    ranking: Ranking, a: Ints, b: Ints, gaps: Gaps, p: Floats, family: Family, criteria: Criteria
) -> Columns:
    """A pair with too few items keeps its gap and its counts, and gets no statistic."""
    gap = gaps.estimate
    needed = required_items(gap.mean, gap.variance, criteria.alpha, criteria.power, gaps.label_df)
    statistics = _fixed(ranking, gaps, p, needed, criteria) | _multiplicity(gaps, p, family, criteria)
    counts: Columns = {"n": gap.n, "gap": gap.mean, "reversed": gap.mean < 0}
    if isinstance(ranking, BenchmarkRanking) and gaps.differences is not None and gaps.sums is not None:
        statistics["rho"] = gaps.sums.correlation()
        statistics |= _cluster(ranking, gaps.differences, gap, needed, criteria)
        statistics |= _anytime(ranking, gaps.differences, gap, criteria)
        statistics |= _runs(ranking, a, b, gaps.differences, gap, criteria)
        if ranking.binary:
            counts["only_a"], counts["only_b"] = discordant_counts(gaps.differences)
    if ranking.raw is not None and gaps.corrected is not None:
        raw = ranking.raw.gaps(a, b, by_cluster=True)
        counts |= {"n_labels": gaps.corrected.n_labels, "raw_gap": raw.estimate.mean}
        # A gap that is open needs more labels than it has, also where skew is what keeps it open.
        labels = np.maximum(gaps.corrected.labels_needed, (gaps.corrected.n_labels + 1) * ~statistics["fixed_resolved"])
        statistics |= {
            "labels_needed": np.where(labels > gap.n, np.inf, labels),
            "raw_p_value": ranking.raw.p_values(raw),
        }
        statistics |= _judged_cluster(raw, gap, needed, criteria)
    statistics = _only(gaps.tested, statistics)
    return counts | statistics | _verdicts(statistics, gaps.tested, criteria)


def _lens(name: str, n: Floats, needed: Floats, significant: Bools | bool = True) -> Columns:
    q = n / needed
    return {f"{name}_n_star": round_up(needed), f"{name}_q": q, f"{name}_resolved": (q >= 1) & significant}


def _only(applies: Bools, columns: Columns) -> Columns:
    return {name: np.where(applies, column, np.nan) for name, column in columns.items()}


def _fixed(ranking: Ranking, gaps: Gaps, p: Floats, needed: Floats, criteria: Criteria) -> Columns:
    gap, alpha, power = gaps.estimate, criteria.alpha, criteria.power
    df = gaps.label_df
    # The guard can widen a corrected gap's interval beyond what its variance, and so its q, shows.
    columns = _lens("fixed", gap.n, needed, df is None or p <= alpha) | {"se": gap.se, "p_value": p}
    # Two models that never differ say nothing of what the benchmark can detect.
    columns["mde"] = np.where(gap.variance > 0, detectable_gap(gap.se, alpha, power, df), np.nan)
    columns["ci_low"], columns["ci_high"] = ranking.gap_interval(gaps, alpha)
    columns["fixed_q_low"], columns["fixed_q_high"] = resolution_interval(gap, alpha, power, df)
    if criteria.min_gap is not None:
        low, high = ranking.gap_interval(gaps, 2 * alpha)
        columns["equivalent"] = (low > -criteria.min_gap) & (high < criteria.min_gap)
        # 0/1 scores that far apart must differ on at least that share of the items.
        variance = np.maximum(gap.variance, criteria.min_gap * (1 - criteria.min_gap) * ranking.counts_wins)
        columns["min_gap_n_star"] = round_up(required_items(criteria.min_gap, variance, alpha, power, df))
    return columns


def _multiplicity(gaps: Gaps, p: Floats, family: Family, criteria: Criteria) -> Columns:
    gap, adjusted = gaps.estimate, family.adjusted(p)
    needed = required_items(gap.mean, gap.variance, family.level(p), criteria.power, gaps.label_df)
    return _lens("multiplicity", gap.n, needed, adjusted <= criteria.alpha) | {"p_adjusted": adjusted}


def _cluster(ranking: BenchmarkRanking, sums: Sums, gap: Estimate, fixed: Floats, criteria: Criteria) -> Columns:
    found = clustering(sums, gap, macro=ranking.benchmark.macro)
    return _cluster_columns(found, sums.clusters, gap, fixed, criteria, ranking.gap_limit)


def _cluster_columns(
    found: Clustering, clusters: Floats, gap: Estimate, fixed: Floats, criteria: Criteria, limit: float
) -> Columns:
    p = t_test(gap.mean, found.se, found.df)
    columns = _lens("cluster", gap.n, found.design_effect * fixed, p <= criteria.alpha)
    low, high = student(gap.mean, found.se, found.df, criteria.alpha, (-limit, limit))
    columns |= {
        "icc": found.icc,
        "design_effect": found.design_effect,
        "cluster_p_value": p,
        "clusters": clusters,
        "clusters_needed": round_up(divide(clusters, columns["cluster_q"], np.inf)),
        "cluster_se": found.se,
        "cluster_df": found.df,
        # Clusters that agree exactly give no estimate of their spread.
        **_only(found.se > 0, {"cluster_ci_low": low, "cluster_ci_high": high}),
        "cluster_q_limit": divide(clusters / fixed, found.icc, np.inf),
    }
    return _only(found.apply, columns)


def _judged_cluster(raw: Gaps, gap: Estimate, fixed: Floats, criteria: Criteria) -> Columns:
    """The labels are too few to show how clusters differ, so the design effect is that of the judge's differences."""
    assert raw.differences is not None
    found = clustering(raw.differences, raw.estimate, macro=False)
    se, df = gap.unbiased_se * np.sqrt(found.design_effect), np.minimum(gap.df, found.df)
    return _cluster_columns(replace(found, se=se, df=df), raw.differences.clusters, gap, fixed, criteria, np.inf)


def _anytime(ranking: BenchmarkRanking, sums: Sums, gap: Estimate, criteria: Criteria) -> Columns:
    if ranking.range is None:
        return {}
    evidence = Evidence.of(sums, gap, ranking.gap_limit, macro=ranking.benchmark.macro, binary=ranking.binary)
    log_e, needed = evidence.log_e(), evidence.required_items(criteria.alpha, criteria.power)
    low, high = evidence.interval(criteria.alpha, ranking.gap_limit)
    # On a few items with a large gap, q can reach 1 before the e-value reaches 1/α.
    columns = _lens("anytime", gap.n, needed, log_e >= -np.log(criteria.alpha))
    return columns | {"log_e": log_e, "anytime_low": low, "anytime_high": high}


def _runs(ranking: BenchmarkRanking, a: Ints, b: Ints, sums: Sums, gap: Estimate, criteria: Criteria) -> Columns:
    noise = ranking.benchmark.run_noise
    if noise is None:
        return {}
    removable = np.minimum(noise_variance(sums, noise[a], noise[b], macro=ranking.benchmark.macro), gap.variance)
    needed = required_items(gap.mean, gap.variance - removable, criteria.alpha, criteria.power)
    return {"run_noise_share": divide(removable, gap.variance), "many_runs_n_star": round_up(needed)}


def _verdicts(statistics: Columns, tested: Bools, criteria: Criteria) -> Columns:
    failed = np.full(len(tested), "", dtype=object)
    for lens in (criteria.lenses or LENS_NAMES)[1:]:
        if (resolved := statistics.get(f"{lens}_resolved")) is not None:
            fails = resolved == 0
            if lens == "cluster" and criteria.lenses is None:
                fails &= statistics["clusters"] >= MIN_CLUSTERS
            failed[fails] += np.where(failed[fails] == "", lens, f",{lens}")
    conditions = [~tested, statistics["fixed_resolved"] == 0, failed != ""]
    verdict = np.select(conditions, ["too_few_items", "unresolved", "fragile"], "resolved")
    return {"verdict": verdict, "fragile_under": np.where(verdict == "fragile", failed, np.array(None))}
