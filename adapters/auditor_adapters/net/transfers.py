"""Work on the network that cannot hang.

A client's time limits are for one read, so a drip defeats them, and a blocked thread cannot be interrupted. So each
transfer runs in a thread that nothing waits for, while its caller watches the bytes arrive and may walk away.
"""

import socket
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass
from threading import Thread
from typing import Any, TypeVar

from auditor_adapters.support.errors import RateLimitError, SourceError, UnavailableError

# Fewer bytes than these in that time are no real progress.
LEAST_BYTES, STALL_SECONDS = 8192, 60.0
# After a rate limit, what is already arriving has this long to reach the cache.
GRACE_SECONDS = 2.0
POLL_SECONDS = 0.1
# A thread that is hung up on has this long to remove its own drafts.
TIDY_SECONDS = 0.3
# A client that asks the same thing this often is going round in circles.
MOST_REPEATS = 12
AT_ONCE = 8
THREAD = "auditor-transfer"
GO_ON = "Pull again to go on from here."
Outcome = TypeVar("Outcome")


class StalledError(UnavailableError):
    """A transfer made no real progress, and was given up."""


@dataclass
class Batch:
    """Transfers that run side by side. `stalls` counts those given up since any of them last got anywhere."""

    ended_by: SourceError | None = None
    ended_at: float = 0.0
    stalls: int = 0

    def end(self, error: SourceError, grace: float = 0.0) -> None:
        if self.ended_by is None:
            self.ended_at, self.ended_by = time.monotonic() + grace, error


BATCH: ContextVar[Batch | None] = ContextVar("batch", default=None)
CURRENT: ContextVar["Transfer | None"] = ContextVar("transfer", default=None)


class Transfer:
    """One file, listing or message, with all its tries. Requests and responses are those of httpx or of httpx2."""

    def __init__(self, what: str, seconds: float | None = None) -> None:
        self.what, self.seconds = what, seconds or STALL_SECONDS
        self._batch = BATCH.get() or Batch()
        self._patience, self._moved_at, self._bytes = self.seconds, time.monotonic(), 0
        self._arriving: tuple[Any, int] | None = None
        self._asked: Counter[tuple[str, str, str | None]] = Counter()
        self._abandoned = False

    def run(self, work: Callable[[], Outcome]) -> Outcome:
        if self._batch.ended_by:
            raise self._batch.ended_by
        outcome: Future[Outcome] = Future()

        def carry_out() -> None:
            CURRENT.set(self)
            try:
                outcome.set_result(work())
            except BaseException as error:
                if isinstance(error, RateLimitError):
                    self._batch.end(error, GRACE_SECONDS)
                outcome.set_exception(error)

        try:
            Thread(target=carry_out, name=THREAD, daemon=True).start()
            while not wait([outcome], POLL_SECONDS).done:
                self._watch()
        except BaseException:
            self._abandon()
            wait([outcome], TIDY_SECONDS)
            raise
        result = outcome.result()
        self.moved()
        return result

    def moved(self) -> None:
        self._moved_at, self._bytes, self._batch.stalls = time.monotonic(), 0, 0

    def received(self, size: int) -> None:
        self._bytes += size
        if self._bytes >= LEAST_BYTES:
            self.moved()

    def check_wanted(self) -> None:
        if self._abandoned:
            raise self._stalled()

    def on_request(self, request: Any) -> None:
        self.check_wanted()
        if self._batch.ended_by:
            raise self._batch.ended_by
        asked = request.method, str(request.url), request.headers.get("range")
        self._asked[asked] += 1
        if self._asked[asked] > MOST_REPEATS:
            raise cut_short(self.what, "the server leads back to the same request")
        if self._asked[asked] > 1:
            # The time that earlier tries stood still stays spent, even if this one starts well.
            now = time.monotonic()
            self._patience, self._moved_at = self._patience - (now - self._moved_at), now
        # These limits only end a thread that was left behind.
        limits = request.extensions.get("timeout", {})
        request.extensions["timeout"] = {step: limit or self.seconds + 1 for step, limit in limits.items()}

    def on_response(self, response: Any) -> None:
        self.check_wanted()
        self._arriving = response, 0

    def _watch(self) -> None:
        if arriving := self._arriving:
            response, counted = arriving
            size = response.num_bytes_downloaded
            if response.is_success and self._arriving is arriving:
                self._arriving = response, size
                self.received(size - counted)
        batch, now = self._batch, time.monotonic()
        if batch.ended_by and now >= batch.ended_at:
            raise batch.ended_by
        if now - self._moved_at > self._patience:
            batch.stalls += 1
            if batch.stalls >= AT_ONCE:
                # Otherwise a dead server would cost a minute for every few files.
                batch.end(StalledError(f"The server stalled on {AT_ONCE} files in a row. {GO_ON}"))
            raise self._stalled()

    def _stalled(self) -> StalledError:
        return StalledError(f"{self.what} made no real progress for {self.seconds:g} seconds. {GO_ON}")

    def _abandon(self) -> None:
        """Hanging up wakes the thread, which then lets go of its files and locks."""
        self._abandoned = True
        if self._arriving and not (response := self._arriving[0]).is_closed:
            with suppress(OSError, KeyError, AttributeError):
                response.extensions["network_stream"].get_extra_info("socket").shutdown(socket.SHUT_RDWR)


def cut_short(what: str, cause: str) -> UnavailableError:
    return UnavailableError(f"{what} could not be fetched whole ({cause}). {GO_ON}")
