"""A benchmark as lines, which are its models and its items, and the 0/1 core that most of them may form."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from auditor.loading.rows import ScoreRows
from auditor_adapters.core.scores import Scores
from auditor_stats.base.arrays import Bools, Floats, Ints, divide

Kind = Literal["model", "item"]


def is_graded(values: Floats) -> Bools:
    """Which values are neither 0, 1 nor blank."""
    return np.asarray((values != 0) & (values != 1) & ~np.isnan(values))


@dataclass(frozen=True)
class Lines:
    """The models or the items, each a row of `values`. `order` is theirs in the files, where those have one.

    `odd` marks the lines outside the 0/1 core, and is None where there is no such core.
    """

    kind: Kind
    names: list[str]
    values: Floats
    order: Ints | None
    odd: Bools | None

    def named(self, chosen: Ints | list[int]) -> list[str]:
        return [self.names[i] for i in chosen]


@dataclass(frozen=True)
class Grid:
    """`means` is models x items. `telling` is the same, but of an item's runs it has one that is not 0/1, if any is."""

    scores: Scores
    benchmark: str
    rows: ScoreRows
    means: Floats
    telling: Floats

    @classmethod
    def of(cls, scores: Scores, benchmark: str, rows: ScoreRows) -> "Grid":
        size, scored = rows.shape[0] * rows.shape[1], ~np.isnan(rows.score)
        telling = np.full(size, np.nan)
        if rows.run is None and rows.level is None:
            telling[rows.cell] = rows.score
            return cls(scores, benchmark, rows, telling.reshape(rows.shape), telling.reshape(rows.shape))
        for chosen in (scored, is_graded(rows.score), (rows.score < 0) | (rows.score > 1)):
            telling[rows.cell[chosen]] = rows.score[chosen]
        cell = rows.cell[scored]
        means = divide(np.bincount(cell, rows.score[scored], size), np.bincount(cell, minlength=size))
        return cls(scores, benchmark, rows, means.reshape(rows.shape), telling.reshape(rows.shape))

    @cached_property
    def lines(self) -> tuple[Lines, Lines]:
        """The models, and the items."""
        odd_models, odd_items = _outside_core(self.telling) or (None, None)
        return self._lines("model", self.means, odd_models), self._lines("item", self.means.T, odd_items)

    def _lines(self, kind: Kind, values: Floats, odd: Bools | None) -> Lines:
        names = self.rows.models if kind == "model" else self.rows.items
        return Lines(kind, list(names), values, self.rows.order(kind), odd)


def _outside_core(values: Floats) -> tuple[Bools, Bools] | None:
    """The fewest models and items without which every value is 0 or 1, if most lines and both values are left.

    A total row spoils every column, so the lines of one kind that are mostly not 0/1 are set aside first.
    """
    graded, known = is_graded(values), ~np.isnan(values)
    covers = [_cover(graded, known), _cover(graded.T, known.T)[::-1]]
    # With two models, one of them on another scale is half of them.
    fitting = [(m, i) for m, i in covers if 2 * m.sum() <= len(m) and 2 * i.sum() < len(i)]
    for models, items in sorted(fitting, key=lambda cover: cover[0].sum() + cover[1].sum()):
        if all((values == value)[np.ix_(~models, ~items)].any() for value in (0, 1)):
            return models, items
    return None


def _cover(graded: Bools, known: Bools) -> tuple[Bools, Bools]:
    aside = 2 * graded.sum(axis=0) > known.sum(axis=0)
    rows = graded[:, ~aside].any(axis=1)
    return np.asarray(rows), np.asarray(graded[~rows].any(axis=0))
