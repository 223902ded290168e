"""ZIP archives. Members are read as streams and never unpacked, so their names lead nowhere."""

import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from lzma import LZMAError

from auditor_adapters.core.source import File
from auditor_adapters.support import limits
from auditor_adapters.support.errors import ContentError

if sys.version_info >= (3, 14):
    from zipfile import BadZipFile, ZipFile

    from compression.zstd import ZstdError
else:
    from backports.zstd import ZstdError
    from backports.zstd.zipfile import BadZipFile, ZipFile

__all__ = ["ZipFile", "json_members", "opened"]
SHADOW = re.compile(r"(^|/)(__MACOSX/|\._)")


@contextmanager
def opened(file: File) -> Iterator[ZipFile]:
    path = file.fetch()
    try:
        with ZipFile(path) as archive:
            # A member is never read beyond the size that it declares.
            limits.DOCUMENT.check(max((member.file_size for member in archive.infolist()), default=0), file.name)
            yield archive
    except (BadZipFile, ZstdError, LZMAError, zlib.error, EOFError, RuntimeError, OSError, UnicodeError) as error:
        raise ContentError(f"{file.name} is cut off or damaged ({error}).") from error


def json_members(archive: ZipFile) -> list[str]:
    """Without the shadow files that macOS adds."""
    return [name for name in archive.namelist() if name.endswith(".json") and not SHADOW.search(name)]
