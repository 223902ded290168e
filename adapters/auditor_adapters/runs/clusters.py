"""Giving every item of a benchmark one cluster, where any item has one."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from auditor_adapters.core.provenance import Notice
from auditor_adapters.core.scores import Item
from auditor_adapters.core.source import Request
from auditor_adapters.runs.entrants import Entrant
from auditor_adapters.runs.faults import FaultPolicy
from auditor_adapters.support.groups import commonest
from auditor_adapters.support.names import count, listing


def as_cluster(value: Any) -> str | None:
    """NaN and a blank are how data frames write that there is none."""
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return None
    return str(value) if str(value).strip() else None


def check_clusters(entrants: Sequence[Entrant], faults: FaultPolicy) -> None:
    """Leave out those that put an item into another cluster than most do."""
    usual = _usual(entrants, lambda item: item.id)
    for entrant in entrants:
        if odd := next((item for item in entrant.items if item.cluster not in (None, usual.get(item.id))), None):
            cause = f"Item {odd.id!r} is in two clusters: {odd.cluster!r} in {entrant.files}, and {usual[odd.id]!r}."
            faults.leave_out(entrant, cause, last_resort="To do without the clusters, add --cluster-column none.")


def fill_clusters(entrants: Sequence[Entrant], key: Callable[[Item], str]) -> Iterator[Notice]:
    """An item without one takes it from another file, or stands alone. `key` says which items are one."""
    usual = _usual(entrants, key)
    lacking = [(entrant.name, key(item)) for entrant in entrants for item in entrant.items if item.cluster is None]
    if not usual or not lacking:
        return
    for entrant in entrants:
        entrant.items = [
            item if item.cluster is not None else item._replace(cluster=usual.get(key(item), f"item {key(item)}"))
            for item in entrant.items
        ]
    items = dict.fromkeys(item for _, item in lacking)
    alone = sum(item not in usual for item in items)
    outcomes = {
        count(len(items) - alone, "takes", "take") + " it from another file": len(items) - alone,
        count(alone, "is a cluster of its own", "are clusters of their own"): alone,
    }
    yield Notice(
        "missing_clusters",
        f"{entrants[0].benchmark}: {count(len(items), 'item lacks its', 'items lack their')} cluster "
        f"({listing(items, 3)}) in {listing(dict.fromkeys(name for name, _ in lacking), 3)}. "
        f"{listing(text for text, number in outcomes.items() if number)}.",
    )


def _usual(entrants: Sequence[Entrant], key: Callable[[Item], str]) -> dict[str, str]:
    return commonest((key(item), item.cluster) for one in entrants for item in one.items if item.cluster is not None)


def are_ignored(request: Request) -> bool:
    return request.columns.get("cluster", "").lower() == "none"
