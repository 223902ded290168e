"""The ways in which a table says who won, each as SQL for side a's points: 1, 0 or a half."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from auditor_adapters.core.source import OTHER_WORDS, Request
from auditor_adapters.support import sql

WINS, LOSSES = ("win", "wins", "won"), ("loss", "lose", "loses", "lost")
_SPELLINGS = {
    1.0: ("a", "model_a", "model a", "left", "first", "a>b", "a>>b", "b<a", "b<<a", *WINS),
    0.0: ("b", "model_b", "model b", "right", "second", "b>a", "b>>a", "a<b", "a<<b", *LOSSES),
    0.5: (
        *("tie", "draw", "equal", "a=b", "b=a", "both_bad", "both bad", "both_good", "both good"),
        *("tie (bothbad)", "tie (inconsistent)"),
    ),
}
OUTCOMES = {word: points for points, words in _SPELLINGS.items() for word in words}
POINTS = (0.0, 0.5, 1.0)
# What the SQL gives for an outcome that cannot be read. A blank one is null.
UNKNOWN = "'nan'::double"


class Outcome(NamedTuple):
    """The columns that hold it. One names the winner, two are a winner's name and a tie, and three are 0 or 1."""

    columns: tuple[int, ...]

    def points(self, cells: Sequence[str], request: Request) -> str:
        """`cells` are SQL for the columns' texts, beside the names `a` and `b`."""
        if len(cells) == 3:
            a, b, tie = (f"coalesce({truth(cell)}::int, if({cell} is null, 0, 9))" for cell in cells)
            return f"case {a} + {b} + {tie} when 0 then null when 1 then {a} + {tie} / 2 else {UNKNOWN} end"
        named = _named(cells[0], request)
        if len(cells) == 1:
            return named
        return f"if({truth(cells[1])}, if({cells[0]} is null, 0.5, {UNKNOWN}), {named})"


def truth(cell: str) -> str:
    return f"""case when lower({cell}) in ('true', '1', '1.0', 'yes') then true
        when lower({cell}) in ('false', '0', '0.0', 'no') then false end"""


def _named(cell: str, request: Request) -> str:
    """A number is never guessed at: 0 is side a in one arena, and a's loss or a tie in others."""
    word = f"trim(lower({cell}), '[]')"
    given = _cases(f"lower({cell})", {k: v for k, v in request.words.items() if k != OTHER_WORDS})
    codes = (
        f"when try_cast({cell} as double) = {sql.double(k)} then {sql.double(v)}" for k, v in request.codes.items()
    )
    other = sql.double(request.words[OTHER_WORDS]) if OTHER_WORDS in request.words else UNKNOWN
    side = f"case {_cases(word, OUTCOMES)} end"
    # A model that is called 'A' may be on side b. Its name and the side then say different things.
    name = f"case {cell} when a then 1 when b then 0 end"
    return f"""case when {cell} is null then null {given} {" ".join(codes)}
        when a != b and {name} != {side} then {UNKNOWN} else coalesce({name}, {side}, {other}) end"""


def _cases(text: str, points: Mapping[str, float | None]) -> str:
    return " ".join(f"when {text} = {sql.literal(word)} then {sql.double(own)}" for word, own in points.items())
