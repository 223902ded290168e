"""Results in Python: their figures, and their pages in a notebook."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from auditor.analyses.audit.result import Audit
from auditor.analyses.compare.page import compare_units
from auditor.analyses.compare.result import Comparison
from auditor.analyses.judge.results import Alignment
from auditor.analyses.marks import comparison_footnotes, marked_audit, marked_comparison, ranking_footnotes
from auditor.analyses.plan.result import Plan
from auditor.errors import InputError, OptionError
from auditor.options.values import one_of
from auditor.output.result import Result
from auditor.workflows.watch.results import History
from auditor_adapters.support.names import suggest

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def figure_of(result: Result, kind: str | None, benchmark: str | None) -> "Figure":
    from auditor.output import plots

    drawings: dict[str, Callable[[], Figure]] = {}
    if isinstance(result, Audit):
        drawings = _of_audit(marked_audit(result), benchmark)
    elif isinstance(result, Comparison):
        bands, units, notes = marked_comparison(result).bands, compare_units(result), comparison_footnotes(result)
        drawings["scores"] = lambda: plots.footnoted(plots.gradient(bands, units, pairs=False), notes)
        drawings["gaps"] = lambda: plots.footnoted(plots.gradient(bands, units, pairs=True), notes)
    elif isinstance(result, Alignment):
        drawings["bias"] = lambda: plots.bias(result)
    elif isinstance(result, Plan):
        drawings["power"] = lambda: plots.planned_power(result)
    elif isinstance(result, History):
        # The latest snapshot's first ranking leads, as it does in an audit.
        latest_first = sorted(result.pairs, key=lambda pair: -pair.snapshot)
        chosen = _chosen(benchmark, [pair.benchmark for pair in latest_first]) if result.pairs else None
        drawings["history"] = lambda: plots.over_time(result, chosen)
    if not drawings:
        raise OptionError(f"A {type(result).__name__} has nothing to plot.")
    return drawings[one_of("kind", kind or next(iter(drawings)), list(drawings))]()


def _chosen(benchmark: str | None, known: Sequence[str | None]) -> str | None:
    if benchmark is None:
        return known[0]
    if benchmark not in known:
        raise InputError(f"There is no benchmark {benchmark!r}. {suggest(benchmark, {name for name in known if name})}")
    return benchmark


def _of_audit(audit: Audit, benchmark: str | None) -> dict[str, Callable[[], "Figure"]]:
    from auditor.output import plots

    parts = {part.benchmark: part for part in audit.benchmarks}
    part = parts[_chosen(benchmark, list(parts))]
    models = [model for model in audit.models if model.benchmark == part.benchmark]
    pairs, units, settings = [p for p in audit.pairs if p.benchmark == part.benchmark], part.units, audit.settings
    notes, by_ranks = ranking_footnotes(part, models), {(pair.rank_a, pair.rank_b): pair for pair in pairs}
    return {
        "leaderboard": lambda: plots.footnoted(plots.leaderboard(models, units, settings.alpha), notes),
        "gaps": lambda: plots.footnoted(plots.gaps(pairs, units, settings.alpha), notes),
        "map": lambda: plots.footnoted(plots.resolution_map(models, by_ranks), notes),
        "curve": lambda: plots.resolution_curve(pairs, units, settings.power),
    }
