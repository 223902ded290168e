"""Two methods with a few training seeds each: how often the runs lens finds a gap, or passes a gate, in error."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from workflow_boards import Population, Random, board_of, leaders, model, neighbours, stream
from workflow_rows import MOST_FALSE, Rate, Row

from auditor.analyses.audit.claims import decide
from auditor.model.claim import Claim
from auditor.options.criteria import Criteria, Gate
from auditor.rankings.standings import rankings_of
from auditor_stats.base.arrays import Floats

Statuses = NDArray[np.str_]
WITH_LENS, WITHOUT_LENS = Criteria(), Criteria(lenses=("fixed",))
LEAD, MARGIN = 0.05, 0.01
BETTER, NOT_WORSE = Gate("better"), Gate("not-worse", MARGIN)


@dataclass(frozen=True)
class Training:
    """`chances` has each model's chance to solve each item. `spreads` are two methods' deviations over seeds."""

    name: str
    chances: Floats
    items: int
    seeds: int
    spreads: tuple[float, float]

    def runs(self, population: Population, random: Random) -> Floats:
        """A seed mends a share of all failures, or spoils a share of all successes, so its effect is 0 on average."""
        means = (population.scores @ population.chances)[:, None, None]
        chances = population.draw(self.items, random)[:, None]
        effects = random.normal(0, np.reshape(self.spreads, (2, 1, 1)), (2, self.seeds, 1))
        chances = chances + effects * np.where(effects > 0, (1 - chances) / (1 - means), chances / means)
        return (random.random(chances.shape) < chances).astype(float)

    def statuses(self, gate: Gate, lead: float, criteria: Sequence[Criteria], trials: int, random: Random) -> Statuses:
        """A row for each of the criteria, and a column for each trial."""
        claim, found = Claim.of_gate(gate, model(0), model(1), WITH_LENS.alpha), []
        for [population] in islice(cycle(neighbours([self.chances], lead)), trials):
            board = board_of([self.runs(population, random)])
            rankings, _ = rankings_of(board, WITH_LENS)
            found.append([decide(claim, rankings, board, own).result.status for own in criteria])
        return np.transpose(found)

    @property
    def setting(self) -> str:
        spreads = " and ".join(f"{100 * spread:g}" for spread in dict.fromkeys(self.spreads))
        return f"{self.name}; {self.seeds} seeds; spread {spreads}"

    def gap_rows(self, trials: int, seed: int, *, contrast: bool) -> Iterator[Row]:
        random, criteria = stream(seed, self.setting), [WITH_LENS, WITHOUT_LENS][: 1 + contrast]
        false = self.statuses(BETTER, 0, criteria, trials, random) != "undecided"
        found = self.statuses(BETTER, LEAD, criteria, -(-trials // 4), random) == "supported"
        yield Row("seeds", self.setting, Rate.of(false[0]), Rate.of(found[0]))
        if contrast:
            yield Row("seeds, no runs lens", self.setting, Rate.of(false[1]), Rate.of(found[1]), for_contrast=True)

    def gate_rows(self, trials: int, seed: int) -> Iterator[Row]:
        """The method is worse by just the margin. A gate errs on one side only, so it has half the target."""
        random, criteria = stream(seed, f"gate: {self.setting}"), [WITH_LENS, WITHOUT_LENS]
        false = self.statuses(NOT_WORSE, -MARGIN, criteria, trials, random) == "supported"
        passed = self.statuses(NOT_WORSE, LEAD - MARGIN, criteria, -(-trials // 4), random) == "supported"
        yield Row("gate", self.setting, Rate.of(false[0]), Rate.of(passed[0]), most_false=MOST_FALSE / 2)
        yield Row("gate, no runs lens", self.setting, Rate.of(false[1]), Rate.of(passed[1]), for_contrast=True)


def rows(data: Path, trials: int, seed: int) -> Iterator[Row]:
    [crux], [mmlu] = leaders(data, "cruxeval-runs"), leaders(data, "mmlu-pro")
    # MMLU-Pro has one run, so a run here tosses a coin for a tenth of its answers.
    boards = ("CRUXEval", crux, 800), ("MMLU-Pro", 0.05 + 0.9 * mmlu, 3000)
    for board in boards:
        for seeds in (2, 3, 5):
            for spreads in ((0, 0), (0.01, 0.01), (0.02, 0.02), (0.02, 0)):
                yield from Training(*board, seeds, spreads).gap_rows(trials, seed, contrast=seeds == 3)
    for seeds in (2, 3, 5):
        yield from Training(*boards[1], seeds, (0.02, 0.02)).gate_rows(trials, seed)
