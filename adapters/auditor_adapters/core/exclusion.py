"""--exclude: the names to leave out, and a record of what they matched."""

from collections.abc import Collection, Iterable, Iterator, Sequence

from auditor_adapters.core.provenance import UNNAMED, Notice
from auditor_adapters.support.errors import ContentError, SourceError
from auditor_adapters.support.names import count, matches, option, quoted, suggest


class Exclusion:
    """A reader may apply it early, so that what is left out is never fetched or parsed. The application does the rest.

    An entry is a name, a pattern, or several of these with commas between.
    """

    def __init__(self, entries: Sequence[str] = ()) -> None:
        self.entries = tuple(entries)
        self._used: set[str] = set()
        self._seen: set[str] = set()
        self._matched: dict[str, set[str]] = {}

    def __bool__(self) -> bool:
        return bool(self.entries)

    def among(self, names: Iterable[str], kind: str) -> set[str]:
        """Those of these models, benchmarks, items, columns or files that are left out."""
        if not self.entries:
            return set()
        known, found = set(names), set()
        self._seen |= known
        for entry in self.entries:
            for pattern in [entry] if entry in self._seen else _parts(entry):
                if picked := {pattern} & known or {name for name in known if matches(name, pattern)}:
                    self._used.add(pattern)
                    found |= picked
        if found:
            self._matched.setdefault(kind, set()).update(found)
        return found

    def covers(self, model: str, benchmark: str = UNNAMED) -> bool:
        """For a reader that would otherwise warn of a file before the runs are selected."""
        return any(self.among([name], kind) for name, kind in ((model, "model"), (benchmark, "benchmark")) if name)

    def files_among(self, paths: Collection[str]) -> set[str]:
        """A pattern such as 'old*' may fit a file's own name, or its path as it is shown."""
        found = self.among(paths, "file")
        names = self.among((path.rpartition("/")[2] for path in paths if path not in found), "file")
        return found | {path for path in paths if path.rpartition("/")[2] in names}

    def report(self, where: str, *, has_item_ids: bool = True) -> Iterator[Notice]:
        """Once everything has been offered. A name that matched nothing is most likely mistyped."""
        for entry in self.entries:
            for pattern in () if entry in self._used else _parts(entry):
                if pattern not in self._used:
                    hint = suggest(pattern, self._seen - {UNNAMED})
                    if not has_item_ids:
                        raise SourceError(
                            f"--exclude: {where} has no model or benchmark {pattern!r}. {hint} "
                            "It holds sums and no items, so to leave out an item, audit its table."
                        )
                    raise SourceError(f"--exclude: {where} has no model, benchmark or item {pattern!r}. {hint}")
        for kind, names in self._matched.items():
            yield Notice("excluded", f"--exclude leaves out {count(len(names), kind)}: {quoted(sorted(names))}.")


def _parts(entry: str) -> list[str]:
    return [part.strip() for part in entry.split(",") if part.strip()]


def without_file(file: str, error: ContentError) -> SourceError:
    """The error for one of several files of one's own."""
    return SourceError(f"{error.cause} Leave it out with {option('--exclude', file)}. {error.otherwise}".rstrip())
