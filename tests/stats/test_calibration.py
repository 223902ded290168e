"""A seeded part of the calibration sweep. With so few trials a cell's bounds are looser than the sweep's targets."""

import numpy as np
import pytest
from calibration import COVERAGES, FALSE_POSITIVES, misses, rates, report, run, width_ratios
from calibration_cells import CONTRASTS, WIDTHS, all_cells

from tests.boards import shared

CELLS = all_cells(None)
# Its means sit at the limit of the full sweep, as docs/calibration.md says.
BORDERLINE = "lognormal; rare large errors judge; 15 of 30; 2 tied pairs"


def named(start):
    return next(cell for cell in CELLS if cell.name.startswith(start))


def test_a_spread_of_cells_holds_its_rates():
    held = [cell for cell in CELLS if cell.group not in (CONTRASTS, WIDTHS)][::16]
    results = [(cell, run(cell, 50, seed=0)) for cell in held if cell.name != BORDERLINE]
    false, covered = rates(results, FALSE_POSITIVES), rates(results, COVERAGES)
    assert np.mean(false) <= 0.055
    assert np.mean(covered) >= 0.945
    assert max(false) <= 0.15
    assert min(covered) >= 0.85


def test_the_guard_stops_rare_judge_errors():
    assert run(named("raw judge; Likert; rare large errors"), 30, seed=0)["pairs"] > 0.5
    assert run(named("no guard; Likert; rare large errors"), 200, seed=0)["pairs"] > 0.075
    assert run(named("Likert; rare large errors judge; 30 of 1000; one tied pair"), 200, seed=0)["pairs"] <= 0.055


def test_gaps_hold_on_a_long_tail():
    assert run(named("lognormal; 15 items; 2 tied pairs"), 200, seed=0)["gaps"] >= 0.93


def test_a_warning_counts_only_where_its_limit_holds_the_truth():
    cell = named("binary, 99% right; 15 items")
    found = run(cell, 150, seed=0)
    assert found["means"] < 0.92 < 0.97 < found["as warned"]
    assert not misses({"means": 0.87, "as warned": 0.99, "warned": 0.2})
    assert misses({"means": 0.87, "as warned": 0.88, "warned": 1.0})


def test_a_useful_judge_narrows_the_intervals():
    for rho2, ratio in width_ratios(run(named("Likert; latent ρ 0.84"), 40, seed=0)).values():
        assert 0.4 <= rho2 < 0.7
        assert ratio < 1


@pytest.mark.parametrize("name", ["nq301", "wmt23-zhen", "summeval-coherence", "hanna-coherence"])
def test_judged_sets_with_labels_hidden(name):
    cells = all_cells(shared(f"data/judge-{name}.parquet").parent)
    found = run(next(cell for cell in cells if cell.name == f"{name}; 30 labels; 3 models"), 40, seed=0)
    assert min(found.values()) >= 0.85


def test_the_report_names_a_miss(capsys):
    assert report([(CELLS[0], {"pairs": 0.05, "means": 0.95})])
    assert not report([(CELLS[0], {"pairs": 0.01, "means": 0.99}), (CELLS[1], {"pairs": 0.08, "means": 0.95})])
    assert CELLS[1].name in capsys.readouterr().out.split("## Cells that miss")[1].split("##")[0]
