"""Turning cells, as people type them, into ids and scores: in SQL, and for a look at a few in Python."""

import math
from collections.abc import Mapping

from auditor_adapters.core.source import OTHER_WORDS
from auditor_adapters.core.verdicts import WORDS
from auditor_adapters.support import sql

SPACES = " \t\N{NO-BREAK SPACE}"
NUMBERS = ("BOOLEAN", "DOUBLE", "FLOAT", "DECIMAL", "TINYINT", "SMALLINT", "INTEGER", "BIGINT", "HUGEINT")


def is_number(kind: str) -> bool:
    return kind.removeprefix("U").partition("(")[0] in NUMBERS and not kind.endswith("]")


def as_text(cell: str, kind: str) -> str:
    """The cell as an id, or null if it is blank. A whole number is the same id in any numeric type."""
    if kind in ("DOUBLE", "FLOAT"):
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


def _cases(text: str, words: Mapping[str, float | None]) -> str:
    return " ".join(f"when {text} = {sql.literal(word)} then {sql.double(score)}" for word, score in words.items())
