"""Generated boards as large as the largest public one."""

from pathlib import Path

import numpy as np
import pandas as pd

from auditor_adapters.support import sql

MODELS, ITEMS, SUBJECTS = 4_576, 12_032, 14


def write_board(
    path: Path, *, models: int = MODELS, items: int = ITEMS, missing: float = 0.0, fractions: bool = False
) -> Path:
    """A long table, as Parquet or CSV by its suffix. Models differ in skill, and items in difficulty."""
    random = np.random.default_rng(0)
    skill, ease = random.normal(-0.6, 0.9, models), random.normal(0, 1.2, items)
    chance = (1 / (1 + np.exp(-np.add.outer(skill, ease)))).ravel()
    scores = (
        np.round(random.beta(2 * chance, 2 * (1 - chance)), 3) if fractions else random.random(chance.size) < chance
    )
    cells = pd.DataFrame({"cell": np.arange(chance.size), "score": scores.astype(float if fractions else np.int8)})
    rows = (
        sql.connect()
        .from_df(cells[random.random(chance.size) >= missing])
        .select(
            f"""printf('lab-%d/model-%d-instruct', cell // {items} % 900, cell // {items}) as model,
        'q' || cell % {items} as item, 'subject-' || cell % {items} * {SUBJECTS} // {items} as cluster, score"""
        )
    )
    (rows.write_parquet if path.suffix == ".parquet" else rows.write_csv)(str(path))
    return path
