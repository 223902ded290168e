"""Saying what long work is doing. Nothing is shown unless a program sets a `display`."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from typing import NamedTuple

# How much is done, from 0 to 1, or None if that is not known. It is asked from another thread.
Share = Callable[[], float | None]


class Stage(NamedTuple):
    """A download has a `size` in bytes, which is 0 if it is not known."""

    what: str
    share: Share
    size: int | None = None


Display = Callable[[Stage], AbstractContextManager[object]]

_display: ContextVar[Display | None] = ContextVar("display", default=None)


@contextmanager
def displayed_by(display: Display | None) -> Iterator[None]:
    token = _display.set(display)
    try:
        yield
    finally:
        _display.reset(token)


@contextmanager
def stage(what: str, share: Share = lambda: None, size: int | None = None) -> Iterator[None]:
    """A part of the work. Stages inside it are not shown."""
    if (display := _display.get()) is None:
        yield
    else:
        with display(Stage(what, share, size)), displayed_by(None):
            yield


@contextmanager
def counting(what: str, total: int) -> Iterator[Callable[[int], None]]:
    """A stage whose block says how many more of `total` things it has done."""
    done = 0

    def advance(more: int) -> None:
        nonlocal done
        done += more

    with stage(what, lambda: done / max(total, 1)):
        yield advance
