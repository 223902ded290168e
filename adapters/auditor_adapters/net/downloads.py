"""Fetching many files at once."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from threading import Lock
from typing import TypeVar

from auditor_adapters.errors import UnavailableError
from auditor_adapters.source import Advance, File

WORKERS = 8
Thing = TypeVar("Thing")
Outcome = TypeVar("Outcome")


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
    pool = ThreadPoolExecutor(WORKERS)
    try:
        return list(pool.map(work, things))
    finally:
        # After an interrupt, nothing more is started.
        pool.shutdown(wait=False, cancel_futures=True)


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

    in_parallel(fetch, wanted)
