"""A score file of BFCL: a line of totals, and then a line for each failure. Passes are not listed."""

import re
from typing import Any, NamedTuple

from auditor_adapters.containers import jsonfiles
from auditor_adapters.core.source import File, base_name
from auditor_adapters.runs.paths import folders_of
from auditor_adapters.support.errors import ContentError, expecting

LAYOUT = "a score file of BFCL"
FILE_NAME = re.compile(r"(?:BFCL_v(\d+)_)?(\w+)_score\.json")
# Its items are other categories' in other words, and it is in no overall score.
FORMAT_SENSITIVITY = "format_sensitivity"
GROUPS = {"non_live", "live", "multi_turn", "agentic", "memory", "kv", "vector", "rec_sum", FORMAT_SENSITIVITY}
# Far above the largest category, which has 1,053 items.
MOST_ITEMS = 1_000_000


class Category(NamedTuple):
    """`failed` has the items' numbers, from 0. `by_place` says that the file counts them, and does not name them."""

    file: File
    name: str
    model: str | None
    total: int
    failed: frozenset[int]
    accuracy: Any
    by_place: bool


def model_folder(file: File) -> tuple[str, ...]:
    folders = folders_of(file)
    while len(folders) > 1 and folders[-1] in GROUPS:
        folders = folders[:-1]
    return folders


def version_of(file: File) -> int | None:
    named = FILE_NAME.fullmatch(base_name(file))
    return int(named[1]) if named and named[1] else None


def read_category(file: File) -> Category:
    with expecting(file.name, LAYOUT):
        rows = jsonfiles.records(file)
        if (header := next(rows, None)) is None:
            raise ContentError(f"{file.name} is empty.")
        total, correct = int(header["total_count"]), int(header["correct_count"])
        if not 0 <= correct <= total or not 0 < total <= MOST_ITEMS:
            raise ValueError(total)
        failures = [(row["id"], row.get("test_category"), row.get("model_name")) for row in rows]
        named = FILE_NAME.fullmatch(base_name(file))
        names, models = ({str(own[at]) for own in failures if own[at]} for at in (1, 2))
        if len(names) > 1 or len(models) > 1:
            raise ContentError(f"{file.name} mixes the failures of several categories or models.")
        if not (name := min(names, default=named[2] if named else "")):
            raise ContentError(f"{file.name} lists no failure, so only its name can give its category.", "Rename it.")
        failed = frozenset(_number(own[0]) for own in failures)
        if len(failed) != total - correct:
            said = f"{file.name} lists {len(failed):,} failures, where its first line counts {total - correct:,}"
            raise ContentError(f"{said}, so it is cut off or was changed.")
        by_place = any(isinstance(own[0], int) for own in failures)
        return Category(file, name, min(models, default=None), total, failed, header.get("accuracy"), by_place)


def _number(item: int | str) -> int:
    """Older files give an item's place, counted from 1, and newer ones an id such as live_parallel_15-11-0."""
    if isinstance(item, int) and item > 0:
        return item - 1
    if not (named := re.search(r"_(\d+)(?:-.*)?$", str(item))):
        raise ValueError(item)
    return int(named[1])
