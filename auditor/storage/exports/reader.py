"""Reading an export's manifest and sums."""

import io
import json
import lzma
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from auditor.errors import InputError
from auditor.model.source import BoardEntry
from auditor.storage.exports.files import FORMAT_VERSION, MANIFEST, SUMS
from auditor_adapters.support import limits
from auditor_stats.base.arrays import Floats
from auditor_stats.paired.tally import StoredTally


def describe_export(path: Path, name: str) -> BoardEntry:
    with opened(path) as (_, manifest):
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


def read_arrays(archive: zipfile.ZipFile, number: int, entry: Mapping[str, Any]) -> tuple[StoredTally, Floats | None]:
    def load(name: str) -> Floats:
        content = io.BytesIO(archive.read(f"{number}/{name}.npy"))
        return np.asarray(np.load(content, allow_pickle=False), dtype=float)

    shape = len(entry["cluster_sizes"]), len(entry["models"]), len(entry["models"])
    arrays = {name: load(name) for name in SUMS}
    arrays["products"] = arrays["products"] + np.triu(arrays["products"], 1).swapaxes(1, 2)
    n, totals, squares, products = (np.moveaxis(np.broadcast_to(arrays[name], shape), 0, 2) for name in SUMS)
    close = load("close_pairs") if f"{number}/close_pairs.npy" in archive.namelist() else None
    return StoredTally(n, totals, squares, products, entry["offset"], close), load("run_noise") if entry[
        "runs"
    ] else None
