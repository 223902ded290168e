"""What a TARGET names: a table in memory, files, an export, a stored board or a shipped one."""

import os
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from auditor.errors import InputError, OptionError, StoreError
from auditor.loading.boards import load_board
from auditor.loading.exports import exported_votes, is_published, read_export
from auditor.loading.item_table import item_table
from auditor.loading.published import refuse_item_work
from auditor.loading.rounds import with_command
from auditor.loading.selection import arrange, keep_models
from auditor.model.board import Board
from auditor.model.source import Source, SourceKind
from auditor.options.read import ROLES, ReadOptions
from auditor.storage.database import Store, store_path
from auditor.storage.exports.files import is_export, shipped
from auditor_adapters.core.metrics import passes
from auditor_adapters.core.provenance import Notice, Provenance
from auditor_adapters.core.scores import Scores
from auditor_adapters.core.source import Plan, Request
from auditor_adapters.formats import disk
from auditor_adapters.support import limits
from auditor_adapters.support.names import listing, nearest, option, plain, quoted
from auditor_adapters.table import in_memory, piped
from auditor_adapters.table.reader import plan_in_memory

if TYPE_CHECKING:
    import pandas as pd

PIPED = Path(piped.TARGET)
# A shipped board needs no store, so it waits only for a write that is about to end.
SHIPPED_WAIT_SECONDS = 1


class NoItemsError(InputError):
    """The target is an export, and the work needs items."""


def open_board(target: Any, reading: ReadOptions, *, by_item: bool = False, or_votes: bool = False) -> Board:
    """Work that goes `by_item` needs each item's runs, which an export lacks. Only some work can use votes."""
    board = _open_board(target, reading, by_item)
    if board.votes and not or_votes:
        raise InputError(
            f"{board.source.name} has votes, and this needs item scores. `auditor audit` and `auditor pair` take votes."
        )
    if reading.lower_is_better is None:
        return board
    # A stored or exported board keeps the warnings of its pull.
    return replace(board, notices=tuple(notice for notice in board.notices if notice.code != "doubtful_direction"))


def _open_board(target: Any, reading: ReadOptions, by_item: bool) -> Board:
    reading = replace(reading, item_by_item=by_item and not reading.explains)
    with Scores() as scores:
        found = _find(target, scores, reading)
        if not isinstance(found, _Export):
            if by_item:
                limits.JUDGED_CELLS.check(scores.size(), found[1].name)
            board = load_board(scores, *found, reading, by_item=by_item)
            # Labels that were stored with a board are added to in the files that it was pulled from.
            return board if board.source.kind == "stored" and reading.human else with_command(board, target, reading)
    if by_item and not is_published(found.path):
        raise NoItemsError(f"{found.name} holds sums and no items. Give its table, or use `auditor audit`.")
    refuse_file_options(reading, found.name)
    board = read_export(found.path, found.name, found.kind, reading, by_item=by_item)
    return replace(board, notices=(*found.notices, *board.notices))


def open_items(target: Any, reading: ReadOptions) -> tuple["pd.DataFrame", tuple[Notice, ...]]:
    """The scores that a board would be made of, checked as for an audit, and the warnings of that."""
    with Scores() as scores:
        if isinstance(found := _find(target, scores, reading), _Export):
            raise InputError(
                f"{found.name} is an export, which holds sums and no items. "
                "Read the files or the stored board that it was made from."
            )
        if found[0].published:
            refuse_item_work(found[1].name, reading, found[0].notices, by_item=True)
        board = load_board(scores, *found, reading)
        return item_table(scores, board), board.notices


def open_snapshot(name: str, snapshot: int, reading: ReadOptions, without: Collection[str] = ()) -> Board:
    """A stored snapshot, whatever files lie about, less some models."""
    with Scores() as scores:
        provenance, source = _stored(Store.open(scores, store_path(reading.db)), name, str(snapshot), scores, reading)
        if without:
            if not (kept := [model for model in scores.distinct("model") if model not in without]):
                raise InputError(f"{name}@{snapshot} has no other model.")
            provenance = keep_models(scores, provenance, kept)
        return load_board(scores, provenance, source, reading)


class _Export(NamedTuple):
    path: Path
    name: str
    kind: SourceKind
    notices: tuple[Notice, ...] = ()


def _find(target: Any, scores: Scores, reading: ReadOptions) -> tuple[Provenance, Source] | _Export:
    found = _locate(target, scores, reading)
    if not isinstance(found, _Export) or not (votes := exported_votes(*found[:3], scores)):
        return found
    refuse_file_options(reading, found.name)
    provenance = replace(votes[0], notices=(*found.notices, *votes[0].notices))
    return arrange(scores, provenance, reading, found.name, stored=True), votes[1]


def _locate(target: Any, scores: Scores, reading: ReadOptions) -> tuple[Provenance, Source] | _Export:
    """A path that exists comes first, then a stored board, then a shipped one."""
    paths = as_paths(target) or []
    if len(paths) == 1 and paths != [PIPED]:
        if not paths[0].exists():
            return _find_named(str(paths[0]), scores, reading)
        if is_export(paths[0]):
            return _Export(paths[0], str(paths[0]), "export")
    return read_plan(*plan_local(target, reading.request()), scores, reading)


def plan_local(target: Any, request: Request) -> tuple[Plan, str]:
    """How to read a table in memory, or files and folders, and what to call them."""
    if called := in_memory.name_in_memory(target):
        if called in (in_memory.SERIES, in_memory.ARRAY) and not request.one_model:
            raise OptionError(
                f"T{called[1:]} is one column, and no table. Give a dict of scores with an entry for each model, such "
                "as {'a': a, 'b': b}, or give two models' scores to `diff`."
            )
        return plan_in_memory(target, called, request), called
    paths = as_paths(target) or []
    name = listing(sorted(piped.NAME if path == PIPED else str(path) for path in paths), 2)
    for path in (files := [path for path in paths if path != PIPED]):
        if not path.exists():
            raise not_found(path, "file or folder", [])
        if is_export(path):
            raise InputError(f"{path} is an exported snapshot, which holds no items. It can only be audited alone.")
    return (disk.plan_piped if PIPED in paths else disk.plan)(files, request), name


def read_plan(plan: Plan, name: str, scores: Scores, reading: ReadOptions) -> tuple[Provenance, Source]:
    provenance = plan.read(scores)
    applied = reading.given("models", "benchmark", "best") if plan.names_models else []
    if plan.names_models:
        # The source has chosen its benchmarks too, and may have had to leave one out.
        reading = replace(reading, models=(), rename={}, benchmark=())
    provenance = arrange(scores, provenance, reading, name, applied=applied)
    return provenance, Source.of(provenance, name, "dataframe" if name in in_memory.NAMES else "file")


def as_paths(target: Any) -> list[Path] | None:
    """The paths or names that a target gives, or None for a table in memory."""
    if in_memory.name_in_memory(target):
        return None
    given = target if isinstance(target, Sequence) and not isinstance(target, str) else [target]
    if not given or not all(isinstance(entry, str | os.PathLike) and entry != "" for entry in given):
        raise OptionError(
            "The target must be a board's name, one or more paths, a DataFrame, a dict of arrays or an Arrow table."
        )
    return [Path(os.path.expanduser(entry)) for entry in given]  # noqa: PTH111 (pathlib's raises on ~unknown)


def refuse_file_options(reading: ReadOptions, name: str, *, has_runs: bool = False) -> None:
    given = reading.given(*ROLES.values())
    given += ["--metric" for _, metric in reading.metric if not (has_runs and passes(metric))]
    given += reading.given("filter", "match", "items", "repeats", "reference", "per", "n")
    # A sheet is read with the encoding and the words that are given.
    others = {
        "its other columns": reading.check or reading.show,
        "--encoding": reading.encoding and not reading.labels,
        "--value": reading.value.words and not reading.labels,
        "--worksheet": reading.worksheet,
    }
    given += [option for option, value in others.items() if value]
    if given:
        raise InputError(f"{name} is a snapshot, whose scores were chosen when it was made. Leave out {given[0]}.")


def _stored_labels(provenance: Provenance, name: str, reading: ReadOptions) -> Provenance:
    asked, stored = reading.labels_name, provenance.human
    if reading.human and plain(asked) != plain(stored or ""):
        fix = f"Its labels are {option('--human', stored)}." if stored else "Pull it again with --human or --labels."
        raise InputError(f"{name} was stored with no human labels called {asked!r}. {fix}")
    if not stored:
        return provenance
    message = f"These are the judge's raw scores. To correct them by the stored labels, add --human {stored}."
    return replace(provenance, notices=(*provenance.notices, Notice("labels_unused", message)))


def _stored(
    store: Store, name: str, snapshot: str | None, scores: Scores, reading: ReadOptions
) -> tuple[Provenance, Source]:
    entry, provenance = store.read(name, snapshot)
    provenance = arrange(scores, _stored_labels(provenance, name, reading), reading, name, stored=True)
    return provenance, Source.of(provenance, name, "stored", entry.snapshot, entry.taken_at)


def _find_named(target: str, scores: Scores, reading: ReadOptions) -> tuple[Provenance, Source] | _Export:
    name, at, snapshot = target.partition("@")
    path = store_path(reading.db)
    wait = {"wait": SHIPPED_WAIT_SECONDS} if target in shipped() else {}
    try:
        # A missing file is no reason to open the store.
        store = Store.open(scores, path, write=False, **wait) if path.exists() and Path(name).name == name else None
        stored = [entry.name for entry in store.boards()] if store else []
    except StoreError as error:
        if not wait:
            raise
        message = f"This is the shipped {name}. A stored board of that name could not be looked for. {error}"
        return _Export(shipped()[name], name, "shipped", (Notice("store_unread", message),))
    if store and name in stored:
        refuse_file_options(reading, name, has_runs=True)
        return _stored(store, name, snapshot if at else None, scores, reading)
    if name in shipped():
        if at:
            raise InputError(f"{name} is a shipped snapshot, which has no history. Leave out @{snapshot}.")
        return _Export(shipped()[name], name, "shipped")
    from auditor_adapters.core.registry import source_names, split_location

    if (source := split_location(target)[0]) in source_names():
        raise InputError(f"That is the source {source!r}, which is pulled first: `auditor pull SOURCE --as NAME`.")
    raise not_found(Path(target), "file or board", [*stored, *shipped()])


def not_found(path: Path, kind: str, boards: list[str]) -> InputError:
    beside = [entry.name for entry in path.parent.iterdir()] if path.parent.is_dir() else []
    close = nearest(path.name.partition("@")[0], boards)
    close += [str(path.parent / name) for name in nearest(path.name, beside)]
    hint = "Run `auditor boards` for the boards." if boards else "Check the path."
    return InputError(
        f"There is no {kind} {str(path)!r}. " + (f"Did you mean {quoted(close[:3], last='or')}?" if close else hint)
    )
