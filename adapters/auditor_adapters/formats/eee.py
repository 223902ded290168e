"""Every Eval Ever's samples, and the aggregate results beside them."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from auditor_adapters.containers import jsonfiles
from auditor_adapters.core.provenance import UNKNOWN_MODEL
from auditor_adapters.core.scores import Item
from auditor_adapters.core.source import File, LocalFile, Request, base_name, folder_name
from auditor_adapters.core.texts import Texts
from auditor_adapters.runs.run import FoundRuns, Measure, Measured, Published, Run, preloaded
from auditor_adapters.runs.settings import as_settings
from auditor_adapters.support.digests import hash_of
from auditor_adapters.support.errors import ContentError, expecting
from auditor_adapters.support.groups import grouped
from auditor_adapters.support.names import listing

NAME = "eee"
PRECEDENCE = 50
SAMPLES = "_samples.jsonl"
# A digest of each sample's prompt, by its id.
Prompts = dict[str, str]


def recognises(file: File, keys: set[str]) -> bool:
    return {"evaluation_name", "sample_id"} <= keys or {"evaluation_results", "model_info"} <= keys


def find_runs(files: Sequence[File], request: Request) -> FoundRuns:
    found = FoundRuns()
    read: list[tuple[Run, Prompts]] = []
    samples = {stem_of(file): file for file in files if file.name.endswith(".jsonl")}
    aggregates = {stem_of(file): file for file in files if file.name.endswith(".json")}
    for stem, file in samples.items():
        aggregate = aggregates.get(stem)
        if aggregate is None and isinstance(file, LocalFile):
            beside = LocalFile(Path(f"{stem}.json"))
            aggregate = beside if beside.path.is_file() and not request.exclude.files_among([beside.name]) else None
        with found.opening(file, samples.values(), "Every Eval Ever's samples"):
            read += list(_runs(file, jsonfiles.document(aggregate) if aggregate else {}, found, request))
    if request.texts:
        _word_alike([run for run, _ in read])
    for same in grouped(read, lambda pair: pair[0].entry.identity).values():
        found.runs += _apart_by_prompt(same, found, request)
    for file in (file for stem, file in aggregates.items() if stem not in samples):
        if not _is_excluded(file, request):
            found.warn("no_samples", f"{file.name} has only aggregate results. Convert with --include_samples.")
    return found


def _is_excluded(aggregate: File, request: Request) -> bool:
    with suppress(ContentError), expecting(aggregate.name, "Every Eval Ever's results"):
        return bool(request.exclude) and request.exclude.covers(jsonfiles.document(aggregate)["model_info"]["id"])
    return False


def _apart_by_prompt(same: Sequence[tuple[Run, Prompts]], found: FoundRuns, request: Request) -> list[Run]:
    """The converter leaves out the shots of a multiple-choice task. Only its prompts then tell 0-shot from 3-shot."""
    runs = [run for run, _ in same]
    shared = set.intersection(*(set(prompts) for _, prompts in same))
    if len(same) == 1 or not shared:
        return runs
    first = min(shared, key=lambda item: (len(item), item))
    ways = [prompts[first][:6] for _, prompts in same]
    if len(set(ways)) == 1:
        return runs
    runs = [replace(run, load=preloaded(_own_kind(run.load(), way))) for run, way in zip(runs, ways, strict=True)]
    if "shots" in runs[0].settings:
        return runs
    if not request.exclude.covers(runs[0].model, runs[0].benchmark):
        files = listing((f"prompt=#{way} is {base_name(run.file)}" for run, way in zip(runs, ways, strict=True)), 4)
        found.warn(
            "unlike_settings",
            f"{runs[0].model} was run on {runs[0].benchmark} with different prompts, and the files do not give the "
            f"shots. Each prompt is an entry: {files}.",
        )
    return [replace(run, settings={**run.settings, "prompt": f"#{way}"}) for run, way in zip(runs, ways, strict=True)]


def _own_kind(measured: Mapping[Measure, Measured], way: str) -> dict[Measure, Measured]:
    """Hashes of prompts that were built in another way prove no difference between questions."""

    def apart(item: Item) -> Item:
        return item._replace(digest=item.digest and re.sub(r"^(prompt\w+)", rf"\g<1>{way}", item.digest))

    return {measure: replace(one, items=list(map(apart, one.items))) for measure, one in measured.items()}


def stem_of(file: File) -> str:
    return re.sub(r"(_samples)?\.jsonl?$", "", file.name)


def _runs(
    file: File, aggregate: Mapping[str, Any], found: FoundRuns, request: Request
) -> Iterator[tuple[Run, Prompts]]:
    info, results = aggregate.get("model_info") or {}, aggregate.get("evaluation_results") or []
    tasks: dict[tuple[str, str], dict[Measure, Measured]] = {}
    described: dict[tuple[str, str], Mapping[str, Any]] = {}
    prompts: dict[tuple[str, str], Prompts] = {}
    rows = 0
    for row in jsonfiles.records(file):
        rows += 1
        metadata = row.get("metadata") or {}
        how, name, result_id = metadata.get("filter"), row["evaluation_name"], row.get("evaluation_result_id")
        task = info.get("id") or row["model_id"], name.removesuffix(f"/{how}")
        measure = Measure((result_id or "score").removesuffix(f":{how}"), None if how is None else str(how))
        if measure not in tasks.setdefault(task, {}):
            described[task] = _result_of(results, name, result_id)
            tasks[task][measure] = _empty(described[task])
        epoch = None if metadata.get("epoch") is None else str(metadata["epoch"])
        item = Item(
            str(row["sample_id"]), None, _digest(row, file), run=epoch, texts=_texts(row) if request.texts else None
        )
        # `is_correct` means different things from different converters.
        tasks[task][measure].add(item, (row.get("evaluation") or {}).get("score"))
        if result_id is None and _has_no_number(metadata.get("lm_eval_metrics")):
            tasks[task][measure].unusable = "the converter found no number for a sample, and wrote 0"
        if prompt := _prompt(row):
            prompts.setdefault(task, {}).setdefault(item.id, hash_of(prompt))
    if not rows:
        raise ContentError(f"{file.name} holds no scores.")
    declared = (aggregate.get("detailed_evaluation_results") or {}).get("total_rows") or 0
    if rows < declared and not all(request.exclude.covers(*task) for task in tasks):
        message = f"{file.name} is incomplete: it has {rows:,} of {declared:,} rows."
        found.lacks(info.get("id") or UNKNOWN_MODEL, "incomplete_run", message)
    details = info.get("additional_details") or {}
    for (model, benchmark), measured in tasks.items():
        generation = described[model, benchmark].get("generation_config") or {}
        shots = (generation.get("additional_details") or {}).get("num_fewshot")
        run = Run(
            model=model,
            benchmark=benchmark,
            file=file,
            load=preloaded(measured),
            weights=as_settings({key: details.get(key) for key in ("revision", "dtype")}),
            settings=as_settings(generation.get("generation_args")) | as_settings({"shots": shots}),
            time=str(aggregate.get("evaluation_timestamp") or aggregate.get("retrieved_timestamp") or ""),
            size=min(len({item.id for item in one.items}) for one in measured.values()) or None,
        )
        yield run, prompts.get((model, benchmark), {})


def _prompt(row: Mapping[str, Any]) -> Any:
    given = row.get("input")
    raw = given.get("raw") if isinstance(given, dict) else given
    return (row.get("metadata") or {}).get("prompt_hash") or raw or row.get("sample_hash")


def _texts(row: Mapping[str, Any]) -> Texts:
    given, output = (
        part if isinstance(part, dict) else {"raw": part} for part in (row.get("input"), row.get("output"))
    )
    replies = [turn.get("content") for turn in row.get("messages") or [] if turn.get("role") == "assistant"]
    return Texts.of(given.get("raw"), output.get("raw") or replies[-1:], given.get("reference"), given.get("choices"))


def _word_alike(runs: Sequence[Run]) -> None:
    """A prompt's chat template would tell the model, so one document gets the shortest of its prompts for all."""
    lists = [one.items for run in runs for one in run.load().values()]
    shown = ((item.digest, item.texts.question) for items in lists for item in items if item.digest and item.texts)
    shortest = dict(sorted(shown, key=lambda entry: (len(entry[1]), entry[1]), reverse=True))
    for items in lists:
        for place, item in enumerate(items):
            if item.digest and item.texts:
                items[place] = item._replace(texts=item.texts._replace(question=shortest[item.digest]))


def _has_no_number(lm_eval_metrics: str | None) -> bool:
    values = json.loads(lm_eval_metrics).values() if isinstance(lm_eval_metrics, str) else [0]
    return not any(isinstance(value, int | float) for value in values)


def _result_of(results: Sequence[Mapping[str, Any]], name: str, result_id: str | None) -> Mapping[str, Any]:
    """The aggregate result that a sample belongs to, if only one fits."""
    named = [result for result in results if result["evaluation_name"] == name]
    fitting = [result for result in named if result_id in (None, result.get("evaluation_result_id"))]
    return fitting[0] if len(fitting) == 1 else {}


def _empty(result: Mapping[str, Any]) -> Measured:
    config = result.get("metric_config") or {}
    unit = 100 if config.get("metric_unit") == "percent" else 1
    published = Published.of((result.get("score_details") or {}).get("score"), unit)
    return Measured(published=published, lower_is_better=config.get("lower_is_better") is True if result else None)


def _digest(row: Mapping[str, Any], file: File) -> str | None:
    if doc_hash := (row.get("metadata") or {}).get("doc_hash"):
        return f"doc:{doc_hash[:16]}"
    # A sample's hash covers the prompt, so it proves two questions equal but never different: a folder is a kind.
    if sample_hash := row.get("sample_hash"):
        return f"prompt{hash_of(folder_name(file))[:4]}:{sample_hash[:16]}"
    return None
