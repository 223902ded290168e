"""What a format's reader gives. It holds ids, digests and scores, and texts only for a label sheet."""

import math
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from auditor_adapters.core.exclusion import without_file
from auditor_adapters.core.provenance import UNKNOWN_MODEL, Average, Entry, Notice, Scoring
from auditor_adapters.core.scores import Item
from auditor_adapters.core.source import File, LocalFile
from auditor_adapters.core.verdicts import WORDS
from auditor_adapters.support.errors import ContentError, UnavailableError, cause_of, expecting
from auditor_adapters.support.wording import note_names

# Sums of squares and their products must stay finite.
LARGEST = 1e60
# Anything else, such as a rate limit, is about the whole pull and ends it.
FILE_FAULTS = (ContentError, UnavailableError)


class Measure(NamedTuple):
    """One way in which a run's answers were scored."""

    metric: str
    filter: str | None = None


@dataclass(frozen=True)
class Published:
    """A score as its source shows it, in score units, give or take its rounding."""

    score: float
    tolerance: float = 1e-6

    @classmethod
    def of(cls, shown: Any, unit: float = 1) -> "Published | None":
        """`unit` is 100 for a percentage. No source rounds to less than a tenth of a point."""
        if isinstance(shown, bool) or not isinstance(shown, int | float) or not math.isfinite(shown):
            return None
        decimals = next((d for d in range(3, 7) if abs(round(shown / unit, d) - shown / unit) < 1e-12), 6)
        return cls(shown / unit, max(0.5 * 10**-decimals, 1e-6) + 1e-12)

    def agrees(self, score: float) -> bool:
        return abs(score - self.score) <= self.tolerance


class Aggregate(NamedTuple):
    """A task's mean score as its results file gives it, with its standard error if it has one."""

    score: float
    error: float | None
    right_or_wrong: bool
    lower_is_better: bool


@dataclass
class Measured:
    """A run's items under one measure. `unusable` says why their mean is not a score, if it is not.

    `published` is the run's own score, which averages its clusters as `average` says, and `whole` that of the
    group that it is a subtask of. `texts` has the values that were words, by their place in `items`. `fix` is an
    option that would make it usable. `lower_is_better` is None where the files do not say.
    """

    items: list[Item] = field(default_factory=list)
    published: Published | None = None
    whole: Published | None = None
    average: Average = "micro"
    lower_is_better: bool | None = None
    range: tuple[float, float] | None = None
    weighted: bool = False
    texts: dict[int, str] = field(default_factory=dict)
    unusable: str | None = None
    fix: str = ""
    notices: list[Notice] = field(default_factory=list)
    # Fields of the items that could serve as clusters.
    groupings: Sequence[str] = ()
    # A corpus metric's name and detail, as in `Scoring`. Its items have counts.
    metric: str | None = None
    detail: str | None = None
    # Figures that only the reader can recompute: each one's name ('' for the task's), its value, and the published one.
    figures: list[tuple[str, float, Published | None]] = field(default_factory=list)
    # What the files lack, where the number of items does not show it.
    short: str | None = None
    # For the run's `remarks`.
    notes: dict[str, Any] = field(default_factory=dict)

    def add(self, item: Item, value: Any, grades: Mapping[str, float] | None = None) -> None:
        """`grades` are the harness's own words."""
        try:
            score = score_of(value)
        except (ValueError, OverflowError):
            if isinstance(value, str):
                text = self.texts[len(self.items)] = value.strip()
                score = (grades or {}).get(text, WORDS.get(text.lower()))
            else:
                kind = {"list": "a list", "dict": "an object"}.get(type(value).__name__, "no finite number")
                self.unusable, score = self.unusable or f"item {item.id} has {kind} as its value", None
        self.items.append(item._replace(score=score))


# What a source has to say of one benchmark's models, given each one's name and items.
Remarks = Callable[[Sequence[tuple[str, Measured]]], Iterable[Notice]]


@dataclass(frozen=True)
class Run:
    """One model on one task. `load` reads the items, and is called only for a run that is used.

    Runs with other `weights` are always other entries. `settings` may differ from task to task, and make
    another entry only where one task was run in both ways. `size` is the number of items that the run says it
    has, and `limit` the most that it was allowed. `metric` and `filter` are the board's own. `shown` and
    `displayed` are the board's scores for the whole benchmark, before and after its correction for chance.
    """

    model: str
    benchmark: str
    file: File
    load: Callable[[], Mapping[Measure, Measured]]
    subtask: str | None = None
    weights: Mapping[str, str] = field(default_factory=dict)
    settings: Mapping[str, str] = field(default_factory=dict)
    time: str = ""
    size: int | None = None
    limit: int | None = None
    finished: bool = True
    scoring: Scoring = field(default_factory=Scoring)
    metric: str | None = None
    filter: str | None = None
    shown: Published | None = None
    displayed: Published | None = None
    also_needs: Sequence[File] = ()
    remarks: Remarks | None = None
    is_batch: bool = False
    # Whether the board runs every model on one set of items, so that a small part of it is no run.
    fixed_items: bool = False
    # Those of the harness and the task. They make no other entry, and only a diff shows them.
    versions: Mapping[str, Any] = field(default_factory=dict)
    # Only of a run that kept no samples, in the harness's order.
    aggregates: Mapping[Measure, Aggregate] = field(default_factory=dict)

    def __post_init__(self) -> None:
        """Check types now, inside the reader's `expecting`, so that the error names the file that is at fault."""
        "".join((self.model, self.benchmark, self.subtask or "")).encode()
        if not isinstance(self.size, int | None):
            raise TypeError(self.size)
        note_names((self.model, self.benchmark, self.task))

    @property
    def task(self) -> str:
        return self.benchmark if self.subtask is None else f"{self.benchmark}/{self.subtask}"

    @property
    def entry(self) -> Entry:
        return Entry("", self.model, self.task, self.weights, self.settings)


@dataclass
class FoundRuns:
    """The runs in some files, and what was passed over. `unread` has the models of which something is missing."""

    runs: list[Run] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)
    # Runs that kept no samples. They make a board only where there are no others.
    unlogged: list[Run] = field(default_factory=list)

    def warn(self, code: str, message: str) -> None:
        self.notices.append(Notice(code, message))

    def lacks(self, model: str, code: str, message: str) -> None:
        self.warn(code, message)
        self.unread.append(model)

    @contextmanager
    def opening(self, file: File, files: Collection[File], layout: str) -> Iterator[None]:
        """For one of several files that must be read before it is known whose runs it holds."""
        try:
            with expecting(file.name, layout):
                yield
        except FILE_FAULTS as error:
            if isinstance(error, UnavailableError) or not isinstance(file, LocalFile):
                self.lacks(UNKNOWN_MODEL, "unavailable", f"Left out: {cause_of(error)}")
            elif len(files) > 1:
                raise without_file(file.name, error) from error
            else:
                raise

    @classmethod
    def joined(cls, parts: Sequence["FoundRuns"]) -> "FoundRuns":
        return cls(
            runs=[run for part in parts for run in part.runs],
            notices=list(dict.fromkeys(notice for part in parts for notice in part.notices)),
            unread=[model for part in parts for model in part.unread],
            unlogged=[run for part in parts for run in part.unlogged],
        )


def score_of(value: Any) -> float | None:
    """None for an unscored item. A list is never taken for true."""
    if value is None or (isinstance(value, str) and not value.strip()):
        return None
    if not isinstance(value, int | float | str) or abs(number := float(value)) > LARGEST:
        raise ValueError(value)
    return None if math.isnan(number) else number


def preloaded(measured: Mapping[Measure, Measured]) -> Callable[[], Mapping[Measure, Measured]]:
    """The `load` of a run whose items have been read."""
    return lambda: measured


def as_cluster(value: Any) -> str | None:
    """NaN and a blank are how data frames write that there is none."""
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return None
    return str(value) if str(value).strip() else None
