"""Write the manual's tables that come from the code: `python docs/generate.py`."""

import inspect
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import auditor
from auditor.cli.commands import main
from auditor.model.warning_codes import MEANINGS
from auditor.options.declaration import Option
from auditor.options.keywords import in_keywords, options_of
from auditor.options.spelling import FUNCTIONS

MARK = "<!-- Written by docs/generate.py, from here to the end. -->\n"
KINDS = {int: "A whole number", float: "A number", bool: "`True` or `False`", Path: "A path", str: "Text"}
CLICK_KINDS = {"integer": int, "float": float, "boolean": bool, "path": Path}
# Where the command line has no such option, or its help only makes sense in a terminal.
PYTHON_ONLY = {
    "targets": ("A target, a list of them, or a watchlist", "The boards of a site. [default: the shipped boards]"),
    "progress": ("A function", "It is called with the bytes downloaded and the bytes due."),
    "every": (None, "How often to check, such as 15m, 6h, 1d or 1w."),
    "p_b": (None, "The other model's expected accuracy."),
    "require": (None, "What the data must show of `a` against `b`, or of `new` against `old`, for the gate to pass."),
}


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = ["| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |" for row in (header, *rows)]
    return "\n".join(["", lines[0], "|---" * len(header) + "|", *lines[1:], ""])


def keyword_table() -> str:
    commands = {FUNCTIONS.get(name, name): command for name, command in main.commands.items()}
    functions = {name: getattr(auditor, name) for name in auditor.__all__ if name.islower() and "ppi_" not in name}
    takers: dict[tuple[str, ...], list[str]] = {}
    for name, function in functions.items():
        for row in _keywords(function, commands.get(name)):
            takers.setdefault(row, []).append(name)
    readers = [name for name, function in functions.items() if "reading" in inspect.signature(function).parameters]
    rows = ((*row[:3], _takers(names, readers), row[3]) for row, names in sorted(takers.items(), key=_by_name))
    return table(("Keyword", "Takes", "Default", "Functions", "Meaning"), rows)


def _by_name(entry: tuple[tuple[str, ...], list[str]]) -> str:
    return entry[0][0].strip("`")


def _takers(names: Sequence[str], readers: Sequence[str]) -> str:
    if set(readers) <= set(names):
        return ", ".join(["All that read a target", *(f"`{name}`" for name in names if name not in readers)])
    return ", ".join(f"`{name}`" for name in names)


def _keywords(function, command) -> Iterator[tuple[str, ...]]:
    """A keyword that no record declares is described by the command's own flag."""
    parameters, options = inspect.signature(function).parameters, dict(options_of(function))
    flags = {flag.name: flag for flag in command.params} if command else {}
    for name, parameter in parameters.items():
        if name not in options and parameter.default is not parameter.empty:
            options[name] = _declared(flags[name], parameter.default) if name in flags else Option("", str)
    for name, option in options.items():
        takes, meaning = PYTHON_ONLY.get(name, (None, option.help))
        meaning, _, worded = meaning.partition(" [default: ")
        default = "" if option.default in (None, ()) else f"`{option.default!r}`".replace("'", '"')
        worded = worded[:1].upper() + worded[1:-1]
        yield f"`{name}`", takes or _takes(option), worded or default, in_keywords(meaning)


def _declared(flag, default) -> Option:
    kind = (str,) * flag.nargs if flag.nargs > 1 else CLICK_KINDS.get(flag.type.name, str)
    return Option(flag.help, str, default, kind, choices=tuple(getattr(flag.type, "choices", ())))


def _takes(option: Option) -> str:
    if option.choices:
        return ", ".join(f'`"{choice}"`' for choice in option.choices)
    if isinstance(option.kind, tuple):
        return "`(low, high)`" if option.kind[0] is float else "Two names"
    if option.repeatable:
        form = f" `{option.metavar}`" if "=" in option.metavar else " paths" if option.kind is Path else " names"
        return f"One or more{form}"
    return "A gap" if option.metavar == "GAP" else KINDS[option.kind]


def warning_table() -> str:
    return table(("Code", "Meaning"), ((f"`{code}`", meaning) for code, meaning in sorted(MEANINGS.items())))


TABLES = {"python.md": keyword_table, "warnings.md": warning_table}


def current(name: str) -> str:
    """A page as it should be."""
    written = Path(__file__).with_name(name).read_text(encoding="utf-8")
    return written[: written.index(MARK)] + MARK + TABLES[name]()


if __name__ == "__main__":
    for name in TABLES:
        Path(__file__).with_name(name).write_text(current(name), encoding="utf-8")
