"""Votes that were given twice, as when a log is joined to a later export of itself."""

from array import array
from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise

from auditor_adapters.core.provenance import Notice
from auditor_adapters.core.scores import Scores
from auditor_adapters.support.errors import SourceError
from auditor_adapters.support.names import count, listing, option, plain
from auditor_adapters.table.values import as_text
from auditor_adapters.table.votes.layout import VoteLayout, column_called, text_of

VOTE_IDS = ("vote_id", "voteid", "vote_uuid", "ballot_id")
# These may also be the id of two answers, on which several people vote.
LIKELY_IDS = ("battle_id", "match_id", "comparison_id", "judgment_id", "id", "uuid")
# Different votes may share one of these too, as they do a day, so only a pattern in their repeats shows copies.
MARKS = (
    ("battle", "match", "comparison", "game_id", "game"),
    ("tstamp", "timestamp", "ts", "time", "time_stamp", "datetime", "created_at", "created", "voted_at", "date"),
)
# A pattern must be this many times as common as all exceptions to it, and one more.
PATTERN = 20
DIGEST_BYTES = 8
# Files overlap if one begins with this many votes in a row of the other. Sorted rows are alike by chance.
RUN, LEAST_CHANGES = 60, 20


class Copies:
    """Only with `several` tables is the order of the votes kept."""

    def __init__(self, scores: Scores, *, several: bool) -> None:
        self.scores, self.several = scores, several
        self._marked: list[tuple[str, str]] = []
        self._orders: dict[str, bytes] = {}

    def add(self, name: str, layout: VoteLayout, row: str) -> None:
        """`row` is SQL for a row's number."""
        cells, others = layout.cells, (layout.benchmark, layout.count, *layout.clusters.values())
        read = [*layout.sides, *(text_of(cells, i) for i in (*layout.outcome.columns, *others) if i is not None)]
        vote = f"concat_ws(chr(31), {', '.join(read)})"
        a, b = (f"hash({side})" for side in layout.sides)
        beside = [f"hash({text_of(cells, i)})" for i in others if i is not None]
        for kind, names in enumerate(((*VOTE_IDS, *LIKELY_IDS), *MARKS)):
            if (column := column_called(cells, names)) is None:
                continue
            own = as_text(cells.columns[column], cells.types[column])
            # A judge sees two answers in both orders on purpose, and a question's cluster allows for that.
            swaps = column in layout.clusters.values() or not layout.clusters.keys().isdisjoint(
                ("questions", "clusters")
            )
            # A battle is the same from either side. Its vote has the order of the sides and the outcome too.
            rows = f"""select {own} as own, {kind}::tinyint as kind, {len(self._marked)} as source, {row} as row,
                hash({", ".join([own, f"least({a}, {b})", f"greatest({a}, {b})", *beside])}) as battle,
                hash({vote}) as vote, {a} < {b} and {not swaps} as turned from {cells.rows}"""
            rows = f"select * exclude own from ({rows}) where own is not null"
            self.scores.fetch(f"insert into marked {rows}" if self._marked else f"create table marked as {rows}")
            self._marked.append((name, cells.name(column)))
        if self.several or cells.has_siblings:
            rows = f"select digest from (select hash({vote}) as digest, {row} as row from {cells.rows}) order by row"
            self._orders[name] = array("Q", (digest for (digest,) in self.scores.fetch(rows))).tobytes()

    def check(self) -> list[Notice]:
        found: list[Notice] = []
        if self._marked:
            self.scores.fetch(
                """create table repeated as from marked
                where battle in (select battle from marked group by 1 having count(*) > 1); drop table marked"""
            )
            found = list(self._repeated_ids()) or list(self._patterns())[:1]
            self.scores.fetch("drop table repeated")
        return found or list(self._overlaps())

    def _example(self, places: Sequence[Sequence[int]]) -> tuple[str, str]:
        """The column that marks two rows, and where they are."""
        where = " and ".join(f"{self._marked[source][0]}, row {row}" for source, row in places)
        return self._marked[places[0][0]][1], where

    def _repeated_ids(self) -> Iterator[Notice]:
        found = self.scores.fetch(
            """select sum(count(*) - 1) over (), min([source, row], 2) as places from repeated where kind = 0
            group by battle, vote having count(*) > 1 order by places limit 1"""
        )
        for extra, places in found:
            column, where = self._example(places)
            said = f"{count(extra, 'row repeats', 'rows repeat')} an earlier vote and its {column!r}, as in {where}."
            if plain(column) in VOTE_IDS:
                raise SourceError(
                    f"{said} Counted twice, votes make a lead look surer than it is. Give each vote once, or rename "
                    "the column if it is no vote's id."
                )
            yield Notice("repeated_votes", f"{said} All count, so remove them if they are copies.")

    def _patterns(self) -> Iterator[Notice]:
        """Votes that share a time by chance often differ, and as often have the same sides as not. Copies never do."""
        found = self.scores.fetch(
            f"""select copied, sum(size - 1), min(places) from (
                select kind, count(*) as size, min([source, row], 2) as places, min(vote) = max(vote) as copied,
                    size = 2 and min(turned) != max(turned) as mirrored, count(*) over (partition by kind) as battles
                from repeated group by kind, battle
            ) where copied or mirrored group by kind, copied
            having count(*) >= {PATTERN} * (max(battles) - count(*) + 1) order by kind"""
        )
        for copied, extra, places in found:
            column, where = self._example(places)
            said = f"{extra:,} rows repeat an earlier vote and its {column!r}"
            fix = "Remove them if they are copies."
            if not copied:
                said = f"{extra:,} rows repeat an earlier battle and its {column!r} from the other side"
                fix = f"Give each battle once or, if a judge saw both orders, add {option('--cluster-column', column)}."
            yield Notice(
                "repeated_votes", f"{said}, as in {where}. All count, which makes a lead look surer than it is. {fix}"
            )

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
