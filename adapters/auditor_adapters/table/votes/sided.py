"""What a vote has once for each side: the counts that --control holds equal, and the texts of a label sheet."""

from collections.abc import Sequence

from auditor_adapters.support import sql
from auditor_adapters.support.errors import SourceError
from auditor_adapters.support.names import option, plain, suggest
from auditor_adapters.table.cells import Cells
from auditor_adapters.table.headers import ARENA_STYLE, TEXT_NAMES
from auditor_adapters.table.layout import named_column
from auditor_adapters.table.votes.layout import column_called

ARENA_COLUMN = "conv_metadata"
ENDINGS = ("_a", "_b")
ANSWERS = (*TEXT_NAMES["answer"], "conversation", "text")


def both_sides(cells: Cells, name: str) -> tuple[int, int] | None:
    a, b = (column_called(cells, [plain(name) + ending]) for ending in ENDINGS)
    return None if a is None or b is None else (a, b)


def trait_counts(file: str, cells: Cells, name: str) -> tuple[str, str]:
    """SQL for each side's count: null where it is blank, and NaN where it is no number."""
    if columns := both_sides(cells, name):
        a, b = (_number(f"nullif({cells.columns[i]}::varchar, '')") for i in columns)
        return a, b
    if name in ARENA_STYLE and (column := column_called(cells, [ARENA_COLUMN])) is not None:
        cell = cells.columns[column]
        content = f"try_cast({cell} as json)" if cells.types[column] == "VARCHAR" else f"to_json({cell})"
        a, b = (_total(f"({content} -> {sql.literal(ARENA_STYLE[name].format(side))})") for side in "ab")
        return a, b
    stems = [own[:-2] for own in map(plain, cells.header) if own.endswith("_a") and both_sides(cells, own[:-2])]
    known = [*(stem for stem in stems if stem != "model"), *(ARENA_STYLE if ARENA_COLUMN in cells.header else ())]
    flag = option("--control", name) + ", which is part of --control style" * (name in ARENA_STYLE)
    raise SourceError(f"{file} has no columns '{name}_a' and '{name}_b' for {flag}. {suggest(name, known)}")


def _number(text: str) -> str:
    return f"if({text} is null, null, coalesce(try_cast({text} as double), 'nan'))"


def _total(content: str) -> str:
    """Arena counts headers by their level, and so on."""
    parts = f"list_sum(json_extract_string({content}, '$.*')::double[])"
    return f"if(json_type({content}) = 'OBJECT', {parts}, {_number(f'''({content} ->> '$')''')})"


def shown_texts(file: str, cells: Cells, named: Sequence[str], hidden: Sequence[str]) -> dict[str, str]:
    """SQL for each text, by its name on a sheet. Those of the sides come in pairs, which end in `ENDINGS`."""
    question = column_called(cells, TEXT_NAMES["question"])
    answer = next((name for name in ANSWERS if both_sides(cells, name)), None)
    usual = [*([] if question is None else [cells.name(question)]), *([answer] if answer else [])]
    texts: dict[str, str] = {}
    for name in named or usual:
        stem = plain(name)[:-2] if plain(name).endswith(ENDINGS) else plain(name)
        if sides := both_sides(cells, stem):
            columns = {stem + ending: column for ending, column in zip(ENDINGS, sides, strict=True)}
        else:
            cells, column, _ = named_column(file, cells, "fact:", name)
            columns = {name: column}
        if any(cells.name(column) in hidden for column in columns.values()):
            raise SourceError(f"{option('--show', name)} would tell the labeller the model or a score. Leave it out.")
        texts |= {own: f"coalesce({cells.columns[column]}::varchar, '')" for own, column in columns.items()}
    return texts
