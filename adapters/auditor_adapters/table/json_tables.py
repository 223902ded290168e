"""JSON as cells: records, a map of scores, pandas' layouts, or records inside a wrapper."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from auditor_adapters.core.scores import Scores
from auditor_adapters.support import limits, sql
from auditor_adapters.support.errors import ContentError, SourceError
from auditor_adapters.support.files import first_bytes, last_bytes
from auditor_adapters.support.names import plain
from auditor_adapters.table.cells import Cells, LayoutError
from auditor_adapters.table.headers import ANSWERS, METRICS, has_word, look_like_items, usual_names

Record = dict[str, Any]
# What the keys of a model, an item and a score may be called.
Names = Mapping[str, set[str]]
CHUNK = 1 << 22
WRAPPERS = ("results", "data", "samples", "records", "items", "scores", "rows", "details", "eval")
# An object with fewer entries is a config or a summary, and no map of items.
FEWEST_ITEMS = 5
# Most files show all their keys in so many.
FIRST_RECORDS = 20_000


def open_json(
    scores: Scores, name: str, path: Path, copy: Path, named: Mapping[str, str], *, may_be_object: bool
) -> Cells:
    # DuckDB takes an array that stops between two records for a whole one.
    if last_bytes(path, CHUNK).rstrip().endswith(b","):
        raise json_error(name)
    document, names = _only_object(name, path) if may_be_object else None, _role_names(named)
    if document is not None:
        path = _written(name, _records_of(document, names), copy)
    cells = _json_cells(scores, path)
    header = set(map(plain, cells.header))
    lacks_role = any(header.isdisjoint(usual_names(role)) for role in ("item", "score"))
    if "score" not in named and lacks_role and not header.isdisjoint(WRAPPERS):
        limits.DOCUMENT.check(path.stat().st_size, name)
        outer = scores.fetch(f"select json from read_json_objects({_json_source(path)})")
        cells = _json_cells(scores, _written(name, _unwrapped([json.loads(text) for (text,) in outer], names), copy))
    return replace(cells, from_object=document is not None)


def _json_source(path: Path) -> str:
    return f"{sql.one_file(path)}, maximum_object_size = {limits.LINE.most}, hive_partitioning = false"


def _written(name: str, records: list[Record], copy: Path) -> Path:
    if not any(records):
        raise LayoutError(f"{name} holds no scores. It needs records with a model, an item and a score.")
    copy.write_text("".join(f"{json.dumps(record)}\n" for record in records), encoding="utf-8")
    return copy


def _json_cells(scores: Scores, path: Path) -> Cells:
    source = _json_source(path)
    keys = f"select distinct unnest(json_keys(json)) from read_json_objects({source})"

    def sniffed(records: int) -> tuple[str, list[str]]:
        # At depth 1 every value stays as it was written: an id that looks like a date is not made one.
        rows = f"""read_json({source}, maximum_depth = 1, sample_size = {records}, map_inference_threshold = -1,
            field_appearance_threshold = 0)"""
        return rows, scores.connection.sql(f"from {rows}").columns

    size, (rows, header) = path.stat().st_size, sniffed(FIRST_RECORDS)
    if set(header) == {key for (key,) in scores.fetch(keys)}:
        # With its columns named, DuckDB need not go through the file for them again in each query.
        columns = list(map(sql.identifier, header))
        rows = f"read_json({source}, records = true, columns = {{{', '.join(f'{c}: varchar' for c in columns)}}})"
        return Cells(rows, header, columns, ["VARCHAR"] * len(header), size)
    rows, header = sniffed(-1)
    columns = [f"({sql.identifier(name)} ->> '$')" for name in header]
    return Cells(rows, header, columns, ["VARCHAR"] * len(header), size).with_own_names(scores, keys)


def _only_object(name: str, path: Path) -> Record | None:
    """None for an array, and for several objects in a row."""
    start = first_bytes(path, CHUNK).strip()
    if not start.startswith(b"{") or re.match(rb"[^\n]*\}\s*\n\s*\{", start):
        return None
    limits.DOCUMENT.check(path.stat().st_size, name)

    def once_each(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(members := dict(pairs)) < len(pairs):
            [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
            raise ContentError(f"{name} has the key {key!r} twice in one object.", "Rename or remove one.")
        return members

    try:
        return dict(json.loads(path.read_bytes(), object_pairs_hook=once_each))
    except UnicodeError:
        raise
    except json.JSONDecodeError as error:
        if error.msg != "Extra data":
            raise json_error(f"{name}, line {error.lineno}") from error
        return None
    except (RecursionError, ValueError) as error:
        raise json_error(name) from error


def json_error(place: str) -> SourceError:
    return ContentError(
        f"{place} is not valid JSON.",
        "If the file was cut off, write it again; if it was typed, look for a comment, a comma after the last entry, "
        "or text around the records.",
    )


def _records_of(document: Record, names: Names) -> list[Record]:
    """Keys on the way to a score become its `model`, `benchmark` and `item`. Anything else is one record."""
    if document.keys() >= {"models", "X", "Y"}:
        return _leaderbot_votes(document)
    header, data, index = (document.get(key) for key in ("columns", "data", "index"))
    if isinstance(header, list) and isinstance(data, list) and all(isinstance(row, list) for row in data):
        rows = [dict(zip(map(str, header), row, strict=False)) for row in data]
        return _indexed(rows, index if isinstance(index, list) else [], names)
    if columns := _as_columns(document, names):
        return columns
    leaves = list(_leaves(document, (), names))
    if {len(path) for path, _, listed in leaves if not listed} == {2}:
        outer, inner = (list({path[side] for path, _, _ in leaves if path[side:]}) for side in (0, 1))
        if look_like_items(outer, inner):
            leaves = [(path[::-1], record, listed) for path, record, listed in leaves]
    return [_placed(*leaf, names) for leaf in leaves]


def _leaderbot_votes(document: Record) -> list[Record]:
    """For each pair of places in `models`, the wins of the first and of the second, and one or two kinds of tie."""
    try:
        models = dict(enumerate(document["models"]))
        return [
            {"model_a": models[a], "model_b": models[b], "winner": winner, "count": votes}
            for (a, b), counts in zip(document["X"], document["Y"], strict=True)
            for winner, votes in zip(("left", "right", "tie", "tie")[: max(len(counts), 3)], counts, strict=True)
        ]
    except (KeyError, TypeError, ValueError) as error:
        said = "leaderbot's JSON needs a pair of places in 'models' for each 'X', and 3 or 4 counts for each 'Y'."
        raise ContentError(said, "Write it again.") from error


def _unwrapped(records: Sequence[Any], names: Names) -> list[Record]:
    """Of records that each wrap one model's results, or one item's map of models to scores."""
    found = []
    for record in (record for record in records if isinstance(record, dict)):
        ids = {key: value for key, value in record.items() if plain(key) not in WRAPPERS}
        inner = next((value for key, value in record.items() if key not in ids), None)
        entries = inner if isinstance(inner, list) and all(isinstance(entry, dict) for entry in inner) else []
        has_item, has_score = _has(ids, names["item"]), _has(ids, names["score"])
        # Beside a score of its own, only records with item ids show that a record is a wrapper.
        if not has_item and (not has_score or (entries and _has(entries[0], names["item"]))):
            found += _records_of(record, names)
        elif has_score or _has(ids, names["model"]):
            found.append(record)
        elif isinstance(inner, dict) and _is_map(inner, names, at_top=False):
            found += [ids | {"model": model} | _as_record(own) for model, own in inner.items()]
        else:
            found += [ids | entry for entry in entries] if entries and _has(entries[0], names["model"]) else [record]
    return found


def _as_record(value: Any) -> Record:
    return value if isinstance(value, dict) else {"score": value}


def _role_names(named: Mapping[str, str]) -> Names:
    return {
        role: {*usual_names(role), *(plain(part.partition(".")[0]) for part in named.get(role, "").split(",") if part)}
        for role in ("model", "item", "score")
    }


def _as_columns(document: Record, names: Names) -> list[Record] | None:
    """pandas' default, and its dict of lists: each key is a column, with the same index as the others."""
    indexes = [list(v) if isinstance(v, dict) else len(v) if isinstance(v, list) else None for v in document.values()]
    if len(document) < 2 or not indexes[0] or any(index != indexes[0] for index in indexes):
        return None
    if not any(_has(document, names[role]) for role in names):
        return None
    columns = [list(column.values()) if isinstance(column, dict) else column for column in document.values()]
    rows = [dict(zip(document, row, strict=True)) for row in zip(*columns, strict=True)]
    return _indexed(rows, indexes[0] if isinstance(indexes[0], list) else [], names)


def _indexed(rows: list[Record], index: list[Any], names: Names) -> list[Record]:
    if not rows or len(index) != len(rows) or _has(rows[0], names["item"]):
        return rows
    name = "index" if all(str(key).isdigit() for key in index) else "item"
    return [{name: key} | row for key, row in zip(index, rows, strict=True)]


def _leaves(node: Any, path: tuple[str, ...], names: Names) -> Iterator[tuple[tuple[str, ...], Record, bool]]:
    """Each record with the keys above it, and whether it stood in a list."""
    if isinstance(node, list):
        yield from ((path, _as_record(entry), True) for entry in node)
    elif not isinstance(node, dict):
        yield path, {"score": node}, False
    elif (wrapped := _wrapped(node, names, at_top=not path)) is not None:
        model = {key: v for key, v in node.items() if plain(key) in names["model"] and isinstance(v, str) and not path}
        for inner, record, listed in _leaves(wrapped, path, names):
            yield inner, record if _has(record, names["model"]) else model | record, listed
    elif _is_map(node, names, at_top=not path):
        for key, value in node.items():
            yield from _leaves(value, (*path, key), names)
    else:
        yield path, node, False


def _wrapped(node: Record, names: Names, *, at_top: bool) -> Any:
    """The member that holds the rows, where the others only describe them. Several such members are models."""
    if not at_top and _has(node, names["item"]):
        return None
    kinds = {type(value) if isinstance(value, dict | list) else None for value in node.values()}

    def holds_rows(key: str, member: Any) -> bool:
        listed = isinstance(member, list) and bool(member) and isinstance(member[0], dict)
        if plain(key) in WRAPPERS:
            return listed or (isinstance(member, dict | list) and (at_top or len(member) >= FEWEST_ITEMS))
        if not at_top or len(kinds) == 1:
            return False
        if listed:
            return any(_has(member[0], known) for known in names.values())
        return isinstance(member, dict) and not has_word(key, ANSWERS) and _is_map(member, names, at_top=True)

    members = {key: member for key, member in node.items() if holds_rows(key, member)}
    is_map = len(members) > 1 and len(set(map(type, members.values()))) == 1
    if is_map and not any(plain(key) in WRAPPERS for key in members):
        return members
    return max(members.values(), key=len, default=None) or None


def _is_map(node: Record, names: Names, *, at_top: bool) -> bool:
    """Whether the keys are names of models or items, and not of fields."""
    values = [value for value in node.values() if value is not None]
    if len(node) < 50 and any(plain(key) in names["score"] | names["item"] for key in node):
        return False
    if len(node) < 15 and any(ANSWERS.fullmatch(plain(key)) for key in node):
        return False
    if values and any(all(isinstance(value, kind) for value in values) for kind in (dict, list)):
        return True
    if any(isinstance(value, dict | list) for value in values) or (at_top and len(node) < FEWEST_ITEMS):
        return False
    if len(node) < 15 and any(has_word(key, METRICS) for key in node):
        return False
    words = [value for value in values if isinstance(value, str)]
    return len(set(words)) <= 1 + len(node) // 5 or (not at_top and len(words) == len(values) and len(set(words)) < 4)


def _placed(path: tuple[str, ...], record: Record, listed: bool, names: Names) -> Record:
    """The keys fill the roles that the record lacks. One that only repeats a field of it, or numbers it, fills none."""
    own = {str(value) for key, value in record.items() if plain(key) in names["item"] | names["model"]}
    keys = [key for key in path if key not in own]
    has_model, has_item = _has(record, names["model"]), _has(record, names["item"])
    filled = {}
    if keys and not has_item and (has_model or not listed):
        filled["item"] = keys.pop()
    elif keys and has_item and not listed:
        keys.pop()
    if keys and not has_model:
        filled["model"] = keys.pop(0)
    if keys:
        filled["benchmark"] = "/".join(keys)
    return filled | record


def _has(record: Record, known: set[str]) -> bool:
    return any(plain(key) in known for key in record)
