"""What the path of a run's file says: its folders, its time, and what tells it from other paths."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from auditor_adapters.core.source import File, LocalFile

STAMP = r"\d{4}-\d\d-\d\dT\d\d[-:]\d\d[-:]\d\d(?:\.\d+)?"


def folders_of(file: File) -> tuple[str, ...]:
    """The same folders, however a path on disk was typed."""
    if isinstance(file, LocalFile):
        return Path(os.path.abspath(file.path)).parent.parts[1:]  # noqa: PTH100 (resolving would follow links)
    return tuple(file.name.split("/")[:-1])


def differing(paths: Sequence[Sequence[str]]) -> list[tuple[str, ...]]:
    """Each without the parts that all begin or end with."""
    start = _shared(paths)
    rests = [path[start:] for path in paths]
    end = _shared([rest[::-1] for rest in rests])
    return [tuple(rest[: len(rest) - end]) for rest in rests]


def words_of(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text)


def _shared(paths: Sequence[Sequence[str]]) -> int:
    alike = [len(set(parts)) == 1 for parts in zip(*paths, strict=False)]
    return [*alike, False].index(False)


def sortable_time(stamp: str) -> str:
    """A time in a form that compares and sorts, whether it was spelt with colons or with hyphens."""
    return re.sub(r"\D", "", stamp)
