"""Several tables read together: which hold scores and which configs or summaries, and whose scores they hold."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Self

from auditor_adapters.core.provenance import Notice
from auditor_adapters.core.scores import Scores
from auditor_adapters.core.source import Request
from auditor_adapters.support.errors import SourceError
from auditor_adapters.support.names import option, plain
from auditor_adapters.support.sql import among
from auditor_adapters.table.advice import Sample, likeliest_score, sample_of
from auditor_adapters.table.cells import Cells
from auditor_adapters.table.headers import FILE_NAME, METRICS, has_word, roles_named, usual_names
from auditor_adapters.table.layout import Layout
from auditor_adapters.table.unused_columns import SECOND_SCORE
from auditor_adapters.table.values import as_number

RUN_MARK = re.compile(
    r"(^|[-_ ./]+)((seed|run|rep|repeat|trial|attempt|try)[-_ =]?\d+|\d{4}-?\d\d-?\d\d([-_T ][-_:.\d]+)?)(?=$|[-_ ./])"
    r"|/\d+$",
    re.IGNORECASE,
)
SHARD_MARK = re.compile(r"[-_ .]+(part|shard|chunk)[-_ ]?\d+$", re.IGNORECASE)
SIDECARS = re.compile(r"summary|config|settings|args|params|meta\w*|metrics|stats|index|manifest|questions|leaderboard")
# A summary by model or by subject has few rows.
FEWEST_ITEMS = 15
# Is given a fault, and the name by which --exclude would leave its table out.
Refuse = Callable[[SourceError, str], None]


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


@dataclass(frozen=True)
class AddedTable:
    """A table whose scores were added. `name` tells the worksheets of a `file` apart."""

    number: int
    name: str
    file: str
    place: Place
    layout: Layout
    mapping: Mapping[str, str]
    notices: Sequence[Notice]


@dataclass(frozen=True)
class UnreadTable:
    """A table that gave no scores, with its first rows."""

    name: str
    excluded_as: str
    error: SourceError
    sample: Sample = field(default_factory=dict)
    has_items: bool = False
    from_object: bool = False

    @classmethod
    def of(cls, name: str, file: str, error: SourceError, scores: Scores, cells: Cells, request: Request) -> Self:
        items = {*usual_names("item"), *map(plain, re.split("[,.]", request.columns.get("item", "item")))}
        has_items = request.match == "row" or not items.isdisjoint(map(plain, cells.header))
        excluded_as = (cells.has_siblings and cells.worksheet) or file
        return cls(name, excluded_as, error, sample_of(scores, cells), has_items, cells.from_object)

    @property
    def rows(self) -> int:
        return max(map(len, self.sample.values()), default=0)


def sidecars_unread(
    unread: Sequence[UnreadTable], tables: Sequence[AddedTable], scores: Scores, refuse: Refuse
) -> set[str]:
    """The names of those to pass over. One that looks like a model's results is refused, lest that model vanish."""
    if not tables and not unread:
        raise SourceError("--exclude leaves no table. Narrow it.")
    if not tables:
        raise max(unread, key=_likeness).error
    score_names = {table.mapping.get("score") for table in tables}
    passed = set()
    for one in unread:
        suspect = not has_word(one.excluded_as.rpartition("/")[2], SIDECARS)
        if one.from_object and (keys := one.sample.get("item")):
            suspect = suspect and bool(scores.fetch(f"select 1 from scores where {among('item', keys[:100])} limit 1"))
        if suspect and one.has_items and one.rows > 1 and _is_graded(one):
            refuse(one.error, one.excluded_as)
        elif suspect and not one.has_items and one.rows >= FEWEST_ITEMS and not score_names.isdisjoint(one.sample):
            refuse(SourceError(f"{one.name} has scores but no item ids, unlike other files."), one.excluded_as)
        else:
            passed.add(one.name)
    return passed


def _likeness(unread: UnreadTable) -> tuple[int, ...]:
    """How much it looks like a table of results. Where none can be read, the likeliest one's error is raised."""
    return unread.rows > 1, _is_graded(unread), roles_named(list(unread.sample), {}), unread.rows


def _is_graded(unread: UnreadTable) -> bool:
    if (name := likeliest_score(unread.sample)) is None:
        return False
    return has_word(name, METRICS) or all(0 <= (as_number(cell) or 0) <= 1 for cell in unread.sample[name])


def refuse_unlike_scores(tables: Sequence[AddedTable]) -> None:
    """One file's 'score' must not stand against the others' 'correct', where it has a 'correct' that differs."""
    taken = {name for table in tables if (name := table.mapping.get("score"))}
    for table in tables:
        others = taken.intersection(table.layout.cells.header) - {table.mapping.get("score")}
        if others and any(notice.code == SECOND_SCORE for notice in table.notices):
            raise SourceError(
                f"{table.name} would be scored by {table.mapping['score']!r}, and other files by {min(others)!r}. "
                f"Choose one, such as {option('--score-column', min(others))}."
            )


def sidecars_added(tables: Sequence[AddedTable], scores: Scores) -> set[str]:
    """Take out the tables that only look like scores, as a config or a table of averages can. They share no item."""
    if len(tables) < 2:
        return set()
    named = {table.number for table in tables if has_word(table.place.stem, SIDECARS)}
    odd = {
        table.number
        for table in tables
        if table.layout.cells.from_object or (table.layout.wide == "item" and len(table.layout.spread) < FEWEST_ITEMS)
    }
    suspects = named if len(named | odd) == len(tables) else named | odd
    if not suspects or len(suspects) == len(tables):
        return set()
    suspected = f"file in ({', '.join(map(str, suspects))})"
    # A run's results may be called 'metrics' and be on another benchmark, so a long table stays unless it is short.
    sizes = scores.fetch(
        f"""select file, count(distinct item), bool_or(item in (select item from scores where not {suspected}))
        from scores where {suspected} group by file"""
    )
    per_model = any("score" in table.layout.roles for table in tables if table.number not in suspects)
    dropped = [
        number
        for number, items, shares in sizes
        if (not shares and (number in odd or items < FEWEST_ITEMS))
        or (number in named and per_model and tables[number].layout.wide == "model")
    ]
    if dropped:
        scores.keep(f"file not in ({', '.join(map(str, dropped))})")
    return {tables[number].name for number in dropped}
