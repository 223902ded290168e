"""The plan for files and folders on disk: each file goes to the format that claims it, or to the table reader."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from auditor_adapters.core.exclusion import without_file
from auditor_adapters.core.provenance import Notice, Provenance
from auditor_adapters.core.scores import Scores
from auditor_adapters.core.source import File, LocalFile, Plan, Request
from auditor_adapters.formats.recognition import ARCHIVES, Format, Recogniser, installed_formats
from auditor_adapters.support.errors import ContentError, SourceError
from auditor_adapters.support.names import listing
from auditor_adapters.table import filetypes, text_files
from auditor_adapters.table.piped import PipedFile
from auditor_adapters.table.reader import plan_tables

UNREAD_ENDINGS = (".txt", ".out", ".xls", ".xlsb", ".ods", ".feather", ".arrow", ".pkl", ".pickle", ".npy", ".npz")
LFS_POINTER, LARGEST_POINTER = b"version https://git-lfs", 1024


def plan(paths: Sequence[Path], request: Request) -> Plan:
    """The files of installed formats where there are any, and otherwise score tables."""
    if text_files.are_text_files(paths, request):
        return text_files.plan_text_files(list(_listed(paths)), request)
    # Naming a table's columns says that it is one.
    recogniser = Recogniser([] if request.columns.keys() & {"model", "item", "score"} else installed_formats())
    with recogniser.blaming_failures():
        planned, passed_over = _plan(paths, request, recogniser)
    notices = tuple(recogniser.notices())
    message = (
        f"Not read, for their format: {listing(passed_over)}. If they hold scores, save them as {filetypes.ENDINGS}."
    )
    unread = [Notice("unknown_files", message)] if passed_over else []

    def read(scores: Scores) -> Provenance:
        with recogniser.blaming_failures():
            provenance = planned.read(scores)
        # Repeated rows are what a layout usually gives when it is taken for a table, and they are refused later.
        if advise := scores.advise_on_repeat:
            scores.advise_on_repeat = lambda *files: " ".join((*recogniser.failures.values(), advise(*files)))
        return replace(provenance, notices=(*notices, *provenance.notices, *unread))

    return replace(planned, read=read, notices=notices)


def plan_piped(paths: Sequence[Path], request: Request) -> Plan:
    """Standard input, with any other tables."""
    others = [LocalFile(path) for path in _listed(paths) if path in paths or _may_hold_scores(path)]
    return Plan(others, lambda scores: plan_tables([PipedFile.into(scores.folder), *others], request).read(scores))


def _plan(paths: Sequence[Path], request: Request, recogniser: Recogniser) -> tuple[Plan, list[str]]:
    """Also the files beside the tables that could hold scores in a form that is not read."""
    listed = list(_listed(paths))
    readable = {path for path in listed if _may_hold_scores(path)}.union(paths)
    asked = {path for path in listed if any(kind.names_ending_of(path) for kind in recogniser.formats)}
    distinct = {path.resolve(): path for path in listed if path in readable or path in asked}
    files = _without_excluded([LocalFile(path) for path in sorted(distinct.values())], request)
    _refuse_pointers(files)
    recognised: dict[Format, list[File]] = {}
    unknown: list[LocalFile] = []
    for file in files:
        try:
            kind = recogniser.format_of(file)
        except ContentError as error:
            raise error if len(files) == 1 else without_file(file.name, error) from None
        (unknown if kind is None else recognised.setdefault(kind, [])).append(file)
    if not recognised:
        if not (tables := [file for file in files if file.path in readable]):
            raise SourceError(
                f"The folder {listing(map(str, paths))} holds no score table and no harness's output. "
                f"Tables end in {filetypes.ENDINGS}."
            )
        others = {path for path in listed if path.suffix.lower() in UNREAD_ENDINGS} | {file.path for file in files}
        return plan_tables(tables, request), sorted(map(str, others - readable))
    companions = _gather(recognised, unknown)
    if named := [file.name for file in unknown if file.path in paths]:
        raise SourceError(f"{named[0]} is no harness's output, but other files given are. Audit it alone.")
    extra = [name for role, name in request.columns.items() if role != "cluster" and name not in request.texts]
    if extra := [*extra, *request.references, *filter(None, [request.per])]:
        raise SourceError(f"A harness's output has no column {extra[0]!r}. Only a score table has columns to name.")
    # Not at the top, since a score table needs nothing of `runs`.
    from auditor_adapters.formats.readers import plan_runs

    return plan_runs(recognised, companions, unknown, request, listing(map(str, paths), 2)), []


def _gather(recognised: dict[Format, list[File]], unknown: list[LocalFile]) -> dict[Format, list[File]]:
    """Take out each format's companions, and give it the files that have its names but are too damaged to tell."""
    companions: dict[Format, list[File]] = {}
    for kind, own in recognised.items():
        if own and kind.is_built_in and hasattr(kind.module, "companions"):
            lists: list[list[Any]] = [unknown, *(files for other, files in recognised.items() if other != kind)]
            companions[kind] = kind.module.companions(own, [file for files in lists for file in files])
            taken = set(companions[kind])
            for files in lists:
                files[:] = [file for file in files if file not in taken]
        if own and kind.is_built_in and hasattr(kind.module, "FILE_NAME"):
            own += [file for file in unknown if kind.module.FILE_NAME.fullmatch(file.path.name)]
            unknown[:] = [file for file in unknown if not kind.module.FILE_NAME.fullmatch(file.path.name)]
    for kind in [kind for kind, own in recognised.items() if not own]:
        del recognised[kind]
    return companions


def _without_excluded(files: Sequence[LocalFile], request: Request) -> list[LocalFile]:
    excluded = request.exclude.files_among([file.name for file in files]) if len(files) > 1 else ()
    if not (kept := [file for file in files if file.name not in excluded]) and excluded:
        raise SourceError("--exclude leaves no file. Narrow it.")
    return kept


def _refuse_pointers(files: Sequence[LocalFile]) -> None:
    pointers = [f.name for f in files if f.size < LARGEST_POINTER and f.path.read_bytes().startswith(LFS_POINTER)]
    if pointers:
        what = "is a Git LFS pointer" if len(pointers) == 1 else "are Git LFS pointers"
        raise SourceError(f"{listing(pointers, 3)} {what}, and not the data. Run `git lfs pull` in that repository.")


def _may_hold_scores(path: Path) -> bool:
    """Plain text is read only where it is named."""
    return (filetypes.is_table(path) or path.suffix in ARCHIVES) and filetypes.suffix(path) != ".txt"


def _listed(paths: Sequence[Path]) -> Iterator[Path]:
    """The files that are named, and those in the folders but for hidden ones and Excel's lock files."""
    for given in paths:
        if not given.is_dir():
            yield given
        for path in sorted(given.rglob("*")):
            hidden = any(part.startswith((".", "~$", "__MACOSX")) for part in path.relative_to(given).parts)
            if path.is_file() and not hidden:
                yield path
