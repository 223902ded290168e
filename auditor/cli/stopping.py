"""Ctrl-C and SIGTERM: the work unwinds, which removes its scratch files, and the program says that it stopped."""

import os
import signal
import socket
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

from auditor_adapters.support.sql import interrupt_queries

UNWIND_SECONDS = 3.5


def end_in_time() -> None:
    """For the program alone: end it soon after a signal, even where the work does not unwind.

    Python runs a handler only between two steps of the main thread, and one step may be a long call or a blocked
    write. The wake-up socket hears of the signal at once. Like any kill, this leaves the store whole.
    """
    heard, told = socket.socketpair()
    told.setblocking(False)

    def wait() -> None:
        with heard, told:
            while (number := heard.recv(1)[0]) not in (signal.SIGINT, signal.SIGTERM):
                pass
            time.sleep(UNWIND_SECONDS)
            os._exit(128 + number)

    signal.set_wakeup_fd(told.fileno())
    threading.Thread(target=wait, daemon=True).start()


def leave_transfers(status: int) -> None:
    """Exit at once if a transfer that was given up still runs: Python's shutdown would free OpenSSL under it."""
    # Not imported: if nothing has loaded it yet, there is no transfer.
    name = getattr(sys.modules.get("auditor_adapters.net.transfers"), "THREAD", None)
    if any(thread.name == name for thread in threading.enumerate()):
        # A pool that was interrupted while it started a worker does not wait for that one to remove its draft.
        for thread in threading.enumerate():
            if not thread.daemon and thread is not threading.current_thread():
                thread.join(1)
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(status)


@contextmanager
def stoppable() -> Iterator[None]:
    """Exit with 128 plus the signal's number, whatever became of the interrupt on its way out.

    DuckDB turns it into a RuntimeError, an import into an ImportError, and a reader may then blame the file.
    """
    received: list[int] = []

    def stop(number: int, frame: FrameType | None) -> None:
        received.append(number)
        interrupt_queries()
        raise KeyboardInterrupt

    # Only the main thread may set handlers. A signal that the parent ignores, as for a background job, stays ignored.
    numbers = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    before = {number: signal.signal(number, stop) for number in numbers if signal.getsignal(number) != signal.SIG_IGN}
    try:
        yield
    except KeyboardInterrupt:
        received.append(signal.SIGINT)
    except BaseException:
        if not received:
            raise
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
    if received:
        print("\nStopped.", file=sys.stderr)
        sys.exit(128 + received[0])
