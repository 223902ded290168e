"""Which of the runs that were found take part. No item is read for this."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from auditor_adapters.core.provenance import Entry
from auditor_adapters.core.source import File, Request
from auditor_adapters.runs import reruns
from auditor_adapters.runs.entries import entry_of, name_entries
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


def _named(entries: Sequence[Entry], request: Request) -> list[Entry]:
    joined = reruns.seeded(entries) if request.repeats else {}
    merged = [bare if (bare := reruns.seedless(entry)).identity in joined else entry for entry in entries]
    # A seed that an earlier pull stored by itself must not keep the model's name from all its seeds together.
    remembered = [e for e in request.remembered if (bare := reruns.seedless(e)) == e or bare.identity not in joined]
    return name_entries(merged, remembered, request.rename)


def choose_entries(entries: Sequence[Entry], request: Request, where: str) -> set[str]:
    """The names that --models picks and --exclude leaves. A model's own name stands for all its entries."""
    known = sorted({name for entry in entries for name in (entry.name, entry.model)})
    picked, excluded = set(choose(known, request.models, "model", where)), request.exclude.among(known, "model")
    chosen = {e.name for e in entries if picked & {e.name, e.model} and not excluded & {e.name, e.model}}
    if excluded and not chosen:
        raise SourceError(f"--exclude leaves {where} no model. Name fewer.")
    return chosen
