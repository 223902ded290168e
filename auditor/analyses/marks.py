"""The mark on a model whose items are far from its published score, and the mark's footnote.

Pages and charts are made from a copy of the rows in which such a name ends in the mark, so none can forget it.
"""

from collections.abc import Collection, Sequence
from dataclasses import is_dataclass, replace
from typing import Any, TypeVar

from auditor_adapters.core.provenance import Check

MARK = "†"
# The fields of any result that hold models' names.
NAMES = ("model", "a", "b", "other", "rival", "contenders", "best_set", "dominated_by")
Part = TypeVar("Part")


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


def footnotes(far: Sequence[Check], shown: Collection[str] | None = None) -> list[str]:
    """For the models `shown`, by their own names, or else for all."""
    lines = []
    for check in far:
        if shown is None or check.model in shown:
            unit, digits = (100, ".1f") if max(abs(check.score), abs(check.published)) <= 1 else (1, ".4g")
            on = f" on {check.task.replace('/displayed', ', rescaled,')}" if check.task else ""
            lines.append(
                f"{MARK} {check.model}: its items{on} give {check.score * unit:{digits}}, but "
                f"{check.published * unit:{digits}} was published. It is ranked by its items."
            )
    return lines
