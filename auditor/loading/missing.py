"""The one rule for blank scores and missing items, which --missing chooses."""

from dataclasses import replace

import numpy as np

from auditor.errors import InputError
from auditor.loading.rows import ScoreRows
from auditor.model.board import known_range
from auditor.model.items import ItemScores
from auditor_adapters.core.provenance import Notice, Scoring
from auditor_adapters.support.names import count, listing

Settled = tuple[ItemScores, list[Notice]]


def worst_score(scoring: Scoring, extremes: tuple[float, float], where: str) -> float:
    if (ends := known_range(scoring, extremes)) is None:
        raise InputError(f"{where}: --missing wrong needs the worst possible score. Give --range LOW HIGH.")
    return ends[scoring.lower_is_better]


def settle_blanks(rows: ScoreRows, worst: float | None, *, hint: bool) -> tuple[ScoreRows, list[Notice]]:
    """This comes before runs are averaged, so that a blank run that counts as wrong lowers its item's mean."""
    blank = np.isnan(rows.score)
    if not blank.any():
        return rows, []
    said = f"{count(int(np.count_nonzero(blank)), 'score is', 'scores are')} blank, and taken as"
    if worst is not None:
        filled = replace(rows, score=np.where(blank, worst, rows.score))
        return filled, [Notice("blank_scores", f"{said} {worst:.12g} (--missing wrong).")]
    advice = " All others are 1, so if a blank means a wrong answer, add --missing wrong."
    return rows, [Notice("blank_scores", f"{said} missing.{advice * (hint and rows.extremes == (1, 1))}")]


def count_as_wrong(items: ItemScores, worst: float) -> Settled:
    absent = np.isnan(items.values)
    if not absent.any():
        return items, []
    said = (
        f"{count(int(absent.sum()), 'missing item counts', 'missing items count')} as {worst:.12g} (--missing wrong)."
    )
    tables = {
        model: table._replace(scores=np.where(absent[items.models.index(model)], worst, table.scores))
        for model, table in items.run_tables.items()
    }
    filled = replace(items, values=np.where(absent, np.float64(worst), items.values), run_tables=tables)
    return filled, [Notice("missing_wrong", said)]


def scored_models(items: ItemScores) -> Settled:
    unscored = np.isnan(items.values).all(axis=(1, 2))
    if not unscored.any():
        return items, []
    said = f"Left out, because every score is blank: {listing(items.models[i] for i in np.flatnonzero(unscored))}."
    return items.of_models(np.flatnonzero(~unscored)), [Notice("no_scores", said)]


def common_items(items: ItemScores, where: str, *, asked: bool = True) -> Settled:
    lacked = items.absent.any(axis=(0, 1))
    if not lacked.any():
        return items, []
    if lacked.all():
        raise InputError(f"{where}: no item is shared by all models. Leave out --missing common, or choose --models.")
    said = f"{int(lacked.sum()):,} of {len(items.ids):,} items are left out, since some model lacks them"
    return items.of_items(np.flatnonzero(~lacked)), [
        Notice("missing_common", f"{said}{' (--missing common)' * asked}.")
    ]
