"""HELM's runs. A scenario is a benchmark, its arguments name a subtask, and a split is a filter."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from statistics import fmean
from typing import Any

from auditor_adapters.containers import jsonfiles
from auditor_adapters.core.provenance import Notice, Scoring
from auditor_adapters.core.scores import Item
from auditor_adapters.core.source import File, Request, base_name
from auditor_adapters.core.texts import Texts
from auditor_adapters.formats.helm.scenarios import BOOKKEEPING, LOWER_IS_BETTER, main_metric, main_split
from auditor_adapters.runs.paths import beside, folders_of
from auditor_adapters.runs.run import FoundRuns, Measure, Measured, Published, Run, as_cluster
from auditor_adapters.runs.settings import as_settings
from auditor_adapters.runs.trials import Models
from auditor_adapters.support.digests import digest_of
from auditor_adapters.support.errors import ContentError, expecting
from auditor_adapters.support.groups import grouped
from auditor_adapters.support.names import listing, option

PRECEDENCE = 92
LAYOUT = "HELM's statistics of each instance"
STATISTICS, PREDICTIONS, SPEC = "per_instance_stats.json", "display_predictions.json", "run_spec.json"
FILE_NAME = re.compile(re.escape(STATISTICS))
BESIDE = re.compile(r"(run_specs?|runs|stats|scenario|scenario_state|instances|display_requests|summary)\.json")
SETTINGS = ("temperature", "max_tokens", "num_train_trials")
Json = Mapping[str, Any]


def recognises(file: File, keys: set[str]) -> bool:
    spec = {"adapter_spec", "scenario_spec"} <= keys and base_name(file) == SPEC
    return spec or ({"instance_id", "train_trial_index", "stats"} <= keys and jsonfiles.is_json(file))


def companions(own: Sequence[File], others: Sequence[File]) -> list[File]:
    return [file for file in others if BESIDE.fullmatch(base_name(file))]


def find_runs(files: Sequence[File], request: Request, _: Sequence[File] = ()) -> FoundRuns:
    found = FoundRuns()
    for own in grouped(files, folders_of).values():
        # The predictions are a shorter copy of the statistics.
        scored = [file for file in own if base_name(file) not in (SPEC, PREDICTIONS)]
        if not scored and (usual := beside(own[0], STATISTICS) or beside(own[0], PREDICTIONS)):
            scored = [] if request.exclude.files_among([usual.name]) else [usual]
        if not scored:
            found.warn("no_samples", f"{own[0].name} has no {STATISTICS} beside it, so its run is left out.")
        for file in scored:
            with found.opening(file, files, LAYOUT):
                found.runs.append(_run(file, request))
    # HELM's boards show the mean of a scenario's runs.
    subtasks = Counter(benchmark for benchmark, _ in {(run.benchmark, run.subtask) for run in found.runs})
    macro = Scoring("macro", cluster_noun="subtasks")
    found.runs = [replace(run, scoring=macro) if subtasks[run.benchmark] > 1 else run for run in found.runs]
    if len(subtasks) > 1:
        said = (
            "The overall ranking here is the mean of the scenarios' scores. Some of HELM's boards use a mean win rate."
        )
        found.warn("not_the_site", said)
    return found


def _run(file: File, request: Request) -> Run:
    if not (about := beside(file, SPEC)):
        raise ContentError(f"{file.name} has no {SPEC} beside it, to name its model.", "Give the run's whole folder.")
    with expecting(about.name, "HELM's description of a run"):
        spec = jsonfiles.document(about)
        adapter, arguments = spec["adapter_spec"], spec["scenario_spec"].get("args") or {}
        scenario, _, named = spec["name"].partition(":")
        groups = [group for group in spec.get("groups") or [] if not group.startswith(("ablation", "robustness"))]
        # HELM's MMLU board makes a group of each subject.
        benchmark = groups[0] if groups and scenario != "mmlu" else scenario
        options = dict(part.split("=", 1) for part in named.split(",") if "=" in part)
        settings = {key: value for key, value in options.items() if key not in ("model", "groups", *arguments)}
        settings |= as_settings({name: adapter.get(name) for name in SETTINGS})
        settings |= as_settings({"shots": adapter.get("max_train_instances")})
        model, limit = adapter.get("model") or adapter["model_deployment"], adapter.get("max_eval_instances")
        subtask = ",".join(f"{key}={value}" for key, value in sorted(arguments.items())).replace("/", ".")
    shown = _published(file)
    metric = main_metric(benchmark, {measure.metric for measure in shown} or re.findall(r"\w+", str(spec)))
    return Run(
        model=model,
        benchmark=benchmark,
        file=file,
        load=partial(_load, file, benchmark, metric, shown, request),
        subtask=subtask or None,
        settings=settings,
        time="/".join(part.zfill(9) for name in folders_of(file)[-2:-1] for part in re.findall(r"\d+", name)),
        limit=None if limit is None else int(limit),
        scoring=Scoring(cluster_noun="subtasks"),
        metric=metric,
        filter=main_split(benchmark),
        remarks=_remarks,
    )


def _published(file: File) -> dict[Measure, Published | None]:
    if not (totals := beside(file, "stats.json")):
        return {}
    with expecting(totals.name, "HELM's statistics of a run"):
        stats = ((stat["name"], stat.get("mean")) for stat in jsonfiles.records(totals))
        plain = ((name, mean) for name, mean in stats if not (name.get("perturbation") or name.get("sub_split")))
        return {_measure(name): Published.of(mean) for name, mean in plain}


def _load(
    file: File, benchmark: str, metric: str | None, shown: Mapping[Measure, Published | None], request: Request
) -> dict[Measure, Measured]:
    values: defaultdict[Measure, defaultdict[tuple[str, int], list[float]]] = defaultdict(lambda: defaultdict(list))
    instances, perturbed, entry = _instances(file, request), set(), None
    with expecting(file.name, LAYOUT):
        for entry in jsonfiles.records(file):
            key = str(entry["instance_id"]), int(entry["train_trial_index"])
            if entry.get("perturbation"):
                perturbed.add((key[0], str(entry["perturbation"])))
                continue
            for measure, value in _statistics(entry, instances.get(key[0], (None,))[0], file):
                if not BOOKKEEPING.fullmatch(measure.metric) and (request.metrics or metric in (None, measure.metric)):
                    values[measure][key].append(value)
    if entry is None:
        raise ContentError(f"{file.name} is empty.")
    answers, found = _answers(file) if request.texts else {}, {}
    for measure, own in values.items():
        trials = len({trial for _, trial in own})
        splits = {other.filter: len({name for name, _ in values[other]}) for other in values if other[0] == measure[0]}
        splits.pop(measure.filter)
        notes = {"benchmark": benchmark, "split": measure.filter, "others": splits, "perturbed": len(perturbed)}
        lower = bool(LOWER_IS_BETTER.fullmatch(measure.metric))
        one = found[measure] = Measured(published=shown.get(measure), lower_is_better=lower, notes=notes)
        for (name, trial), scores in own.items():
            _, digest, texts = instances.get(name, (None, None, None))
            texts = texts._replace(answer=answers.get((name, trial), "")) if texts else None
            one.add(Item(name, None, digest, run=str(trial) if trials > 1 else None, texts=texts), fmean(scores))
    if metric and not found and any(measure.metric == metric for measure in shown):
        found[Measure(metric)] = Measured(unusable="HELM gives it only for the whole run")
    return found


def _statistics(entry: Json, split: str | None, file: File) -> Iterator[tuple[Measure, float]]:
    if isinstance(entry["stats"], dict):
        if split is None:
            cause = f"{file.name} does not give the split of {entry['instance_id']}, and no instances.json does."
            raise ContentError(cause, f"Put instances.json or {STATISTICS} beside it.")
        yield from ((Measure(name, split), float(x)) for name, x in entry["stats"].items() if x is not None)
        return
    for stat in entry["stats"]:
        if stat.get("mean") is not None and not stat["name"].get("perturbation"):
            yield _measure(stat["name"]), float(stat["mean"])


def _measure(name: Json) -> Measure:
    return Measure(str(name["name"]), as_cluster(name.get("split")))


def _instances(file: File, request: Request) -> dict[str, tuple[str | None, str | None, Texts | None]]:
    """Each one's split, digest and texts, if `helm-summarize` has written them."""
    if not (listed := beside(file, "instances.json")):
        return {}
    found: dict[str, tuple[str | None, str | None, Texts | None]] = {}
    with expecting(listed.name, "HELM's instances"):
        for one in (one for one in jsonfiles.records(listed) if not one.get("perturbation")):
            right = [own["output"].get("text") for own in one.get("references") or [] if "correct" in own["tags"]]
            texts = Texts.of(one["input"].get("text"), None, right) if request.texts else None
            found[str(one["id"])] = as_cluster(one.get("split")), digest_of("input", one["input"].get("text")), texts
    return found


def _answers(file: File) -> dict[tuple[str, int], str]:
    if not (predictions := beside(file, PREDICTIONS)):
        return {}
    with expecting(predictions.name, "HELM's predictions"):
        return {
            (str(one["instance_id"]), one["train_trial_index"]): Texts.of("", one.get("predicted_text"), "").answer
            for one in jsonfiles.records(predictions)
            if not one.get("perturbation")
        }


def _remarks(models: Models) -> Iterator[Notice]:
    notes = [one.notes for _, one in models]
    others = sorted({split for own in notes for split in own["others"] if split})
    left_out = [f"the split {split!r}" for split in others]
    if any(own["perturbed"] for own in notes):
        left_out.append("perturbed copies of instances")
    if left_out:
        said = f"{notes[0]['benchmark']} is scored on the split {notes[0]['split']!r}, without {listing(left_out)}."
        yield Notice("other_split", said + (f" For another, add {option('--filter', others[0])}." if others else ""))
