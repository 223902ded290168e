"""The errors that the public API raises. Each message says what happened and what fixes it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from auditor_adapters.support.errors import SourceError
from auditor_stats.base.problems import AnalysisError


class AuditorError(Exception):
    """The base of every error that a caller can cause."""

    _with_flags: str | None = None

    @property
    def with_flags(self) -> str:
        """The message as the command line gives it. The error's own text names Python's keywords."""
        return self._with_flags or str(self)

    def respell(self, spell: Callable[[str], str]) -> None:
        self._with_flags = self.with_flags
        self.args = (spell(self._with_flags),)


class InputError(AuditorError):
    """A file, board or model cannot be found or used."""


class DataError(InputError, ValueError):
    """Scores or labels cannot be analysed as was asked, such as when there are too few labels."""


class WatchlistError(InputError):
    """A fault in a watchlist. It is mended in that file, whoever the caller is, so it is never respelt."""

    def respell(self, spell: Callable[[str], str]) -> None:
        pass


class StoreError(AuditorError):
    """The store cannot be opened or written."""


class OptionError(AuditorError, ValueError):
    """An option has a value that it cannot take."""


class AuditorWarning(UserWarning):
    """What a DataFrame cannot say for itself. Results hold their warnings, and raise none."""


@contextmanager
def translated() -> Iterator[None]:
    """Turn the errors of sources, of the statistics and of the file system into this package's own."""
    try:
        yield
    except (SourceError, AnalysisError) as error:
        kind = InputError if isinstance(error, SourceError) else DataError
        # It takes the other's place, or a traceback would give the message twice, and once with flags.
        raise kind(str(error)).with_traceback(error.__traceback__) from error.__cause__
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        raise InputError(f"{place}{error.strerror or error}.") from error
