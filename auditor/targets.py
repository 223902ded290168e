"""What a TARGET names: a DataFrame, files, an export, a stored board or a shipped one."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from auditor.arranging import arrange
from auditor.board import Board
from auditor.errors import InputError, OptionError
from auditor.exports import describe_export, is_export, read_export, shipped
from auditor.loading import load_board
from auditor.options import PathLike, Reading, flag
from auditor.results import Boards, Source
from auditor.store.database import Store, store_path
from auditor_adapters.names import listing, nearest, quoted
from auditor_adapters.provenance import Provenance
from auditor_adapters.scores import Scores
from auditor_adapters.table.reader import FRAME, read_frame, read_tables, tables_in


def open_board(target: Any, reading: Reading) -> Board:
    """A path that exists comes first, then a stored board, then a shipped one."""
    paths = as_paths(target)
    with Scores() as scores:
        if paths is not None and len(paths) == 1 and not paths[0].exists():
            return _open_named(str(paths[0]), scores, reading)
        if paths is not None and len(paths) == 1 and is_export(paths[0]):
            refuse_file_options(reading, str(paths[0]))
            return read_export(paths[0], str(paths[0]), "export", reading)
        return _load(scores, *read_source(target, scores, reading), reading)


def read_source(target: Any, scores: Scores, reading: Reading) -> tuple[Provenance, Source]:
    """Add the item scores of a DataFrame, or of files and folders."""
    paths = as_paths(target)
    if paths is None:
        provenance = read_frame(target, reading.columns, scores)
        return provenance, Source.of(provenance, FRAME, "dataframe")
    files = {file.resolve(): file for path in paths for file in _files(path)}
    provenance = read_tables(sorted(files.values()), reading.columns, scores)
    return provenance, Source.of(provenance, listing(sorted(map(str, paths)), 2), "file")


def list_boards(db: PathLike | None) -> Boards:
    path = store_path(db)
    with Scores() as scratch:
        stored = Store.open(scratch, path).boards() if path.exists() else []
    return Boards(str(path), (*stored, *(describe_export(file, name) for name, file in shipped().items())))


def as_paths(target: Any) -> list[Path] | None:
    """The paths or names that a target gives, or None for a DataFrame."""
    if hasattr(target, "columns") and hasattr(target, "reset_index"):
        return None
    given = target if isinstance(target, Sequence) and not isinstance(target, str) else [target]
    if not given or not all(isinstance(entry, str | os.PathLike) and entry != "" for entry in given):
        raise OptionError("The target must be a board's name, one or more paths, or a pandas DataFrame.")
    return [Path(os.path.expanduser(entry)) for entry in given]  # noqa: PTH111 (pathlib's raises on ~unknown)


def refuse_file_options(reading: Reading, name: str) -> None:
    for role in reading.columns:
        raise InputError(f"{name} is a snapshot, whose columns are settled. Leave out {flag(f'{role}_column')}.")


def _load(scores: Scores, provenance: Provenance, source: Source, reading: Reading) -> Board:
    return load_board(scores, arrange(scores, provenance, reading, source.name), source, reading)


def _open_named(target: str, scores: Scores, reading: Reading) -> Board:
    name, at, snapshot = target.partition("@")
    path = store_path(reading.db)
    # A missing file is no reason to open the store.
    store = Store.open(scores, path) if path.exists() and Path(name).name == name else None
    stored = [entry.name for entry in store.boards()] if store else []
    if store and name in stored:
        refuse_file_options(reading, name)
        entry, provenance = store.read(name, snapshot if at else None)
        return _load(scores, provenance, Source.of(provenance, name, "stored", entry.snapshot, entry.taken_at), reading)
    if name in shipped():
        if at:
            raise InputError(f"{name} is a shipped snapshot, which has no history. Leave out @{snapshot}.")
        refuse_file_options(reading, name)
        return read_export(shipped()[name], name, "shipped", reading)
    raise _not_found(Path(target), "file or board", [*stored, *shipped()])


def _files(path: Path) -> list[Path]:
    if not path.exists():
        raise _not_found(path, "file or folder", [])
    if is_export(path):
        raise InputError(f"{path} is an exported snapshot, which holds no items. It can only be audited alone.")
    if not path.is_dir():
        return [path]
    if not (tables := tables_in(path)):
        raise InputError(f"The folder {path} holds no .csv, .tsv, .jsonl or .parquet file.")
    return tables


def _not_found(path: Path, kind: str, boards: list[str]) -> InputError:
    beside = [entry.name for entry in path.parent.iterdir()] if path.parent.is_dir() else []
    close = nearest(path.name.partition("@")[0], boards)
    close += [str(path.parent / name) for name in nearest(path.name, beside)]
    hint = "Run `auditor boards` for the boards." if boards else "Check the path."
    return InputError(
        f"There is no {kind} {str(path)!r}. " + (f"Did you mean {quoted(close[:3], last='or')}?" if close else hint)
    )
