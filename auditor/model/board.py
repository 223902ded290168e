"""A board, ready to audit: its benchmarks as tallies, and where it came from."""

from dataclasses import dataclass, replace

import numpy as np

from auditor.errors import InputError
from auditor.model.source import Source
from auditor.options.read import Missing, ReadOptions
from auditor_adapters.core.provenance import UNNAMED, Notice, Scoring
from auditor_adapters.support.names import suggest
from auditor_stats.base.arrays import Floats, Ints
from auditor_stats.paired.tally import Tally

UNIT_RANGE = (0.0, 1.0)


@dataclass(frozen=True)
class Benchmark:
    """Models are in the order of their names' code points. Without clusters, `cluster_sizes` has one entry.

    `extremes` are the lowest and highest score seen. `run_noise` is each model's mean v/k in each cluster,
    where items were run more than once.
    """

    name: str
    models: tuple[str, ...]
    clusters: tuple[str, ...]
    cluster_sizes: Ints
    extremes: tuple[float, float]
    scoring: Scoring
    tally: Tally
    run_noise: Floats | None
    # The judge's scores and the human labels, as models x items.
    judged: tuple[Floats, Floats] | None = None

    @property
    def items(self) -> int:
        return int(self.cluster_sizes.sum())

    @property
    def range(self) -> tuple[float, float] | None:
        return known_range(self.scoring, self.extremes)

    @property
    def macro(self) -> bool:
        return self.scoring.average == "macro" and len(self.clusters) > 1

    @property
    def binary(self) -> bool:
        """Within [0, 1], Σx equals Σx² only if every score is 0 or 1."""
        own = self.tally.model_sums()
        return self.range == UNIT_RANGE and np.array_equal(own.total, own.squares)


@dataclass(frozen=True)
class Board:
    source: Source
    benchmarks: tuple[Benchmark, ...]
    missing: Missing
    notices: tuple[Notice, ...]
    unread: tuple[str, ...] = ()

    @property
    def models(self) -> list[str]:
        return sorted({model for benchmark in self.benchmarks for model in benchmark.models})

    @property
    def items(self) -> int:
        return sum(benchmark.items for benchmark in self.benchmarks)

    def described(self, title: str | None, credit: str | None, cluster_noun: str | None) -> "Board":
        source = replace(self.source, title=title or self.source.title, credit=credit or self.source.credit)
        benchmarks = tuple(
            replace(b, scoring=replace(b.scoring, cluster_noun=cluster_noun or b.scoring.cluster_noun))
            for b in self.benchmarks
        )
        return replace(self, source=source, benchmarks=benchmarks)


def known_range(scoring: Scoring, extremes: tuple[float, float]) -> tuple[float, float] | None:
    """The declared range, else [0, 1] if every score lies in it. The extremes themselves are never taken."""
    return scoring.range or (UNIT_RANGE if extremes[0] >= 0 and extremes[1] <= 1 else None)


def chosen_scoring(name: str, default: Scoring, reading: ReadOptions) -> Scoring:
    """A benchmark's own rules, with what the options override."""
    direction = reading.lower_is_better
    return replace(
        default,
        average=reading.average or default.average,
        range=reading.range or default.range,
        lower_is_better=default.lower_is_better if direction is None else direction,
        chance=reading.chance.get(name, reading.chance.get("", default.chance)),
    )


def check_scoring(where: str, name: str, scoring: Scoring, extremes: tuple[float, float]) -> None:
    place = where if name == UNNAMED else f"{where}, benchmark {name!r}"
    if scoring.range and not scoring.range[0] <= extremes[0] <= extremes[1] <= scoring.range[1]:
        raise InputError(
            f"{place}: the scores or labels run from {extremes[0]:g} to {extremes[1]:g}, outside the range "
            f"{scoring.range[0]:g} to {scoring.range[1]:g}. Correct them, or --range."
        )
    shares = scoring.weighted or known_range(scoring, extremes) == UNIT_RANGE
    if scoring.chance and (scoring.lower_is_better or not shares):
        raise InputError(f"{place}: --chance needs scores from 0 to 1, where higher is better.")


def check_named(option: str, named: list[str], known: list[str], kind: str) -> None:
    """Refuse an option that names something the board lacks, since it would do nothing in silence."""
    for name in named:
        if name and name not in known:
            raise InputError(f"{option}: there is no {kind} {name!r}. {suggest(name, [k for k in known if k])}")
