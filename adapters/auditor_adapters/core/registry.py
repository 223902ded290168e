"""The sources that have a name, this package's and other packages' alike."""

from importlib.metadata import entry_points
from typing import cast

from auditor_adapters.core.source import Source
from auditor_adapters.support.errors import SourceError

GROUP = "leaderboard_auditor.sources"


def source_names() -> list[str]:
    return sorted(entry_points(group=GROUP).names)


def load_source(name: str) -> Source:
    entry = entry_points(group=GROUP)[name]
    try:
        return cast(Source, entry.load())
    except Exception as error:
        raise SourceError(f"The source {name!r} ({entry.value}) cannot be loaded: {error}. Reinstall it.") from error


def split_location(location: str) -> tuple[str, str]:
    """A source's name and its argument. A URL is the argument of the source `url`."""
    name, _, argument = location.partition(":")
    return ("url", location) if name.lower() in ("http", "https") else (name, argument)
