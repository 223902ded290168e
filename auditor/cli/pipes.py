"""A reader that leaves early, as `head` does, is no error.

What it leaves unread is dropped and the command runs on, so that a failed `--require` or `check` keeps its status.
"""

import io
import sys
from typing import Any, TextIO


class _Pipe(io.FileIO):
    abandoned = False

    def write(self, data: Any, /) -> int:
        try:
            return super().write(data)
        except BrokenPipeError:
            self.abandoned = True
            return len(data)


def forgiving(stream: TextIO) -> TextIO:
    """The same stream, but for what happens when its reader has left."""
    if not isinstance(stream, io.TextIOWrapper) or stream.isatty():
        return stream
    buffer = io.BufferedWriter(_Pipe(stream.fileno(), "w", closefd=False))
    by_line = stream.line_buffering or stream.write_through
    return io.TextIOWrapper(buffer, stream.encoding, stream.errors, line_buffering=by_line)


def reader_left() -> bool:
    """Whether more work for standard output would be wasted."""
    raw = getattr(getattr(sys.stdout, "buffer", None), "raw", None)
    return isinstance(raw, _Pipe) and raw.abandoned
