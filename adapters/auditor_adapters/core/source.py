"""What a source is. Another package adds one under the entry point `leaderboard_auditor.sources`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Literal, Protocol

from auditor_adapters.core.exclusion import Exclusion
from auditor_adapters.core.provenance import Entry, Notice, Origin, Provenance
from auditor_adapters.core.scores import Scores
from auditor_adapters.support.digests import file_digest
from auditor_adapters.support.names import matches

Match = Literal["id", "question", "row"]
Repeats = Literal["runs"]
# The key of a choice that is made for every benchmark or file alike.
FOR_ALL = ""
# In --value, every word that has no score of its own.
OTHER_WORDS = "*"
# Is told how many more bytes have arrived.
Advance = Callable[[int], None]


@dataclass(frozen=True)
class TableSettings:
    """How tables were saved. `encodings` is keyed by a file's name or path, with `FOR_ALL` for any file."""

    encodings: Mapping[str, str] = field(default_factory=dict)
    worksheet: str | None = None

    def encoding_of(self, file: "File") -> str | None:
        keys = file.name, base_name(file), FOR_ALL
        return next((self.encodings[key] for key in keys if key in self.encodings), None)


@dataclass(frozen=True)
class Request:
    """What the user asked of a source. `argument` is what followed the source's name and a colon.

    `metrics` and `filters` are (benchmark, name) pairs, with '' (`FOR_ALL`) for any benchmark. `remembered` has the
    names under which earlier pulls stored their runs. `words` gives the score of a word in lower case, or None
    for a blank; the application itself translates codes that are numbers.
    """

    argument: str = ""
    models: Sequence[str] = ()
    benchmarks: Sequence[str] = ()
    best: int | None = None
    metrics: Sequence[tuple[str, str]] = ()
    filters: Sequence[tuple[str, str]] = ()
    columns: Mapping[str, str] = field(default_factory=dict)
    rename: Mapping[str, str] = field(default_factory=dict)
    match: Match | None = None
    items: Path | None = None
    remembered: Sequence[Entry] = ()
    saved: TableSettings = field(default_factory=TableSettings)
    exclude: Exclusion = field(default_factory=Exclusion)
    words: Mapping[str, float | None] = field(default_factory=dict)
    repeats: Repeats | None = None
    # Only for stopping early: the model whose files are parts of one run and no reruns, as a pattern. '' is none.
    batches: str | None = None
    # With --range or a numeric --value, the user has said what unusual numbers mean.
    explains_numbers: bool = False
    # Which of an answer's `Texts` a label sheet is to show.
    texts: Sequence[str] = ()
    # For a diff: say also what could explain a change, such as versions and fields that could serve as clusters.
    explains: bool = False
    # The files are one side of a diff. Tables then need no model, and keep their questions' digests for the other side.
    one_model: bool = False
    # What the board's last pull read. Its metrics and filters stay, unless others are asked for.
    earlier: Sequence[Origin] = ()
    # The work takes no corpus metric, so a task's first other metric is its default.
    needs_means: bool = False
    # For a corpus metric: files or a column of references, a column to divide by, and the codes of --value.
    references: Sequence[str] = ()
    per: str | None = None
    codes: Mapping[float, float | None] = field(default_factory=dict)
    # Gives a corpus metric's score from its items' counts, to hold against a published one.
    corpus_score: Callable[[str, Sequence[Sequence[float]]], float] | None = None
    # For published scores: each benchmark's number of items, the limits that --range gives, and whether to take a
    # source's own table.
    sizes: Mapping[str, int] = field(default_factory=dict)
    limits: tuple[float, float] | None = None
    published: bool = False
    # For votes: the counts to read for both sides. Their outcomes, too, may be `codes`.
    traits: tuple[str, ...] = ()
    # A label sheet needs each vote apart, and one that is being drawn also shows their texts.
    each_vote: bool = False
    shows_votes: bool = False
    # Another harness's files are read apart from these, so a metric or filter that these lack may be meant for those.
    beside_another_harness: bool = False

    def of_side(self, side: str) -> "Request":
        """For the files of one side of a diff, whose model gets the side's name only later."""
        return self if self.batches is None else replace(self, batches="*" if self.batches == side else "")

    def in_batches(self, model: str) -> bool:
        return bool(self.batches) and matches(model, self.batches or "")


class File(Protocol):
    """A file on disk or on a server. `name` is its place for people, with / between folders."""

    @property
    def name(self) -> str: ...

    @property
    def size(self) -> int | None: ...

    @property
    def revision(self) -> str | None: ...

    @property
    def cached(self) -> bool: ...

    def fetch(self, advance: Advance | None = None) -> Path:
        """The file on disk. A download happens once, and so does a failure, which is an `UnavailableError`."""


@dataclass(frozen=True)
class Plan:
    """The files that a pull needs, and how to read them once they are there.

    The application applies --models and --rename to the scores, unless the source `names_models` itself.
    """

    files: Sequence[File]
    read: Callable[[Scores], Provenance]
    notices: Sequence[Notice] = ()
    names_models: bool = False


class Source(Protocol):
    """A module or any other object with these three. `USAGE` is how it is typed, and `SUMMARY` what it holds."""

    USAGE: str
    SUMMARY: str

    def plan(self, request: Request) -> Plan:
        """Choose the files. This may fetch listings and small files, and nothing large."""


@dataclass(frozen=True)
class LocalFile:
    path: Path
    cached = True

    @property
    def name(self) -> str:
        return self.path.as_posix()

    @property
    def size(self) -> int:
        return self.path.stat().st_size

    @cached_property
    def revision(self) -> str:
        return file_digest(self.path)

    def fetch(self, advance: Advance | None = None) -> Path:
        return self.path


def typed_name(file: File) -> Path:
    """A name whose ending gives the format. A file whose own name does not, such as a URL's, may have an `ending`."""
    return Path(base_name(file) + (getattr(file, "ending", None) or ""))


def base_name(file: File) -> str:
    return file.name.rpartition("/")[2]


def folder_name(file: File) -> str:
    return file.name.rpartition("/")[0]
