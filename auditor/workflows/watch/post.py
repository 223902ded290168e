"""One post to a webhook, in the form that its service takes. No text can call a channel or hide a link."""

import html
import re
import time
from bisect import bisect_left
from dataclasses import dataclass
from typing import Any

# Discord's path, whichever of its hosts or a relay serves it.
DISCORD = re.compile(r"[^?#]*/api(/v\d+)?/webhooks/\d+/[^/?#]+(?P<slack>/slack)?/?([?#].*)?")
# Slack cuts a message off at 40,000 characters, and Discord refuses one of over 2,000.
SLACK_LONGEST, DISCORD_LONGEST = 30_000, 2000
# Services that imitate Slack take a bare @name for a call. A space of no width after the @ prevents that.
MENTION = re.compile(r"(?<!\w)@|@(?=everyone|here)")
MARKDOWN = re.compile(r"[\\*_~`|\[\]<>]")
NO_EMBEDS = 4
# Discord takes a few posts in a row, and then asks for a second or two.
SHORT_WAIT, TRIES = 5, 3


@dataclass(frozen=True)
class Fault:
    """What went wrong, without an error's own words, which may hold the URL. `status` is 0 without an answer."""

    cause: str
    status: int = 0


class Webhook:
    def __init__(self, url: str) -> None:
        self._url, self._discord = url, DISCORD.fullmatch(url)
        self._key = "content" if self._discord and not self._discord["slack"] else "text"

    def fits(self, text: str) -> bool:
        # In UTF-16's units, the strictest way in which a service may count.
        size = len(self._escaped(text).encode("utf-16-le")) // 2
        return size <= (DISCORD_LONGEST if self._discord else SLACK_LONGEST)

    def split(self, text: str) -> tuple[str, str]:
        """The start that fits in one post, in whole lines where it can be, and the rest."""
        if self.fits(text):
            return text, ""
        most = bisect_left(range(len(text)), True, key=lambda size: not self.fits(text[: size + 1]))
        lines = text[: most + 1].rpartition("\n")[0]
        return (lines, text[len(lines) + 1 :]) if lines else (text[:most], text[most:])

    def post(self, text: str) -> Fault | None:
        from auditor_adapters.net import web
        from auditor_adapters.net.retries import TransientError, asked_wait
        from auditor_adapters.net.transfers import StalledError, Transfer

        transfer = Transfer("The webhook")

        def send() -> int:
            for _ in range(TRIES):
                # The status says all, so the answer's body is never waited for.
                with web.exchange(transfer, "POST", self._url, json=self._body(text)) as response:
                    wait = asked_wait(response) if response.status_code == 429 else None
                if wait is None or wait > SHORT_WAIT:
                    break
                time.sleep(wait)
            return response.status_code

        try:
            status = transfer.run(send)
        except TransientError as fault:
            return Fault(str(fault))
        except StalledError:
            return Fault(f"no answer in {transfer.seconds:g} seconds")
        return None if 200 <= status < 300 else Fault(f"HTTP {status}", status)

    def _escaped(self, text: str) -> str:
        text = MENTION.sub("@\u200b", text)
        if self._key == "content":
            return MARKDOWN.sub(r"\\\g<0>", text)
        # Discord reads its own links at its Slack address too.
        return html.escape(text.replace("](", "]\u200b(") if self._discord else text, quote=False)

    def _body(self, text: str) -> dict[str, Any]:
        if self._key == "content":
            return {"content": self._escaped(text), "allowed_mentions": {"parse": []}, "flags": NO_EMBEDS}
        return {"text": self._escaped(text), "mrkdwn": False, "unfurl_links": False}
