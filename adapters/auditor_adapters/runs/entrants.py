"""An entrant is one model's runs on all subtasks of one benchmark. It is checked, and kept or left out, whole."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from auditor_adapters.core.scores import Item
from auditor_adapters.core.source import LocalFile
from auditor_adapters.runs.run import Measure, Measured, Run
from auditor_adapters.support.names import listing


@dataclass(eq=False)
class Entrant:
    """`runs` has one for each subtask, and `loaded` what each holds. `repeat` numbers a model's several tries.

    `items` are those of all subtasks under the benchmark's measure, once that is chosen.
    """

    runs: list[Run]
    repeat: int | None = None
    loaded: list[Mapping[Measure, Measured]] = field(default_factory=list)
    items: list[Item] = field(default_factory=list)

    @property
    def model(self) -> str:
        return self.runs[0].model

    @property
    def benchmark(self) -> str:
        return self.runs[0].benchmark

    @property
    def name(self) -> str:
        return self.model if self.repeat is None else f"{self.model} (run {self.repeat})"

    @property
    def is_local(self) -> bool:
        """A local file is the user's own, who can mend it. Any other is a stranger's."""
        return isinstance(self.runs[0].file, LocalFile)

    @property
    def files(self) -> str:
        return listing(dict.fromkeys(run.file.name for run in self.runs), 1)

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


def by_row(items: Sequence[Item]) -> list[Item]:
    """The items with their places in the file for ids. The runs of one id keep one place."""
    places: dict[tuple[str, int], int] = {}
    return [item._replace(id=str(places.setdefault((item.id, n), len(places) + 1))) for item, n in _counted(items)]


def repeated_ids(items: Sequence[Item]) -> list[str]:
    return [item.id for item, n in _counted(items) if n == 2]


def one_question_each(items: Sequence[Item]) -> bool:
    return len({(item.id, item.digest) for item in items}) == len({item.id for item in items})


def repeats_as_runs(items: Sequence[Item]) -> list[Item]:
    return [item if n == 1 else item._replace(run=f"{item.run or 1}#{n}") for item, n in _counted(items)]


def _counted(items: Sequence[Item]) -> Iterator[tuple[Item, int]]:
    """Each item with how often its id and run have come so far."""
    seen: Counter[tuple[str, str | None]] = Counter()
    for item in items:
        seen[item.id, item.run] += 1
        yield item, seen[item.id, item.run]
