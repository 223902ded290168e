"""Harbor's two kinds of result.json: a trial's, and a job's summary of its trials."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from auditor_adapters.containers import jsonfiles
from auditor_adapters.core.source import File
from auditor_adapters.runs.paths import folders_of
from auditor_adapters.runs.settings import as_settings
from auditor_adapters.support.errors import expecting
from auditor_adapters.support.groups import grouped

LAYOUT = "Harbor's result of a trial or a job"
RESULT = "result.json"
# Of a task's name, in that of a trial.
LONGEST_NAME = 32


class Trial(NamedTuple):
    """`agent` is AGENT__MODEL, and `source` the data set. `rewards` is empty if the verifier gave none."""

    id: str
    task: str
    agent: str
    source: str
    rewards: Mapping[str, Any]
    valid: bool
    settings: Mapping[str, str] = {}
    digest: str | None = None
    started: str = ""
    version: str | None = None

    @property
    def key(self) -> str:
        return f"{self.agent}__{self.source}"


@dataclass(frozen=True)
class Job:
    """`means` are the published ones, by a trial's `key`. `is_summary` says that the trials are known only by name."""

    file: File
    folders: tuple[str, ...]
    trials: Sequence[Trial]
    means: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    planned: int | None = None
    started: str = ""
    is_summary: bool = False

    @property
    def name(self) -> str:
        return self.folders[-1] if self.folders else ""

    @property
    def short(self) -> str | None:
        if len(self.trials) >= (self.planned or 0):
            return None
        return f"{self.file.name} has results of {len(self.trials):,} of its {self.planned:,} trials"


def cut(task: str) -> str:
    return task.rpartition("/")[2][:LONGEST_NAME].rstrip("_-")


def read_result(file: File) -> Job:
    """A trial is given as a job of one, whose size is not known."""
    with expecting(file.name, LAYOUT):
        content, folders = jsonfiles.pruned(file, {"trial_results": _trial}), folders_of(file)
        if "n_total_trials" not in content:
            trial = _trial(content)
            in_own_folder = file.name.endswith(RESULT) or folders[-1:] == (content["trial_name"],)
            return Job(file, folders[:-1] if in_own_folder else folders, [trial])
        evals, whole = content["stats"].get("evals") or {}, content.get("trial_results")
        means = {key: {n: x for one in own.get("metrics") or [] for n, x in one.items()} for key, own in evals.items()}
        trials = whole or [trial for key, own in evals.items() for trial in _named_trials(key, own)]
        planned, started = int(content["n_total_trials"]), str(content.get("started_at") or "")
        return Job(file, folders, trials, means, planned, started, is_summary=not whole)


def jobs_of(results: Sequence[Job]) -> list[Job]:
    """Each summary with the trials of its folder, which take the place of its own."""
    jobs = []
    for _, own in sorted(grouped(results, lambda job: job.folders).items()):
        summaries = [job for job in own if job.planned is not None]
        trials = {trial.id: trial for job in own if job.planned is None for trial in job.trials}
        if not trials or len(summaries) > 1:
            jobs += summaries
        if trials:
            about = summaries[0] if len(summaries) == 1 else next(job for job in own if job.planned is None)
            ordered = sorted(trials.values(), key=lambda trial: (trial.started, trial.id))
            jobs.append(replace(about, trials=ordered, is_summary=False))
    return jobs


def _trial(result: Mapping[str, Any]) -> Trial:
    agent, config = result["agent_info"], result.get("config") or {}
    model = (agent.get("model_info") or {}).get("name")
    rewards = dict((result.get("verifier_result") or {}).get("rewards") or {})
    checksum = result.get("task_checksum")
    return Trial(
        id=f"{result['trial_name']} {result.get('id')}",
        task=result["task_name"].strip(),
        agent="__".join(filter(None, (agent["name"], model))),
        source=str(result.get("source") or "adhoc"),
        rewards=rewards,
        valid=bool(result.get("reward_valid", rewards)),
        settings=as_settings((config.get("agent") or {}).get("kwargs")),
        digest=f"checksum:{checksum[:16]}" if checksum else None,
        started=str(result.get("started_at") or ""),
        version=agent.get("version"),
    )


def _named_trials(key: str, stats: Mapping[str, Any]) -> list[Trial]:
    """A trial without a reward is listed only under its exception."""
    rewards: dict[str, dict[str, float]] = {
        name: {} for names in (stats.get("exception_stats") or {}).values() for name in names
    }
    for kind, values in (stats.get("reward_stats") or {}).items():
        for value, names in values.items():
            for name in names:
                rewards.setdefault(name, {})[kind] = float(value)
    agent, source = key.rsplit("__", 1)
    return [
        Trial(name, name.rsplit("__", 1)[0], agent, source, own, bool(own)) for name, own in sorted(rewards.items())
    ]
