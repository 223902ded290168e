"""The seconds and peak megabytes of the whole `auditor audit` process by size of board, as a Markdown table."""

import argparse
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from processes import AUDITOR, by_turns

# Models and items: a small evaluation, boards like MuSR and MMLU-Pro, a large one, and the largest public one.
SIZES = [(10, 500), (429, 756), (29, 12_032), (500, 12_032), (4_576, 12_032)]


def write(paths: list[Path], models: int, items: int) -> None:
    """Run by another process, import and all, since a command's peak memory starts from that of its parent."""
    from large_boards import write_board

    for path in paths:
        write_board(path, models=models, items=items)


def row(models: int, items: int, runs: int) -> str:
    with TemporaryDirectory() as folder:
        paths = [Path(folder, "board.parquet"), Path(folder, "board.csv")]
        with ProcessPoolExecutor(1) as writer:
            writer.submit(write, paths, models, items).result()
        costs = by_turns([[AUDITOR, "audit", str(path)] for path in paths], runs)
    figures = " | ".join(f"{cost.seconds:.1f} | {cost.megabytes:,.0f}" for cost in costs)
    return f"| {models:,} | {items:,} | {figures} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--smallest", type=int, metavar="K", help="only the K smallest boards")
    given = parser.parse_args()
    print("| Models | Items | Parquet, seconds | Parquet, peak MB | CSV, seconds | CSV, peak MB |")
    print("|--:|--:|--:|--:|--:|--:|")
    for models, items in SIZES[: given.smallest]:
        print(row(models, items, given.runs), flush=True)


if __name__ == "__main__":
    main()
