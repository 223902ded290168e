"""Every Eval Ever: its files on disk, and a collection of its datastore on the Hub."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from auditor_adapters import jsonfiles
from auditor_adapters.errors import SourceError, UnavailableError, expecting
from auditor_adapters.names import choose, count, listing
from auditor_adapters.provenance import Notice, Provenance
from auditor_adapters.runs.assembly import plan_of
from auditor_adapters.runs.run import Found, Measure, Measured, Published, Run, already, hash_of
from auditor_adapters.runs.settings import as_settings
from auditor_adapters.scores import Item
from auditor_adapters.source import File, LocalFile, Plan, Request, folder_name

NAME = "eee"
USAGE = "eee:COLLECTION"
SUMMARY = "Every Eval Ever, such as eee:gpqa-diamond"
DATASTORE = "evaleval/EEE_datastore"
SAMPLES = "_samples.jsonl"


def plan(request: Request) -> Plan:
    from auditor_adapters.net.hub import Repository

    if not re.fullmatch(r"\w[\w.+-]*", request.argument):
        raise SourceError(f"Name a collection, such as eee:gpqa-diamond. They are the folders in {DATASTORE}/data.")
    # flat/ holds second copies of the same files, so only data/ is listed.
    folder = f"data/{request.argument}"
    listed = Repository(DATASTORE).files(folder)
    models = {file: folder_name(file).partition(f"{folder}/")[2] for file in listed}
    chosen = choose(sorted(set(models.values())), request.models, "model", f"eee:{request.argument}")
    files = [file for file in listed if models[file] in chosen and file.name.endswith((".json", SAMPLES))]
    logged = {_stem(file) for file in files if file.name.endswith(SAMPLES)}
    if not logged:
        raise SourceError(f"eee:{request.argument} has only aggregate results for these models, and no item scores.")
    unlogged = sorted({models[file] for file in files} - {models[file] for file in files if _stem(file) in logged})
    message = f"{count(len(unlogged), 'model has', 'models have')} only aggregate results: {listing(unlogged, 3)}."
    notices = (Notice("no_samples", message),) if unlogged else ()
    files = [file for file in files if _stem(file) in logged]
    about = Provenance(NAME, f"Every Eval Ever: {request.argument}", f"{DATASTORE} (MIT).", notices=notices)
    return plan_of(files, lambda: find_runs(files, request), replace(request, models=()), about, notices)


def recognises(file: File, keys: set[str]) -> bool:
    return {"evaluation_name", "sample_id"} <= keys or {"evaluation_results", "model_info"} <= keys


def find_runs(files: Sequence[File], request: Request) -> Found:
    found = Found()
    samples = {_stem(file): file for file in files if file.name.endswith(".jsonl")}
    aggregates = {_stem(file): file for file in files if file.name.endswith(".json")}
    for stem, file in samples.items():
        aggregate = aggregates.get(stem)
        if aggregate is None and isinstance(file, LocalFile):
            beside = file.path.with_name(f"{stem.rpartition('/')[2]}.json")
            aggregate = LocalFile(beside) if beside.is_file() else None
        try:
            with expecting(file.name, "Every Eval Ever's samples"):
                found.runs += _runs(file, jsonfiles.document(aggregate) if aggregate else {}, found)
        except SourceError as error:
            # One stranger's faulty file should not cost the whole collection. One's own can be mended.
            if isinstance(file, LocalFile) and not isinstance(error, UnavailableError):
                raise
            found.lacks("", "unavailable", f"Left out: {error}")
    if unlogged := [file.name for stem, file in aggregates.items() if stem not in samples]:
        message = f"There are only aggregate results in {listing(unlogged, 2)}. Convert with --include_samples."
        found.notices.append(Notice("no_samples", message))
    return found


def _stem(file: File) -> str:
    return re.sub(r"(_samples)?\.jsonl?$", "", file.name)


def _runs(file: File, aggregate: Mapping[str, Any], found: Found) -> Iterator[Run]:
    info, results = aggregate.get("model_info") or {}, aggregate.get("evaluation_results") or []
    tasks: dict[tuple[str, str], dict[Measure, Measured]] = {}
    described: dict[tuple[str, str], Mapping[str, Any]] = {}
    rows = 0
    for row in jsonfiles.records(file):
        rows += 1
        metadata = row.get("metadata") or {}
        how, name, result_id = metadata.get("filter"), row["evaluation_name"], row.get("evaluation_result_id")
        task = info.get("id") or row["model_id"], name.removesuffix(f"/{how}")
        measure = Measure((result_id or "score").removesuffix(f":{how}"), how)
        if measure not in tasks.setdefault(task, {}):
            described[task] = _result_of(results, name, result_id)
            tasks[task][measure] = _empty(described[task])
        epoch = None if metadata.get("epoch") is None else str(metadata["epoch"])
        item = Item(str(row["sample_id"]), None, _digest(row, file), run=epoch)
        # `is_correct` means different things from different converters.
        tasks[task][measure].add(item, (row.get("evaluation") or {}).get("score"))
    declared = (aggregate.get("detailed_evaluation_results") or {}).get("total_rows") or 0
    if rows < declared:
        found.lacks(
            info.get("id") or "", "incomplete_run", f"{file.name} is incomplete: it has {rows:,} of {declared:,} rows."
        )
    details = info.get("additional_details") or {}
    for (model, benchmark), measured in tasks.items():
        for one in measured.values():
            if len({(item.id, item.run) for item in one.items}) < len(one.items):
                raise SourceError(f"{file.name} repeats a sample, and does not say under which metric or epoch.")
        generation = described[model, benchmark].get("generation_config") or {}
        shots = (generation.get("additional_details") or {}).get("num_fewshot")
        yield Run(
            model=model,
            benchmark=benchmark,
            file=file,
            load=already(measured),
            weights=as_settings({key: details.get(key) for key in ("revision", "dtype")}),
            settings=as_settings(generation.get("generation_args")) | as_settings({"shots": shots}),
            time=str(aggregate.get("evaluation_timestamp") or aggregate.get("retrieved_timestamp") or ""),
            size=min(len({item.id for item in one.items}) for one in measured.values()) or None,
        )


def _result_of(results: Sequence[Mapping[str, Any]], name: str, result_id: str | None) -> Mapping[str, Any]:
    """The aggregate result that a sample belongs to, if only one fits."""
    named = [result for result in results if result["evaluation_name"] == name]
    fitting = [result for result in named if result_id in (None, result.get("evaluation_result_id"))]
    return fitting[0] if len(fitting) == 1 else {}


def _empty(result: Mapping[str, Any]) -> Measured:
    config = result.get("metric_config") or {}
    unit = 100 if config.get("metric_unit") == "percent" else 1
    published = Published.of((result.get("score_details") or {}).get("score"), unit)
    return Measured(published=published, lower_is_better=config.get("lower_is_better") is True)


def _digest(row: Mapping[str, Any], file: File) -> str | None:
    if doc_hash := (row.get("metadata") or {}).get("doc_hash"):
        return f"doc:{doc_hash[:16]}"
    # A sample's hash covers the prompt, so it proves two questions equal but never different: a folder is a kind.
    if sample_hash := row.get("sample_hash"):
        return f"prompt{hash_of(folder_name(file))[:4]}:{sample_hash[:16]}"
    return None
