"""The mark on a model whose items are far from its published score, and the mark's footnote.

Pages and plots are made from a copy of the result in which such a name ends in the mark, so none can forget it.
"""

from collections.abc import Collection, Sequence
from dataclasses import is_dataclass, replace
from typing import Any, TypeVar

from auditor.analyses.audit.records import BenchmarkResult, ModelResult
from auditor.analyses.audit.result import Audit
from auditor.analyses.compare.result import Comparison
from auditor_adapters.core.provenance import Check

MARK = "†"
# The fields of any result that hold models' names.
NAMES = ("model", "a", "b", "other", "contenders", "dominated_by")
Part = TypeVar("Part")
Audited = TypeVar("Audited", bound=Audit)


def marked(part: Part, far: Sequence[Check]) -> Part:
    """A part of a result, or a sequence of such, with the mark on these models. Marking twice changes nothing."""
    names = {check.model for check in far}

    def copy(value: Any, holds_names: bool = False) -> Any:
        if isinstance(value, str):
            return f"{value} {MARK}" if holds_names and value in names else value
        if isinstance(value, tuple | list):
            return tuple(copy(entry, holds_names) for entry in value)
        if not is_dataclass(value) or isinstance(value, type | Check):
            return value
        return replace(value, **{key: copy(getattr(value, key), key in NAMES) for key in value.__dataclass_fields__})

    return copy(part) if names else part


def unmarked(name: str) -> str:
    return name.removesuffix(f" {MARK}")


def marked_audit(audit: Audited) -> Audited:
    """Each ranking has its own marks."""
    far = {benchmark.benchmark: benchmark.far_from_published for benchmark in audit.benchmarks}
    if not any(far.values()):
        return audit
    return replace(
        audit,
        benchmarks=tuple(marked(benchmark, far[benchmark.benchmark]) for benchmark in audit.benchmarks),
        models=tuple(marked(model, far[model.benchmark]) for model in audit.models),
        pairs=tuple(marked(pair, far[pair.benchmark]) for pair in audit.pairs),
    )


def marked_comparison(result: Comparison) -> Comparison:
    return marked(result, result.far_from_published)


def footnotes(far: Sequence[Check], shown: Collection[str]) -> list[str]:
    names, lines = set(map(unmarked, shown)), []
    for check in far:
        if check.model in names:
            unit, digits = (100, ".1f") if max(abs(check.score), abs(check.published)) <= 1 else (1, ".4g")
            on = f" on {check.task.replace('/displayed', ', rescaled,')}" if check.task else ""
            lines.append(
                f"{MARK} {check.model}: its items{on} give {check.score * unit:{digits}}, but "
                f"{check.published * unit:{digits}} was published. It is ranked by its items."
            )
    return lines


def ranking_footnotes(benchmark: BenchmarkResult, models: Sequence[ModelResult]) -> list[str]:
    return footnotes(benchmark.far_from_published, [*(m.model for m in models), *benchmark.summary.contenders])


def comparison_footnotes(result: Comparison) -> list[str]:
    """Its levels and its Pareto front can show models that its first table does not."""
    return footnotes(result.far_from_published, [check.model for check in result.far_from_published])
