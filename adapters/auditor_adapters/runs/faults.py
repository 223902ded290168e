"""A faulty file: a stranger's (a download) is left out and named, and one's own (on disk) is an error."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from auditor_adapters.core.exclusion import without_file
from auditor_adapters.core.provenance import UNKNOWN_MODEL
from auditor_adapters.core.source import File, LocalFile
from auditor_adapters.runs.entrants import Entrant
from auditor_adapters.runs.run import FoundRuns
from auditor_adapters.support import names
from auditor_adapters.support.errors import ContentError, SourceError, UnavailableError, cause_of, expecting

# Anything else, such as a rate limit, is about the whole pull and ends it.
FILE_FAULTS = (ContentError, UnavailableError)


@dataclass(frozen=True)
class FaultPolicy:
    """Leaves an entrant out or refuses it, by whose file it is. `models` are all that were chosen."""

    found: FoundRuns
    models: Collection[str]
    left_out: set[Entrant] = field(default_factory=set)

    def kept(self, entrants: Iterable[Entrant]) -> list[Entrant]:
        return [entrant for entrant in entrants if entrant not in self.left_out]

    def leave_out(self, entrant: Entrant, cause: str, *, option: str = "", last_resort: str = "") -> None:
        """`option` is advice that keeps the model on the board, whoever's the file is."""
        if not entrant.is_local:
            return self._record(entrant, f"{cause} {option}".rstrip())
        start = "Or leave" if option else "Leave"
        exclude = f"{start} the model out with {names.option('--exclude', entrant.model)}." * (len(self.models) > 1)
        raise SourceError(" ".join(filter(None, (cause, option, exclude, last_resort))))

    def unreadable(self, entrant: Entrant, error: ContentError | UnavailableError) -> None:
        if isinstance(error, UnavailableError):
            self._record(entrant, str(error))
        elif entrant.is_local and error.option:
            self.leave_out(entrant, error.cause, option=error.option)
        else:
            self.leave_out(entrant, error.cause, last_resort=error.otherwise if len(self.models) > 1 else error.fix)

    def _record(self, entrant: Entrant, why: str) -> None:
        self.left_out.add(entrant)
        self.found.lacks(entrant.model, "unavailable", f"{entrant.name} is left out of {entrant.benchmark}. {why}")


@contextmanager
def opening(file: File, found: FoundRuns, files: Collection[File], layout: str) -> Iterator[None]:
    """For one of several files that must be read before it is known whose runs it holds."""
    try:
        with expecting(file.name, layout):
            yield
    except FILE_FAULTS as error:
        if isinstance(error, UnavailableError) or not isinstance(file, LocalFile):
            found.lacks(UNKNOWN_MODEL, "unavailable", f"Left out: {cause_of(error)}")
        elif len(files) > 1:
            raise without_file(file.name, error) from error
        else:
            raise
