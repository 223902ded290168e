"""For tools whose tests have no ids and whose suites have no names: both come from what the tests ask."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from auditor_adapters.core.groupings import Groupings
from auditor_adapters.core.source import Request
from auditor_adapters.runs.entries import numbered
from auditor_adapters.runs.run import as_cluster
from auditor_adapters.support.groups import grouped


def ids_of(tests: Iterable[tuple[str, str]]) -> dict[tuple[str, str], str]:
    """A test is the hash of its input and that of the rest of it, which counts only where tests share an input."""
    alike = grouped(set(tests), lambda test: test[0])
    return {test: test[0][:12] + f"-{test[1][:6]}" * (len(same) > 1) for same in alike.values() for test in same}


def suite_names(files: Sequence[tuple[str, Collection[str]]], tool: str) -> list[str]:
    """Given each file's title and item ids, its benchmark. Files that share most of the smaller's tests are one."""
    suites: list[tuple[str, set[str]]] = []
    places = {}
    for at, (title, ids) in sorted(enumerate(files), key=lambda file: (-len(file[1][1]), file[1][0])):
        fitting = (place for place, (_, known) in enumerate(suites) if 2 * len(known.intersection(ids)) >= len(ids))
        places[at] = next(fitting, len(suites))
        if places[at] == len(suites):
            taken = {name for name, _ in suites}
            suites.append((next(name for name in numbered(title.replace("/", ".")) if name not in taken), set(ids)))
    return [suites[places[at]][0] if len(suites) > 1 else tool for at in range(len(files))]


def cluster_in(fields: Mapping[str, Any], request: Request) -> str | None:
    return as_cluster(fields.get(request.columns["cluster"])) if "cluster" in request.columns else None


def groupings_in(tests: Iterable[Mapping[str, Any]], request: Request) -> list[str]:
    return Groupings(tests).names if request.explains else []
