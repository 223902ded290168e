"""Reading a few columns of a Parquet file. Prompts and tokens make up most of one, and are never read."""

from collections.abc import Mapping
from functools import cache
from typing import Any

import duckdb

from auditor_adapters.core.source import File
from auditor_adapters.support import sql
from auditor_adapters.support.errors import ContentError


def columns(file: File) -> dict[str, tuple[str, str]]:
    """Each column's SQL expression and type. A struct's fields are there too, as 'struct.field'."""
    relation, found = _query(file, "*"), {}
    for name, kind in zip(relation.columns, relation.types, strict=True):
        found[name] = sql.identifier(name), str(kind)
        for field, inner in kind.children if kind.id == "struct" else ():
            found[f"{name}.{field}"] = f"{sql.identifier(name)}.{sql.identifier(field)}", str(inner)
    return found


def rows(file: File, chosen: Mapping[str, str]) -> list[dict[str, Any]]:
    """The rows in file order, with a key for each chosen SQL expression."""
    try:
        return [dict(zip(chosen, row, strict=True)) for row in _query(file, ", ".join(chosen.values())).fetchall()]
    except duckdb.Error as error:
        raise _unreadable(file, error) from error


def _query(file: File, select: str) -> duckdb.DuckDBPyRelation:
    try:
        return _database().cursor().sql(f"select {select} from {sql.parquet(file.fetch())}")
    except duckdb.Error as error:
        raise _unreadable(file, error) from error


@cache
def _database() -> duckdb.DuckDBPyConnection:
    return sql.connect()


def _unreadable(file: File, error: duckdb.Error) -> ContentError:
    cause = sql.cause(error).replace(str(file.fetch().absolute()), file.name)
    return ContentError(f"{file.name} is cut off or damaged ({cause}).")
