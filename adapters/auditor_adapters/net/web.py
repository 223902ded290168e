"""Files at plain URLs, through httpx. No request here carries the Hub's token."""

import os
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TypeVar

import httpx
from platformdirs import user_cache_path

from auditor_adapters.errors import UnavailableError
from auditor_adapters.files import replacing
from auditor_adapters.source import Advance

# Seconds before each further try.
WAITS = (1.0, 2.0, 4.0, 8.0)
LONGEST_WAIT = 60
RETRIED = (408, 429, 500, 502, 503, 504)
Outcome = TypeVar("Outcome")


def cache_folder() -> Path:
    return Path(os.environ.get("AUDITOR_CACHE") or user_cache_path("leaderboard-auditor", appauthor=False))


def public(url: str) -> str:
    """The URL without a password or query, either of which may be a secret."""
    return str(httpx.URL(url).copy_with(username=None, password=None, query=None, fragment=None))


def request(
    method: str,
    url: str,
    use: Callable[[httpx.Response], Outcome],
    headers: Mapping[str, str] | None = None,
    *,
    retry: bool = True,
) -> Outcome:
    """Give a successful response to `use`, trying again after a passing fault or a cut-off body."""
    for wait in (*WAITS, None) if retry else (None,):
        try:
            with httpx.stream(method, url, headers=headers, follow_redirects=True, timeout=60) as response:
                if response.is_success or response.status_code == httpx.codes.NOT_MODIFIED:
                    return use(response)
                cause = f"HTTP {response.status_code}"
                if response.headers.get("x-ratelimit-remaining") == "0":
                    raise UnavailableError(f"{public(url)} was refused: the rate limit is used up. Try in an hour.")
                if response.status_code not in RETRIED:
                    raise UnavailableError(f"{public(url)} was refused or not found ({cause}). Check the address.")
                if wait is not None and response.headers.get("retry-after", "").isdigit():
                    wait = min(int(response.headers["retry-after"]), LONGEST_WAIT)
        except httpx.HTTPError as error:
            cause = type(error).__name__
        if wait is not None:
            time.sleep(wait)
    raise UnavailableError(f"{public(url)} could not be fetched whole ({cause}). Pull again to go on from here.")


def save(response: httpx.Response, path: Path, advance: Advance) -> Path:
    with replacing(path) as draft, draft.open("wb") as file:
        for chunk in response.iter_bytes():
            advance(file.write(chunk))
    return path
