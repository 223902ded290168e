"""Which of the installed formats reads a file. A format is imported only for a file that it is registered for."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from importlib.metadata import EntryPoint
from pathlib import Path
from typing import Any

from auditor_adapters.containers import parquet
from auditor_adapters.core import registry
from auditor_adapters.core.provenance import Notice
from auditor_adapters.core.source import File, LocalFile
from auditor_adapters.support.errors import ContentError, SourceError
from auditor_adapters.support.files import first_bytes
from auditor_adapters.support.names import listing, quoted
from auditor_adapters.table import filetypes

ARCHIVES = (".zip", ".eval")
HEAD = 1 << 18
KEY = re.compile(rb'[{,]\s*"([^"\\]{1,80})"\s*:')


@dataclass(frozen=True)
class Format:
    """An entry point called NAME.ENDING is for the files with that ending."""

    entry: EntryPoint

    @property
    def name(self) -> str:
        return self.entry.name.partition(".")[0]

    @property
    def module(self) -> Any:
        return registry.load(self.entry, "format")

    @property
    def is_built_in(self) -> bool:
        return self.entry.module.startswith(f"{__package__}.")

    def names_ending_of(self, path: Path) -> bool:
        ending = self.entry.name.removeprefix(self.name).lower()
        return bool(ending) and path.name.lower().endswith(ending)

    def is_for(self, path: Path) -> bool:
        """Without an ending it is for all but spreadsheets, so that a plain CSV file imports no format."""
        is_spreadsheet = filetypes.suffix(path) in (*filetypes.DELIMITED, *filetypes.WORKBOOK)
        return self.names_ending_of(path) or (self.name == self.entry.name and not is_spreadsheet)

    @contextmanager
    def at_work_on(self, file: File) -> Iterator[Any]:
        """The format's module. Whatever the block raises becomes an error that names the format and the file."""
        module = self.module
        try:
            yield module
        except registry.PLUGIN_FAULTS as error:
            cause = str(error) if isinstance(error, SourceError) else f"{type(error).__name__}: {error}"
            said = f"The format {registry.title_of(self.entry)} failed on {file.name}: {cause.rstrip('.: ')}."
            raise ContentError(said, fix="") from error


def installed_formats() -> list[Format]:
    return [Format(entry) for entry in sorted(registry.installed("formats"), key=registry.title_of)]


@dataclass
class Recogniser:
    """A format that fails is passed over. `failures` has the first fault of each."""

    formats: Sequence[Format]
    failures: dict[str, str] = field(default_factory=dict)
    overlaps: dict[tuple[str, ...], list[str]] = field(default_factory=dict)

    def format_of(self, file: LocalFile) -> Format | None:
        asked = [kind for kind in self.formats if kind.is_for(file.path)]
        keys = _keys(file) if asked else set()
        # One module may be registered for two endings that both fit.
        claims = list({kind.entry.value: kind for kind in asked if self._claims(kind, file, keys)}.values())
        if len(claims) < 2:
            return next(iter(claims), None)
        if not all(kind.is_built_in for kind in claims):
            raise ContentError(
                f"{file.name} is claimed by the formats {listing(registry.title_of(kind.entry) for kind in claims)}.",
                "Uninstall the one that is wrong, or narrow what it recognises.",
            )
        claims.sort(key=lambda kind: -kind.module.PRECEDENCE)
        self.overlaps.setdefault(tuple(kind.name for kind in claims), []).append(file.name)
        return claims[0]

    def notices(self) -> Iterator[Notice]:
        for failure in self.failures.values():
            yield Notice("broken_format", failure)
        for (chosen, *others), files in self.overlaps.items():
            message = f"Read as {chosen!r}, though the fields also fit {quoted(others)}: {listing(files, 3)}."
            yield Notice("several_formats", message)

    @contextmanager
    def blaming_failures(self) -> Iterator[None]:
        """A file that then cannot be read may be the failed format's own, and an error shows no warnings."""
        try:
            yield
        except SourceError as error:
            if not self.failures:
                raise
            raise SourceError(" ".join((*self.failures.values(), str(error)))) from error

    def _claims(self, kind: Format, file: File, keys: set[str]) -> bool:
        try:
            with kind.at_work_on(file) as module:
                return bool(module.recognises(file, set(keys)))
        except SourceError as error:
            self.failures.setdefault(kind.entry.value, str(error))
            return False


def _keys(file: LocalFile) -> set[str]:
    """A file's columns, the JSON keys near its start, or an archive's members and the keys of its first.

    Only the start is searched, so that a huge file is cheap to recognise and a cut-off one still is.
    """
    head, members = first_bytes(file.path, HEAD), []
    if head.startswith(b"PAR1"):
        return set(parquet.columns(file))
    if filetypes.suffix(file.path) in filetypes.DELIMITED:
        header = head.decode("utf-8-sig", errors="replace").lstrip().partition("\n")[0]
        return {cell.strip('" \r') for cell in re.split("[\t;|,]", header)}
    if head.startswith(b"PK\x03\x04") or file.path.suffix in ARCHIVES:
        from auditor_adapters.containers import archives

        with archives.opened(file) as archive:
            members, head = archive.namelist(), b""
            for member in archives.json_members(archive)[:1]:
                with archive.open(member) as content:
                    head = content.read(HEAD)
    return {key.decode(errors="replace") for key in KEY.findall(head)} | set(members)
