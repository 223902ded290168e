"""A claim that is checked again whenever its board grows: how often it is ever decided in error."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path

import numpy as np
from workflow_boards import Population, Random, board_of, leaders, model, neighbours, stream
from workflow_rows import Rate, Row

from auditor.analyses.audit.claims import decide
from auditor.model.claim import Claim, ClaimTest, Look
from auditor.model.source import OVERALL
from auditor.options.criteria import Criteria
from auditor.rankings.standings import rankings_of
from auditor_stats.base.arrays import Floats, Ints

CRITERIA = Criteria()
LOOKS = 10


@dataclass(frozen=True)
class Growth:
    """`sizes` has a row for each look and a column for each benchmark. `lead` is the gap at which power is measured."""

    name: str
    benchmarks: Sequence[Floats]
    sizes: Ints
    lead: float
    tests: Sequence[ClaimTest] = ("spending", "fixed")

    def first_decisions(self, pair: Sequence[Population], random: Random) -> list[tuple[str, int]]:
        """For each test, the status and the number of the first look that decides the claim."""
        drawn = [part.draw(items, random) for part, items in zip(pair, self.sizes[-1], strict=True)]
        decided, looks = dict.fromkeys(self.tests, ("undecided", 0)), list[Look]()
        for number, sizes in enumerate(self.sizes, 1):
            if not (still_open := [test for test in self.tests if decided[test][0] == "undecided"]):
                break
            board = board_of([scores[:, :items] for scores, items in zip(drawn, sizes, strict=True)])
            rankings, _ = rankings_of(board, CRITERIA)
            for test in still_open:
                claim = Claim(model(0), "beats", model(1), 0.0, OVERALL if pair[1:] else None, test, CRITERIA.alpha)
                result, _, new_looks = decide(claim, rankings, board, CRITERIA, looks)
                decided[test] = result.status, number
                looks += new_looks
        return list(decided.values())

    def rows(self, trials: int, seed: int) -> Iterator[Row]:
        random, totals = stream(seed, self.name), self.sizes.sum(axis=1)
        tied, ahead = (
            [self.first_decisions(pair, random) for pair in islice(cycle(neighbours(self.benchmarks, lead)), count)]
            for lead, count in ((0.0, trials), (self.lead, -(-trials // 4)))
        )
        for place, test in enumerate(self.tests):
            yield Row(
                f"claim, {test}",
                f"{self.name}; {totals[0]:,} to {totals[-1]:,} items",
                Rate.of([trial[place][0] != "undecided" for trial in tied]),
                Rate.of([trial[place][0] == "supported" for trial in ahead]),
                f"{np.mean([trial[place] == ('supported', 1) for trial in ahead]):.0%} at the first look",
                for_contrast=test == "fixed",
            )


def steadily(first: int, looks: int = LOOKS) -> Ints:
    """One benchmark, which grows by a quarter."""
    return np.rint(first * 1.25 ** np.arange(looks))[:, None].astype(int)


def in_turn(first: Sequence[int], looks: int = LOOKS) -> Ints:
    """Several benchmarks, which take turns to double."""
    doublings = (np.arange(looks)[:, None] + np.arange(len(first))[::-1]) // len(first)
    return np.array(first) * 2**doublings


def rows(data: Path, trials: int, seed: int) -> Iterator[Row]:
    open_llm = leaders(data, "open-llm-musr", "open-llm-ifeval", "open-llm-math-hard")
    for growth in (
        Growth("SWE-bench", leaders(data, "swe-bench-verified"), steadily(200), 0.03, ("spending", "anytime", "fixed")),
        Growth("WMT23, unbounded", leaders(data, "judge-wmt23-zhen", column="human"), steadily(50), 1.0),
        Growth("Open LLM, `overall`", open_llm, in_turn([100, 50, 200]), 0.02),
    ):
        yield from growth.rows(trials, seed)
