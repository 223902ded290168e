"""A message that names flags, as a Python caller would type them: `--missing common` becomes `missing="common"`."""

import json
import re
import shlex
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from auditor.options.declaration import Option
from auditor.options.values import flag
from auditor_adapters.support.wording import Wording

# Where the command line has another word than Python.
OTHER_FLAGS = {"name": "--as", "scheduler": "--for", "board": "--in"}
FUNCTIONS = {"alignment": "judge_alignment"}
STREAM = "--format csv"

QUOTED = r"""(?<!\w)(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")(?!\w)"""
# Not the inside of a path or of a longer name.
START, END = r"(?<![^\s(`])", r"(?=[.,;:)`]*(?:\s|$))"
FLAG = re.compile(rf"--[a-z][a-z0-9-]*(?:{END}|(?==))")
COMMAND = r"`(?:auditor (?=[a-z])|(?=[a-z]+ --))(?P<command>[a-z]+)(?P<words>(?: [^`]*)?)`"
NUMBER, PLACEHOLDER = r"-?\d+(?:\.\d+)?(?:e[-+]?\d+)?", r"[A-Z]+"
# Any other plain word after a flag is the rest of the sentence, unless it was noted as advice.
TEXT = r"'[^']*'|none|filename|(?![a-z]+[.,;:)`]*(?:\s|$))[\w*]\S*?"


class _Argument(NamedTuple):
    """`value` is Python's text for it, or None where a message only names the option. `end` is where it stops."""

    keyword: str
    value: str | None
    end: int


class Speller:
    def __init__(self, options: Iterable[tuple[str, Option]], wording: Wording) -> None:
        """Several commands may each have an option of one name, with choices of their own."""
        self.wording, self.options = wording, dict[str, tuple[str, Option]]()
        self.choices: dict[str, set[str]] = {}
        for name, option in options:
            self.choices.setdefault(name, set()).update(option.choices)
            for typed in filter(None, (OTHER_FLAGS.get(name) or flag(name), option.negation)):
                self.options.setdefault(typed, (name, option))
        own = (rf"{START}{re.escape(name)}{END}" for name in sorted(wording.names, key=len, reverse=True))
        self.parts = re.compile("|".join([QUOTED, *own, COMMAND, rf"{START}(?P<flag>--)"]))

    def spell(self, message: str) -> str:
        said, done = [], 0
        while part := self.parts.search(message, done):
            text, end = part[0], part.end()
            if part["command"]:
                text = self._call(part["command"], part["words"].strip())
            elif message.startswith(STREAM, part.start()) and part["flag"]:
                text, end = "`auditor.stream_pairs`", part.start() + len(STREAM)
            elif part["flag"] and (arguments := list(self._arguments(message, part.start()))):
                text, end = _written(arguments), arguments[-1].end
            said += [message[done : part.start()], text]
            done = end
        return "".join([*said, message[done:]])

    def _call(self, command: str, words: str) -> str:
        if words == STREAM:
            return "`auditor.stream_pairs`"
        positional, dashes, flags = words.partition("--")
        given = [*positional.split(), self.spell(dashes + flags)] if positional else ["...", self.spell(words)]
        arguments = f"({', '.join(filter(None, given))})" if words else ""
        return f"`auditor.{FUNCTIONS.get(command, command)}{arguments}`"

    def _arguments(self, message: str, start: int) -> Iterator[_Argument]:
        """The options that follow one another from `start`, as they would be pasted into a shell."""
        while argument := self._argument(message, start):
            yield argument
            if not message.startswith(" ", argument.end):
                return
            start = argument.end + 1

    def _argument(self, message: str, start: int) -> _Argument | None:
        if not (found := FLAG.match(message, start)) or found[0] not in self.options:
            return None
        name, option = self.options[found[0]]
        if advised := _longest_at(message, start, self.wording.advice):
            return _Argument(name, _text(self.wording.advice[advised][1]), start + len(advised))
        if option.kind is bool:
            return _Argument(name, str(found[0] != option.negation), found.end())
        number = f"{NUMBER}|{PLACEHOLDER}"
        if isinstance(option.kind, tuple):
            ends = re.compile(rf" ({number}) ({number}){END}").match(message, found.end())
            return _Argument(name, ends and f"({ends[1]}, {ends[2]})", (ends or found).end())
        numeric = option.kind in (int, float)
        form = "|".join(self.choices[name]) or (number if numeric else TEXT)
        if not (value := re.compile(rf" ({form}){END}").match(message, found.end())):
            return _Argument(name, None, found.end())
        if numeric or re.fullmatch(PLACEHOLDER, value[1]):
            return _Argument(name, value[1], value.end())
        return _Argument(name, _text(shlex.split(value[1])[0] if value[1][0] == "'" else value[1]), value.end())


def _longest_at(message: str, start: int, known: Mapping[str, object]) -> str | None:
    ending = re.compile(END)
    fitting = (text for text in known if message.startswith(text, start) and ending.match(message, start + len(text)))
    return max(fitting, key=len, default=None)


def _text(value: str) -> str:
    return json.dumps(value, ensure_ascii=False)


def _written(arguments: Iterable[_Argument]) -> str:
    """A keyword cannot be repeated, so it takes a list."""
    values: dict[str, list[str]] = {}
    for keyword, value, _ in arguments:
        values.setdefault(keyword, []).extend([value] if value else [])
    return ", ".join(
        f"`{keyword}`" if not own else f"{keyword}={own[0]}" if len(own) == 1 else f"{keyword}=[{', '.join(own)}]"
        for keyword, own in values.items()
    )
