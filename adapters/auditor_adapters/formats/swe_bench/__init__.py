"""SWE-bench's results: submissions, the web site's file and the harness's report."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from auditor_adapters.containers import jsonfiles
from auditor_adapters.core.source import File, Request, base_name
from auditor_adapters.formats.swe_bench.outcomes import (
    SCORING,
    listed_instances,
    measured,
    solved_in,
    without_instances,
)
from auditor_adapters.formats.swe_bench.submissions import DETAILS, NAME, from_disk
from auditor_adapters.runs.run import FoundRuns, Measure, Measured, Published, Run
from auditor_adapters.support.errors import SourceError, expecting
from auditor_adapters.support.names import choose

PRECEDENCE = 10


def recognises(file: File, keys: set[str]) -> bool:
    solved = "resolved" in keys and (bool(keys & {"no_generation", "no_logs"}) or base_name(file) == "results.json")
    totals = "resolved_instances" in keys and base_name(file) == "results.json"
    listed = bool(keys & {"leaderboards", "resolved_ids"})
    return (solved and "model" not in keys) or totals or listed or base_name(file) == DETAILS


def find_runs(files: Sequence[File], request: Request) -> FoundRuns:
    found, parts, submissions = FoundRuns(), [], []
    for file in files:
        if file.name.endswith((DETAILS, "results/results.json")):
            submissions.append(file)
            continue
        with found.opening(file, files, "SWE-bench's results"):
            content = jsonfiles.document(file)
            if "leaderboards" in content:
                parts.append(_site(file, content["leaderboards"], request))
            elif "resolved_ids" in content:
                found.runs.append(_report(file, content, request))
            else:
                submissions.append(file)
    return FoundRuns.joined([found, *parts, from_disk(submissions, request)])


def _site(file: File, boards: Sequence[Mapping[str, Any]], request: Request) -> FoundRuns:
    """The web site's file. Its boards overlap, so only Verified is read unless others are named."""
    parts = []
    detailed = {
        b["name"].lower(): b["results"] for b in boards if any(r.get("per_instance_details") for r in b["results"])
    }
    if not detailed:
        raise SourceError(f"{file.name} has only aggregate results. Pull the source swe-bench for the instances.")
    default = ["verified" if "verified" in detailed else next(iter(detailed))]
    for split in choose(detailed, request.benchmarks or default, "benchmark with instances", file.name):
        entries = [entry for entry in detailed[split] if entry.get("per_instance_details")]
        instances = sorted({instance for entry in entries for instance in entry["per_instance_details"]})
        runs = [Run(e["folder"], split, file, partial(_entry, file, e, instances), scoring=SCORING) for e in entries]
        bare = [str(e.get("folder") or e.get("name")) for e in detailed[split] if not e.get("per_instance_details")]
        parts += [FoundRuns(runs), without_instances(split, bare, request)]
    return FoundRuns.joined(parts)


def _entry(file: File, entry: Mapping[str, Any], instances: Sequence[str]) -> dict[Measure, Measured]:
    with expecting(file.name, "SWE-bench's results"):
        solved = solved_in(entry["per_instance_details"])
    return measured(solved, instances, file, Published.of(entry.get("resolved"), 100))


def _report(file: File, report: Mapping[str, Any], request: Request) -> Run:
    """The evaluation harness's MODEL.RUN.json, whose lists together are the instances."""
    own = sorted({instance for key in report if key.endswith("_ids") for instance in report[key]})
    load = partial(measured, list(report["resolved_ids"]), listed_instances(request.items) or own, file)
    model = base_name(file).removesuffix(".json")
    return Run(model, NAME, file, load, size=report.get("total_instances"), scoring=SCORING)
