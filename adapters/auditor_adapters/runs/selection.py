"""Which runs take part: those of the chosen models and benchmarks, and one or all of their reruns and seeds."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from auditor_adapters.core.provenance import Entry, Notice
from auditor_adapters.core.source import Request, base_name
from auditor_adapters.runs.entries import name_entries
from auditor_adapters.runs.run import Run
from auditor_adapters.support.errors import SourceError
from auditor_adapters.support.groups import grouped
from auditor_adapters.support.names import choose, listing, suggest


def select(runs: Sequence[Run], request: Request, where: str) -> tuple[list[list[Run]], list[Entry]]:
    """Each entry's runs of each task, the best first and under the entry's name, and the entries. No item is read."""
    entries = _named([run.entry for run in runs], request)
    names = sorted({entry.name for entry in entries})
    for old, new in request.rename.items():
        if new not in names:
            raise SourceError(f"--rename: there is no model {old!r}. {suggest(old, names)}")
    models = choose_entries(entries, request, where)
    benchmarks = choose_benchmarks(sorted({run.benchmark for run in runs}), request, where)
    chosen = [
        (e, run) for e, run in zip(entries, runs, strict=True) if e.name in models and run.benchmark in benchmarks
    ]
    named = (replace(run, model=entry.name, is_batch=request.in_batches(entry.name)) for entry, run in chosen)
    tasks = grouped(named, lambda run: (run.model, run.task))
    return [sorted(tasks[key], key=_merit, reverse=True) for key in sorted(tasks)], [entry for entry, _ in chosen]


def choose_benchmarks(known: Sequence[str], request: Request, where: str) -> list[str]:
    excluded = request.exclude.among(known, "benchmark")
    chosen = [name for name in choose(known, request.benchmarks, "benchmark", where) if name not in excluded]
    if excluded and not chosen:
        raise SourceError(f"--exclude leaves {where} no benchmark. Name fewer.")
    return chosen


def _named(entries: Sequence[Entry], request: Request) -> list[Entry]:
    joined = _seeded(entries) if request.repeats else {}
    merged = [bare if (bare := _seedless(entry)).identity in joined else entry for entry in entries]
    # A seed that an earlier pull stored by itself must not keep the model's name from all its seeds together.
    remembered = [e for e in request.remembered if (bare := _seedless(e)) == e or bare.identity not in joined]
    return name_entries(merged, remembered, request.rename)


def choose_entries(entries: Sequence[Entry], request: Request, where: str) -> set[str]:
    """The names that --models picks and --exclude leaves. A model's own name stands for all its entries."""
    known = sorted({name for entry in entries for name in (entry.name, entry.model)})
    picked, excluded = set(choose(known, request.models, "model", where)), request.exclude.among(known, "model")
    chosen = {e.name for e in entries if picked & {e.name, e.model} and not excluded & {e.name, e.model}}
    if excluded and not chosen:
        raise SourceError(f"--exclude leaves {where} no model. Name fewer.")
    return chosen


def _merit(run: Run) -> tuple[bool, float, int, str, str]:
    """The newest wins, but a short or unfinished run never displaces a fuller one."""
    return run.finished, run.limit or math.inf, run.size or 0, run.time, run.file.name


def counted(reruns: Sequence[Run], request: Request) -> list[Run]:
    """Those that count of one task's reruns, which come best first."""
    if reruns[0].is_batch:
        return sorted(reruns, key=lambda run: (run.time, run.file.name))
    if request.repeats is None:
        return list(reruns[:1])
    return sorted((run for run in reruns if _is_peer(run, reruns[0])), key=lambda run: (run.time, run.file.name))


def passed_over(choices: Sequence[tuple[Sequence[Run], Sequence[Run]]]) -> Iterator[Notice]:
    """`choices` has each task's runs that count, and those that do not."""
    displaced = [(used[-1], run) for used, unused in choices for run in unused]
    several = {(used[0].model, used[0].benchmark) for used, _ in choices if len(used) > 1}
    models: dict[tuple[str, str], list[str]] = {}
    for (model, benchmark), pairs in grouped(displaced, lambda pair: (pair[0].model, pair[0].benchmark)).items():
        names = [(base_name(best.file), base_name(run.file)) for best, run in pairs]
        if any(best == other for best, other in names):
            names = [(best.file.name, run.file.name) for best, run in pairs]
        used, unused = (listing(sorted(set(side)), 2) for side in zip(*names, strict=True))
        if (model, benchmark) in several:
            choice = f"What is short or unfinished is not taken for a run: {unused}."
        else:
            choice = f"{_why_used(pairs)}: {used}, and not {unused}."
            if any(_is_peer(run, best) for best, run in pairs):
                choice += " To take them all as its runs, add --repeats runs."
        models.setdefault((benchmark, choice), []).append(model)
    for (benchmark, choice), own in models.items():
        were = "was" if len(own) == 1 else "were each"
        yield Notice("rerun", f"{listing(own, len(own))} {were} run on {benchmark} more than once. {choice}")


def _why_used(pairs: Sequence[tuple[Run, Run]]) -> str:
    """Each pair is the run that counts and one that does not."""
    if all(best.time and run.time and best.time != run.time for best, run in pairs):
        return f"The newest{'' if all(best.time > run.time for best, run in pairs) else ' of the fullest'} is used"
    if not (level := [(best, run) for best, run in pairs if _merit(best)[:3] == _merit(run)[:3]]):
        return "The fullest is used"
    if any(best.time == run.time for best, run in level):
        dates = "do not tell which is later" if any(best.time for best, _ in level) else "carry no date"
        return f"The files {dates}, so the name that sorts last is used"
    return "The newest is used" if all(run.time for _, run in level) else "A dated file is used before an undated one"


def newest_unused(choices: Sequence[tuple[Sequence[Run], Sequence[Run]]]) -> Iterator[Notice]:
    """`choices` has each task's runs that count, and all its runs."""
    newer = (run for used, runs in choices for run in runs if run.time > max(own.time for own in used))
    for model, runs in grouped(newer, lambda run: run.model).items():
        yield Notice(
            "newest_unused",
            f"{model} has a newer run than the one that counts, on {listing(sorted({r.benchmark for r in runs}), 2)}: "
            f"{listing((run.file.name for run in runs), 1)}. So the scores may be an earlier model's. Run it again in "
            "full, into an empty folder, or leave the newer files out with --exclude.",
        )


def _seedless(entry: Entry) -> Entry:
    return replace(entry, settings={key: value for key, value in entry.settings.items() if "seed" not in key.lower()})


def _seeded(entries: Sequence[Entry]) -> dict[str, list[Entry]]:
    """The entries that differ only in their seeds, by the identity that they have without them."""
    alike = grouped(entries, lambda entry: _seedless(entry).identity)
    return {identity: same for identity, same in alike.items() if len({entry.identity for entry in same}) > 1}


def seeds_apart(entries: Sequence[Entry]) -> Iterator[Notice]:
    if models := sorted({same[0].model for same in _seeded(entries).values()}):
        yield Notice(
            "seeds_apart",
            f"Each seed of {listing(models, 3)} is ranked as a model of its own. "
            "To take them as runs of one model, add --repeats runs.",
        )


def _is_peer(run: Run, best: Run) -> bool:
    """Whether a run is complete enough to count as a repeat of the best. A few failed items do not matter."""
    full = run.size is None or 2 * run.size > (best.size or 0)
    return full and (run.finished, run.limit) == (best.finished, best.limit)
