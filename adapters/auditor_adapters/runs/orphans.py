"""A harness's samples without the results file that names their model, and perhaps renamed as well.

Files that hold the same questions are models, and files with other questions are other benchmarks.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import cache

from auditor_adapters.core.exclusion import without_file
from auditor_adapters.core.provenance import UNKNOWN_MODEL, UNNAMED, Notice
from auditor_adapters.core.source import Request, base_name
from auditor_adapters.runs.entries import numbered
from auditor_adapters.runs.paths import STAMP, differing, folders_of, sortable_time, words_of
from auditor_adapters.runs.questions import question_of
from auditor_adapters.runs.run import FoundRuns, Run
from auditor_adapters.support.errors import ContentError
from auditor_adapters.support.groups import grouped
from auditor_adapters.support.names import count, listing

SEED = re.compile(r"(?:^|[_.-])(?:seed|run|rep|trial)[_=-]?(\d+)(?=$|[_.-])", re.IGNORECASE)
HARNESS_WORDS = ("samples", "details")


def name_orphans(orphans: Sequence[Run], named: Sequence[Run], request: Request, harness: str) -> FoundRuns:
    """`orphans` have `UNKNOWN_MODEL`, and are `UNNAMED` if they were renamed. `named` are the runs that have both."""
    if not orphans:
        return FoundRuns()
    runs = [replace(run, load=cache(run.load)) for run in orphans]
    tasks = _by_questions(runs, named)
    labels = _task_words(tasks)
    places = [(number, run, labels[number]) for number, task in enumerate(tasks) for run in task]
    found, taken = FoundRuns(), {run.benchmark for run in (*named, *runs)}
    for number, task in enumerate(tasks):
        if task[0].benchmark == UNNAMED:
            candidates = numbered("_".join(labels[number]) or _shared_words(task) or harness)
            name = next(name for name in candidates if name not in taken)
            task[0] = replace(task[0], benchmark=name)
            taken.add(name)
    for (number, run, _), (model, seed) in zip(places, _model_names(places, request), strict=True):
        like = tasks[number][0]
        if run.model == UNKNOWN_MODEL:
            settings = {**run.settings, "seed": seed} if seed else run.settings
            run = replace(run, benchmark=like.benchmark, subtask=like.subtask, scoring=like.scoring)
            found.runs.append(replace(run, model=model, settings=settings))
    found.notices += without_results(found.runs, request)
    return found


def without_results(runs: Sequence[Run], request: Request) -> Iterator[Notice]:
    if files := [run.file.name for run in runs if not request.exclude.covers(run.model, run.benchmark)]:
        yield Notice(
            "no_results_file",
            f"{count(len(files), 'file of samples has', 'files of samples have')} no results file "
            f"({listing(files, 2)}). The models are named after the paths, no published score was checked, and "
            "the settings of these runs are not known.",
        )


def _by_questions(orphans: Sequence[Run], named: Sequence[Run]) -> list[list[Run]]:
    """The runs of each task. The first of each knows the task's name, if any does."""
    tasks = list(grouped((run for run in (*named, *orphans) if run.benchmark), lambda run: run.task).values())
    renamed = [run for run in orphans if run.benchmark == UNNAMED]
    asked = [_questions(task[0]) for task in tasks] if renamed else []
    for run in renamed:
        own = _questions(run)
        overlaps = [(len(own & other) / len(own | other), at) for at, other in enumerate(asked) if _alike(own, other)]
        if overlaps:
            tasks[at := max(overlaps)[1]].append(run)
            asked[at] |= own
        else:
            tasks.append([run])
            asked.append(own)
    return tasks


def _alike(one: set[str], other: set[str]) -> bool:
    return 2 * len(one & other) > min(len(one), len(other))


def _questions(run: Run) -> set[str]:
    try:
        items = [item for measured in run.load().values() for item in measured.items]
        if not items:
            raise ContentError(f"{run.file.name} holds no scores.")
    except ContentError as error:
        raise without_file(run.file.name, error) from error
    return {question_of(item) if item.digest else item.id for item in items}


def _parts(run: Run) -> list[str]:
    """The folders and the name of a run's file, without times. A name that the harness gave says no more."""
    stem = "" if run.benchmark else re.sub(r"\.\w+$", "", base_name(run.file))
    *folders, stem = (re.sub(STAMP, "", part).strip("_-") for part in (*folders_of(run.file), stem))
    return [*filter(None, folders), stem]


def _task_words(tasks: Sequence[Sequence[Run]]) -> list[list[str]]:
    """The words that all paths of a task have, and that neither tell models apart nor stand in every path."""
    words = [[words_of(" ".join(_parts(run))) for run in task] for task in tasks]
    shared = [set.intersection(*map(set, task)) for task in words]
    varying = {word for task, same in zip(words, shared, strict=True) for word in set().union(*task) - same}
    others = varying | set.intersection(*shared) | set(HARNESS_WORDS)
    # Where no task has two files, only the files' own names can be the tasks'.
    if not varying:
        words = [[words_of(_parts(task[0])[-1])] for task in tasks]
    return [[word for word in dict.fromkeys(task[0]) if word not in others] for task in words]


def _shared_words(task: Sequence[Run]) -> str:
    """What the names of a task's files share, as `quiz` in samples_quiz_a and samples_quiz_b."""
    stems = [words_of(_parts(run)[-1]) for run in task]
    return "_".join(word for word in stems[0] if word not in HARNESS_WORDS and all(word in stem for stem in stems))


def _model_names(runs: Sequence[tuple[int, Run, Collection[str]]], request: Request) -> list[tuple[str, str]]:
    """The model and the seed of each run, which comes with the number and the words of its task."""
    bare = [[_without(part, words) for part in _parts(run)] for _, run, words in runs]
    folders = differing([[part for part in path[:-1] if part] for path in bare])
    stems = _short_stems([path[-1] for path in bare])
    numbers = [number for number, _, _ in runs]
    by_folder, by_stem = set(zip(numbers, folders, strict=True)), set(zip(numbers, folders, stems, strict=True))
    if any(folders) and len(by_folder) == len(by_stem):
        stems = [""] * len(runs)
    paths = [[*folder, stem] for folder, stem in zip(folders, stems, strict=True)]
    unseeded = [_joined([SEED.sub("", part).strip("_.-") for part in path]) for path in paths]
    # Several models may share a folder, and then only the times tell them apart.
    by_time = len(set(map(_joined, paths))) == 1 and len(set(numbers)) < len(numbers) and not request.repeats
    names = []
    for (_, run, _), path, whole, short in zip(runs, paths, bare, unseeded, strict=True):
        folder = next((part for part in reversed(whole[:-1]) if part), "model")
        if by_time:
            times = re.findall(STAMP, run.file.name)
            names.append((next((time for time in times if sortable_time(time) == run.time), folder), ""))
        elif short or request.repeats:
            names.append((short or folder, ".".join(seed for part in path for seed in SEED.findall(part))))
        else:
            names.append((_joined(path) or folder, ""))
    return names


def _short_stems(stems: Sequence[str]) -> list[str]:
    """What differs in the files' names. llama-7b and llama-13b stay whole, since a bare size is no name."""
    named = [stem for stem in dict.fromkeys(stems) if stem]
    for separators, sound in (("_.-", str.isalpha), ("_", bool)):
        pieces = differing([re.split(f"([{separators}])", stem) for stem in named])
        short = {stem: "".join(own).strip("_.-") for stem, own in zip(named, pieces, strict=True)}
        if all(sound(name[:1]) for name in short.values()):
            return [short.get(stem, "") for stem in stems]
    return [_without(stem, HARNESS_WORDS) if len(set(stems)) > 1 else "" for stem in stems]


def _without(text: str, words: Collection[str]) -> str:
    return re.sub(r"([\W_]?)([^\W_]+)", lambda found: "" if found[2] in words else found[0], text).strip("_.- ")


def _joined(parts: Sequence[str]) -> str:
    return "/".join(part for part in parts if part)
