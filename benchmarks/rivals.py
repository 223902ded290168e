"""`auditor audit` beside honestboard and evalstats on one real board, each in an environment of its own (Linux)."""

import argparse
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
from processes import AUDITOR, ENVIRONMENT, SHARED, Cost, report

RIVALS = {"honestboard": "0.6.1", "evalstats": "0.3.3"}


def capped(command: list[str], cap: Cost) -> tuple[Cost, bool]:
    """A run's cost, and whether it was stopped at the cap. Memory is the kernel's high-water mark, read as it runs."""
    start, cost = time.perf_counter(), Cost(0, 0)
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, env=ENVIRONMENT) as process:
        while process.poll() is None:
            peak = Path(f"/proc/{process.pid}/status").read_text().partition("VmHWM:")[2].split()
            cost = Cost(time.perf_counter() - start, int(peak[0]) * 1024 / 1e6 if peak else cost.megabytes)
            if cost.seconds > cap.seconds or cost.megabytes > cap.megabytes:
                process.kill()
                return cost, True
            time.sleep(0.005)
    if process.returncode:
        raise SystemExit(f"This failed: {' '.join(command)}")
    return cost, False


def installed(name: str, environments: Path) -> str:
    programs = environments / name / "bin"
    if not (programs / name).exists():
        subprocess.run([sys.executable, "-m", "venv", programs.parent], check=True)
        subprocess.run([programs / "pip", "install", "--quiet", f"{name}=={RIVALS[name]}"], check=True)
    return str(programs / name)


def commands(table: Path, folder: Path, environments: Path) -> dict[str, list[str]]:
    """Each tool's default analysis, of the same scores in the layout that it reads."""
    scores = duckdb.read_parquet(str(table)).df()[["model", "item", "score"]]
    long, by_model, by_item = (str(folder / f"{name}.csv") for name in ("long", "by-model", "by-item"))
    scores.to_csv(long, index=False)
    wide = scores.set_index(["model", "item"])["score"].unstack()
    wide.T.rename_axis("input").to_csv(by_item)
    # honestboard wants a date for each model. With one date for all, it has no record claims to test.
    wide.insert(0, "date", "2024-01-01")
    wide.rename_axis("name").to_csv(by_model)
    return {
        "auditor": [AUDITOR, "audit", long],
        "honestboard": [installed("honestboard", environments), "report", by_model],
        "evalstats": [installed("evalstats", environments), "analyze", by_item],
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--table", type=Path, default=SHARED / "data/open-llm-musr.parquet")
    parser.add_argument("--environments", type=Path, help="where the rivals are installed; by default afresh")
    parser.add_argument("--seconds", type=float, default=60, help="the cap on a run's time")
    parser.add_argument("--megabytes", type=float, default=4_000, help="the cap on a run's memory")
    given = parser.parse_args()
    if not given.table.exists():
        parser.error(f"{given.table} is absent. Name a long Parquet table with --table.")

    costs = {}
    with TemporaryDirectory() as folder:
        for name, command in commands(given.table, Path(folder), given.environments or Path(folder)).items():
            cost, stopped = capped(command, Cost(given.seconds, given.megabytes))
            print(f"{name}: {cost.seconds:.2f} s, {cost.megabytes:,.0f} MB{', stopped at the cap' if stopped else ''}")
            if stopped and name == "auditor":
                return 1
            costs[name] = cost
    # A stopped run counts with what it had used, which can only flatter it.
    faster = min(RIVALS, key=lambda name: costs[name].seconds)
    met = [
        report(f"time, over {faster}'s", costs["auditor"].seconds / costs[faster].seconds, 0.5),
        report(f"memory, over {faster}'s", costs["auditor"].megabytes / costs[faster].megabytes, 0.5),
    ]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
