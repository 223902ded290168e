"""Which of the runs that were found take part. No item is read for this."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from auditor_adapters.core.provenance import Entry
from auditor_adapters.core.source import File, Request, base_name
from auditor_adapters.runs import reruns
from auditor_adapters.runs.entries import choose_entries, entry_of, name_entries
from auditor_adapters.runs.run import Run
from auditor_adapters.support.errors import SourceError
from auditor_adapters.support.groups import grouped
from auditor_adapters.support.names import choose, suggest


@dataclass(frozen=True)
class Selection:
    """`tasks` has each entry's runs of each task, the best first. A run's `model` is now the name of its entry."""

    tasks: list[list[Run]]
    entries: list[Entry]

    def files(self, request: Request) -> list[File]:
        used = (run for runs in self.tasks for run in reruns.counted(runs, request))
        return list(dict.fromkeys(file for run in used for file in (run.file, *run.also_needs)))


def select(runs: Sequence[Run], request: Request, where: str) -> Selection:
    entries = _named([entry_of(run) for run in runs], request)
    names = sorted({entry.name for entry in entries})
    for old, new in request.rename.items():
        if new not in names:
            raise SourceError(f"--rename: there is no model {old!r}. {suggest(old, names)}")
    models = choose_entries(entries, request, where)
    benchmarks = choose_benchmarks(sorted({run.benchmark for run in runs}), request, where)
    chosen = [
        (e, run) for e, run in zip(entries, runs, strict=True) if e.name in models and run.benchmark in benchmarks
    ]
    tasks = grouped((replace(run, model=entry.name) for entry, run in chosen), lambda run: (run.model, run.task))
    return Selection([reruns.best_first(tasks[key]) for key in sorted(tasks)], [entry for entry, _ in chosen])


def choose_benchmarks(known: Sequence[str], request: Request, where: str) -> list[str]:
    excluded = request.exclude.among(known, "benchmark")
    chosen = [name for name in choose(known, request.benchmarks, "benchmark", where) if name not in excluded]
    if excluded and not chosen:
        raise SourceError(f"--exclude leaves {where} no benchmark. Name fewer.")
    return chosen


def is_excluded(request: Request, model: str, benchmark: str = "") -> bool:
    """For a reader that would otherwise warn of a file before the runs are selected."""
    return any(
        request.exclude.among([name], kind) for name, kind in ((model, "model"), (benchmark, "benchmark")) if name
    )


def is_excluded_file(request: Request, file: File) -> bool:
    """For a file that a reader found by itself, beside those that were given."""
    return bool(request.exclude.among([file.name], "file") or request.exclude.among([base_name(file)], "file"))


def _named(entries: Sequence[Entry], request: Request) -> list[Entry]:
    joined = reruns.seeded(entries) if request.repeats else {}
    merged = [bare if (bare := reruns.seedless(entry)).identity in joined else entry for entry in entries]
    # A seed that an earlier pull stored by itself must not keep the model's name from all its seeds together.
    remembered = [e for e in request.remembered if (bare := reruns.seedless(e)) == e or bare.identity not in joined]
    return name_entries(merged, remembered, request.rename)
