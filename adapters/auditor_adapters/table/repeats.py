"""Why a model has two scores for one item: the column or the file that tells the rows apart, and the option for it."""

import re
from collections.abc import Sequence

from auditor_adapters.core.scores import Scores
from auditor_adapters.core.source import Request
from auditor_adapters.support.names import option, plain, quoted
from auditor_adapters.table.advice import NO_AVERAGES
from auditor_adapters.table.folders import RUN_MARK, AddedTable
from auditor_adapters.table.headers import ANSWERS, COSTS, FILE_NAME, METRICS, QUESTIONS, has_word
from auditor_adapters.table.layout import Layout

RUNS = re.compile(r"runs?|seed|trial|rep|repeat|repetition|attempt|try|epoch|iter\w*|sample|draw|date|rollout|rater")
MODELS = re.compile(r"temp\w*|prompt|template|variant|version|setting|method|config\w*|quant\w*|shots?|size|step|mode")
MEASURES = re.compile(r"metric|measure|filter|judge|scorer|criterion|aspect")
ITEMS = re.compile(r"category|subject|topic|task|split|subset|lang\w*|domain|section|turn|part|level|year|exam|set")
STALE = re.compile(r"(^|[^a-z])(old|bak|backup|copy|stale|prev\w*|archived?|tmp|debug)([^a-z]|$)", re.IGNORECASE)
KNOWN_MODELS = re.compile(r"gpt|llama|claude|gemini|gemma|qwen|mistral|deepseek|model|\db\b", re.IGNORECASE)
AS_RUNS = "If they are repeated runs, add --repeats runs, or name a column that numbers them with --run-column."
MOST_COLUMNS = 60


def within_table(scores: Scores, layout: Layout) -> str:
    cells, roles = layout.cells, layout.roles
    ids = [cells.columns[i] for role, i in roles.items() if role in ("benchmark", "model", "level", "item", "run")]
    if layout.wide == "item":
        score = option("--score-column", cells.name(layout.spread[0]))
        return (
            f"The table was read with a column for each item. If each row is an item, add --match row {score}, or "
            f"name its ids with --item-column. {AS_RUNS} {NO_AVERAGES}"
        )
    unused = [*layout.free, *(i for role, i in roles.items() if role == "cluster")]
    others = [i for i in unused if not has_word(cells.name(i), ANSWERS, COSTS, METRICS)][:MOST_COLUMNS]
    key = f"[{', '.join(f'{column}::varchar' for column in ids)}]" if ids else "0"
    columns = (f"{cells.columns[i]}::varchar" for i in others)
    counted = (
        f"count(distinct ({key}, {column})) filter ({column} != ''), count(distinct {column}), min({column})"
        for column in columns
    )
    filled = " or ".join(f"{column} is not null" for column in ids) or "true"
    chosen = ", ".join(["count(*)", f"count(distinct {key})", *counted])
    with scores.every_column():
        [(rows, keys, *found)] = scores.fetch(f"select {chosen} from {cells.rows} where {filled}")
    # A column with a value for each row, such as a time, tells any rows apart and explains nothing.
    telling = [
        (distinct, cells.name(i), first)
        for i, apart, distinct, first in zip(others, found[::3], found[1::3], found[2::3], strict=False)
        if apart == rows and (2 * distinct <= rows or plain(cells.name(i)) in QUESTIONS)
    ]
    if telling:
        _, name, first = min(telling, key=lambda column: (plain(column[1]) in QUESTIONS, column[0]))
        return f"The column {name!r} tells them apart. {_by_column(layout, name, first)}"
    if "item" in roles and 4 * rows < 5 * keys and _in_one_order(scores):
        return f"If they are two items with one id or text, pair items by their place with --match row. {AS_RUNS}"
    return AS_RUNS


def _by_column(layout: Layout, name: str, first: str) -> str:
    """Its name suggests what it is. Failing that, numbers count runs, and words part the items."""
    cells, roles = layout.cells, layout.roles
    ways = {"run": f"If it numbers repeated runs, add {option('--run-column', name)}."}
    if "item" in roles:
        flag = option("--item-column", f"{name},{cells.name(roles['item'])}")
        ways["item"] = f"If ids start again for each of its values, add {flag}."
    if "model" in roles:
        flag = option("--model-column", f"{cells.name(roles['model'])},{name}")
        ways["model"] = f"If each of its values makes another model, add {flag}."
        if has_word(name, MODELS):
            ways["model"] += f" For a second factor, use `compare {option('--by', name)}`."
    if has_word(name, MEASURES):
        return f"Take one of its values, as with {option('--benchmark-column', name)} {option('--benchmark', first)}."
    named = (role for role, words in (("item", ITEMS), ("run", RUNS), ("model", MODELS)) if has_word(name, words))
    likeliest = next(named, "run" if first.isdigit() else "item")
    ways["benchmark"] = f"If it names benchmarks, add {option('--benchmark-column', name)}."
    return " ".join(sorted(ways.values(), key=lambda way: way != ways.get(likeliest)))


def _in_one_order(scores: Scores) -> bool:
    orders = "select benchmark, hash(list(item order by file, row)) as items from scores group by benchmark, model, run"
    return not scores.fetch(f"select 1 from ({orders}) group by benchmark having min(items) < max(items)")


def across_tables(scores: Scores, one: AddedTable, other: AddedTable, request: Request) -> str:
    """Each way in which two tables come to hold one score, the likeliest first."""
    stems = [one.place.stem, other.place.stem]
    stale = [table.file for table in (one, other) if STALE.search(f"{table.place.folders[-1]}/{table.place.stem}")]
    columns = [one.layout.cells.name(i) for i in one.layout.spread]
    erred = [table.file for table in (one, other) if any(notice.code == "scored_errors" for notice in table.notices)]
    benchmarks = f"If each is a benchmark, add --benchmark-column {FILE_NAME}."
    runs = "If they are repeated runs, add --repeats runs."
    exclude = f"If one is out of date, leave it out, as with {option('--exclude', [*stale, one.file][0])}."
    models = f"If each file is a model, add --model-column {FILE_NAME}."
    if columns:
        models = f"If each is a model and each column a measure, try {option('--score-column', columns[0])}."
    if one.file != other.file:
        if erred:
            # Taken as runs, the failures would be averaged in.
            fix = "make the scores of those rows blank" if request.batches else "remove those rows"
            return (
                f"{erred[0]} has rows that record an error. If they were run again, {fix}, or leave the file out "
                f"with {option('--exclude', erred[0])}."
            )
        if request.batches:
            again = "If the files are of different models, start again in an empty folder."
            return f"Batches must agree on an item. {exclude} {again} Repeated runs need a column that numbers them."
        if request.one_model:
            return f"{exclude} {runs}" if "benchmark" in one.mapping else f"{benchmarks} {runs} {exclude}"
    if _are_measures(scores, one, columns) and not stale and not any(map(RUN_MARK.search, stems)):
        return f"The columns {quoted(columns, 4)} were read as models. {models} {benchmarks} {runs}"
    if one.file == other.file:
        choose = f"Choose one with {option('--worksheet', stems[-1])}."
        return f"The workbook has a table in the worksheets {quoted(stems)}. {choose} {benchmarks} {runs}"
    if len(stale) == 1:
        return f"{exclude} {runs}"
    if len({re.sub(r"\d+", "", RUN_MARK.sub("", stem)) for stem in stems}) == 1:
        return f"{runs} {exclude} {models}"
    if not columns and len(scores.distinct("model")) == 1:
        return f"{models} {runs} {exclude}"
    return f"{benchmarks} {runs} {exclude}" + f" {models}" * bool(columns)


def _are_measures(scores: Scores, table: AddedTable, columns: Sequence[str]) -> bool:
    """Wide tables on the very same items may each be one model, with a column for each measure."""
    sets = "select bit_xor(hash(item)) as items from (select distinct file, item from scores) group by file"
    unknown = table.layout.wide == "model" and not any(map(KNOWN_MODELS.search, columns))
    return unknown and scores.fetch(f"select count(distinct items) from ({sets})") == [(1,)]
