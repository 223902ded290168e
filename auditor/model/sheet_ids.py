"""The ids of a label sheet's rows, which are a storage format.

An id is a digest of the row's model, item and run, and then a short one of the judge's score. So the sheet shows
neither, needs no key file, and is known not to belong to other data. A third part marks the sheet's round, such
as `2of30.60.120`, or says `unplanned`. It is in the id since that is the one column that people must keep as it is.
"""

import json
import math
import re
from hashlib import sha256
from typing import NamedTuple

from auditor.errors import OptionError
from auditor.options import parsers

# Control characters are escaped in capitals.
_ESCAPE = re.compile(r"\\(u00[01][a-f]|.)")


def answer_id(benchmark: str, model: str, item: str, run: str | None, level: str | None) -> str:
    names = json.dumps([benchmark, model, item, run, level], ensure_ascii=False, separators=(",", ":"))
    names = _ESCAPE.sub(lambda escape: escape[0][:2] + escape[0][2:].upper(), names)
    return "r" + sha256(names.encode()).hexdigest()[:14]


def is_swapped(answer: str) -> bool:
    """Whether a sheet shows a vote's sides the other way round. The id as printed does not give it away at a glance."""
    return bool(sha256(f"{answer} sides".encode()).digest()[0] % 2)


def score_seal(answer: str, score: float | None) -> str:
    return sha256(f"{answer}{math.nan if score is None else score:z.6g}".encode()).hexdigest()[:4]


class Mark(NamedTuple):
    """A sheet is round `number` of the plan `totals`, or adds to earlier labels `unplanned`, or stands alone."""

    number: int = 1
    totals: tuple[int, ...] = ()
    unplanned: bool = False

    @property
    def suffix(self) -> str:
        if self.totals:
            return f"-{self.number}of{'.'.join(map(str, self.totals))}"
        return "-unplanned" if self.unplanned else ""

    @classmethod
    def read(cls, text: str) -> "Mark | None":
        """None for what no sheet was drawn with."""
        if text in ("", "unplanned"):
            return cls(unplanned=bool(text))
        number, _, plan = text.partition("of")
        try:
            totals = parsers.rounds("rounds", plan.split("."))
        except OptionError:
            return None
        return cls(int(number), totals) if number in map(str, range(1, len(totals) + 1)) else None
