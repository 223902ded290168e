"""Building a site, of targets or of a watchlist. All is made before anything is written."""

import io
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from auditor.analyses.audit.records import ModelResult
from auditor.errors import AuditorError, InputError, OptionError, StoreError, translated
from auditor.loading.targets import open_snapshot
from auditor.model.source import Source
from auditor.options.command_line import changed
from auditor.options.criteria import Criteria
from auditor.options.read import ReadOptions
from auditor.options.values import PathLike, flag
from auditor.output.data import write_csv, write_json
from auditor.output.html import to_html
from auditor.output.result import Rows
from auditor.storage.database import opened
from auditor.storage.exports.files import shipped, when_taken
from auditor.workflows.report.blocks import tool, without_folders
from auditor.workflows.report.contents import Contents, contents_of, gather
from auditor.workflows.report.pages import audit_html
from auditor.workflows.site import pages
from auditor.workflows.site.entries import Entry
from auditor.workflows.site.folder import check_folder, replace_folder
from auditor.workflows.site.names import INDEX, board_names, files_of
from auditor.workflows.site.result import Site
from auditor.workflows.watch.check import check_watchlist, stored_reading
from auditor.workflows.watch.history import board_history
from auditor.workflows.watch.memory import Memory
from auditor.workflows.watch.results import BoardCheck
from auditor.workflows.watch.watchlist import Watched, read_watchlist

Made = tuple[Entry, dict[str, bytes]]


def build_site(targets: Any, output: PathLike, strict: bool, options: Mapping[str, Any]) -> Site:
    if not isinstance(output, str | os.PathLike) or output == "":
        raise OptionError("Give -o the name of a folder.")
    given = list(targets) if isinstance(targets, list | tuple) else [targets]
    folder, check = Path(os.path.realpath(os.path.expanduser(output))), None  # noqa: PTH111 (pathlib's can raise)
    reading, criteria = ReadOptions.of(options), Criteria.of(options)
    if watchlist := _watchlist(given, options):
        watched = read_watchlist(watchlist, reading.db)
        _check_room(folder, [board.name for board in watched])
        check = check_watchlist(watchlist, reading.db, strict=strict, progress=None)
        made = [_watched(*both) for both in zip(watched, check.boards, strict=True)]
    else:
        if strict:
            raise OptionError("--strict is about claims, which only a watchlist has.")
        given = given or list(shipped())
        _check_room(folder, names := board_names(given))
        reports = (gather(target, None, reading, criteria) for target in given)
        made = [_board(Entry(name, None), report, reading) for name, report in zip(names, reports, strict=True)]
    entries = [entry for entry, _ in made]
    files = {name: content for _, own in made for name, content in own.items()}
    files[INDEX] = to_html(*pages.index(entries, _now()), f"Made by {tool()}.").encode()
    warnings = replace_folder(folder, files)
    status = max(check.exit_status if check else 0, int(any(entry.error for entry in entries)))
    boards = tuple(entry.record() for entry in entries)
    return Site(str(folder), status, boards, check, tuple(warnings), pages.summary(entries))


def _watchlist(targets: Sequence[Any], options: Mapping[str, Any]) -> Path | None:
    found = [Path(t) for t in targets if isinstance(t, str | os.PathLike) and Path(t).suffix.lower() == ".toml"]
    if found and len(targets) > 1:
        raise OptionError(f"{found[0]} is a watchlist, which must be the only target. Add the other boards to it.")
    if found and (unused := changed(options, Criteria)):
        raise OptionError(f"A watchlist holds each board's options. Leave out {flag(next(iter(unused)))}.")
    return found[0] if found else None


def _check_room(folder: Path, names: Sequence[str]) -> None:
    """Before the slow work, and before a check uses up its news."""
    owners: dict[str, str] = {}
    for name in names:
        if (page := files_of(name).page) in owners:
            raise InputError(f"The boards {owners[page]!r} and {name!r} would share the page {page}. Rename one.")
        owners[page] = name
    check_folder(folder, [INDEX, *(file for name in names for file in files_of(name))])


def _watched(watched: Watched, checked: BoardCheck) -> Made:
    """A failed board's page is made again from the last snapshot that passed, so it needs no earlier folder."""
    with opened(watched.reading.db) as store:
        memory = Memory.recall(store, watched.name)
    entry = Entry(watched.name, None, error=checked.error, memory=memory)
    if snapshot := checked.snapshot or checked.since:
        reading = stored_reading(watched)
        try:
            with translated():
                report = contents_of(open_snapshot(watched.name, snapshot, reading), None, reading, watched.criteria)
                return _board(replace(entry, stale=checked.snapshot is None), report, reading)
        except StoreError:
            raise
        except AuditorError as error:
            entry = replace(entry, error=entry.error or str(error))
    return replace(entry, memory=Memory()), {entry.files.badge: pages.badge(entry)}


def _board(entry: Entry, report: Contents, reading: ReadOptions) -> Made:
    source, history = report.audit.source, None
    if source.kind == "stored":
        history = board_history(source.name, None, reading, Criteria())
        history = replace(history, snapshots=history.snapshots[: source.snapshot])
    audit = without_folders(report.audit)
    entry = replace(entry, audit=audit, taken_at=_taken(source))
    page = pages.board_page(entry, *audit_html(replace(report, audit=audit)), history)
    files = entry.files
    return entry, {
        files.page: to_html(*page, f"Made by {tool()}.").encode(),
        files.json: _written(write_json, audit),
        files.pairs: _written(write_csv, audit.csv_rows()),
        files.models: _written(write_csv, Rows(audit.every_model, ModelResult)),
        files.badge: pages.badge(entry),
    }


def _taken(source: Source) -> str | None:
    if source.kind in ("file", "dataframe"):
        return _now()
    return when_taken(source.name) if source.kind == "shipped" else source.taken_at


def _written(write: Callable[[Any, io.StringIO], None], data: object) -> bytes:
    write(data, text := io.StringIO())
    return text.getvalue().encode()


def _now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
