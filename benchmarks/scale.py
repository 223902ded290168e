"""`audit` and `pull` on a generated board as large as the largest public one, and the streaming of all pairs."""

import argparse
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from large_boards import ITEMS, write_board
from processes import AUDITOR, BASELINE, SHARED, Cost, by_turns, report, run

MOST_MEGABYTES = 2_000


def generated(path: Path, **shape: float) -> str:
    """Written by another process, since a command's peak memory starts from that of the process that runs it."""
    with ProcessPoolExecutor(1) as writer:
        return str(writer.submit(partial(write_board, path, **shape)).result())


def against_floor(what: str, board: str, floor: Path, runs: int, target: float) -> tuple[Cost, list[bool]]:
    commands = [[sys.executable, str(floor), board, "--p"], [AUDITOR, "audit", board]]
    least, audit = by_turns(commands, runs, warm=False)
    print(f"{what}: floor {least.seconds:.1f} s, {least.megabytes:,.0f} MB; audit {audit.seconds:.1f} s")
    return audit, [
        report(f"{what}: audit / floor", audit.seconds / least.seconds, target),
        report(f"{what}: peak MB", audit.megabytes, MOST_MEGABYTES),
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--floor", type=Path, default=BASELINE, help="the baseline script")
    parser.add_argument("--musr", type=Path, default=SHARED / "data/open-llm-musr.parquet")
    parser.add_argument("--suffix", choices=("parquet", "csv"), default="parquet", help="the boards' format")
    parser.add_argument("--runs", type=int, default=3)
    given = parser.parse_args()
    for path in (given.musr, given.floor):
        if not path.exists():
            parser.error(f"{path} is absent. Name the files with --musr and --floor.")

    musr = [AUDITOR, "audit", str(given.musr)]
    default, streamed = by_turns([musr, [*musr, "--top", "0", "--pairs", "all", "--format", "csv"]], given.runs)
    met = [report("MuSR: all pairs as CSV / default audit", streamed.seconds / default.seconds, 10)]
    with TemporaryDirectory() as folder:
        path = Path(folder, f"board.{given.suffix}")
        [tenth] = by_turns([[AUDITOR, "audit", generated(path, items=ITEMS // 10)]], given.runs, warm=False)
        met += against_floor("2% missing", generated(path, missing=0.02), given.floor, given.runs, 2)[1]
        audit, whole = against_floor("whole", generated(path), given.floor, given.runs, 1.5)
        met += [*whole, report("ten times the items: time", audit.seconds / tenth.seconds, 12)]
        for which in ("first", "second"):
            pull = run([AUDITOR, "pull", str(path), "--as", "large", "--db", f"{folder}/store.duckdb"])
            met.append(report(f"{which} pull ({pull.seconds:.0f} s): peak MB", pull.megabytes, MOST_MEGABYTES))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
