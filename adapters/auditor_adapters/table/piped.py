"""A score table on standard input."""

import gzip
import sys
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TextIO

from auditor_adapters.core.source import LocalFile
from auditor_adapters.support.errors import SourceError

TARGET, NAME = "-", "standard input"
STARTS = {b"PAR1": ".parquet", b"PK\x03\x04": ".xlsx", b"{": ".json", b"[": ".json"}


@dataclass(frozen=True)
class PipedFile(LocalFile):
    """A copy of standard input in a scratch folder."""

    ending: str

    @property
    def name(self) -> str:
        return NAME

    @classmethod
    def into(cls, folder: Path) -> "PipedFile":
        content = _content(sys.stdin)
        (folder / "piped").write_bytes(content)
        packed = content.startswith(b"\x1f\x8b")
        start = content[:1000]
        if packed:
            try:
                with gzip.open(folder / "piped") as stream:
                    start = stream.read(1000)
            except (OSError, EOFError) as error:
                raise SourceError(f"{NAME} is cut off or damaged ({error}).") from error
        start = start.removeprefix(b"\xef\xbb\xbf").lstrip()
        ending = next((ending for first, ending in STARTS.items() if start.startswith(first)), ".csv")
        return cls(folder / "piped", ending + ".gz" * packed)


# A report reads its target twice, and a pipe can be read once.
@lru_cache(maxsize=1)
def _content(stream: TextIO | None) -> bytes:
    if stream is None or stream.isatty():
        raise SourceError(f"Nothing is piped into {NAME}. Try: cat scores.csv | auditor audit {TARGET}")
    return stream.buffer.read() if hasattr(stream, "buffer") else stream.read().encode()
