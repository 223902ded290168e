"""Which options a public function takes. Its docstring and its command's flags follow from that."""

import inspect
import textwrap
from collections.abc import Callable, Mapping, Sequence
from functools import wraps
from typing import Any, TypedDict, TypeVar, Unpack, cast

from auditor.errors import OptionError, translated
from auditor.options.declaration import Option, Options
from auditor_adapters.support.names import suggest

Function = TypeVar("Function", bound=Callable[..., Any])

_TAKEN: dict[Callable[..., Any], dict[str, Option]] = {}


def public(*records: type[Options], reading: Sequence[type[Options]] = ()) -> Callable[[Function], Function]:
    """Make a function part of the API: it documents its options, refuses others, and raises only the API's errors.

    `records` declare the options that its signature spells out, and `reading` those that `**reading` stands for.
    """

    def publish(function: Function) -> Function:
        spelt_out = inspect.signature(function).parameters.keys() - {"reading"}
        known = {name: option for record in reversed(records) for name, option in record.declared().items()}
        own = {name: known[name] for name in inspect.signature(function).parameters if name in known}
        shared = {name: option for record in reading for name, option in record.declared().items()}

        @wraps(function)
        def checked(*arguments: Any, **keywords: Any) -> Any:
            for name in keywords:
                if name not in spelt_out and name not in shared:
                    raise OptionError(f"There is no option {name!r} here. {suggest(name, {*own, *shared})}")
            with translated():
                return function(*arguments, **keywords)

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


def _listed(heading: str, options: Mapping[str, Option]) -> str:
    lines = []
    for name, option in options.items():
        form = " | ".join(map(repr, option.choices)) or option.metavar
        said = f"{name}{f' ({form})' if form else ''}: {option.help}"
        lines += textwrap.wrap(said, 100, initial_indent=" " * 4, subsequent_indent=" " * 8)
    return f"\n\n{heading}:\n" + "\n".join(lines) if lines else ""
