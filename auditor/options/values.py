"""Checking one option's value, with a message that names the option as it is typed."""

import math
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from numbers import Integral, Real
from typing import Any, TypeVar

from auditor.errors import OptionError
from auditor_adapters.support.names import suggest

Names = str | Sequence[str]
PathLike = str | os.PathLike[str]


class Default(int):
    """A default that can be told from the same number when it is given."""


SHEET_ITEMS = Default(30)


def check_pair(pair: Sequence[str] | None) -> None:
    if pair is not None and (isinstance(pair, str) or len(pair) != 2 or pair[0] == pair[1]):
        raise OptionError("--pair takes two different models.")


def check_board_name(name: str) -> str:
    if not re.fullmatch(r"\w[\w.+-]*", name):
        raise OptionError(f"{name!r} cannot name a board. Use letters, digits and . _ + -, such as 'nightly'.")
    return name


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def number(name: str, value: object) -> float:
    with suppress(OverflowError):
        if not isinstance(value, bool) and isinstance(value, Real) and math.isfinite(value):
            return float(value)
    raise OptionError(f"{flag(name)} must be a finite number, not {value!r}.")


def whole_number(name: str, value: object, *, least: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise OptionError(f"{flag(name)} must be a whole number, {least} or more, not {value!r}.")
    return int(value)


def yes_or_no(name: str, value: object) -> bool:
    if value not in (True, False):
        raise OptionError(f"{name} must be True or False, not {value!r}.")
    return bool(value)


Choice = TypeVar("Choice", bound=str)


def one_of(name: str, value: object, choices: Sequence[Choice]) -> Choice:
    for choice in choices:
        if choice == value:
            return choice
    raise OptionError(f"{flag(name)} cannot be {value!r}. {suggest(str(value), choices)}")


def names(value: Names | None) -> tuple[str, ...]:
    if value is None:
        return ()
    return tuple(map(str, value)) if isinstance(value, Iterable) and not isinstance(value, str) else (str(value),)


def listed(value: Names | None) -> tuple[str, ...]:
    """Names that are repeated, or have commas between."""
    return tuple(dict.fromkeys(part.strip() for entry in names(value) for part in entry.split(",") if part.strip()))


def assignments(name: str, value: Names | Mapping[str, Any] | None, form: str) -> dict[str, str]:
    """Read 'KEY=VALUE' entries, or a mapping. Where the form is '[KEY=]VALUE', a bare value has the key FOR_ALL."""
    if isinstance(value, Mapping):
        return {str(key): str(assigned) for key, assigned in value.items()}
    found: dict[str, str] = {}
    for entry in names(value):
        key, _, assigned = (part.strip() for part in entry.rpartition("="))
        if not assigned or not (key or form.startswith("[")):
            raise OptionError(f"{flag(name)} takes {form}, not {entry!r}.")
        if found.setdefault(key, assigned) != assigned:
            raise OptionError(f"{flag(name)} is given twice{f' for {key!r}' if key else ''}. Give it once.")
    return found


def checked_range(name: str, value: Sequence[float]) -> tuple[float, float]:
    ends = [number(name, end) for end in value] if isinstance(value, Iterable) else []
    if len(ends) != 2 or ends[0] >= ends[1]:
        raise OptionError(
            f"{flag(name)} takes the lowest possible score and then the highest, such as {flag(name)} 1 5."
        )
    return ends[0], ends[1]
