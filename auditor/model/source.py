"""Where a board came from, and how it is listed."""

from dataclasses import dataclass, field
from typing import Literal

from auditor.model.kinds import Kind
from auditor_adapters.core.provenance import Check, Origin, Provenance

OVERALL = "overall"
SourceKind = Literal["file", "dataframe", "stored", "export", "shipped"]


@dataclass(frozen=True)
class Source:
    """What was audited."""

    name: str
    kind: SourceKind
    snapshot: int | None
    taken_at: str | None
    adapter: str
    title: str | None
    credit: str | None
    partial: bool
    origins: tuple[Origin, ...]
    checks: tuple[Check, ...]

    @classmethod
    def of(
        cls, about: Provenance, name: str, kind: SourceKind, snapshot: int | None = None, taken_at: str | None = None
    ) -> "Source":
        described = about.source, about.title, about.credit, about.partial, about.origins, about.checks
        return cls(name, kind, snapshot, taken_at, *described)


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
    # For the words of its page.
    holds: Kind = field(default="items", repr=False, compare=False)
