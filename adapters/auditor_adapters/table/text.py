"""A text file in the form that DuckDB reads safely: unpacked, in UTF-8, with one kind of line ending."""

import gzip
import re
import zlib
from pathlib import Path

from auditor_adapters.core.source import File, typed_name
from auditor_adapters.support import limits
from auditor_adapters.support.errors import ContentError, SourceError
from auditor_adapters.support.files import last_bytes
from auditor_adapters.support.progress import stage

# Nobody edits a larger file by hand, so DuckDB reads it where it lies.
LARGEST_TIDIED = 10_000_000
CHUNK = 1 << 22
# Such a line looks empty, but DuckDB takes it for a row that lacks cells.
SPACES_ONLY = re.compile(r"\n[ \t]+(?=\n|\Z)")


def as_plain_text(file: File, encoding: str | None, copy: Path) -> Path:
    """DuckDB does not verify a gzip's checksum, and without an extension it lacks Windows' code pages."""
    path, packed = file.fetch(), typed_name(file).suffix.lower() == ".gz"
    if not packed and encoding is None and path.stat().st_size > LARGEST_TIDIED:
        return path
    # With no encoding named, the bytes pass through as they are, for DuckDB to decode or refuse.
    errors = "strict" if encoding else "surrogateescape"
    try:
        with (
            stage(f"Opening {file.name}"),
            (gzip.open if packed else open)(path, "rt", encoding=encoding or "utf-8", errors=errors) as source,
            copy.open("w", encoding="utf-8", errors=errors, newline="") as target,
        ):
            text = source.read(CHUNK).removeprefix("\ufeff")
            while text:
                text += source.readline(limits.LINE.most)
                target.write(SPACES_ONLY.sub("\n", f"\n{text}")[1:])
                if target.tell() > limits.UNPACKED_TEXT.most:
                    raise limits.UNPACKED_TEXT.passed(file.name)
                text = source.read(CHUNK)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise ContentError(f"{file.name} is cut off or damaged ({error}).", "Write it again.") from error
    except UnicodeError as error:
        raise SourceError(f"{file.name} is not {encoding} text. Give --encoding the one it was saved in.") from error
    return copy


def unended_line(name: str, path: Path) -> bytes:
    """What follows a file's last line break. DuckDB would pass over it in silence if it were very long."""
    tail = last_bytes(path, limits.LINE.most + 1)
    line = tail[max(tail.rfind(b"\n"), tail.rfind(b"\r")) + 1 :]
    if len(line) > limits.LINE.most:
        raise limits.LINE.passed(name)
    return line
