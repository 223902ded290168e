"""tau2-bench's simulations. A domain is a benchmark, a task is an item, and its trials are runs."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from math import comb
from statistics import fmean
from typing import Any, NamedTuple

from auditor_adapters.containers import jsonfiles
from auditor_adapters.core.provenance import Notice
from auditor_adapters.core.scores import Item
from auditor_adapters.core.source import File, LocalFile, Request, base_name
from auditor_adapters.core.texts import Texts
from auditor_adapters.runs.paths import beside, folders_of, sortable_time
from auditor_adapters.runs.run import FoundRuns, Measure, Measured, Published, Run, preloaded, score_of
from auditor_adapters.runs.settings import as_settings
from auditor_adapters.runs.trials import Models, as_trials, counts_of, ways_of
from auditor_adapters.support.digests import hash_of
from auditor_adapters.support.errors import ContentError, expecting
from auditor_adapters.support.groups import grouped
from auditor_adapters.support.names import count, listing

PRECEDENCE = 94
LAYOUT = "tau2-bench's results"
SUBMISSION = "submission.json"
SUBMITTED = re.compile(r".+_\d{4}-\d\d-\d\d")
# A reward this near to 1 is a success.
TOLERANCE = 1e-6
Json = Mapping[str, Any]


class Simulation(NamedTuple):
    """One that is `broken` was ended by the infrastructure, and says nothing of the agent."""

    task: str
    trial: int
    reward: float | None
    broken: bool
    conversation: str

    @property
    def score(self) -> float | None:
        return None if self.broken else float(abs((self.reward or 0) - 1) <= TOLERANCE)


def recognises(file: File, keys: set[str]) -> bool:
    marks = ({"num_trials", "user_info", "max_steps"}, {"agent_info", "user_info"}, {"simulations", "reward_info"})
    return any(mark <= keys for mark in marks) and jsonfiles.is_json(file)


def companions(own: Sequence[File], others: Sequence[File]) -> list[File]:
    parts = {(*folders_of(file), "simulations") for file in own}
    return [file for file in others if base_name(file) == SUBMISSION or folders_of(file) in parts]


def find_runs(files: Sequence[File], request: Request, others: Sequence[File] = ()) -> FoundRuns:
    found = FoundRuns()
    for file in files:
        with found.opening(file, files, LAYOUT):
            found.runs.append(_run(file, request))
    read = {run.model for run in found.runs}
    submitted = (folders_of(file)[-1] for file in others if base_name(file) == SUBMISSION)
    if bare := [name for name in submitted if name not in read and not request.exclude.covers(name)]:
        found.warn("no_samples", f"Left out, since they were submitted without trajectories: {listing(bare, 3)}.")
    return found


def _run(file: File, request: Request) -> Run:
    simulation = partial(_simulation, texts=bool(request.texts))
    cuts: jsonfiles.Cuts = {"simulations": simulation, "simulation_index": simulation, "tasks": _task}
    content = jsonfiles.pruned(file, cuts)
    info, tasks = content["info"], dict(content.get("tasks") or ())
    agent, domain = info["agent_info"], info["environment_info"]["domain_name"]
    simulations = content.get("simulations") or _apart(file, request) or content.get("simulation_index")
    if not simulations:
        raise ContentError(f"{file.name} holds no simulations.")
    simulations.sort(key=lambda one: one.trial)
    items = as_trials(
        Item(one.task, one.score, texts=_texts(tasks.get(one.task), one) if request.texts else None)
        for one in simulations
    )
    user = str(info["user_info"].get("llm") or info["user_info"].get("implementation")).rpartition("/")[2]
    notes = {
        "domain": domain,
        "user": user,
        "tasks": {name: hash_of(*task) for name, task in tasks.items() if any(task)},
        "broken": sum(one.broken for one in simulations),
        "unrewarded": sum(one.reward is None and not one.broken for one in simulations),
    }
    measured = Measured(items, notes=notes)
    if len(items) < (planned := len(tasks) * (info.get("num_trials") or 1)):
        measured.short = f"{file.name} has {len(items):,} of {planned:,} simulations"
    name, about = _submission(file)
    if about:
        _check(measured, about, domain)
    settings = as_settings(agent.get("llm_args")) | as_settings({"seed": info.get("seed")})
    return Run(
        model=name or agent.get("llm") or agent["implementation"],
        benchmark=domain,
        file=file,
        load=preloaded({Measure("success"): measured}),
        settings=settings | {"user": user, "agent": str(agent.get("implementation"))},
        time=sortable_time(content.get("timestamp") or ""),
        size=len({item.id for item in items}),
        finished=not measured.short,
        remarks=_remarks,
        versions={"harness version": info.get("git_commit")},
    )


def _simulation(row: Json, *, texts: bool) -> Simulation:
    reward = score_of((row.get("reward_info") or row).get("reward"))
    said = (turn for turn in (row.get("messages") or [] if texts else []) if turn.get("role") != "tool")
    conversation = "\n".join(f"{turn['role']}: {turn['content']}" for turn in said if turn.get("content"))
    broken = row.get("termination_reason") == "infrastructure_error"
    return Simulation(str(row["task_id"]), int(row.get("trial") or 0), reward, broken, conversation)


def _task(task: Json) -> tuple[str, tuple[Any, list[Any]]]:
    """What the user wants and what the agent must do, without the fields that versions add."""
    wanted = (task.get("user_scenario") or {}).get("instructions")
    if isinstance(wanted, dict):
        wanted = "\n".join(f"{key}: {text}" for key, text in sorted(wanted.items()) if text)
    actions = (task.get("evaluation_criteria") or {}).get("actions") or []
    return str(task["id"]), (wanted, [{action["name"]: action.get("arguments")} for action in actions])


def _texts(task: tuple[Any, list[Any]] | None, simulation: Simulation) -> Texts:
    wanted, actions = task or (None, [])
    return Texts.of(wanted, simulation.conversation, actions)


def _apart(file: File, request: Request) -> list[Simulation]:
    """Voice runs keep each simulation in a file of its own."""
    paths = sorted((file.fetch().parent / "simulations").glob("*.json"))
    found = []
    for part in (part for part in map(LocalFile, paths) if part != file):
        with expecting(part.name, "a simulation of tau2-bench"):
            found.append(_simulation(jsonfiles.document(part), texts=bool(request.texts)))
    return found


def _submission(file: File) -> tuple[str | None, File | None]:
    """Its folder's name and its published scores. The file may name a model that only served the agent."""
    folders = folders_of(file)
    for up in range(min(3, len(folders))):
        name = folders[-1 - up]
        # Anybody may keep several models in a folder of trajectories.
        is_submitted = folders[-2 - up : -1 - up] == ("submissions",) or SUBMITTED.fullmatch(name)
        if (about := beside(file, SUBMISSION, up)) or (up and folders[-up] == "trajectories" and is_submitted):
            return name, about
    return None, None


def _check(measured: Measured, about: File, domain: str) -> None:
    try:
        with expecting(about.name, "a submission to tau2-bench"):
            shown = dict(jsonfiles.document(about)["results"].get(domain) or {})
    except ContentError as error:
        measured.notices.append(Notice("unchecked_score", f"No published score was checked. {error.cause}"))
        return
    measured.published = Published.of(shown.get("pass_1"), 100)
    tasks = grouped((item for item in measured.items if item.score is not None), lambda item: item.id).values()
    for k in range(2, min(map(len, tasks), default=0) + 1):
        score = fmean(comb(sum(item.score == 1 for item in own), k) / comb(len(own), k) for own in tasks)
        measured.figures.append((f"pass^{k}", score, Published.of(shown.get(f"pass_{k}"), 100)))


def _remarks(models: Models) -> Iterator[Notice]:
    domain = models[0][1].notes["domain"]
    if users := ways_of(models, "user"):
        said = f"{domain}: the simulated user differs, which can move a score: {users}."
        yield Notice("unlike_settings", f"{said} All are ranked together.")
    forms = Counter(task for task, _ in {pair for _, one in models for pair in one.notes["tasks"].items()})
    if revised := sorted(task for task, number in forms.items() if number > 1):
        said = f"{domain}: the files have different revisions of {count(len(revised), 'task')} ({listing(revised, 3)})."
        yield Notice("changed_questions", f"{said} They are paired by id all the same.")
    if broken := counts_of(models, "broken"):
        yield Notice("blank_scores", f"{domain}: simulations that an infrastructure error ended are blank: {broken}.")
    if unrewarded := counts_of(models, "unrewarded"):
        yield Notice("scored_errors", f"{domain}: simulations without a reward count as failures: {unrewarded}.")
