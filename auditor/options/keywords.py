"""Which options a public function takes. Its docstring and its command's flags follow from that."""

import inspect
import os
import textwrap
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import wraps
from typing import Any, TypedDict, TypeVar, Unpack, cast

from auditor.errors import AuditorError, OptionError, translated
from auditor.options.declaration import Option, Options
from auditor.options.spelling import Speller
from auditor_adapters.support.names import suggest
from auditor_adapters.support.wording import note_names, noting

Function = TypeVar("Function", bound=Callable[..., Any])

_TAKEN: dict[Callable[..., Any], dict[str, Option]] = {}


def public(
    *records: type[Options], reading: Sequence[type[Options]] = (), but: Sequence[str] = ()
) -> Callable[[Function], Function]:
    """Make a function part of the API: it documents its options, refuses others, and raises only the API's errors.

    Messages are written with flags. Here they get the keywords that a Python caller types.

    `records` declare the options that its signature spells out, and `reading` those that `**reading` stands for.
    `but` names parameters that mean something else than the option of their name.
    """

    def publish(function: Function) -> Function:
        spelt_out = inspect.signature(function).parameters.keys() - {"reading"}
        known = {name: option for record in reversed(records) for name, option in record.declared().items()}
        own = {name: known[name] for name in inspect.signature(function).parameters if name in known.keys() - but}
        shared = {name: option for record in reading for name, option in record.declared().items()}

        @wraps(function)
        def checked(*arguments: Any, **keywords: Any) -> Any:
            for name in keywords:
                if name not in spelt_out and name not in shared:
                    raise OptionError(f"There is no option {name!r} here. {suggest(name, {*own, *shared})}")
            with noting():
                try:
                    with translated():
                        return function(*arguments, **keywords)
                except AuditorError as error:
                    note_names(_texts([arguments, list(keywords.values())]))
                    error.respell(in_keywords)
                    raise

        checked.__doc__ = (
            inspect.cleandoc(function.__doc__ or "") + _listed("Options", own) + _listed("Reading", shared)
        )
        if shared:
            # So that what inspects the signature finds these keywords too.
            typed = cast(Any, TypedDict)("Reading", dict.fromkeys(shared, Any), total=False)
            function.__annotations__["reading"] = Unpack[typed]
        _TAKEN[checked] = own | shared
        return cast(Function, checked)

    return publish


def options_of(function: Callable[..., Any]) -> dict[str, Option]:
    return _TAKEN[function]


def in_keywords(message: str) -> str:
    """A message of the call under way, with keywords for its flags. Its advice may be about any public function."""
    options = [entry for taken in _TAKEN.values() for entry in taken.items()]
    # What no record declares is text to a message, or else a switch.
    options += [
        (name, Option("", lambda _, value: value, kind=bool if parameter.annotation is bool else str))
        for function in _TAKEN
        for name, parameter in inspect.signature(function).parameters.items()
    ]
    with noting() as wording:
        return Speller(options, wording).spell(message)


def _texts(given: object) -> Iterator[str]:
    """The caller's own words among some arguments."""
    if isinstance(given, str | os.PathLike):
        yield str(given)
    elif isinstance(given, Mapping):
        yield from _texts([*given, *(value for value in given.values() if isinstance(value, str))])
    elif isinstance(given, list | tuple):
        yield from (text for entry in given for text in _texts(entry))


def _listed(heading: str, options: Mapping[str, Option]) -> str:
    lines = []
    for name, option in options.items():
        form = " | ".join(map(repr, option.choices)) or option.metavar
        said = f"{name}{f' ({form})' if form else ''}: {option.help}"
        lines += textwrap.wrap(said, 100, initial_indent=" " * 4, subsequent_indent=" " * 8)
    return f"\n\n{heading}:\n" + "\n".join(lines) if lines else ""
