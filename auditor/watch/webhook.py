"""Telling a webhook of changes. Its URL is a secret: it is read from the environment, and never shown or stored."""

import html
import os
from collections.abc import Sequence
from typing import Literal

from auditor.option_values import PathLike
from auditor.render.document import printable
from auditor.store import changes
from auditor.store.database import opened
from auditor.watch.results import BoardCheck
from auditor_adapters.provenance import Notice

VARIABLE = "AUDITOR_WEBHOOK_URL"
MOST_CHANGES = 20
# Slack cuts a message off at 40,000 characters.
LONGEST = 30_000


def news(board: BoardCheck) -> str | None:
    """The message for a board's changes, if there are any and somebody is listening. Claims come first."""
    if not board.changes or not _url():
        return None
    ordered = sorted(board.changes, key=lambda change: change.kind not in ("check_failed", "claim_changed"))
    lines = [f"- {change.message[:1000]}" for change in ordered[:MOST_CHANGES]]
    if len(ordered) > MOST_CHANGES:
        lines.append(f"- and {len(ordered) - MOST_CHANGES:,} more")
    title = board.name if board.snapshot is None else f"{board.name}, snapshot {board.snapshot}"
    return "\n".join(map(printable, [f"{title}:", *lines]))


def deliver(
    db: PathLike | None, boards: Sequence[str]
) -> tuple[Literal["not_set", "nothing_to_send", "delivered", "failed"], list[Notice]]:
    """Send what is waiting, oldest first. What is not taken stays for the next check."""
    if not _url():
        return "not_set", []
    with opened(db) as store:
        waiting = changes.unsent(store, boards)
    if not waiting:
        return "nothing_to_send", []
    while waiting:
        batch: dict[int, str] = {}
        for number, message in waiting.items():
            if batch and sum(map(len, batch.values())) + len(message) > LONGEST:
                break
            batch[number] = message
        if fault := _post("\n\n".join(batch.values())):
            message = f"The webhook in {VARIABLE} did not take the changes ({fault}). The next check sends them again."
            return "failed", [Notice("webhook_failed", message)]
        with opened(db, write=True) as store:
            changes.mark_sent(store, list(batch))
        waiting = {number: message for number, message in waiting.items() if number not in batch}
    return "delivered", []


def _url() -> str:
    return os.environ.get(VARIABLE, "").strip()


def _post(text: str) -> str | None:
    """What went wrong, without the error's own words, which may hold the URL."""
    import httpx

    # Escaped, and with formatting off, a model's name cannot become a link or call a channel.
    body = {"text": html.escape(text, quote=False), "mrkdwn": False, "unfurl_links": False}
    try:
        response = httpx.post(_url(), json=body, timeout=30)
    except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
        return type(error).__name__
    return None if response.is_success else f"HTTP {response.status_code}"
