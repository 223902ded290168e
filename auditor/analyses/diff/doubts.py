"""What keeps a gate from passing, whatever the scores say."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from auditor.analyses.audit.failures import IF_ITS_OWN, failure_of, is_about
from auditor.analyses.diff.differences import score_names
from auditor.errors import OptionError
from auditor.loading.sides import Sides
from auditor.model.board import Benchmark, Board
from auditor_adapters.core.provenance import DOUBTS
from auditor_adapters.runs.passing import checks_apart
from auditor_adapters.support.names import count
from auditor_adapters.table.headers import are_other_measures
from auditor_adapters.table.reader import TABLE
from auditor_stats.base.least import MIN_ITEMS


def doubt_of_runs(sides: Sides) -> str | None:
    """Why a gate would not test the model that is to ship against a sound baseline, and what to do about it."""
    return next(_doubts_of_new(sides), None) or _unlike_scores(sides) or _doubt_of_old(sides)


def _doubts_of_new(sides: Sides) -> Iterator[str]:
    for notice in sides.board.notices:
        if checks_apart(notice, sides.old, sides.new) or (notice.code in DOUBTS and is_about(notice, sides.new)):
            yield notice.message
    if sides.new in sides.board.unread and any(notice.code == "no_samples" for notice in sides.board.notices):
        yield (
            f"{sides.new} has a run that logged no items, and no later one that replaces it. Run it again with "
            "--log_samples, into an empty folder, or leave its results file out with --exclude."
        )


def _unlike_scores(sides: Sides) -> str | None:
    """Two harnesses may each have a name of their own for one metric, and a harness's runs share theirs already."""
    old, new = score_names(sides)
    tables = sides.formats.count(TABLE.source)
    if not (tables and old and new and all(are_other_measures(a, b, any_name=tables == 2) for a in old for b in new)):
        return None
    return (
        f"{sides.old} is scored by {min(old)!r} and {sides.new} by {min(new)!r}. Choose one that both have with "
        f"{'--score-column' if tables == 2 else '--metric'} or, if they are one measure, give the columns one name."
    )


def _doubt_of_old(sides: Sides) -> str | None:
    """A baseline that crashed flatters any new run."""
    if failure := failure_of(sides.old, sides.new, sides.board):
        return failure
    old, new = (_scores_of(model, sides.board) for model in (sides.old, sides.new))
    at_worst = [(old[own.name] == _worst(own)).all() for own in sides.board.benchmarks if own.name in old]
    if sides.board.missing != "wrong" and all(at_worst) and sum(map(len, old.values())) >= MIN_ITEMS:
        return f"{sides.old} has the worst score on every item, as after a crash, so no run could fail. {IF_ITS_OWN}"
    for name in () if sides.board.missing_chosen else old:
        if 2 * len(old[name]) < len(new.get(name, ())):
            return (
                f"{sides.old} has only {count(len(old[name]), 'item')}{name and f' of {name}'}, where {sides.new} has "
                f"{len(new[name]):,}. Finish its run or, if the subset is deliberate, add --missing pairwise."
            )
    return None


def _scores_of(model: str, board: Board) -> dict[str, NDArray[Any]]:
    """Its item scores on each benchmark that has them."""
    having = (own for own in board.benchmarks if model in own.models)
    return {own.name: own.item_scores.scores_of(model) for own in having if own.item_scores}


def _worst(benchmark: Benchmark) -> float:
    return np.nan if benchmark.range is None else benchmark.range[benchmark.scoring.lower_is_better]


def doubt_of_direction(sides: Sides) -> str | None:
    if any(notice.code == "doubtful_direction" for notice in sides.board.notices):
        return (
            "The score is named like a loss, a cost or a fault, and a gate must know which way it points. "
            "Add --lower-is-better or --higher-is-better."
        )
    return None


def check_direction(sides: Sides) -> None:
    if doubt := doubt_of_direction(sides):
        raise OptionError(doubt)
