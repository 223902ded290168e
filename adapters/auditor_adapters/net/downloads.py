"""Fetching many files at once."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path
from threading import Lock
from typing import TypeVar

from auditor_adapters.core.source import Advance, File
from auditor_adapters.net.transfers import AT_ONCE, BATCH, POLL_SECONDS, Batch, Outcome
from auditor_adapters.support.errors import RateLimitError, SourceError, UnavailableError
from auditor_adapters.support.progress import stage

Thing = TypeVar("Thing")


class RemoteFile(ABC):
    """Remembers how its download ended, so that a refusal is not asked for again."""

    def __init__(self, name: str, size: int | None, revision: str | None) -> None:
        self.name, self.size, self.revision = name, size, revision
        self._outcome: Path | UnavailableError | None = None

    @property
    @abstractmethod
    def cached(self) -> bool: ...

    @abstractmethod
    def _download(self, advance: Advance) -> Path: ...

    def fetch(self, advance: Advance | None = None) -> Path:
        if self._outcome is None:
            try:
                self._outcome = self._download(advance or (lambda _: None))
            except UnavailableError as error:
                self._outcome = error
        if isinstance(self._outcome, UnavailableError):
            raise self._outcome
        return self._outcome


def in_parallel(work: Callable[[Thing], Outcome], things: Iterable[Thing]) -> list[Outcome]:
    """A rate limit, an interrupt or any error ends all of the work: no request is started after it."""
    if BATCH.get():
        return list(map(work, things))
    batch = Batch()
    pool = ThreadPoolExecutor(AT_ONCE, initializer=BATCH.set, initargs=(batch,))
    try:
        outcomes = [_awaited(future) for future in [pool.submit(work, thing) for thing in things]]
    finally:
        batch.end(SourceError("The pull was stopped."))
        # The workers only watch their transfers, so they end at once and remove their drafts.
        pool.shutdown(cancel_futures=True)
    if isinstance(batch.ended_by, RateLimitError):
        raise batch.ended_by
    return outcomes


def _awaited(future: Future[Outcome]) -> Outcome:
    # A signal that the system hands to another thread does not end a wait that has no time limit.
    while not future.done():
        wait([future], POLL_SECONDS)
    return future.result()


def fetch_all(files: Sequence[File], progress: Callable[[int, int], None] | None = None) -> None:
    """Download what is not cached, telling `progress` the bytes done and due. Failures show when a file is read."""
    wanted = [file for file in files if not file.cached]
    due, done, lock = sum(file.size or 0 for file in wanted), 0, Lock()

    def advance(size: int) -> None:
        nonlocal done
        with lock:
            done += size
            if progress:
                progress(done, max(due, done))

    def fetch(file: File) -> None:
        with suppress(UnavailableError):
            file.fetch(advance)

    if wanted:
        with stage("Downloading", lambda: done / due if due else None, due):
            in_parallel(fetch, wanted)
