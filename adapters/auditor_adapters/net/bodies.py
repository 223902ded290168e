"""A response's body, whole or not at all. httpx's own decoding takes a gzip stream that is cut off for a whole one."""

import zlib
from collections.abc import Iterator

import httpx

from auditor_adapters.net.retries import TransientError

CHUNK = 1 << 20
PACKED = ("gzip", "x-gzip", "deflate")
UNREADABLE = ("br", "zstd", "compress")
# Takes a gzip header or a zlib one.
EITHER_HEADER = zlib.MAX_WBITS | 32


def whole_body(response: httpx.Response) -> Iterator[bytes]:
    """The decoded chunks. Iterating fails at the end, if not before, where they are not all."""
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
