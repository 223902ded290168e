"""The random order of a baseline's items, and the file that holds it."""

import csv
import hashlib
import json
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import zip_longest
from pathlib import Path

from auditor.errors import InputError
from auditor.loading.targets import not_found
from auditor.output.data import spreadsheet_text
from auditor_adapters.core.source import LocalFile
from auditor_adapters.support.errors import SourceError
from auditor_adapters.support.files import replacing
from auditor_adapters.support.groups import grouped
from auditor_adapters.support.names import count, listing, quoted
from auditor_adapters.table.named_columns import read_columns

HEADER = ["benchmark", "item", "seal"]
SEAL = re.compile(r"seed(\d{1,100})-[0-9a-f]{12}")
AGAIN = (
    "delete it, and write it again with `auditor order` and the same --seed. That gives the same order, so your "
    "batches still count."
)
# Each benchmark's item ids, in the order to run.
Ids = Mapping[str, Sequence[str]]


def shuffled(items: Mapping[str, Collection[str]], seed: int) -> dict[str, list[str]]:
    """Sorting by a hash gives one order on every machine and in every release, whatever order the files have."""
    return {name: sorted(items[name], key=lambda item: _hash([seed, name, item])) for name in sorted(items)}


def by_turns(order: Ids) -> list[tuple[str, str]]:
    """A small benchmark needs about as many items as a large one, so the benchmarks take turns."""
    turns = (zip(order, items, strict=True) for items in zip_longest(*order.values()))
    return [(name, item) for turn in turns for name, item in turn if item is not None]


def write_order(path: Path, order: Ids, seed: int) -> None:
    rows = _as_text(by_turns(order))
    seal = _seal(rows, seed)
    _write(path, [HEADER, *([*row, seal] for row in rows)])


def write_items(path: Path, items: Ids) -> None:
    _write(path, [HEADER[:2], *_as_text(by_turns(items))])


def read_order(path: Path, items: Mapping[str, Collection[str]], *, narrowed: bool, renamed: bool) -> Ids:
    """The file's order, if it is the one that its seed gives these items.

    If the items are `narrowed`, it may have other benchmarks too. A lone benchmark may have been `renamed`, as it is
    where it had no name, after that of the new run.
    """
    rows, seed = _sealed_rows(path)
    listed = {name: [item for _, item in own] for name, own in grouped(rows, lambda row: row[0]).items()}
    if len(listed) == len(items) == 1 and (renamed or "" in listed):
        [(name, own)], [issued_as] = items.items(), listed
        return {name: _checked(path, listed, shuffled({issued_as: own}, seed), narrowed=False)[issued_as]}
    return _checked(path, listed, shuffled(items, seed), narrowed=narrowed)


def _checked(path: Path, listed: Ids, order: Ids, *, narrowed: bool) -> Ids:
    expected = {spreadsheet_text(name): list(map(spreadsheet_text, own)) for name, own in order.items()}
    if lacking := sorted(expected.keys() - listed.keys()):
        raise _for_other_items(path, f"it lacks the baseline's benchmark {quoted(lacking, 3)}")
    if (further := sorted(listed.keys() - expected.keys())) and not narrowed:
        raise _for_other_items(path, f"the baseline lacks its benchmark {quoted(further, 3)}")
    for name, own in expected.items():
        where = f" of {name}" if name else ""
        if odd := sorted(set(own) - set(listed[name])):
            raise _for_other_items(path, f"it lacks {count(len(odd), 'item')}{where}, such as {odd[0]!r}")
        if odd := sorted(set(listed[name]) - set(own)):
            raise _for_other_items(path, f"the baseline lacks {count(len(odd), 'item')}{where}, such as {odd[0]!r}")
        if own != listed[name]:
            raise _edited(path)
    return order


def _sealed_rows(path: Path) -> tuple[list[list[str]], int]:
    if not path.exists():
        raise not_found(path, "order", [])
    try:
        rows = read_columns(LocalFile(path), HEADER)
    except SourceError:
        rows = []
    if not rows:
        raise InputError(
            f"{path} is no order that `auditor order` wrote, which has the columns {listing(HEADER)}. Only such an "
            f"order is known to be random. If it was one, {AGAIN}"
        )
    found, items = SEAL.fullmatch(rows[0][-1]), [row[:2] for row in rows]
    if not found or {row[-1] for row in rows} != {_seal(items, int(found[1]))}:
        raise _edited(path)
    return items, int(found[1])


def _edited(path: Path) -> InputError:
    return InputError(f"{path} was edited, and stopping early goes wrong in an order that is not random. So {AGAIN}")


def _for_other_items(path: Path, cause: str) -> InputError:
    return InputError(
        f"{path} is an order for other items: {cause}. Give `order` and `diff` the same baseline and the same "
        "options for reading it."
    )


def _as_text(rows: Iterable[Sequence[str]]) -> list[list[str]]:
    return [list(map(spreadsheet_text, row)) for row in rows]


def _seal(rows: Sequence[Sequence[str]], seed: int) -> str:
    return f"seed{seed}-{_hash([seed, rows]).hex()[:12]}"


def _hash(value: object) -> bytes:
    return hashlib.sha256(json.dumps(value).encode()).digest()


def _write(path: Path, rows: Iterable[Sequence[str]]) -> None:
    with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(rows)
