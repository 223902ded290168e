"""False findings and power of whole workflows on real boards that are tilted to a tie, at α = 0.05, as Markdown.

Exits with 1 if a target is missed.
"""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

import label_rounds
import workflow_best
import workflow_looks
import workflow_metrics
import workflow_seeds
import workflow_votes
from workflow_rows import Row

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
WORKFLOWS = {
    "label rounds": label_rounds.rows,
    "training seeds": workflow_seeds.rows,
    "repeated checks": workflow_looks.rows,
    "best set": workflow_best.rows,
    "metrics": workflow_metrics.rows,
    "votes": workflow_votes.rows,
}


def chosen(only: str) -> list[str]:
    return [name for name in WORKFLOWS if only in f"workflows: {name}"]


def report(name: str, rows: Sequence[Row]) -> bool:
    """Print the table, and say whether every target is met."""
    print(f"## Workflows: {name}\n\n| workflow | data | false findings | target | power | remark |\n|{'---|' * 6}")
    for row in rows:
        target = "none" if row.for_contrast else f"{100 * row.most_false:g}%{', **missed**' * row.misses}"
        print(f"| {row.workflow} | {row.data} | {row.false} | {target} | {row.power or ''} | {row.remark} |")
    print(flush=True)
    return not any(row.misses for row in rows)


def run(names: Sequence[str], data: Path, trials: int, seed: int) -> bool:
    met = True
    for name in names:
        print(f"workflows: {name}", file=sys.stderr)
        met &= report(name, list(WORKFLOWS[name](data, trials, seed)))
    return met


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=1000, help="trials in each row")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", default="", help=f"run the workflows whose name holds this: {', '.join(WORKFLOWS)}")
    parser.add_argument("--data", type=Path, default=DATA, help="the folder of the real boards")
    options = parser.parse_args()
    if not options.data.is_dir():
        parser.error(f"there is no folder {options.data}: give that of the real boards with --data")
    if not (names := chosen(options.only)):
        parser.error(f"no workflow's name holds {options.only!r}")
    sys.exit(0 if run(names, options.data, options.trials, options.seed) else 1)


if __name__ == "__main__":
    main()
