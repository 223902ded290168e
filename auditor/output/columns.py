"""From arrays of figures to the rows of a result."""

from collections.abc import Mapping
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from auditor.output.result import Batch, field_types

# Keyed by the fields of a result. A yes or no is 1 or 0, so that NaN can say "does not apply".
Columns = dict[str, NDArray[Any]]
Row = TypeVar("Row")


def as_batch(row_type: type, columns: Columns, constant: Mapping[str, Any]) -> Batch:
    """Python's own values for each field of a result. One in neither `columns` nor `constant` is None."""
    if unknown := {*columns, *constant} - field_types(row_type).keys():
        raise KeyError(f"{row_type.__name__} has no field {sorted(unknown)}.")
    size = len(next(iter(columns.values())))
    return {
        name: _cells(columns[name], kind) if name in columns else [constant.get(name)] * size
        for name, kind in field_types(row_type).items()
    }


def rows_of(row_type: type[Row], columns: Columns, constant: Mapping[str, Any]) -> list[Row]:
    return list(map(row_type, *as_batch(row_type, columns, constant).values()))


def _cells(column: NDArray[Any], kind: type) -> list[Any]:
    if kind is str:
        return list(column.tolist())
    known = np.isfinite(column)
    # Adding zero turns −0.0 into 0.0.
    values = np.where(known, column, 0) + 0.0
    # A tiny gap can need more items than 64 bits count.
    huge = kind is int and values.max(initial=0) >= 2.0**63
    cells = np.array(list(map(int, values)), dtype=object) if huge else values.astype(kind).astype(object)
    cells[~known] = None
    return list(cells.tolist())
