"""lm-evaluation-harness, run with --log_samples: which runs a folder holds, by its results files."""

import json
import re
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
from auditor_adapters.runs.run import Found, Measure, Run
from auditor_adapters.runs.settings import as_settings, split_weights
from auditor_adapters.source import File, LocalFile, Request, base_name, folder_name
from auditor_adapters.sources.lm_eval_samples import IFEVAL, Declared, read_samples

NAME = "lm-eval"
STAMP = r"\d{4}-\d\d-\d\dT\d\d[-:]\d\d[-:]\d\d(?:\.\d+)?"
SAMPLES = re.compile(rf"samples_(?P<task>.+)_(?P<time>{STAMP})\.jsonl?")
HUB_CACHE = re.compile(r"models--(.+?)--(.+?)[\\/]snapshots[\\/](\w+)[\\/]?$")
PROMPT_FIELDS = ("description", "doc_to_text", "doc_to_target", "doc_to_choice", "generation_kwargs")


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
    grouping = [(results, task) for results, task, _ in logged if results.group(task)]
    for results, task, file in logged:
        # A subtask that was run by itself joins its group, preferably as a rerun of the same model's.
        homes = [] if results.group(task) else [other for other, same in grouping if same == task]
        home = max(homes, key=lambda other: other.way(task) == results.way(task), default=results)
        found.runs.append(results.run(task, file, home, request))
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

    @property
    def model_name(self) -> str:
        with expecting(self.file.name, "lm-eval's results"):
            return self._model()[0]

    def way(self, task: str) -> tuple[Any, ...]:
        """Who was run on a task, and how."""
        with expecting(self.file.name, "lm-eval's results"):
            return self._model(), self._task_settings([task])

    def run(self, task: str, file: File, home: "Results", request: Request) -> Run:
        """`home` is the results file that says which group the task is in."""
        with expecting(self.file.name, "lm-eval's results"):
            model, weights, settings = self._model()
            group = home.group(task)
            # A group's subtasks share their settings, so that they stay one entry where one fixes its own shots.
            with_group = group is not None and home.way(task) == self.way(task)
            settings |= home._task_settings(home._leaves(group or "")) if with_group else self._task_settings([task])
            default = "category" if task == "leaderboard_mmlu_pro" else None
            cluster = request.columns.get("cluster", default)
            return Run(
                model=model,
                benchmark=group or task,
                subtask=task.removeprefix(f"{group}_") if group else None,
                file=file,
                load=partial(read_samples, file, self._declared(task), cluster),
                weights=weights,
                settings=settings,
                time=re.sub(r"\D", "", self.time),
                size=(self.part("n-samples", task) or {}).get("effective"),
                scoring=home._scoring(group) if group else Scoring(cluster_noun="subjects" if default else "clusters"),
                metric=board_metric(task),
            )

    def _declared(self, task: str) -> Declared:
        config, directions = self.part("configs", task) or {}, self.part("higher_is_better", task) or {}
        return Declared(config, self.scores(task), self.scores(self.group(task) or ""), directions)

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

    def _task_settings(self, tasks: Sequence[str]) -> dict[str, str]:
        shots = [number for task in tasks if (number := self.part("n-shot", task)) is not None]
        prompts = [[(self.part("configs", task) or {}).get(key) for key in PROMPT_FIELDS] for task in sorted(tasks)]
        # A function is written with its address in memory.
        prompt = re.sub(r" at 0x\w+", "", json.dumps(prompts, sort_keys=True))
        return as_settings({"shots": max(shots, default=None), "prompt": prompt if any(map(any, prompts)) else None})

    def _children(self, group: str) -> list[str]:
        return [child for child in self.part("group_subtasks", group) or [] if child != group]

    def _descendants(self, group: str) -> int:
        return sum(1 + self._descendants(child) for child in self._children(group))

    def _leaves(self, group: str) -> list[str]:
        return [leaf for child in self._children(group) for leaf in self._leaves(child) or [child]]

    def group(self, task: str) -> str | None:
        return self._groups.get(task)

    @cached_property
    def _groups(self) -> dict[str, str]:
        """For each task, the widest group around it that is scored alike, and has a score or no inner group."""
        groups: dict[str, str] = {}
        with expecting(self.file.name, "lm-eval's results"):
            for group in sorted(self.content.get("group_subtasks") or {}, key=self._descendants):
                leaves = self._leaves(group)
                alike = leaves and set.intersection(*(set(self.scores(leaf)) for leaf in leaves))
                if alike and (self.scores(group) or leaves == self._children(group)):
                    groups |= dict.fromkeys(leaves, group)
        return groups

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
