"""SWE-bench's results, on disk and on GitHub.

Most files list only what was solved. The instances then come from the benchmark, and never from those lists,
which leave out what nobody solved.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

from auditor_adapters import jsonfiles, parquet
from auditor_adapters.errors import SourceError, expecting
from auditor_adapters.names import choose, count, listing
from auditor_adapters.provenance import Notice, Provenance, Scoring
from auditor_adapters.runs.assembly import plan_known
from auditor_adapters.runs.run import Found, Measure, Measured, Published, Run, already
from auditor_adapters.scores import Item
from auditor_adapters.source import File, LocalFile, Plan, Request, base_name

NAME = USAGE = "swe-bench"
SUMMARY = "SWE-bench's submissions, from GitHub; Verified unless --benchmark names another split"
REPOSITORY = "SWE-bench/experiments"
DATA_SETS = {
    "verified": "SWE-bench/SWE-bench_Verified",
    "bash-only": "SWE-bench/SWE-bench_Verified",
    "lite": "SWE-bench/SWE-bench_Lite",
    "test": "SWE-bench/SWE-bench",
    "multimodal": "SWE-bench/SWE-bench_Multimodal",
}
DETAILS = "per_instance_details.json"
SUBMISSION = re.compile(rf"(?:(?P<split>[^/]*)/)?(?P<model>[^/]+?)/(?:results/results\.json|results\.json|{DETAILS})$")
SCORING = Scoring(cluster_noun="repositories")


def plan(request: Request) -> Plan:
    from auditor_adapters.net.github import GitHubRepository

    repository = GitHubRepository(REPOSITORY)
    splits = choose(DATA_SETS, request.benchmarks or [request.argument or "verified"], "benchmark", NAME)
    listed = [file for split in splits for file in repository.files(f"evaluation/{split}")]
    found = _submissions([file for file in listed if file.name.endswith(("/results/results.json", DETAILS))], request)
    about = Provenance(NAME, "SWE-bench", f"{REPOSITORY}, and those who submitted to it.")
    return plan_known(found, request, about)


def recognises(file: File, keys: set[str]) -> bool:
    solved = "resolved" in keys and (bool(keys & {"no_generation", "no_logs"}) or base_name(file) == "results.json")
    return (
        (solved and "model" not in keys) or bool(keys & {"leaderboards", "resolved_ids"}) or base_name(file) == DETAILS
    )


def find_runs(files: Sequence[File], request: Request) -> Found:
    parts, submissions = [], []
    for file in files:
        with expecting(file.name, "SWE-bench's results"):
            content = jsonfiles.document(file)
            if "leaderboards" in content:
                parts.append(_site(file, content["leaderboards"], request))
            elif "resolved_ids" in content:
                parts.append(Found([_report(file, content, request)]))
            else:
                submissions.append(file)
    return Found.joined([*parts, _submissions(submissions, request)])


def _site(file: File, boards: Sequence[Mapping[str, Any]], request: Request) -> Found:
    """The web site's file. Its boards overlap, so only Verified is read unless others are named."""
    found = Found()
    detailed = {
        b["name"].lower(): b["results"] for b in boards if any(r.get("per_instance_details") for r in b["results"])
    }
    if not detailed:
        raise SourceError(f"{file.name} has only aggregate results. Pull the source swe-bench for the instances.")
    default = ["verified" if "verified" in detailed else next(iter(detailed))]
    for split in choose(detailed, request.benchmarks or default, "benchmark with instances", file.name):
        entries = [entry for entry in detailed[split] if entry.get("per_instance_details")]
        instances = sorted({instance for entry in entries for instance in entry["per_instance_details"]})
        for entry in entries:
            measured = _measured(_solved(entry["per_instance_details"]), instances, file)
            measured[Measure("resolved")].published = Published.of(entry.get("resolved"), 100)
            found.runs.append(Run(entry["folder"], split, file, already(measured), scoring=SCORING))
        if bare := len(detailed[split]) - len(entries):
            message = (
                f"{split}: {count(bare, 'entry has', 'entries have')} no instances in this file, and are left out."
            )
            found.notices.append(Notice("no_samples", message))
    return found


def _report(file: File, report: Mapping[str, Any], request: Request) -> Run:
    """The evaluation harness's MODEL.RUN.json, whose lists together are the instances."""
    instances = _listed(request.items) or sorted({i for key in report if key.endswith("_ids") for i in report[key]})
    measured = _measured(report["resolved_ids"], instances, file)
    model = base_name(file).removesuffix(".json")
    return Run(model, NAME, file, already(measured), size=report.get("total_instances"), scoring=SCORING)


def _submissions(files: Sequence[File], request: Request) -> Found:
    runs: dict[tuple[str, str], File] = {}
    for file in sorted(files, key=lambda file: base_name(file) == DETAILS):
        named = SUBMISSION.search(file.path.absolute().as_posix() if isinstance(file, LocalFile) else file.name)
        split = named["split"] if named and named["split"] in DATA_SETS else NAME
        runs[split, named["model"] if named else base_name(file).removesuffix(".json")] = file

    @cache
    def instances(split: str) -> list[str]:
        local = [file for (own, _), file in runs.items() if own == split and isinstance(file, LocalFile)]
        detailed = {i for file in local if base_name(file) == DETAILS for i in jsonfiles.document(file)}
        return _listed(request.items) or sorted(detailed) or _from_hub(split, local)

    return Found(
        [
            Run(model, split, file, partial(_load, file, partial(instances, split)), scoring=SCORING)
            for (split, model), file in runs.items()
        ]
    )


def _load(file: File, instances: Callable[[], list[str]]) -> dict[Measure, Measured]:
    with expecting(file.name, "SWE-bench's results"):
        content = jsonfiles.document(file)
        return _measured(_solved(content) if base_name(file) == DETAILS else content["resolved"], instances(), file)


def _solved(details: Mapping[str, Any]) -> list[str]:
    return [instance for instance, outcome in details.items() if outcome["resolved"] is True]


def _measured(solved: Sequence[str], instances: Sequence[str], file: File) -> dict[Measure, Measured]:
    if unknown := sorted(set(solved) - set(instances)):
        raise SourceError(f"{file.name} solves {listing(unknown, 2)}, which the benchmark lacks. Check --items.")
    done = set(solved)
    items = [Item(name, float(name in done), cluster=name.rpartition("-")[0] or name) for name in instances]
    return {Measure("resolved"): Measured(items)}


def _listed(path: Path | None) -> list[str]:
    if path is None:
        return []
    with jsonfiles.decoding(str(path)):
        return sorted(set(path.read_text(encoding="utf-8-sig").split()))


def _from_hub(split: str, local: Sequence[File]) -> list[str]:
    if split not in DATA_SETS:
        raise SourceError(
            f"{local[0].name} lists only what was solved, and the share needs all the benchmark's instances. "
            f"Give their ids, one a line, with --items FILE, or keep it in a folder {listing(DATA_SETS, last='or')}."
        )
    from auditor_adapters.net.hub import Repository

    try:
        files = Repository(DATA_SETS[split]).tables("data/test")
        return sorted(row["id"] for file in files for row in parquet.rows(file, {"id": "instance_id"}))
    except SourceError as error:
        raise SourceError(f"The instances of {split} are needed. Give them with --items FILE. {error}") from error
