"""Writing a board as an export."""

import io
import json
import zipfile
from dataclasses import replace
from pathlib import Path, PurePath
from typing import Any

import numpy as np

from auditor.errors import InputError
from auditor.model.board import Benchmark, Board
from auditor.storage.exports import votes
from auditor.storage.exports.files import FORMAT_VERSION, MANIFEST, SUMS, is_export
from auditor_adapters.core.provenance import Provenance
from auditor_adapters.support import limits
from auditor_adapters.support.files import replacing
from auditor_stats.paired.tally import StoredTally


def write_export(board: Board, path: Path) -> None:
    """The same board always gives the same bytes, so an unchanged export makes no change in git."""
    if path.is_file() and path.stat().st_size and not is_export(path):
        raise InputError(f"{path} exists and is no export, so it is left as it is. Choose another name.")
    summed = () if board.published else board.benchmarks
    limits.SUMS.check(sum(len(b.models) ** 2 * len(b.cluster_sizes) for b in summed), board.source.name)
    with replacing(path) as draft, zipfile.ZipFile(draft, "w") as archive:
        _add(archive, MANIFEST, json.dumps(_manifest(board), indent=1).encode())
        for number, benchmark in enumerate(summed):
            for name, array in _arrays(benchmark).items():
                content = io.BytesIO()
                np.save(content, array)
                _add(archive, f"{number}/{name}.npy", content.getvalue())
        for number, own in enumerate(board.votes):
            _add(archive, f"{number}/{votes.TABLE}", votes.as_table(own))


def _manifest(board: Board) -> dict[str, Any]:
    source = board.source
    # An export is for sharing, so it does not say where on the disk its files lay.
    origins = (replace(o, file=PurePath(o.file).name) if PurePath(o.file).is_absolute() else o for o in source.origins)
    provenance = Provenance(
        source.adapter,
        source.title,
        source.credit,
        tuple(origins),
        board.scoring,
        board.notices,
        source.partial,
        checks=source.checks,
        published=board.published,
        votes=board.votes[0].voting if board.votes else None,
    )
    is_later = board.published or board.votes or any(rules.metric for rules in board.scoring.values())
    return {
        "format_version": FORMAT_VERSION if is_later else 1,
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
                **({"whole_runs": _run_names(benchmark)} if benchmark.whole_runs else {}),
                **({"published": _published(benchmark)} if benchmark.published else {}),
            }
            for benchmark in board.benchmarks
        ]
        + [votes.as_entry(own) for own in board.votes],
    }


def _published(benchmark: Benchmark) -> list[dict[str, Any]]:
    return [dict(zip(row._fields[2:], row[2:], strict=True)) for row in benchmark.published]


def _run_names(benchmark: Benchmark) -> dict[str, tuple[str, ...]]:
    return {model: runs.names for model, runs in benchmark.whole_runs.items()}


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
    if tally.close_pairs is not None:
        arrays["close_pairs"] = tally.close_pairs
    if runs := benchmark.whole_runs.values():
        arrays["whole_runs"] = np.vstack([rows for own in runs for rows in (own.n, own.within, own.totals)])
    return arrays if benchmark.run_noise is None else arrays | {"run_noise": benchmark.run_noise}


def _add(archive: zipfile.ZipFile, name: str, content: bytes) -> None:
    archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_LZMA)
