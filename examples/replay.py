"""Replay a board as it grew: after each month of its `released` column, run `auditor check`."""

import argparse
import subprocess
import sys
from pathlib import Path

import pandas as pd


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", help="a Parquet file with model, item, score and released")
    parser.add_argument("watchlist", type=Path, help="whose source is scores.parquet, which is written beside it")
    given = parser.parse_args()
    table = pd.read_parquet(given.table)
    months = table["released"].str[:7]
    for month in sorted(set(months)):
        table[months <= month].to_parquet(given.watchlist.with_name("scores.parquet"))
        print(f"\n== {month}", flush=True)
        subprocess.run([sys.executable, "-m", "auditor", "check", given.watchlist], check=False)


if __name__ == "__main__":
    main()
