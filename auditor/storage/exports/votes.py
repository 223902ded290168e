"""The votes of an export: one table of counts, in which models are numbers."""

import io
import zipfile
from collections.abc import Mapping
from typing import Any

import numpy as np

from auditor.model.votes import Votes
from auditor_adapters.core.scores import Scores
from auditor_adapters.support.sql import literal, one_file
from auditor_stats.votes.matches import NO_CLUSTER

TABLE = "votes.csv"
COLUMNS = {"a": "integer", "b": "integer", "outcome": "double", "cluster": "bigint", "votes": "bigint"}


def as_entry(votes: Votes) -> dict[str, Any]:
    return {"name": votes.name, "models": votes.models, "votes": votes.matches.votes}


def as_table(votes: Votes) -> bytes:
    own, content = votes.matches, io.BytesIO()
    rows = np.column_stack([own.a, own.b, own.outcome, own.cluster, own.count, own.features])
    header = ",".join([*COLUMNS, *(f"trait{i}" for i in range(own.features.shape[1]))])
    np.savetxt(content, rows, "%.17g", ",", header=header, comments="")
    return content.getvalue()


def add_votes(scores: Scores, archive: zipfile.ZipFile, number: int, entry: Mapping[str, Any], traits: int) -> None:
    path, names = scores.folder / TABLE, [f"trait{i}" for i in range(traits)]
    path.write_bytes(archive.read(f"{number}/{TABLE}"))
    kinds = COLUMNS | dict.fromkeys(names, "double")
    rows = f"read_csv({one_file(path)}, auto_detect = false, header = true, columns = {kinds})"
    models = f"[{', '.join(map(literal, entry['models']))}]"
    a, b = (f"coalesce({models}[if({side} >= 0, {side} + 1, 0)], error('no such model'))" for side in "ab")
    columns = {"benchmark": literal(entry["name"]), "model": a, "rival": b}
    columns |= {"score": "outcome", "cluster": f"nullif(cluster, {NO_CLUSTER})", "votes": "votes"}
    scores.add(TABLE, rows, columns | {"traits": f"[{', '.join(names)}]"})
