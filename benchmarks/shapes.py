"""Whole processes on each shape of input against a plainer one, and on ten times the input, as a Markdown table.

Exits with 1 if a target is missed.
"""

import argparse
import shutil
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from processes import AUDITOR, BASELINE, SHARED, Cost, by_turns, run

LARGEST = {"models": 4_576, "items": 12_032}
MOST_GROWTH = 12
WATCHLIST = '[[board]]\nname = "board"\nsource = "{source}"\n'


class Row(NamedTuple):
    """`cost` is held against `plain` by the ratio `most`, and against `most_megabytes`."""

    work: str
    cost: Cost
    plain: Cost | None = None
    most: float | None = None
    most_megabytes: int | None = None


def write_board(path: Path, **shape: Any) -> None:
    """Run by another process, import and all, since a command's peak memory starts from that of its parent."""
    import large_boards

    large_boards.write_board(path, **shape)


def write_as_csv(path: Path, table: Path) -> None:
    import duckdb

    duckdb.read_parquet(str(table)).write_csv(str(path))


@dataclass(frozen=True)
class Bench:
    folder: Path
    data: Path
    scale: float
    runs: int

    def written(self, name: str, write: Callable[[Path], None]) -> str:
        if not (path := self.folder / name).exists():
            with ProcessPoolExecutor(1) as writer:
                writer.submit(write, path).result()
        return str(path)

    def board(self, suffix: str = ".csv", **shape: Any) -> str:
        name = "-".join(f"{key}_{value}" for key, value in shape.items()).replace(".", "_")
        return self.written(name + suffix, partial(write_board, **shape))

    def scaled(self, size: int) -> int:
        return max(round(size * self.scale), 2)

    def costs(self, *commands: list[str]) -> list[Cost]:
        return by_turns([[AUDITOR, *command] for command in commands], self.runs, warm=False)

    def audits(self, *boards: str) -> list[Cost]:
        return self.costs(*(["audit", board] for board in boards))

    def watching(self, board: str) -> list[str]:
        """The command that checks a board, which has been checked once."""
        watchlist, store = Path(f"{board}.toml"), Path(f"{board}.duckdb")
        watchlist.write_text(WATCHLIST.format(source=Path(board).name))
        command = ["check", str(watchlist), "--db", str(store)]
        if not store.exists():
            run([AUDITOR, *command])
        return command


def benchmarks(bench: Bench) -> Iterator[Row]:
    board, many = partial(bench.board, models=20, items=bench.scaled(6_000)), bench.scaled(100)
    costs = bench.audits(board(benchmarks=many), board())
    yield Row("20 models by 6,000 items in 100 benchmarks, over the same rows as one", *costs, 2)


def jsonl(bench: Bench) -> Iterator[Row]:
    board = partial(bench.board, models=400, items=bench.scaled(6_000))
    yield Row("400 models by 6,000 items as JSON Lines, over long CSV", *bench.audits(board(".jsonl"), board()), 2)


def largest(bench: Bench) -> Iterator[Row]:
    def audit(**shape: Any) -> Cost:
        """Once only, and each board is removed before the next, since it takes gigabytes."""
        board = bench.board(**LARGEST | {"models": bench.scaled(LARGEST["models"])}, **shape)
        cost = run([AUDITOR, "audit", board])
        Path(board).unlink()
        return cost

    plain = audit()
    yield Row("The largest board as a wide CSV, over long 0/1 CSV", audit(wide=True), plain, 2.5, 2_000)
    gappy = audit(fractions=True, missing=0.02)
    yield Row("The largest board with fractional scores and 2% missing, over long 0/1 CSV", gappy, plain, 2.5, 2_000)


def files(bench: Bench) -> Iterator[Row]:
    board = partial(bench.board, models=bench.scaled(1_000), items=100)
    yield Row("A folder of 1,000 CSV files of 100 rows, over one file", *bench.audits(board(""), board()), 4)


def musr(bench: Bench) -> Iterator[Row]:
    board = str(bench.data / "open-llm-musr.parquet")
    costs = bench.costs(["compare", board], ["audit", board])
    yield Row("`compare` on MuSR's 429 models, over its `audit`", *costs, 5, 500)


def fractions(bench: Bench) -> Iterator[Row]:
    board = bench.board(".parquet", models=400, items=bench.scaled(12_000), fractions=True)
    cost = run([AUDITOR, "compare", board])
    yield Row("`compare` on 400 models by 12,000 fractional scores", cost, most_megabytes=1_000)


def check(bench: Bench) -> Iterator[Row]:
    board = bench.board(models=400, items=bench.scaled(6_000))
    costs = bench.costs(bench.watching(board), ["audit", board])
    yield Row("`check` of 400 models by 6,000 items with nothing new, over its `audit`", *costs, 2)


def floor(bench: Bench) -> Iterator[Row]:
    board = bench.written("mmlu-pro.csv", partial(write_as_csv, table=bench.data / "mmlu-pro.parquet"))
    costs = by_turns([[AUDITOR, "audit", board], [sys.executable, str(BASELINE), board]], 3 * bench.runs)
    yield Row("`audit` of MMLU-Pro from CSV, over `baseline.py`", *costs, 1.7)


def growth(bench: Bench, what: str, board: Callable[[int], str]) -> Iterator[Row]:
    """`board` is given 1 or 10. Each command runs once on each."""
    ids = "lab-0/model-0-instruct", "lab-1/model-1-instruct"

    def costs(target: str) -> Iterator[tuple[str, Cost]]:
        work = Path(f"{target}.work")
        work.mkdir()
        (work / "watchlist.toml").write_text(WATCHLIST.format(source=f"../{Path(target).name}"))
        store = ["--db", str(work / "store.duckdb")]
        commands = {
            "audit": [target],
            "compare": [target, *["--benchmark", "task-0"] * (what == "benchmarks")],
            "diff": [*ids, "--in", target],
            "report": [target, "-o", str(work / "report.html")],
            "pull": [target, "--as", "board", *store],
            "check": [str(work / "watchlist.toml"), *store],
        }
        yield from ((name, run([AUDITOR, name, *arguments])) for name, arguments in commands.items())
        shutil.rmtree(work)

    for (name, small), (_, large) in zip(list(costs(board(1))), costs(board(10)), strict=True):
        yield Row(f"`{name}` of ten times the {what}", large, small, MOST_GROWTH)


def more_items(bench: Bench) -> Iterator[Row]:
    return growth(bench, "items", lambda times: bench.board(models=20, items=bench.scaled(10_000) * times))


def more_files(bench: Bench) -> Iterator[Row]:
    return growth(bench, "files", lambda times: bench.board("", models=bench.scaled(40) * times, items=100))


def more_benchmarks(bench: Bench) -> Iterator[Row]:
    def board(times: int) -> str:
        many = bench.scaled(20) * times
        return bench.board(models=20, items=100 * many, benchmarks=many)

    return growth(bench, "benchmarks", board)


SHAPES = {
    shape.__name__.replace("_", "-"): shape
    for shape in (
        benchmarks,
        jsonl,
        largest,
        files,
        musr,
        fractions,
        check,
        floor,
        more_items,
        more_files,
        more_benchmarks,
    )
}
REAL = {"musr": "open-llm-musr.parquet", "floor": "mmlu-pro.parquet"}


def shown(row: Row, *, cpu: bool) -> tuple[str, bool]:
    """The row in Markdown, and whether it meets its targets."""
    seconds, plain = (cost and (cost.cpu_seconds if cpu else cost.seconds) for cost in (row.cost, row.plain))
    ratio = seconds / plain if plain else None
    met = not (row.most and ratio > row.most) and not (row.most_megabytes and row.cost.megabytes > row.most_megabytes)
    target = ", ".join(
        filter(None, (row.most and f"{row.most:g}", row.most_megabytes and f"{row.most_megabytes:,} MB"))
    )
    figures = f"{seconds:.1f}", f"{ratio:.1f}" if ratio else "", f"{row.cost.megabytes:,.0f}"
    return f"| {row.work} | {' | '.join(figures)} | {target}{'' if met else ' (missed)'} |", met


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--only", nargs="+", choices=SHAPES, default=list(SHAPES), metavar="SHAPE", help=", ".join(SHAPES)
    )
    parser.add_argument("--scale", type=float, default=1, help="shrink the generated boards, such as to 0.1")
    parser.add_argument("--runs", type=int, default=3, help="of the shorter work, whose median time is taken")
    parser.add_argument("--cpu", action="store_true", help="take processor time, for a machine that is busy")
    parser.add_argument("--data", type=Path, default=SHARED / "data", help=f"has {' and '.join(REAL.values())}")
    given = parser.parse_args()
    for name in REAL.keys() & given.only:
        if not (path := given.data / REAL[name]).exists():
            parser.error(f"{path} is absent. Name its folder with --data, or choose other shapes with --only.")

    if given.scale != 1:
        print(f"The generated boards have {given.scale:g} times the sizes that are named.\n")
    print(f"| Work | {'CPU seconds' if given.cpu else 'Seconds'} | Ratio | Peak MB | Target |\n|---|--:|--:|--:|---|")
    all_met = True
    with TemporaryDirectory() as folder:
        bench = Bench(Path(folder), given.data, given.scale, given.runs)
        # Python compiles the code on its first run.
        run([AUDITOR, "audit", bench.board(models=3, items=20)])
        for row in (row for name in given.only for row in SHAPES[name](bench)):
            line, met = shown(row, cpu=given.cpu)
            print(line, flush=True)
            all_met &= met
    return 0 if all_met else 1


if __name__ == "__main__":
    sys.exit(main())
