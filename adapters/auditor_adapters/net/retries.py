"""Which answers are tried again, which are rate limits, and how long a server asks us to wait."""

import math
import re
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from typing import Any

from auditor_adapters.net.transfers import Outcome, cut_short
from auditor_adapters.support.errors import RateLimitError
from auditor_adapters.support.names import count

# Seconds before each further try.
WAITS = (1.0, 2.0, 4.0, 8.0)
# A server that asks for more seconds than these, over all tries, is not waited for.
LONGEST_WAIT = 20
# GitHub names no time when it blocks downloads, and is reported to do so for about this long.
USUAL_BLOCK_SECONDS = 30 * 60
RETRIED = (408, 500, 502, 503, 504)
# What follows these words in a message changes with the clock.
COME_BACK = " Come back in "


class TransientError(Exception):
    """Another try may succeed. The message is the cause, in a few words."""

    def __init__(self, cause: str, response: Any = None) -> None:
        super().__init__(cause)
        self.response = response


def raise_if_transient(response: Any) -> None:
    """Raise a `TransientError` for a rate limit, a server's fault, or less than was asked for."""
    status, asked = response.status_code, response.request.headers
    if status in RETRIED or is_rate_limit(response):
        raise TransientError(f"HTTP {status}", response)
    if status == 304 and "if-none-match" not in asked and "if-modified-since" not in asked:
        raise TransientError("HTTP 304, which was not asked for")
    if response.is_success and "range" not in asked:
        span = re.fullmatch(r"bytes (\d+)-(\d+)/(\d+)", response.headers.get("content-range", ""))
        if status == 206 or (span and int(span[2]) - int(span[1]) + 1 < int(span[3])):
            raise TransientError(f"HTTP {status} with only a part, which was not asked for")


def is_rate_limit(response: Any) -> bool:
    if response.status_code != 403:
        return bool(response.status_code == 429)
    headers = response.headers
    if headers.get("x-ratelimit-remaining") == "0" or headers.get("retry-after", "0") != "0":
        return True
    # GitHub's secondary limit may say so only in its short body.
    return bool(re.fullmatch(r"[0-9]{1,4}", headers.get("content-length", ""))) and b"rate limit" in response.read()


def asked_wait(response: Any) -> float | None:
    """The seconds until a server wants to be asked again, if it says so in a way that can be understood."""
    headers = response.headers
    after, reset = headers.get("retry-after", "").strip(), headers.get("x-ratelimit-reset", "")
    if spent := re.search(r"\br=0\s*;\s*t=([0-9]{1,8})\b", headers.get("ratelimit", "")):
        return float(spent[1])
    if re.fullmatch(r"[0-9]{1,8}(\.[0-9]+)?", after):
        return float(after)
    with suppress(ValueError, OverflowError):
        date = parsedate_to_datetime(after)
        # No limit lasts for years, so such a date is junk.
        if (seconds := date.replace(tzinfo=date.tzinfo or UTC).timestamp() - time.time()) < 1e8:
            return max(seconds, 0)
    if headers.get("x-ratelimit-remaining") == "0" and re.fullmatch("[0-9]{10}", reset):
        return max(int(reset) - time.time(), 0)
    return None


def retrying(what: str, attempt: Callable[[], Outcome], *, outwait_limits: bool = False, advice: str = "") -> Outcome:
    """Try again after each `TransientError`. A rate limit is final, unless it is short and we may `outwait_limits`."""
    waits, waited = iter(WAITS), 0.0
    while True:
        try:
            return attempt()
        except TransientError as fault:
            response, wait = fault.response, next(waits, None)
            asked = None if response is None else asked_wait(response)
            limited = response is not None and response.status_code not in RETRIED
            if (limited and (wait is None or not outwait_limits)) or (asked and waited + asked > LONGEST_WAIT):
                raise _stay_away(response, asked, advice if limited else "") from fault
            if wait is None:
                raise cut_short(what, str(fault)) from fault
            wait = max(wait, asked or 0)
            waited += wait
            time.sleep(wait)


def _stay_away(response: Any, asked: float | None, advice: str) -> RateLimitError:
    minutes = max(math.ceil((USUAL_BLOCK_SECONDS if asked is None else asked) / 60), 1)
    span = count(minutes, "minute") if minutes < 120 else count(math.ceil(minutes / 60), "hour")
    then = datetime.now(UTC) + timedelta(minutes=minutes + 1)
    when = f"about {span} (the server names no time)" if asked is None else f"{span}, at {then:%Y-%m-%d %H:%M} UTC"
    cause = "is out of service" if response.status_code in RETRIED else "says that its rate limit is used up"
    return RateLimitError(
        f"{response.request.url.host} {cause} (HTTP {response.status_code}), so the pull was stopped and no snapshot "
        f"was stored.{COME_BACK}{when}: the next pull goes on from the files in the cache. {advice}".rstrip()
    )
