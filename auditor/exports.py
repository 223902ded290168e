"""Exported snapshots: a board's tally and provenance in one small ZIP file, with no item table."""

import io
import json
import lzma
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path, PurePath
from typing import Any

import numpy as np

from auditor.arranging import choose_benchmarks
from auditor.board import Benchmark, Board, check_named, check_scoring, chosen_scoring
from auditor.errors import InputError
from auditor.options import PathLike, Reading
from auditor.results import BoardEntry, Export, Source, SourceKind
from auditor_adapters.files import replacing
from auditor_adapters.names import choose, count, listing
from auditor_adapters.provenance import Notice, Provenance
from auditor_stats.arrays import Floats
from auditor_stats.tally import StoredTally

FORMAT_VERSION = 1
MANIFEST = "leaderboard-auditor.json"
SUFFIX = ".tally"
SUMS = ("n", "totals", "squares", "products")
# Models² x clusters. Reading an export takes 32 bytes for each.
MOST_SUMS = 50_000_000
TINY_CLUSTER = 5


def shipped() -> dict[str, Path]:
    """The snapshots that come with the package: inside it in a wheel, and beside it in a checkout."""
    package = Path(__file__).parent
    folder = package / "snapshots" if (package / "snapshots").is_dir() else package.parent / "snapshots"
    return {path.stem: path for path in sorted(folder.glob(f"*{SUFFIX}"))}


def is_export(path: Path) -> bool:
    """An export starts with its manifest, so it is known under any name, and when cut off."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(30 + len(MANIFEST))[30:] == MANIFEST.encode() or path.suffix == SUFFIX


def write_export(board: Board, output: PathLike) -> Export:
    """The same board always gives the same bytes, so an unchanged export makes no change in git."""
    path = Path(output)
    if path.is_file() and path.stat().st_size and not is_export(path):
        raise InputError(f"{path} exists and is no export, so it is left as it is. Choose another name.")
    if (size := sum(len(b.models) ** 2 * len(b.cluster_sizes) for b in board.benchmarks)) > MOST_SUMS:
        raise InputError(
            f"{board.source.name} has {size:,} sums (models² x clusters), and an export holds {MOST_SUMS:,}. "
            "Narrow it with --models or --benchmark."
        )
    with replacing(path) as draft, zipfile.ZipFile(draft, "w") as archive:
        _add(archive, MANIFEST, json.dumps(_manifest(board), indent=1).encode())
        for number, benchmark in enumerate(board.benchmarks):
            for name, array in _arrays(benchmark).items():
                content = io.BytesIO()
                np.save(content, array)
                _add(archive, f"{number}/{name}.npy", content.getvalue())
    notices = (*board.notices, *_tiny_clusters(board))
    return Export(str(path), path.stat().st_size, len(board.models), board.items, notices)


def read_export(path: Path, name: str, kind: SourceKind, reading: Reading) -> Board:
    with _opened(path) as (archive, manifest):
        policy = manifest["missing"]
        if reading.group or reading.judged or reading.missing not in (None, policy):
            option = (
                "--group" if reading.group else "human labels" if reading.judged else f"--missing {reading.missing}"
            )
            raise InputError(f"{name} holds sums and no items, so it cannot take {option}. Audit its table.")
        provenance = Provenance.from_dict(manifest["provenance"])
        numbers = {entry["name"]: number for number, entry in enumerate(manifest["benchmarks"])}
        benchmarks = []
        for benchmark in choose_benchmarks(list(numbers), reading, name):
            entry = manifest["benchmarks"][numbers[benchmark]]
            scoring = chosen_scoring(benchmark, provenance.scoring[benchmark], reading)
            check_scoring(name, benchmark, scoring, entry["extremes"])
            tally, noise = _read_arrays(archive, numbers[benchmark], entry)
            low, high = entry["extremes"]
            models, clusters, sizes = tuple(entry["models"]), tuple(entry["clusters"]), entry["cluster_sizes"]
            benchmarks.append(
                Benchmark(benchmark, models, clusters, np.array(sizes), (low, high), scoring, tally, noise)
            )
        source = Source.of(provenance, name, kind, manifest["snapshot"], manifest["taken_at"])
    return _narrowed(Board(source, tuple(benchmarks), policy, provenance.notices, provenance.unread_names), reading)


def describe_export(path: Path, name: str) -> BoardEntry:
    with _opened(path) as (_, manifest):
        benchmarks, provenance = manifest["benchmarks"], manifest["provenance"]
        return BoardEntry(
            name=name,
            kind="shipped",
            snapshot=manifest["snapshot"],
            taken_at=manifest["taken_at"],
            models=len({model for entry in benchmarks for model in entry["models"]}),
            items=sum(sum(entry["cluster_sizes"]) for entry in benchmarks),
            benchmarks=len(benchmarks),
            partial=provenance["partial"],
            location=provenance["title"] or name,
        )


@contextmanager
def _opened(path: Path) -> Iterator[tuple[zipfile.ZipFile, dict[str, Any]]]:
    try:
        with zipfile.ZipFile(path) as archive:
            manifest = json.loads(archive.read(MANIFEST))
            if manifest["format_version"] > FORMAT_VERSION:
                raise InputError(f"{path} was exported by a newer release. Upgrade leaderboard-auditor.")
            yield archive, manifest
    except (zipfile.BadZipFile, lzma.LZMAError, EOFError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path} is cut off or damaged ({error}). Export it again.") from error


def _manifest(board: Board) -> dict[str, Any]:
    source = board.source
    # An export is for sharing, so it does not say where on the disk its files lay.
    origins = (replace(o, file=PurePath(o.file).name) if PurePath(o.file).is_absolute() else o for o in source.origins)
    scoring = {benchmark.name: benchmark.scoring for benchmark in board.benchmarks}
    provenance = Provenance(
        source.adapter,
        source.title,
        source.credit,
        tuple(origins),
        scoring,
        board.notices,
        source.partial,
        checks=source.checks,
    )
    return {
        "format_version": FORMAT_VERSION,
        "snapshot": source.snapshot,
        "taken_at": source.taken_at,
        "missing": board.missing,
        "provenance": provenance.to_dict(),
        "benchmarks": [
            {
                "name": benchmark.name,
                "models": benchmark.models,
                "clusters": benchmark.clusters,
                "cluster_sizes": benchmark.cluster_sizes.tolist(),
                "extremes": benchmark.extremes,
                "offset": benchmark.tally.offset,
                "runs": benchmark.run_noise is not None,
            }
            for benchmark in board.benchmarks
        ],
    }


def _arrays(benchmark: Benchmark) -> dict[str, Any]:
    """The sums as [cluster, a, b], less what can be inferred, each in the smallest type that holds it."""
    tally = StoredTally.of(benchmark.tally)
    arrays = {name: np.moveaxis(getattr(tally, name), 2, 0) for name in SUMS}
    arrays["products"] = np.triu(arrays["products"])
    for name, array in arrays.items():
        # Where no model lacks an item, a's sums are the same beside every b.
        if name != "products" and (array == array[:, :, :1]).all():
            array = array[:, :, :1]
        if ((array >= 0) & (array < 2**32) & (array == np.rint(array))).all():
            array = array.astype(np.min_scalar_type(int(array.max())))
        arrays[name] = np.ascontiguousarray(array)
    return arrays if benchmark.run_noise is None else arrays | {"run_noise": benchmark.run_noise}


def _read_arrays(archive: zipfile.ZipFile, number: int, entry: Mapping[str, Any]) -> tuple[StoredTally, Floats | None]:
    def load(name: str) -> Floats:
        content = io.BytesIO(archive.read(f"{number}/{name}.npy"))
        return np.asarray(np.load(content, allow_pickle=False), dtype=float)

    shape = len(entry["cluster_sizes"]), len(entry["models"]), len(entry["models"])
    arrays = {name: load(name) for name in SUMS}
    arrays["products"] = arrays["products"] + np.triu(arrays["products"], 1).swapaxes(1, 2)
    n, totals, squares, products = (np.moveaxis(np.broadcast_to(arrays[name], shape), 0, 2) for name in SUMS)
    return StoredTally(n, totals, squares, products, entry["offset"]), load("run_noise") if entry["runs"] else None


def _add(archive: zipfile.ZipFile, name: str, content: bytes) -> None:
    archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_LZMA)


def _narrowed(board: Board, reading: Reading) -> Board:
    """Apply --rename and --models, which need no items."""
    if not reading.rename and not reading.models:
        return board
    check_named("--rename", list(reading.rename), board.models, "model")
    renamed = {model: reading.rename.get(model, model) for model in board.models}
    if len(set(renamed.values())) < len(renamed):
        raise InputError(f"--rename would give two models of {board.source.name} one name. Choose another.")
    chosen = set(choose(sorted(renamed.values()), reading.models, "model", board.source.name))
    if board.missing == "common" and len(chosen) < len(renamed):
        raise InputError(f"{board.source.name} holds the items common to all its models, so it cannot take --models.")
    benchmarks = []
    for benchmark in board.benchmarks:
        kept = sorted((renamed[m], i) for i, m in enumerate(benchmark.models) if renamed[m] in chosen)
        if kept and isinstance(benchmark.tally, StoredTally):
            models, rows = tuple(name for name, _ in kept), np.array([i for _, i in kept])
            noise = None if benchmark.run_noise is None else benchmark.run_noise[rows]
            benchmarks.append(replace(benchmark, models=models, tally=benchmark.tally.select(rows), run_noise=noise))
    unread = tuple(reading.rename.get(model, model) for model in board.unread)
    return replace(board, benchmarks=tuple(benchmarks), unread=unread)


def _tiny_clusters(board: Board) -> list[Notice]:
    tiny = [
        name or "the whole table"
        for benchmark in board.benchmarks
        for name, size in zip(benchmark.clusters or [benchmark.name], benchmark.cluster_sizes, strict=True)
        if size < TINY_CLUSTER
    ]
    message = (
        f"{count(len(tiny), 'cluster has', 'clusters have')} under {TINY_CLUSTER} items ({listing(tiny, 4)}). "
        "Sums over so few can give away the item scores, so share the file only if those may be public."
    )
    return [Notice("tiny_clusters", message)] if tiny else []
