"""The error that every source raises."""


class SourceError(Exception):
    """A source cannot be read. The message names the place, the cause and the fix."""
