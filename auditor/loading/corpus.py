"""A corpus metric's benchmark: each item's counts, averaged over its runs."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from auditor.errors import InputError
from auditor.loading.matrix import run_tables
from auditor.loading.rows import ScoreRows
from auditor.loading.screening.lengths import unlike_lengths
from auditor.model.items import ItemScores
from auditor_adapters.core.metrics import CLASSES, CORPUS, LOSS, RATIO
from auditor_adapters.core.provenance import Notice
from auditor_adapters.core.scores import Scores
from auditor_adapters.support.names import count, listing
from auditor_adapters.support.sql import literal
from auditor_adapters.table.counted import MOST_CLASSES
from auditor_stats.base.arrays import Floats
from auditor_stats.corpus.formulas import class_columns
from auditor_stats.corpus.jackknife import FEWEST_IN_DENOMINATOR, pseudo_scores

if TYPE_CHECKING:
    from scipy.sparse import csr_array

RARE_CLASS = 5


def count_columns(scores: Scores, benchmark: str) -> dict[str, str]:
    [(width,)] = scores.fetch(f"select max(len(counts)) from scores where benchmark = {literal(benchmark)}")
    return {f"count {i}": f"coalesce(counts[{i + 1}], 'nan')" for i in range(width or 0)}


def with_counts(items: ItemScores, rows: ScoreRows, metric: str, where: str) -> tuple[ItemScores, list[Notice]]:
    """The runs' scores become pseudo-scores too, each run's by itself, so that their means are the runs' own scores."""
    from scipy.sparse import csr_array

    scored = np.flatnonzero(~np.isnan(rows.score))
    given = np.column_stack([own[scored] for name, own in rows.others.items() if name.startswith("count ")])
    cell, notices = rows.cell[scored].astype(np.intp), list[Notice]()
    if CORPUS[metric].counts == CLASSES:
        counts = _of_classes(given, metric, where)
        notices += _about_classes(given, rows, cell, metric)
    else:
        counts = csr_array(given)
    runs = np.bincount(cell, minlength=items.values.size)
    summed = csr_array((np.ones(len(cell)), (cell, np.arange(len(cell)))), shape=(len(runs), len(cell))) @ counts
    summed.data /= np.repeat(runs, np.diff(summed.indptr))
    if CORPUS[metric].counts == LOSS:
        parts = np.where(runs > 0, summed.toarray().T, np.nan).reshape(2, *rows.shape)
        notices += unlike_lengths(parts[0], parts[1], rows.models, metric, where)
    tables = {}
    if rows.run is not None:
        pseudo, run = np.full(len(rows.score), np.nan), cell // len(rows.items) * len(rows.runs) + rows.run[scored]
        order = np.lexsort((cell, run))
        for own in np.split(order, np.flatnonzero(np.diff(run[order])) + 1):
            pseudo[scored[own]] = pseudo_scores(metric, counts[own])
        tables = dict(run_tables(replace(rows, score=pseudo), items.values))
    return replace(items, counts=summed, noise=None, run_tables=tables), notices


def _of_classes(pairs: Floats, metric: str, where: str) -> "csr_array":
    from scipy.sparse import csr_array

    classes = np.union1d(pairs[:, 0], [0, 1] if metric == "f1" else [])
    if not 1 < len(classes) <= MOST_CLASSES:
        raise InputError(
            f"{where}: the labels have {count(len(classes), 'class', 'classes')}, and {CORPUS[metric].title} needs "
            f"from 2 to {MOST_CLASSES:,}. Name the column of labels with --reference."
        )
    if metric == "f1" and not pairs[:, 0].any():
        raise InputError(f"{where}: no label is 1, so F1 is 0 for every model. Give the positive class 1 with --value.")
    columns, ones, width = class_columns(pairs[:, 0], pairs[:, 1], classes)
    return csr_array((ones.ravel(), columns.ravel(), np.arange(0, ones.size + 1, 3)), shape=(len(pairs), width))


def _about_classes(pairs: Floats, rows: ScoreRows, cell: np.ndarray, metric: str) -> Iterator[Notice]:
    model, item = np.divmod(cell, len(rows.items))
    classes, sizes = np.unique(pairs[np.unique(item, return_index=True)[1], 0], return_counts=True)
    if rare := int((sizes < RARE_CLASS).sum()):
        yield Notice(
            "rare_classes",
            f"{rare:,} of {len(sizes):,} classes {'has' if rare == 1 else 'have'} under {RARE_CLASS} items, so single "
            f"items sway {CORPUS[metric].title}, and its intervals are wide.",
        )
    known = np.append(classes, 0) if metric == "f1" else np.unique(pairs[:, 0])
    strays = np.bincount(model[~np.isin(pairs[:, 1], known)], minlength=len(rows.models))
    if own := [f"{strays[i]:,} of {rows.models[i]}" for i in np.argsort(-strays, kind="stable") if strays[i]]:
        yield Notice("stray_predictions", f"Predictions that are no item's label count as wrong: {listing(own, 3)}.")


def scorable_models(items: ItemScores, metric: str, where: str) -> tuple[ItemScores, list[Notice]]:
    """Without those whose score has no usable error."""
    counts, present = items.item_counts(), ~items.absent[:, 0]
    own = (counts[model * len(items.ids) + np.flatnonzero(row)] for model, row in enumerate(present))
    usable = np.array([not np.isnan(pseudo_scores(metric, one)).any() for one in own])
    if usable.all():
        return items, []
    needs = f"a ratio needs {FEWEST_IN_DENOMINATOR} items that add to its denominator, such as solved ones"
    why = needs if metric == RATIO else f"{CORPUS[metric].title} needs lengths above 0, and a result under 1e60"
    if not usable.any():
        raise InputError(f"{where}: no model can be scored, since {why}. Check the column of --per, or add items.")
    said = f"Left out, since {why}: {listing((items.models[i] for i in np.flatnonzero(~usable)), 20)}."
    return items.of_models(np.flatnonzero(usable)), [Notice("unscorable_models", said)]
