"""What a table's file or worksheet says: whose scores it holds."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from auditor_adapters.support.errors import SourceError
from auditor_adapters.table.headers import FILE_NAME

RUN_MARK = re.compile(
    r"(^|[-_ ./]+)((seed|run|rep|repeat|trial|attempt|try)[-_ =]?\d+|\d{4}-?\d\d-?\d\d([-_T ][-_:.\d]+)?)(?=$|[-_ ./])"
    r"|/\d+$",
    re.IGNORECASE,
)
SHARD_MARK = re.compile(r"[-_ .]+(part|shard|chunk)[-_ ]?\d+$", re.IGNORECASE)


class Place(NamedTuple):
    """A worksheet stands in its workbook as a file does in its folder."""

    folders: tuple[str, ...]
    stem: str

    @classmethod
    def of(cls, file: str, worksheet: str | None) -> "Place":
        path = Path(file.removesuffix(".gz"))
        folders = path.absolute().parent.parts
        return cls(folders, path.stem) if worksheet is None else cls((*folders, path.stem), worksheet)


def model_names(places: Sequence[Place], where: str, *, stems_are_benchmarks: bool) -> list[str]:
    """Name each model after its file or, where files share their names, after what differs in their paths."""
    stems = Counter(place.stem for place in places)
    if len(stems) == len(places) and not stems_are_benchmarks:
        return [place.stem for place in places]
    shared = set.intersection(*(set(place.folders) for place in places))
    folders = ["/".join(part for part in place.folders if part not in shared) for place in places]
    # Files such as seed1 and seed2, or part-0 and part-1, are all of their folder's model.
    numbered = len({re.sub(r"\d+", "", stem) for stem in stems}) == 1 and all(folders)
    if stems_are_benchmarks or numbered or len(stems) == 1:
        return [folder or place.folders[-1] for folder, place in zip(folders, places, strict=True)]
    repeated = [stem for stem, files in stems.items() if files > 1]
    if len(repeated) > 1 and all(folders) and not any(stem.startswith(min(repeated, key=len)) for stem in repeated[1:]):
        raise SourceError(
            f"{where}: the files have no model column, and both their folders and their names vary. If folders are "
            f"models and files are benchmarks, add --benchmark-column {FILE_NAME}. If files are models and folders "
            "are benchmarks, audit one folder at a time."
        )
    usual = stems.most_common(1)[0][0] if all(folders) else None
    return [
        "/".join(filter(None, (folder, "" if place.stem == usual else place.stem)))
        for folder, place in zip(folders, places, strict=True)
    ]


def without_marks(names: Sequence[str], mark: re.Pattern[str]) -> list[str]:
    """'alpha-seed1' and 'alpha-seed2' are both 'alpha'. A name that then meets no other is left whole."""
    short = [mark.sub("", name).strip("-_ ./") for name in names]
    meet = Counter(one for one, _ in set(zip(short, names, strict=True)))
    return [one if one and meet[one] > 1 else name for one, name in zip(short, names, strict=True)]
