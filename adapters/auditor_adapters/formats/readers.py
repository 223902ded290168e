"""The runs in recognised files, whether their format has `find_runs` or the public `read`."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from auditor_adapters.core.provenance import Notice, Provenance
from auditor_adapters.core.scores import Item
from auditor_adapters.core.source import File, Plan, Request
from auditor_adapters.formats.recognition import Format
from auditor_adapters.runs.assembly import plan_of
from auditor_adapters.runs.run import FoundRuns, Measure, Measured, Run, as_cluster, preloaded
from auditor_adapters.support.errors import SourceError
from auditor_adapters.support.names import listing

ByFormat = Mapping[Format, Sequence[File]]


def plan_runs(files: ByFormat, companions: ByFormat, unknown: Sequence[File], request: Request, where: str) -> Plan:
    message = f"Not read, since they are no harness's results: {listing((file.name for file in unknown), 3)}."
    notices = (Notice("unknown_files", message),) if unknown else ()
    about = Provenance(listing(sorted({kind.name for kind in files})), notices=notices)
    known = [file for own in files.values() for file in own]

    def find() -> FoundRuns:
        found = FoundRuns()
        for kind, own in files.items():
            if kind.is_built_in:
                beside = [companions[kind]] if kind in companions else []
                found = FoundRuns.joined([found, kind.module.find_runs(own, request, *beside)])
                continue
            for file in own:
                with found.opening(file, known, kind.name), kind.at_work_on(file) as module:
                    found.runs += _runs(file, module.read(file), kind.name)
        return found

    return plan_of(known, find, request, about, where=where)


def _runs(file: File, scores: Iterable[tuple[str, str, Item]], default_benchmark: str) -> list[Run]:
    tasks: defaultdict[tuple[str, str], Measured] = defaultdict(Measured)
    for benchmark, model, item in scores:
        # Ids, clusters and runs are often numbers in a file, and are text on a board.
        names: dict[str, Any] = {
            name: as_cluster(value)
            for name, value in item._asdict().items()
            if name not in ("score", "texts", "counts")
        }
        if names["id"] is None or not model:
            raise SourceError("a score lacks its model or its item's id")
        tasks[str(model), str(benchmark or default_benchmark)].add(item._replace(**names, counts=None), item.score)
    if not tasks:
        raise SourceError("it found no scores")
    return [
        Run(*task, file, preloaded({Measure("score"): one}), size=len({item.id for item in one.items}))
        for task, one in tasks.items()
    ]
