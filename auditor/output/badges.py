"""A badge: a name and a few words, as a small SVG picture."""

import base64
import re
import unicodedata
from html import escape

from auditor.output.page import printable

LONGEST_NAME = 40
PADDING = 7
NAME_COLOUR, CURRENT_COLOUR, STALE_COLOUR = "#454c59", "#1f5fa8", "#8a4a06"


def to_badge(name: str, message: str, *, current: bool = True) -> bytes:
    name, message = _text(name), _text(message)
    short = name if len(name) <= LONGEST_NAME else f"{name[: LONGEST_NAME - 1]}…"
    left, right = _width(short) + 2 * PADDING, _width(message) + 2 * PADDING
    whole = escape(f"{name}: {message}")
    # Fonts differ between readers, so each text is stretched to the room that was made for it.
    texts = "".join(
        f'<text x="{start + PADDING}" y="14" textLength="{room - 2 * PADDING}" lengthAdjust="spacingAndGlyphs">'
        f"{escape(text)}</text>"
        for text, start, room in ((short, 0, left), (message, left, right))
    )
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{left + right}" height="20" role="img" aria-label="{whole}">'
        f'<title>{whole}</title><clipPath id="round"><rect width="{left + right}" height="20" rx="3"/></clipPath>'
        f'<g clip-path="url(#round)"><rect width="{left}" height="20" fill="{NAME_COLOUR}"/>'
        f'<rect x="{left}" width="{right}" height="20" fill="{CURRENT_COLOUR if current else STALE_COLOUR}"/></g>'
        f'<g fill="#fff" font-family="Verdana,DejaVu Sans,sans-serif" font-size="11">{texts}</g></svg>\n'
    ).encode()


def as_address(badge: bytes) -> str:
    """For a page, which loads no file."""
    return f"data:image/svg+xml;base64,{base64.b64encode(badge).decode()}"


def _text(text: str) -> str:
    """XML forbids two characters more than a terminal does."""
    return re.sub("[\ufffe\uffff]", "\ufffd", printable(text))


def _width(text: str) -> int:
    def of(letter: str) -> float:
        if unicodedata.east_asian_width(letter) in "WF" or letter in "mwMW":
            return 10.5
        return 3.9 if letter in " fijlrtI.,:;'()-/" else 7.6 if letter.isupper() else 6.8

    return round(sum(map(of, text)))
