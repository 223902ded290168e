"""What went into the messages of one call, for a caller who spells their flags in another way.

A message is plain text, in which `--top` may be our flag or somebody's model, and the word after a flag may be its
value or the rest of the sentence.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Wording:
    """`names` are users' own that could pass for flags. `advice` has the flag and value of each option as typed."""

    names: set[str] = field(default_factory=set)
    advice: dict[str, tuple[str, str]] = field(default_factory=dict)


_WORDING: ContextVar[Wording | None] = ContextVar("wording", default=None)


@contextmanager
def noting() -> Iterator[Wording]:
    """A block inside another adds to its notes."""
    wording = _WORDING.get() or Wording()
    token = _WORDING.set(wording)
    try:
        yield wording
    finally:
        _WORDING.reset(token)


def note_names(names: Iterable[str]) -> None:
    if wording := _WORDING.get():
        wording.names.update(name for name in names if "--" in name)


def note_advice(typed: str, flag: str, value: str) -> None:
    if wording := _WORDING.get():
        wording.advice[typed] = flag, value
