"""Checking a watchlist, once or regularly."""

from typing import get_args

from auditor.api.arguments import Progress
from auditor.options.keywords import public
from auditor.options.read import ReadOptions
from auditor.options.values import PathLike, one_of
from auditor.workflows.watch.results import Check, Schedule, Scheduler


@public(ReadOptions)
def check(watchlist: PathLike, *, strict: bool = False, db: PathLike | None = None, progress: Progress = None) -> Check:
    """Pull and audit each board of a watchlist, say what changed since its last check, and decide its claims.

    A board that fails has its `error` in the result, and does not stop the others. Changes are also posted to the
    webhook in the environment variable AUDITOR_WEBHOOK_URL.
    """
    from auditor.workflows.watch.check import check_watchlist

    return check_watchlist(watchlist, db, strict=strict, progress=progress)


@public(ReadOptions)
def schedule(
    watchlist: PathLike,
    scheduler: Scheduler,
    *,
    every: str = "1d",
    output: PathLike | None = None,
    install: str | None = None,
    strict: bool = False,
    db: PathLike | None = None,
    site: PathLike | None = None,
) -> Schedule:
    """Make an entry for cron, systemd or GitHub Actions that checks a watchlist; with `output`, in that folder.

    With `site`, each check also rebuilds the site in that folder, and on GitHub publishes it to Pages.
    """
    from auditor.workflows.watch.schedule import make_schedule, write_schedule

    chosen = one_of("for", scheduler, get_args(Scheduler))
    entry = make_schedule(watchlist, every, chosen, db, install, strict=strict, site=site)
    if output is not None:
        write_schedule(entry, output)
    return entry
