"""Which column of a table holds what."""

from collections.abc import Mapping
from dataclasses import dataclass

from auditor_adapters.core.provenance import Notice
from auditor_adapters.support import sql
from auditor_adapters.support.errors import ContentError, SourceError
from auditor_adapters.support.names import option, plain, quoted, suggest
from auditor_adapters.table.cells import Cells, LayoutError
from auditor_adapters.table.headers import (
    FACT,
    FLAGS,
    OPTIONAL,
    QUESTIONS,
    TEXT_NAMES,
    USUAL_NAMES,
    kind_of,
    usual_names,
)
from auditor_adapters.table.values import as_text


@dataclass(frozen=True)
class Layout:
    """The position of each role's column. In a wide table the `spread` columns are the `wide` role's values.

    `cells` has a column more for each nested field and each id of several columns. `free` are those with no use.
    """

    cells: Cells
    roles: Mapping[str, int]
    free: tuple[int, ...]
    facts: tuple[int, ...] = ()
    question: int | None = None
    wide: str | None = None
    spread: tuple[int, ...] = ()
    notices: tuple[Notice, ...] = ()
    # The two columns that a corpus metric is computed from. In a wide table it is only the second.
    counted: tuple[int, ...] = ()
    # Whether those two are an answer and the right one.
    has_key: bool = False


def called_twice_error(file: str, names: list[str]) -> SourceError:
    return ContentError(f"{file}: more than one column is called {quoted(names)}.", "Rename or remove one.")


def find_roles(file: str, cells: Cells, named: Mapping[str, str]) -> Layout:
    """Match a header to the roles. `named` holds the columns that the user chose, or 'none'."""
    own, roles, facts, parts = len(cells.header), {}, [], set[int]()
    for role, name in named.items():
        if name.lower() == "none" and name not in cells.header and role in USUAL_NAMES:
            continue
        cells, column, made_of = named_column(file, cells, role, name)
        parts |= made_of
        if role.startswith(FACT):
            facts.append(column)
        else:
            roles[role] = column
    if len(set(roles.values())) < len(roles):
        shared = next(i for i in roles.values() if list(roles.values()).count(i) > 1)
        raise ContentError(f"{file}: the column {cells.name(shared)!r} is named by two options.", "Give each its own.")
    for role in USUAL_NAMES:
        # Where ids start again in each subject, the subject is a part of the id and still the cluster.
        taken = {*roles.values(), *(() if role == "cluster" else parts)}
        if role not in named and (found := _usual_column(file, cells, role, set(range(own)) - taken)) is not None:
            roles[role] = found
    ignored = {name for role in OPTIONAL if role in named for name in usual_names(role)}
    free = [i for i in range(own) if i not in {*roles.values(), *parts} and plain(cells.header[i]) not in ignored]
    question = next((i for name in QUESTIONS for i in free if plain(cells.header[i]) == name), None)
    return Layout(cells, roles, tuple(free), tuple(facts), question, notices=cells.notices)


def text_columns(layout: Layout) -> list[int | None]:
    """The column of each of an answer's `Texts`, by its name. A question may also be the item's id."""
    untaken = [i for i in (*layout.free, layout.roles.get("item")) if i is not None]
    found: list[int | None] = []
    for names in TEXT_NAMES.values():
        fitting = (i for name in names for i in untaken if plain(layout.cells.header[i]) == name and i not in found)
        found.append(next(fitting, None))
    return [found[0], *layout.counted] if layout.has_key else found


def has_column(cells: Cells, name: str) -> bool:
    return any(plain(column) == plain(name) or name.startswith(f"{column}.") for column in cells.header)


def named_column(file: str, cells: Cells, role: str, name: str) -> tuple[Cells, int, set[int]]:
    """A column of that name; else several, as in 'a,b', or a nested field, as in 'a.b'. Also what it is made of."""
    names = [cells.name(i) for i in range(len(cells.header))]
    found = [i for i, column in enumerate(names) if column == name]
    outer = max((i for i, column in enumerate(names) if name.startswith(f"{column}.")), default=None)
    if not found and "," in name and role in (*USUAL_NAMES, "level") and role != "score":
        columns, parts = [], set()
        for part in name.split(","):
            cells, column, made_of = named_column(file, cells, role, part.strip())
            columns.append(column)
            parts |= {column, *made_of}
        joined = " || '/' || ".join(f"({as_text(cells.columns[i], cells.types[i])})" for i in columns)
        return cells.with_column(",".join(map(cells.name, columns)), f"({joined})"), len(cells.header), parts
    if not found and outer is not None:
        steps = name.removeprefix(f"{names[outer]}.").split(".")
        return cells.with_column(name, _nested(cells, outer, steps)), len(cells.header), {outer}
    found = found or [i for i, column in enumerate(names) if plain(column) == plain(name)]
    if not found:
        flag = "" if role.startswith(FACT) else f" for {FLAGS.get(kind_of(role), f'--{role}-column')}"
        raise LayoutError(f"{file} has no column {name!r}{flag}. {suggest(name, names)}")
    if len(found) > 1:
        raise called_twice_error(file, [name])
    return cells, found[0], set()


def _nested(cells: Cells, column: int, steps: list[str]) -> str:
    """SQL for a field inside a column of objects, or of JSON as text. A number is a place in a list."""
    cell = cells.columns[column]
    content = f"try_cast({cell} as json)" if cells.types[column] == "VARCHAR" else f"to_json({cell})"
    pointer = "".join("/" + step.replace("~", "~0").replace("/", "~1") for step in steps)
    return f"json_extract_string({content}, {sql.literal(pointer)})"


def _usual_column(file: str, cells: Cells, role: str, untaken: set[int]) -> int | None:
    if cells.header.count("Grader Reason") > 1:
        fix = "Give its JSON, from `promptfoo eval -o results.json` or `promptfoo export`."
        raise ContentError(f"{file} is promptfoo's CSV, which does not tell tests from their repeats.", fix)
    for names in ((role,), *USUAL_NAMES[role]):
        found = [i for i in sorted(untaken) if plain(cells.header[i]) in names]
        if len({cells.header[i] for i in found}) < len(found):
            raise called_twice_error(file, [cells.header[found[0]]])
        if len(found) > 1:
            raise SourceError(
                f"{file}: the {role} could be in column {quoted((cells.header[i] for i in found), last='or')}. "
                f"Choose one, such as {option(f'--{role}-column', cells.header[found[0]])}."
            )
        if found:
            return found[0]
    return None
