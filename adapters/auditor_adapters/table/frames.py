"""A pandas DataFrame as cells."""

import json
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from auditor_adapters.core.scores import Scores
from auditor_adapters.support.names import plain
from auditor_adapters.table.cells import Cells, EmptyTableError
from auditor_adapters.table.headers import usual_names
from auditor_adapters.table.in_memory import HeldTable

if TYPE_CHECKING:
    import pandas as pd


def open_frame(scores: Scores, table: HeldTable, called: str, named: Mapping[str, str]) -> Cells:
    """An index counts as columns if it has a name, or holds text."""
    frame = table.frame
    if frame.empty:
        raise EmptyTableError(called)
    # A pivot has the name of its values above the models' names.
    while frame.columns.nlevels > 1 and frame.columns.get_level_values(0).nunique() == 1:
        frame = frame.droplevel(0, axis=1)
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    elif frame.index.nlevels == 1 and frame.index.dtype.kind == "O" and frame.index.name is None:
        frame = frame.rename_axis(index="").reset_index(allow_duplicates=True)
    header = [str(name).strip() for name in frame.columns]
    wanted = {*usual_names("score"), *(plain(part) for name in named.values() for part in (name, name.split(".")[0]))}
    # DuckDB would rename columns that differ only in case, and guess one type for a column of mixed objects.
    taken = frame.set_axis([f"column{i}" for i in range(len(header))], axis=1)
    texts = {
        name: _as_text(taken[name], wanted=plain(own) in wanted)
        for name, own, kind in zip(taken.columns, header, taken.dtypes, strict=True)
        if kind.kind not in "biuf"
    }
    scores.connection.register("frame", taken.assign(**texts))
    return replace(Cells.typed(scores, "frame"), header=header, notices=table.notices)


def _as_text(column: "pd.Series[Any]", *, wanted: bool) -> "pd.Series[Any]":
    """Lists and objects, such as tokens, are slow to write out, so that is done only where they are asked for."""
    first = next(iter(column.head(100).dropna()), "")
    if isinstance(first, str | bytes) or not hasattr(first, "__len__"):
        return column.astype("string")

    def written(cell: Any) -> str:
        return json.dumps(cell, default=lambda value: value.tolist() if hasattr(value, "tolist") else str(value))

    return column.map(written if wanted else lambda cell: "[...]", na_action="ignore").astype("string")
