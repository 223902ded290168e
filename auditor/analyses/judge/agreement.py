"""How well a judge follows the human labels."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from auditor.analyses.judge.result import AlignedModel, AlignedPair, Alignment
from auditor.analyses.labelling import Labelling
from auditor.analyses.sample import Sample
from auditor.model.board import Board
from auditor.model.items import ItemScores
from auditor.options.compare import CompareOptions
from auditor.output.columns import rows_of
from auditor_adapters.core.provenance import Notice
from auditor_stats.alignment import judge_alignment
from auditor_stats.alignment.raters import rater_agreement
from auditor_stats.base.arrays import Ints
from auditor_stats.base.records import RaterAgreement


def align_judge(board: Board, choices: CompareOptions) -> Alignment:
    sample = Sample.of(board)
    items = sample.items.of_items(_as_in_the_files(sample.items))
    levels = [f" at {level}" for level in items.levels] or [""]
    names = np.array([model + level for model in items.models for level in levels], dtype=object)
    at_level = replace(choices, alpha=board.rounds.level(choices.alpha)) if board.rounds else choices
    result = judge_alignment(
        *items.judged(),
        names=list(names),
        score_range=sample.benchmark.scoring.range,
        score_type=choices.score_type,
        columns=dict(_other_columns(items)),
        selection=choices.selection,
        alpha=at_level.alpha,
        seed=choices.seed,
    )
    pairs = vars(result.pairs) | {"a": names[result.pairs.a], "b": names[result.pairs.b]}
    figures: dict[str, Any] = vars(result) | {
        "models": tuple(rows_of(AlignedModel, vars(result.models) | {"model": names}, {})),
        "pairs": tuple(rows_of(AlignedPair, pairs, {})),
        "warnings": (*sample.notices, *(Notice(*caution) for caution in result.warnings)),
        "labelling": Labelling.of(board.rounds, choices.alpha, None),
    }
    raters = _raters(items, sample.benchmark.scoring.range, at_level)
    return Alignment(source=board.source, alpha=choices.alpha, range=sample.benchmark.range, raters=raters, **figures)


def _raters(items: ItemScores, declared: tuple[float, float] | None, choices: CompareOptions) -> RaterAgreement | None:
    """Here each run is an answer of its own."""
    runs = items.every_run()
    if runs.ratings is None:
        return None
    row, item = np.divmod(runs.cell, len(items.ids))
    labelled = ~np.isnan(runs.human)
    _, row = np.unique((row * (runs.number.max() + 1) + runs.number)[labelled], return_inverse=True)
    _, item = np.unique(item[labelled], return_inverse=True)
    tables = np.full((1 + runs.ratings.shape[1], row.max() + 1, item.max() + 1), np.nan)
    tables[:, row, item] = np.column_stack([runs.score, runs.ratings])[labelled].T
    return rater_agreement(tables[0], tables[1:], score_range=declared, alpha=choices.alpha, seed=choices.seed)


def _as_in_the_files(items: ItemScores) -> Ints:
    """The order in which "the first 30" and "every tenth" show."""
    runs, first_seen = items.every_run(), np.full(len(items.ids), np.inf)
    np.minimum.at(first_seen, runs.cell % len(items.ids), runs.place)
    return np.argsort(first_seen, kind="stable")


def _other_columns(items: ItemScores) -> Iterator[tuple[str, NDArray[Any]]]:
    """What labelled and unlabelled items should be alike in, laid out as the scores are: as numbers, or else text."""
    runs, shape = items.every_run(), (items.values.size // len(items.ids), len(items.ids))
    for name, column in runs.facts.items():
        table = np.full(shape, "", dtype=object)
        table.flat[runs.cell] = column
        try:
            yield name, np.where(table == "", "nan", table).astype(float)
        except ValueError:
            yield name, table.astype(str)
    if items.clusters:
        yield "cluster", np.broadcast_to(np.array(items.clusters)[items.cluster_of], shape)
