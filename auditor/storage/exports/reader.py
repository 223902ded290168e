"""Reading an export's manifest and sums."""

import io
import json
import lzma
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from auditor.errors import InputError
from auditor.model.board import Benchmark
from auditor.model.source import BoardEntry
from auditor.storage.exports.files import FORMAT_VERSION, MANIFEST, SUMS
from auditor_adapters.core.provenance import Scoring
from auditor_adapters.core.published import PublishedScore
from auditor_adapters.support import limits
from auditor_stats.base.arrays import Floats
from auditor_stats.paired.tally import StoredTally
from auditor_stats.paired.whole_runs import RunSums


def describe_export(path: Path, name: str) -> BoardEntry:
    with opened(path) as (_, manifest):
        benchmarks, provenance = manifest["benchmarks"], manifest["provenance"]
        return BoardEntry(
            name=name,
            kind="shipped",
            snapshot=manifest["snapshot"],
            taken_at=manifest["taken_at"],
            models=len({model for entry in benchmarks for model in entry["models"]}),
            items=sum(entry.get("votes") or sum(entry["cluster_sizes"]) for entry in benchmarks),
            benchmarks=len(benchmarks),
            partial=provenance["partial"],
            location=provenance["title"] or name,
            holds="votes" if "votes" in provenance else "items",
        )


@contextmanager
def opened(path: Path) -> Iterator[tuple[zipfile.ZipFile, dict[str, Any]]]:
    try:
        with zipfile.ZipFile(path) as archive:
            limits.DOCUMENT.check(max((member.file_size for member in archive.infolist()), default=0), str(path))
            manifest = json.loads(archive.read(MANIFEST))
            if manifest["format_version"] > FORMAT_VERSION:
                raise InputError(f"{path} was exported by a newer release. Upgrade leaderboard-auditor.")
            yield archive, manifest
    except (zipfile.BadZipFile, lzma.LZMAError, EOFError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path} is cut off or damaged ({error}). Export it again.") from error


def read_benchmark(archive: zipfile.ZipFile, number: int, entry: Mapping[str, Any], scoring: Scoring) -> Benchmark:
    if "published" in entry:
        own = zip(entry["models"], entry["published"], strict=True)
        scores = (PublishedScore(entry["name"], model, **figures) for model, figures in own)
        return Benchmark.of_published(entry["name"], scores, scoring)

    def load(name: str) -> Floats:
        content = io.BytesIO(archive.read(f"{number}/{name}.npy"))
        return np.asarray(np.load(content, allow_pickle=False), dtype=float)

    shape = len(entry["cluster_sizes"]), len(entry["models"]), len(entry["models"])
    arrays = {name: load(name) for name in SUMS}
    arrays["products"] = arrays["products"] + np.triu(arrays["products"], 1).swapaxes(1, 2)
    n, totals, squares, products = (np.moveaxis(np.broadcast_to(arrays[name], shape), 0, 2) for name in SUMS)
    close = load("close_pairs") if f"{number}/close_pairs.npy" in archive.namelist() else None
    low, high = entry["extremes"]
    return Benchmark(
        name=entry["name"],
        models=tuple(entry["models"]),
        clusters=tuple(entry["clusters"]),
        cluster_sizes=np.array(entry["cluster_sizes"]),
        extremes=(low, high),
        scoring=scoring,
        tally=StoredTally(n, totals, squares, products, entry["offset"], close),
        run_noise=load("run_noise") if entry["runs"] else None,
        whole_runs=_whole_runs(entry["whole_runs"], load("whole_runs")) if "whole_runs" in entry else {},
    )


def _whole_runs(names: Mapping[str, Sequence[str]], rows: Floats) -> dict[str, RunSums]:
    blocks = np.split(rows, np.cumsum([2 + len(runs) for runs in names.values()])[:-1])
    return {
        model: RunSums(tuple(runs), block[0], block[2:], block[1])
        for (model, runs), block in zip(names.items(), blocks, strict=True)
    }
