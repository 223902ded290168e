"""The order of rows, of columns and of files never changes a result, even in its last digit."""

import numpy as np
import pandas as pd
import pytest

import auditor
from tests.boards import figures, judged_board, random_board, seeds, table, write

pytestmark = pytest.mark.threads

SEEDS = seeds(3)
BOARDS = {
    "ties": lambda seed: table({name: np.roll([1, 1, 0, 0, 1] * 4, seed + i) for i, name in enumerate("bAaB")}),
    "clusters": lambda seed: random_board(seed, items=60),
    "missing": lambda seed: random_board(seed, "unbounded", items=60, missing=0.2),
    "runs": lambda seed: pd.concat(
        random_board(10 * seed + run, "fraction", items=30, clusters=0, missing=0.1, run=run) for run in range(4)
    ),
    "benchmarks": lambda seed: pd.concat(
        random_board(10 * seed + i, "fraction", items=40, missing=0.1, benchmark=name) for i, name in enumerate("xyz")
    ),
}


def shuffled(frame, random):
    return frame.iloc[random.permutation(len(frame)), random.permutation(frame.shape[1])]


def scattered(frame, random):
    """The rows dealt to three files, each with its own order of columns."""
    dealt = random.integers(3, size=len(frame))
    return [write(f"part{part}.csv", shuffled(frame[dealt == part], random)) for part in random.permutation(3)]


def audited(target, **options):
    return figures(auditor.audit(target, pairs="all", **options))


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("kind", BOARDS)
def test_a_long_table(kind, seed):
    board, random = BOARDS[kind](seed), np.random.default_rng(seed)
    expected, files = audited(board), scattered(board, random)
    assert audited(shuffled(board, random)) == expected
    assert audited(files) == expected
    assert audited(files[::-1]) == expected


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(("rows", "columns"), [("item", "model"), ("model", "item")])
def test_a_wide_table(rows, columns, seed):
    board = random_board(seed, "fraction", items=30, clusters=0, missing=0.1)
    wide = board.pivot(index=rows, columns=columns, values="score").reset_index()
    assert audited(write("s.csv", shuffled(wide, np.random.default_rng(seed)))) == audited(board)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_file_for_each_model(seed):
    board, random = BOARDS["ties"](seed).replace({"model": {"a": "c", "b": "d"}}), np.random.default_rng(seed)
    files = [write(f"{name}.csv", shuffled(rows[["item", "score"]], random)) for name, rows in board.groupby("model")]
    assert audited(random.permutation(files).tolist()) == audited(board)


@pytest.mark.parametrize("missing", ["common", "wrong"])
def test_other_rules_for_missing_items(missing):
    board = random_board(0, "fraction", missing=0.1)
    assert audited(scattered(board, np.random.default_rng(0)), missing=missing) == audited(board, missing=missing)


@pytest.mark.parametrize("kind", ["ties", "clusters", "runs"])
def test_a_comparison(kind):
    board = BOARDS[kind](0)
    assert figures(auditor.compare(scattered(board, np.random.default_rng(0)))) == figures(auditor.compare(board))


@pytest.mark.parametrize("seed", SEEDS)
def test_label_sheets(seed):
    board, random = judged_board(seed, items=60).drop(columns="human"), np.random.default_rng(seed)
    sheet = pd.read_csv(auditor.label(board, "sheet.csv", show="item", seed=seed).path)
    sheet = sheet.assign(label=random.integers(1, 6, len(sheet)))
    expected = figures(auditor.compare(board, labels=write("sheet.csv", sheet)))
    assert figures(auditor.compare(shuffled(board, random), labels=scattered(sheet, random))) == expected
