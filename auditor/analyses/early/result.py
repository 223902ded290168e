"""An order that was issued, a batch to run, and what a part of a run decides."""

import shlex
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from auditor.analyses.audit.records import ClaimStatus
from auditor.model.source import Source
from auditor.output.page import Bullets, Lines, Page, warnings
from auditor.output.result import Result, Rows
from auditor_adapters.core.provenance import Notice
from auditor_adapters.support.names import count, option


@dataclass(frozen=True)
class NextBatch:
    """`items` has each benchmark's ids, and `path` the same as CSV. `inspect` has a file for each benchmark."""

    size: int
    items: Mapping[str, tuple[str, ...]]
    path: str
    lm_eval: str | None
    inspect: Mapping[str, str]

    def renamed(self, name: Callable[[str], str]) -> "NextBatch":
        """With other names for its files."""
        inspect = {benchmark: name(file) for benchmark, file in self.inspect.items()}
        return replace(self, path=name(self.path), lm_eval=self.lm_eval and name(self.lm_eval), inspect=inspect)

    def page(self, which: str) -> Page:
        ways = [f"With lm-evaluation-harness, add {option('--samples', self.lm_eval)}"] if self.lm_eval else []
        for name, file in self.inspect.items():
            task = f" on {name}" if len(self.items) > 1 or not file.endswith(".inspect.txt") else ""
            ways.append(f'With Inspect{task}, add --sample-id "$(cat {shlex.quote(file)})"')
        return [
            Lines([f"Run the new model on the {which} {count(self.size, 'item')}, which {self.path} lists."]),
            Bullets(ways),
        ]


@dataclass(frozen=True)
class OrderRow:
    path: str
    items: int
    seed: int


@dataclass(frozen=True)
class Order(Result):
    """An order that was written."""

    source: Source
    path: str
    items: int
    seed: int
    next_batch: NextBatch | None
    warnings: tuple[Notice, ...]

    def page(self) -> Page:
        wrote = f"Wrote {self.path}: {count(self.items, 'item')} in random order, from seed {self.seed}."
        run = [Lines(["Run the new model on its items from the top, in batches of any size."])]
        ask = f"auditor diff OLD NEW {option('--order', self.path)} --require better"
        return [
            Lines([wrote]),
            *(self.next_batch.page("first") if self.next_batch else run),
            Lines(["Then ask whether that was enough:", ask]),
            warnings(self.warnings),
        ]

    def csv_rows(self) -> Rows:
        return Rows([OrderRow(self.path, self.items, self.seed)], OrderRow, self.warnings)


@dataclass(frozen=True)
class EarlyBenchmark:
    """`items_used` is where it was decided, or else how much of the order is run without a gap.

    It is `certain` if no scores on the other items could change it. `predictors` counts the other models that helped.
    """

    benchmark: str | None
    status: ClaimStatus
    items_used: int
    items_total: int
    certain: bool
    predictors: int


@dataclass(frozen=True)
class Early:
    """What the start of an order decides. `items_run` also counts those after the decision or after a gap."""

    status: ClaimStatus
    items_used: int
    items_total: int
    items_run: int
    caution: str
    benchmarks: tuple[EarlyBenchmark, ...]
    next_batch: NextBatch | None
