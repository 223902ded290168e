"""Long names in a narrow column. They lose what they have in common, and keep what tells them apart."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from rich.cells import cell_len

CUT = ".."
_DATE = re.compile(r"20\d\d-?\d\d-?\d\d(?![^\W_])")
# An owner is one word, and so is a date, or a version such as 3.1 or 3_1.
_WORD = re.compile(rf"(^[^/]+(?=/.)|{_DATE.pattern}|(?:[^\W_]|(?<=\d)[._](?=\d\b|\d_))+)")


def shortened(names: Iterable[str], width: int) -> dict[str, str]:
    """A name that cannot be made to fit and still be told from the others is left too long."""
    parts = {name: _WORD.split(name) for name in names}
    holders: dict[str, set[str]] = defaultdict(set)
    for name, own in parts.items():
        for word in own[1::2]:
            holders[word].add(name)
    short = {name: _fitted(own, holders, width) for name, own in parts.items()}
    uses = Counter(short.values())
    return {name: text if uses[text] == 1 else name for name, text in short.items()}


def _fitted(parts: list[str], holders: dict[str, set[str]], width: int) -> str:
    """`parts` has the words at odd places, between their punctuation."""
    if cell_len(text := "".join(parts)) <= width:
        return text

    def alike(places: set[int]) -> int:
        return len(set.intersection(*sorted((holders[parts[i]] for i in places), key=len)))

    def worth(place: int) -> tuple[bool, bool, bool, bool, int]:
        """An owner goes first, then what all names have, then a date. The family, sizes and versions go last."""
        word = parts[place]
        owner = any("/" in between for between in parts[place + 1 :: 2])
        telling = place == 1 + 2 * ("/" in "".join(parts[2:3])) or any(map(str.isdigit, word))
        return not owner, len(holders[word]) < most, not _DATE.fullmatch(word), telling, -len(holders[word])

    kept, most = set(range(1, len(parts), 2)), max(2, *map(len, holders.values()))
    whole = alike(kept) if kept else 0
    for place in sorted(kept, key=worth):
        if len(kept) > 1 and alike(kept - {place}) == whole:
            kept.remove(place)
            if cell_len(_joined(parts, kept)) <= width:
                break
    # What went early may fit again, now that a longer word has gone.
    for place in sorted(set(range(1, len(parts), 2)) - kept, key=worth, reverse=True):
        if worth(place)[0] and cell_len(_joined(parts, kept | {place})) <= width:
            kept.add(place)
    return _joined(parts, kept)


def _joined(parts: list[str], kept: set[int]) -> str:
    text = parts[0]
    for place in range(1, len(parts), 2):
        last = place + 2 == len(parts)
        if place in kept:
            text += parts[place] + parts[place + 1] * (last or place + 2 in kept)
        else:
            text += CUT * (place == 1 or place - 2 in kept) + parts[place + 1] * last
    return text
