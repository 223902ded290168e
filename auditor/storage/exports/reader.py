"""Reading an export as a board, with the options that need no items."""

import io
import json
import lzma
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from auditor.errors import InputError
from auditor.loading.selection import choose_benchmarks
from auditor.model.board import Benchmark, Board, check_named, check_scoring, chosen_scoring
from auditor.model.source import Source, SourceKind
from auditor.options.read import ReadOptions
from auditor.storage.entries import BoardEntry
from auditor.storage.exports.files import FORMAT_VERSION, MANIFEST, SUMS
from auditor_adapters.core.provenance import Provenance
from auditor_adapters.support import limits
from auditor_adapters.support.names import choose
from auditor_stats.base.arrays import Floats
from auditor_stats.paired.tally import StoredTally


def read_export(path: Path, name: str, kind: SourceKind, reading: ReadOptions) -> Board:
    with _opened(path) as (archive, manifest):
        policy = manifest["missing"]
        needs_items = {
            "--group": reading.group,
            "human labels": reading.judged,
            "--value": reading.value.codes,
            f"--missing {reading.missing}": reading.missing not in (None, policy),
        }
        if option := next((option for option, given in needs_items.items() if given), None):
            raise InputError(f"{name} holds sums and no items, so it cannot take {option}. Audit its table.")
        provenance = Provenance.from_dict(manifest["provenance"])
        numbers = {entry["name"]: number for number, entry in enumerate(manifest["benchmarks"])}
        chosen, benchmarks = choose_benchmarks(list(numbers), reading, name), []
        excluded = reading.exclude.among(filter(None, numbers), "benchmark")
        chosen = [benchmark for benchmark in chosen if benchmark not in excluded]
        entries = (entry for entry in manifest["benchmarks"] if entry["name"] in chosen)
        limits.SUMS.check(sum(len(entry["models"]) ** 2 * len(entry["cluster_sizes"]) for entry in entries), name)
        for benchmark in chosen:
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
            limits.DOCUMENT.check(max((member.file_size for member in archive.infolist()), default=0), str(path))
            manifest = json.loads(archive.read(MANIFEST))
            if manifest["format_version"] > FORMAT_VERSION:
                raise InputError(f"{path} was exported by a newer release. Upgrade leaderboard-auditor.")
            yield archive, manifest
    except (zipfile.BadZipFile, lzma.LZMAError, EOFError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path} is cut off or damaged ({error}). Export it again.") from error


def _read_arrays(archive: zipfile.ZipFile, number: int, entry: Mapping[str, Any]) -> tuple[StoredTally, Floats | None]:
    def load(name: str) -> Floats:
        content = io.BytesIO(archive.read(f"{number}/{name}.npy"))
        return np.asarray(np.load(content, allow_pickle=False), dtype=float)

    shape = len(entry["cluster_sizes"]), len(entry["models"]), len(entry["models"])
    arrays = {name: load(name) for name in SUMS}
    arrays["products"] = arrays["products"] + np.triu(arrays["products"], 1).swapaxes(1, 2)
    n, totals, squares, products = (np.moveaxis(np.broadcast_to(arrays[name], shape), 0, 2) for name in SUMS)
    return StoredTally(n, totals, squares, products, entry["offset"]), load("run_noise") if entry["runs"] else None


def _narrowed(board: Board, reading: ReadOptions) -> Board:
    """Apply --rename, --models and --exclude, which need no items."""
    if not reading.rename and not reading.models and not reading.exclude:
        return board
    check_named("--rename", list(reading.rename), board.models, "model")
    renamed = {model: reading.rename.get(model, model) for model in board.models}
    if len(set(renamed.values())) < len(renamed):
        raise InputError(f"--rename would give two models of {board.source.name} one name. Choose another.")
    chosen = set(choose(sorted(renamed.values()), reading.models, "model", board.source.name))
    chosen -= reading.exclude.among(renamed.values(), "model")
    notices = (*board.notices, *reading.exclude.report(board.source.name))
    if not chosen:
        raise InputError(f"--exclude leaves nothing of {board.source.name}. Narrow it.")
    if board.missing == "common" and len(chosen) < len(renamed):
        flag = "--models" if reading.models else "--exclude"
        raise InputError(f"{board.source.name} holds the items common to all its models, so it cannot take {flag}.")
    benchmarks = []
    for benchmark in board.benchmarks:
        kept = sorted((renamed[m], i) for i, m in enumerate(benchmark.models) if renamed[m] in chosen)
        if kept and isinstance(benchmark.tally, StoredTally):
            models, rows = tuple(name for name, _ in kept), np.array([i for _, i in kept])
            noise = None if benchmark.run_noise is None else benchmark.run_noise[rows]
            benchmarks.append(replace(benchmark, models=models, tally=benchmark.tally.select(rows), run_noise=noise))
    unread = tuple(reading.rename.get(model, model) for model in board.unread)
    checks = tuple(replace(check, model=renamed.get(check.model, check.model)) for check in board.source.checks)
    source = replace(board.source, checks=checks)
    return replace(board, source=source, benchmarks=tuple(benchmarks), unread=unread, notices=notices)
