"""Choosing among names, and naming things in messages."""

import re
import shlex
from collections.abc import Collection, Iterable, Sequence
from difflib import get_close_matches
from fnmatch import fnmatchcase
from functools import lru_cache

from auditor_adapters.support.errors import SourceError
from auditor_adapters.support.wording import note_advice


def count(number: int, singular: str, plural: str | None = None) -> str:
    """'1 item', '12,032 items'."""
    return f"{number:,} {singular if number == 1 else plural or singular + 's'}"


def listing(names: Iterable[str], most: int = 8, last: str = "and") -> str:
    """'a, b and c', or 'a, b and 7 more'."""
    shown = list(names)
    if len(shown) > most + 1:
        shown[most:] = [f"{len(shown) - most:,} more"]
    return f"{', '.join(shown[:-1])} {last} {shown[-1]}" if len(shown) > 1 else "".join(shown)


def quoted(names: Iterable[str], most: int = 8, last: str = "and") -> str:
    return listing(map(repr, names), most, last)


def option(flag: str, value: str) -> str:
    """An option as it is typed in a shell."""
    typed = f"{flag}{'=' if value.startswith('-') else ' '}{shlex.quote(value)}"
    note_advice(typed, flag, value)
    return typed


def number_text(number: float) -> str:
    """In full, so that it can be typed back, and with no '.0'."""
    return repr(float(number)).removesuffix(".0")


# With room for the widest header, which is gone through many times.
@lru_cache(maxsize=1 << 17)
def plain(name: str) -> str:
    """A name without its case, spaces and punctuation: 'Question ID' and 'questionId' give 'question_id'.

    One that has nothing else, such as '#' or an emoji, stays as it is.
    """
    return re.sub(r"[\W_]+", "_", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name)).strip("_").lower() or name.strip()


def nearest(name: str, known: Collection[str]) -> list[str]:
    """Up to three known names that a mistyped or shortened one may mean."""
    wanted = name.casefold()
    containing = sorted((other for other in known if wanted in other.casefold()), key=lambda x: (len(x), x))
    # People often leave out a model's owner.
    spellings = {part.casefold(): other for other in known for part in (other.rpartition("/")[2], other)}
    similar = [spellings[match] for match in get_close_matches(wanted, spellings, n=6)]
    return list(dict.fromkeys(containing + similar))[:3]


def suggest(name: str, known: Collection[str]) -> str:
    """A sentence that offers the nearest names, or else all of them."""
    if close := nearest(name, known):
        return f"Did you mean {quoted(close, last='or')}?"
    return f"Choose from {quoted(sorted(known), last='or')}." if known else "There is none to choose from."


def meant(name: str, known: Collection[str], *, whole: bool = False) -> list[str]:
    """The known names that a typed one fits best, whatever their case and punctuation.

    It may leave out an owner. Unless it must be `whole`, it may be a name's end or any of its words in a row, and
    '..' stands for words that are left out.
    """
    if name in known:
        return [name]
    wanted = " (?:.* )?".join(filter(None, (re.escape(_words(part)) for part in name.split(".."))))
    forms = [wanted] if whole else [wanted, f"(?:.* )?{wanted}", f"(?:.* )?{wanted}(?: .*)?"]
    for form in forms if wanted and not (whole and ".." in name) else ():
        fits = re.compile(form).fullmatch
        if found := [other for other in known if fits(_words(other)) or fits(_words(other.rpartition("/")[2]))]:
            return found
    return []


def _words(name: str) -> str:
    """A plus can be all that tells two models apart."""
    return " ".join(re.findall(r"[^\W_]+|\+", name.casefold()))


def one_meant(name: str, known: Collection[str], kind: str, where: str, *, whole: bool = False) -> str:
    found = meant(name, known, whole=whole)
    if len(found) > 1:
        raise SourceError(f"{name!r} fits more than one {kind} of {where}: {quoted(found, 4)}. Give more of the name.")
    if not found:
        raise SourceError(f"{where} has no {kind} {name!r}. {suggest(name, known)}")
    return found[0]


def matches(name: str, pattern: str) -> bool:
    """Whether a name fits a pattern in which only * and ? are special."""
    return fnmatchcase(name, pattern.replace("[", "[[]"))


def choose(known: Collection[str], wanted: Sequence[str], kind: str, where: str) -> list[str]:
    """The known names that `wanted` picks, or all if it is empty.

    An entry is a name, a pattern, or several of these with commas between. Each must pick something.
    A model may be given by a short name.
    """
    chosen: set[str] = set()
    for entry in wanted:
        for part in [entry] if entry in known else filter(None, map(str.strip, entry.split(","))):
            picked = [part] if part in known else [name for name in known if matches(name, part)]
            if not picked and kind == "model" and not set(part) & set("*?"):
                picked = [one_meant(part, known, kind, where)]
            if not picked:
                raise SourceError(f"{where} has no {kind} {part!r}. {suggest(part, known)}")
            chosen.update(picked)
    return [name for name in known if name in chosen or not wanted]


def natural_order(name: str) -> tuple[list[str | int], str]:
    """A key that puts q9 before q10, as the table that the names came from most likely did."""
    return [int(part) if i % 2 else part for i, part in enumerate(re.split(r"([0-9]{1,18})", name))], name
