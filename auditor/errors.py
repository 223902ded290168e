"""The errors that the public API raises. Each message says what happened and what fixes it."""

from collections.abc import Iterator
from contextlib import contextmanager

from auditor_adapters.support.errors import SourceError
from auditor_stats.base.problems import AnalysisError


class AuditorError(Exception):
    """The base of every error that a caller can cause."""


class InputError(AuditorError):
    """A file, board or model cannot be found or used."""


class DataError(InputError, ValueError):
    """Scores or labels cannot be analysed as was asked, such as when there are too few labels."""


class StoreError(AuditorError):
    """The store cannot be opened or written."""


class OptionError(AuditorError, ValueError):
    """An option has a value that it cannot take."""


@contextmanager
def translated() -> Iterator[None]:
    """Turn the errors of sources, of the statistics and of the file system into this package's own."""
    try:
        yield
    except SourceError as error:
        raise InputError(str(error)) from error
    except AnalysisError as error:
        raise DataError(str(error)) from error
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        raise InputError(f"{place}{error.strerror or error}.") from error
