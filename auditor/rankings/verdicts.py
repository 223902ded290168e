"""Every figure of some pairs, with the verdict that follows from their lenses, for any kind of ranking."""

import numpy as np

from auditor.options.criteria import Criteria
from auditor.output.columns import Columns
from auditor.rankings.lenses import FIXED, LENSES
from auditor.rankings.protocol import Gaps
from auditor_stats.base.arrays import Bools, Floats
from auditor_stats.corrections.multiplicity import Family


def pair_figures(gaps: Gaps, p: Floats, family: Family, criteria: Criteria) -> Columns:
    """A pair with too few items keeps its gap and its counts, and gets no statistic."""
    tested = ~np.isnan(p)
    statistics = only(tested, gaps.statistics(p, family, criteria))
    failed = np.full(len(p), "", dtype=object)
    for lens in LENSES:
        if lens is not FIXED and lens.keys.resolved in statistics:
            fails = (statistics[lens.keys.resolved] == 0) & lens.counts(criteria.lenses, statistics.get("clusters"))
            failed[fails] += np.where(failed[fails] == "", lens.name, f",{lens.name}")
    conditions = [~tested, statistics[FIXED.keys.resolved] == 0, failed != ""]
    verdict = np.select(conditions, ["too_few_items", "unresolved", "fragile"], "resolved")
    verdicts = {"verdict": verdict, "fragile_under": np.where(verdict == "fragile", failed, np.array(None))}
    return {"n": gaps.n, "gap": gaps.gap, "reversed": gaps.gap < 0} | gaps.counts() | statistics | verdicts


def only(applies: Bools, columns: Columns) -> Columns:
    return {name: np.where(applies, column, np.nan) for name, column in columns.items()}
