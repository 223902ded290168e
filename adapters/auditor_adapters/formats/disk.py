"""Files and folders on disk, recognised from their content."""

import re
from collections.abc import Sequence
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, cast

from auditor_adapters.containers import parquet
from auditor_adapters.core.provenance import Notice, Provenance
from auditor_adapters.core.scores import Scores
from auditor_adapters.core.source import File, LocalFile, Plan, Request, base_name
from auditor_adapters.support.errors import ContentError, SourceError
from auditor_adapters.support.names import listing
from auditor_adapters.table import filetypes
from auditor_adapters.table.piped import PipedFile
from auditor_adapters.table.reader import plan_tables

if TYPE_CHECKING:
    from auditor_adapters.runs.run import FoundRuns

FORMATS = ("lm_eval", "lighteval", "inspect_logs", "eee", "livebench", "matharena", "mmlu_pro", "swe_bench")
ARCHIVES = (".zip", ".eval")
OTHER_FORMATS = (".txt", ".out", ".xls", ".xlsb", ".ods", ".feather", ".arrow", ".pkl", ".pickle", ".npy", ".npz")
LFS_POINTER, LARGEST_POINTER = b"version https://git-lfs", 1024
HEAD = 1 << 18
KEY = re.compile(rb'[{,]\s*"([^"\\]{1,80})"\s*:')


class Format(Protocol):
    NAME: str

    def recognises(self, file: File, keys: set[str]) -> bool:
        """`keys` are the JSON keys near the file's start, or its columns, or its archive's members and their keys."""

    def find_runs(self, files: Sequence[File], request: Request) -> "FoundRuns": ...


def plan(paths: Sequence[Path], request: Request) -> Plan:
    """A harness's files where there are any, and otherwise score tables."""
    listed = {path.resolve(): path for given in paths for path in (_below(given) if given.is_dir() else [given])}
    files = [LocalFile(path) for path in sorted(listed.values())]
    if not files:
        raise SourceError(
            f"The folder {listing(map(str, paths))} holds no score table and no harness's output. "
            f"Tables end in {filetypes.ENDINGS}."
        )
    files = _without_excluded(files, request)
    _refuse_pointers(files)
    recognised: dict[Format, list[File]] = {}
    unknown: list[File] = []
    for file in files:
        # Naming a table's columns says that it is one.
        kind = None if request.columns.keys() & {"model", "item", "score"} else _format_of(file, alone=len(files) == 1)
        (unknown if kind is None else recognised.setdefault(kind, [])).append(file)
    if not recognised:
        return _noting_other_formats(plan_tables(files, request), paths)
    for file in files:
        if file in unknown and file.path in paths:
            raise SourceError(f"{file.name} is no harness's output, but other files given are. Audit it alone.")
    if extra := [name for role, name in request.columns.items() if role != "cluster"]:
        raise SourceError(f"A harness's output has no column {extra[0]!r}. Only a score table has columns to name.")
    from auditor_adapters.runs.assembly import plan_of
    from auditor_adapters.runs.run import FoundRuns

    message = f"Not read, since they are no harness's results: {listing((file.name for file in unknown), 3)}."
    notices = (Notice("unknown_files", message),) if unknown else ()
    about = Provenance(listing(sorted(kind.NAME for kind in recognised)), notices=notices)

    def find() -> FoundRuns:
        return FoundRuns.joined([kind.find_runs(own, request) for kind, own in recognised.items()])

    known = [file for own in recognised.values() for file in own]
    return plan_of(known, find, request, about, where=listing(map(str, paths), 2))


def plan_piped(paths: Sequence[Path], request: Request) -> Plan:
    """Standard input, with any other tables."""
    others = [LocalFile(file) for path in paths for file in (sorted(_below(path)) if path.is_dir() else [path])]
    return Plan(others, lambda scores: plan_tables([PipedFile.into(scores.folder), *others], request).read(scores))


def _noting_other_formats(tables: Plan, paths: Sequence[Path]) -> Plan:
    others = sorted(str(path) for given in paths for path in _visible(given) if path.suffix.lower() in OTHER_FORMATS)
    if not others:
        return tables
    message = f"Not read, for their format: {listing(others)}. If they hold scores, save them as {filetypes.ENDINGS}."

    def read(scores: Scores) -> Provenance:
        provenance = tables.read(scores)
        return replace(provenance, notices=(*provenance.notices, Notice("unknown_files", message)))

    return replace(tables, read=read)


def _without_excluded(files: Sequence[LocalFile], request: Request) -> list[LocalFile]:
    """A pattern such as 'old*' may fit a file's own name, or its path as it is shown."""
    if len(files) < 2:
        return list(files)
    excluded = request.exclude.among((file.name for file in files), "file")
    excluded |= request.exclude.among((base_name(file) for file in files if file.name not in excluded), "file")
    if not (kept := [file for file in files if not excluded & {file.name, base_name(file)}]):
        raise SourceError("--exclude leaves no file. Narrow it.")
    return kept


def _refuse_pointers(files: Sequence[LocalFile]) -> None:
    pointers = [f.name for f in files if f.size < LARGEST_POINTER and f.path.read_bytes().startswith(LFS_POINTER)]
    if pointers:
        what = "is a Git LFS pointer" if len(pointers) == 1 else "are Git LFS pointers"
        raise SourceError(f"{listing(pointers, 3)} {what}, and not the data. Run `git lfs pull` in that repository.")


def _below(folder: Path) -> list[Path]:
    """The files that could hold scores. Plain text is read only where it is named."""
    readable = (path for path in _visible(folder) if filetypes.is_table(path) or path.suffix in ARCHIVES)
    return [path for path in readable if filetypes.suffix(path) != ".txt"]


def _visible(folder: Path) -> list[Path]:
    """Without hidden files, and Excel's lock files."""
    return [
        path
        for path in folder.rglob("*")
        if path.is_file()
        and not any(part.startswith((".", "~$", "__MACOSX")) for part in path.relative_to(folder).parts)
    ]


def _format_of(file: LocalFile, *, alone: bool) -> Format | None:
    if filetypes.suffix(file.path) in (*filetypes.DELIMITED, *filetypes.WORKBOOK):
        return None
    try:
        keys = _keys(file)
    except ContentError as error:
        from auditor_adapters.runs.faults import without_file

        raise error if alone else without_file(file, error) from None
    kinds = (cast(Format, import_module(f"auditor_adapters.formats.{name}")) for name in FORMATS)
    return next((kind for kind in kinds if kind.recognises(file, keys)), None)


def _keys(file: LocalFile) -> set[str]:
    """Only the start is searched, so that a huge file is cheap to recognise and a cut-off one still is."""
    with file.path.open("rb") as stream:
        head = stream.read(HEAD)
    if head.startswith(b"PAR1"):
        return set(parquet.columns(file))
    members = []
    if head.startswith(b"PK\x03\x04") or file.path.suffix in ARCHIVES:
        from auditor_adapters.containers import archives

        with archives.opened(file) as archive:
            members, head = archive.namelist(), b""
            for member in archives.json_members(archive)[:1]:
                with archive.open(member) as content:
                    head = content.read(HEAD)
    return {key.decode(errors="replace") for key in KEY.findall(head)} | set(members)
