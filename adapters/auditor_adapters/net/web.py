"""Files at plain URLs, through httpx, whole or not at all. No request here carries the Hub's token."""

import os
import ssl
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, BinaryIO

import httpx
from platformdirs import user_cache_path

from auditor_adapters.core.source import Advance
from auditor_adapters.net.retries import RETRIED, TransientError, raise_if_transient, retrying
from auditor_adapters.net.transfers import Outcome, Transfer
from auditor_adapters.support import limits
from auditor_adapters.support.errors import UnavailableError

# The statuses that give the file, or say that ours is still right.
ANSWERS = (200, 203, 304)
CHUNK = 1 << 20
PACKED = ("gzip", "x-gzip", "deflate")
UNREADABLE = ("br", "zstd", "compress")
# Takes a gzip header or a zlib one.
EITHER_HEADER = zlib.MAX_WBITS | 32


class RefusedError(UnavailableError):
    def __init__(self, url: str, status: int) -> None:
        super().__init__(f"{redacted(url)} was refused or not found (HTTP {status}). Check the address.")
        self.status = status


def cache_folder() -> Path:
    return Path(os.environ.get("AUDITOR_CACHE") or user_cache_path("leaderboard-auditor", appauthor=False))


def redacted(url: str) -> str:
    """The URL without a password or query, either of which may be a secret."""
    return str(httpx.URL(url).copy_with(username=None, password=None, query=None, fragment=None))


@cache
def _certificates() -> ssl.SSLContext:
    """Loading them takes longer than many a request."""
    return httpx.create_ssl_context()


@contextmanager
def exchange(transfer: Transfer, method: str, url: str, **options: Any) -> Iterator[httpx.Response]:
    """One try, for the transfer's own thread. The response's body is not yet read."""
    hooks: dict[str, list[Callable[..., Any]]] = {"request": [transfer.on_request], "response": [transfer.on_response]}
    # Only the packing whose end we can verify. httpx drops Authorization at a redirect to another origin.
    headers = {"Accept-Encoding": "gzip"}
    client = httpx.Client(headers=headers, timeout=None, event_hooks=hooks, max_redirects=10, verify=_certificates())
    try:
        with client, client.stream(method, url, **options) as response:
            yield response
    except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
        # Not the error's own words, which may hold the URL or a header.
        raise TransientError(type(error).__name__) from None


def get(
    url: str, use: Callable[[httpx.Response], Outcome], headers: Mapping[str, str] | None = None, advice: str = ""
) -> Outcome:
    """Give a successful response to `use`, trying again after a transient error. `advice` is for a rate limit."""
    transfer = Transfer(redacted(url))

    def attempt() -> Outcome:
        with exchange(transfer, "GET", url, headers=headers, follow_redirects=True) as response:
            raise_if_transient(response)
            if response.status_code not in ANSWERS:
                raise RefusedError(url, response.status_code)
            return use(response)

    return transfer.run(lambda: retrying(transfer.what, attempt, advice=advice))


def head(url: str, headers: Mapping[str, str], seconds: float) -> httpx.Response | None:
    """One try, whose failure is no error unless it is a rate limit: some servers answer only GET."""
    transfer = Transfer(redacted(url), seconds)

    def attempt() -> httpx.Response | None:
        try:
            with exchange(transfer, "HEAD", url, headers=headers, follow_redirects=True) as response:
                raise_if_transient(response)
                return response if response.status_code in ANSWERS else None
        except TransientError as fault:
            if fault.response is not None and fault.response.status_code not in RETRIED:
                raise
            return None

    try:
        return transfer.run(lambda: retrying(transfer.what, attempt))
    except UnavailableError:
        return None


def save(response: httpx.Response, file: BinaryIO, advance: Advance) -> int:
    """Write the body over what an earlier try left in the file, and give its size."""
    if file.tell():
        advance(-file.tell())
    file.seek(0)
    file.truncate()
    for chunk in whole_body(response):
        advance(file.write(chunk))
        if file.tell() > limits.UNPACKED_TEXT.most:
            raise limits.UNPACKED_TEXT.passed(redacted(str(response.url)))
    return file.tell()


def whole_body(response: httpx.Response) -> Iterator[bytes]:
    """The decoded chunks, or an error by their end. httpx's own decoding takes a cut-off gzip stream for whole."""
    chunks = response.iter_raw()
    # Other words, such as a character set's name, are a server's slip and say nothing of packing.
    for coding in reversed(response.headers.get_list("content-encoding", split_commas=True)):
        if coding.lower() in UNREADABLE:
            raise TransientError(f"packed as {coding.lower()}, which was not asked for")
        if coding.lower() in PACKED:
            chunks = _unpacked(chunks)
    return chunks


def ends_by_hanging_up(response: httpx.Response) -> bool:
    """Whether nothing in the response tells its end from a broken connection."""
    return not any(name in response.headers for name in ("content-length", "transfer-encoding", "content-encoding"))


def _unpacked(chunks: Iterator[bytes]) -> Iterator[bytes]:
    member = zlib.decompressobj(EITHER_HEADER)
    try:
        for packed in chunks:
            while packed:
                if member.eof:
                    member = zlib.decompressobj(EITHER_HEADER)
                yield member.decompress(packed, CHUNK)
                packed = member.unused_data if member.eof else member.unconsumed_tail
        yield member.flush()
    except zlib.error as error:
        raise TransientError("its packed body is damaged") from error
    if not member.eof:
        raise TransientError("its packed body is cut off")
