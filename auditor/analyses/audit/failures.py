"""Failures of a rival's run, which flatter the model that is held against it."""

import re
from collections import Counter
from collections.abc import Iterator

from auditor.model.board import Board
from auditor_adapters.core.provenance import BROKEN_OFF, FAILED_RUN, ErrorsNotice, Notice
from auditor_adapters.runs.passing import FEW_ERRORS

IF_ITS_OWN = "If those failures are the model's own, add --missing wrong."


def failure_of(rival: str, model: str, board: Board) -> str | None:
    """With --missing wrong, the user has said that a failure counts as a wrong answer."""
    failure = None if board.missing == "wrong" else next(_failures(rival, model, board), None)
    return failure and f"{failure} {IF_ITS_OWN}"


def _failures(rival: str, model: str, board: Board) -> Iterator[str]:
    errors = Counter[str]()
    for notice in board.notices:
        if notice.code in (FAILED_RUN, BROKEN_OFF) and is_about(notice, rival):
            yield notice.message
        elif isinstance(notice, ErrorsNotice):
            errors.update(dict(notice.errors))
    if errors[rival] > errors[model] + FEW_ERRORS:
        yield (
            f"{rival} has {errors[rival]:,} scores that are errors, and {model} has {errors[model] or 'none'}, which "
            "could hide a loss. Run those items again, or leave them out as the warning says."
        )


def is_about(notice: Notice, model: str) -> bool:
    return bool(re.search(rf"(^|: ){re.escape(model)} has ", notice.message))
