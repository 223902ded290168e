"""What a site calls its boards, and their files."""

import hashlib
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from auditor.errors import InputError
from auditor.loading.targets import as_paths

INDEX = "index.html"
LONGEST = 60
# The site's own page, the one that a host shows for a wrong address, and the devices of Windows.
_RESERVED = re.compile(r"index|404|con|prn|aux|nul|(com|lpt)[0-9]")


class Files(NamedTuple):
    page: str
    json: str
    pairs: str
    models: str
    badge: str


def files_of(name: str) -> Files:
    """They follow from this name alone, so that a link holds whichever boards come and go."""
    stem = re.sub(r"[^a-z0-9_]+", "-", name.lower())[:LONGEST].strip("-_")
    if not stem or stem != name or _RESERVED.fullmatch(stem):
        # Names that differ only in case or punctuation must not share a file.
        stem = f"{stem or 'board'}-{hashlib.sha256(name.encode(errors='surrogatepass')).hexdigest()[:8]}"
    return Files(*(f"{stem}.{ending}" for ending in ("html", "json", "csv", "models.csv", "svg")))


def board_names(targets: Sequence[Any]) -> list[str]:
    """For each target, the shortest name that no other could have."""
    choices = [_choices(target, number) for number, target in enumerate(targets, 1)]
    names = []
    for number, own in enumerate(choices):
        taken = {name for other in choices[:number] + choices[number + 1 :] for name in other}
        # A whole name is kept, even where it is short for another.
        whole = [own[-1]] if sum(other[-1] == own[-1] for other in choices) == 1 else []
        if not (free := [name for name in own if name not in taken] + whole):
            raise InputError(f"Two targets would both be the board {own[-1]!r}. Give each once, or rename one.")
        names.append(free[0])
    return names


def _choices(target: Any, number: int) -> list[str]:
    if (paths := as_paths(target)) is None:
        return [f"table-{number}"]
    if not paths[0].exists():
        return [str(paths[0])]
    path = Path(paths[0]).resolve() if paths[0].is_dir() else paths[0].absolute()
    short = path.name if path.is_dir() else path.stem
    return [short, *("/".join(path.parts[-size:]) for size in range(1, len(path.parts)))]
