"""A table with a column for each model, or for each item: which columns those are."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from auditor_adapters.core.provenance import Notice
from auditor_adapters.core.scores import Scores
from auditor_adapters.core.source import Request
from auditor_adapters.core.verdicts import UNGRADED
from auditor_adapters.support import limits
from auditor_adapters.support.names import choose, option, plain, quoted
from auditor_adapters.table import headers
from auditor_adapters.table.cells import LayoutError
from auditor_adapters.table.layout import Layout, called_twice_error
from auditor_adapters.table.values import as_number

SAMPLED_ROWS, SAMPLED_COLUMNS = 5000, 8
TO_SCORE = "To score each column against the key, add --metric accuracy, or else f1, macro-f1 or mcc."
ITEM_TEXTS = (*headers.QUESTIONS, "text", "sentence")


def as_wide(file: str, layout: Layout, scores: Scores, request: Request, *, one_of_many: bool) -> Layout | None:
    """None unless the table has no score column, and ids for either its models or its items."""
    roles, cells = layout.roles, layout.cells
    has_items = "item" in roles or (request.match == "row" and "model" not in roles)
    if "score" in roles or layout.facts or roles.keys() & headers.FLAGS.keys() or has_items == ("model" in roles):
        return None
    wide = "model" if has_items else "item"
    excluded = request.exclude.among(map(cells.name, layout.free), wide)
    layout = replace(layout, free=tuple(i for i in layout.free if cells.name(i) not in excluded))
    if wide == "model":
        layout = _within_limit(file, layout, request)
    layout = _sort_doubtful_columns(file, layout, wide, scores, request.columns)
    names = [cells.name(i) for i in layout.free]
    if len(names) + len(excluded) < 2 or not names or headers.are_measures(names, one_of_many=one_of_many):
        return None
    if len(set(names)) < len(names):
        raise called_twice_error(file, sorted(name for name, times in Counter(names).items() if times > 1))
    keys = [i for i in layout.free if _is_key(cells.name(i), wide, request)]
    _refuse_keys(file, layout, keys, scores, scorable=wide == "model" and not one_of_many)
    if (other := "item" if has_items else "model") in roles and other not in request.columns:
        _refuse_turned(file, layout, other, scores)
    return replace(layout, wide=wide, spread=layout.free, free=(), question=None)


def as_predictions(file: str, layout: Layout, scores: Scores, request: Request) -> Layout | None:
    """Of a table whose `counted` column is the key, and whose others hold each model's predictions."""
    cells, [key] = layout.cells, layout.counted
    texts = [i for i in layout.free if plain(cells.header[i]) in ITEM_TEXTS]
    layout = replace(layout, free=tuple(i for i in layout.free if i not in texts))
    if len(layout.free) > 1 and "item" not in layout.roles and request.match != "row":
        raise LayoutError(
            f"{file} has no item column. Name it with --item-column or, if each row is an item, add --match row."
        )
    if not (wide := as_wide(file, layout, scores, request, one_of_many=False)):
        return None
    sample = cells.texts(scores, [key, *wide.spread[:SAMPLED_COLUMNS]], SAMPLED_ROWS)
    labels, *given = ({as_number(cell) for cell in own if cell} for own in sample.values())
    # Grades would pass for predictions of the classes 0 and 1.
    if len(labels) > 2 and all(own <= {0, 1} for own in given):
        raise LayoutError(
            f"{file}: the columns beside {cells.name(key)!r} hold only 0 and 1, so they look like scores and not like "
            f"its classes. To read them so, replace --metric with {option('--exclude', cells.name(key))}."
        )
    said = f"{file}: not read as models, since they are named like an item's text: {quoted(map(cells.name, texts))}."
    return replace(wide, notices=(*wide.notices, *[Notice("text_columns", said)] * bool(texts)))


def _within_limit(file: str, layout: Layout, request: Request) -> Layout:
    """From the header alone, since each look at so many columns takes long. Past it, only --models are read."""
    names = {i: request.rename.get(name := layout.cells.name(i), name) for i in layout.free}
    models = {name for i, name in names.items() if not headers.INDEX.fullmatch(plain(layout.cells.header[i]))}
    if len(models) <= limits.MODELS.most:
        return layout
    models = set(choose(models, request.models, "model", file))
    limits.MODELS.check(len(models), file)
    return replace(layout, free=tuple(i for i, name in names.items() if name in models))


def _sort_doubtful_columns(file: str, layout: Layout, wide: str, scores: Scores, named: Mapping[str, str]) -> Layout:
    """A model may be called 'Seed' or 'Index', or have no name. Its values tell."""
    cells = layout.cells
    indexes = [i for i in layout.free if headers.INDEX.fullmatch(plain(cells.header[i]))]
    guessed = {role: i for role, i in layout.roles.items() if role in headers.OPTIONAL and role not in named}
    others = [i for i in layout.free if i not in indexes][:SAMPLED_COLUMNS]
    if not (indexes or guessed) or not others:
        return replace(layout, free=tuple(i for i in layout.free if i not in indexes))
    ids = [i for role, i in layout.roles.items() if role != "run"]
    texts = cells.texts(scores, list({*indexes, *layout.roles.values(), *others}), SAMPLED_ROWS)
    usual = [number for i in others for number in map(as_number, texts[i]) if number is not None]
    notices, dropped = list(layout.notices), []

    def note(column: int, message: str) -> None:
        notices.append(Notice("doubtful_column", f"{file}: the column {cells.name(column)!r} {message}"))

    for i in indexes:
        filled = list(filter(None, texts[i]))
        if _are_like(filled, usual):
            flag = option("--exclude", cells.name(i))
            note(i, f"holds scores, so it is read as one more {wide}. If it is none, add {flag}.")
        else:
            dropped.append(i)
            if not all(cell.isdigit() for cell in filled):
                note(i, "is not read, since it holds no scores.")
    layout = replace(layout, free=tuple(i for i in layout.free if i not in dropped))
    for role, i in guessed.items():
        if not _are_like(list(filter(None, texts[i])), usual):
            continue
        if role != "run":
            note(i, f"is read as the {role}, though its values are like the scores. If it is a {wide}, rename it.")
        elif not ids or len(set(zip(*(texts[j] for j in ids), strict=True))) == len(texts[i]):
            roles = {other: column for other, column in layout.roles.items() if other != role}
            layout = replace(layout, roles=roles, free=tuple(sorted((*layout.free, i))))
            flag = option("--run-column", cells.name(i))
            note(i, f"holds scores and no row repeats, so it is read as one more {wide}. If it is the run, add {flag}.")
    return replace(layout, notices=tuple(notices))


def _are_like(cells: Sequence[str], usual: Sequence[float]) -> bool:
    """Whether these cells are scores on the scale of the others, and do not just count the rows."""
    numbers = [number for number in map(as_number, cells) if number is not None]
    if not numbers or not usual or 2 * len(numbers) < len(cells):
        return False
    if len(set(numbers)) == len(numbers) and all(number % 1 == 0 for number in numbers):
        return False
    low, high = min(0, *usual), max(1, *usual)
    return 10 * sum(low <= number <= high for number in numbers) >= 9 * len(numbers)


def _is_key(header: str, wide: str, request: Request) -> bool:
    if plain(header) in (*headers.ANSWER_KEYS, *headers.ITEM_FACTS):
        return True
    # --models leaves a flag out, or else says that it is a model.
    is_flag = headers.FLAGS_AND_SIZES.fullmatch(plain(request.rename.get(header, header)))
    return bool(is_flag and wide == "model" and not request.models)


def _refuse_keys(file: str, layout: Layout, keys: Sequence[int], scores: Scores, *, scorable: bool) -> None:
    """A key or a flag in numbers looks like any model, and the columns beside it may be answers."""
    cells = layout.cells
    if not keys:
        return
    if layout.counted:
        raise LayoutError(
            f"{file}: every column beside {cells.name(layout.counted[0])!r} would be read as a model's predictions, "
            f"even {quoted(map(cells.name, keys))}. Leave that out with {_excluding(layout, keys)}."
        )
    others = [i for i in layout.free if i not in keys][:SAMPLED_COLUMNS]
    texts = {i: set(column) - {""} for i, column in cells.texts(scores, [*keys, *others], SAMPLED_ROWS).items()}
    answers = {cell for i in keys if plain(cells.header[i]) in headers.ANSWER_KEYS for cell in texts[i]}
    given = {cell for i in others for cell in texts[i] if as_number(cell) is not None}
    to_grade = f"{UNGRADED} {TO_SCORE}" if scorable else UNGRADED
    if not (keys := [i for i in keys if any(as_number(cell) is not None for cell in texts[i])]):
        if not given and 2 * sum(bool(texts[i] & answers) for i in others) > len(others):
            raise LayoutError(f"{file} has no score column, and its columns seem to hold answers. {to_grade}")
        return
    excluding = _excluding(layout, keys)
    said = f"{file} has no score column, so every other column would be read as scores, even "
    said += quoted(map(cells.name, keys))
    # As numbers, since one column may have 1 where another has 1.0.
    key, numbers = ({as_number(cell) for cell in own} for own in (answers, given))
    graded = all(0 <= (number or 0) <= 1 for number in numbers)
    if key & numbers and (not graded or key <= numbers):
        raise LayoutError(f"{said}. The others seem to hold answers. {to_grade} If they are scores, add {excluding}.")
    raise LayoutError(f"{said}. Leave that out with {excluding}, or name the one column of scores with --score-column.")


def _excluding(layout: Layout, columns: Sequence[int]) -> str:
    return " ".join(option("--exclude", layout.cells.name(i)) for i in columns)


def _refuse_turned(file: str, layout: Layout, role: str, scores: Scores) -> None:
    """The corner of a pivot may name its columns, and not its rows."""
    cells, corner = layout.cells, layout.roles[role]
    columns = [cells.name(i) for i in layout.free]
    rows = list(dict.fromkeys(cells.texts(scores, [corner], 2 * len(columns) + 100)[corner]))
    if role == "model" and headers.look_like_items(rows, columns) and _are_binary_or_numbered(layout, rows, scores):
        found, other = f"its rows ({quoted(rows, 2)}) look like items and its columns like models", "item"
    elif role == "item" and len(rows) < 15 and headers.look_like_items(columns, rows) and _are_questions(columns):
        found, other = f"its rows ({quoted(rows, 2)}) look like models and its columns like items", "model"
    else:
        return
    name = cells.name(corner)
    raise LayoutError(
        f"{file} has {name!r} over its first column, but {found}. To read it so, add "
        f"{option(f'--{other}-column', name)}. If the rows are {role}s, add {option(f'--{role}-column', name)}."
    )


def _are_binary_or_numbered(layout: Layout, rows: Sequence[str], scores: Scores) -> bool:
    """Many named models on a few fractions are a table of averages, which has its own warning."""
    texts = layout.cells.texts(scores, layout.free[:SAMPLED_COLUMNS], SAMPLED_ROWS)
    return _are_questions(rows) or all(as_number(cell) in (0, 1, None) for column in texts.values() for cell in column)


def _are_questions(names: Sequence[str]) -> bool:
    stems = ("", "q", "i", "id", "item", "question", "problem", "task", "sample", "example")
    return 2 * sum(plain(name).rstrip("0123456789_") in stems for name in names) > len(names)
