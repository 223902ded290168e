"""How often the check for what is not a score misfires on real boards and small draws, and what it catches in them."""

import argparse
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from processes import SHARED

from auditor.errors import InputError
from auditor.loading.rows import ScoreRows, read_rows
from auditor.loading.screening import LEFT_OUT, Screen
from auditor.loading.screening.labels import far_labels
from auditor_adapters.core.provenance import Scoring
from auditor_adapters.core.scores import Scores

BOARDS = [
    "mmlu-pro",
    "swe-bench-verified",
    "open-llm-musr",
    "open-llm-ifeval",
    "open-llm-math-hard",
    "cruxeval-runs",
    "livecodebench",
    "alpacaeval",
    "terminal-bench-2",
    "judge-nq301",
    "judge-wmt23-zhen",
    "judge-summeval-coherence",
    "judge-hanna-coherence",
]
MODELS, ITEMS = (2, 3, 4, 6, 10), (15, 20, 30, 50, 80)
OUTCOMES = ("refused", "left out", "warned")
# Refused or left out, as a share of all draws.
TARGET = 0.001


def boards(folder: Path, names: list[str]) -> Iterator[tuple[str, pd.DataFrame]]:
    for name in names:
        board = pd.read_parquet(folder / f"{name}.parquet")
        yield name, board
        if "human" in board:
            yield f"{name}, labels as scores", board.assign(score=board.human).drop(columns="human")
        if board.score.max() <= 0:
            yield f"{name}, as positive penalties", board.assign(score=-board.score, human=-board.human)


def draws(board: pd.DataFrame, number: int, random: np.random.Generator) -> Iterator[pd.DataFrame]:
    models, items = (pd.factorize(board[name])[0] for name in ("model", "item"))
    for _ in range(number):
        model_place, item_place = (random.permutation(ids.max() + 1)[ids] for ids in (models, items))
        rows = np.flatnonzero((model_place < random.choice(MODELS)) & (item_place < random.choice(ITEMS)))
        yield board.iloc[rows[np.lexsort((item_place[rows], model_place[rows]))]]


def with_total(draw: pd.DataFrame, random: np.random.Generator) -> pd.DataFrame | None:
    """A last model or item that is the sum or the mean of the others, to 2 to 4 decimals, under a neutral name.

    None where that is constant or 0/1, and so like any scores.
    """
    kind, other = random.permutation(["model", "item"])
    means = draw.groupby(["model", "item"], sort=False, as_index=False).score.mean()
    total = means.groupby(other, sort=False).score.agg(random.choice(["sum", "mean"])).round(random.integers(2, 5))
    if total.nunique() == 1 or total.isin([0, 1]).all():
        return None
    return pd.concat([draw.drop(columns="human", errors="ignore"), total.reset_index().assign(**{kind: "extra"})])


def outcome(scores: Scores, table: pd.DataFrame) -> tuple[str, str]:
    table = table.assign(row=np.arange(len(table)))
    # DuckDB scans pandas' objects quicker than it sets up a scan of Arrow's strings.
    scores.connection.register("drawn", table.astype({"model": object, "item": object}))
    scores.settle(score="score")
    scores.fetch("truncate settled")
    names = ", ".join(name for name in ("model", "item", "score", "run", "human", "row") if name in table)
    scores.fetch(f"insert into settled by name select {names}, '' as benchmark, 0 as file from drawn")
    screen = Screen(scores, "the draw", stored=False)

    def rows() -> ScoreRows:
        return read_rows(scores, "", "the draw", {})

    try:
        notices = [screen.warning(misfit) for misfit in far_labels(scores, None, {})]
        notices += screen.sift(rows(), Scoring(), rows)[1]
    except InputError as error:
        return "refused", str(error)
    if not notices:
        return "passed", ""
    return "left out" if notices[0].code == LEFT_OUT else "warned", notices[0].message


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, default=SHARED / "data", help="where the boards' Parquet files are")
    parser.add_argument("--draws", type=int, default=300, help="from each board")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--show", action="store_true", help="print what each misfire said")
    parser.add_argument("--boards", nargs="+", default=BOARDS, choices=BOARDS)
    given = parser.parse_args()
    random, honest, planted, whole = np.random.default_rng(given.seed), Counter(), Counter(), Counter()
    print(f"{'board':44}{'whole':>8}{''.join(f'{name:>10}' for name in OUTCOMES)}{'totals missed':>15}")
    with Scores() as scores:
        # As a wide table, on which most is checked.
        scores.add("the draw", "range(0)", {"col": "0"})
        for name, board in boards(given.folder, given.boards):
            own, caught, in_full = Counter(), Counter(), outcome(scores, board)[0]
            for number, draw in enumerate(draws(board, given.draws, random)):
                found, message = outcome(scores, draw)
                own[found] += 1
                if given.show and message:
                    print(f"    {draw.model.nunique()} x {draw['item'].nunique()} {found}: {message[:150]}")
                if number % 5 == 0 and (spoilt := with_total(draw, random)) is not None:
                    caught[outcome(scores, spoilt)[0]] += 1
            counts = "".join(f"{own[found]:>10}" for found in OUTCOMES)
            print(f"{name:44}{in_full:>8}{counts}{caught['passed']:>9} of {caught.total()}", flush=True)
            honest, planted, whole = honest + own, planted + caught, whole + Counter([in_full])
    print(f"Whole boards: {dict(whole)}\nDraws: {dict(honest)}\nDraws with a total: {dict(planted)}")
    return int(
        whole["refused"] + whole["left out"] > 0 or honest["refused"] + honest["left out"] > TARGET * honest.total()
    )


if __name__ == "__main__":
    sys.exit(main())
