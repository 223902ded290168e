"""The overall score of BFCL v4: a weighted tree of categories, and the table in which it is published."""

import csv
import io
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress

from auditor_adapters.core.source import File
from auditor_adapters.runs.run import Published

TABLE = "data_overall.csv"
# The live categories are pooled, so they share their part by their sizes.
LIVE_SHARE = 0.1
LIVE = {"live_simple": 258, "live_multiple": 1053, "live_parallel": 16, "live_parallel_multiple": 24}
# Each of these asks one set of questions in several ways.
ASKED_AGAIN = {
    "web_search": ("web_search_base", "web_search_no_snippet"),
    "memory": ("memory_kv", "memory_vector", "memory_rec_sum"),
}
SHARES = {
    **dict.fromkeys(("simple_python", "simple_java", "simple_javascript"), 0.1 / 4 / 3),
    **dict.fromkeys(("multiple", "parallel", "parallel_multiple"), 0.1 / 4),
    **dict.fromkeys(("irrelevance", "live_irrelevance"), 0.1 / 2),
    **{f"multi_turn_{kind}": 0.3 / 4 for kind in ("base", "miss_func", "miss_param", "long_context")},
    **{way: 0.4 / 2 / len(ways) for ways in ASKED_AGAIN.values() for way in ways},
}
COUNTED = (*SHARES, *LIVE)
COLUMNS = {
    "Non-Live Multiple AST": "multiple",
    "Non-Live Parallel AST": "parallel",
    "Non-Live Parallel Multiple AST": "parallel_multiple",
    "Live Simple AST": "live_simple",
    "Live Multiple AST": "live_multiple",
    "Multi Turn Base": "multi_turn_base",
    "Multi Turn Miss Func": "multi_turn_miss_func",
    "Multi Turn Miss Param": "multi_turn_miss_param",
    "Web Search Base": "web_search_base",
    "Memory KV": "memory_kv",
}
FEWEST_COLUMNS = 3
Row = Mapping[str, str]


def shares_of(sizes: Mapping[str, int]) -> dict[str, float]:
    """Each category's share of the overall score."""
    live = {name: sizes.get(name, size) for name, size in LIVE.items()}
    return SHARES | {name: LIVE_SHARE * size / sum(live.values()) for name, size in live.items()}


def questions_of(category: str) -> str:
    return next((name for name, ways in ASKED_AGAIN.items() if category in ways), category)


def read_table(file: File) -> list[Row]:
    with suppress(csv.Error):
        return list(csv.DictReader(io.StringIO(file.fetch().read_text(encoding="utf-8-sig", errors="replace"))))
    return []


def published_for(model: str, accuracies: Mapping[str, float], table: Sequence[Row]) -> Published | None:
    """The table's names are not the folders', so a row is found by its categories' scores, and only then by name."""

    def fits(row: Row) -> bool:
        both = ((row[column], name) for column, name in COLUMNS.items() if column in row and name in accuracies)
        shown = [(_percent(cell), accuracies[name]) for cell, name in both]
        return len(shown) >= FEWEST_COLUMNS and all(own and own.agrees(score) for own, score in shown)

    named = [row for row in table if _words(row.get("Model") or "") == _words(model)]
    sole = (rows[0] for rows in (list(filter(fits, table)), named) if len(rows) == 1)
    return next((_percent(row.get("Overall Acc")) for row in sole), None)


def _percent(cell: str | None) -> Published | None:
    with suppress(ValueError):
        return Published(float((cell or "").removesuffix("%")) / 100, 0.5e-4 + 1e-9)
    return None


def _words(name: str) -> list[str]:
    return sorted(word for word in re.findall(r"[a-z0-9]+", name.lower()) if word != "prompt")
