"""What the last check of a board saw, which the store keeps as JSON."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace

from auditor.model.claim import Look
from auditor.storage import changes
from auditor.storage.database import Store

# An early state says only that the check failed.
UNKNOWN_CAUSE = ""


@dataclass(frozen=True)
class Memory:
    """A later field needs a default, so that stored states still load."""

    snapshot: int | None = None
    # Each model that could not be read, with the last snapshot that had it whole, or 0.
    unread: dict[str, int] = field(default_factory=dict)
    # The last status of each claim, by the claim as JSON.
    claims: dict[str, str] = field(default_factory=dict)
    # Why the check failed.
    error: str | None = None
    source: list[str] = field(default_factory=list)

    @classmethod
    def recall(cls, store: Store, board: str) -> "Memory":
        state = changes.recall(store, board)
        if state.pop("failed", False):
            state.setdefault("error", UNKNOWN_CAUSE)
        # A board that was pulled before its first check is held against that pull.
        return replace(cls(snapshot=len(store.snapshots(board)) or None), **state)

    @property
    def failed(self) -> bool:
        return self.error is not None

    def save(self, store: Store, board: str, news: str | None, looks: Mapping[str, Sequence[Look]]) -> None:
        changes.remember(store, board, asdict(self) | {"failed": self.failed}, news, looks)
