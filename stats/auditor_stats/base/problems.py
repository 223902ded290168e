"""The two ways to tell a user of a problem: an error and a caution. Nothing here loads NumPy."""

from typing import NamedTuple


class AnalysisError(ValueError):
    """Scores, labels or options that cannot be analysed. The message says what to do."""


class Caution(NamedTuple):
    """A warning about a result. `code` is for scripts and `message` for people."""

    code: str
    message: str
