"""The errors that sources raise."""

from collections.abc import Iterator
from contextlib import contextmanager


class SourceError(Exception):
    """A source cannot be read. The message names the place, the cause and the fix."""


class UnavailableError(SourceError):
    """Part of a source cannot be had. The rest can still be stored, marked as partial."""


class RateLimitError(SourceError):
    """A server asks us to stay away for a while. This ends the whole pull: no file is left out on its account."""


class ContentError(SourceError):
    """What a file holds cannot be used. `fix` is for the file's owner. `option` is advice that anyone can follow."""

    def __init__(self, cause: str, fix: str = "Write it again, or remove it.", option: str = "") -> None:
        super().__init__(cause, fix, option)
        self.cause, self.fix, self.option = cause, fix, option

    def __str__(self) -> str:
        return " ".join(filter(None, self.args))

    @property
    def otherwise(self) -> str:
        """The fix, to follow other advice."""
        return self.fix and f"Otherwise {self.fix[0].lower()}{self.fix[1:]}"


@contextmanager
def expecting(file: str, layout: str) -> Iterator[None]:
    """Report a file that lacks a field, or has one of the wrong type, as not having its layout."""
    try:
        yield
    except (KeyError, IndexError, TypeError, AttributeError, ValueError, OverflowError) as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else "a field has an unexpected value"
        raise ContentError(f"{file} is not laid out like {layout}: {cause}.") from error


def cause_of(error: SourceError) -> str:
    """What to say of a stranger's file."""
    return f"{error.cause} {error.option}".rstrip() if isinstance(error, ContentError) else str(error)
