"""Warnings as blocks of a page."""

from collections import Counter
from collections.abc import Sequence

from auditor.output.page import Bullets
from auditor_adapters.core.provenance import Notice
from auditor_adapters.support.names import count

MOST_OF_A_KIND = 8
# A reader must know this before any rank.
OPENING = "not_the_site"


def opening(notices: Sequence[Notice]) -> Bullets:
    first = [notice for notice in notices if notice.code == OPENING]
    if left_out := sum(notice.code == "unavailable" for notice in notices):
        said = f"{count(left_out, 'entry is', 'entries are')} left out for a missing or faulty file"
        first.append(Notice("partial", f"This is not the whole board: {said}. The warnings name them."))
    return warnings(first)


def after_opening(notices: Sequence[Notice]) -> list[Notice]:
    return [notice for notice in notices if notice.code != OPENING]


def warnings(notices: Sequence[Notice]) -> Bullets:
    return Bullets(cut_short([(notice.code, notice.message) for notice in notices]), warning=True)


def cut_short(messages: Sequence[tuple[str, str]], *, keep: str | None = None) -> list[str]:
    """The lines of (kind, line) pairs. A long row of one kind, other than `keep`, must not bury the others."""
    totals, seen, lines = Counter(kind for kind, _ in messages), Counter[str](), []
    for kind, line in messages:
        seen[kind] += 1
        if kind == keep or seen[kind] <= MOST_OF_A_KIND or totals[kind] == MOST_OF_A_KIND + 1:
            lines.append(line)
        elif seen[kind] == MOST_OF_A_KIND + 1:
            lines.append(f"{totals[kind] - MOST_OF_A_KIND:,} more like the last are in --format json.")
    return lines
