"""Turning cells, as people type them, into ids and scores, and refusing numbers that have no reading or two."""

import json
import math
from collections.abc import Mapping

from auditor_adapters.core.scores import Scores
from auditor_adapters.core.source import OTHER_WORDS
from auditor_adapters.core.verdicts import UNGRADED, WORDS, are_choices, are_verdicts, value_options
from auditor_adapters.support import sql
from auditor_adapters.support.errors import ContentError, SourceError
from auditor_adapters.support.names import option, plain, quoted
from auditor_adapters.table.headers import usual_names

SPACES = " \t\N{NO-BREAK SPACE}"
NUMBERS = ("BOOLEAN", "DOUBLE", "FLOAT", "DECIMAL", "TINYINT", "SMALLINT", "INTEGER", "BIGINT", "HUGEINT")
FLOATING = ("DOUBLE", "FLOAT")
# A cell such as 1,234 could be 1234 as well as 1.234.
THOUSANDS = r"-?[1-9]\d{0,2},\d{3}"


def is_number(kind: str) -> bool:
    return kind.removeprefix("U").partition("(")[0] in NUMBERS and not kind.endswith("]")


def as_text(cell: str, kind: str) -> str:
    """The cell as an id, or null if it is blank. A whole number is the same id in any numeric type."""
    if kind in FLOATING:
        return rf"regexp_replace({cell}::varchar, '\.0$', '')"
    text = f"{cell}::varchar"
    if is_number(kind):
        return text
    # Trimming decodes every character, which takes longer than reading the file. Few cells need it.
    padded = " or ".join(f"{end}({text}, '{space}')" for end in ("prefix", "suffix") for space in SPACES)
    return f"case when {text} = '' or {padded} then nullif(trim({text}, '{SPACES}'), '') else {text} end"


def as_score(cell: str, kind: str, words: Mapping[str, float | None]) -> str:
    """The cell as a score: null if it is blank, and NaN if it is no number. `words` are the user's own."""
    text = f"lower(trim({cell}::varchar, '{SPACES}'))"
    number = f"replace(replace({text}, '\N{MINUS SIGN}', '-'), ',', '.')"
    score = f"""coalesce(try_cast({cell}::varchar as double), case
        when {cell} is null or {text} = '' then null {_cases(text, WORDS)}
        when suffix({text}, '%') then coalesce(try_cast(trim({number}[:-2]) || 'e-2' as double), 'nan')
        else coalesce(try_cast({number} as double), 'nan') end)"""
    if is_number(kind):
        score = f"{cell}::double"
    if not words:
        return score
    other = f"when isnan({score}) then {sql.double(words[OTHER_WORDS])}" if OTHER_WORDS in words else ""
    return f"case {_cases(text, words)} {other} else {score} end"


def is_tidy_id(cell: str) -> str:
    """Whether `as_text` leaves a cell that is not `FLOATING` as it is."""
    return f"trim({cell}::varchar, '{SPACES}') = nullif({cell}::varchar, '')"


def as_plain_score(cell: str, kind: str) -> str:
    """As `as_score` for a bare number or one of the usual words, and null for all else. It is quicker to plan."""
    if is_number(kind):
        return f"{cell}::double"
    words = f"{list(WORDS.values())}[list_position({list(WORDS)}, lower({cell}::varchar))]"
    return f"coalesce(try_cast({cell}::varchar as double), {words})"


def as_number(cell: str) -> float | None:
    """What `as_score` makes of a cell, where that is a finite number."""
    text = cell.strip(SPACES).lower().replace("\N{MINUS SIGN}", "-").replace(",", ".")
    try:
        number = WORDS[text] if text in WORDS else float(text.removesuffix("%")) / (100 if "%" in text else 1)
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def reads_as_score(cell: str) -> bool:
    return as_number(cell) is not None


def fields_of(cell: str) -> dict[str, str]:
    """The plain values inside a cell that holds a JSON object, by their dotted names."""
    try:
        content = json.loads(cell) if cell.startswith("{") else {}
    except (ValueError, RecursionError):
        return {}
    found: dict[str, str] = {}
    for key, value in content.items():
        if isinstance(value, dict):
            found |= {f"{key}.{inner}": text for inner, text in fields_of(json.dumps(value)).items()}
        elif not isinstance(value, list):
            found[key] = "" if value is None else str(value)
    return found


def _cases(text: str, words: Mapping[str, float | None]) -> str:
    return " ".join(f"when {text} = {sql.literal(word)} then {sql.double(score)}" for word, score in words.items())


class NotANumberError(ContentError):
    """Some cell holds text."""


def check_numbers(scores: Scores, file: str, rows: str, role: str, header: str, fix: str | None = None) -> None:
    """`rows` has `row`, the number in the column `role`, and in `typed_ROLE` the cell that it was read from.

    `header` is SQL for that cell's column name. `fix` takes the place of the options that would read a word.
    """
    typed = f"typed_{role}"
    [kind] = scores.connection.sql(f"select {typed} from {rows}").types
    text = "''" if is_number(str(kind)) else f"{typed}::varchar"
    kinds = {
        "unreadable": f"not isfinite({role})",
        "comma": f"contains({text}, ',') and regexp_matches({text}, '\\d,\\d')",
        "decimal comma": f"contains({text}, ',') and not regexp_full_match(trim({text}), '{THOUSANDS}')",
        "percent": f"contains({text}, '%')",
        "bare": f"{role} > 1 and not contains({text}, '%')",
    }
    # One pass finds which kinds of cell there are. Only a fault needs another, for its place.
    odd = " or ".join(kinds[name] for name in ("unreadable", "comma", "percent"))
    [seen] = scores.fetch(f"select {', '.join(f'bool_or({k})' for k in kinds.values())} from {rows} where {odd}")
    found = {name for name, present in zip(kinds, seen, strict=True) if present}

    def first(name: str) -> list[tuple[int, str, str, float]]:
        chosen = f"row, {header}, trim({typed}::varchar), {role}"
        return scores.fetch(f"select {chosen} from {rows} where {kinds[name]} order by 1, 2 limit 1")

    if "unreadable" in found:
        [(row, column, cell, number)] = first("unreadable")
        said = f"{file}, row {row}, column {column!r}: {cell[:40]!r} is"
        if math.isinf(number):
            blank = fix or f"Read it as a blank with {option('--value', f'{cell}=')} or write a finite number there."
            raise SourceError(f"{said} infinite. {blank}")
        listed, advice = ("", fix) if fix else _advice(scores, rows, role, header, column, cell, str(kind))
        raise NotANumberError(f"{said} not a number.", listed, advice)
    # A comma is a decimal one if any cell shows it.
    if "comma" in found and "decimal comma" not in found:
        [(row, _, cell, _)] = first("comma")
        raise ContentError(
            f"{file}, row {row}: the comma in {cell!r} could mark decimals or thousands.",
            "Write scores with a decimal point and no thousands separator.",
        )
    # Beside 85%, a bare 45 could be 45% as well as 45.
    for row, _, cell, _ in first("bare") if "percent" in found else ():
        raise ContentError(
            f"{file}, row {row}: {cell!r} has no %, though other scores do.", "Write them all in one way."
        )


def _advice(scores: Scores, rows: str, role: str, header: str, column: str, cell: str, kind: str) -> tuple[str, str]:
    """The column's words, which a stored warning must not quote, and the options that would read them."""
    typed = f"typed_{role}"
    if kind.startswith(("STRUCT", "MAP")):
        [(cell,)] = scores.fetch(f"select to_json({typed}) from {rows} where {typed} is not null limit 1")
    if fields := [name for name, text in fields_of(cell).items() if as_number(text) is not None]:
        field = max(fields, key=lambda name: plain(name.rpartition(".")[2]) in usual_names("score"))
        return "", f"Name one of its fields, such as {option('--score-column', f'{column}.{field}')}."
    if cell.startswith("[") and cell.endswith("]"):
        return "", "If such a list holds repeated runs of the item, add --repeats runs."
    found = scores.fetch(
        f"""select min(trim({typed}::varchar)) from {rows} where isnan({role})
        group by lower(trim({typed}::varchar)) order by count(*) desc, 1 limit 100"""
    )
    words = [word for (word,) in found]
    [(numbers, readable)] = scores.fetch(
        f"""select count(*) filter (isfinite(try_cast({typed}::varchar as double))), count(*)
        from {rows} where isfinite({role}) and {header} = {sql.literal(column)}"""
    )
    listed = f"The words there are {quoted((word[:40] for word in words), 12)}." if len(words) > 1 else ""
    if not readable and are_choices(words):
        return listed, f"They look like answers, not scores. {UNGRADED}"
    if not readable and not are_verdicts(words):
        return listed, (
            f"Give each its score, as in {option('--value', f'{words[0][:40]}=NUMBER')}, or name another "
            "column with --score-column. If these are answers, they must be graded first."
        )
    flags = " ".join(value_options(words, beside_numbers=bool(numbers)))
    return listed, f"Say how to read it with {flags} (a number after the = is its score, or leave it blank)."
