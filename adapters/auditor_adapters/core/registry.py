"""The sources and formats that are installed, this package's and other packages' alike."""

import os
import sys
from functools import lru_cache
from importlib.metadata import EntryPoint, EntryPoints, entry_points
from pathlib import Path
from typing import Any, Literal, cast

from auditor_adapters.core.source import Source
from auditor_adapters.support.errors import SourceError

# Another package's code may raise anything, or call sys.exit.
PLUGIN_FAULTS = (Exception, SystemExit)


def installed(kind: Literal["sources", "formats"]) -> EntryPoints:
    folders = tuple((path, Path(path).stat().st_mtime_ns) for path in sys.path if os.access(path, os.R_OK))
    return _listed(kind, folders)


@lru_cache(maxsize=2)
def _listed(kind: str, folders: object) -> EntryPoints:
    """This reads every package's metadata, so it is done again only when an installation has changed the `folders`."""
    return entry_points(group=f"leaderboard_auditor.{kind}")


def title_of(entry: EntryPoint) -> str:
    return f"{entry.name!r} ({entry.value})"


def load(entry: EntryPoint, kind: Literal["source", "format"]) -> Any:
    try:
        return entry.load()
    except PLUGIN_FAULTS as error:
        raise SourceError(f"The {kind} {title_of(entry)} cannot be loaded: {error}. Reinstall it.") from error


def source_names() -> list[str]:
    return sorted(installed("sources").names)


def load_source(name: str) -> Source:
    return cast(Source, load(installed("sources")[name], "source"))


def split_location(location: str) -> tuple[str, str]:
    """A source's name and its argument. A URL is the argument of the source `url`."""
    name, _, argument = location.partition(":")
    return ("url", location) if name.lower() in ("http", "https") else (name, argument)
