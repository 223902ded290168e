"""Real boards as populations with a known truth, and their samples as the boards that the product audits."""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from workflow_rows import tilted

from auditor.model.board import Benchmark, Board
from auditor.model.items import ItemScores, RunTable
from auditor.model.source import Source
from auditor_adapters.core.provenance import Provenance, Scoring
from auditor_stats.base.arrays import Floats

Random = np.random.Generator
SOURCE = Source.of(Provenance("table"), "simulation", "dataframe")
PAIRS = 10


def stream(seed: int, name: str) -> Random:
    """Each simulation has its own, so it gives the same figures whichever others are run."""
    return np.random.default_rng([seed, zlib.crc32(name.encode())])


def leaders(data: Path, *names: str, column: str = "score") -> list[Floats]:
    """Each benchmark's models x items, best overall first, without copies and models that lack an item."""
    tables = [
        pd.read_parquet(data / f"{name}.parquet").groupby(["model", "item"])[column].mean().unstack().dropna()
        for name in names
    ]
    joined = pd.concat(tables, axis=1, join="inner").drop_duplicates().index
    order = sum(table.loc[joined].mean(axis=1) for table in tables).sort_values(ascending=False, kind="stable").index
    return [table.loc[order].to_numpy(float) for table in tables]


@dataclass(frozen=True)
class Population:
    """Models x items, and each item's chance to be drawn."""

    scores: Floats
    chances: Floats

    @classmethod
    def of(cls, scores: Floats, leads: Floats | float) -> "Population":
        """The first model leads each other by exactly this much."""
        return cls(scores, tilted(scores[0] - scores[1:], leads))

    def draw(self, items: int, random: Random) -> Floats:
        return self.scores[:, random.choice(len(self.chances), items, p=self.chances)]


def neighbours(benchmarks: Sequence[Floats], lead: float) -> list[list[Population]]:
    """The top pairs, each with a population for each benchmark. Their gaps differ as they really do, around `lead`."""
    pairs = []
    for first in range(min(PAIRS, len(benchmarks[0]) - 1)):
        parts = [scores[first : first + 2] for scores in benchmarks]
        gaps = np.array([np.mean(a - b) for a, b in parts])
        pairs.append(list(map(Population.of, parts, gaps - gaps.mean() + lead)))
    return pairs


def model(number: int) -> str:
    return f"m{number:03}"


def board_of(benchmarks: Sequence[Floats]) -> Board:
    """Each benchmark is models x items, or models x runs x items."""
    parts = (_benchmark(f"b{number}", scores) for number, scores in enumerate(benchmarks))
    return Board(SOURCE, tuple(parts), "pairwise", ())


def _benchmark(name: str, scores: Floats) -> Benchmark:
    models, items = tuple(map(model, range(len(scores)))), scores.shape[-1]
    extremes = float(np.nanmin(scores)), float(np.nanmax(scores))
    tables: Mapping[str, RunTable] = {}
    if scores.ndim == 3:
        runs = tuple(map(str, range(scores.shape[1])))
        tables = {own: RunTable(runs, table) for own, table in zip(models, scores, strict=True)}
        scores = scores.mean(axis=1)
    ids, cluster_of = np.arange(items).astype(object), np.zeros(items, dtype=int)
    item_scores = ItemScores(models, (), ids, (), cluster_of, scores[:, None], run_tables=tables)
    return Benchmark.of(name, item_scores, Scoring(), extremes)
