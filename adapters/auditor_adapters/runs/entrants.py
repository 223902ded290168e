"""An entrant is one model's runs on all subtasks of one benchmark. It is checked, and kept or left out, whole."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from auditor_adapters.core.scores import Item
from auditor_adapters.core.source import LocalFile
from auditor_adapters.runs.run import FoundRuns, Measure, Measured, Run
from auditor_adapters.support import names
from auditor_adapters.support.errors import ContentError, SourceError, UnavailableError


@dataclass(eq=False)
class Entrant:
    """`runs` has one for each subtask, and `loaded` what each holds. `repeat` numbers a model's several tries.

    `items` are those of all subtasks under the benchmark's measure, once that is chosen. `rescored` counts those
    to which a later batch gave another score.
    """

    model: str
    benchmark: str
    runs: list[Run]
    repeat: int | None
    loaded: list[Mapping[Measure, Measured]] = field(default_factory=list)
    items: list[Item] = field(default_factory=list)
    rescored: int = 0

    @property
    def name(self) -> str:
        return self.model if self.repeat is None else f"{self.model} (run {self.repeat})"

    @property
    def is_local(self) -> bool:
        """A local file is the user's own, who can mend it. Any other is a stranger's."""
        return isinstance(self.runs[0].file, LocalFile)

    @property
    def files(self) -> str:
        return names.listing(dict.fromkeys(run.file.name for run in self.runs), 1)

    @property
    def measures(self) -> set[Measure]:
        return set.intersection(*map(set, self.loaded))

    def parts(self, measure: Measure) -> list[tuple[Run, Measured]]:
        return [(run, measured[measure]) for run, measured in zip(self.runs, self.loaded, strict=True)]

    def as_runs(self) -> list[Item]:
        """The items, labelled so that they do not clash with those of the model's other tries."""
        if self.repeat is None:
            return self.items
        return [item._replace(run=f"{self.repeat}.{item.run}" if item.run else str(self.repeat)) for item in self.items]


def in_benchmark(run: Run, items: Sequence[Item]) -> Iterator[Item]:
    """A subtask is its items' cluster, and part of their ids, which start again in each."""
    for item in items:
        yield item if run.subtask is None else item._replace(id=f"{run.subtask}/{item.id}", cluster=run.subtask)


@dataclass(frozen=True)
class FaultPolicy:
    """A stranger's faulty file is left out and named, and one's own is an error. `models` are all that were chosen."""

    found: FoundRuns
    models: Collection[str]
    left_out: set[Entrant] = field(default_factory=set)

    def kept(self, entrants: Iterable[Entrant]) -> list[Entrant]:
        return [entrant for entrant in entrants if entrant not in self.left_out]

    def leave_out(self, entrant: Entrant, cause: str, *, option: str = "", last_resort: str = "") -> None:
        """`option` is advice that keeps the model on the board, whoever's the file is."""
        if not entrant.is_local:
            return self._record(entrant, f"{cause} {option}".rstrip())
        start = "Or leave" if option else "Leave"
        exclude = (
            f"{start} the model out with {names.option('--exclude', entrant.model)}." if len(self.models) > 1 else ""
        )
        raise SourceError(" ".join(filter(None, (cause, option, exclude, last_resort))))

    def unreadable(self, entrant: Entrant, error: ContentError | UnavailableError) -> None:
        if isinstance(error, UnavailableError):
            self._record(entrant, str(error))
        elif entrant.is_local and error.option:
            self.leave_out(entrant, error.cause, option=error.option)
        else:
            self.leave_out(entrant, error.cause, last_resort=error.otherwise if len(self.models) > 1 else error.fix)

    def _record(self, entrant: Entrant, why: str) -> None:
        self.left_out.add(entrant)
        self.found.lacks(entrant.model, "unavailable", f"{entrant.name} is left out of {entrant.benchmark}. {why}")
