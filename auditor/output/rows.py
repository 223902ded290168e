"""Any result's fields as plain data, as columns and as a DataFrame."""

from collections.abc import Mapping, Sequence
from dataclasses import fields, is_dataclass
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple, get_args, get_type_hints

from auditor_adapters.core.provenance import Notice

if TYPE_CHECKING:
    import pandas as pd

# Rows of a result as columns: a list of values for each field, in the fields' order.
Batch = dict[str, list[Any]]


class Rows(NamedTuple):
    """The flat records of a result, as its CSV has them. CSV has no room for `warnings`, which go beside it."""

    records: Sequence[object]
    row_type: type
    warnings: Sequence[Notice] = ()


def as_data(value: Any) -> Any:
    """Dataclasses as dicts and tuples as lists, all the way down. A field that is not in the repr is for drawing."""
    if value is None or isinstance(value, str | int | float):
        return value
    if is_dataclass(value):
        return {name: as_data(getattr(value, name)) for name, about in value.__dataclass_fields__.items() if about.repr}
    if isinstance(value, Mapping):
        return {key: as_data(entry) for key, entry in value.items()}
    return [as_data(entry) for entry in value]


@cache
def field_types(row_type: type) -> dict[str, type]:
    """Whether each field of a flat result is a bool, an int, a float or else text."""
    hints = get_type_hints(row_type)
    return {
        f.name: next((t for t in (bool, int, float) if t in (hints[f.name], *get_args(hints[f.name]))), str)
        for f in fields(row_type)
        if f.name != "warnings"
    }


def frame(rows: Sequence[object], row_type: type) -> "pd.DataFrame":
    """Rows as a DataFrame with nullable columns, so that None stays missing and does not become NaN."""
    import pandas as pd

    def column(name: str, kind: type) -> Any:
        cells = [getattr(row, name) for row in rows]
        # A tiny gap can need more items than 64 bits count.
        fits = kind is not int or all(cell is None or cell < 2**63 for cell in cells)
        dtype = {bool: "boolean", int: "Int64", float: "Float64", str: "string"}[kind] if fits else object
        return pd.Series(cells, dtype=dtype)

    return pd.DataFrame({name: column(name, kind) for name, kind in field_types(row_type).items()})
