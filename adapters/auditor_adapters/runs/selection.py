"""Which of the runs that were found take part. No item is read for this."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from auditor_adapters.errors import SourceError
from auditor_adapters.grouping import grouped
from auditor_adapters.names import choose, listing, suggest
from auditor_adapters.provenance import Entry, Notice
from auditor_adapters.runs.naming import choose_entries, entry_of, name_entries, unlike_shots
from auditor_adapters.runs.run import Run
from auditor_adapters.source import File, Request, base_name


@dataclass(frozen=True)
class Selection:
    """Each run's `model` is now the name of its entry."""

    runs: list[Run]
    entries: list[Entry]
    notices: list[Notice]

    @property
    def files(self) -> list[File]:
        return list(dict.fromkeys(run.file for run in self.runs))


def select(runs: Sequence[Run], request: Request, where: str) -> Selection:
    entries = name_entries([entry_of(run) for run in runs], request.remembered, request.rename)
    names = sorted({entry.name for entry in entries})
    for old, new in request.rename.items():
        if new not in names:
            raise SourceError(f"--rename: there is no model {old!r}. {suggest(old, names)}")
    models = choose_entries(entries, request.models, where)
    benchmarks = choose(sorted({run.benchmark for run in runs}), request.benchmarks, "benchmark", where)
    chosen = [
        (e, run) for e, run in zip(entries, runs, strict=True) if e.name in models and run.benchmark in benchmarks
    ]
    kept, notices = _newest([replace(run, model=entry.name) for entry, run in chosen])
    entries = [entry for entry, _ in chosen]
    return Selection(kept, entries, [*unlike_shots(entries), *notices])


def _newest(runs: Sequence[Run]) -> tuple[list[Run], list[Notice]]:
    """Of reruns the newest wins, but a short or unfinished run never displaces a fuller one."""

    def merit(run: Run) -> tuple[bool, float, int, str, str]:
        return run.finished, run.limit or float("inf"), run.size or 0, run.time, run.file.name

    kept, displaced, notices = [], [], []
    for _, reruns in sorted(grouped(runs, lambda run: (run.model, run.task)).items()):
        *others, best = sorted(reruns, key=merit)
        kept.append(best)
        displaced += [(best, run) for run in others]
    for (model, benchmark), pairs in grouped(displaced, lambda pair: (pair[0].model, pair[0].benchmark)).items():
        why = "newest" if all(best.time >= run.time for best, run in pairs) else "newest of the fullest"
        used = listing(sorted({base_name(best.file) for best, _ in pairs}), 2)
        unused = listing(sorted({base_name(run.file) for _, run in pairs}), 2)
        message = f"{model} was run on {benchmark} more than once. The {why} is used: {used}, and not {unused}."
        notices.append(Notice("rerun", message))
    return kept, notices
