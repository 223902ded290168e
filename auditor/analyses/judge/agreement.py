"""How well a judge follows the human labels."""

from typing import Any

import numpy as np

from auditor.analyses.judge.results import AlignedModel, AlignedPair, Alignment
from auditor.errors import OptionError
from auditor.loading.observations import Observations, observe
from auditor.options.compare import CompareOptions
from auditor.options.read import ReadOptions
from auditor.output.columns import rows_of
from auditor.rankings.label_checks import unrandom_labels
from auditor_adapters.core.provenance import Notice
from auditor_stats.alignment import judge_alignment
from auditor_stats.base.arrays import Floats


def align_judge(target: Any, reading: ReadOptions, choices: CompareOptions) -> Alignment:
    if not reading.judged:
        raise OptionError("Name the column of human labels with --human, or a filled-in sheet with --labels.")
    found = observe(target, reading)
    levels = [f" at {level}" for level in found.levels] or [""]
    names = np.array([model + level for model in found.models for level in levels], dtype=object)
    # In the files' order, where "the first 30" and "every tenth" show.
    order = np.argsort(found.first_seen, kind="stable")
    judge, human = (table[:, order] for table in _by_row(found))
    result = judge_alignment(
        judge,
        human,
        names=list(names),
        score_range=found.scoring.range,
        score_type=choices.score_type,
        columns={name: np.repeat(table, len(levels), axis=0)[:, order] for name, table in found.facts.items()},
        selection=choices.selection,
        alpha=choices.alpha,
        seed=choices.seed,
    )
    pairs = vars(result.pairs) | {"a": names[result.pairs.a], "b": names[result.pairs.b]}
    figures: dict[str, Any] = vars(result) | {
        "models": tuple(rows_of(AlignedModel, vars(result.models) | {"model": names}, {})),
        "pairs": tuple(rows_of(AlignedPair, pairs, {})),
        "warnings": (*found.notices, *(Notice(*caution) for caution in result.warnings)),
    }
    return Alignment(source=found.source, alpha=choices.alpha, range=found.range, **figures)


def label_cautions(found: Observations) -> list[Notice]:
    """The checks of randomness, on items in the order of their ids so that the order of rows cannot matter."""
    return [] if found.human is None else unrandom_labels(*_by_row(found))


def _by_row(found: Observations) -> tuple[Floats, Floats]:
    """The judge's scores and the labels, with a row for each model at each level."""
    assert found.human is not None
    items = found.human.shape[2]
    return found.means.reshape(-1, items), found.human.reshape(-1, items)
