"""What keeps a gate from passing, whatever the scores say."""

import re

from auditor.errors import OptionError
from auditor.loading.sides import Sides
from auditor_adapters.core.provenance import DOUBTS
from auditor_adapters.runs.passing import checks_apart


def doubt_of_new(sides: Sides) -> str | None:
    """Why NEW's scores may not be the model's that is to ship, or not mean what OLD's do, and what to do about it."""
    of_new = re.compile(rf"(^|: ){re.escape(sides.new)} has ")
    for notice in sides.board.notices:
        if checks_apart(notice, sides.old, sides.new) or (notice.code in DOUBTS and of_new.search(notice.message)):
            return notice.message
    if sides.new in sides.board.unread and any(notice.code == "no_samples" for notice in sides.board.notices):
        return (
            f"{sides.new} has a run that logged no items, and no later one that replaces it. Run it again with "
            "--log_samples, into an empty folder, or leave its results file out with --exclude."
        )
    return None


def doubt_of_direction(sides: Sides) -> str | None:
    if any(notice.code == "doubtful_direction" for notice in sides.board.notices):
        return (
            "The score is named like a loss or a cost, and a gate must know which way it points. "
            "Add --lower-is-better or --higher-is-better."
        )
    return None


def check_direction(sides: Sides) -> None:
    if doubt := doubt_of_direction(sides):
        raise OptionError(doubt)
