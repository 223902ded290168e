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


def beside(file: File, name: str, up: int = 0) -> LocalFile | None:
    """The file of that name in the folder of a file on disk, or `up` folders above, if there is one."""
    if not isinstance(file, LocalFile):
        return None
    path = Path(os.path.normpath(file.path.parent.joinpath(*[".."] * up, name)))
    return LocalFile(path) if path.is_file() else None


def names_of(files: Sequence[File]) -> list[str]:
    """For files that do not name their model: their folders if those tell them apart, and otherwise their names too."""
    folders = differing([folders_of(file) for file in files])
    if all(folders) and len(set(folders)) == len(files):
        return ["/".join(own) for own in folders]
    return ["/".join((*own, Path(file.name).stem.lstrip("."))) for own, file in zip(folders, files, strict=True)]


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
