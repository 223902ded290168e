"""The items that stopping early saves on real boards, and how often it is wrong at the exact boundary.

Exits with 1 if a target is missed.
"""

import sys
from dataclasses import dataclass
from itertools import pairwise, permutations

import numpy as np
import pandas as pd
from processes import SHARED
from workflow_rows import Rate

from auditor_stats.base.arrays import Floats, Ints
from auditor_stats.sequential.early_stopping import Race, Stop, batch_size, predictors

ALPHA, LEAST_SAVED, MOST_FALSE = 0.05, 0.65, 0.06
BANDS = {
    "mmlu-pro": [(0, 0.5), (0.5, 1), (1, 2), (2, 3), (3, 5), (5, 10), (10, 20)],
    "swe-bench-verified": [(0, 1), (1, 3), (3, 5), (5, 10), (10, 20)],
}
RUNS_IN_A_BAND, RUNS_AT_THE_BOUNDARY = 400, 3000


@dataclass(frozen=True)
class RealBoard:
    """The models that have nearly all items, on the items that all of those have."""

    scores: Floats
    cluster_of: Ints

    @classmethod
    def read(cls, name: str) -> "RealBoard":
        rows = pd.read_parquet(SHARED / "data" / f"{name}.parquet")
        wide = rows.pivot(index=["cluster", "item"], columns="model", values="score")
        wide = wide.loc[:, wide.notna().mean() > 0.99].dropna()
        return cls(wide.to_numpy(float).T.copy(), pd.factorize(wide.index.get_level_values("cluster"))[0])

    @property
    def size(self) -> int:
        return self.scores.shape[1]

    def pairs(self, low: float, high: float) -> list[tuple[int, int]]:
        """Old and new, both ways round, whose gap in points is above `low` and at most `high`."""
        points = 100 * self.scores.mean(axis=1)
        return [(a, b) for a, b in permutations(range(len(points)), 2) if low < abs(points[a] - points[b]) <= high]

    def race(self, old: int, new: int, order: Ints, *, helped: bool, margin: float | None, macro: bool = False) -> Stop:
        """With no `margin`, it is the true gap, so that the truth is exactly on the boundary."""
        others = np.delete(self.scores, [old, new], axis=0) if helped else self.scores[:0]
        sizes = np.bincount(self.cluster_of)
        weights = (self.size / len(sizes) / sizes)[self.cluster_of] if macro else np.ones(self.size)
        if margin is None:
            margin = np.mean(weights * (self.scores[old] - self.scores[new]))
        features = predictors(self.scores[old], others)[:, order]
        return Race(self.scores[new, order], features, weights[order], margin).stop(ALPHA, ALPHA)


def in_batches(items: int, size: int) -> int:
    """The items that are run by the end of the suggested batch that holds this one."""
    run = 0
    while run < items:
        run += batch_size(run, size)
    return run


def savings(board: RealBoard, low: float, high: float, random: np.random.Generator) -> float:
    """Print a band's row, and return the share that the baseline alone saves."""
    pairs, used, wrong = board.pairs(low, high), [], []
    for old, new in random.choice(pairs, RUNS_IN_A_BAND):
        order = random.permutation(board.size)
        alone, helped = (board.race(old, new, order, helped=helped, margin=0) for helped in (False, True))
        worse, better = sorted((old, new), key=lambda model: board.scores[model].sum())
        lenient = board.race(worse, better, order, helped=False, margin=0.01)
        used.append([alone.items, in_batches(alone.items, board.size), helped.items, lenient.items])
        wrong.append(alone.side != np.sign(board.scores[new].sum() - board.scores[old].sum()))
    saved = 1 - np.array(used) / board.size
    cells = (f"{column.mean():.0%} ± {100 * column.std() / len(column) ** 0.5:.1f}" for column in saved.T)
    print(f"| {low:g} to {high:g} | {len(pairs) // 2} | {' | '.join(cells)} | {Rate.of(wrong)} |", flush=True)
    return float(saved[:, 0].mean())


def false_decisions(board: RealBoard, random: np.random.Generator, *, helped: bool, macro: bool) -> list[Rate]:
    """At a tie, arithmetic rightly says 'does not pass' in the end. Every decision by the bets counts as false."""
    stops = [
        board.race(old, new, random.permutation(board.size), helped=helped, margin=None, macro=macro)
        for old, new in random.choice(board.pairs(0, 5), RUNS_AT_THE_BOUNDARY)
    ]
    return [Rate.of([stop.side == 1 for stop in stops]), Rate.of([s.side == -1 and not s.certain for s in stops])]


def in_subject_order(board: RealBoard) -> Rate:
    """What the order file is for: each model against the next on the board, with the items as the subjects come."""
    ranked, order = np.argsort(board.scores.mean(axis=1)), np.arange(board.size)
    pairs = pairwise(ranked)
    return Rate.of([not board.race(old, new, order, helped=False, margin=None).certain for old, new in pairs])


def main() -> int:
    random, met = np.random.default_rng(0), True
    for name, bands in BANDS.items():
        board = RealBoard.read(name)
        print(f"\n{name}: {len(board.scores)} models, {board.size:,} items\n")
        print("| Gap | Pairs | Baseline alone | In batches | With other models | Not worse by 1pt | Wrong |")
        saved = {band: savings(board, *band, random) for band in bands}
        print("\n| At the boundary | False passes | False failures |")
        for way, helped, macro in (("Baseline alone", 0, 0), ("With other models", 1, 0), ("Macro average", 0, 1)):
            rates = false_decisions(board, random, helped=bool(helped), macro=bool(macro))
            print(f"| {way} | {rates[0]} | {rates[1]} |", flush=True)
            met &= all(rate.share <= MOST_FALSE for rate in rates)
        if name == "mmlu-pro":
            met &= saved[1, 2] >= LEAST_SAVED
            unshuffled = in_subject_order(board)
            print(f"\nIn subject order, {unshuffled.hits} of {unshuffled.trials} such ties get a false decision.")
    targets = f"at least {LEAST_SAVED:.0%} saved at 1 to 2 points on MMLU-Pro, and at most {MOST_FALSE:.0%} false"
    print(f"\nTargets ({targets}): {'met' if met else 'MISSED'}")
    return int(not met)


if __name__ == "__main__":
    sys.exit(main())
