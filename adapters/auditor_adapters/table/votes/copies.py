"""Votes that were given twice, as when a log is joined to a later export of itself."""

from array import array
from collections.abc import Iterator
from itertools import combinations, pairwise

from auditor_adapters.core.provenance import Notice
from auditor_adapters.core.scores import Scores
from auditor_adapters.support.errors import SourceError
from auditor_adapters.support.names import count, listing, plain
from auditor_adapters.table.values import as_text
from auditor_adapters.table.votes.layout import VoteLayout, column_called, text_of

VOTE_IDS = ("vote_id", "voteid", "vote_uuid", "ballot_id")
# These may also be the id of two answers, on which several people vote.
LIKELY_IDS = ("battle_id", "match_id", "comparison_id", "judgment_id", "id", "uuid")
DIGEST_BYTES = 8
# Files overlap if one begins with this many votes in a row of the other. Sorted rows are alike by chance.
RUN, LEAST_CHANGES = 60, 20


class Copies:
    """Only with `several` tables is the order of the votes kept."""

    def __init__(self, scores: Scores, *, several: bool) -> None:
        self.scores, self.several = scores, several
        self._with_ids: list[tuple[str, str]] = []
        self._orders: dict[str, bytes] = {}

    def add(self, name: str, layout: VoteLayout, row: str) -> None:
        """`row` is SQL for a row's number."""
        cells, others = layout.cells, (layout.benchmark, layout.count, *layout.clusters.values())
        read = [*layout.sides, *(text_of(cells, i) for i in (*layout.outcome.columns, *others) if i is not None)]
        vote = f"concat_ws(chr(31), {', '.join(read)})"
        if (column := column_called(cells, (*VOTE_IDS, *LIKELY_IDS))) is not None:
            own = as_text(cells.columns[column], cells.types[column])
            rows = f"""select {len(self._with_ids)} as file, {row} as row, hash({own} || chr(31) || {vote}) as digest,
                {own} is not null as has_id from {cells.rows}"""
            self.scores.fetch(f"insert into vote_ids {rows}" if self._with_ids else f"create table vote_ids as {rows}")
            self._with_ids.append((name, cells.name(column)))
        if self.several or cells.has_siblings:
            rows = f"select digest from (select hash({vote}) as digest, {row} as row from {cells.rows}) order by row"
            self._orders[name] = array("Q", (digest for (digest,) in self.scores.fetch(rows))).tobytes()

    def check(self) -> list[Notice]:
        return list(self._repeated_ids()) or list(self._overlaps())

    def _repeated_ids(self) -> Iterator[Notice]:
        if not self._with_ids:
            return
        found = self.scores.fetch(
            """select sum(count(*) - 1) over (), min([file, row], 2) as places from vote_ids
            where has_id and digest in (select digest from vote_ids where has_id group by 1 having count(*) > 1)
            group by digest order by places limit 1"""
        )
        self.scores.fetch("drop table vote_ids")
        for extra, places in found:
            column = self._with_ids[places[0][0]][1]
            where = " and ".join(f"{self._with_ids[file][0]}, row {row}" for file, row in places)
            said = f"{count(extra, 'row repeats', 'rows repeat')} an earlier vote and its {column!r}, as in {where}."
            if plain(column) in VOTE_IDS:
                raise SourceError(
                    f"{said} Counted twice, votes make a lead look surer than it is. Give each vote once, or rename "
                    "the column if it is no vote's id."
                )
            yield Notice("repeated_votes", f"{said} All count, so remove them if they are copies.")

    def _overlaps(self) -> Iterator[Notice]:
        starts = {name: _start(order) for name, order in self._orders.items()}
        found = [
            f"{first} with {second}"
            for first, second in combinations(self._orders, 2)
            if any(starts[x] and starts[x] in self._orders[y] for x, y in ((first, second), (second, first)))
        ]
        if found:
            yield Notice(
                "repeated_votes",
                f"Some tables seem to overlap, since they have {RUN} votes in a row in common: {listing(found, 3)}. "
                "Votes that are in both count twice, which makes a lead look surer than it is. Give each vote once.",
            )


def _start(order: bytes) -> bytes:
    """A table's first votes, or none if they would not tell it from another."""
    start = order[: RUN * DIGEST_BYTES]
    votes = [start[i : i + DIGEST_BYTES] for i in range(0, len(start), DIGEST_BYTES)]
    changes = sum(one != following for one, following in pairwise(votes))
    return start if len(votes) == RUN and changes >= LEAST_CHANGES else b""
