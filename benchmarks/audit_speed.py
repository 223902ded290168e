"""The whole `auditor audit` process on a CSV file, against a script that only loads the scores and multiplies them."""

import argparse
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
from processes import AUDITOR, BASELINE, SHARED, by_turns, report


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--table", type=Path, default=SHARED / "data/mmlu-pro.parquet")
    parser.add_argument("--floor", type=Path, default=BASELINE, help="the baseline script")
    parser.add_argument("--runs", type=int, default=11)
    given = parser.parse_args()
    for path in (given.table, given.floor):
        if not path.exists():
            parser.error(f"{path} is absent. Name the files with --table and --floor.")

    with TemporaryDirectory() as folder:
        table = str(Path(folder) / "scores.csv")
        duckdb.read_parquet(str(given.table)).write_csv(table)
        floor, audit = by_turns([[sys.executable, str(given.floor), table], [AUDITOR, "audit", table]], given.runs)
    print(f"floor: {floor.seconds:.3f} s, {floor.megabytes:.0f} MB; audit: {audit.seconds:.3f} s")
    met = [report("audit / floor", audit.seconds / floor.seconds, 2), report("peak MB", audit.megabytes, 300)]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
