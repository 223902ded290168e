"""An order that was issued, a batch to run, and what a part of a run decides."""

import shlex
from collections.abc import Mapping
from dataclasses import dataclass

from auditor.analyses.audit.records import ClaimStatus
from auditor.model.source import Source
from auditor.output.page import Bullets, Lines, Page, Table, warnings
from auditor.output.result import Result, Rows
from auditor_adapters.core.provenance import Notice
from auditor_adapters.support.names import count, option

STATUS_WORDS = {"supported": "passed", "refuted": "failed", "undecided": "open"}


@dataclass(frozen=True)
class NextBatch:
    """`items` has each benchmark's ids, and `path` the same as CSV. `inspect` has a file for each benchmark."""

    size: int
    items: Mapping[str, tuple[str, ...]]
    path: str
    lm_eval: str | None
    inspect: Mapping[str, str]

    def page(self, which: str) -> Page:
        ways = [f"lm-evaluation-harness: add {option('--samples', self.lm_eval)}"] if self.lm_eval else []
        for name, file in self.inspect.items():
            task = f", for {name}" if len(self.items) > 1 or not file.endswith(".inspect.txt") else ""
            ways.append(f'Inspect{task}: add --sample-id "$(cat {shlex.quote(file)})"')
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
    """`items_used` is where it was decided, or else how far the new run has come. No other items could change a
    `certain` decision.
    """

    benchmark: str | None
    status: ClaimStatus
    items_used: int
    items_total: int
    certain: bool


@dataclass(frozen=True)
class Early:
    """What the start of an order decides. `items_run` also counts those after the decision or after a gap."""

    status: ClaimStatus
    items_used: int
    items_total: int
    items_run: int
    sentence: str
    caution: str
    predictors: int
    benchmarks: tuple[EarlyBenchmark, ...]
    next_batch: NextBatch | None

    def page(self) -> Page:
        page: Page = [Lines([self.sentence])]
        if self.next_batch:
            page += [*self.next_batch.page("next"), Lines(["Keep the earlier batches, and ask again."])]
        if len(self.benchmarks) > 1:
            rows = [
                [own.benchmark or "", STATUS_WORDS[own.status], f"{own.items_used:,}", f"{own.items_total:,}"]
                for own in self.benchmarks
            ]
            page.append(Table(["benchmark", "outcome", "items used", "of"], "wlrr", rows))
        return [*page, Lines([self.caution])]
