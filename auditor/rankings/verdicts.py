"""Every figure of some pairs, with the call and the verdict that follow from their lenses, for any kind of ranking."""

import numpy as np
from numpy.typing import NDArray

from auditor.options.criteria import Criteria
from auditor.output.columns import Columns
from auditor.rankings.calls import ELSEWHERE
from auditor.rankings.lenses import FIXED, LENSES, MULTIPLICITY
from auditor.rankings.protocol import Gaps
from auditor_stats.base.arrays import Bools, Floats
from auditor_stats.corrections.multiplicity import Family


def pair_figures(gaps: Gaps, p: Floats, family: Family, criteria: Criteria, *, calls_only: bool = False) -> Columns:
    """A pair with too few items keeps its gap and its counts, and gets no statistic.

    `calls_only` leaves out the anytime lens, and so the verdict.
    """
    tested = ~np.isnan(p)
    anytime = {} if calls_only else gaps.anytime_lens(criteria)
    statistics = only(tested, gaps.statistics(p, family, criteria) | anytime)
    failed, varies = np.full(len(p), "", dtype=object), np.zeros(len(p), dtype=bool)
    for lens in LENSES:
        if lens is not FIXED and lens.keys.resolved in statistics:
            fails = (statistics[lens.keys.resolved] == 0) & lens.counts(criteria.lenses, statistics.get("clusters"))
            failed[fails] += np.where(failed[fails] == "", lens.name, f",{lens.name}")
            varies |= fails & (lens in ELSEWHERE)
    conditions = [~tested, statistics[FIXED.keys.resolved] == 0, failed != ""]
    verdict = np.select(conditions, ["too_few_items", "unresolved", "fragile"], "resolved")
    differs = statistics[MULTIPLICITY.keys.evidence] <= criteria.alpha
    verdicts: Columns = {"call": calls(tested, differs, statistics[MULTIPLICITY.keys.resolved] == 1, varies)}
    if not calls_only:
        verdicts |= {"verdict": verdict, "fragile_under": np.where(verdict == "fragile", failed, np.array(None))}
    return {"n": gaps.n, "gap": gaps.gap, "reversed": gaps.gap < 0} | gaps.counts() | statistics | verdicts


def shared_by_both(worst: Columns, best: Columns) -> Columns:
    """The figures of the worst case, with the call and the verdict only where the best case has the same."""
    shared = {
        name: np.where(worst[name] == best[name], worst[name], "depends") for name in {"call", "verdict"} & worst.keys()
    }
    if "verdict" in shared:
        shared["fragile_under"] = np.where(shared["verdict"] == "fragile", worst["fragile_under"], np.array(None))
    return worst | shared


def calls(tested: Bools, differs: Bools, resolved: Bools, varies: Bools) -> NDArray[np.str_]:
    """`resolved` is by the multiplicity lens, and `varies` by those that ask about other clusters or runs."""
    cases = {"too_few_items": ~tested, "too_close": ~differs, "narrow": ~resolved, "real_here": varies}
    return np.select(list(cases.values()), list(cases), "real")


def only(applies: Bools, columns: Columns) -> Columns:
    return {name: np.where(applies, column, np.nan) for name, column in columns.items()}
