"""Fetching a source, and storing it as a snapshot."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from auditor.errors import InputError, OptionError
from auditor.loading.boards import load_board
from auditor.loading.screening import LEFT_OUT
from auditor.loading.selection import keep_models
from auditor.loading.targets import PIPED, as_paths, not_found, plan_local, read_plan
from auditor.model.board import Board
from auditor.model.source import OVERALL
from auditor.options.criteria import Criteria
from auditor.options.read import ReadOptions
from auditor.options.values import check_board_name
from auditor.storage.database import Store, opened, store_path
from auditor.storage.scoring import lost_clusters, scoring_changes, with_kept_scoring
from auditor.workflows.store.results import DryRun, PlannedFile, Pull
from auditor_adapters.core.provenance import BROKEN_OFF, Notice, Provenance
from auditor_adapters.core.registry import load_source, source_names, split_location
from auditor_adapters.core.scores import Scores
from auditor_adapters.core.source import Plan
from auditor_adapters.net.downloads import fetch_all
from auditor_adapters.support.names import listing

# What was left out, the order of the rows and the options of a pull are not stored, so their warnings must be.
SEEN_IN_FILES = (LEFT_OUT, BROKEN_OFF, "doubtful_direction")


def pull_board(
    target: Any, name: str | None, reading: ReadOptions, progress: Callable[[int, int], None] | None
) -> Pull:
    if name is None:
        raise OptionError("Name the board to store with --as NAME, or only look with --dry-run.")
    check_board_name(name)
    path = store_path(reading.db)
    last = _last_pull(name, reading)
    plan, location = _plan(target, last, reading)
    fetch_all(plan.files, progress)
    with Scores() as scores:
        provenance, source = read_plan(plan, location, scores, reading)
        if last and (has := _held(last)) != (gives := _held(provenance)):
            raise InputError(
                f"The board {name} holds {has}, and {location} gives {gives}. Store it under another name."
            )
        provenance = with_kept_scoring(provenance, last)
        # Loading checks the scores, so nothing is stored that could not be read back.
        board = load_board(scores, provenance, source, reading)
        kept = [notice for notice in board.notices if notice.code in SEEN_IN_FILES and notice not in provenance.notices]
        provenance = replace(provenance, notices=(*provenance.notices, *kept))
        if reading.best and len(board.models) > reading.best:
            provenance = keep_models(scores, provenance, _best(board, reading.best))
            del board
            board = load_board(scores, provenance, source, reading)
        provenance = replace(provenance, scoring=board.scoring)
        changes = (*scoring_changes(last, provenance), *lost_clusters(last, provenance))
        notices = (*(Notice("scoring_changed", said) for said in changes), *dict.fromkeys(board.notices))
        # Here and above, the next step needs the memory that the board's matrices hold.
        del board
        with scores.working(f"Storing {name}"):
            entry, changed = Store.open(scores, path, write=True).write(name, location, provenance)
    return Pull(str(path), entry, changed, provenance.origins, provenance.checks, notices)


def _held(provenance: Provenance) -> str:
    return "votes" if provenance.votes else "published scores" if provenance.published else "item scores"


def dry_run(target: Any, name: str | None, reading: ReadOptions) -> DryRun:
    plan, location = _plan(target, _last_pull(name, reading), reading)
    files = tuple(PlannedFile(file.name, file.size, file.cached) for file in plan.files)
    total, missing = (sum(f.bytes or 0 for f in files if everything or not f.cached) for everything in (True, False))
    return DryRun(location, files, total, missing, tuple(plan.notices))


def _plan(target: Any, last: Provenance | None, reading: ReadOptions) -> tuple[Plan, str]:
    """A path that exists comes first, and then a source's name."""
    paths = as_paths(target)
    if paths is None or len(paths) > 1 or paths[0].exists() or paths == [PIPED]:
        return plan_local(target, reading.request(last=last))
    # As typed: a Path would spoil a URL.
    location = str(target[0] if isinstance(target, list | tuple) else target)
    name, argument = split_location(location)
    if name not in source_names():
        known = listing((load_source(name).USAGE for name in source_names()), 20)
        raise InputError(
            f"{not_found(Path(location), 'file, folder or source', source_names())} The sources are {known}."
        )
    plan = load_source(name).plan(reading.request(argument, last))
    return plan, plan.files[0].name if name == "url" else location.removesuffix(":")


def _last_pull(board: str | None, reading: ReadOptions) -> Provenance | None:
    """This also finds a store that cannot be used before anything is downloaded."""
    if board is None:
        return None
    with opened(reading.db) as store:
        return next((store.provenance(entry) for entry in store.boards() if entry.name == board), None)


def _best(board: Board, count: int) -> list[str]:
    from auditor.rankings.standings import rankings_of

    rankings, _ = rankings_of(board, Criteria())
    if len(rankings) > 1 and rankings[0].name != OVERALL:
        raise InputError("--best needs one ranking, and these benchmarks have no overall one. Choose a --benchmark.")
    return [rankings[0].models[i] for i in rankings[0].order[:count]]
