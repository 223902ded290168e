"""A few columns of a large Parquet file on the Hub, fetched by ranges. An arena's are nearly all conversations."""

import io
import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import huggingface_hub as hf
from huggingface_hub.utils import build_hf_headers, hf_raise_for_status

from auditor_adapters.core.source import Advance
from auditor_adapters.net.downloads import RemoteFile
from auditor_adapters.net.hub import HubFile
from auditor_adapters.net.transfers import Transfer, cut_short
from auditor_adapters.support.errors import SourceError
from auditor_adapters.support.files import replacing

# A smaller file is fetched whole, in one request.
LEAST_BYTES = 16_000_000
# Is given a file's columns, and gives those to fetch, or None for the whole file.
Choice = Callable[[Sequence[str]], Sequence[str] | None]


class _NoRangesError(SourceError):
    """The server sends only whole files."""


class _Ranges(io.RawIOBase):
    def __init__(self, file: HubFile, transfer: Transfer) -> None:
        self._file, self._transfer, self._size, self._place = file, transfer, file.size or 0, 0
        self._url = hf.hf_hub_url(file.repository.name, file.path, repo_type="dataset", revision=file.revision)

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._place = offset + (0, self._place, self._size)[whence]
        return self._place

    def readinto(self, buffer: Any) -> int:
        if (size := min(len(buffer), self._size - self._place)) <= 0:
            return 0
        headers = build_hf_headers() | {"Range": f"bytes={self._place}-{self._place + size - 1}"}
        with hf.get_session().stream("GET", self._url, headers=headers, follow_redirects=True) as response:
            if response.status_code == 200:
                raise _NoRangesError
            hf_raise_for_status(response)
            content = response.read()
        if len(content) != size:
            raise cut_short(self._file.name, "a range of another length")
        self._transfer.moved()
        buffer[:size], self._place = content, self._place + size
        return size


class HubColumns(RemoteFile):
    """Its copy is a Parquet file of only those columns. Their size is not known in advance."""

    def __init__(self, whole: HubFile, columns: Sequence[str]) -> None:
        super().__init__(whole.name, None, whole.revision)
        self._whole, self._columns = whole, list(columns)
        self._copy = whole.repository.cache_file(whole.revision or "", whole.path, *columns).with_suffix(".parquet")

    @property
    def cached(self) -> bool:
        return self._copy.exists()

    def _download(self, advance: Advance) -> Path:
        import pyarrow.parquet as pq

        def fetch(transfer: Transfer) -> Any:
            # In this thread alone, whose requests the transfer watches.
            source = pq.ParquetFile(_Ranges(self._whole, transfer), pre_buffer=False)
            return source.read([name for name in self._columns if name in source.schema_arrow.names], use_threads=False)

        if not self.cached:
            table = self._whole.repository.ask(self.name, fetch)
            with replacing(self._copy) as draft:
                pq.write_table(table, draft)
            advance(self._copy.stat().st_size)
        return self._copy


def narrowed(files: Sequence[HubFile], choose: Choice) -> Sequence[RemoteFile]:
    """The first large file's columns stand for those of all."""
    large = [f for f in files if f.path.endswith(".parquet") and (f.size or 0) >= LEAST_BYTES and not f.cached]
    if not large or (header := _header(large[0])) is None or (columns := choose(header)) is None:
        return files
    return [HubColumns(file, columns) if file in large else file for file in files]


def _header(file: HubFile) -> list[str] | None:
    """It is kept, so that a commit that was pulled once needs no request again."""
    import pyarrow.parquet as pq

    cached = file.repository.cache_file(file.revision or "", file.path, "columns")
    if not cached.exists():
        try:
            names = file.repository.ask(file.name, lambda transfer: pq.read_schema(_Ranges(file, transfer)).names)
        except _NoRangesError:
            return None
        with replacing(cached) as draft:
            draft.write_text(json.dumps(names))
    return list(json.loads(cached.read_text()))
