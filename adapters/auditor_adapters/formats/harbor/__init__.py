"""Harbor's jobs. An agent with a model is ranked, a task is an item, and its trials are runs."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import partial
from statistics import fmean

from auditor_adapters.containers import jsonfiles
from auditor_adapters.core.provenance import Notice
from auditor_adapters.core.scores import Item
from auditor_adapters.core.source import File, LocalFile, Request, base_name
from auditor_adapters.formats.harbor.jobs import LAYOUT, LONGEST_NAME, RESULT, Job, Trial, cut, jobs_of, read_result
from auditor_adapters.runs.paths import beside, folders_of, sortable_time
from auditor_adapters.runs.run import FoundRuns, Measure, Measured, Published, Run, preloaded
from auditor_adapters.runs.trials import Models, as_trials, counts_of, unequal_trials
from auditor_adapters.support.errors import expecting
from auditor_adapters.support.groups import grouped
from auditor_adapters.support.names import quoted

PRECEDENCE = 95
FILE_NAME = re.compile(re.escape(RESULT))
REWARD = "reward"
SUBMISSION = re.compile(r"(?:.*/)?submissions/([^/]+)/(v?\d+(?:\.\d+)+)/([^/]+)/.+")
# What a trial keeps in these is the agent's and the verifier's own.
LOGS = {"agent", "verifier", "artifacts", "steps"}


def recognises(file: File, keys: set[str]) -> bool:
    # A trial's config.json has the first two as well.
    trial = {"task_name", "trial_name"} <= keys and bool(keys & {"agent_info", "trial_uri", "task_checksum"})
    return (trial or {"n_total_trials", "stats"} <= keys) and jsonfiles.is_json(file)


def companions(own: Sequence[File], others: Sequence[File]) -> list[File]:
    homes = {folders_of(file) for file in own}

    def belongs(file: File) -> bool:
        folders = folders_of(file)
        if any(name in LOGS and folders[:at] in homes for at, name in enumerate(folders)):
            return True
        return base_name(file) in ("config.json", "lock.json") and bool({folders, folders[:-1]} & homes)

    return list(filter(belongs, others))


def find_runs(files: Sequence[File], request: Request, _: Sequence[File] = ()) -> FoundRuns:
    found, results = FoundRuns(), []
    files = _with_trials(files, request)
    for submission, own in grouped(files, _submission).items():
        if submission:
            first, *rest = sorted(own, key=lambda file: (file.name.count("/"), file.name))
            load = partial(_load_submission, own)
            found.runs.append(Run(*submission, first, load, metric=REWARD, also_needs=rest, remarks=_remarks))
            continue
        for file in own:
            with found.opening(file, files, LAYOUT):
                results.append(read_result(file))
    jobs = jobs_of(results)
    tasks = {trial.task for job in jobs for trial in job.trials if not job.is_summary}
    for job in jobs:
        if not job.trials:
            found.warn("no_scores", f"{job.file.name} is from a job that has no finished trial.")
        with found.opening(job.file, files, LAYOUT):
            found.runs += _runs(job, tasks)
    return found


def _with_trials(files: Sequence[File], request: Request) -> list[File]:
    """A job's own file, if it is named alone, stands for the trials beside it."""
    parents, trials = {folders_of(file)[:-1] for file in files}, []
    for file in files:
        if isinstance(file, LocalFile) and folders_of(file) not in parents and base_name(file) == RESULT:
            below = (LocalFile(path) for path in sorted(file.path.parent.glob(f"*__*/{RESULT}")))
            trials += [trial for trial in below if not request.exclude.files_among([trial.name])]
    return [*files, *trials]


def _submission(file: File) -> tuple[str, str] | None:
    """The name and the benchmark. Its trials name neither reliably, and all its jobs count together."""
    folders = folders_of(file)
    if placed := SUBMISSION.fullmatch("/".join(folders)):
        return placed[3], f"{placed[1]}-{placed[2]}"
    for up in (1, 2):
        if (about := beside(file, "metadata.yaml", up)) and b"agent_display_name" in jsonfiles.head(about):
            return folders[-1 - up], "terminal-bench"
    return None


def _load_submission(files: Sequence[File]) -> dict[Measure, Measured]:
    jobs = jobs_of([read_result(file) for file in files])
    # Only some submissions put the data set's owner before a task's name, and checksums vary with the checkout.
    parts = [(job, [t._replace(task=t.task.rpartition("/")[2], digest=None) for t in job.trials]) for job in jobs]
    with expecting(files[0].name, LAYOUT):
        found = _measured([part for part in parts if part[1]], ())
    if len(agents := sorted({trial.agent for job in jobs for trial in job.trials})) > 1:
        said = f"The submission of {files[0].name} pools the trials of {quoted(agents, 3)}."
        for one in found.values():
            one.notices.append(Notice("unlike_settings", said))
    return found


def _runs(job: Job, tasks: Collection[str]) -> Iterator[Run]:
    ways = grouped(job.trials, lambda trial: (trial.agent, trial.source, tuple(sorted(trial.settings.items()))))
    for (agent, source, settings), trials in ways.items():
        yield Run(
            model=agent,
            benchmark=source.replace("/", "."),
            file=job.file,
            load=preloaded(_measured([(job, trials)], tasks)),
            settings=dict(settings),
            time=sortable_time(max(trial.started for trial in trials) or job.started or job.name),
            size=len({trial.task for trial in trials}),
            finished=not job.short,
            metric=REWARD,
            remarks=_remarks,
            versions={"agent version": trials[0].version},
        )


def _measured(parts: Sequence[tuple[Job, Sequence[Trial]]], tasks: Collection[str]) -> dict[Measure, Measured]:
    """`tasks` are whole names, for a summary's cut ones. A trial that was copied into a second job counts once."""
    trials = list({trial.id: trial for _, own in parts for trial in own}.values())
    whole = {short: same[0] for short, same in grouped(tasks, cut).items() if len(same) == 1}
    summarised = {trial.task for job, own in parts if job.is_summary for trial in own}
    items = as_trials(Item(whole.get(t.task, t.task) if t.task in summarised else t.task, 0, t.digest) for t in trials)
    short = next((job.short for job, _ in parts if job.short), None)
    notices = [
        Notice(
            "unproved_questions",
            f"{job.file.name} has no trials beside it, and cuts the names of tasks to {LONGEST_NAME} characters. "
            "Tasks whose names begin alike were taken for one. Give the job's whole folder.",
        )
        for job, own in parts
        if job.is_summary and any(len(t.task) >= LONGEST_NAME - 1 and t.task not in whole for t in own)
    ]
    found = {}
    for key in sorted({key for trial in trials for key in trial.rewards}) or [REWARD] * bool(trials):
        notes = {"unverified": sum(not trial.rewards for trial in trials)}
        one = found[Measure(key)] = Measured(short=short, notes=notes, notices=list(notices))
        for item, trial in zip(items, trials, strict=True):
            one.add(item, trial.rewards.get(key) or 0)
        for job, own in parts if not (one.unusable or one.texts) else ():
            _check(job, own[0], key, one)
    return found


def _check(job: Job, like: Trial, key: str, measured: Measured) -> None:
    """A job's mean is over its trials. Newer versions of Harbor leave out those that they take for invalid."""
    trials = [trial for trial in job.trials if trial.key == like.key]
    means: Mapping[str, float] = job.means.get(like.key, {})
    if not (published := Published.of(means.get(key, means.get("mean")))):
        return
    score = fmean(float(trial.rewards.get(key) or 0) for trial in trials)
    valid = [float(trial.rewards.get(key) or 0) for trial in trials if trial.valid]
    if valid and not published.agrees(score) and published.agrees(fmean(valid)):
        score = fmean(valid)
        measured.notes["invalid"] = measured.notes.get("invalid", 0) + len(trials) - len(valid)
    measured.figures.append(("", score, published))


def _remarks(models: Models) -> Iterator[Notice]:
    if unverified := counts_of(models, "unverified"):
        yield Notice("scored_errors", f"Trials without a verifier's result count as 0: {unverified}.")
    if invalid := counts_of(models, "invalid"):
        yield Notice("not_the_site", f"Harbor's own mean leaves out failed trials that count here: {invalid}.")
    yield from unequal_trials(models, "Harbor")
