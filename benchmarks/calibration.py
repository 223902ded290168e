"""Simulated error rates of comparisons, PPI tests and workflows at α = 0.05, as Markdown. Exits with 1 on a miss."""

import argparse
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import workflows
from calibration_cells import CONTRASTS, WIDTHS, Cell, all_cells
from calibration_trials import Figures
from workflow_boards import stream

FALSE_POSITIVES, COVERAGES = ("pairs", "omnibus"), ("means", "gaps")
MOST_FALSE_ON_AVERAGE, MOST_FALSE = 0.055, 0.075
LEAST_COVERAGE_ON_AVERAGE, LEAST_COVERAGE = 0.945, 0.90

Results = Sequence[tuple[Cell, Figures]]


def run(cell: Cell, trials: int, seed: int) -> Figures:
    random = stream(seed, cell.name)
    outcomes = [cell.trial(random) for _ in range(trials)]
    return {name: float(np.mean([outcome[name] for outcome in outcomes])) for name in outcomes[0]}


def rates(results: Results, names: Sequence[str]) -> list[float]:
    return [figures[name] for _, figures in results for name in names if name in figures]


def misses(figures: Figures) -> bool:
    """Where a warning gives a wider limit for a mean, that limit is held to the target."""
    if "as warned" in figures:
        figures = figures | {"means": figures["as warned"]}
    too_many = any(figures.get(name, 0) > MOST_FALSE for name in FALSE_POSITIVES)
    return too_many or any(figures.get(name, 1) < LEAST_COVERAGE for name in COVERAGES)


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    lines = [f"| {' | '.join(row)} |" for row in rows]
    if lines:
        print(f"## {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}", *lines, "", sep="\n")


def cell_table(title: str, results: Results) -> None:
    names = [
        name for name in (*FALSE_POSITIVES, *COVERAGES, "raw judge", "as warned", "warned") if rates(results, [name])
    ]
    rows = ([cell.name, *(f"{found[name]:.1%}" if name in found else "" for name in names)] for cell, found in results)
    table(title, ["cell", *names], rows)


def summary_row(group: str, results: Results) -> list[str]:
    false, covered = rates(results, FALSE_POSITIVES), rates(results, COVERAGES)
    columns = (np.mean, false), (max, false), (np.mean, covered), (min, covered)
    figures = (f"{summed_up(found):.1%}" if found else "" for summed_up, found in columns)
    missed = sum(misses(found) for _, found in results)
    return [group, str(len(results)), *figures, str(missed)]


def width_ratios(figures: Figures) -> dict[str, tuple[float, float]]:
    """For means and gaps: the judge's ρ², and the corrected width over that from the labels alone."""
    return {
        kind: (figures[f"rho2 of {kind}s"], figures[f"corrected {kind}"] / figures[f"labels {kind}"])
        for kind in ("mean", "gap")
    }


def report(results: Results) -> bool:
    """Print the tables, and say whether every target is met."""
    groups = {cell.group: [result for result in results if result[0].group == cell.group] for cell, _ in results}
    widths = [(cell, width_ratios(figures).values()) for cell, figures in groups.pop(WIDTHS, [])]
    contrasts = groups.pop(CONTRASTS, [])
    held = [result for group in groups.values() for result in group]
    header = ["group", "cells", "mean false positives", "most", "mean coverage", "least", "cells that miss"]
    table("Summary", header, [summary_row(*group) for group in ({**groups, "all": held} if held else {}).items()])
    missed = [result for result in held if misses(result[1])]
    cell_table("Cells that miss", missed)
    cell_table("Cells with a warning", [result for result in held if "warned" in result[1]])
    cell_table("Contrasts", contrasts)
    rows = ([cell.name, *(f"{figure:.2f}" for pair in ratios for figure in pair)] for cell, ratios in widths)
    table("Widths", ["cell", "ρ² of means", "width ratio", "ρ² of gaps", "width ratio"], rows)
    for name, group in groups.items():
        cell_table(f"Cells: {name}", group)
    return bool(
        not missed
        and np.mean(rates(held, FALSE_POSITIVES) or [0]) <= MOST_FALSE_ON_AVERAGE
        and np.mean(rates(held, COVERAGES) or [1]) >= LEAST_COVERAGE_ON_AVERAGE
        and all(ratio < 1 for _, ratios in widths for rho2, ratio in ratios if rho2 >= 0.4)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=1000, help="trials in each cell")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", default="", help="run the cells whose 'group: name' holds this text")
    parser.add_argument(
        "--data", type=Path, default=workflows.DATA, help="the folder of the judged sets and real boards"
    )
    options = parser.parse_args()
    if not options.data.is_dir():
        print(f"There is no folder {options.data}, so the judged sets and workflows are left out.", file=sys.stderr)
    cells = all_cells(options.data if options.data.is_dir() else None)
    cells = [cell for cell in cells if options.only in f"{cell.group}: {cell.name}"]
    names = workflows.chosen(options.only) if options.data.is_dir() else []
    if not cells and not names:
        parser.error(f"no cell's name holds {options.only!r}")
    results = []
    for place, cell in enumerate(cells, 1):
        print(f"{place}/{len(cells)} {cell.group}: {cell.name}", file=sys.stderr)
        results.append((cell, run(cell, options.trials, options.seed)))
    met = report(results), workflows.run(names, options.data, options.trials, options.seed)
    sys.exit(0 if all(met) else 1)


if __name__ == "__main__":
    main()
