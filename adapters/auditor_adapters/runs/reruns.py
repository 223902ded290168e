"""A model's reruns and seeds. One of them counts or, with --repeats runs, all do."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from auditor_adapters.core.provenance import Entry, Notice
from auditor_adapters.core.source import Request, base_name
from auditor_adapters.runs.run import Run
from auditor_adapters.support.groups import grouped
from auditor_adapters.support.names import listing


def best_first(runs: Sequence[Run]) -> list[Run]:
    """The newest wins, but a short or unfinished run never displaces a fuller one."""

    def merit(run: Run) -> tuple[bool, float, int, str, str]:
        return run.finished, run.limit or math.inf, run.size or 0, run.time, run.file.name

    return sorted(runs, key=merit, reverse=True)


def counted(reruns: Sequence[Run], request: Request) -> list[Run]:
    """Those that count of one task's reruns, which come best first."""
    if request.repeats is None:
        return list(reruns[:1])
    return sorted((run for run in reruns if _is_peer(run, reruns[0])), key=lambda run: (run.time, run.file.name))


def passed_over(choices: Sequence[tuple[Sequence[Run], Sequence[Run]]]) -> Iterator[Notice]:
    """`choices` has each task's runs that count, and those that do not."""
    displaced = [(used[-1], run) for used, unused in choices for run in unused]
    several = {(used[0].model, used[0].benchmark) for used, _ in choices if len(used) > 1}
    for (model, benchmark), pairs in grouped(displaced, lambda pair: (pair[0].model, pair[0].benchmark)).items():
        named = (lambda run: base_name(run.file)) if all(_named_apart(*pair) for pair in pairs) else _path
        used, unused = (listing(sorted({named(pair[side]) for pair in pairs}), 2) for side in (0, 1))
        if (model, benchmark) in several:
            choice = f"What is short or unfinished is not taken for a run: {unused}."
        else:
            why = "newest" if all(best.time >= run.time for best, run in pairs) else "newest of the fullest"
            choice = f"The {why} is used: {used}, and not {unused}."
            if any(_is_peer(run, best) for best, run in pairs):
                choice += " To take them all as its runs, add --repeats runs."
        yield Notice("rerun", f"{model} was run on {benchmark} more than once. {choice}")


def seedless(entry: Entry) -> Entry:
    return replace(entry, settings={key: value for key, value in entry.settings.items() if "seed" not in key.lower()})


def seeded(entries: Sequence[Entry]) -> dict[str, list[Entry]]:
    """The entries that differ only in their seeds, by the identity that they have without them."""
    alike = grouped(entries, lambda entry: seedless(entry).identity)
    return {identity: same for identity, same in alike.items() if len({entry.identity for entry in same}) > 1}


def seeds_apart(entries: Sequence[Entry]) -> Iterator[Notice]:
    if models := sorted({same[0].model for same in seeded(entries).values()}):
        yield Notice(
            "seeds_apart",
            f"Each seed of {listing(models, 3)} is ranked as a model of its own. "
            "To take them as runs of one model, add --repeats runs.",
        )


def _is_peer(run: Run, best: Run) -> bool:
    """Whether a run is complete enough to count as a repeat of the best. A few failed items do not matter."""
    full = run.size is None or 2 * run.size > (best.size or 0)
    return full and (run.finished, run.limit) == (best.finished, best.limit)


def _named_apart(one: Run, other: Run) -> bool:
    return base_name(one.file) != base_name(other.file)


def _path(run: Run) -> str:
    return run.file.name
