"""From a benchmark's rows to its matrices: one score in each cell and run, and then the mean of the runs."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from auditor.loading.rows import ScoreRows
from auditor.model.items import ItemScores, Runs, RunTable
from auditor.model.whole_runs import WHOLE_SHARE, failed_runs
from auditor.options.read import ReadOptions
from auditor_adapters.core.provenance import Notice
from auditor_adapters.core.scores import Scores
from auditor_adapters.support.errors import SourceError
from auditor_adapters.support.names import count, listing, natural_order
from auditor_stats.base.arrays import Floats, Ints, batches
from auditor_stats.paired.runs import average_runs

# With more names than this, the column of runs holds the ids of samples.
MOST_RUN_NAMES = 1000


def further_columns(reading: ReadOptions, *, with_runs: bool, raters: int) -> dict[str, str]:
    """SQL for what `item_scores` needs beside the scores. Only what is wanted is fetched, to save memory."""
    columns = {"human": "coalesce(human, 'nan')"} if with_runs else {}
    columns |= {f"rater {i}": f"coalesce(ratings[{i + 1}], 'nan')" for i in range(raters)}
    if reading.pareto is not None:
        columns["second"] = "coalesce(second, 'nan')"
    if with_runs:
        columns["place"] = "file * 1e12 + coalesce(row, 0)"
        columns |= {f"fact {name}": f"coalesce(facts[{i}], '')" for i, name in enumerate(reading.facts, 1)}
    return columns


def two_clusters(scores: Scores, rows: ScoreRows) -> SourceError | None:
    """The error for an item that has a cluster in one row, and another or none in the next."""
    if len(rows.cluster_sizes) < 2 or len(set(rows.items)) == len(rows.items):
        return None
    item = min(item for item, times in Counter(rows.items).items() if times > 1)
    # Items without a cluster come last.
    lacking = rows.items[len(rows.items) - rows.cluster_sizes.get(None, 0) :]
    return scores.cluster_error(rows.benchmark, None if item in lacking else item)


def lacking_cluster(scores: Scores, rows: ScoreRows) -> SourceError | None:
    mixed = None in rows.cluster_sizes and len(rows.cluster_sizes) > 1
    return scores.cluster_error(rows.benchmark, None) if mixed else None


def has_repeat(rows: ScoreRows) -> bool:
    """Whether some model has two scores for one item, level and run."""
    cell, shape = _cells(rows)
    positions = cell if rows.run is None else cell.astype(np.intp) * len(rows.runs) + rows.run
    size = math.prod(shape) * len(rows.runs)
    if size > 8 * len(positions):
        return len(np.unique(positions)) < len(positions)
    seen = np.zeros(size, dtype=bool)
    seen[positions] = True
    return int(np.count_nonzero(seen)) < len(positions)


def item_scores(rows: ScoreRows, reading: ReadOptions) -> ItemScores:
    cell, shape = _cells(rows)

    def means(column: Floats) -> Floats:
        return _fill(cell, column, shape, repeated=rows.run is not None)[0].astype(float)

    values, noise = _fill(cell, rows.score, shape, repeated=rows.run is not None)
    return ItemScores(
        models=rows.models,
        levels=tuple(level or "" for level in rows.levels) if reading.by is not None else (),
        ids=rows.items,
        clusters=tuple(name for name in rows.cluster_sizes if name is not None),
        cluster_of=np.repeat(np.arange(len(rows.cluster_sizes)), list(rows.cluster_sizes.values())),
        values=values,
        noise=noise,
        human=means(usable_labels(rows)) if reading.judged else None,
        second=means(rows.others["second"]) if "second" in rows.others else None,
        runs=_runs(rows, cell, reading.facts) if "place" in rows.others else None,
        run_tables=dict(run_tables(rows, values)),
    )


def usable_labels(rows: ScoreRows) -> Floats:
    """A label beside a blank score corrects nothing."""
    return np.where(np.isnan(rows.score), np.nan, rows.others["human"])


def ratings(rows: ScoreRows) -> Floats | None:
    """Rows x raters, where some answer has several people's labels."""
    columns = [column for name, column in rows.others.items() if name.startswith("rater ")]
    return np.where(np.isnan(rows.score), np.nan, columns).T if columns else None


def _cells(rows: ScoreRows) -> tuple[Ints, tuple[int, int, int]]:
    """Each score's flat position among models x levels x items, and that shape."""
    shape = len(rows.models), len(rows.levels), len(rows.items)
    if rows.level is None:
        return rows.cell, shape
    model, item = np.divmod(rows.cell, shape[2])
    return np.ravel_multi_index((model, rows.level, item), shape), shape


def _fill(
    cell: Ints, score: Floats, shape: tuple[int, int, int], *, repeated: bool
) -> tuple[NDArray[np.floating[Any]], Floats | None]:
    if repeated:
        scored = ~np.isnan(score)
        means, noise = average_runs(cell[scored], score[scored], (shape[0] * shape[1], shape[2]))
        return means.reshape(shape), None if np.isnan(noise).all() else noise.reshape(shape)
    with np.errstate(over="ignore"):
        parts = (score[batch] for batch in batches(len(score), 1))
        narrow = all(((part.astype(np.float32) == part) | np.isnan(part)).all() for part in parts)
    values: NDArray[Any] = np.full(math.prod(shape), np.nan, dtype=np.float32 if narrow else np.float64)
    values[cell] = score
    return values.reshape(shape), None


def run_tables(rows: ScoreRows, values: NDArray[Any]) -> Iterator[tuple[str, RunTable]]:
    """Only runs with half of their model's items are laid out, so the tables take no more room than the rows."""
    if rows.run is None or rows.level is not None:
        return
    scored = np.flatnonzero(~np.isnan(rows.score))
    scored = scored[np.argsort(rows.cell[scored], kind="stable")]
    edges = np.searchsorted(rows.cell[scored], np.arange(1, len(rows.models)) * len(rows.items))
    for model, own, means in zip(rows.models, np.split(scored, edges), values, strict=True):
        runs, run_of, sizes = np.unique(rows.run[own], return_inverse=True, return_counts=True)
        large = {rows.runs[runs[i]] or "": i for i in np.flatnonzero(2 * sizes >= np.count_nonzero(~np.isnan(means)))}
        if len(names := tuple(sorted(large, key=natural_order))) > 1:
            # The small runs all go to a last row, which is dropped.
            row_of, table = np.full(len(runs), len(names)), np.full((len(names) + 1, len(rows.items)), np.nan)
            row_of[[large[name] for name in names]] = np.arange(len(names))
            table[row_of[run_of], rows.cell[own] % len(rows.items)] = rows.score[own]
            yield model, RunTable(names, table[:-1])


def _runs(rows: ScoreRows, cell: Ints, facts: Sequence[str]) -> Runs:
    run = np.zeros(len(cell), dtype=int) if rows.run is None else rows.run
    order, rated = np.lexsort((run, cell)), ratings(rows)
    return Runs(
        cell=cell[order],
        name=np.array(rows.runs, dtype=object)[run[order]],
        score=rows.score[order],
        human=rows.others["human"][order],
        place=rows.others["place"][order],
        facts={name: rows.others[f"fact {name}"][order] for name in facts},
        ratings=None if rated is None else rated[order],
    )


def short_runs(rows: ScoreRows, items: ItemScores) -> Iterator[Notice]:
    """Runs that stopped early, of models that also have a whole one."""
    if rows.run is None or rows.level is not None or len(rows.runs) > MOST_RUN_NAMES:
        return
    scored, shape = ~np.isnan(rows.score), (len(rows.models), len(rows.runs))
    place = np.ravel_multi_index((rows.cell[scored] // len(rows.items), rows.run[scored]), shape)
    sizes = np.bincount(place, minlength=math.prod(shape)).reshape(shape)
    own = np.count_nonzero(~items.absent[:, 0], axis=1)[:, None]
    whole = sizes >= WHOLE_SHARE * own
    short = np.argwhere((sizes > 0) & ~whole & whole.any(axis=1, keepdims=True))
    runs = [f"run {rows.runs[r]} of {rows.models[m]} has {sizes[m, r]:,} of {own[m, 0]:,}" for m, r in short]
    if runs:
        yield Notice(
            "short_runs",
            f"Not every run has all its model's items: {listing(runs, 2)}. An item's score is the mean of the runs "
            "that have it, so a weak run that stopped early flatters its model.",
        )


def runs_that_failed(items: ItemScores, *, lower_is_better: bool) -> Iterator[Notice]:
    for model, table in items.run_tables.items():
        if names := failed_runs(table, len(items.scores_of(model)), lower_is_better=lower_is_better):
            yield Notice(
                "failed_run",
                f"{model} has {count(len(names), 'run')} with its worst score on every item, unlike its other runs: "
                f"{listing((f'run {name}' for name in names), 3)}. That looks like a crash or a failed grader, and it "
                "counts in the scores. Run it again, or remove its rows.",
            )
