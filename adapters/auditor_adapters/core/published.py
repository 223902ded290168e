"""Scores that were published without their items. Each is one row of `Scores`, so it is chosen and stored alike."""

import json
from collections.abc import Iterable
from typing import Literal, NamedTuple

from auditor_adapters.core.scores import Scores
from auditor_adapters.support import sql

ITEM = "(published score)"
# What an item can score: 0 or 1, anything in the benchmark's range, or anything at all.
ItemScale = Literal["right_or_wrong", "in_range", "unknown"]
# The rounding of a share that is given in full. It covers single precision.
UNROUNDED = 1e-7
# Among the columns of an origin: the table's own mean of its benchmarks, for which they get an overall ranking.
AVERAGE_COLUMN = "overall"
# SQL for the number of items behind all benchmarks.
ITEMS_IN_ALL = "(select sum(n) from (select max((digest ->> 'n')::bigint) as n from scores group by benchmark))"


class PublishedScore(NamedTuple):
    """The true score is within `rounding` of `score`. It is a mean of `n` items, or of an unknown number if that is 0.

    `error` is its stated standard error. No item weighs more than `weight` times the average. The fields from
    `rounding` on are a storage format.
    """

    benchmark: str
    model: str
    score: float
    rounding: float
    n: int = 0
    scale: ItemScale = "right_or_wrong"
    error: float | None = None
    weight: float = 1.0


def add_published(scores: Scores, file: str, published: Iterable[PublishedScore]) -> None:
    """Where an item has the digest of its question, such a row has what its score rests on, as JSON."""
    rows = [[*row[:3], json.dumps(dict(zip(row._fields[3:], row[3:], strict=True)))] for row in published]
    cells = f"""(select unnest(from_json({sql.literal(json.dumps(rows))}, '[["varchar"]]')) as cells)"""
    columns = {name: f"cells[{i}]" for i, name in enumerate(("benchmark", "model", "score", "digest"), 1)}
    scores.add(file, cells, columns | {"item": sql.literal(ITEM)})


def published_in(scores: Scores) -> list[PublishedScore]:
    rows = scores.fetch("select benchmark, model, score, digest from scores")
    return [PublishedScore(benchmark, model, score, **json.loads(basis)) for benchmark, model, score, basis in rows]
