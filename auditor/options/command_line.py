"""Options written out again, as the command that repeats a call."""

import os
import shlex
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path, PurePath
from typing import Any

from auditor.options.compare import CompareOptions
from auditor.options.criteria import DiffGate
from auditor.options.declaration import Options
from auditor.options.read import ReadOptions
from auditor.options.values import PathLike, flag
from auditor_adapters.table.in_memory import name_in_memory


def changed(given: Mapping[str, Any], record: type[Options]) -> dict[str, Any]:
    """The options of `record` and of reading that are not at their defaults, other than the store's place."""
    declared = ReadOptions.declared() | record.declared()
    del declared["db"]
    defaults = {name: (None, (), option.default) for name, option in declared.items()}
    # An array can only be compared as a list.
    plain = {
        name: value.tolist() if hasattr(value, "tolist") else value for name, value in given.items() if name in defaults
    }
    return {name: value for name, value in plain.items() if value not in defaults[name]}


def command_line(
    command: str, target: Any, output: str | None, options: Mapping[str, Any], *, folders: bool = False
) -> str:
    """Without `folders` it is fit for sharing."""
    path: Callable[[Any], str] = str if folders else without_folder
    if name_in_memory(target):
        given = "".join(f", {name}={value!r}" for name, value in options.items() if value is not None)
        return f"auditor.{command}(table, output={output!r}{given})"
    targets = [target] if isinstance(target, str | os.PathLike) else target
    flags = (word for name, value in options.items() if value is not None for word in _words(name, value, path))
    return shlex.join(["auditor", command, *map(path, targets), *flags, *(["-o", output] if output else [])])


def without_folder(path: PathLike) -> str:
    return PurePath(path).name if PurePath(path).is_absolute() else str(path)


def _words(name: str, value: Any, path: Callable[[Any], str]) -> list[str]:
    option = (ReadOptions.declared() | CompareOptions.declared() | DiffGate.declared()).get(name)
    if option and option.kind is bool:
        return [flag(name) if value else str(option.negation)]
    if name == "pair" or (option and isinstance(option.kind, tuple)):
        return [flag(name), *(str(part).removesuffix(".0") if isinstance(part, float) else str(part) for part in value)]
    if isinstance(value, Mapping):
        value = [f"{key}={'' if entry is None else entry}" for key, entry in value.items()]
    values = value if isinstance(value, Sequence) and not isinstance(value, str) else [value]
    written = path if option and option.kind is Path else str
    return [word for entry in values for word in (flag(name), written(entry))]
