"""Reading JSON files: small ones whole, and large ones a record at a time."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TextIO

from auditor_adapters.core.source import File
from auditor_adapters.support import limits
from auditor_adapters.support.errors import ContentError
from auditor_adapters.support.files import first_bytes

CHUNK = 1 << 20
CONTENT = re.compile(r"[^\s,]")


def document(file: File) -> Any:
    limits.DOCUMENT.check(file.fetch().stat().st_size, file.name)
    with decoding(file.name):
        return json.loads(file.fetch().read_bytes())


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
    decoder, at = json.JSONDecoder(), 0
    while True:
        at = found.start() if (found := CONTENT.search(text, at)) else len(text)
        if text.startswith("]", at):
            if (text[at + 1 :] + stream.read(CHUNK)).strip():
                raise ContentError(f"{name} goes on after its JSON array ends.")
            return
        try:
            record, at = decoder.raw_decode(text, at)
        except json.JSONDecodeError as error:
            if len(text) - at > limits.RECORD.most:
                raise limits.RECORD.passed(name) from error
            if not (more := stream.read(CHUNK)):
                raise
            text, at = text[at:] + more, 0
        else:
            yield record
