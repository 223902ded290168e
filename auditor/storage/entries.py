"""A board as it is listed."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from auditor.model.source import SourceKind

if TYPE_CHECKING:
    pass


@dataclass(frozen=True)
class BoardEntry:
    """A board at its newest snapshot."""

    name: str
    kind: SourceKind
    snapshot: int | None
    taken_at: str | None
    models: int
    items: int
    benchmarks: int
    partial: bool
    location: str
