"""`audit` of a table with a column for each item of the largest public board. Exits with 1 if the gap is wrong."""

import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from large_boards import ITEMS

import auditor


def gap_in_table_of(items: int, folder: Path) -> float | None:
    """One model gets every item right, and the other every second one."""
    wide = pd.DataFrame([[1] * items, [0, 1] * (items // 2)], index=pd.Index(["a", "b"], name="model"))
    wide.add_prefix("q").to_csv(folder / "wide.csv")
    return auditor.audit(folder / "wide.csv").pairs[0].gap


def main() -> int:
    start = time.perf_counter()
    with TemporaryDirectory() as folder:
        gap = gap_in_table_of(ITEMS, Path(folder))
    print(f"{ITEMS:,} columns: a gap of {gap} in {time.perf_counter() - start:.0f} s")
    return int(gap != 0.5)


if __name__ == "__main__":
    sys.exit(main())
