"""A submission's folder: its outcomes, and the score that its metadata publishes."""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

from auditor_adapters.containers import jsonfiles
from auditor_adapters.core.provenance import Notice
from auditor_adapters.core.source import File, LocalFile, Request, base_name
from auditor_adapters.formats.swe_bench import outcomes
from auditor_adapters.runs.run import FILE_FAULTS, FoundRuns, Measure, Measured, Published, Run
from auditor_adapters.support import limits
from auditor_adapters.support.errors import ContentError, SourceError, UnavailableError, cause_of, expecting
from auditor_adapters.support.groups import grouped
from auditor_adapters.support.names import listing

NAME = "swe-bench"
DETAILS = "per_instance_details.json"
# In the order of preference.
OUTCOMES = (DETAILS, "results/results.json", "results.json")
METADATA = ("metadata.yaml", "metadata.yml")
IN_REPOSITORY = re.compile(r".*?/evaluation/[^/]+/(?P<folder>[^/]+)/(?P<path>.+)")
# A submission's files, by their paths in its folder.
Submission = Mapping[str, File]


def from_listing(split: str, files: Sequence[File], request: Request) -> FoundRuns:
    submissions: dict[str, dict[str, File]] = {}
    for file in files:
        if place := IN_REPOSITORY.fullmatch(file.name):
            submissions.setdefault(place["folder"], {})[place["path"]] = file
    return _found(split, list(submissions.items()), request)


def from_disk(files: Sequence[File], request: Request) -> FoundRuns:
    folders: dict[Path, dict[str, File]] = {}
    for file in (file for file in files if isinstance(file, LocalFile)):
        path = file.path.absolute()
        if inside := next((name for name in OUTCOMES if path.match(name)), None):
            folders.setdefault(path.parents[inside.count("/")], {})[inside] = file
        else:
            folders[path.with_suffix("")] = {"results.json": file}
    for parent in sorted({folder.parent for folder in folders}):
        beside = {path.parent for name in METADATA for path in parent.glob(f"*/{name}")} - folders.keys()
        beside = {folder for folder in beside if not request.exclude.covers(folder.name)}
        # Where some submissions were picked from a folder, its others are not asked about.
        if not any((folder / name).exists() for folder in beside for name in OUTCOMES):
            folders |= {folder: {} for folder in sorted(beside)}
    for folder, own in folders.items():
        own |= {name: LocalFile(folder / name) for name in METADATA if (folder / name).is_file()}
    splits = grouped(folders, lambda folder: folder.parent.name if folder.parent.name in outcomes.DATA_SETS else NAME)
    return FoundRuns.joined(
        [_found(split, [(f.name, folders[f]) for f in own], request) for split, own in splits.items()]
    )


def _found(split: str, submissions: Sequence[tuple[str, Submission]], request: Request) -> FoundRuns:
    instances = cache(partial(_instances, split, submissions, request))
    bare = [model for model, files in submissions if files.keys().isdisjoint(OUTCOMES)]
    found = outcomes.without_instances(split, bare, request)
    for model, files in submissions:
        if results := [files[name] for name in OUTCOMES if name in files]:
            metadata = [files[name] for name in METADATA if name in files][:1]
            load = partial(_load, results, metadata, instances)
            found.runs.append(Run(model, split, results[0], load, scoring=outcomes.SCORING, also_needs=metadata))
    return found


def _instances(split: str, submissions: Sequence[tuple[str, Submission]], request: Request) -> list[str]:
    if listed := outcomes.listed_instances(request.items):
        return listed
    detailed: set[str] = set()
    for model, files in submissions:
        if isinstance(file := files.get(DETAILS), LocalFile) and not request.exclude.covers(model):
            # A faulty file is reported if its own submission is read.
            with suppress(ContentError), expecting(file.name, "SWE-bench's results"):
                detailed |= jsonfiles.document(file).keys()
    if not detailed and split not in outcomes.DATA_SETS:
        first = next(files[name] for _, files in submissions for name in OUTCOMES if name in files)
        raise SourceError(
            f"{first.name} lists only what was solved, and the share needs all the benchmark's instances. Give their "
            f"ids, one a line, with --items FILE, or keep it in a folder {listing(outcomes.DATA_SETS, last='or')}."
        )
    return sorted(detailed) or outcomes.hub_instances(split)


def _load(
    results: Sequence[File], metadata: Sequence[File], instances: Callable[[], list[str]]
) -> dict[Measure, Measured]:
    """Where the details mark nothing as resolved, the list of what was solved may still."""
    published, notices = None, []
    try:
        published = _published(metadata[0]) if metadata else None
    except FILE_FAULTS as error:
        notices.append(Notice("unchecked_score", f"A published score is not checked. {cause_of(error)}"))
    solved = _solved(file := results[0])
    if not solved and len(results) > 1:
        with suppress(*FILE_FAULTS):
            solved, file = _solved(results[1]), results[1]
    if solved is None:
        raise UnavailableError(f"{file.name} holds no outcomes: it says of no instance whether it was resolved.")
    measured = outcomes.measured(solved, instances(), file, published)
    for one in measured.values():
        one.notices += notices
    return measured


def _solved(file: File) -> list[str] | None:
    with expecting(file.name, "SWE-bench's results"):
        content = jsonfiles.document(file)
        if base_name(file) == DETAILS:
            graded = any(outcome["resolved"] is not None for outcome in content.values())
            return outcomes.solved_in(content) if graded else None
        listed = [content[key] for key in ("resolved_ids", "resolved", "resolved_instances") if key in content]
        solved = listed[0] if listed else content["resolved"]
        if isinstance(solved, int | float):
            raise UnavailableError(f"{file.name} gives only totals, and no outcome for each instance.")
        if not isinstance(solved, list):
            raise TypeError(solved)
        return [str(instance) for instance in solved]


def _published(file: File) -> Published | None:
    import yaml

    limits.RECORD.check(file.fetch().stat().st_size, file.name)
    try:
        content: Any = yaml.safe_load(file.fetch().read_bytes())
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise ContentError(f"{file.name} is not valid YAML.") from error
    with expecting(file.name, "a submission's metadata"):
        shown = ((content or {}).get("info") or {}).get("resolved")
        return Published.of(float(shown.rstrip("% ")) if isinstance(shown, str) else shown, 100)
