"""lm-evaluation-harness, run with --log_samples."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property, partial
from pathlib import Path
from statistics import fmean
from typing import Any

from auditor_adapters import jsonfiles
from auditor_adapters.errors import SourceError, expecting
from auditor_adapters.names import listing
from auditor_adapters.provenance import Scoring
from auditor_adapters.runs.naming import grouped
from auditor_adapters.runs.run import Found, Measure, Measured, Published, Run, digest_of
from auditor_adapters.runs.settings import as_settings, split_weights
from auditor_adapters.scores import Item
from auditor_adapters.source import File, LocalFile, Request, base_name, folder_name

NAME = "lm-eval"
STAMP = r"\d{4}-\d\d-\d\dT\d\d[-:]\d\d[-:]\d\d(?:\.\d+)?"
SAMPLES = re.compile(rf"samples_(?P<task>.+)_(?P<time>{STAMP})\.jsonl?")
HUB_CACHE = re.compile(r"models--(.+?)--(.+?)[\\/]snapshots[\\/](\w+)[\\/]?$")
ROW_FIELDS = {"doc_id", "doc", "target", "arguments", "resps", "filtered_resps", "filter", "metrics"}
CORPUS_AGGREGATIONS = {"perplexity", "weighted_perplexity", "bits_per_byte", "median", "f1", "matthews_corrcoef"}
# The Open LLM Leaderboard's IFEval score, the mean of the two strict accuracies.
IFEVAL = "strict_acc"


def recognises(file: File, keys: set[str]) -> bool:
    samples = "doc_id" in keys and bool(keys & {"resps", "filtered_resps", "doc_hash", "arguments"})
    results = "results" in keys and bool(keys & {"configs", "n-shot", "versions", "group_subtasks", "model_name"})
    return bool(samples or SAMPLES.fullmatch(base_name(file))) or (results and not keys & {"config_general", "eval"})


def find_runs(files: Sequence[File], request: Request) -> Found:
    found = Found()
    for own in grouped(files, folder_name).values():
        samples = [file for file in own if SAMPLES.fullmatch(base_name(file)) or file.name.endswith(".jsonl")]
        given = [Results(file) for file in own if file not in samples]
        beside = [Results(file) for file in _results_beside(own[0]) if file not in own]
        used = set()
        for file in samples:
            results, task = _results_of(file, given + beside)
            used.add((results, task))
            found.runs.append(results.run(task, file, request))
        for results in given:
            if unlogged := [task for task in results.tasks if (results, task) not in used]:
                found.lacks(
                    "no_samples",
                    f"{results.file.name} has only aggregate results for {listing(unlogged, 3)}. "
                    "To log their items, run lm_eval again with --log_samples and --output_path.",
                )
    return found


class Results:
    """A results file: who was run and how, and the scores that the harness gave."""

    def __init__(self, file: File) -> None:
        self.file = file
        self.time = stamp[0] if (stamp := re.search(STAMP, base_name(file))) else ""

    @cached_property
    def content(self) -> dict[str, Any]:
        with expecting(self.file.name, "lm-eval's results"):
            content = dict(jsonfiles.document(self.file))
            return content | {"results": {task: dict(scores) for task, scores in content["results"].items()}}

    @property
    def tasks(self) -> list[str]:
        return [task for task in self.content["results"] if not self._children(task) and self.scores(task)]

    def scores(self, task: str) -> dict[Measure, Any]:
        listed = ((*key.rpartition(","), value) for key, value in self.content["results"].get(task, {}).items())
        return {Measure(name, how): value for name, _, how, value in listed if name and not name.endswith("_stderr")}

    def part(self, name: str, task: str) -> Any:
        return (self.content.get(name) or {}).get(task)

    def run(self, task: str, file: File, request: Request) -> Run:
        with expecting(self.file.name, "lm-eval's results"):
            model, weights, settings = self._model()
            group = self._group(task)
            if (shots := self.part("n-shot", task)) is not None:
                settings["shots"] = str(shots)
            default = "category" if task == "leaderboard_mmlu_pro" else None
            cluster = request.columns.get("cluster", default)
            return Run(
                model=model,
                benchmark=group or task,
                subtask=task.removeprefix(f"{group}_") if group else None,
                file=file,
                load=partial(read_samples, file, task, self, cluster),
                weights=weights,
                settings=settings,
                time=re.sub(r"\D", "", self.time),
                size=(self.part("n-samples", task) or {}).get("effective"),
                scoring=self._scoring(group) if group else Scoring(cluster_noun="subjects" if default else "clusters"),
                metric=board_metric(task),
            )

    def _model(self) -> tuple[str, dict[str, str], dict[str, str]]:
        config = self.content.get("config") or {}
        arguments = _arguments(config.get("model_args"))
        names = [arguments.pop(key, None) for key in ("pretrained", "model", "path", "engine")]
        fallbacks = config.get("model"), Path(self.file.name).absolute().parent.name
        model = str(next(filter(None, (self.content.get("model_name"), *names, *fallbacks))))
        if cached := HUB_CACHE.search(model):
            model, arguments["revision"] = f"{cached[1]}/{cached[2]}", cached[3][:7]
        if arguments.get("revision") == "main":
            del arguments["revision"]
        arguments |= {"dtype": str(config.get("model_dtype") or arguments.get("dtype", "")).removeprefix("torch.")}
        weights, settings = split_weights(as_settings(arguments))
        prompting = {
            "chat": (self.content.get("chat_template_sha") or "")[:6],
            "system": (self.content.get("system_instruction_sha") or "")[:6],
            "multiturn": self.content.get("fewshot_as_multiturn") or None,
            "seed": config.get("random_seed"),
            "fewshot_seed": config.get("fewshot_seed"),
        }
        return model, weights, settings | as_settings(prompting | _arguments(config.get("gen_kwargs")))

    def _children(self, group: str) -> list[str]:
        return [child for child in self.part("group_subtasks", group) or [] if child != group]

    def _leaves(self, group: str) -> list[str]:
        return [leaf for child in self._children(group) for leaf in self._leaves(child) or [child]]

    def _group(self, task: str) -> str | None:
        """The widest group around a task whose tasks are scored alike, and that has a score or no inner group."""
        around = [group for group in self.content.get("group_subtasks") or {} if task in self._leaves(group)]
        for group in sorted(around, key=lambda group: -len(self._leaves(group))):
            alike = set.intersection(*(set(self.scores(leaf)) for leaf in self._leaves(group)))
            if alike and (self.scores(group) or self._leaves(group) == self._children(group)):
                return str(group)
        return None

    def _scoring(self, group: str) -> Scoring:
        """The file does not say how a group is averaged, but its score shows it."""
        leaves = self._leaves(group)
        sizes = [(self.part("n-samples", leaf) or {}).get("effective", 0) for leaf in leaves]
        for measure, shown in self.scores(group).items():
            parts = [self.scores(leaf).get(measure) for leaf in leaves]
            if all(sizes) and all(isinstance(score, int | float) for score in (shown, *parts)):
                scores = [float(score or 0) for score in parts]
                if abs(fmean(scores) - shown) < 1e-9 < abs(fmean(scores, sizes) - shown):
                    return Scoring(average="macro", cluster_noun="subtasks")
        return Scoring(cluster_noun="subtasks")


def board_metric(task: str) -> str | None:
    """The Open LLM Leaderboard's own metric for one of its tasks."""
    metrics = {"ifeval": IFEVAL, "math": "exact_match", "mmlu": "acc"}
    return metrics.get(task.split("_")[1], "acc_norm") if task.startswith("leaderboard_") else None


def read_samples(file: File, task: str, results: Results | None, cluster: str | None) -> dict[Measure, Measured]:
    """Stream the rows. `cluster` names a field of the documents."""
    config = (results and results.part("configs", task)) or {}
    scores = results.scores(task) if results else {}
    values: dict[Measure, list[tuple[Item, Any]]] = {}
    seen: Counter[Any] = Counter()
    with expecting(file.name, "lm-eval's samples"):
        filters = [how["name"] for how in config.get("filter_list") or []]
        filters = filters or list(dict.fromkeys(measure.filter for measure in scores)) or ["none"]
        for row in jsonfiles.records(file):
            # Before 0.4.7 a row does not name its filter, but each document's rows come in the filters' order.
            turn, seen[row["doc_id"]] = seen[row["doc_id"]], seen[row["doc_id"]] + 1
            how = row.get("filter") or filters[turn if turn < len(filters) else -1]
            item = _item(row, cluster)
            for metric in row.get("metrics") or [k for k in row if k not in ROW_FIELDS and not k.endswith("_hash")]:
                values.setdefault(Measure(metric, how), []).append((item, row[metric]))
        aggregations = {m.get("metric"): m.get("aggregation") for m in config.get("metric_list") or []}
        directions = (results and results.part("higher_is_better", task)) or {}
    measured = {}
    for measure, rows in values.items():
        found = measured[measure] = _measured(_without_repeats(file, rows))
        found.published = Published.of(scores.get(measure))
        found.lower_is_better = directions.get(measure.metric) is False
        if str(aggregations.get(measure.metric)) in CORPUS_AGGREGATIONS:
            found.unusable = f"it is aggregated as {aggregations[measure.metric]}"
    return measured | _ifeval(measured)


def _item(row: Mapping[str, Any], cluster: str | None) -> Item:
    doc = row.get("doc") or {}
    if "Record ID" in doc:
        # GPQA shuffles its options into each document, and only this names the question.
        digest: str | None = f"record:{doc['Record ID']}"
    elif row.get("doc_hash"):
        digest = f"doc:{row['doc_hash'][:16]}"
    else:
        digest = digest_of("fields", doc) if doc else None
    subject = None if doc.get(cluster) is None else str(doc[cluster])
    return Item(str(row["doc_id"]), None, digest, subject, question=digest)


def _without_repeats(file: File, rows: Sequence[tuple[Item, Any]]) -> list[tuple[Item, Any]]:
    """Several workers pad their shares with copies of a document. Other repeats are refused."""
    first: dict[str, tuple[Item, Any]] = {}
    for item, value in rows:
        if repr(first.setdefault(item.id, (item, value))) != repr((item, value)):
            raise SourceError(f"{file.name} has different rows for doc_id {item.id} under one filter. Run it again.")
    return list(first.values())


def _measured(rows: Sequence[tuple[Item, Any]]) -> Measured:
    """Where a prompt has a list of yes and no, it stays one item, weighted so that the mean is that of all lists."""
    measured = Measured()
    if all(isinstance(value, list) and value and all(isinstance(x, bool) for x in value) for _, value in rows):
        weight = len(rows) / sum(len(value) for _, value in rows)
        measured.range, measured.weighted = (0, weight * max(len(value) for _, value in rows)), True
        rows = [(item, weight * sum(value)) for item, value in rows]
    for item, value in rows:
        measured.add(item, value)
    return measured


def _ifeval(measured: Mapping[Measure, Measured]) -> dict[Measure, Measured]:
    prompts, instructions = (measured.get(Measure(f"{level}_level_{IFEVAL}", "none")) for level in ("prompt", "inst"))
    if not prompts or not instructions or not instructions.range or len(prompts.items) != len(instructions.items):
        return {}
    pairs = zip(prompts.items, instructions.items, strict=True)
    both = Measured([p._replace(score=((p.score or 0) + (i.score or 0)) / 2) for p, i in pairs], weighted=True)
    both.range = 0, (1 + instructions.range[1]) / 2
    if prompts.published and instructions.published:
        both.published = Published.of((prompts.published.score + instructions.published.score) / 2)
    return {Measure(IFEVAL, "none"): both}


def _arguments(given: str | Mapping[str, Any] | None) -> dict[str, Any]:
    if isinstance(given, str):
        return {key.strip(): value for key, _, value in (part.partition("=") for part in given.split(",")) if value}
    return dict(given or {})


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
