"""Telling a webhook of changes. Its URL is a secret: it is read from the environment, and never shown or stored."""

import os
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from auditor.options.values import PathLike
from auditor.output.page import printable
from auditor.storage import changes
from auditor.storage.database import opened
from auditor.workflows.watch.post import Fault, Webhook
from auditor.workflows.watch.results import BoardCheck
from auditor_adapters.core.provenance import Notice

VARIABLE = "AUDITOR_WEBHOOK_URL"
MOST_CHANGES = 20
# These are about the message. Any other refusal is about the address or the moment, and would meet every message.
REFUSALS = (400, 403, 406, 413, 415, 422, 451)
# Once failed posts have taken this long, the rest waits for the next check.
FAILING_SECONDS = 30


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
    delivery = _Delivery(Webhook(_url()), db, waiting)
    delivery.send_all()
    warnings = delivery.settle()
    return "failed" if warnings else "delivered", warnings


def _url() -> str:
    return os.environ.get(VARIABLE, "").strip()


@dataclass
class _Delivery:
    """`waiting` has what is left of each message, by its number in the store."""

    hook: Webhook
    db: PathLike | None
    waiting: dict[int, str]
    faults: dict[int, Fault] = field(default_factory=dict)
    took_any: bool = False

    def send_all(self) -> None:
        """Messages go together while that works, and then singly, so that a bad one holds back no other."""
        together, lost_seconds = True, 0.0
        while due := [number for number in self.waiting if number not in self.faults]:
            text, rests = self._next_post(due if together else due[:1])
            started = time.monotonic()
            if (fault := self.hook.post(text)) is None:
                self.took_any = True
                self._keep(rests)
                continue
            lost_seconds += time.monotonic() - started
            if lost_seconds > FAILING_SECONDS or not (fault.status in REFUSALS or fault.status >= 500):
                self.faults |= dict.fromkeys(due, Fault(fault.cause))
            elif len(rests) > 1:
                together = False
            else:
                self.faults[due[0]] = fault

    def settle(self) -> list[Notice]:
        """Only a webhook that takes other messages shows that a refusal is for good."""
        warnings = []
        for number, fault in self.faults.items():
            if self.took_any and fault.status in REFUSALS:
                message = (
                    f"The webhook in {VARIABLE} takes other messages but refused this one ({fault.cause}), so it is "
                    f"not sent again: {' '.join(self.waiting[number].splitlines())}"
                )
                warnings.append(Notice("webhook_refused", message))
                self._keep({number: ""})
        if self.waiting:
            cause = self.faults[max(self.waiting)].cause
            which = "all of the" if self.took_any else "the"
            message = (
                f"The webhook in {VARIABLE} did not take {which} changes ({cause}). The next check sends them again."
            )
            warnings.append(Notice("webhook_failed", message))
        return warnings

    def _next_post(self, due: Sequence[int]) -> tuple[str, dict[int, str]]:
        """As much as one post holds, and what that leaves of each message in it."""
        text, rest = self.hook.split(self.waiting[due[0]])
        rests = {due[0]: rest}
        for number in () if rest else due[1:]:
            if not self.hook.fits(longer := f"{text}\n\n{self.waiting[number]}"):
                break
            text, rests[number] = longer, ""
        return text, rests

    def _keep(self, rests: dict[int, str]) -> None:
        with opened(self.db, write=True) as store:
            changes.keep_unsent(store, rests)
        self.waiting = {number: rest for number, rest in (self.waiting | rests).items() if rest}
