"""lm-evaluation-harness, run with --log_samples: which runs a folder holds, by its results files."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import PurePosixPath

from auditor_adapters.containers import jsonfiles
from auditor_adapters.core.provenance import UNKNOWN_MODEL, UNNAMED, Origin
from auditor_adapters.core.source import File, LocalFile, Request, base_name, folder_name
from auditor_adapters.formats.lm_eval.results import LAYOUT, ResultsFile, board_cluster, board_metric
from auditor_adapters.formats.lm_eval.samples import TaskResults, read_samples
from auditor_adapters.runs.orphans import name_orphans
from auditor_adapters.runs.paths import STAMP, folders_of, sortable_time
from auditor_adapters.runs.run import FoundRuns, Run
from auditor_adapters.support.groups import grouped
from auditor_adapters.support.names import listing

NAME = "lm-eval"
PRECEDENCE = 80
SAMPLES = re.compile(rf"samples_(?P<task>.+)_(?P<time>{STAMP})\.jsonl?")


def recognises(file: File, keys: set[str]) -> bool:
    samples = "doc_id" in keys and bool(keys & {"resps", "filtered_resps", "doc_hash", "arguments"})
    # Anybody's summary may have results and a model's name.
    stamped = "model_name" in keys and bool(re.search(STAMP, base_name(file)))
    results = "results" in keys and (stamped or bool(keys & {"configs", "n-shot", "versions", "group_subtasks"}))
    return bool(samples or SAMPLES.fullmatch(base_name(file))) or (results and not keys & {"config_general", "eval"})


def task_of(origin: Origin) -> str | None:
    """The harness's own name for the task of a samples file, which a subtask's name here may have lost."""
    if named := SAMPLES.fullmatch(PurePosixPath(origin.file).name):
        return named["task"]
    group, _, subtask = (origin.task or "").partition("/")
    return next((task for task in (f"{group}_{subtask}", subtask or group) if task in origin.file), None)


def find_runs(files: Sequence[File], request: Request) -> FoundRuns:
    found, orphans = FoundRuns(), []
    logged: list[tuple[ResultsFile, str, File]] = []
    given: list[ResultsFile] = []
    for own in grouped(files, folder_name).values():
        samples = [file for file in own if _is_samples(file)]
        results = {file: ResultsFile(file) for file in (*own, *_results_beside(own[0], request)) if file not in samples}
        times = {named["time"] for file in samples if (named := SAMPLES.fullmatch(base_name(file)))}
        needed = [one for one in results.values() if one.file in own or one.time in times]
        broken = [one for one in needed if not _is_readable(one, found, files)]
        given += [one for one in needed if one.file in own and one not in broken]
        for file in samples:
            if paired := _results_of(file, list(results.values())):
                logged += [] if paired[0] in broken else [(*paired, file)]
            else:
                orphans.append(file)
    in_groups = [(results, task) for results, task, _ in logged if results.group(task)]
    for own_results, task, file in logged:
        with found.opening(own_results.file, files, LAYOUT):
            # A subtask that was run by itself joins its group, preferably as a rerun of the same model's.
            homes = [] if own_results.group(task) else [other for other, same in in_groups if same == task]
            home = max(homes, key=lambda other: other.setup(task) == own_results.setup(task), default=own_results)
            found.runs.append(own_results.run(task, file, home, request))
    for one in given:
        with found.opening(one.file, files, LAYOUT):
            _name_unlogged(one, logged, found, request)
            if not logged and not orphans:
                for task in one.tasks:
                    found.unlogged.append(replace(one.run(task, one.file, one, request), aggregates=one.means(task)))
    in_group = {task: results for results, task in in_groups}
    runs = [_orphan(file, in_group, request) for file in orphans]
    adopted = {run.file: known for run in runs if (known := _of_its_folder(run, found.runs))}
    found.runs += adopted.values()
    others = [run for run in runs if run.file not in adopted]
    return FoundRuns.joined([found, name_orphans(others, found.runs, request, NAME)])


def _of_its_folder(orphan: Run, named: Sequence[Run]) -> Run | None:
    """The harness gives each model a folder. Samples there that lack their results are a run that did not finish."""
    beside = [run for run in named if run.task == orphan.task and folders_of(run.file) == folders_of(orphan.file)]
    if not beside or {folders_of(orphan.file)[-1:]} != {(run.model.replace("/", "__"),) for run in beside}:
        return None
    last = max(beside, key=lambda run: run.time)
    return replace(last, file=orphan.file, load=orphan.load, time=orphan.time, finished=False, also_needs=())


def _is_samples(file: File) -> bool:
    if SAMPLES.fullmatch(base_name(file)) or file.name.endswith(".jsonl"):
        return True
    return isinstance(file, LocalFile) and bool(re.search(rb'"doc_id"\s*:\s*\d', jsonfiles.head(file)))


def _is_readable(results: ResultsFile, found: FoundRuns, files: Sequence[File]) -> bool:
    with found.opening(results.file, files, LAYOUT):
        results.check()
        return True
    return False


def _results_beside(file: File, request: Request) -> list[File]:
    """A samples file that is named by itself still needs its results file, which has the model's name."""
    paths = sorted(file.path.parent.glob("*.json")) if isinstance(file, LocalFile) else []
    named = [LocalFile(path) for path in paths if path.name == "results.json" or re.search(STAMP, path.name)]
    kept = (other for other in named if not request.exclude.files_among([other.name]) and not _is_samples(other))
    return [other for other in kept if re.search(rb'"results"\s*:\s*\{', jsonfiles.head(other))]


def _results_of(file: File, candidates: Sequence[ResultsFile]) -> tuple[ResultsFile, str] | None:
    """Files are paired by their time. Up to 0.4.2 they have none, and the name ends in the task."""
    if named := SAMPLES.fullmatch(base_name(file)):
        paired = [(results, named["task"]) for results in candidates if results.time == named["time"]]
    else:
        paired = [
            (r, task) for r in candidates if not r.time for task in r.tasks if file.name.endswith(f"_{task}.jsonl")
        ]
    return max(paired, key=lambda pair: len(pair[1]), default=None)


def _name_unlogged(
    results: ResultsFile, logged: Sequence[tuple[ResultsFile, str, File]], found: FoundRuns, request: Request
) -> None:
    """The board lacks nothing where the same run was made again with its samples."""
    own = {task for other, task, _ in logged if other is results}
    unlogged = [
        task
        for task in results.tasks
        if task not in own and not request.exclude.covers(results.model_name, results.group(task) or task)
    ]
    if unlogged:
        found.warn(
            "no_samples",
            f"{results.file.name} has only aggregate results for {listing(unlogged, 3)}. "
            "To log their items, lm_eval must be run with --log_samples and --output_path.",
        )
        later = [(other, task) for other, task, _ in logged if task in unlogged and other.time > results.time]
        if {task for other, task in later if other.setup(task) == results.setup(task)} != set(unlogged):
            found.unread.append(results.model_name)


def _orphan(file: File, in_group: Mapping[str, ResultsFile], request: Request) -> Run:
    """`in_group` has, for each subtask, a results file that knows its group."""
    named = SAMPLES.fullmatch(base_name(file))
    task, times = named["task"] if named else UNNAMED, re.findall(STAMP, file.name)
    group = in_group[task].group(task) if task in in_group else None
    return Run(
        model=UNKNOWN_MODEL,
        benchmark=group or task,
        subtask=task.removeprefix(f"{group}_") if group else None,
        file=file,
        load=partial(
            read_samples,
            file,
            TaskResults(),
            request.columns.get("cluster", board_cluster(task)),
            texts=bool(request.texts),
        ),
        time=sortable_time(times[-1]) if times else "",
        metric=board_metric(task),
    )
