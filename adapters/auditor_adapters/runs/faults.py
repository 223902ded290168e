"""What becomes of a file that cannot be used. A stranger's is left out and named. One's own is an error."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from auditor_adapters.core.exclusion import without_file
from auditor_adapters.core.source import File, LocalFile
from auditor_adapters.runs.entrants import Entrant
from auditor_adapters.runs.run import FoundRuns
from auditor_adapters.support.errors import ContentError, SourceError, UnavailableError, cause_of
from auditor_adapters.support.names import option as as_option

# Anything else, such as a rate limit, is about the whole pull and ends it.
FILE_FAULTS = (ContentError, UnavailableError)


@dataclass(frozen=True)
class Faults:
    """`models` are all that were chosen."""

    found: FoundRuns
    models: Collection[str]

    def leave_out(self, entrant: Entrant, cause: str, *, option: str = "", last_resort: str = "") -> None:
        """`option` is advice that keeps the model on the board, whoever's the file is."""
        if not entrant.own:
            return self._record(entrant, f"{cause} {option}".rstrip())
        start = "Or leave" if option else "Leave"
        exclude = f"{start} the model out with {as_option('--exclude', entrant.model)}." if len(self.models) > 1 else ""
        raise SourceError(" ".join(filter(None, (cause, option, exclude, last_resort))))

    def unreadable(self, entrant: Entrant, error: ContentError | UnavailableError) -> None:
        if isinstance(error, UnavailableError):
            self._record(entrant, str(error))
        elif entrant.own and error.option:
            self.leave_out(entrant, error.cause, option=error.option)
        else:
            self.leave_out(entrant, error.cause, last_resort=error.otherwise if len(self.models) > 1 else error.fix)

    def _record(self, entrant: Entrant, why: str) -> None:
        self.found.lacks(entrant.model, "unavailable", f"{entrant.name} is left out of {entrant.benchmark}. {why}")


@contextmanager
def opening(file: File, found: FoundRuns, files: Collection[File]) -> Iterator[None]:
    """For one of several files that must be read before it is known whose runs it holds."""
    try:
        yield
    except FILE_FAULTS as error:
        if isinstance(error, UnavailableError) or not isinstance(file, LocalFile):
            found.lacks("", "unavailable", f"Left out: {cause_of(error)}")
        elif len(files) > 1:
            raise without_file(file.name, error) from error
        else:
            raise


@contextmanager
def from_a_stranger() -> Iterator[None]:
    """For a file that the whole pull needs."""
    try:
        yield
    except ContentError as error:
        raise SourceError(error.cause) from error
