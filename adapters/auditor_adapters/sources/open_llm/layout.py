"""Where a leaderboard keeps its table and its runs, and how it scores each benchmark."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from auditor_adapters.core.provenance import Provenance, Scoring
from auditor_adapters.core.source import File
from auditor_adapters.runs.run import Measure, Measured, Published

# One row of the table, by column.
Cells = Mapping[str, Any]


@dataclass(frozen=True)
class Benchmark:
    """`tasks` matches the board's task names; its one group, if it has one, is the subtask."""

    column: str
    tasks: str
    metric: str
    items: int
    scoring: Scoring = field(default_factory=Scoring)


@dataclass(frozen=True)
class Leaderboard:
    """`file_name` has the groups `task` and `time`. `load` reads a file, given its task."""

    about: Provenance
    contents: str
    details: str
    benchmarks: Mapping[str, Benchmark]
    file_name: re.Pattern[str]
    load: Callable[[File, str], Mapping[Measure, Measured]]
    # Whether the table has raw shares beside percentages that are corrected for chance.
    has_raw: bool
    # In v1's archive the column Flagged holds the opposite of its name, or is true in every row.
    trusts_flagged: bool

    def is_flagged(self, cells: Cells) -> bool:
        return "has been flagged" in str(cells.get("Model")) or (self.trusts_flagged and bool(cells.get("Flagged")))

    def columns(self, benchmark: str) -> list[str]:
        column = self.benchmarks[benchmark].column
        return [column, f"{column} Raw"] if self.has_raw else [column]

    def shown(self, cells: Cells, benchmark: str) -> Published | None:
        """A row's score before any correction for chance."""
        column = self.benchmarks[benchmark].column
        return Published.of(cells[f"{column} Raw"]) if self.has_raw else Published.of(cells[column], 100)

    def displayed(self, cells: Cells, benchmark: str) -> Published | None:
        """A row's score after the correction for chance, where the board makes one."""
        return Published.of(cells[self.benchmarks[benchmark].column], 100) if self.has_raw else None
