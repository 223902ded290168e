"""Reading JSON files: small ones whole, and large ones a record at a time."""

import json
import re
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TextIO

from auditor_adapters.core.source import File
from auditor_adapters.support import limits
from auditor_adapters.support.errors import ContentError
from auditor_adapters.support.files import first_bytes

CHUNK = 1 << 20
CONTENT = re.compile(r"[^\s,]")
# For the key of an array, or '' for the document itself, what to keep of each member.
Cuts = Mapping[str, Callable[[Any], Any]]


def document(file: File) -> Any:
    limits.DOCUMENT.check(file.fetch().stat().st_size, file.name)
    with decoding(file.name):
        return json.loads(file.fetch().read_bytes())


def pruned(file: File, cuts: Cuts) -> Any:
    """A document of any size. Its long arrays are read a member at a time, and only what `cuts` gives is kept."""
    with file.fetch().open(encoding="utf-8-sig", newline="\n") as stream, decoding(file.name):
        cursor = _Cursor("", stream, file.name)
        if not cursor.peek():
            raise ContentError(f"{file.name} is empty.")
        content = cursor.pruned(cuts)
        if cursor.peek():
            raise ContentError(f"{file.name} goes on after its JSON document ends.")
        return content


def is_json(file: File) -> bool:
    """Parquet files and archives have keys too."""
    return first_bytes(file.fetch(), 1024).removeprefix(BOM_UTF8).lstrip()[:1] in (b"{", b"[")


def head(file: File) -> bytes:
    """Enough of a file's start to tell what it is."""
    return first_bytes(file.fetch(), CHUNK)


def records(file: File) -> Iterator[Any]:
    """The lines of a JSON Lines file, or the members of a JSON array."""
    with file.fetch().open(encoding="utf-8-sig", newline="\n") as stream:
        yield from stream_records(stream, file.name)


def stream_records(stream: TextIO, name: str) -> Iterator[Any]:
    with decoding(name):
        line = stream.readline(CHUNK)
        number = 1
        while line.isspace():
            line, number = stream.readline(CHUNK), number + 1
        if line.lstrip().startswith("["):
            yield from _members(line.lstrip()[1:], stream, name)
            return
        if not line.endswith("\n"):
            line += stream.readline(limits.RECORD.most)
        while line:
            if len(line) > limits.RECORD.most:
                raise limits.RECORD.passed(f"{name}, line {number}")
            if not line.isspace():
                with decoding(f"{name}, line {number}"):
                    record = json.loads(line)
                yield record
            line, number = stream.readline(limits.RECORD.most + 1), number + 1


@contextmanager
def decoding(place: str) -> Iterator[None]:
    try:
        yield
    except (json.JSONDecodeError, RecursionError) as error:
        raise ContentError(f"{place} is cut off or is not valid JSON.") from error
    except UnicodeError as error:
        raise ContentError(f"{place} is cut off or is not UTF-8 text.") from error


def _members(text: str, stream: TextIO, name: str) -> Iterator[Any]:
    cursor = _Cursor(text, stream, name)
    yield from cursor.members()
    if cursor.peek():
        raise ContentError(f"{name} goes on after its JSON array ends.")


class _Cursor:
    """A place in a JSON text, of which only the value at hand is held."""

    def __init__(self, text: str, stream: TextIO, name: str) -> None:
        self._text, self._at, self._stream, self._name = text, 0, stream, name
        self._decoder = json.JSONDecoder()

    def peek(self) -> str:
        """The next character that is no space or comma, or '' at the end."""
        while not (found := CONTENT.search(self._text, self._at)):
            self._at = len(self._text)
            if not self._extend():
                return ""
        self._at = found.start()
        return found[0]

    def members(self) -> Iterator[Any]:
        """Those of the array that has been opened."""
        while not self._takes("]"):
            yield self._value()

    def pruned(self, cuts: Cuts, key: str = "") -> Any:
        if self._takes("["):
            return list(map(cuts[key], self.members()) if key in cuts else self.members())
        if not self._takes("{"):
            return self._value()
        fields = {}
        while not self._takes("}"):
            if not isinstance(name := self._value(), str) or not self._takes(":"):
                raise json.JSONDecodeError("Expecting a key", self._text, self._at)
            fields[name] = self.pruned(cuts, name)
        return fields

    def _takes(self, mark: str) -> bool:
        found = self.peek() == mark
        self._at += found
        return found

    def _value(self) -> Any:
        self.peek()
        while True:
            try:
                value, end = self._decoder.raw_decode(self._text, self._at)
            except json.JSONDecodeError as error:
                if len(self._text) - self._at > limits.RECORD.most:
                    raise limits.RECORD.passed(self._name) from error
                if not self._extend():
                    raise
            else:
                # A number may go on in the next chunk, after as much as 'e+'.
                if end + 2 < len(self._text) or not self._extend():
                    self._at = end
                    return value

    def _extend(self) -> bool:
        """A long value doubles the text each time, so that it is not parsed over and over."""
        held = len(self._text) - self._at
        if more := self._stream.read(max(CHUNK, min(held, limits.RECORD.most - held))):
            self._text, self._at = self._text[self._at :] + more, 0
        return bool(more)
