"""What `schedule` returns."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from auditor.output.result import Result

Scheduler = Literal["cron", "systemd", "github"]


@dataclass(frozen=True)
class Schedule(Result):
    """The files of a scheduler's entry, by name, and the steps that install them."""

    scheduler: Scheduler
    files: Mapping[str, str]
    steps: tuple[str, ...]
