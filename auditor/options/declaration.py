"""An option is declared as a field of a frozen record, which then holds its checked value."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Self, get_args

from auditor.options import values

# Takes the option's name and what was given, and gives the value to use.
Check = Callable[[str, Any], Any]


@dataclass(frozen=True)
class Option:
    """`kind` is the type of its value on the command line. `negation` is the flag that turns a switch off."""

    help: str
    check: Check
    default: Any = None
    kind: type | tuple[type, ...] = str
    metavar: str | None = None
    choices: tuple[str, ...] = ()
    repeatable: bool = False
    negation: str | None = None


@dataclass(frozen=True)
class Options:
    @classmethod
    def declared(cls) -> dict[str, Option]:
        return {own.name: own.metadata["option"] for own in fields(cls) if own.metadata}

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Self:
        """Check those of the given values that are this record's. None leaves the default."""
        own = cls.declared().items()
        return cls(**{name: option.check(name, given[name]) for name, option in own if given.get(name) is not None})


def option(help: str, check: Check, default: Any = None, **more: Any) -> Any:
    return field(default=default, metadata={"option": Option(help, check, default, **more)})


def repeatable(metavar: str, help: str, check: Check, kind: type = str) -> Any:
    declared = Option(help, check, kind=kind, metavar=metavar, repeatable=True)
    return field(default_factory=lambda: check(metavar, ()), metadata={"option": declared})


def choice(choices: Any, help: str, default: str | None = None) -> Any:
    names = get_args(choices)
    return option(help, lambda name, value: values.one_of(name, value, names), default, choices=names)


def switch(help: str, default: bool | None = False, negation: str | None = None) -> Any:
    return option(help, values.yes_or_no, default, kind=bool, negation=negation)


def text(metavar: str, help: str) -> Any:
    return option(help, lambda name, value: str(value), metavar=metavar)


def path(metavar: str, help: str) -> Any:
    return option(help, lambda name, value: value, kind=Path, metavar=metavar)


def whole_number(help: str, default: int | None, *, least: int, metavar: str | None = None) -> Any:
    return option(
        help, lambda name, value: values.whole_number(name, value, least=least), default, kind=int, metavar=metavar
    )


def score_range(help: str) -> Any:
    return option(help, values.checked_range, kind=(float, float), metavar="LOW HIGH")
