"""Reading a few columns of a Parquet file. Prompts and tokens make up most of one, and are never read."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import duckdb

from auditor_adapters.core.source import File
from auditor_adapters.support import sql
from auditor_adapters.support.errors import ContentError


def columns(file: File) -> dict[str, str]:
    """Each column's type. A struct's fields are there too, as 'struct.field'."""
    return {name: kind for name, _, kind in _fields(file)}


def rows(file: File, names: Collection[str]) -> list[dict[str, Any]]:
    """These columns of the rows, in file order."""
    expressions = {name: expression for name, expression, _ in _fields(file)}
    with _query(file, ", ".join(expressions[name] for name in names)) as relation:
        return [dict(zip(names, row, strict=True)) for row in relation.fetchall()]


def _fields(file: File) -> Iterator[tuple[str, str, str]]:
    with _query(file, "*") as relation:
        for name, kind in zip(relation.columns, relation.types, strict=True):
            yield name, sql.identifier(name), str(kind)
            for field, inner in kind.children if kind.id == "struct" else ():
                yield f"{name}.{field}", f"{sql.identifier(name)}.{sql.identifier(field)}", str(inner)


@contextmanager
def _query(file: File, select: str) -> Iterator[duckdb.DuckDBPyRelation]:
    try:
        yield _database().cursor().sql(f"select {select} from {sql.parquet(file.fetch())}")
    except duckdb.Error as error:
        cause = sql.cause(error).replace(str(file.fetch().absolute()), file.name)
        raise ContentError(f"{file.name} is cut off or damaged ({cause}).") from error


@cache
def _database() -> duckdb.DuckDBPyConnection:
    return sql.connect()
