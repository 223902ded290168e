"""One of lm-evaluation-harness's results files."""

import json
import re
from collections.abc import Mapping, Sequence
from functools import cached_property, partial
from pathlib import Path
from statistics import fmean
from typing import Any

from auditor_adapters.containers import jsonfiles
from auditor_adapters.core.provenance import Scoring
from auditor_adapters.core.source import File, Request, base_name
from auditor_adapters.formats.lm_eval.corpus import is_corpus
from auditor_adapters.formats.lm_eval.samples import IFEVAL, TaskResults, read_samples
from auditor_adapters.runs.paths import STAMP, sortable_time
from auditor_adapters.runs.run import Aggregate, Measure, Published, Run
from auditor_adapters.runs.settings import as_settings, split_weights
from auditor_adapters.support.errors import expecting

LAYOUT = "lm-eval's results"
HUB_CACHE = re.compile(r"models--(.+?)--(.+?)[\\/]snapshots[\\/](\w+)[\\/]?$")
RIGHT_OR_WRONG = re.compile(r"acc(_norm|_bytes|_mutual_info)?|exact_match|em|math_verify|prompt_level_\w+_acc")
PROMPT_FIELDS = ("description", "doc_to_text", "doc_to_target", "doc_to_choice", "generation_kwargs")


class ResultsFile:
    """Who was run and how, and the scores that the harness gave."""

    def __init__(self, file: File) -> None:
        self.file = file
        self.time = stamp[0] if (stamp := re.search(STAMP, base_name(file))) else ""

    @cached_property
    def content(self) -> dict[str, Any]:
        with expecting(self.file.name, LAYOUT):
            content = dict(jsonfiles.document(self.file))
            return content | {"results": {task: dict(scores) for task, scores in content["results"].items()}}

    def check(self) -> None:
        """Parse the tasks, groups and model now, so that a fault shows while the file can still be left out."""
        for task in self.tasks:
            self.group(task)
        self._model()

    @property
    def tasks(self) -> list[str]:
        return [task for task in self.content["results"] if not self._children(task) and self.scores(task)]

    def scores(self, task: str) -> dict[Measure, Any]:
        listed = ((*key.rpartition(","), value) for key, value in self.content["results"].get(task, {}).items())
        return {Measure(name, how): value for name, _, how, value in listed if name and not name.endswith("_stderr")}

    def means(self, task: str) -> dict[Measure, Aggregate]:
        """The scores that are means of item scores, or that have a standard error."""
        results, directions = self.content["results"][task], self.part("higher_is_better", task) or {}
        metrics = (self.part("configs", task) or {}).get("metric_list") or []
        others = {own.get("metric") for own in metrics if own.get("aggregation") not in (None, "mean")}
        found = {}
        for measure, value in self.scores(task).items():
            shown, error = Published.of(value), Published.of(results.get(f"{measure.metric}_stderr,{measure.filter}"))
            zero_or_one = bool(RIGHT_OR_WRONG.fullmatch(measure.metric)) and measure.metric not in others
            # TruthfulQA's mc2 calls a probability 'acc'.
            zero_or_one = zero_or_one and "mc2" not in task and 0 <= (shown.score if shown else 0) <= 1
            if shown and (zero_or_one or (error and error.score > 0)):
                lower = directions.get(measure.metric) is False
                found[measure] = Aggregate(shown.score, error.score if error else None, zero_or_one, lower)
        return found

    def part(self, name: str, task: str) -> Any:
        return (self.content.get(name) or {}).get(task)

    @property
    def model_name(self) -> str:
        return self._model()[0]

    def setup(self, task: str) -> tuple[Any, ...]:
        """Who was run on a task, and how."""
        with expecting(self.file.name, LAYOUT):
            return self._model(), self._task_settings([task])

    def run(self, task: str, file: File, home: "ResultsFile", request: Request) -> Run:
        """`home` is the results file that says which group the task is in."""
        model, weights, settings = self._model()
        group = home.group(task)
        # A group's subtasks share their settings, so that they stay one entry where one fixes its own shots.
        with_group = group is not None and home.setup(task) == self.setup(task)
        settings |= home._task_settings(home._leaves(group or "")) if with_group else self._task_settings([task])
        default = board_cluster(task)
        config, directions = self.part("configs", task) or {}, self.part("higher_is_better", task) or {}
        declared = TaskResults(config, self.scores(task), self.scores(self.group(task) or ""), directions)
        return Run(
            model=model,
            benchmark=group or task,
            subtask=task.removeprefix(f"{group}_") if group else None,
            file=file,
            load=partial(
                read_samples, file, declared, request.columns.get("cluster", default), texts=bool(request.texts)
            ),
            weights=weights,
            settings=settings,
            time=sortable_time(self.time),
            size=self._size(task),
            scoring=home._scoring(group) if group else Scoring(cluster_noun="subjects" if default else "clusters"),
            metric=board_metric(task),
            versions={
                "harness version": self.content.get("lm_eval_version") or self.content.get("git_hash"),
                "transformers version": self.content.get("transformers_version"),
                "task version": self.part("versions", task),
            },
        )

    def _size(self, task: str) -> int | None:
        return (self.part("n-samples", task) or {}).get("effective")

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
        """For each task, the widest group around it that is scored alike, and has a score or no inner group.

        A group's score is a mean of its tasks' scores, so tasks with only corpus metrics stay apart.
        """
        groups: dict[str, str] = {}
        with expecting(self.file.name, LAYOUT):
            for group in sorted(self.content.get("group_subtasks") or {}, key=self._descendants):
                leaves = self._leaves(group)
                alike = leaves and set.intersection(*map(self._means, leaves))
                if alike and (self.scores(group) or leaves == self._children(group)):
                    groups |= dict.fromkeys(leaves, group)
        return groups

    def _means(self, task: str) -> set[Measure]:
        config = self.part("configs", task) or {}
        return {measure for measure in self.scores(task) if not is_corpus(measure.metric, config)}

    def _scoring(self, group: str) -> Scoring:
        """The file does not say how a group is averaged, but its score shows it."""
        leaves = self._leaves(group)
        sizes = [self._size(leaf) or 0 for leaf in leaves]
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


def board_cluster(task: str) -> str | None:
    """The field of the documents that clusters one of the Open LLM Leaderboard's tasks."""
    return "category" if task == "leaderboard_mmlu_pro" else None


def _arguments(given: str | Mapping[str, Any] | None) -> dict[str, Any]:
    if isinstance(given, str):
        return {key.strip(): value for key, _, value in (part.partition("=") for part in given.split(",")) if value}
    return dict(given or {})
