"""DuckDB connections, and users' text as SQL."""

import glob
import json
import os
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import duckdb

# Nothing is downloaded at run time, and no table is taken from a Python variable of the same name.
SETTINGS: dict[str, str | bool | int | float | list[str]] = {
    "autoinstall_known_extensions": False,
    "python_enable_replacements": False,
    # Larger work spills to disk. Each thread has buffers of its own, which must fit as well.
    "memory_limit": "800MB",
    "threads": min(os.cpu_count() or 1, 4),
    # Those threads wait on remote files, and every file here is local.
    "async_threads": 0,
    "enable_external_file_cache": False,
}
# Starting DuckDB takes a quarter of a small audit, so emptied instances are used again, by one borrower at a time.
_idle: "deque[duckdb.DuckDBPyConnection]" = deque(maxlen=4)
_busy: "set[duckdb.DuckDBPyConnection]" = set()


def connect() -> "duckdb.DuckDBPyConnection":
    """A DuckDB instance of its own, in memory."""
    # Not at the top, since `--help` imports this package.
    import duckdb

    return duckdb.connect(config=SETTINGS)


@contextmanager
def scratch(spill: Path) -> "Iterator[duckdb.DuckDBPyConnection]":
    """A connection to the empty database `scratch`. That, and whatever else is attached, ends with the block."""
    try:
        instance = _idle.pop()
    except IndexError:
        instance = connect()
    try:
        with instance.cursor() as connection, ExitStack() as ending:
            _busy.add(connection)
            ending.callback(_busy.discard, connection)
            yield connection.execute(
                f"""set threads = {SETTINGS["threads"]};
                set memory_limit = '{SETTINGS["memory_limit"]}'; set temp_directory = {literal(str(spill))};
                set enable_progress_bar = true; set enable_progress_bar_print = false;
                attach ':memory:' as scratch; use scratch"""
            )
    finally:
        _give_back(instance)


def interrupt_queries() -> None:
    """On an exception alone, DuckDB waits for its threads to finish their tasks, and a task may be a whole file."""
    for connection in list(_busy):
        connection.interrupt()


def _give_back(instance: "duckdb.DuckDBPyConnection") -> None:
    """An idle instance has no data, open file or thread, so a forked process may use its copy."""
    try:
        attached = "select database_name from duckdb_databases() where not internal and database_name != 'memory'"
        for (name,) in instance.execute(attached).fetchall():
            instance.execute(f"detach {identifier(name)}")
        # This fails once it has spilled, since its files are then tied to that folder.
        instance.execute("set temp_directory = ''; set threads = 1")
    except Exception:
        instance.close()
    else:
        _idle.append(instance)


def literal(text: str | None) -> str:
    if text is None:
        return "null::varchar"
    return "('" + text.replace("'", "''").replace("\0", "' || chr(0) || '") + "')"


def double(number: float | None) -> str:
    return "null::double" if number is None else f"'{number!r}'::double"


def among(column: str, names: Iterable[str]) -> str:
    return f"{column} in ({', '.join(map(literal, names))})"


def listed(records: list[dict[str, Any]], types: Mapping[str, str]) -> str:
    """SQL for a table of these records, to follow FROM."""
    entries = f"from_json({literal(json.dumps(records))}, '{json.dumps([types])}')"
    return f"(select unnest(entry) from (select unnest({entries}) as entry))"


def renamed(column: str, names: Mapping[str, str]) -> str:
    """The column with these old names replaced by the new ones."""
    cases = " ".join(f"when {literal(old)} then {literal(new)}" for old, new in names.items())
    return f"case {column} {cases} else {column} end" if names else column


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def one_file(path: Path) -> str:
    """A path that DuckDB's readers take as one file, whatever brackets or stars its name holds."""
    return literal(glob.escape(str(path.absolute())))


def parquet(path: Path) -> str:
    return f"read_parquet({one_file(path)}, hive_partitioning = false)"


def cause(error: "duckdb.Error") -> str:
    """The first line of DuckDB's message, without the advice about its own options."""
    return str(error).splitlines()[0].partition("Error: ")[2].rstrip(". ") or type(error).__name__
