"""How often `diff` raises a false alarm, on simulated runs: `python -m benchmarks.diff_error_rates [TRIALS]`."""

import sys
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from auditor.analyses.diff.differ import Differ
from auditor.loading.sides import NEW, OLD, Sides
from auditor.model.board import Benchmark, Board
from auditor.model.items import ItemScores, RunTable
from auditor.model.source import Source
from auditor.options.criteria import Criteria, DiffGate
from auditor_adapters.core.provenance import Provenance, Scoring

ACCURACY, DIFFICULTY_SD = 0.6, 1.5


class Case(NamedTuple):
    """`loss` is the true one on every item, and `margin` the gate's. The `gainers` first subjects gain 20 points.

    Each of a model's `runs` shifts its skill in all subjects by `seed_sd`, and in each by `subject_sd`, in probits.
    """

    benchmarks: int = 1
    subjects: int = 1
    items: int = 500
    loss: float = 0.0
    margin: float | None = None
    gainers: int = 0
    runs: int = 1
    seed_sd: float = 0.0
    subject_sd: float = 0.0
    lenses: tuple[str, ...] | None = None


CASES = {
    "1 benchmark of 30 items": Case(items=30),
    "1 benchmark of 500 items": Case(),
    "8 benchmarks of 200 items": Case(benchmarks=8, items=200),
    "4 benchmarks of 500 items, each worse by just the margin of 2 points": Case(4, loss=0.02, margin=0.02),
    "20 subjects of 50 items": Case(subjects=20, items=50),
    "20 subjects of 200 items, of which 5 gain": Case(subjects=20, items=200, gainers=5),
    "3 seeds, 4 benchmarks of 500 items": Case(4, runs=3, seed_sd=0.1),
    "3 seeds, 10 subjects of 200 items": Case(subjects=10, items=200, runs=3, seed_sd=0.07, subject_sd=0.1),
    "2 seeds, 10 subjects of 200 items": Case(subjects=10, items=200, runs=2, seed_sd=0.07, subject_sd=0.1),
    "5 seeds, 10 subjects of 200 items": Case(subjects=10, items=200, runs=5, seed_sd=0.07, subject_sd=0.1),
    "3 seeds, 10 subjects of 200 items, of which 2 gain": Case(
        1, 10, 200, gainers=2, runs=3, seed_sd=0.07, subject_sd=0.1
    ),
    "3 seeds, 10 subjects of 200 items, with `--lenses fixed`": Case(
        1, 10, 200, runs=3, seed_sd=0.07, subject_sd=0.1, lenses=("fixed",)
    ),
}


def simulated(case: Case, name: str, random: np.random.Generator) -> Benchmark:
    subject = np.repeat(np.arange(case.subjects), case.items)
    difficulty, tables = random.normal(0, DIFFICULTY_SD, len(subject)), {}
    spread = np.sqrt(1 + DIFFICULTY_SD**2 + case.seed_sd**2 + case.subject_sd**2)
    for model, accuracy in ((NEW, ACCURACY - case.loss + 0.2 * (subject < case.gainers)), (OLD, ACCURACY)):
        luck = random.normal(0, case.seed_sd, (case.runs, 1)) + random.normal(size=(case.runs, len(subject)))
        luck += random.normal(0, case.subject_sd, (case.runs, case.subjects))[:, subject]
        scores = (spread * ndtri(accuracy) + luck > difficulty).astype(float)
        tables[model] = RunTable(tuple(map(str, range(case.runs))), scores)
    items = ItemScores(
        models=(NEW, OLD),
        levels=(),
        ids=np.arange(len(subject)).astype(object),
        clusters=tuple(map(str, range(case.subjects))) if case.subjects > 1 else (),
        cluster_of=subject,
        values=np.array([table.scores.mean(axis=0) for table in tables.values()])[:, None],
        run_tables=tables if case.runs > 1 else {},
    )
    return Benchmark.of(name, items, Scoring(), (0.0, 1.0))


class Rates(NamedTuple):
    """The shares of diffs that fail --fail-if worse and that list a subject wrongly, and of gains, those listed."""

    failed: float
    listed_wrongly: float
    found: float


def rates(case: Case, trials: int, seed: int = 0) -> Rates:
    random, source = np.random.default_rng(seed), Source.of(Provenance("table"), "simulated", "dataframe")
    criteria, gate, outcomes = Criteria.of({"lenses": case.lenses}), DiffGate("worse", None, case.margin), []
    for _ in range(trials):
        board = Board(source, tuple(simulated(case, str(b), random) for b in range(case.benchmarks)), "pairwise", ())
        result = Differ(Sides(board, OLD, NEW, (OLD, NEW), ("table", "table")), criteria).diff(gate)
        gained = [int(row.cluster or 0) < case.gainers for row in result.clusters if row.outcome != "too_close"]
        outcomes.append((not result.checked_gate.passed, not all(gained), sum(gained) / max(case.gainers, 1)))
    return Rates(*np.mean(outcomes, axis=0).tolist())


def row(title: str, trials: int) -> str:
    case = CASES[title]
    shown = zip(rates(case, trials), (True, case.subjects > 1, case.gainers), strict=True)
    return f"| {title} | {' | '.join(f'{rate:.1%}' if applies else '' for rate, applies in shown)} |"


if __name__ == "__main__":
    print("| Simulated runs | Gate fails | A subject listed wrongly | Gains found |\n|---|--:|--:|--:|")
    for title in CASES:
        print(row(title, int(sys.argv[1]) if sys.argv[1:] else 1000), flush=True)
