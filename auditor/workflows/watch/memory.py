"""What the last check of a board saw, which the store keeps as JSON."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, datetime
from typing import TypedDict

from auditor.model.claim import Look
from auditor.storage import changes
from auditor.storage.database import Store
from auditor.workflows.watch.results import BoardCheck

# An early state says only that the check failed.
UNKNOWN_CAUSE = ""
MOST_NEWS, MOST_MESSAGES = 5, 20


class News(TypedDict):
    """The first `messages` of one check, which found this many `changes`."""

    at: str
    messages: list[str]
    changes: int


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
    # For a site: each claim's status and sentence, and the last checks that found a change, newest first.
    decided: list[list[str]] = field(default_factory=list)
    news: list[News] = field(default_factory=list)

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

    def with_news(self, result: BoardCheck, earlier: Sequence[News]) -> "Memory":
        """A check that failed leaves the claims as they were."""
        if result.snapshot is None:
            return self
        messages = [change.message for change in sorted(result.changes, key=lambda c: c.kind != "claim_changed")]
        now = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        news = [News(at=now, messages=messages[:MOST_MESSAGES], changes=len(messages))] if messages else []
        decided = [[claim.status, claim.sentence] for claim in result.claims]
        return replace(self, decided=decided, news=[*news, *earlier][:MOST_NEWS])

    def save(self, store: Store, board: str, news: str | None, looks: Mapping[str, Sequence[Look]]) -> None:
        changes.remember(store, board, asdict(self) | {"failed": self.failed}, news, looks)
