"""Faults of the data that keep a claim from being decided, whatever the scores say."""

import re
from collections import Counter
from collections.abc import Collection, Iterator

from auditor.model.board import Board
from auditor.model.claim import Claim
from auditor_adapters.core.provenance import BROKEN_OFF, FAILED_RUN, ErrorsNotice, Notice
from auditor_adapters.runs.passing import FEW_ERRORS, checks_apart

IF_ITS_OWN = "If those failures are the model's own, add --missing wrong."


def unknown_direction(board: Board, benchmarks: Collection[str]) -> str | None:
    """A warning that starts with another benchmark's name is of no concern."""
    others = tuple(f"{own.name}: " for own in board.benchmarks if own.name not in benchmarks)
    said = (own.message for own in board.notices if own.code == "doubtful_direction")
    return next((f"A claim must know which way the score points. {x}" for x in said if not x.startswith(others)), None)


def unsound_rival(claim: Claim, board: Board) -> str | None:
    """A claim that names no rival is held against every other model, read or not."""
    for rival in [claim.other] if claim.other else sorted({*board.models} - {claim.model}):
        unlike = (notice.message for notice in board.notices if checks_apart(notice, rival, claim.model))
        if fault := next(unlike, None) or failure_of(rival, claim.model, board):
            return fault
    if claim.other is None and board.source.partial:
        return "A part of the board could not be read, and may hold a better model."
    return None


def failure_of(rival: str, model: str, board: Board) -> str | None:
    """A rival's crash flatters the model. With --missing wrong, the user has said that failures are wrong answers."""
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
