"""Generated boards as large as the largest public one."""

from pathlib import Path

import numpy as np
import pandas as pd

from auditor_adapters.support import sql

MODELS, ITEMS, SUBJECTS = 4_576, 12_032, 14


def write_board(
    path: Path,
    *,
    models: int = MODELS,
    items: int = ITEMS,
    missing: float = 0.0,
    fractions: bool = False,
    benchmarks: int = 1,
    wide: bool = False,
) -> Path:
    """Models differ in skill, and items in difficulty.

    The table is Parquet, CSV or JSON Lines by its suffix. With no suffix it is a folder with a CSV for each model.
    A `wide` one is a CSV with a column for each model.
    """
    random = np.random.default_rng(0)
    skill, ease = random.normal(-0.6, 0.9, models), random.normal(0, 1.2, items)
    chance = (1 / (1 + np.exp(-np.add.outer(skill, ease)))).ravel()
    scores = (
        np.round(random.beta(2 * chance, 2 * (1 - chance)), 3) if fractions else random.random(chance.size) < chance
    )
    cells = pd.DataFrame({"cell": np.arange(chance.size), "score": scores.astype(float if fractions else np.int8)})
    if wide:
        names = [f"lab-{model % 900}/model-{model}-instruct" for model in range(models)]
        ids = {"item": [f"q{item}" for item in range(items)]}
        ids["cluster"] = [f"subject-{item * SUBJECTS // items}" for item in range(items)]
        by_model = pd.DataFrame(cells["score"].to_numpy().reshape(models, items).T, columns=names)
        pd.concat([pd.DataFrame(ids), by_model], axis=1).to_csv(path, index=False)
        return path
    task = f", 'task-' || cell % {items} % {benchmarks} as benchmark" if benchmarks > 1 else ""
    rows = (
        sql.connect()
        .from_df(cells[random.random(chance.size) >= missing])
        .select(
            f"""printf('lab-%d/model-%d-instruct', cell // {items} % 900, cell // {items}) as model,
        'q' || cell % {items} as item, 'subject-' || cell % {items} * {SUBJECTS} // {items} as cluster, score{task}"""
        )
    )
    if path.suffix == ".jsonl":
        rows.query("scores", f"copy scores to {sql.literal(str(path))} (format json)")
    elif path.suffix:
        (rows.write_parquet if path.suffix == ".parquet" else rows.write_csv)(str(path))
    else:
        path.mkdir()
        for number, (_, own) in enumerate(rows.df().groupby("model", sort=False)):
            own.to_csv(path / f"model-{number}.csv", index=False)
    return path
