"""lighteval's details, in every layout since the Open LLM Leaderboard's first."""

import os
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from auditor_adapters.containers import jsonfiles, parquet
from auditor_adapters.core.provenance import UNKNOWN_MODEL, UNNAMED, Scoring
from auditor_adapters.core.scores import Item
from auditor_adapters.core.source import File, LocalFile, Request, base_name
from auditor_adapters.core.texts import Texts, chosen, likeliest
from auditor_adapters.runs.orphans import name_orphans, without_results
from auditor_adapters.runs.paths import STAMP, folders_of, sortable_time
from auditor_adapters.runs.run import FoundRuns, Measure, Measured, Published, Run
from auditor_adapters.runs.settings import as_settings, split_weights
from auditor_adapters.support.digests import digest_of
from auditor_adapters.support.errors import ContentError
from auditor_adapters.table.values import is_number

NAME = "lighteval"
PRECEDENCE = 70
DETAILS = re.compile(rf"details_(?P<task>.+)_(?P<time>{STAMP})\.parquet")
RESULTS = re.compile(rf"results_(?P<time>{STAMP})\.json")
# In the first layout, metrics stand beside the task's own fields.
FLAT_METRICS = ("acc", "acc_norm", "mc1", "mc2", "em", "f1")
# Early files have an id in `example`, and the question in a field of the task's.
QUESTION_COLUMNS = ("query", "question", "example", "doc.query")
TEXT_COLUMNS = (
    *("choices", "gold", "gold_index", "predictions"),
    *("doc.choices", "doc.gold_index", "model_response.text", "model_response.logprobs"),
)


def recognises(file: File, keys: set[str]) -> bool:
    details = {"example", "full_prompt"} <= keys or {"doc", "metric", "model_response"} <= keys
    return details or "config_general" in keys or bool(DETAILS.fullmatch(base_name(file)))


def split_task(task: str) -> tuple[str, str | None]:
    """The name and the shots of 'suite|name|shots' or 'name|shots'."""
    *names, shots = task.split("|")
    return (names[-1], shots) if names and shots.isdigit() else (shots, None)


def find_runs(files: Sequence[File], request: Request) -> FoundRuns:
    found, orphans = FoundRuns(), []
    details = {file: DETAILS.fullmatch(base_name(file)) for file in files if not file.name.endswith(".json")}
    given = [file for file in files if file.name.endswith(".json")]
    subtasks = Counter(_group(name)[0] for name in {split_task(n["task"])[0] for n in details.values() if n})
    unchecked = []
    for file, named in details.items():
        if named is None:
            orphans.append(
                Run(UNKNOWN_MODEL, UNNAMED, file, partial(read_details, file, {}, {}, texts=bool(request.texts)))
            )
            continue
        results = _results_of(file, named["time"], given, request)
        with found.opening(results or file, files, "lighteval's results"):
            run = _run(file, named, jsonfiles.document(results) if results else {}, subtasks, request)
            if results is None and not re.fullmatch(STAMP, folders_of(file)[-1]) and isinstance(file, LocalFile):
                # It has left the folders that lighteval names after the model.
                orphans.append(replace(run, model=UNKNOWN_MODEL))
            else:
                found.runs.append(run)
                unchecked += [run] if results is None and isinstance(file, LocalFile) else []
    times = {sortable_time(named["time"]) for named in details.values() if named}
    for file in given:
        if not any(sortable_time(stamp) in times for stamp in re.findall(STAMP, base_name(file))):
            with found.opening(file, files, "lighteval's results"):
                if not (request.exclude and request.exclude.covers(_model_name(jsonfiles.document(file)))):
                    message = f"{file.name} has only aggregate results. lighteval logs its items with --save-details."
                    found.lacks(UNKNOWN_MODEL, "no_samples", message)
    found.notices += without_results(unchecked, request)
    return FoundRuns.joined([found, name_orphans(orphans, found.runs, request, NAME)])


def _model_name(results: Mapping[str, Any]) -> str:
    return str((results.get("config_general") or {}).get("model_name") or UNKNOWN_MODEL)


def _run(
    file: File, named: re.Match[str], content: Mapping[str, Any], subtasks: Mapping[str, int], request: Request
) -> Run:
    """`content` is the results file's, and `subtasks` counts those of each group."""
    general = content.get("config_general") or {}
    model, weights, settings = _model(general, file)
    scores = dict((content.get("results") or {}).get(named["task"]) or {})
    name, shots = split_task(named["task"])
    group, subtask = _group(name)
    in_group = subtasks[group] > 1
    return Run(
        model=model,
        benchmark=group if in_group else name,
        subtask=(subtask or name) if in_group else None,
        file=file,
        load=partial(
            read_details,
            file,
            scores,
            _metric_rules(content.get("config_tasks") or {}, name),
            texts=bool(request.texts),
        ),
        weights=weights,
        settings=settings | as_settings({"shots": shots}),
        time=sortable_time(named["time"]),
        limit=int(general["max_samples"]) if general.get("max_samples") else None,
        scoring=Scoring("macro", cluster_noun="subtasks") if in_group else Scoring(),
        versions={"harness version": general.get("lighteval_sha")},
    )


def read_details(
    file: File, scores: Mapping[str, Any], rules: Mapping[str, Any], *, texts: bool = False
) -> dict[Measure, Measured]:
    """The layout is told from the columns. Before 0.11 an item has no id, and its row is the same for all models."""
    columns = parquet.columns(file)
    nested = {name.partition(".")[2]: name for name in columns if name.startswith(("metrics.", "metric."))}
    metrics = nested or {name: name for name in (*FLAT_METRICS, *scores) if name in columns}
    text = next((name for name in QUESTION_COLUMNS if columns.get(name) == "VARCHAR"), None)
    usable = [name for name in metrics.values() if is_number(columns[name]) or columns[name] == "VARCHAR"]
    if not metrics:
        raise ContentError(f"{file.name} has no metric with a value for each item.")
    wanted = [name for name in (*usable, text, "doc.id", *(TEXT_COLUMNS if texts else ())) if name and name in columns]
    rows = parquet.rows(file, wanted) if usable else []
    ids = [row.get("doc.id") for row in rows]
    numbered = len(set(filter(None, ids))) < len(rows)
    items = [
        Item(str(position if numbered else row["doc.id"]), None, digest_of(text, row[text]) if text else None)
        for position, row in enumerate(rows)
    ]
    if texts:
        items = [item._replace(texts=_texts(row, text)) for item, row in zip(items, rows, strict=True)]
    measured = {}
    for metric, column in metrics.items():
        lower = rules.get(metric, {}).get("higher_is_better") is False if metric in rules else None
        found = measured[Measure(metric)] = Measured(published=Published.of(scores.get(metric)), lower_is_better=lower)
        if column not in usable:
            found.unusable = "it is computed over the whole corpus"
            continue
        for item, row in zip(items, rows, strict=True):
            found.add(item, row[column])
    return measured


def _texts(row: Mapping[str, Any], question: str | None) -> Texts:
    """A generative task keeps its right answers as its choices."""
    own = {name.rpartition(".")[2]: value for name, value in row.items() if name in TEXT_COLUMNS}
    choices, replies = own.get("choices"), own.get("text") or own.get("logprobs") or own.get("predictions") or []
    asked, reference = row.get(question or ""), own.get("gold") or chosen(choices, own.get("gold_index"))
    numbers = [reply[0] if isinstance(reply, list) and reply else reply for reply in replies]
    if numbers and all(isinstance(number, float) for number in numbers):
        return Texts.of(asked, likeliest(choices, numbers), reference, choices)
    return Texts.of(asked, replies, reference)


def _group(name: str) -> tuple[str, str]:
    group, _, subtask = name.replace("hendrycksTest-", "mmlu:").partition(":")
    return group, subtask


def _model_folder(file: File) -> tuple[str, str]:
    """What stands before and after 'details' in details/OWNER/MODEL/TIME/FILE, or in a repository's name."""
    name = file.path.absolute().as_posix() if isinstance(file, LocalFile) else file.name
    folder = name.rsplit("/", 2)[0]
    root, found, model = folder.rpartition("/details/")
    return (root, model) if found else (folder, folder.rpartition("/")[2].removeprefix("details_").replace("__", "/"))


def _results_of(file: File, time: str, given: Sequence[File], request: Request) -> File | None:
    stamps = {other: named["time"] for other in given if (named := RESULTS.fullmatch(base_name(other)))}
    same_time = [other for other, stamp in stamps.items() if sortable_time(stamp) == sortable_time(time)]
    if len(same_time) == 1:
        return same_time[0]
    if isinstance(file, LocalFile):
        root, model = _model_folder(file)
        for folder in (file.path.parent, file.path.parent.parent, file.path.parent / root / "results" / model):
            if (path := folder / f"results_{time}.json").is_file():
                typed = LocalFile(path if file.path.is_absolute() else Path(os.path.relpath(path)))
                return None if request.exclude.files_among([typed.name]) else typed
    return None


def _model(general: Mapping[str, Any], file: File) -> tuple[str, dict[str, str], dict[str, str]]:
    config = dict(general.get("model_config") or {})
    generation = config.pop("generation_parameters", None) or general.get("generation_parameters")
    config.pop("model_name", None)
    config["dtype"] = str(general.get("model_dtype") or config.get("dtype") or "").removeprefix("torch.")
    config["revision"] = (general.get("model_sha") or "")[:7] or config.get("revision")
    weights, settings = split_weights(as_settings(config))
    return general.get("model_name") or _model_folder(file)[1], weights, settings | as_settings(generation)


def _metric_rules(tasks: Mapping[str, Any], name: str) -> dict[str, Any]:
    configs = [config for config in tasks.values() if config.get("name") == name]
    listed = [rule for config in configs for rule in config.get("metrics") or config.get("metric") or []]
    return {
        rule["metric_name"]: rule for rule in listed if isinstance(rule, dict) and isinstance(rule["metric_name"], str)
    }
