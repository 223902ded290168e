"""Reading score tables into `Scores`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from auditor_adapters.errors import SourceError
from auditor_adapters.names import listing
from auditor_adapters.provenance import Notice, Origin, Provenance, Scoring
from auditor_adapters.scores import Scores
from auditor_adapters.source import File, Plan, Request, Saved
from auditor_adapters.table import formats
from auditor_adapters.table.cells import Cells, empty_error
from auditor_adapters.table.layout import CLUSTER_NOUNS, find_layout, names_a_role, plain
from auditor_adapters.table.rows import Table

if TYPE_CHECKING:
    import pandas as pd

FRAME = "the DataFrame"
# As --benchmark-column, this takes each file's name for its benchmark.
FILE_NAME = "filename"


def plan_tables(files: Sequence[File], request: Request) -> Plan:
    _refuse_harness_options(request)
    return Plan(files, lambda scores: _read_files(files, request.columns, request.saved, scores))


def plan_frame(frame: "pd.DataFrame", request: Request) -> Plan:
    _refuse_harness_options(request)
    return Plan((), lambda scores: _read_frame(frame, request.columns, scores))


def _refuse_harness_options(request: Request) -> None:
    given = {"metric": request.metrics, "filter": request.filters, "match": request.match, "items": request.items}
    if unused := [f"--{option}" for option, value in given.items() if value]:
        raise SourceError(f"A score table takes no {listing(unused)}. Choose its score with --score-column.")


def _read_files(files: Sequence[File], named: Mapping[str, str], saved: Saved, scores: Scores) -> Provenance:
    by_file = named.get("benchmark") == FILE_NAME
    named = {**named, "benchmark": "none"} if by_file else named
    origins, notices = [], []
    for file in files:
        with formats.reading(file.name), scores.working(f"Reading {file.name}"):
            cells = formats.open_file(scores, file, saved, lambda row: names_a_role(row, named))
            layout = find_layout(file.name, cells.header, named, one_of_many=len(files) > 1)
            given = {"benchmark": _stem(file)} if by_file else {}
            if "model" not in (*layout.roles, layout.wide):
                given["model"] = _model_name(file, files, stems_are_benchmarks=by_file)
            table = Table(file.name, cells, layout, given)
            notices += table.add_to(scores, in_place=len(files) == 1)
            origins.append(Origin(file.name, file.revision, table.mapping()))
    if lacking := [origin.file for origin in origins if "benchmark" not in origin.columns]:
        if len(lacking) < len(origins):
            raise SourceError(
                f"There is no benchmark column in {listing(lacking)}, though other files have one. Add it."
            )
        if len(files) > 1 and scores.fetch("select 1 from scores group by model, run having min(file) < max(file)"):
            message = (
                f"A model's items from several files are pooled as one benchmark. If each file is a benchmark, add "
                f"--benchmark-column {FILE_NAME}."
            )
            notices.append(Notice("pooled_files", message))
    return _provenance(origins, notices, scores)


def _read_frame(frame: "pd.DataFrame", named: Mapping[str, str], scores: Scores) -> Provenance:
    """A named index counts as columns."""
    if frame.empty:
        raise empty_error(FRAME)
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    header = [str(name).strip() for name in frame.columns]
    layout = find_layout(FRAME, header, named, one_of_many=False)
    used = sorted({*layout.roles.values(), *layout.spread, *layout.facts})
    # DuckDB would rename columns that differ only in case, and guess one type for a column of mixed objects.
    taken = frame.iloc[:, used].set_axis([f"column{i}" for i in used], axis=1)
    taken = taken.astype({name: "string" for name, kind in taken.dtypes.items() if kind.kind not in "biuf"})
    with formats.reading(FRAME):
        scores.connection.register("frame", taken)
        typed = Cells.typed(scores, "frame")
        types, places = dict(zip(used, typed.types, strict=True)), range(len(header))
        cells = Cells("frame", header, [f"column{i}" for i in places], [types.get(i, "") for i in places], typed.size)
        table = Table(FRAME, cells, layout, {})
        notices = table.add_to(scores, in_place=True)
    return _provenance([Origin(FRAME, None, table.mapping())], notices, scores)


def _stem(file: File) -> str:
    return Path(file.name.removesuffix(".gz")).stem


def _model_name(file: File, files: Sequence[File], *, stems_are_benchmarks: bool) -> str:
    """Name a model after its file or, where all files have one name, after the folders that tell them apart."""
    stems = {_stem(other) for other in files}
    if len(stems) == len(files) and not stems_are_benchmarks:
        return _stem(file)
    if len(stems) > 1 and not stems_are_benchmarks:
        raise SourceError(
            f"{file.name} has no model column, and both the folders and the names of the files vary. If folders are "
            f"models and files are benchmarks, add --benchmark-column {FILE_NAME}. Otherwise add a model column."
        )
    folders = {other: Path(other.name).absolute().parent.parts for other in files}
    shared = set.intersection(*map(set, folders.values()))
    return "/".join(part for part in folders[file] if part not in shared) or folders[file][-1]


def _provenance(origins: Sequence[Origin], notices: Sequence[Notice], scores: Scores) -> Provenance:
    noun = CLUSTER_NOUNS.get(plain(origins[0].columns.get("cluster", "")), "clusters")
    scoring = {name: Scoring(cluster_noun=noun) for name in scores.distinct("benchmark")}
    return Provenance("table", origins=tuple(origins), scoring=scoring, notices=tuple(dict.fromkeys(notices)))
