"""Reading a watchlist. All of it is checked before any board is pulled."""

import tomllib
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args

from auditor.errors import InputError, OptionError, WatchlistError
from auditor.model.claim import Claim, ClaimKind, ClaimTest
from auditor.options.amounts import amount
from auditor.options.criteria import Criteria
from auditor.options.read import AverageOptions, LabelOptions, ReadOptions, SizeOptions, SourceOptions, VoteOptions
from auditor.options.values import PathLike, check_board_name, names, one_of
from auditor_adapters.core.registry import source_names, split_location
from auditor_adapters.support.names import suggest

# Those of `pull` and `audit`. The store is the same for every board.
DECLARED = (SourceOptions, AverageOptions, VoteOptions, LabelOptions, SizeOptions, Criteria)
OPTIONS = {"best", "missing", "published", *(name for record in DECLARED for name in record.declared())} - {"db"}
CLAIM_KEYS = ("model", *get_args(ClaimKind), "margin", "benchmark", "test", "alpha")


@dataclass(frozen=True)
class Watched:
    name: str
    place: str
    source: list[str]
    reading: ReadOptions
    criteria: Criteria
    claims: tuple[Claim, ...]


def read_watchlist(path: Path, db: PathLike | None) -> list[Watched]:
    try:
        content = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}.") from error
    except UnicodeError as error:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    with _at(str(path)):
        tables = _tables(_keys(content, ["board"]), "board", "[[board]]")
        if not tables:
            raise OptionError("there is no [[board]]. Each needs a name and a source.")
    boards = [_board(table, path, position, db) for position, table in enumerate(tables, 1)]
    for board in boards:
        if sum(other.name == board.name for other in boards) > 1:
            raise InputError(f"{path}: two boards are called {board.name!r}. Rename one.")
    return boards


def _board(table: Mapping[str, Any], path: Path, position: int, db: PathLike | None) -> Watched:
    place = f"{path}, board {table.get('name', position)!r}"
    with _at(place):
        given = _keys(table, ["name", "source", "claim", *OPTIONS])
        name = check_board_name(_text(given, "name"))
        if not given.get("source") or not all(isinstance(entry, str) for entry in _list(given["source"])):
            raise OptionError('source is needed, as text: anything that pull takes, such as "results/".')
        options = {key: value for key, value in given.items() if key in OPTIONS}
        # Paths are the watchlist's own, wherever the check is started.
        if "items" in options:
            options["items"] = path.parent / _text(options, "items")
        # Beside a table, a reference is a column.
        references = ((path.parent / name, name) for name in names(options.get("reference")))
        options["reference"] = [file if file.is_file() else name for file, name in references]
        options["labels"] = [path.parent / sheet for sheet in names(options.get("labels"))]
        reading, criteria = ReadOptions.of(options | {"db": db}), Criteria.of(options)
        tables = _tables(given, "claim", "[[board.claim]]")
    claims = []
    for position, claim in enumerate(tables, 1):
        with _at(f"{place}, claim {position}"):
            claims.append(_claim(_keys(claim, CLAIM_KEYS), criteria))
    source = [_located(entry, path.parent) for entry in _list(given["source"])]
    return Watched(name, place, source, reading, criteria, tuple(claims))


def _claim(given: Mapping[str, Any], criteria: Criteria) -> Claim:
    kinds = [kind for kind in get_args(ClaimKind) if kind in given]
    if len(kinds) != 1:
        raise OptionError("a claim needs exactly one of beats, not_worse_than and best.")
    [kind], model = kinds, _text(given, "model")
    if kind == "best" and given["best"] is not True:
        raise OptionError("best can only be true, without quotes.")
    other = None if kind == "best" else _text(given, kind)
    if other == model:
        raise OptionError(f"{model!r} cannot be compared with itself.")
    if ("margin" in given) != (kind == "not_worse_than"):
        raise OptionError('not_worse_than, and only that, needs a margin, such as "1pt".')
    return Claim(
        model=model,
        kind=kind,
        other=other,
        margin=amount("margin", given["margin"]) if "margin" in given else 0.0,
        benchmark=_text(given, "benchmark") if "benchmark" in given else None,
        test=one_of("test", given.get("test", "anytime"), get_args(ClaimTest)),
        alpha=Criteria.of({"alpha": given.get("alpha", criteria.alpha)}).alpha,
    )


def _keys(table: Mapping[str, Any], known: Collection[str]) -> dict[str, Any]:
    """An option may be spelt as on the command line, with hyphens."""
    given = {key.replace("-", "_"): value for key, value in table.items()}
    for key in table:
        if key.replace("-", "_") not in known:
            misplaced = known is CLAIM_KEYS and key in OPTIONS
            hint = " An option of the board must stand above its claims." if misplaced else ""
            raise OptionError(f"there is no key {key!r}. {suggest(key, known)}{hint}")
    if len(given) < len(table):
        raise OptionError("a key is given twice, with a hyphen and with an underscore.")
    return given


def _tables(given: Mapping[str, Any], key: str, heading: str) -> list[dict[str, Any]]:
    tables = given.get(key, [])
    if not isinstance(tables, list) or not all(isinstance(table, dict) for table in tables):
        raise OptionError(f"each {key} starts with {heading}, in double brackets.")
    return tables


def _text(given: Mapping[str, Any], key: str) -> str:
    if not isinstance(given.get(key), str) or not given[key]:
        raise OptionError(f"{key} is needed, as text in quotes.")
    return str(given[key])


def _list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _located(source: str, folder: Path) -> str:
    path = folder / (Path.home() / source[2:] if source.startswith("~/") else source)
    if split_location(source)[0] in source_names() and (":" in source or not path.exists()):
        # The colon keeps a folder of that name, where the check is started, from standing in.
        return source if ":" in source else f"{source}:"
    return str(path)


@contextmanager
def _at(place: str) -> Iterator[None]:
    try:
        yield
    except OptionError as error:
        raise WatchlistError(f"{place}: {str(error).removeprefix('--')}") from error
