"""From what was solved to item scores.

Most files list only what was solved. The instances then come from the benchmark, and never from those lists,
which leave out what nobody solved.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from auditor_adapters.containers import jsonfiles, parquet
from auditor_adapters.core.provenance import Scoring
from auditor_adapters.core.scores import Item
from auditor_adapters.core.source import File, Request
from auditor_adapters.runs.run import FoundRuns, Measure, Measured, Published
from auditor_adapters.support.errors import (
    ContentError,
    RateLimitError,
    SourceError,
    UnavailableError,
    cause_of,
    expecting,
)
from auditor_adapters.support.names import count, listing, matches

DATA_SETS = {
    "verified": "SWE-bench/SWE-bench_Verified",
    "bash-only": "SWE-bench/SWE-bench_Verified",
    "lite": "SWE-bench/SWE-bench_Lite",
    "test": "SWE-bench/SWE-bench",
    "multimodal": "SWE-bench/SWE-bench_Multimodal",
    "multilingual": "SWE-bench/SWE-bench_Multilingual",
}
SCORING = Scoring(cluster_noun="repositories")


def solved_in(details: Mapping[str, Any]) -> list[str]:
    if any(outcome["resolved"] not in (True, False, None) for outcome in details.values()):
        raise ValueError("resolved")
    return [instance for instance, outcome in details.items() if outcome["resolved"]]


def measured(
    solved: Sequence[str], instances: Sequence[str], file: File, published: Published | None = None
) -> dict[Measure, Measured]:
    if not solved and published and published.score * len(instances) >= 1:
        # Such a file was written before its run was graded. Ranking it last would be a confident wrong answer.
        raise UnavailableError(
            f"{file.name} holds no outcomes: it marks no instance as resolved, "
            f"though {100 * published.score:g} was published."
        )
    if unknown := sorted(set(solved) - set(instances)):
        cause = f"{file.name} solves {listing(unknown, 2)}, which the benchmark lacks."
        raise ContentError(cause, fix="", option="Give all the benchmark's ids, one a line, with --items FILE.")
    done = set(solved)
    items = [Item(name, float(name in done), cluster=name.rpartition("-")[0] or name) for name in instances]
    return {Measure("resolved"): Measured(items, published)}


def without_instances(split: str, entries: Sequence[str], request: Request) -> FoundRuns:
    """Name the entries that the site ranks and we cannot."""
    found = FoundRuns()
    names = [name for name in entries if not request.exclude.covers(name, split)]
    if request.models:
        wanted = [part.strip() for entry in request.models for part in entry.split(",")]
        if named := [name for name in names if name in wanted]:
            raise SourceError(f"{listing(named)}: there is no outcome for each instance. Leave it out of --models.")
        names = [name for name in names if any(matches(name, pattern) for pattern in wanted)]
    if names:
        found.warn(
            "not_the_site",
            f"This is not the site's whole ranking: {count(len(names), 'entry', 'entries')} of {split} "
            f"{'has' if len(names) == 1 else 'have'} no file of outcomes, and cannot be ranked.",
        )
    for name in names:
        found.warn("no_samples", f"{name} has no outcome for each instance of {split}, and is left out.")
    return found


def listed_instances(path: Path | None) -> list[str]:
    if path is None:
        return []
    try:
        with jsonfiles.decoding(str(path)):
            return sorted(set(path.read_text(encoding="utf-8-sig").split()))
    except ContentError as error:
        raise SourceError(f"--items: {error.cause} Give a text file with one id a line.") from error


def hub_instances(split: str) -> list[str]:
    """A failure here is the whole board's, and no submission's."""
    from auditor_adapters.net.hub import Repository

    try:
        files = Repository(DATA_SETS[split]).tables("data/test")
        with expecting(DATA_SETS[split], "SWE-bench's instances"):
            return sorted(row["instance_id"] for file in files for row in parquet.rows(file, ["instance_id"]))
    except RateLimitError:
        raise
    except SourceError as error:
        needed = f"The instances of {split} are needed. Give them with --items FILE."
        raise SourceError(f"{needed} {cause_of(error)}") from error
