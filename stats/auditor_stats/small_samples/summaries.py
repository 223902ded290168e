"""What intervals and tests need to know about a mean, with or without a judge."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields

import numpy as np

from auditor_stats.base.arrays import Floats, Ints, batches, divide
from auditor_stats.base.rounding import centred, item_differences

# Blocks that stay in the processor's cache take a third of the time of larger ones.
CACHED_CELLS = 1 << 16


@dataclass(frozen=True)
class Summary:
    """Means, a row each.

    Of `n` items, `n_labels` have a trusted score: a human label, or without a judge the score itself. `sd` is the
    spread of those, and `ties` the share that are zero. `variance` and `third` are the second and third
    cumulants of the mean. `weight` is the judge's λ, `correlation` its ρ with the labels, and `guard` the squared
    size of the unseen error that `variance` allows for.
    """

    n: Floats
    n_labels: Floats
    mean: Floats
    variance: Floats
    third: Floats
    sd: Floats
    ties: Floats
    weight: Floats
    correlation: Floats
    guard: Floats

    @property
    def df(self) -> Floats:
        return np.where(np.isnan(self.mean), np.nan, self.n_labels - 1)

    def take(self, rows: Ints) -> "Summary":
        return Summary(**{field.name: getattr(self, field.name)[rows] for field in fields(Summary)})

    @classmethod
    def joined(cls, parts: Sequence["Summary"]) -> "Summary":
        return cls(*(np.concatenate([[], *(getattr(part, field.name) for part in parts)]) for field in fields(cls)))


def pair_differences(a: Ints, b: Ints, *tables: Floats) -> Iterator[list[Floats]]:
    """Each models x items table's rows a − b, a block of pairs at a time."""
    for rows in batches(len(a), tables[0].shape[1], CACHED_CELLS):
        yield [item_differences(table[a[rows]], table[b[rows]]) for table in tables]


def correlation(first: Floats, second: Floats) -> Floats:
    """Pearson's ρ of each row, from deviations. NaN where either side is constant."""
    spread = np.sqrt((first**2).sum(axis=-1) * (second**2).sum(axis=-1))
    return np.clip(divide((first * second).sum(axis=-1), spread), -1, 1)


def summarise(values: Floats) -> Summary:
    """The plain mean of each row."""
    n, mean, deviations = centred(values)
    squares = deviations**2
    spread = divide(squares.sum(axis=1), np.maximum(n - 1, 0))
    return Summary(
        n=n,
        n_labels=n,
        mean=mean,
        variance=divide(spread, n),
        third=divide((squares * deviations).sum(axis=1), n**3),
        sd=np.sqrt(spread),
        ties=divide((values == 0).sum(axis=1), n),
        weight=np.zeros_like(n),
        correlation=np.full_like(n, np.nan),
        guard=np.zeros_like(n),
    )
