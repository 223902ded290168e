"""Many models that are tied for best: how often the best set leaves out a given one."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from workflow_boards import Population, board_of, leaders, model, stream
from workflow_rows import Rate, Row

from auditor.analyses.audit.auditor import Auditor
from auditor.options.criteria import Criteria
from auditor.options.read import ReadOptions
from auditor_stats.base.arrays import Floats

MOST_LEFT_OUT = 0.07
BEHIND = 0.05


@dataclass(frozen=True)
class Tie:
    """The last model is `BEHIND` the others, which tie. Each score is missing with the chance `missing`."""

    name: str
    scores: Floats
    missing: float = 0.0

    def rows(self, trials: int, seed: int, alpha: float = 0.05) -> Iterator[Row]:
        random, (models, items) = stream(seed, self.name), self.scores.shape
        population, tied = Population.of(self.scores, np.append(np.zeros(models - 2), BEHIND)), models - 1
        criteria, reading, left_out = Criteria(alpha=alpha, top=2), ReadOptions(), []
        for _ in range(trials):
            scores = np.where(random.random((models, items)) < self.missing, np.nan, population.draw(items, random))
            best_set = Auditor(board_of([scores]), criteria).audit(reading).summary.best_set
            left_out.append([model(number) not in best_set for number in range(models)])
        best, behind = np.array(left_out)[:, :tied], np.array(left_out)[:, tied]
        # One model a trial keeps the outcomes independent.
        given = best[np.arange(trials), np.arange(trials) % tied]
        setting, remark = f"{self.name}; top {tied} tied", f"{best.mean(axis=0).max():.1%} for the unluckiest model"
        yield Row("best set", setting, Rate.of(given), Rate.of(behind), remark, most_false=MOST_LEFT_OUT)
        yield Row("best set, read as all tied models", setting, Rate.of(best.any(axis=1)), for_contrast=True)


def rows(data: Path, trials: int, seed: int) -> Iterator[Row]:
    [swe], [musr], [code] = (leaders(data, name) for name in ("swe-bench-verified", "open-llm-musr", "livecodebench"))
    for tie in (
        Tie("SWE-bench", swe[:16]),
        Tie("MuSR", musr[:41]),
        Tie("LiveCodeBench, a fifth missing", code[:11], 0.2),
    ):
        yield from tie.rows(trials, seed)
