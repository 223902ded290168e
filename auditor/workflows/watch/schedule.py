"""Entries for the user's own scheduler. Each names the store, so that it is the same one on every run."""

import json
import os
import re
import shlex
import sys
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from platformdirs import user_config_path

from auditor.errors import InputError, OptionError
from auditor.options.values import PathLike
from auditor.storage.database import store_path
from auditor.workflows.watch.results import Schedule, Scheduler
from auditor.workflows.watch.watchlist import read_watchlist
from auditor.workflows.watch.webhook import VARIABLE
from auditor_adapters.support.files import replacing

MINUTES = {"m": 1, "h": 60, "d": 24 * 60, "w": 7 * 24 * 60}
# Schedulers are busiest on the hour.
MINUTE, HOUR = 17, 6
# A check that takes longer is ended, so that the next can start. That one goes on from the downloads.
CHECK_MINUTES = 120


@dataclass(frozen=True)
class _Timing:
    minutes: int
    cron: str
    calendar: str


def make_schedule(
    watchlist: PathLike,
    every: str,
    scheduler: Scheduler,
    db: PathLike | None,
    install: str | None,
    *,
    strict: bool,
    site: PathLike | None = None,
) -> Schedule:
    """With a `site` the entry runs that command, which checks the watchlist itself."""
    path, timing = Path(watchlist).absolute(), _timing(every)
    read_watchlist(Path(watchlist), db)
    name = "auditor-" + (re.sub(r"[^A-Za-z0-9]+", "-", path.stem).strip("-") or "check")
    folder = None if site is None else Path(os.path.abspath(os.path.expanduser(site)))  # noqa: PTH100, PTH111
    if folder and path.suffix.lower() != ".toml":
        raise InputError(f"A site knows a watchlist by its ending. Rename {path.name} to end in .toml.")
    if folder and (folder.is_file() or Path.cwd().is_relative_to(folder)):
        raise InputError(f"{folder} cannot be replaced by a site. Give --site a folder of its own.")
    if scheduler == "github":
        return _github(name, path, timing, install, strict, folder)
    work = ["site", str(path), "-o", str(folder)] if folder else ["check", str(path)]
    # -P keeps a folder called auditor, where the scheduler starts, from being taken for the package.
    command = [sys.executable, "-P", "-m", "auditor", *work, "--db", str(store_path(db).absolute())]
    if strict:
        command.append("--strict")
    secrets = user_config_path("leaderboard-auditor", appauthor=False) / "environment"
    for text in (*command, str(secrets)):
        if not text.isprintable() or "\\" in text:
            raise InputError(f"A scheduler cannot be given the path {text!r}. Move the file to a plainer one.")
    hint = f"For a webhook or the Hub, put {VARIABLE}='...' and HF_TOKEN='...' in {secrets}, readable only by you."
    if scheduler == "cron":
        file = shlex.quote(str(secrets))
        line = f"set -a; [ ! -r {file} ] || . {file}; {shlex.join([*command, '--quiet'])}"
        steps = "Add the line to your crontab, with `crontab -e`. It prints, and so mails, only when something changes."
        # To cron, a bare % ends the command.
        return Schedule("cron", {f"{name}.cron": f"{timing.cron} {line}\n".replace("%", r"\%")}, (steps, hint))
    return _systemd(name, command, timing, secrets, hint)


def write_schedule(schedule: Schedule, output: PathLike) -> None:
    """An entry that the user has changed since is not overwritten."""
    contents = {Path(output, name): text.encode() for name, text in schedule.files.items()}
    for path, content in contents.items():
        if path.exists() and path.read_bytes() != content:
            raise InputError(f"{path} exists and says something else. Remove it first, or choose another folder.")
    for path, content in contents.items():
        with replacing(path) as draft:
            draft.write_bytes(content)


def _timing(every: str) -> _Timing:
    asked = re.fullmatch(r"([0-9]{1,6}) ?([mhdw])", str(every).strip().lower())
    minutes = int(asked[1]) * MINUTES[asked[2]] if asked else 0
    if 5 <= minutes < 60 and 60 % minutes == 0:
        return _Timing(minutes, f"*/{minutes} * * * *", f"*-*-* *:00/{minutes}:00")
    if 0 < minutes < MINUTES["d"] and minutes % 60 == 0 and MINUTES["d"] % minutes == 0:
        return _Timing(minutes, f"{MINUTE} */{minutes // 60} * * *", f"*-*-* 00/{minutes // 60}:{MINUTE}:00")
    if minutes == MINUTES["d"]:
        return _Timing(minutes, f"{MINUTE} {HOUR} * * *", f"*-*-* {HOUR:02}:{MINUTE}:00")
    if minutes == MINUTES["w"]:
        return _Timing(minutes, f"{MINUTE} {HOUR} * * 1", f"Mon *-*-* {HOUR:02}:{MINUTE}:00")
    raise OptionError(
        f"--every cannot be {every!r}. Schedulers repeat evenly at 5m to 30m that divide an hour, at hours that "
        "divide a day, such as 6h, at 1d and at 1w."
    )


def _systemd(name: str, command: list[str], timing: _Timing, secrets: Path, hint: str) -> Schedule:
    # A variable is not expanded in the program's own path.
    words = [command[0], *(word.replace("$", "$$") for word in command[1:])]
    start = " ".join('"' + word.replace('"', r"\"") + '"' for word in words)
    service = (
        f"[Unit]\nDescription=Check the watchlist {name}\n\n"
        f"[Service]\nType=oneshot\nTimeoutStartSec={CHECK_MINUTES}min\nEnvironmentFile=-{secrets}\nExecStart={start}\n"
    )
    timer = (
        f"[Unit]\nDescription=Check the watchlist {name} regularly\n\n"
        f"[Timer]\nOnCalendar={timing.calendar}\nPersistent=true\n\n[Install]\nWantedBy=timers.target\n"
    )
    steps = (
        "Put both files in ~/.config/systemd/user, which -o does for you.",
        f"Then run: systemctl --user daemon-reload && systemctl --user enable --now {name}.timer",
        "So that it also runs while you are logged out, run: loginctl enable-linger",
        hint,
    )
    return Schedule("systemd", {f"{name}.service": service.replace("%", "%%"), f"{name}.timer": timer}, steps)


def _github(name: str, path: Path, timing: _Timing, install: str | None, strict: bool, site: Path | None) -> Schedule:
    if timing.minutes > MINUTES["d"]:
        raise OptionError("GitHub drops a cache, and so the downloads, after a week unused. Use --every 1d.")
    root = next((folder for folder in path.parents if (folder / ".git").exists()), path.parent)
    relative = f"./{path.relative_to(root).as_posix()}"
    # The site is built on GitHub's machine, which has no folder outside the repository.
    inside = site and (site.relative_to(root).as_posix() if site.is_relative_to(root) else site.name)
    if inside and (inside == "." or not re.fullmatch(r"[\w ./+-]+", inside)):
        raise InputError("On GitHub, --site is a folder in the repository, named with letters, digits and . _ + -")
    if "${{" in relative + (install or ""):
        raise InputError("GitHub would take ${{ in a name for an expression. Rename the file.")
    workflow = _workflow(
        name=name,
        title=f"Check {name.removeprefix('auditor-')}",
        cron=timing.cron,
        package=json.dumps(install) if install else "${{ vars.AUDITOR_PACKAGE }}",
        watchlist=json.dumps(relative, ensure_ascii=False),
        site=json.dumps(f"./{inside}", ensure_ascii=False) if inside else "",
        work='site "$WATCHLIST" -o "$SITE"' if inside else 'check "$WATCHLIST"',
        variable=VARIABLE,
        strict=" --strict" if strict else "",
        minutes=CHECK_MINUTES,
        job_minutes=CHECK_MINUTES + 30,
    )
    steps = [f"Commit the file to .github/workflows, in the repository that has {relative}."]
    if not install:
        steps.append("Set the repository variable AUDITOR_PACKAGE to this tool's git+https URL, or give --install.")
    steps.append(f"For a webhook or the Hub, add the secrets {VARIABLE} and HF_TOKEN.")
    steps.append(f"The store is kept on the branch {name}-store. Whoever can read the repository can read its scores.")
    if inside:
        steps.append("Under Settings, Pages, choose GitHub Actions as the source.")
        steps.append(f"All of ./{inside} is published. A Pages site is usually public, even if its repository is not.")
    steps.append("GitHub stops a public repository's schedule after 60 idle days. Enable it again under Actions.")
    return Schedule("github", {f"{name}.yml": workflow}, tuple(steps))


def _workflow(**values: object) -> str:
    """The template's own marks are <<name>>, since $ and braces belong to GitHub and the shell.

    The lines between <<if name>> and <<end>> are kept only where that value is not empty.
    """
    template = (files(__package__) / "workflow.yml.in").read_text("utf-8")
    template = re.sub(r"(?s)<<if (\w+)>>\n(.*?)<<end>>\n", lambda part: part[2] * bool(values[part[1]]), template)
    return re.sub(r"<<(\w+)>>", lambda mark: str(values[mark[1]]), template)
