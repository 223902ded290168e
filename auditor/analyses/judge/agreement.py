"""How well a judge follows the human labels."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from auditor.analyses.judge.result import AlignedModel, AlignedPair, Alignment
from auditor.analyses.sample import Sample
from auditor.model.board import Board
from auditor.model.items import ItemScores
from auditor.options.compare import CompareOptions
from auditor.output.columns import rows_of
from auditor_adapters.core.provenance import Notice
from auditor_stats.alignment import judge_alignment
from auditor_stats.base.arrays import Ints


def align_judge(board: Board, choices: CompareOptions) -> Alignment:
    sample = Sample.of(board)
    items = sample.items.of_items(_as_in_the_files(sample.items))
    levels = [f" at {level}" for level in items.levels] or [""]
    names = np.array([model + level for model in items.models for level in levels], dtype=object)
    result = judge_alignment(
        *items.judged(),
        names=list(names),
        score_range=sample.benchmark.scoring.range,
        score_type=choices.score_type,
        columns=dict(_other_columns(items)),
        selection=choices.selection,
        alpha=choices.alpha,
        seed=choices.seed,
    )
    pairs = vars(result.pairs) | {"a": names[result.pairs.a], "b": names[result.pairs.b]}
    figures: dict[str, Any] = vars(result) | {
        "models": tuple(rows_of(AlignedModel, vars(result.models) | {"model": names}, {})),
        "pairs": tuple(rows_of(AlignedPair, pairs, {})),
        "warnings": (*sample.notices, *(Notice(*caution) for caution in result.warnings)),
    }
    return Alignment(source=board.source, alpha=choices.alpha, range=sample.benchmark.range, **figures)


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
