"""Columns and fields that could serve as clusters, though they are not taken for them unasked."""

import re
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any

from auditor_adapters.core.provenance import Notice
from auditor_adapters.support.names import option, plain

# Only a name can tell a subject from an answer key, which has as few values.
GROUPING = re.compile(
    r"(sub)?(topic|subject|category|domain|field|task)|discipline|area|section|subset|skill|genre|tag|group|type"
    r"|level|difficulty|language|lang|locale|source"
)
# Smaller groups are too small to test.
LEAST_MEAN_SIZE = 15


@cache
def names_a_grouping(name: str) -> bool:
    return bool(GROUPING.fullmatch(plain(name).removesuffix("_name").rpartition("_")[2]))


def divides_usefully(groups: int, items: int) -> bool:
    return 1 < groups <= items / LEAST_MEAN_SIZE


class Groupings:
    """Gathers the values of such fields, item by item."""

    def __init__(self, items: Iterable[Mapping[str, Any] | None] = ()) -> None:
        self._values: dict[str, set[str | int]] = {}
        self._items = 0
        for fields in items:
            self.add(fields)

    def add(self, fields: Mapping[str, Any] | None) -> None:
        self._items += 1
        for name, value in (fields or {}).items():
            if names_a_grouping(name) and isinstance(value, str | int):
                self._values.setdefault(name, set()).add(value)

    @property
    def names(self) -> list[str]:
        return [name for name, values in self._values.items() if divides_usefully(len(values), self._items)]


def possible_clusters(name: str) -> Notice:
    said = f"{name!r} could serve as subjects. To see which of them moved, add {option('--cluster-column', name)}."
    return Notice("possible_clusters", said)
