"""The columns that a table of votes is read by, known from its header alone."""

from collections.abc import Sequence

from auditor_adapters.core.source import Request
from auditor_adapters.support.names import plain
from auditor_adapters.table.votes.copies import VOTE_IDS
from auditor_adapters.table.votes.layout import CHOSEN, CLUSTERS, COUNTED_IF, COUNTS, ONE_HOT, SIDES, WINNERS
from auditor_adapters.table.votes.sided import ARENA_COLUMN, ENDINGS

# Whole texts, which are not worth fetching to tell which votes share a question.
TEXTS = ("question", "prompt", "instruction")


def vote_columns(header: Sequence[str], request: Request) -> list[str] | None:
    """None for a table that does not look like votes."""
    names = set(map(plain, header))
    sides = next((sides for sides in SIDES if names.issuperset(sides)), None)
    if sides is None or names.isdisjoint((*WINNERS, ONE_HOT[0], CHOSEN[0])) or "model" in request.columns:
        return None
    needed = {
        *sides,
        *WINNERS,
        *ONE_HOT,
        *CHOSEN,
        *COUNTS,
        *VOTE_IDS,
        *(own for kind in CLUSTERS.values() for own in kind),
    }
    needed = needed.difference(TEXTS) | {trait + ending for trait in map(plain, request.traits) for ending in ENDINGS}
    named = (part for name in (*request.columns.values(), *COUNTED_IF) for part in (name, *name.split(",")))
    needed |= {plain(own) for name in named for own in (name, name.partition(".")[0])}
    return [name for name in header if plain(name) in needed or (name == ARENA_COLUMN and request.traits)]
