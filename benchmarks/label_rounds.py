"""Label, look, label again: the false findings and the power of the whole loop, on real judges and real labels.

Each trial draws a board from a judged set, hides its labels, and reveals as many as each audit's next step asks for.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

import duckdb
import numpy as np
from workflow_rows import Rate, Row, tilted

from auditor.analyses.audit.auditor import Auditor
from auditor.analyses.audit.result import Audit
from auditor.loading.rounds import rounds_of
from auditor.model.board import Benchmark, Board
from auditor.model.items import ItemScores
from auditor.model.source import Source
from auditor.options.criteria import Criteria
from auditor.options.read import ReadOptions
from auditor_adapters.core.provenance import Provenance, Scoring
from auditor_stats.base.arrays import Floats

Random = np.random.Generator
LONG, SHORT = (30, 60, 120, 240), (30, 50, 70, 90)
# The name, the file, the judge's column, the range and the plan.
SETS = (
    ("nq301, GPT-4", "nq301", "score", None, LONG),
    ("nq301, exact match", "nq301", "exact_match", None, LONG),
    ("WMT23", "wmt23-zhen", "score", None, LONG),
    ("SummEval", "summeval-coherence", "score", (1, 5), SHORT),
    ("HANNA", "hanna-coherence", "score", (1, 5), SHORT),
)
# The true gap under which power is measured, in standard deviations of the human differences.
EFFECT = 0.25
UNPLANNED_STEP = 20
CRITERIA = Criteria(pairs="all")


@dataclass(frozen=True)
class JudgedSet:
    """Models x items, with every label known."""

    judge: Floats
    human: Floats
    range: tuple[float, float] | None = None

    @classmethod
    def read(cls, path: Path, column: str, declared: tuple[float, float] | None) -> "JudgedSet":
        with duckdb.connect() as connection:
            query = f"select model, {column}::double as judge, human::double as human from read_parquet(?)"
            found = connection.execute(f"{query} order by model, item", [str(path)]).fetchnumpy()
        shape = len(set(found["model"])), -1
        return cls(np.reshape(found["judge"], shape), np.reshape(found["human"], shape), declared)

    def draw(self, random: Random, models: int = 2, effect: float = 0.0) -> "JudgedSet":
        """Models that are close in rank, on items drawn so that the first leads the others by exactly `effect`."""
        order, span = np.argsort(self.human.mean(axis=1)), models + 1
        while True:
            start = random.integers(len(order) - span + 1)
            chosen = random.choice(order[start : start + span], models, replace=False)
            # The tilt needs items that go each way.
            wins = [self.human[a] - self.human[b] for a, b in combinations(chosen, 2)]
            if min(min((gaps > 0).sum(), (gaps < 0).sum()) for gaps in wins) >= 5:
                break
        gaps = self.human[chosen[0]] - self.human[chosen[1:]]
        items = random.choice(gaps.shape[1], gaps.shape[1], p=tilted(gaps, effect * gaps.std(axis=1)))
        return JudgedSet(self.judge[np.ix_(chosen, items)], self.human[np.ix_(chosen, items)], self.range)

    def audit(self, labelled: int, plan: tuple[int, ...]) -> Audit:
        """With labels on the first items, which are a random few."""
        models, size = self.judge.shape
        human = np.where(np.arange(size) < labelled, self.human, np.nan)
        names, ids = tuple(f"m{i}" for i in range(models)), np.arange(size).astype(str).astype(object)
        items = ItemScores(names, (), ids, (), np.zeros(size, dtype=int), self.judge[:, None], human=human[:, None])
        extremes = float(np.min([self.judge, self.human])), float(np.max([self.judge, self.human]))
        benchmarks = (Benchmark.of("", items, Scoring(range=self.range), extremes),)
        about = Provenance("table", rounds=plan)
        source, rounds = Source.of(about, "trial", "dataframe"), rounds_of(benchmarks, about)
        return Auditor(Board(source, benchmarks, "pairwise", (), rounds=rounds), CRITERIA).audit(ReadOptions())


def planned_loop(board: JudgedSet, plan: tuple[int, ...]) -> Iterator[Audit]:
    """Every audit of someone who does as each one says."""
    labelled, more = 0, plan[0]
    while more:
        labelled += more
        yield (audit := board.audit(labelled, plan))
        more = audit.labelling.more if audit.labelling else 0


def unplanned_loop(board: JudgedSet, plan: tuple[int, ...]) -> Iterator[Audit]:
    """The same budget in small steps, with each look tested as if it were the only one."""
    return (board.audit(labelled, ()) for labelled in range(plan[0], plan[-1] + 1, UNPLANNED_STEP))


def winners(audit: Audit) -> list[str]:
    found = (pair for pair in audit.pairs if pair.p_adjusted is not None and pair.p_adjusted <= CRITERIA.alpha)
    return [pair.b if pair.reversed else pair.a for pair in found]


Loop = Callable[[JudgedSet, tuple[int, ...]], Iterator[Audit]]


def false_findings(
    of: JudgedSet, plan: tuple[int, ...], loop: Loop, trials: int, random: Random, models: int = 2
) -> Rate:
    """The share of loops in which any look finds any pair of tied models to differ."""
    return Rate.of([any(map(winners, loop(of.draw(random, models), plan))) for _ in range(trials)])


def power(of: JudgedSet, plan: tuple[int, ...], trials: int, random: Random) -> tuple[Rate, float]:
    """The share of planned loops that end by finding the better model, and the items that they label on average."""
    ends = [list(planned_loop(of.draw(random, effect=EFFECT), plan))[-1] for _ in range(trials)]
    labelled = np.mean([end.pairs[0].n_labels or 0 for end in ends])
    return Rate.of([winners(end) == ["m0"] for end in ends]), float(labelled)


def rows(data: Path, trials: int, seed: int) -> list[Row]:
    random, found = np.random.default_rng(seed), []
    sets = [JudgedSet.read(data / f"judge-{file}.parquet", column, declared) for _, file, column, declared, _ in SETS]
    for judged, (name, *_, plan) in zip(sets, SETS, strict=True):
        false, (finds, labelled) = (
            false_findings(judged, plan, planned_loop, trials, random),
            power(judged, plan, trials, random),
        )
        remark = f"a gap of {EFFECT} sd, with {labelled:.0f} items labelled on average"
        found.append(Row(f"label rounds at {', '.join(map(str, plan))}", name, false, finds, remark))
    five = false_findings(sets[0], LONG, planned_loop, trials, random, models=5)
    found.append(Row(found[0].workflow, f"{SETS[0][0]}; five tied models", five))
    unplanned = false_findings(sets[0], LONG, unplanned_loop, trials, random)
    workflow = f"{LONG[0]} labels, then {UNPLANNED_STEP} more at a time, with no plan"
    return [*found, Row(workflow, SETS[0][0], unplanned, remark="11 looks", for_contrast=True)]
