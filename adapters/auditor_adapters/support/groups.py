"""Groups and majorities of things that are in no order, which `itertools.groupby` cannot give."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

Thing = TypeVar("Thing")
Key = TypeVar("Key", bound=Hashable)


def grouped(things: Iterable[Thing], key: Callable[[Thing], Key]) -> dict[Key, list[Thing]]:
    groups: dict[Key, list[Thing]] = {}
    for thing in things:
        groups.setdefault(key(thing), []).append(thing)
    return groups


def commonest(pairs: Iterable[tuple[Key, Thing]]) -> dict[Key, Thing]:
    """The value that each key has most often. Of equally common ones, the first counts."""
    return dict(pair for pair, _ in reversed(Counter(pairs).most_common()))
