"""The whole `auditor compare --human` process, against evalstats 0.3.3 and against a plain audit."""

import argparse
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from processes import AUDITOR, SHARED, by_turns, report


def labelled_at_random(table: pd.DataFrame, items: int) -> pd.DataFrame:
    chosen = np.random.default_rng(0).choice(sorted(set(table["item"])), items, replace=False)
    return table.assign(human=table["human"].where(table["item"].isin(chosen)))


def small_table() -> pd.DataFrame:
    """Simulated ratings from 1 to 5, of 3 models on 100 items."""
    random = np.random.default_rng(0)
    truth = random.normal([[3.3], [3.0], [2.8]], 0.8, (3, 100)) + random.normal(0, 0.5, 100)
    judge, human = (np.clip(np.round(x), 1, 5).ravel() for x in (truth + random.normal(0.2, 0.5, (3, 100)), truth))
    return pd.DataFrame(
        {"model": np.repeat(list("abc"), 100), "item": [*range(100)] * 3, "score": judge, "human": human}
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--evalstats", type=Path, help="an environment with evalstats; by default one is made")
    parser.add_argument("--table", type=Path, default=SHARED / "data/judge-wmt23-zhen.parquet")
    parser.add_argument("--runs", type=int, default=3)
    given = parser.parse_args()
    if not given.table.exists():
        parser.error(f"{given.table} is absent. Name a table with a full column of human labels with --table.")

    with TemporaryDirectory() as folder:
        small, large, environment = f"{folder}/small.csv", f"{folder}/large.parquet", given.evalstats or f"{folder}/env"
        if not given.evalstats:
            subprocess.run([sys.executable, "-m", "venv", environment], check=True)
            subprocess.run([f"{environment}/bin/pip", "install", "--quiet", "evalstats==0.3.3"], check=True)
        labelled_at_random(small_table(), 30).to_csv(small, index=False)
        labelled_at_random(pd.read_parquet(given.table), 100).to_parquet(large)
        theirs = "--metric score --human-groundtruth human --label-selection random --p-values --score-range 1 5"
        other, ours = by_turns(
            [
                [f"{environment}/bin/evalstats", "analyze", small, *theirs.split()],
                [AUDITOR, "compare", small, "--human", "human", "--range", "1", "5"],
            ],
            given.runs,
        )
        audit, compare = by_turns([[AUDITOR, "audit", large], [AUDITOR, "compare", large, "--human", "human"]], 11)
    print(f"evalstats {other.seconds:.2f} s, compare {ours.seconds:.2f} s: {other.seconds / ours.seconds:.1f} times")
    print(f"audit {audit.seconds:.2f} s, compare {compare.seconds:.2f} s")
    met = [
        report("compare / evalstats", ours.seconds / other.seconds, 1 / 20),
        report("compare / audit", compare.seconds / audit.seconds, 5),
        report("peak MB", compare.megabytes, 500),
    ]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
