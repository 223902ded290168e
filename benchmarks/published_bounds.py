"""How much the scores alone decide on real boards, and whether the items ever contradict them.

python benchmarks/published_bounds.py FOLDER, where the folder holds the boards' item tables as Parquet.
"""

import resource
import sys
import time
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd

import auditor

BOARDS = ("mmlu-pro", "swe-bench-verified", "open-llm-musr", "open-llm-ifeval", "open-llm-math-hard")
CLOSE = 0.03


def both_tables(path: Path) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The items of the models that have them all and score over 2%, and their scores as a paper would give them."""
    wide = pd.read_parquet(path).pivot(index="item", columns="model", values="score").dropna(axis=1)
    wide = wide.loc[:, wide.mean() > 0.02].astype(float)
    published = pd.DataFrame({"model": wide.columns, "score": wide.mean().to_numpy(), "n": len(wide)})
    return wide, published


def measure(path: Path) -> dict[str, object]:
    items, published = both_tables(path)
    every = {"top": 0, "pairs": "all", "lenses": "fixed,multiplicity"}
    truth = {frozenset((pair.a, pair.b)): pair for pair in auditor.stream_pairs(items, **every)}
    pairs = [(pair, truth[frozenset((pair.a, pair.b))]) for pair in auditor.stream_pairs(published, **every)]
    top = [pair for pair, _ in pairs if pair.rank_b == pair.rank_a + 1 <= 10]
    calls, best = Counter(pair.call for pair, _ in pairs), max(10, len(published) // 5)
    close = [true.rho for pair, true in pairs if pair.gap <= CLOSE and pair.rank_b <= best]
    needing = [(pair.multiplicity_rho_needed, true.call) for pair, true in pairs if pair.multiplicity_rho_needed]
    bands = {"to 0.3": (-1, 0.3), "0.3 to 0.6": (0.3, 0.6), "over 0.6": (0.6, 1)}
    return {
        "models": len(published),
        "pairs": len(pairs),
        "depends %": round(100 * calls["depends"] / len(pairs)),
        "top calls decided": sum(pair.call != "depends" for pair in top),
        "top single tests decided": sum(pair.fixed_q_low >= 1 or pair.fixed_q_high < 1 for pair in top),
        "p outside": sum(
            not p.p_low * (1 - 1e-9) - 1e-300 <= t.p_value <= p.p_high * (1 + 1e-9) + 1e-300 for p, t in pairs
        ),
        "contradicted": dict(Counter((p.call, t.call) for p, t in pairs if p.call not in ("depends", t.call))),
        "median rho near the top": round(float(np.median(close)), 2),
        "real, of those that need": {
            name: (sum(real := [call == "real" for rho, call in needing if low < rho <= high]), len(real))
            for name, (low, high) in bands.items()
        },
    }


def time_a_large_board(models: int = 4576) -> str:
    """Generated scores, of the size of the second Open LLM Leaderboard's table."""
    random, sizes = np.random.default_rng(0), {"math": 1324, "mmlu-pro": 12032, "gpqa": 1192}
    scores = {name: np.round(random.beta(2, 5, models) * n) / n for name, n in sizes.items()}
    start = time.perf_counter()
    auditor.audit(pd.DataFrame({"model": [f"m{i}" for i in range(models)]} | scores), n=sizes)
    memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    return f"{models:,} models on {len(sizes)} benchmarks: {time.perf_counter() - start:.0f} s, {memory:.1f} GB"


if __name__ == "__main__":
    print(time_a_large_board(), flush=True)
    for board in BOARDS:
        print(board, measure(Path(sys.argv[1], f"{board}.parquet")), flush=True)
