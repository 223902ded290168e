"""Timing whole processes against each other."""

import os
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

AUDITOR = str(Path(sys.executable).with_name("auditor"))
BASELINE = Path(__file__).with_name("baseline.py")
# Other people's results, beside the checkout.
SHARED = Path(__file__).resolve().parents[2] / "shared"
# As users run Python: these two would have it compile the code on every start, and write line by line.
ENVIRONMENT = {k: v for k, v in os.environ.items() if k not in ("PYTHONDONTWRITEBYTECODE", "PYTHONUNBUFFERED")}


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float
    # User and system time, which other work on the machine disturbs less.
    cpu_seconds: float = 0.0


def run(command: list[str], status: int = 0) -> Cost:
    """The wall time and peak resident memory of one run."""
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, env=ENVIRONMENT) as process:
        _, ended, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    if os.waitstatus_to_exitcode(ended) != status:
        raise SystemExit(f"This failed: {' '.join(command)}")
    megabytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    return Cost(seconds, megabytes, usage.ru_utime + usage.ru_stime)


def by_turns(commands: list[list[str]], runs: int, *, warm: bool = True) -> list[Cost]:
    """Each command's median time and highest peak. Taking turns spreads the machine's noise over them all."""
    for command in commands if warm else ():
        run(command)
    rounds = [[run(command) for command in commands] for _ in range(runs)]
    return [
        Cost(
            statistics.median(cost.seconds for cost in costs),
            max(cost.megabytes for cost in costs),
            statistics.median(cost.cpu_seconds for cost in costs),
        )
        for costs in zip(*rounds, strict=True)
    ]


def report(what: str, value: float, target: float) -> bool:
    met = value <= target
    figure = f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
    print(f"{what}: {figure} (target: at most {target:,g}) {'met' if met else 'MISSED'}", flush=True)
    return met
