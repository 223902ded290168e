"""lm-evaluation-harness, run with --log_samples: which runs a folder holds, by its results files."""

import re
from collections.abc import Sequence

from auditor_adapters.errors import SourceError
from auditor_adapters.grouping import grouped
from auditor_adapters.names import listing
from auditor_adapters.runs.run import Found
from auditor_adapters.source import File, LocalFile, Request, base_name, folder_name
from auditor_adapters.sources.lm_eval_results import Results
from auditor_adapters.sources.stamps import STAMP

NAME = "lm-eval"
SAMPLES = re.compile(rf"samples_(?P<task>.+)_(?P<time>{STAMP})\.jsonl?")


def recognises(file: File, keys: set[str]) -> bool:
    samples = "doc_id" in keys and bool(keys & {"resps", "filtered_resps", "doc_hash", "arguments"})
    results = "results" in keys and bool(keys & {"configs", "n-shot", "versions", "group_subtasks", "model_name"})
    return bool(samples or SAMPLES.fullmatch(base_name(file))) or (results and not keys & {"config_general", "eval"})


def find_runs(files: Sequence[File], request: Request) -> Found:
    found, logged = Found(), []
    for own in grouped(files, folder_name).values():
        samples = [file for file in own if SAMPLES.fullmatch(base_name(file)) or file.name.endswith(".jsonl")]
        given = [Results(file) for file in own if file not in samples]
        beside = [Results(file) for file in _results_beside(own[0]) if file not in own]
        logged += [(*_results_of(file, given + beside), file) for file in samples]
        used = {(results, task) for results, task, _ in logged}
        for results in given:
            if unlogged := [task for task in results.tasks if (results, task) not in used]:
                found.lacks(
                    results.model_name,
                    "no_samples",
                    f"{results.file.name} has only aggregate results for {listing(unlogged, 3)}. "
                    "To log their items, run lm_eval again with --log_samples and --output_path.",
                )
    in_groups = [(results, task) for results, task, _ in logged if results.group(task)]
    for results, task, file in logged:
        # A subtask that was run by itself joins its group, preferably as a rerun of the same model's.
        homes = [] if results.group(task) else [other for other, same in in_groups if same == task]
        home = max(homes, key=lambda other: other.way(task) == results.way(task), default=results)
        found.runs.append(results.run(task, file, home, request))
    return found


def _results_beside(file: File) -> list[File]:
    """A samples file that is named by itself still needs its results file, which has the model's name."""
    paths = sorted(file.path.parent.glob("*.json")) if isinstance(file, LocalFile) else []
    named = (path for path in paths if path.name == "results.json" or re.search(STAMP, path.name))
    return [LocalFile(path) for path in named if not SAMPLES.fullmatch(path.name)]


def _results_of(file: File, candidates: Sequence[Results]) -> tuple[Results, str]:
    """Files are paired by their time. Up to 0.4.2 they have none, and the name ends in the task."""
    if named := SAMPLES.fullmatch(base_name(file)):
        paired = [(results, named["task"]) for results in candidates if results.time == named["time"]]
    else:
        paired = [
            (r, task) for r in candidates if not r.time for task in r.tasks if file.name.endswith(f"_{task}.jsonl")
        ]
    if not paired:
        raise SourceError(
            f"{file.name} has no results file of the same time beside it, and only that names the model. "
            "Put it back, or remove the samples."
        )
    return max(paired, key=lambda pair: len(pair[1]))
