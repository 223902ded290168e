"""What both Open LLM Leaderboards share: a table of models, and a repository of runs for each model.

A repository mixes precisions, reruns and smoke tests, so the run that the table shows must be searched for.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from statistics import fmean

from auditor_adapters.containers import jsonfiles
from auditor_adapters.core.provenance import Notice
from auditor_adapters.core.source import File, Plan, Request, base_name
from auditor_adapters.formats.lighteval import RESULTS
from auditor_adapters.net.downloads import in_parallel
from auditor_adapters.net.hub import Repository
from auditor_adapters.runs.assembly import plan_of
from auditor_adapters.runs.entrants import in_benchmark
from auditor_adapters.runs.paths import sortable_time
from auditor_adapters.runs.published import recompute
from auditor_adapters.runs.run import FILE_FAULTS, FoundRuns, Run
from auditor_adapters.runs.selection import choose_benchmarks
from auditor_adapters.sources.open_llm.published import plan_published
from auditor_adapters.sources.open_llm.table import Leaderboard, Row, choose_rows
from auditor_adapters.support.errors import ContentError, SourceError, UnavailableError
from auditor_adapters.support.groups import grouped

# The files of one benchmark that could be the run which the table shows.
Attempt = list[Run]
# A smoke test has at most this many items in each file.
SMOKE_TEST = 10


@dataclass(frozen=True)
class Candidates:
    """One row's attempts at one benchmark, the likeliest first."""

    row: Row
    benchmark: str
    attempts: Sequence[Attempt]


def plan(board: Leaderboard, request: Request) -> Plan:
    if request.published:
        return plan_published(board, request)
    benchmarks = choose_benchmarks(list(board.benchmarks), request, board.about.source)
    if not request.models and request.best is None:
        raise SourceError(
            f"{board.about.source} has thousands of models. Choose some with --best K or --models, "
            "or take the scores of all, without their items, with --published."
        )
    rows, notices = choose_rows(board, benchmarks, request)
    by_model = grouped(rows, lambda row: row.entry.model)
    searched = in_parallel(partial(_candidates, board, benchmarks), by_model.values())
    missing = FoundRuns.joined([FoundRuns(notices=notices), *(lacking for _, lacking in searched)])
    candidates = [one for own, _ in searched for one in own]
    likeliest = list(dict.fromkeys(run.file for one in candidates for run in one.attempts[0]))

    def find() -> FoundRuns:
        return FoundRuns.joined([missing, *(_chosen(board, one) for one in candidates)])

    # The names were chosen against the whole table, so they hold whichever models are pulled with them.
    entries = [replace(row.entry, task=name) for row in rows for name in benchmarks]
    named = replace(request, models=(), benchmarks=(), remembered=[*request.remembered, *entries])
    return plan_of(likeliest, find, named, board.about, missing.notices)


def _candidates(
    board: Leaderboard, benchmarks: Sequence[str], rows: Sequence[Row]
) -> tuple[list[Candidates], FoundRuns]:
    """The candidates of one model's rows, and what they lack. Only results files are fetched."""
    model, candidates, missing = rows[0].entry.model, [], FoundRuns()
    try:
        repository = Repository(board.details.format(model.replace("/", "__")))
        files = repository.files()
        results = {sortable_time(named["time"]): f for f in files if (named := RESULTS.fullmatch(base_name(f)))}
        for row in rows:
            for benchmark in benchmarks:
                if attempts := _attempts(_runs(board, row, benchmark, files)):
                    attempts.sort(key=lambda attempt: not _confirmed(board, attempt, results))
                    candidates.append(Candidates(row, benchmark, attempts))
                else:
                    message = f"{row.entry.name} has no files for {benchmark}. See {repository.page}"
                    missing.lacks(row.entry.name, "unavailable", message)
        if repository.refusal:
            raise repository.refusal
    except UnavailableError as error:
        notice = Notice("unavailable", f"{model} is left out. {error}")
        return [], FoundRuns(notices=[notice], unread=[row.entry.name for row in rows])
    return candidates, missing


def _chosen(board: Leaderboard, candidates: Candidates) -> FoundRuns:
    found, name, benchmark = FoundRuns(), candidates.row.entry.name, candidates.benchmark
    try:
        size, found.runs = _best_attempt(board, candidates)
    except UnavailableError as error:
        found.lacks(name, "unavailable", f"{name} is left out of {benchmark}. {error}")
    else:
        if size < (whole := board.benchmarks[benchmark].items):
            found.lacks(name, "incomplete_run", f"{name} has {size:,} of the {whole:,} items of {benchmark}.")
    return found


def _runs(board: Leaderboard, row: Row, name: str, files: Sequence[File]) -> list[Run]:
    benchmark, runs = board.benchmarks[name], []
    for file in files:
        named = board.file_name.fullmatch(base_name(file))
        if named and (task := re.fullmatch(benchmark.tasks, named["task"])):
            run = Run(
                model=row.entry.model,
                benchmark=name,
                subtask=task[1] if task.groups() else None,
                file=file,
                load=cache(partial(board.load, file, named["task"])),
                weights=row.entry.weights,
                time=sortable_time(named["time"]),
                scoring=benchmark.scoring,
                metric=benchmark.metric,
                shown=board.shown(row.cells, name),
                displayed=board.displayed(row.cells, name),
            )
            runs.append(run)
    return runs


def _attempts(runs: Sequence[Run]) -> list[Attempt]:
    """Newest first. Subtasks may be spread over runs, so each is the newest that is no later than some run."""
    oldest_first = sorted(runs, key=lambda run: run.time)
    times = sorted({run.time for run in runs}, reverse=True)
    attempts = [list({run.subtask: run for run in oldest_first if run.time <= time}.values()) for time in times]
    return [attempt for attempt in attempts if len(attempt) == len(attempts[0])]


def _confirmed(board: Leaderboard, attempt: Attempt, results: Mapping[str, File]) -> bool:
    """Whether the runs' own results are near the table's score. Their mean is near enough for a first guess."""
    try:
        score = fmean(_reported(board, run, results[run.time]) for run in attempt)
    except (*FILE_FAULTS, KeyError, TypeError, AttributeError, ValueError):
        return False
    return attempt[0].shown is not None and attempt[0].shown.agrees(score)


def _reported(board: Leaderboard, run: Run, results: File) -> float:
    """A run's score in its results file. IFEval's is the mean of two, for prompts and for instructions."""
    named = board.file_name.fullmatch(base_name(run.file))
    scores = jsonfiles.document(results)["results"][named["task"] if named else ""]
    keys = [key for key in scores if key.partition(",")[0] == run.metric or key.endswith(f"_level_{run.metric},none")]
    return fmean(scores[key] for key in keys)


def _best_attempt(board: Leaderboard, candidates: Candidates) -> tuple[int, Attempt]:
    """The first attempt that is whole and gives the table's score, or else the fullest, with its number of items.

    A smoke test, or the run of another precision, never stands in for the one that is missing.
    """
    row, name = candidates.row, candidates.benchmark
    benchmark, shown = board.benchmarks[name], board.shown(row.cells, name)
    others = [other for cells in row.other_precisions if (other := board.shown(cells, name))]
    tried, fault = [], "It has only smoke tests, or runs of another precision."
    for attempt in candidates.attempts:
        try:
            parts = [(run, one.items) for run in attempt for key, one in run.load().items() if key.metric == run.metric]
        except ContentError as error:
            # Only a damaged file is passed over. One that cannot be had may be the right one.
            fault = error.cause
            continue
        items = [item for run, own in parts for item in in_benchmark(run, own)]
        if (score := recompute(items, benchmark.scoring)) is None:
            fault = f"Its files have no {benchmark.metric}."
            continue
        is_own = shown is not None and shown.agrees(score)
        is_anothers = not is_own and any(other.agrees(score) for other in others)
        if is_anothers or all(len(own) <= SMOKE_TEST for _, own in parts):
            continue
        agrees = is_own or shown is None
        tried.append((min(len(items), benchmark.items), agrees, attempt))
        if agrees and len(items) >= benchmark.items:
            break
    if not tried:
        raise UnavailableError(fault)
    size, _, attempt = max(tried, key=lambda one: one[:2])
    return size, attempt
