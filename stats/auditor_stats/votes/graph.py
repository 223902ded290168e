"""Who has met and beaten whom, which says what the votes can rank at all."""

from dataclasses import replace

import numpy as np

from auditor_stats.base.arrays import Bools, Ints
from auditor_stats.votes.matches import TIE, Matches


def pools(matches: Matches) -> Ints:
    """Each model's pool: those that a chain of votes joins. The largest is 0."""
    met = matches.by_sides(matches.count) > 0
    return _components(met | met.T)


def circles(matches: Matches) -> Ints:
    """Each model's circle: those that chains of wins or ties join in both directions. The largest is 0.

    Between two circles all votes go one way, so that the likelihood has no finite maximum (Ford, 1957).
    """
    scored = matches.by_sides(matches.outcome) + matches.by_sides(1 - matches.outcome).T
    return _components(scored > 0)


def imagined_ties(matches: Matches) -> Matches:
    """One tie for each circle but the largest, shared among its votes with other circles. Mostly there is none."""
    circle = circles(matches)
    across = matches.take(circle[matches.a] != circle[matches.b])
    smaller = np.maximum(circle[across.a], circle[across.b])
    share = across.count / np.bincount(smaller, across.count)[smaller]
    return replace(across, outcome=np.full(len(share), TIE), count=share)


def sides_vary(matches: Matches) -> bool:
    """False where some order of the models gives every vote's sides, as sorted names or one baseline do."""
    first, left = matches.by_sides(matches.count) > 0, np.ones(matches.models, dtype=bool)
    behind = first.sum(axis=0)
    while (free := left & (behind == 0)).any():
        left &= ~free
        behind -= first[free].sum(axis=0)
    return bool(left.any())


def _components(edges: Bools) -> Ints:
    component = np.full(len(edges), -1)
    for start in range(len(edges)):
        if component[start] < 0:
            component[_reached(edges, start, component < 0) & _reached(edges.T, start, component < 0)] = start
    _, number, sizes = np.unique(component, return_inverse=True, return_counts=True)
    return np.argsort(np.argsort(-sizes, kind="stable"))[number]


def _reached(edges: Bools, start: int, allowed: Bools) -> Bools:
    reached: Bools = np.arange(len(edges)) == start
    new = reached
    while new.any():
        new = edges[new].any(axis=0) & allowed & ~reached
        reached = reached | new
    return reached
