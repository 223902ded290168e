"""A page as HTML: one file that loads nothing else, or a piece for a notebook."""

import base64
import hashlib
import json
import re
import zlib
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from typing import Any

import jinja2
from markupsafe import Markup, escape

from auditor.output.numbers import percent, significant, size_text
from auditor.output.page import Block, Page, Picker, SideBySide, Title, plain, printable
from auditor.output.spans import Span, SpanStyle, Text

# What sentences spell for a terminal. The patterns are narrow, since sentences also hold names.
_COMMAND = re.compile(r"`((?:auditor|inspect) [a-z -]+)`")
_RHO_SQUARED = re.compile(r"(?<!\S)rho\^2(?!\S)")
_FILES = ("page.css", "search.js", "picker.js", "badge.js")
_SIDE_BY_SIDE_FILES = ("page.css", "side_by_side.css", "side_by_side.js")
_SPANS: dict[SpanStyle, str] = {
    "plain": "{words}",
    "prose": "{words}",
    "figure": '<span data-figure="{key}">{words}</span>',
    "term": "<b>{words}</b>",
    "strong": "<strong>{words}</strong>",
    "soft": '<span class="soft">{words}</span>',
    "small": "<small>{words}</small>",
    "link": '<a href="#{key}">{words}</a>',
    "file": '<a href="{key}">{words}</a>',
    "image": '<img src="{key}" alt="{words}">',
    "label": '<span class="label">{words}</span>',
    "break": "<br>",
    "verdict": '<span class="verdict {key}">{words}</span>',
    "sign": '<span aria-hidden="true">{words}</span>',
}


def to_html(title: Title, page: Page, footer: str) -> str:
    names = _SIDE_BY_SIDE_FILES if any(isinstance(block, SideBySide) for block in page) else _FILES
    folder = files(__package__) / "templates"
    style, script = (
        "".join((folder / name).read_text("utf-8") for name in names if name.endswith(kind)) for kind in (".css", ".js")
    )
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    own = {"style": Markup(style), "script": Markup(script), "script_digest": digest}
    return _templates().get_template("page.html").render(title=title, page=page, footer=footer, **own)


def to_notebook(page: Page) -> str:
    """A notebook has no style sheet of ours, so it gets the plain blocks."""
    # The classes keep a notebook from reading dollar signs in names as mathematics.
    return f'<div class="tex2jax_ignore mathjax_ignore">{_blocks(plain(page))}</div>'


def _blocks(page: Iterable[Block]) -> str:
    macros: Any = _templates().get_template("blocks.html").module
    return str(macros.blocks(page))


def _packed(picker: Picker) -> str:
    """What the script needs of a picker, as deflated JSON. Only `more` is markup, and the rest is set as text."""
    data = {
        "models": [{key: printable(text) for key, text in model._asdict().items()} for model in picker.models],
        "parts": picker.answers.as_data(printable),
        "more": {f"{above} {below}": _blocks(page) for (above, below), page in picker.more.items()},
        "anchors": picker.anchors,
    }
    return base64.b64encode(zlib.compress(json.dumps(data, separators=(",", ":")).encode())).decode()


def _words(text: Text) -> str:
    if not isinstance(text, Span):
        return escape(printable(str(text)))
    words = "".join(map(_typeset if text.style == "prose" else _words, text.parts))
    return _SPANS[text.style].format(words=words, key=escape(text.key))


def _typeset(text: Text) -> str:
    """A sentence of ours, with commands as code and symbols as symbols. Nothing in a span is taken for either."""
    if not isinstance(text, str):
        return _words(text)
    return _RHO_SQUARED.sub("ρ²", _COMMAND.sub(r"<code>\1</code>", str(_words(text))))


@cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    environment.filters |= {
        "words": lambda text: Markup(_words(text)),
        "typeset": lambda text: Markup(_typeset(text)),
        "packed": _packed,
        "kind": lambda block: type(block).__name__,
    }
    environment.globals |= {"percent": percent, "significant": significant, "size_text": size_text}
    return environment
