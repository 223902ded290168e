"""For a table whose roles are not clear: the options that its values suggest."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import permutations

from auditor_adapters.core.scores import Scores
from auditor_adapters.core.verdicts import UNGRADED, are_verdicts, value_options
from auditor_adapters.support.names import listing, option, plain, quoted
from auditor_adapters.table.cells import Cells, LayoutError
from auditor_adapters.table.headers import (
    ANSWER_KEYS,
    ANSWERS,
    COSTS,
    INDEX,
    ITEM_FACTS,
    METRICS,
    NEEDED,
    OPTIONAL,
    has_word,
    look_like_items,
    named_like_a_loss,
    numbered,
    usual_names,
)
from auditor_adapters.table.layout import Layout
from auditor_adapters.table.published import titles
from auditor_adapters.table.published.figures import leading_figure
from auditor_adapters.table.published.layout import MODEL_NAMES, MOST_BENCHMARKS
from auditor_adapters.table.values import as_number, fields_of
from auditor_adapters.table.votes.advice import as_votes

# Each column's first cells, by its name.
Sample = Mapping[str, Sequence[str]]
SAMPLED_ROWS, SAMPLED_COLUMNS = 50_000, 40
# A table of more rows is not offered as one of published scores.
MOST_MODELS = 5000
NO_AVERAGES = "If these are published scores, give the number of items behind them with --n N or --n BENCHMARK=N."
PUBLISHED_ALONE = "If these are published scores, give this table alone to `auditor audit`, with no option for items."
IDS = re.compile(r"u?id|idx|index|key|no|nr|number|name|\w*(question|problem|task|item|case|prompt|input|instruction)")


def sample_of(scores: Scores, cells: Cells) -> dict[str, list[str]]:
    """A column of objects gives way to its fields."""
    columns = [
        f"to_json({column})" if kind.startswith(("STRUCT", "MAP")) else column
        for column, kind in zip(cells.columns, cells.types, strict=True)
    ]
    cells = replace(cells, columns=columns)
    sample: dict[str, list[str]] = {}
    for i, texts in cells.texts(scores, range(min(len(columns), SAMPLED_COLUMNS)), SAMPLED_ROWS).items():
        if names := fields_of(next(filter(None, texts), "")):
            fields = list(map(fields_of, texts))
            sample |= {f"{cells.name(i)}.{name}": [own.get(name, "") for own in fields] for name in names}
        else:
            sample[cells.name(i)] = texts
    return sample


def missing_roles_error(file: str, layout: Layout, missing: Sequence[str], scores: Scores) -> LayoutError:
    cells, sample = layout.cells, sample_of(scores, layout.cells)
    known = {role: name for role, i in layout.roles.items() if (name := cells.name(i)) in sample}
    free = {name: texts for name, texts in sample.items() if name not in {known.get(role) for role in NEEDED}}
    names = quoted(map(cells.name, range(len(cells.header) - bool(layout.counted))), 12)
    said = f"{file} has no {listing(missing, last='or')} column. Its columns are {names}."
    if "item" in missing and (sizes := _as_published(sample, known)):
        return LayoutError(f"{said} {sizes} If its rows are items, name their column with --item-column.")
    if not layout.counted and (votes := as_votes(sample)):
        return LayoutError(f"{said} {votes}")
    if missing == ["item"] and len(set(models := sample.get(known.get("model", ""), []))) == len(models) > 0:
        fix = PUBLISHED_ALONE if any(plain(name) == "n" for name in cells.header) else NO_AVERAGES
        return LayoutError(f"{said} It has one row for each model. {fix} Otherwise name the item with --item-column.")
    if guessed := _role_that_is_a_model(sample, known, free, missing):
        name = known[guessed]
        return LayoutError(
            f"{said} If each column is a model, and {name!r} one or a total, add --{guessed}-column none."
        )
    score = likeliest_score(free) if "score" in missing else None
    if "score" in missing and score is None:
        if answers := [name for name in free if has_word(name, ANSWERS)] or _letters(free):
            keyed = any(plain(name) in ANSWER_KEYS for name in free if name not in answers)
            return LayoutError(
                f"{said} The values of {quoted(answers, 3)} look like answers, not scores. {UNGRADED} "
                "If they are scores, name their column with --score-column."
                + " To score them against their key, add --metric accuracy or macro-f1, or bleu for texts."
                * keyed
            )
        return LayoutError(f"{said} Name the score with --score-column, and any words in it with --value.")
    ids = _ids({n: texts for n, texts in free.items() if n != score}, sample, known, missing)
    numeric = [name for name, texts in free.items() if _share_of_numbers(texts) > 0.5]
    if len(missing) == 3 and len(ids) < 2 and len(numeric) > 1:
        return LayoutError(f"{said} {_as_wide(free, numeric)}")
    flags = [option(f"--{role}-column", name) for role, name in ids.items()]
    by_row = "item" in missing and "item" not in ids
    if by_row:
        flags.append("--match row")
    if score:
        flags += [option("--score-column", score), *value_options(_words(free[score]), beside_numbers=score in numeric)]
        if named_like_a_loss(score):
            flags.append("--lower-is-better")
    rest = []
    if score and are_verdicts(words := _words(free[score])):
        rest.append(f"The words in {score!r} are {quoted(words)}.")
    if "model" in missing and "model" not in ids:
        rest.append("If it holds one model's scores, give the other models' files too; else add --model-column NAME.")
    if by_row:
        rest.append("That pairs items by their place, so all models must have one order. Else add --item-column NAME.")
    elif "item" in missing:
        rest.append("Or pair the items by their place in the file, with --match row.")
    return LayoutError(" ".join([said, *([f"Its values suggest {' '.join(flags)}."] if flags else []), *rest]))


def _as_published(sample: Sample, known: Mapping[str, str]) -> str | None:
    """For a few named rows of averages, with no score column: the options that read them as published scores."""
    first = known.get("model") or known.get("benchmark") or next(iter(sample), "")
    rows = [name for name in sample.get(first, ()) if name]
    found = {name: list(filter(None, map(leading_figure, texts[:MOST_MODELS]))) for name, texts in sample.items()}
    columns = [name for name, own in found.items() if any(one.value % 1 or one.value > 10 for one in own)]
    if "score" in known or not columns or found[first] or not 1 < len(set(rows)) == len(rows) <= MOST_MODELS:
        return None
    if numbered(rows) or (has_word(first, IDS) and plain(first) not in ("name", *MODEL_NAMES)):
        return None
    turned = first == known.get("benchmark")
    names = [name for name in (rows if turned else columns) if not titles.says(name, titles.AVERAGE, titles.NO_SCORE)]
    named = turned or "model" in known or plain(first) in ("name", *MODEL_NAMES)
    if not names or not (named or len(rows) <= MOST_BENCHMARKS):
        return None
    flags = [option("--n", f"{name}=N") for name in names[:3]] + [option("--model-column", first)] * (not named)
    return f"If these are published scores, give each benchmark's number of items, as in {' '.join(flags)}."


def _role_that_is_a_model(sample: Sample, known: Mapping[str, str], free: Sample, missing: Sequence[str]) -> str | None:
    """In a wide table, a model may be called 'agent' or 'reward', and a total 'score'."""
    if len(missing) != 1 or "item" not in known or len(set(sample[known["item"]])) < len(sample[known["item"]]):
        return None
    role = "score" if "model" in missing else "model"
    alike = [n for n, texts in free.items() if _share_of_numbers(texts) > 0.5 and not has_word(n, COSTS, METRICS, IDS)]
    return (
        role if role in known and 2 * len(alike) > len(free) and _share_of_numbers(sample[known[role]]) > 0.5 else None
    )


def likeliest_score(sample: Sample) -> str | None:
    def merit(name: str) -> tuple[bool, ...]:
        numbers, last = {as_number(cell) for cell in sample[name]} - {None}, plain(name.rpartition(".")[2])
        shares = all(0 <= (number or 0) <= 1 for number in numbers)
        return last in usual_names("score"), has_word(name, METRICS), shares and len(numbers) != 1, numbers == {0, 1}

    def is_no_score(name: str) -> bool:
        other = has_word(name, ANSWERS, COSTS, IDS) or INDEX.fullmatch(plain(name)) or name.startswith("column_")
        usual = {usual for role in OPTIONAL for usual in usual_names(role)}
        return bool(other or plain(name) in (*ANSWER_KEYS, *ITEM_FACTS, *usual)) and not has_word(name, METRICS)

    numbers = [name for name, texts in sample.items() if _share_of_numbers(texts) > 0.5 and not is_no_score(name)]
    # Beside no answers, a 0/1 'label' is the grade and not the key.
    if not any(has_word(name, ANSWERS) for name in sample):
        numbers += [n for n in sample if plain(n) == "label" and set(map(as_number, sample[n])) <= {0, 1}]
    return max([*numbers, *(name for name in sample if are_verdicts(_words(sample[name])))], key=merit, default=None)


def _ids(free: Sample, sample: Sample, known: Mapping[str, str], missing: Sequence[str]) -> dict[str, str]:
    """The free columns that, with the known ones, give each row its own model and item, and most items to all."""
    wanted = [role for role in ("model", "item") if role in missing]
    names = [name for name, texts in free.items() if all(texts) and not has_word(name, ANSWERS, COSTS, METRICS)]
    names = [name for name in names if not any("." in cell and as_number(cell) is not None for cell in free[name][:20])]
    names = [name for name in names if name != known.get("run")]
    names.sort(key=lambda name: (not has_word(name, IDS), len(free[name][0]) if free[name] else 0))
    fitting = []
    for chosen in permutations(names[:12], len(wanted)):
        ids = {role: name for role, name in known.items() if role in ("model", "item", "run")}
        ids |= dict(zip(wanted, chosen, strict=True))
        rows = list(zip(*(sample[name] for name in ids.values()), strict=True))
        models, items = (len(set(sample[ids[role]])) if role in ids else 1 for role in ("model", "item"))
        shared = "model" not in ids or (
            ("model" not in wanted or 2 < items < len(rows)) and 2 * len(rows) > models * items
        )
        # Repeated runs are the next message's to explain.
        copies = set(Counter(rows).values())
        if wanted and shared and (copies == {1} or (len(copies) == 1 and items > max(copies))):
            fitting.append((max(copies), len(wanted) == 2 and models > items, dict(zip(wanted, chosen, strict=True))))
    return min(fitting, key=lambda fit: fit[:2])[2] if fitting else {}


def _as_wide(free: Sample, numeric: Sequence[str]) -> str:
    first, rows = next(iter(free.items()))
    by_row = "If each row is an item and each column a model, add --match row."
    if len(set(rows)) < len(rows) or (first in numeric and not all(cell.isdigit() for cell in rows)):
        return by_row
    columns = [name for name in numeric if name != first]
    turned = look_like_items(columns, rows) or (len(rows) < len(columns) and not look_like_items(rows, columns))
    role, other = ("model", "item") if turned else ("item", "model")
    return (
        f"It does not say whether its rows are items or models. They look like {role}s, so add "
        f"{option(f'--{role}-column', first)}; if they are {other}s, add {option(f'--{other}-column', first)}."
    )


def _words(texts: Iterable[str]) -> list[str]:
    """The commonest first."""
    return [cell for cell, _ in Counter(texts).most_common() if cell and as_number(cell) is None]


def _letters(sample: Sample) -> list[str]:
    return [name for name, texts in sample.items() if texts and all(len(c) == 1 and c.isalpha() for c in texts)]


def _share_of_numbers(texts: Sequence[str]) -> float:
    filled = [cell for cell in texts[:1000] if cell]
    return sum(as_number(cell) is not None for cell in filled) / max(len(filled), 1)
